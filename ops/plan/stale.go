package plan

import (
	"slices"

	"akspool/ops"
)

// Differs reports whether a plan that was shown is stale. A count that the autoscaler has moved is no difference.
// A consent that only the fresh plan asks for is one, so that the operator gets to see what it is for.
func Differs(shown, fresh ops.Plan) bool {
	moving := shown.From != nil && shown.From.Autoscaler.On
	sameDiffs := slices.Equal(settled(shown.Diffs, moving), settled(fresh.Diffs, moving))
	asked := shown.MissingConsents()
	asksMore := slices.ContainsFunc(fresh.MissingConsents(), func(c ops.Consent) bool { return !slices.Contains(asked, c) })
	return asksMore || !slices.Equal(shown.Change.Nodes, fresh.Change.Nodes) || !sameDiffs || !samePool(shown.From, fresh.From) || !sameIntent(shown.Intent, fresh.Intent) ||
		shown.Change.Kind == ops.Abort && shown.From.State != fresh.From.State ||
		len(shown.Blockers())+len(fresh.Blockers()) == 0 && surprises(shown, fresh)
}

func settled(diffs []ops.Diff, moving bool) []ops.Diff {
	return slices.DeleteFunc(slices.Clone(diffs), func(d ops.Diff) bool { return moving && d.Field == ops.Count.Path })
}

func samePool(a, b *ops.Pool) bool {
	if a == nil || b == nil {
		return a == b
	}
	return len(settled(ops.Diffs(a.Spec, b.Spec), a.Autoscaler.On)) == 0 && a.Version == b.Version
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
