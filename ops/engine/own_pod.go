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
	cluster, err := e.readWhole(ctx, members[0].Target().Cluster)
	if err != nil {
		return nil
	}
	node, _ := gather.Evaluate(ctx, e.facts, facts.Request{Cluster: cluster}, func(set *facts.Set) (*ops.Node, error) {
		set.Self = e.opts.Self
		_, node := check.FindSelf(set, false)
		return node, nil
	}, nil)
	if node == nil {
		return nil
	}
	pool := node.Pool
	if begun, found := cluster.RotationOf(pool); found {
		pool = begun.Pool
	}
	m, changed := seq.Find(members, func(m rollout.Member) bool { return m.Target().Pool == pool })
	if !changed {
		return nil
	}
	fresh, _, _ := e.prepare(ctx, m)
	if f, blocked := seq.Find(fresh.Blockers(), func(f ops.Finding) bool { return f.Check == check.OwnPod }); blocked {
		return errs.Errorf(errs.Refused, "%s cannot be changed from here: %s", m.Target(), f.Message).WithFix("%s", f.Fix)
	}
	return nil
}
