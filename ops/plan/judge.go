package plan

import (
	"cmp"
	"slices"

	"akspool/ops"
	"akspool/ops/facts"
	"akspool/ops/seq"
)

// The checks that operations name: to run them, or to report a finding in the place of a plan's steps.
const (
	checkState      ops.Check = "state"
	checkAutoscaler ops.Check = "autoscaler"
	checkInPlace    ops.Check = "in-place"
	checkCourse     ops.Check = "course"
	checkLeftover   ops.Check = "leftover"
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

// assess runs the checks that apply to the steps, among them the named optional ones, and works out the impact.
func (s *subject) assess(optional []ops.Check) {
	if at := slices.IndexFunc(s.plan.Steps, func(s ops.Step) bool { return s.Kind == ops.CreatePool }); at >= 0 {
		s.created = new(ops.NewPool(s.cluster.ID, s.plan.Steps[at].Pool, s.plan.Steps[at].Spec))
	}
	checks := slices.Concat(changeChecks, azureChecks)
	if !s.change.Drain.None {
		checks = allChecks()
	}
	for _, c := range checks {
		if (!c.optional || slices.Contains(optional, c.name)) && (c.applies == nil || c.applies(s)) {
			s.run(c)
		}
	}
	s.reviewConsents()
	rank := func(f ops.Finding) int {
		return slices.Index([]ops.Severity{ops.Blocker, ops.Warning, ops.Unknown}, f.Severity)
	}
	slices.SortStableFunc(s.plan.Findings, func(a, b ops.Finding) int { return rank(a) - rank(b) })
	s.assessImpact()
	s.estimateDrains()
}

func (s *subject) run(c check) {
	var findings []ops.Finding
	misses := s.facts.Track(func() {
		for _, source := range c.needs {
			source.Ask(s.facts)
		}
	})
	if failed := misses.Failed(); len(failed) > 0 {
		misses = failed[:1] // the others no longer matter
	} else if len(misses) == 0 {
		misses = s.facts.Track(func() { findings = c.judge(s) })
	}
	if misses.Loading() {
		s.plan.Pending = append(s.plan.Pending, c.name)
		return
	}
	// A check that says itself what is unknown, or that refuses for want of the fact, needs no second finding.
	if !slices.ContainsFunc(findings, func(f ops.Finding) bool {
		return f.Severity == ops.Unknown || f.Severity == ops.Blocker && !f.Overridable
	}) {
		findings = append(findings, seq.Map(misses, notChecked)...)
	}
	if len(findings) == 0 {
		s.plan.Passed = append(s.plan.Passed, c.name)
	}
	for _, f := range findings {
		f.Check = cmp.Or(f.Check, c.name)
		s.report(f)
	}
}

func notChecked(miss facts.Miss) ops.Finding {
	return unknown(miss.Err.Fix, "not checked, as %s", miss)
}

func sources(all ...facts.AnySource) []facts.AnySource { return all }

// refuse records why there are no steps to show.
func (s *subject) refuse(name ops.Check, f ops.Finding, offers ...ops.Offer) {
	f.Check, f.Offers = name, append(f.Offers, offers...)
	s.report(f)
}

// runAlone runs one check for a plan that has no steps, to say why.
func (s *subject) runAlone(name ops.Check) {
	checks := allChecks()
	s.run(checks[slices.IndexFunc(checks, func(c check) bool { return c.name == name })])
}
