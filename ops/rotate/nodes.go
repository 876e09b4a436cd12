package rotate

import (
	"cmp"
	"slices"

	"akspool/ops"
	"akspool/ops/txt"
)

// manualOwner marks nodes that an operator named. Such a drain goes on by being asked for again.
const manualOwner = "drain"

func subjectOf(change ops.Change) string { return txt.Enumerate(change.Nodes, 2) }

func uncordonStep(change ops.Change) ops.Step {
	return line(ops.UncordonNodes, "uncordon", change.Pool, "Uncordon %s", subjectOf(change))
}

func removeStep(change ops.Change) ops.Step {
	step := line(ops.DeleteMachines, "remove", change.Pool, "Delete the machine of %s", subjectOf(change))
	if len(change.Nodes) > 1 {
		step.Title = "Delete the machines of " + subjectOf(change)
	}
	step.Estimate, step.NoReturn, step.Disrupts = ops.EstimateDelete, true, change.Drain.None
	return step
}

// NodeSteps take the nodes of a change as far as the last step: a cordon, an uncordon, a drain or the deletion of their machines.
func NodeSteps(change ops.Change, last ops.StepKind) []ops.Step {
	batch := change.Drain.Batch.Of(len(change.Nodes))
	cordon, drain := cordonStep(change.Pool, subjectOf(change)), drainStep(change.Pool, subjectOf(change), change.Drain, batch)
	drain.Estimate = ops.EstimateBatch * ops.Duration(ceilDiv(len(change.Nodes), batch))
	var steps []ops.Step
	switch {
	case last == ops.CordonNodes:
		steps = []ops.Step{cordon}
	case last == ops.UncordonNodes:
		steps = []ops.Step{uncordonStep(change)}
	case last == ops.EvictPods:
		steps = []ops.Step{cordon, drain}
	case change.Drain.None:
		steps = []ops.Step{removeStep(change)}
	default:
		steps = []ops.Step{cordon, drain, removeStep(change)}
	}
	for i := range steps {
		steps[i].Nodes = change.Nodes
	}
	return steps
}

// NextForNodes is Next for the changes of NodeSteps.
func NextForNodes(change ops.Change, last ops.StepKind, seen Observed) Decision {
	d := drainOf(change, last, seen)
	var decision *Decision
	switch last {
	case ops.CordonNodes:
		decision = d.setCordon(true, cordonStep(change.Pool, d.subject))
	case ops.UncordonNodes:
		decision = d.setCordon(false, uncordonStep(change))
	case ops.EvictPods:
		decision = d.leaveCordoned()
	default:
		decision = d.remove(change)
	}
	decision = cmp.Or(decision, &Decision{Verb: Done})
	decision.From = change.Pool
	return *decision
}

func drainOf(change ops.Change, last ops.StepKind, seen Observed) drain {
	d := drain{
		seen: seen.counted(scope{manualOwner, change.Pool, change.Nodes}), subject: subjectOf(change), opts: change.Drain,
		accept: change.Accept, batch: change.Drain.Batch.Of(len(change.Nodes)), leaving: last == ops.DeleteMachines,
	}
	if seen.Kube != nil {
		d = d.withProgress()
	}
	return d
}

// NodesOf has the node of each machine, or nil.
func NodesOf(machines []ops.Machine, nodes []*ops.Node) []*ops.Node {
	return (&Proof{Machines: machines, Nodes: nodes}).nodesOfMachines()
}

// setCordon leaves the nodes cordoned or not, and with no mark, just as kubectl would.
func (d drain) setCordon(cordoned bool, step ops.Step) *Decision {
	var changes []ops.NodeChange
	for _, n := range d.outgoing {
		if n.Cordoned != cordoned || n.DrainAnnotation != nil || n.Avoided() && !d.seen.FixedLabels {
			changes = append(changes, withoutAnnotation(n.Node, cordoned))
		}
	}
	if len(changes) == 0 {
		return nil
	}
	return &Decision{Verb: ChangeNodes, Step: step, Changes: changes}
}

// leaveCordoned ends a drain whose nodes stay.
func (d drain) leaveCordoned() *Decision {
	unmark := func() *Decision { return d.setCordon(true, drainStep(d.scope.pool, d.subject, d.opts, d.batch)) }
	if len(d.active) == 0 && !slices.ContainsFunc(d.notBegun(), func(n *node) bool { return !d.empty(n) }) {
		d.waiting = 0 // the marks of a finished drain are gone, and it must not begin again
	}
	if d.returns {
		unmark = d.leftBehind // only the marks tell that those pods have been evicted once
	}
	return first(func() *Decision { return d.next() }, unmark)
}

func (d drain) remove(change ops.Change) *Decision {
	pool, exists := d.seen.Cluster.Pool(change.Pool)
	if !exists {
		return nil
	}
	if obstacle := cmp.Or(checkCluster(d.seen.Cluster), checkPool(&pool)); obstacle != nil {
		return obstacle
	}
	var decision *Decision
	if d.seen.Kube != nil {
		decision = first(func() *Decision { return d.next() }, d.leftBehind, func() *Decision { return d.retire(removeStep(change)) })
	}
	if decision != nil && decision.Verb != Blocked {
		return decision
	}
	// A node outlives its machine for a moment, and what is on it then is no reason to stop.
	deletion := deletionGuard{step: removeStep(change), opts: d.opts, accept: d.accept, memory: d.Memory}.deleteMachines(d.seen.Proof, change.Nodes)
	if deletion == nil || deletion.Verb == Verify {
		return deletion
	}
	return cmp.Or(decision, deletion)
}
