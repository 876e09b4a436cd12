package plan

import (
	"cmp"
	"slices"
	"strings"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/seq"
)

// The checks whose findings stand in the place of a plan's steps.
const (
	checkState      ops.Check = "state"
	checkAutoscaler ops.Check = "autoscaler"
	checkInPlace    ops.Check = "in-place"
	checkCourse     ops.Check = "course"
	checkKubernetes ops.Check = "kubernetes"
)

func allChecks() []check { return slices.Concat(changeChecks, azureChecks, workloadChecks) }

// Checks are the names that --accept takes.
func Checks() []ops.Check {
	names := []ops.Check{
		ops.CheckBarePod, ops.CheckLocalData, ops.CheckBudget, ops.CheckBypassBudget, ops.CheckPodFit,
		ops.CheckHealthGate, ops.CheckDeadNode, ops.CheckUnjoined, ops.CheckReturningPod, ops.CheckSystemRename,
		ops.CheckDoNotEvict, ops.CheckOutsideEdit,
	}
	for _, c := range allChecks() {
		names = append(names, c.name)
	}
	return seq.Distinct(names)
}

func (d *draft) runChecks() {
	if at := slices.IndexFunc(d.plan.Steps, func(s ops.Step) bool { return s.Kind == ops.CreatePool }); at >= 0 {
		d.created = new(ops.NewPool(d.cluster.ID, d.plan.Steps[at].Pool, d.plan.Steps[at].Spec))
	}
	checks := slices.Concat(changeChecks, azureChecks)
	if !d.change.Drain.None {
		checks = allChecks()
	}
	for _, c := range checks {
		if c.applies != nil && c.applies(&d.subject) {
			d.run(c)
		}
	}
	d.reviewConsents()
	rank := func(f ops.Finding) int {
		return slices.Index([]ops.Severity{ops.Blocker, ops.Warning, ops.Unknown}, f.Severity)
	}
	slices.SortStableFunc(d.plan.Findings, func(a, b ops.Finding) int { return rank(a) - rank(b) })
}

func (d *draft) run(c check) {
	var findings []ops.Finding
	switch what, err := d.failed(c.needs); {
	case err != nil:
		findings = []ops.Finding{notChecked(what, err)}
	case d.loading(c.needs | c.alsoReads):
		d.plan.Pending = append(d.plan.Pending, c.name)
		return
	default:
		findings = c.judge(&d.subject)
	}
	if len(findings) == 0 {
		d.plan.Passed = append(d.plan.Passed, c.name)
	}
	for _, f := range findings {
		f.Check = cmp.Or(f.Check, c.name)
		d.report(f)
	}
}

func notChecked(what string, err *errs.Error) ops.Finding {
	return unknown(err.Fix, "not checked, as %s could not be read: %s", what, err.Summary())
}

// read is how far one request for a source has come.
type read struct {
	what    string
	loading bool
	err     *errs.Error
}

func readOf[T any](what string, r ops.Reading[T]) read { return read{what, r.Loading(), r.Err} }

// reads leaves out the sources that are not fetched for this change, as they would never arrive.
func (s *subject) reads(sources Source) []read {
	var reads []read
	sources &= Needs(s.change)
	add := func(source Source, r read) {
		if sources.Has(source) {
			reads = append(reads, r)
		}
	}
	add(Kubernetes, readOf("Kubernetes", s.facts.Kube))
	add(rights, readOf("the login's rights", s.facts.MissingToDrain))
	add(Sizes, readOf("the VM sizes", s.facts.Sizes))
	add(Quotas, readOf("the quota", s.facts.Quotas))
	add(Upgrades, readOf("the available upgrades", s.facts.Upgrades))
	for _, id := range SubnetIDs(s.change, s.cluster) {
		add(Subnets, readOf(subnetName(id), s.facts.Subnets[id]))
	}
	for _, pool := range MachinePools(s.change, s.cluster) {
		add(Machines, readOf("the machines of "+pool, s.facts.Machines[pool]))
	}
	return reads
}

func (s *subject) loading(sources Source) bool {
	return slices.ContainsFunc(s.reads(sources), func(r read) bool { return r.loading })
}

func (s *subject) failed(sources Source) (what string, err *errs.Error) {
	for _, r := range s.reads(sources) {
		if r.err != nil {
			return r.what, r.err
		}
	}
	return "", nil
}

// unread has a finding for each of the sources that a check was judged without.
func (s *subject) unread(sources Source) []ops.Finding {
	var findings []ops.Finding
	for _, r := range s.reads(sources) {
		if r.err != nil {
			findings = append(findings, notChecked(r.what, r.err))
		}
	}
	return findings
}

func subnetName(id string) string {
	if id == "" {
		return "the cluster's subnet"
	}
	return "subnet " + id[strings.LastIndex(id, "/")+1:]
}
