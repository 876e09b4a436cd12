// Package check predicts what Azure would refuse in a plan, and what would happen to the workloads. It does no I/O.
package check

import (
	"cmp"
	"fmt"
	"slices"

	"akspool/ops"
	"akspool/ops/facts"
	"akspool/ops/seq"
)

// check is one row of docs/checks.md.
type check struct {
	name ops.Check
	// needs must all be read before judge is called. judge may also read other facts. The check is pending while any fact
	// that it uses is loading, and cannot pass if one could not be read.
	needs     []facts.AnySource
	alsoReads []facts.AnySource // for the manual
	// about and cannotKnow are sentences for the manual.
	about, cannotKnow string
	// passed says what the check has verified, where the first sentence of about does not.
	passed string
	// figures are sentences with the numbers of a check that has all its facts, and at most warns about the pool itself. It may be nil.
	figures func(*Subject) []string
	// optional means that it runs only for the operations that name it.
	optional bool
	// applies reports whether the check is relevant to the change. If a fact that it reads is unknown, so is the check. Nil means always.
	applies func(*Subject) bool
	// judge returns no findings if the check passes. A finding with an empty Check gets this check's name.
	judge func(*Subject) []ops.Finding
}

// OverridableBlocker returns a blocker that is overridden by a consent for each of its objects.
func OverridableBlocker(fix, format string, args ...any) ops.Finding {
	return ops.Finding{Severity: ops.Blocker, Overridable: true, Message: fmt.Sprintf(format, args...), Fix: fix}
}

// Blocker is a blocker that nothing overrides.
func Blocker(fix, format string, args ...any) ops.Finding {
	return ops.Finding{Severity: ops.Blocker, Message: fmt.Sprintf(format, args...), Fix: fix}
}

func warning(fix, format string, args ...any) ops.Finding {
	return ops.Finding{Severity: ops.Warning, Message: fmt.Sprintf(format, args...), Fix: fix}
}

func unknown(fix, format string, args ...any) ops.Finding {
	return ops.Finding{Severity: ops.Unknown, Message: fmt.Sprintf(format, args...), Fix: fix}
}

// Operations refer to these checks, either to run them or to explain why a plan has no steps.
const (
	State       ops.Check = "state"
	Autoscaler  ops.Check = "autoscaler"
	InPlace     ops.Check = "in-place"
	Course      ops.Check = "course"
	Leftover    ops.Check = "leftover"
	Kubernetes  ops.Check = "kubernetes"
	Lock        ops.Check = "lock"
	LostEntries ops.Check = "lost-entries"
)

func allChecks() []check {
	return slices.Concat(changeChecks, undoChecks, outcomeChecks, azureChecks, workloadChecks)
}

// Names are the names that --accept takes.
func Names() []ops.Check {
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

// Assess runs the checks that apply to the steps, including the named optional ones, and computes the impact.
func (s *Subject) Assess(optional []ops.Check) {
	if at := slices.IndexFunc(s.Plan.Steps, func(s ops.Step) bool { return s.Kind == ops.CreatePool }); at >= 0 {
		s.created = new(ops.NewPool(s.Cluster.ID, s.Plan.Steps[at].Pool, s.Plan.Steps[at].Spec))
	}
	checks := slices.Concat(changeChecks, undoChecks, outcomeChecks, azureChecks)
	if !s.Change.Drain.None {
		checks = allChecks()
	}
	for _, c := range checks {
		applies := !c.optional || slices.Contains(optional, c.name)
		if doubts := s.Facts.Track(func() { applies = applies && (c.applies == nil || c.applies(s)) }); applies {
			s.run(c, doubts...)
		}
	}
	s.reviewConsents()
	rank := func(f ops.Finding) int {
		return slices.Index([]ops.Severity{ops.Blocker, ops.Warning, ops.Unknown}, f.Severity)
	}
	slices.SortStableFunc(s.Plan.Findings, func(a, b ops.Finding) int { return rank(a) - rank(b) })
	s.assessImpact()
	s.estimateDrains()
	s.Plan.Claims = s.claims()
}

// run reports the check as unknown if there are doubts, which are the unread facts that decide whether it applies.
func (s *Subject) run(c check, doubts ...facts.Miss) {
	var findings []ops.Finding
	misses := s.Facts.Track(func() {
		for _, source := range c.needs {
			source.Ask(s.Facts)
		}
	})
	if failed := misses.Failed(); len(failed) > 0 {
		misses = failed[:1] // the others no longer matter
	} else if len(misses) == 0 {
		misses = append(doubts, s.Facts.Track(func() { findings = c.judge(s) })...)
	}
	if misses.Loading() {
		s.Plan.Pending = append(s.Plan.Pending, c.name)
		return
	}
	// Do not report the unread facts if the check has already reported an unknown or a hard blocker.
	if !slices.ContainsFunc(findings, func(f ops.Finding) bool {
		return f.Severity == ops.Unknown || f.Severity == ops.Blocker && !f.Overridable
	}) {
		findings = append(findings, seq.Map(misses, notChecked)...)
	}
	if len(findings) == 0 {
		s.Plan.Passed = append(s.Plan.Passed, c.name)
	}
	if c.figures != nil && !slices.ContainsFunc(findings, func(f ops.Finding) bool { return f.Severity != ops.Warning || len(f.Objects) > 0 }) {
		for _, sentence := range c.figures(s) {
			s.Plan.Figures = append(s.Plan.Figures, ops.Figure{Check: c.name, Message: sentence})
		}
	}
	for _, f := range findings {
		f.Check = cmp.Or(f.Check, c.name)
		s.Report(f)
	}
}

func notChecked(miss facts.Miss) ops.Finding {
	return unknown(miss.Err.Fix, "not checked, because %s", miss)
}

func sources(all ...facts.AnySource) []facts.AnySource { return all }

// Refuse records why there are no steps to show.
func (s *Subject) Refuse(name ops.Check, f ops.Finding, offers ...ops.Offer) {
	f.Check, f.Offers = name, append(f.Offers, offers...)
	s.Report(f)
}

// RunAlone runs a single check, to explain why a plan has no steps.
func (s *Subject) RunAlone(name ops.Check) {
	checks := allChecks()
	s.run(checks[slices.IndexFunc(checks, func(c check) bool { return c.name == name })])
}
