package plan

import (
	"slices"

	"akspool/ops"
	"akspool/ops/props"
)

// Differs reports whether a plan that was shown is stale. A count that the autoscaler has moved is no difference.
func Differs(shown, fresh ops.Plan) bool {
	moving := shown.From != nil && shown.From.Autoscaler.On
	sameDiffs := slices.Equal(settled(shown.Diffs, moving), settled(fresh.Diffs, moving))
	sameTarget := samePool(shown.From, fresh.From) && slices.Equal(shown.Change.Nodes, fresh.Change.Nodes)
	return !sameDiffs || !sameTarget || !sameIntent(shown.Intent, fresh.Intent) || harmsMore(shown, fresh) ||
		shown.Change.Kind == ops.Abort && shown.From.State != fresh.From.State ||
		len(shown.Blockers())+len(fresh.Blockers()) == 0 && (surprises(shown, fresh) || holds(shown) && !holds(fresh))
}

// harmsMore reports whether the fresh plan has a harm that the operator has neither seen nor agreed to.
func harmsMore(shown, fresh ops.Plan) bool {
	seen := map[ops.Consent]bool{}
	for _, harm := range openHarms(shown) {
		seen[harm] = true
	}
	return slices.ContainsFunc(openHarms(fresh), func(harm ops.Consent) bool { return !seen[harm] })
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

// holds reports whether the plan pauses before it deletes. Another runner can use that pause up, and a resume would
// then go straight on.
func holds(p ops.Plan) bool {
	return slices.ContainsFunc(p.Steps, func(step ops.Step) bool { return step.Kind == ops.Hold })
}

func settled(diffs []props.Diff, moving bool) []props.Diff {
	return slices.DeleteFunc(slices.Clone(diffs), func(d props.Diff) bool { return moving && d.Field == props.Count.Path })
}

func samePool(a, b *ops.Pool) bool {
	if a == nil || b == nil {
		return a == b
	}
	return len(settled(props.Diffs(a.Spec, b.Spec), a.Autoscaler.On)) == 0 && a.Version == b.Version
}

func sameIntent(a, b *ops.Intent) bool {
	return a == nil || b == nil || a.ID == b.ID && a.Via == b.Via && a.Direction == b.Direction && a.Role == b.Role
}

// surprises reports whether the fresh plan would write to Azure in a way that the operator has not seen.
// A step that is no longer needed is no surprise.
func surprises(shown, fresh ops.Plan) bool {
	return slices.ContainsFunc(fresh.Steps, func(step ops.Step) bool {
		if slices.Contains([]ops.StepKind{ops.AwaitNodes, ops.Soak, ops.CordonNodes, ops.EvictPods}, step.Kind) && len(shown.Steps) > 0 {
			return false // these come and go with the nodes and pods
		}
		return !slices.ContainsFunc(shown.Steps, func(seen ops.Step) bool {
			return seen.Key == step.Key && (seen.Disrupts || !step.Disrupts)
		})
	})
}
