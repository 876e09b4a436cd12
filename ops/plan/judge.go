package plan

import (
	"cmp"
	"slices"

	"akspool/ops"
	"akspool/ops/facts"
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
	misses := d.facts.Track(func() {
		for _, source := range c.needs {
			source.Ask(d.facts)
		}
	})
	if failed := misses.Failed(); len(failed) > 0 {
		misses = failed[:1] // the others no longer matter
	} else if len(misses) == 0 {
		misses = d.facts.Track(func() { findings = c.judge(&d.subject) })
	}
	if misses.Loading() {
		d.plan.Pending = append(d.plan.Pending, c.name)
		return
	}
	// A check that says itself what is unknown, or that refuses for want of the fact, needs no second finding.
	if !slices.ContainsFunc(findings, func(f ops.Finding) bool {
		return f.Severity == ops.Unknown || f.Severity == ops.Blocker && !f.Overridable
	}) {
		findings = append(findings, seq.Map(misses, notChecked)...)
	}
	if len(findings) == 0 {
		d.plan.Passed = append(d.plan.Passed, c.name)
	}
	for _, f := range findings {
		f.Check = cmp.Or(f.Check, c.name)
		d.report(f)
	}
}

func notChecked(miss facts.Miss) ops.Finding {
	return unknown(miss.Err.Fix, "not checked, as %s", miss)
}

func sources(all ...facts.AnySource) []facts.AnySource { return all }
