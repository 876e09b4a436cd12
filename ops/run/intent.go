package run

import (
	"slices"
	"strings"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/facts"
	"akspool/ops/gather"
	"akspool/ops/rotate"
)

// runIntent runs a rotation, or anything else that keeps its state in a pool's tags, from wherever it stands.
func (r *runner) runIntent() result {
	in := *r.plan.Intent
	l := &loop{runner: r, seen: rotate.Observed{Phase: rotate.Amending, Basis: r.cluster, Shown: r.plan.Steps}}
	if in.ID == "" {
		in.ID, l.seen.Phase = r.id, rotate.Unclaimed
	}
	// A failed pool is tried again only if the plan said so.
	l.seen.Retry = slices.ContainsFunc(r.plan.Steps, func(s ops.Step) bool { return strings.HasPrefix(s.Key, rotate.RetryKey) })
	l.next = func(seen rotate.Observed) rotate.Decision {
		l.seen.Phase = seen.Phase.Advance(in, seen.Cluster)
		seen.Phase = l.seen.Phase
		rotation, found := rotate.Find(in, seen.Cluster)
		r.update(func(run *ops.Run) { run.CanRollBack = found && rotation.CanRollBack() && in.Direction != ops.Back })
		return rotate.Next(in, seen)
	}
	err := l.runWithLease(in.Pool, !in.Drain.None && in.Goal != ops.RestartAutoscaler)
	// Going back to a pool that was Failed leaves it Failed.
	if err == nil && l.failed != nil && in.Direction != ops.Back {
		err = l.failed
	}
	if err != nil {
		return l.interrupted(in, err)
	}
	return result{state: ops.RunDone, outcome: r.withHarm(r.describeOutcome(in))}
}

// runWithLease connects to Kubernetes if the run uses it, and holds the named pool's Lease throughout.
func (l *loop) runWithLease(leased string, usesKube bool) (err error) {
	defer errs.Recover(l.opts.Log, &err)
	if !usesKube {
		return l.runToEnd()
	}
	disconnect, err := l.connect()
	if err != nil {
		return err
	}
	defer disconnect()
	if leased != "" {
		release, err := l.lease(leased)
		if err != nil {
			return err
		}
		defer release()
	}
	l.memory = &rotate.Memory{}
	l.seen.Memory = l.memory
	if l.plan.Has(ops.EvictPods) {
		l.seen.Sizes = gather.Read(l.ctx, l.opts.Facts, facts.Sizes, facts.Request{Cluster: l.cluster}).Value // the plan has said if they cannot be read
	}
	defer l.update(func(run *ops.Run) { run.Impact = l.seen.Memory.Impact(l.plan.Impact) })
	return l.runToEnd()
}
