// Package approval is what the operator has agreed to. The engine plans again before it writes, and runs the new plan
// only if the approval covers it.
package approval

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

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
	// Foreseen are the harms that were shown with other pools of the cluster, whose pods may have moved to this one.
	Foreseen ops.Consents `json:"-"`
}

type Step struct {
	Key      string `json:"key"`
	Disrupts bool   `json:"disruptsPods"`
}

type Basis struct {
	Pool     props.Spec `json:"pool,omitempty"` // empty for a new pool
	Rotation Rotation   `json:"rotation,omitzero"`
	// Copied is what a new pool takes from the one that it is like, and that no diff shows.
	Copied props.Unknown `json:"copiedProperties,omitempty"`
	// These two tell whether a change has been made that the pool's fields do not show. NewestNode is when the pool's newest
	// node was created, by the cluster's clock.
	ETag       string    `json:"eTag,omitempty"`
	NewestNode time.Time `json:"newestNode,omitzero"`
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
func (a Approval) Covers(fresh ops.Plan) error { return a.Refusal(a.difference(fresh), fresh) }

// CoversRest is Covers for a plan that goes on with a change that has begun, so that the pool is no longer as it was shown.
// The caller has made sure that it leads to the same end.
func (a Approval) CoversRest(fresh ops.Plan) error {
	shownImage, _ := seq.Find(a.Shown.Diffs, isImage)
	image, changesImage := seq.Find(fresh.Diffs, isImage)
	disrupts := func(s ops.Step) bool { return s.Disrupts }
	unseen := func(s ops.Step) bool {
		return !a.Shown.Has(s.Kind) && s.Kind != ops.UpdatePool && !comesAndGoes(s, fresh) || s.Disrupts && !slices.ContainsFunc(a.Shown.Steps, disrupts)
	}
	named := slices.Concat(seq.Map(a.Shown.Steps, func(s ops.Step) []string { return s.Nodes })...)
	difference := a.newHarm(fresh)
	switch {
	case slices.ContainsFunc(fresh.Change.Nodes, func(name string) bool { return !slices.Contains(named, name) }):
		difference = otherNodes
	case a.lacksConsentsOf(fresh.Intent):
		difference = "someone has given its " + fresh.Intent.Goal.Noun() + " a consent that the plan lacks, so only `akspool rotation resume` continues it"
	case changesImage && image.To != shownImage.To:
		difference = OtherEnd([]props.Diff{{Field: image.Field, From: shownImage.To, To: image.To}})
	case !fresh.Change.Kind.OnRotation() && (slices.ContainsFunc(fresh.Steps, unseen) || fresh.Upgrades() && !a.Shown.Upgrades()):
		difference = otherSteps
	}
	return a.Refusal(difference, fresh)
}

// lacksConsentsOf reports whether an intent has been given a consent that was not shown.
func (a Approval) lacksConsentsOf(in *ops.Intent) bool {
	shown := a.Shown.Change.Accept.Stored()
	if stored, _ := ops.NewPool(ops.ClusterID{}, "", a.Basis.Pool).Intent(); stored != nil {
		shown = shown.With(stored.Accept...)
	}
	if a.Shown.Change.Drain.IgnoreBudgets {
		shown = shown.With(ops.CheckBypassBudget.ForAll())
	}
	return in != nil && len(shown.With(in.Accept...)) > len(shown)
}

// Refusal is the error of Covers. It is nil if the difference is empty.
func (a Approval) Refusal(difference string, fresh ops.Plan) error {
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
	edited := relevant(props.Diffs(was.Spec, now.Spec))
	ends := otherEnds(relevant(a.Shown.Diffs), relevant(fresh.Diffs))
	if change := fresh.Change; was.Autoscaler.On && change.Edits.Has(props.Count) && len(fresh.Steps) > 0 && (change.Kind == ops.Rotate || change.Route == ops.AutoscalerOff) {
		// That count is the operator's own.
		shown, _ := seq.Find(a.Shown.Diffs, func(d props.Diff) bool { return d.Field == props.Count.Path })
		if shown, asked := cmp.Or(shown.To, strconv.Itoa(was.Count)), strconv.Itoa(fresh.To.Count); shown != asked {
			ends = append(ends, props.Diff{Field: props.Count.Path, From: shown, To: asked})
		}
	}
	switch {
	case (was.Spec == "") != (now.Spec == ""):
		return "it has been created or deleted"
	case len(edited) > 0:
		return Edited(edited)
	case was.Version != now.Version:
		return "it now runs " + now.Version
	case a.Shown.Has(ops.AbortOperation) && was.State != now.State:
		return "it is now " + string(now.State)
	case a.Basis.Rotation != basis.Rotation && a.Basis.Rotation != Rotation{} && basis.Rotation != Rotation{}:
		return "its rotation is at another stage"
	case !slices.Equal(a.Shown.Change.Nodes, fresh.Change.Nodes):
		return otherNodes
	case len(ends) > 0:
		return OtherEnd(ends)
	case a.newHarm(fresh) != "":
		return a.newHarm(fresh)
	case len(a.Shown.Blockers())+len(fresh.Blockers()) > 0:
		return "" // the blocker is the better reason
	case a.hasUnapprovedWrites(fresh), a.Shown.Has(ops.Soak) && fresh.Intent != nil && fresh.Intent.Drain.Soak == 0:
		return otherSteps
	case a.Shown.Has(ops.Hold) && !fresh.Has(ops.Hold):
		return "another run has already paused before the deletion, so this one would not"
	}
	return ""
}

func isImage(d props.Diff) bool { return d.Field == props.Image.Path }

// otherEnds pairs the value that was shown with the one that is planned now, for each field in which they differ.
// The image that a pool starts from is left aside, as automatic upgrades move it.
func otherEnds(shown, fresh []props.Diff) []props.Diff {
	var ends []props.Diff
	for _, field := range seq.Distinct(seq.Map(slices.Concat(shown, fresh), func(d props.Diff) string { return d.Field })) {
		of := func(d props.Diff) bool { return d.Field == field }
		was, wasShown := seq.Find(shown, of)
		now, isPlanned := seq.Find(fresh, of)
		switch {
		case !wasShown:
			ends = append(ends, now)
		case !isPlanned:
			ends = append(ends, props.Diff{Field: field, From: was.To, To: was.From})
		case isImage(was) && was.To != now.To || !isImage(was) && !was.Same(now):
			ends = append(ends, props.Diff{Field: field, From: was.To, To: now.To})
		}
	}
	return ends
}

func (a Approval) newHarm(fresh ops.Plan) string {
	seen := a.Harms().With(a.Foreseen...)
	if harm, found := seq.Find(openHarms(fresh), func(harm ops.Consent) bool { return !slices.Contains(seen, harm) }); found {
		return "there is a new finding, " + string(harm)
	}
	return ""
}

// Harms are those that the plan shows without a consent.
func (a Approval) Harms() ops.Consents { return openHarms(a.Shown) }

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
		if comesAndGoes(step, fresh) && len(a.Steps) > 0 {
			return false
		}
		at := slices.IndexFunc(a.Steps, func(seen Step) bool { return seen.Key == step.Key && (seen.Disrupts || !step.Disrupts) })
		if at < 0 || at >= len(a.Shown.Steps) {
			return true
		}
		line := a.Shown.Steps[at]
		return line.Kind != step.Kind || line.Pool != step.Pool || !strings.EqualFold(line.Resource, step.Resource) || step.Disrupts && !line.Disrupts ||
			!slices.Equal(line.Nodes, step.Nodes)
	})
}

// comesAndGoes reports whether a step depends on the nodes and pods that a pool has at the moment.
func comesAndGoes(step ops.Step, p ops.Plan) bool {
	return step.Kind == ops.AwaitNodes || p.Intent != nil && slices.Contains([]ops.StepKind{ops.Soak, ops.CordonNodes, ops.EvictPods}, step.Kind)
}
