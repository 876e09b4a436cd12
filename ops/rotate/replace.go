package rotate

import (
	"fmt"
	"slices"

	"akspool/ops"
	"akspool/ops/fit"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

// Replacement continues from the size that an earlier try recorded on the nodes, so that the pool does not grow twice.
func Replacement(change ops.Change, pool ops.Pool, nodes []*ops.Node) *Resizing {
	r := &Resizing{Change: change, End: ops.PoolSize{Count: pool.Count, Autoscaler: pool.Autoscaler}}
	for _, n := range nodes {
		if n.DrainAnnotation == nil || n.DrainAnnotation.Restore == nil {
			continue
		}
		noted := *n.DrainAnnotation.Restore
		// If someone has scaled the pool since then, their count wins.
		r.End.Count = max(min(noted.Count, pool.Count), pool.Count-len(change.Nodes))
		if noted.Autoscaler.On && r.Raised(pool) {
			r.End.Autoscaler.Min = min(noted.Autoscaler.Min, r.End.Count)
		}
		break
	}
	return r
}

// Peak is the count with both the old nodes and the new ones.
func (r *Resizing) Peak() int { return r.End.Count + len(r.Change.Nodes) }

// Raised reports whether the autoscaler's minimum is one that a replacement has set.
func (r *Resizing) Raised(pool ops.Pool) bool {
	return pool.Autoscaler.On && pool.Autoscaler.Min > r.End.Count && pool.Autoscaler.Min <= r.Peak()
}

func (r *Resizing) replacementSteps(pool ops.Pool) []ops.Step {
	var steps []ops.Step
	if grow := r.grow(pool); grow != nil {
		steps, pool = append(steps, grow.Step), pool.With(grow.Step.Edits...)
	}
	steps = append(steps, r.readyStep())
	if lower := r.restoreMinimum(pool); lower != nil {
		steps = append(steps, lower.Step)
	}
	return steps
}

func (r *Resizing) replace(d drain, pool ops.Pool) *Decision {
	if !r.prepared {
		if decision := first(d.stopIfUncordoned, func() *Decision { return r.recordEndSize(d) }, func() *Decision { return r.growOnce(d, pool) },
			func() *Decision { return r.awaitNew(d, pool) }, func() *Decision { return r.restoreMinimum(pool) }); decision != nil {
			return decision
		}
		r.prepared = true
	}
	decision := d.remove(r.Change)
	if deletes(decision) && !pool.Autoscaler.On && r.surplus(pool, d.seen.Proof) < len(decision.Step.Nodes) {
		return blocked("If you continue, akspool grows the pool again. To let it shrink, leave out --replace.", "someone has scaled pool %s in meanwhile, so it would end with fewer than %s",
			pool.Name, txt.Plural(r.End.Count, "node"))
	}
	return decision
}

// recordEndSize cordons the nodes and stores the pool's final size in their annotations, before the pool grows.
func (r *Resizing) recordEndSize(d drain) *Decision {
	var changes []ops.NodeChange
	for _, n := range d.outgoing {
		if change := d.cordonChange(n); change.DrainAnnotation.Restore == nil || *change.DrainAnnotation.Restore != r.End {
			change.DrainAnnotation.Restore = &r.End
			changes = append(changes, change)
		}
	}
	if len(changes) == 0 {
		return nil
	}
	return &Decision{Verb: ChangeNodes, Step: cordonStep(r.Change.Pool, d.subject), Changes: changes}
}

// growOnce reads the machines first, because the count is the same before a replacement and after someone finished it.
func (r *Resizing) growOnce(d drain, pool ops.Pool) *Decision {
	grow := r.grow(pool)
	switch {
	case grow == nil:
		return nil
	case d.seen.Proof == nil:
		return &Decision{Verb: Verify, Step: removeStep(r.Change)}
	}
	switch left, _ := r.remaining(d.seen.Proof); {
	case len(left) == len(r.Change.Nodes):
		return grow
	case len(left) == 0 && pool.Count >= r.End.Count:
		return nil
	default:
		return blocked("Scale the pool if it has too few nodes, and name only the nodes that still exist.", "someone else has removed %s meanwhile, and pool %s has %s",
			txt.Enumerate(r.besides(left), 3), pool.Name, txt.Plural(pool.Count, "node"))
	}
}

// grow goes through the minimum of an autoscaled pool, as Azure ignores its count.
func (r *Resizing) grow(pool ops.Pool) *Decision {
	step := line(ops.UpdatePool, "grow", pool.Name, "Grow %s to %s", pool.Name, txt.Plural(r.Peak(), "node"))
	switch scaler := pool.Autoscaler; {
	case capacity(&pool) >= r.Peak():
		return nil
	case scaler.On && scaler.Max < r.Peak():
		return blocked("Raise the maximum.", "the autoscaler of %s (%s) no longer allows %s", pool.Name, scaler, txt.Plural(r.Peak(), "node"))
	case scaler.On:
		scaler.Min = r.Peak()
		step.Title += ", by raising its autoscaler's minimum"
		return update(step, ops.EstimateGrow, scaler.Edits()...)
	}
	return update(step, ops.EstimateGrow, pool.Resize(pool.Size, r.Peak()))
}

func (r *Resizing) readyStep() ops.Step {
	step := line(ops.AwaitNodes, "ready", r.Change.Pool, "Wait for %s of %s to be Ready", txt.Plural(len(r.Change.Nodes), "new node"), r.Change.Pool)
	step.Estimate = ops.EstimateReady
	return step
}

// awaitNew asks only the newest nodes to be Ready: others may be as sick as those that are being replaced.
func (r *Resizing) awaitNew(d drain, pool ops.Pool) *Decision {
	staying := seq.Filter(d.pools[pool.Name], func(n *node) bool { return !n.outgoing && !n.Deallocated })
	slices.SortStableFunc(staying, func(a, b *node) int { return b.Created.Compare(a.Created) })
	want := len(r.Change.Nodes)
	joined := min(max(0, want-(r.End.Count-len(staying))), want, len(staying))
	ready := seq.Count(staying[:joined], func(n *node) bool {
		return n.usable && !d.lacksGPU(n) && !slices.ContainsFunc(fit.Daemons(d.kube, n.Node), func(id ops.WorkloadID) bool { return d.starting(id, n) })
	})
	switch {
	case ready == want:
		return nil
	case pool.State.Broken():
		stop := failedPool(&pool)
		stop.Remedy = "Remove the cause, and try the growth again with `akspool reconcile`."
		return stop
	}
	step, reason := r.readyStep(), fmt.Sprintf("the new nodes of %s and their DaemonSets: %d of %d Ready", pool.Name, ready, want)
	if n, found := seq.Find(staying[:joined], d.lacksGPU); found {
		reason += fmt.Sprintf("; node %s offers no GPU yet", n.Name)
	}
	return &Decision{Verb: Wait, Step: step, Stage: step.Key, Timeout: timeout(d.opts), Finished: ready, Total: want, Reason: reason, Remedy: "See `akspool why`."}
}

// starting reports whether a DaemonSet that works elsewhere has yet to come up on a node.
func (d drain) starting(daemon ops.WorkloadID, n *node) bool {
	return d.kube.Workloads[daemon].Available > 0 && !d.accept.Covers(ops.CheckHealthGate, daemon.String()) &&
		!slices.ContainsFunc(n.Pods, func(p *ops.Pod) bool { return p.Owner == daemon && p.Ready })
}

// restoreMinimum runs before the deletion. Afterwards the recorded size would be gone, and the autoscaler would add a
// node.
func (r *Resizing) restoreMinimum(pool ops.Pool) *Decision {
	scaler := pool.Autoscaler
	if !r.End.Autoscaler.On || !r.Raised(pool) || scaler.Min == r.End.Autoscaler.Min {
		return nil
	}
	scaler.Min = r.End.Autoscaler.Min
	return update(line(ops.UpdatePool, "restore", pool.Name, "Restore the autoscaler of %s to %s", pool.Name, scaler), ops.EstimateUpdate, scaler.Edits()...)
}
