// Package approval is what the operator has agreed to. The engine plans again before it writes, and runs the new plan
// only if the approval covers it.
package approval

import (
	"fmt"
	"slices"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/props"
	"akspool/ops/seq"
)

// Version is the format of an Approval in JSON.
const Version = 1

// Approval means the same after it has been written as JSON and read again.
type Approval struct {
	Version int `json:"version"`
	// Shown is the plan as the operator saw it. Its request has the consents.
	Shown ops.Plan `json:"plan"`
	// Steps identify the plan's steps, whose titles can change with the count of an autoscaled pool.
	Steps []Step `json:"steps"`
	// Unchecked are the checks that had not finished. An approval that has any cannot be applied.
	Unchecked []ops.Check `json:"unchecked,omitempty"`
	Basis     Basis       `json:"basis"`
	// TypedName is what the operator typed to confirm. On a protected cluster it must begin with the cluster's name.
	TypedName string `json:"typedName,omitempty"`
}

type Step struct {
	Key      string `json:"key"`
	Disrupts bool   `json:"disruptsPods"`
}

type Basis struct {
	Pool     props.Spec `json:"pool,omitempty"` // empty for a new pool
	Rotation Rotation   `json:"rotation,omitzero"`
}

// Rotation is where a rotation, a deletion or a restart of the autoscaler stands.
type Rotation struct {
	ID        string        `json:"id,omitempty"` // empty until it has begun
	Via       string        `json:"via,omitempty"`
	Direction ops.Direction `json:"direction"`
	Role      ops.Role      `json:"role"`
}

func Of(shown ops.Plan, typedName string) Approval {
	a := Approval{Version: Version, Shown: shown, Unchecked: shown.Pending, TypedName: typedName}
	a.Steps = seq.Map(shown.Steps, func(s ops.Step) Step { return Step{s.Key, s.Disrupts} })
	if shown.From != nil {
		a.Basis.Pool = shown.From.Spec
	}
	if in := shown.Intent; in != nil {
		a.Basis.Rotation = Rotation{in.ID, in.Via, in.Direction, in.Role}
	}
	return a
}

// Stale is the cause of the refusal to apply an approval that does not cover the new plan.
type Stale struct{ Fresh ops.Plan }

func (*Stale) Error() string { return "the plan is stale" }

// Covers returns nil if the operator has agreed to all that a new plan of the same change would do. Otherwise the
// error is Refused, names a difference and has a *Stale as its cause.
func (a Approval) Covers(fresh ops.Plan) error {
	difference := a.difference(fresh)
	if difference == "" {
		return nil
	}
	err := errs.Errorf(errs.Refused, "pool %s has changed since the plan was made: %s", a.Shown.Change.Pool, difference).
		WithFix("Nothing was written. Review the new plan.")
	err.Cause = &Stale{fresh}
	return err
}

func (a Approval) difference(fresh ops.Plan) string {
	basis := Of(fresh, "").Basis
	was, now := ops.NewPool(ops.ClusterID{}, "", a.Basis.Pool), ops.NewPool(ops.ClusterID{}, "", basis.Pool)
	// Ignore a count that the autoscaler has changed.
	relevant := func(diffs []props.Diff) []props.Diff {
		return seq.Filter(diffs, func(d props.Diff) bool { return !was.Autoscaler.On || d.Field != props.Count.Path })
	}
	sameDiff := func(a, b props.Diff) bool { return a.Field == b.Field && a.From == b.From && a.To == b.To }
	edited := relevant(props.Diffs(was.Spec, now.Spec))
	seen := openHarms(a.Shown)
	harmed := seq.Filter(openHarms(fresh), func(harm ops.Consent) bool { return !slices.Contains(seen, harm) })
	switch {
	case (was.Spec == "") != (now.Spec == ""):
		return "it has been created or deleted"
	case len(edited) > 0:
		return fmt.Sprintf("%s was %.80q and is now %.80q", edited[0].Field, edited[0].From, edited[0].To)
	case was.Version != now.Version:
		return "it now runs " + now.Version
	case a.Shown.Has(ops.AbortOperation) && was.State != now.State:
		return "it is now " + string(now.State)
	case a.Basis.Rotation != basis.Rotation && a.Basis.Rotation != Rotation{} && basis.Rotation != Rotation{}:
		return "its rotation is at another stage"
	case !slices.Equal(a.Shown.Change.Nodes, fresh.Change.Nodes):
		return "the change would now affect different nodes"
	case !slices.EqualFunc(relevant(a.Shown.Diffs), relevant(fresh.Diffs), sameDiff):
		return "it would end with different settings"
	case len(harmed) > 0:
		return "there is a new finding, " + string(harmed[0])
	case len(a.Shown.Blockers())+len(fresh.Blockers()) > 0:
		return "" // the blocker is the better reason
	case a.hasUnapprovedWrites(fresh):
		return "the change now needs different steps"
	case a.Shown.Has(ops.Hold) && !fresh.Has(ops.Hold):
		return "another run has already paused before the deletion, so this one would not"
	}
	return ""
}

// openHarms are the consents that a plan asks for, and the losses that it only warns of because Azure does the drain.
func openHarms(p ops.Plan) ops.Consents {
	harms := p.MissingConsents()
	for _, f := range p.Findings {
		if f.Severity != ops.Warning || f.Accepted || !slices.Contains([]ops.Check{ops.CheckLocalData, ops.CheckBarePod, ops.CheckDoNotEvict}, f.Check) {
			continue
		}
		for _, object := range f.Objects {
			if !p.Change.Accept.Covers(f.Check, object) {
				harms = append(harms, f.Check.For(object))
			}
		}
	}
	return harms
}

// hasUnapprovedWrites reports whether the fresh plan would write to Azure in a way that the operator has not seen.
// A step that is no longer needed does not count.
func (a Approval) hasUnapprovedWrites(fresh ops.Plan) bool {
	return slices.ContainsFunc(fresh.Steps, func(step ops.Step) bool {
		if slices.Contains([]ops.StepKind{ops.AwaitNodes, ops.Soak, ops.CordonNodes, ops.EvictPods}, step.Kind) && len(a.Steps) > 0 {
			return false // these come and go with the nodes and pods
		}
		return !slices.ContainsFunc(a.Steps, func(seen Step) bool { return seen.Key == step.Key && (seen.Disrupts || !step.Disrupts) })
	})
}
