package engine

import (
	"context"

	"akspool/ops"
	"akspool/ops/check"
	"akspool/ops/errs"
	"akspool/ops/facts"
	"akspool/ops/gather"
	"akspool/ops/rollout"
	"akspool/ops/seq"
)

// checkOwnPod runs the check own-pod for the members of one cluster, ahead of their turns. What cannot be read now is left
// to the plan at each turn.
func (e *Engine) checkOwnPod(ctx context.Context, members []rollout.Member) error {
	if e.opts.Self == (ops.Self{}) {
		return nil
	}
	cluster, err := e.Read(ctx, members[0].Target().Cluster)
	if err != nil {
		return nil
	}
	node, _ := gather.Evaluate(ctx, e.facts, facts.Request{Cluster: cluster, Self: e.opts.Self}, func(set *facts.Set) (*ops.Node, error) {
		_, node := check.FindSelf(set, false)
		return node, nil
	}, nil)
	if node == nil {
		return nil
	}
	change := ops.Change{Pool: node.Pool}
	if begun, found := cluster.RotationOf(node.Pool); found {
		change = ops.Change{Kind: ops.Resume, Cluster: cluster.ID, Pool: begun.Pool}
	}
	m, changed := seq.Find(members, func(m rollout.Member) bool { return m.Target().Pool == change.Pool })
	if !changed {
		return nil
	}
	if change.Kind == "" {
		change = m.Shown.Change
	}
	fresh, _, _ := e.plan(ctx, change, 0, nil)
	if f, blocked := seq.Find(fresh.Blockers(), func(f ops.Finding) bool { return f.Check == check.OwnPod }); blocked {
		return errs.Errorf(errs.Refused, "%s cannot be changed from here: %s", m.Target(), f.Message).WithFix("%s", f.Fix)
	}
	return nil
}
