package browse

import (
	"cmp"
	"slices"

	"akspool/ops"
	"akspool/ops/plan"
	"akspool/ops/seq"
	"akspool/ui/change"
	"akspool/ui/help"
	"akspool/ui/history"
	"akspool/ui/screen"
	"akspool/ui/why"
)

type poolAction = screen.Action[*pools]

var poolKeys = screen.Declare("Pools",
	poolAction{Name: "watch", Keys: []string{"p"}, Label: "progress", Help: "Watch the operation or the rotation on the pool, whoever runs it.",
		When: (*pools).hasSelection, Refusal: (*pools).whyNotWatch, Run: (*pools).watch},
	poolChange(ops.Resume),
	poolChange(ops.Rollback),
	poolChange(ops.Scale),
	poolChange(ops.SetAutoscaler),
	poolChange(ops.Add),
	poolChange(ops.Rotate),
	poolChange(ops.Update),
	poolAction{Name: "why", Keys: []string{"w"}, Label: "why", Help: "Find out what is wrong with the pool.",
		When: (*pools).hasSelection, Run: func(s *pools) { why.Open(s.ctx, s.selected().Cluster, s.selected().Name) }},
	outsideNodesKey,
	poolAction{Name: "more", Keys: []string{"m"}, Label: "more", Help: "Choose from the other changes to a pool.",
		When: (*pools).hasSelection, Run: (*pools).offerMore},
	poolAction{Name: "open", Keys: []string{"enter"}, Label: "open", Help: "Open the pool's nodes; in the list of all pools, its cluster.",
		When: (*pools).hasSelection, Run: (*pools).open},
	poolAction{Name: "details", Keys: []string{"d"}, Label: "details", Help: "Show every property of the pool.",
		When: (*pools).hasSelection, Run: (*pools).describe},
	poolAction{Name: "timeline", Keys: []string{"L"}, Label: "timeline", Help: "Show who changed the pool, and when.",
		When: (*pools).hasSelection, Run: func(s *pools) { history.OpenTimeline(s.ctx, *s.target(), s.selected().Name) }},
	poolAction{Name: "pending", Keys: []string{"P"}, Help: "List the cluster's Pending pods.",
		When: func(s *pools) bool { return s.cluster != nil }, Run: func(s *pools) { openPods(s.ctx, s.cluster.ID, "") }},
	poolAction{Name: "snapshots", Keys: []string{"O"}, Help: "List the pool snapshots of the cluster's subscription.",
		When: func(s *pools) bool { return s.target() != nil }, Run: func(s *pools) {
			var pool string
			if s.hasSelection() {
				pool = s.selected().Name
			}
			openSnapshots(s.ctx, *s.target(), pool)
		}},
	poolAction{Name: "copy", Keys: []string{"y"}, Help: "Copy the pool's resource ID.",
		When: (*pools).hasSelection, Run: func(s *pools) { s.ctx.Copy("the resource ID", s.selected().ID()) }},
)

// moreKeys are in force on the list too, but named only in their menu. An operation is there unless the footer has it.
var moreKeys = screen.Declare("Pools", moreActions()...)

func moreActions() []poolAction {
	actions := []poolAction{poolChange(ops.Keep), {Name: "clone", Keys: []string{"N"}, Help: "Add a pool like this one.", Writes: true,
		When: (*pools).hasSelection, Refusal: poolChange(ops.Add).Refusal,
		Run: func(s *pools) {
			change.Open(s.ctx, ops.Change{Kind: ops.Add, Cluster: s.target().ID, Like: s.selected().Name})
		}}, rightsizeAction[*pools]()}
	for _, op := range plan.Operations {
		if op.Target == plan.ExistingPool && op.Key.Label == "" && op.Kind != ops.Delete {
			actions = append(actions, poolChange(op.Kind))
		}
	}
	return append(actions, poolChange(ops.Delete))
}

func operationAction[S any](op *plan.Operation) screen.Action[S] {
	key := op.Key
	return screen.Action[S]{Name: cmp.Or(key.Name, string(op.Kind)), Keys: []string{key.Key}, Label: key.Label, Help: key.Help, Writes: true}
}

func poolChange(kind ops.ChangeKind) poolAction {
	op := plan.OperationOf(kind)
	action, pool := operationAction[*pools](op), func(s *pools) string { return s.selected().Name }
	switch action.When = (*pools).hasSelection; op.Target {
	case plan.NewPool:
		action.When, pool = func(s *pools) bool { return s.target() != nil }, func(*pools) string { return "" }
	case plan.UnfinishedRotation:
		action.When = func(s *pools) bool { return s.hasSelection() && s.selected().rotation != nil && s.run() == nil }
		pool = func(s *pools) string { return s.selected().rotation.Pool }
	}
	action.Refusal = func(s *pools) string { return refusal(op, s.target(), pool(s)) }
	action.Run = func(s *pools) { change.Open(s.ctx, ops.Change{Kind: kind, Cluster: s.target().ID, Pool: pool(s)}) }
	return action
}

func refusal(op *plan.Operation, c *ops.Cluster, pool string) string {
	if c.Cached {
		return screen.NotRead(c.ID)
	}
	return op.WhyNot(*c, pool)
}

func (s *pools) Actions() []screen.Bound {
	own := poolKeys.Bind(s)
	// The footer leaves out the keys that would only answer that there is nothing to watch, or that someone else is at work.
	if !s.busy() {
		unlabel(own, "watch")
	} else if othersWork(s.ctx, s.selected()).Runner.Live() {
		unlabel(own, "resume", "rollback")
	}
	return s.list.Actions(s.underMarks(slices.Concat(own, poolAuditKeys.Bind(s), poolCostKeys.Bind(s), poolCapacityKeys.Bind(s), poolCaptureKeys.Bind(s), moreKeys.Bind(s))))
}

func unlabel(actions []screen.Bound, names ...string) []screen.Bound {
	for i := range actions {
		if slices.Contains(names, actions[i].Name) {
			actions[i].Label = ""
		}
	}
	return actions
}

// target is the cluster that a change would be made in.
func (s *pools) target() *ops.Cluster {
	if s.hasSelection() {
		return s.selected().cluster
	}
	return s.cluster
}

func (s *pools) run() *ops.Run {
	if !s.hasSelection() {
		return nil
	}
	return runOn(s.ctx.Snapshot.Runs, s.selected())
}

func (s *pools) open() {
	if r := s.selected(); s.cluster == nil {
		openPools(s.ctx, r.cluster, r.Name)
	} else {
		openNodes(s.ctx, r.cluster, r.Name)
	}
}

func (s *pools) offerMore() {
	if s.hasMarks() {
		s.offerRollout()
		return
	}
	items := append(moreKeys.Bind(s), seq.Filter(markKeys.Bind(s), func(a screen.Bound) bool { return a.Name == "mark" })...)
	for i := range items {
		items[i].Label = items[i].Name
	}
	help.Menu(s.ctx, "Pool "+s.selected().Name, items)
}
