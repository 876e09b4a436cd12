package run

import (
	"fmt"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/rotate"
	"akspool/ops/txt"
)

// runNodes cordons, drains or removes the nodes that the operator named.
func (r *runner) runNodes() result {
	change, last := r.plan.Change, r.plan.Steps[len(r.plan.Steps)-1].Kind
	l := &loop{runner: r, next: func(seen rotate.Observed) rotate.Decision { return rotate.NextForNodes(change, last, seen) }}
	if err := l.runWithLease("", !change.Drain.None); err != nil {
		return l.leftUnfinished(err, "")
	}
	verb := map[ops.StepKind]string{ops.CordonNodes: "cordoned", ops.UncordonNodes: "uncordoned", ops.EvictPods: "drained", ops.DeleteMachines: "removed"}
	return result{state: ops.RunDone, outcome: r.withWorseImpact(verb[last] + " " + txt.Enumerate(change.Nodes, 3))}
}

// runResizing removes nodes from a pool that is to end at the size that the plan shows.
func (r *runner) runResizing() result {
	resizing := &rotate.Resizing{Change: r.plan.Change, End: ops.PoolSize{Count: r.plan.To.Count, Autoscaler: r.plan.To.Autoscaler}}
	l := &loop{runner: r, next: resizing.Next, seen: rotate.Observed{Shown: r.plan.Steps}}
	err := l.runWithLease("", true)
	pool, exists := r.cluster.Pool(r.plan.Change.Pool)
	switch {
	case err == nil:
		return result{state: ops.RunDone, outcome: r.withWorseImpact(resizing.Outcome(pool))}
	case exists:
		return l.leftUnfinished(err, r.describeResize(pool))
	}
	return l.leftUnfinished(err, "")
}

// describeResize says how an unfinished run has changed the pool, because an uncordon does not undo that.
func (r *runner) describeResize(pool ops.Pool) string {
	end := r.plan.To
	switch {
	case r.plan.From.Autoscaler.On && !pool.Autoscaler.On:
		return fmt.Sprintf("The autoscaler of %s is off, and was %s.", pool.Name, r.plan.From.Autoscaler)
	case end.Autoscaler.On && pool.Autoscaler != end.Autoscaler:
		return fmt.Sprintf("The autoscaler of %s is at %s, and was %s.", pool.Name, pool.Autoscaler, end.Autoscaler)
	case r.plan.Change.Replace && pool.Count > end.Count:
		return fmt.Sprintf("Pool %s has grown from %d to %s.", pool.Name, end.Count, txt.Plural(pool.Count, "node"))
	}
	return ""
}

// leftUnfinished is the result of a change to nodes that stopped early. Repeating the command continues it.
func (l *loop) leftUnfinished(cause error, poolState string) result {
	change, stop := l.plan.Change, *l.explain(cause)
	if !l.wrote || l.plan.Has(ops.UncordonNodes) || change.Drain.None {
		return result{state: ops.RunFailed, err: &stop}
	}
	change.Accept, change.Undoes = l.plan.NamedConsents(), nil // an undo would take its own progress for someone else's change
	offers := l.withConsents(ops.Offer{Label: "Continue", Change: change})
	if l.describeCordoned() != "" {
		uncordon := l.offer(ops.Uncordon, "Uncordon")
		uncordon.Change.Nodes = change.Nodes
		offers = append(offers, uncordon)
	}
	stop.Kind = errs.Paused
	stop.Fix = txt.Sentences(stop.Fix, poolState, l.describeCordoned(), "Continue with: "+change.Command())
	return result{state: ops.RunPaused, err: &stop, offers: offers}
}
