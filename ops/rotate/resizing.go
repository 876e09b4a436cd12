package rotate

import (
	"cmp"
	"fmt"
	"slices"

	"akspool/ops"
	"akspool/ops/txt"
)

// Resizing removes nodes from a pool that is to end at a certain size: a scale-in that drains, or a replacement.
type Resizing struct {
	Change ops.Change
	End    ops.PoolSize
	// Spared are the nodes that a scale-in has given back, as the pool reached its size without their removal.
	Spared []string
	// prepared is set once the pool has been seen ready for the drain. Whatever changes it later is someone else's
	// doing, and is not undone.
	prepared bool
}

// Steps are those that are left to do for the pool as it is.
func (r *Resizing) Steps(pool ops.Pool) []ops.Step {
	steps := NodeSteps(r.Change, ops.DeleteMachines)
	switch {
	case r.Change.Replace:
		return slices.Insert(steps, 1, r.replacementSteps(pool)...)
	case pool.Autoscaler.On:
		return slices.Insert(steps, 0, switchOff(pool).Step)
	}
	return steps
}

// Next is the one thing that is safe now.
func (r *Resizing) Next(seen Observed) Decision {
	decision := cmp.Or(r.next(drainOf(r.Change, ops.DeleteMachines, seen)), &Decision{Verb: Done})
	decision.From = r.Change.Pool
	return *decision
}

func (r *Resizing) next(d drain) *Decision {
	pool, exists := d.seen.Cluster.Pool(r.Change.Pool)
	if !exists {
		return blocked("", "pool %s no longer exists", r.Change.Pool)
	}
	if obstacle := cmp.Or(checkCluster(d.seen.Cluster), checkPool(&pool)); obstacle != nil {
		return obstacle
	}
	if r.Change.Replace {
		return r.replace(d, pool)
	}
	return r.scaleIn(d, pool)
}

func switchOff(pool ops.Pool) *Decision {
	return update(line(ops.UpdatePool, "switch-off", pool.Name, "Switch the autoscaler of %s off", pool.Name), ops.EstimateUpdate, ops.Autoscaler{}.Edits()...)
}

func (r *Resizing) scaleIn(d drain, pool ops.Pool) *Decision {
	if pool.Autoscaler.On {
		if off := switchOff(pool); !r.prepared && d.seen.shows(off.Step) {
			return off
		}
		return blocked("Find out why, and add --autoscaler-off to overrule it.", "someone has switched the autoscaler of %s on meanwhile", pool.Name)
	}
	if r.prepared = true; pool.Count <= r.End.Count {
		return r.giveBack(d)
	}
	decision := d.remove(r.Change)
	switch {
	case decision == nil:
		return blocked("Going on picks more nodes.", "the picked nodes are gone, but pool %s has %s, not %d: someone may have scaled it meanwhile",
			pool.Name, txt.Plural(pool.Count, "node"), r.End.Count)
	case deletes(decision):
		surplus := r.surplus(pool, d.seen.Proof)
		if surplus <= 0 {
			return r.giveBack(d)
		}
		decision.Step.Nodes = decision.Step.Nodes[:min(surplus, len(decision.Step.Nodes))]
	}
	return decision
}

func deletes(d *Decision) bool {
	return d != nil && d.Verb == Write && d.Step.Kind == ops.DeleteMachines
}

// surplus is how many machines may go. A pool that has failed can have fewer than its count.
func (r *Resizing) surplus(pool ops.Pool, proof *Proof) int {
	return min(pool.Count, len(proof.Machines)) - r.End.Count
}

// giveBack opens the picked nodes that still have a machine. A node outlives its machine for a moment, hence the proof.
func (r *Resizing) giveBack(d drain) *Decision {
	if d.seen.Proof == nil {
		return &Decision{Verb: Verify, Step: removeStep(r.Change)}
	}
	var nodes []*ops.Node
	var changes []ops.NodeChange
	r.Spared, nodes = r.remaining(d.seen.Proof)
	for _, n := range nodes {
		if n.DrainAnnotation != nil && n.DrainAnnotation.Owner == manualOwner {
			changes = append(changes, withoutAnnotation(n, n.Cordoned && !n.DrainAnnotation.Cordoned))
		}
	}
	if len(changes) == 0 {
		return nil
	}
	return &Decision{Verb: ChangeNodes, Step: uncordonStep(ops.Change{Pool: r.Change.Pool, Nodes: r.Spared}), Changes: changes}
}

// remaining are those of the change's names that still have a machine, and their nodes.
func (r *Resizing) remaining(proof *Proof) (names []string, nodes []*ops.Node) {
	for i, n := range proof.nodesOfMachines() {
		switch machine := proof.Machines[i].Name; {
		case n != nil && slices.Contains(r.Change.Nodes, n.Name):
			names, nodes = append(names, n.Name), append(nodes, n)
		case slices.Contains(r.Change.Nodes, machine):
			names = append(names, machine)
		}
	}
	return names, nodes
}

func (r *Resizing) besides(names []string) []string {
	return slices.DeleteFunc(slices.Clone(r.Change.Nodes), func(name string) bool { return slices.Contains(names, name) })
}

// Outcome says where the pool has ended.
func (r *Resizing) Outcome(pool ops.Pool) string {
	gone := r.besides(r.Spared)
	text := fmt.Sprintf("pool %s has %s", pool.Name, txt.Plural(pool.Count, "node"))
	switch {
	case r.Change.Replace:
		return fmt.Sprintf("replaced %s: %s", txt.Enumerate(gone, 3), text)
	case len(gone) > 0:
		text = fmt.Sprintf("removed %s: %s", txt.Enumerate(gone, 3), text)
	}
	if len(r.Spared) > 0 {
		text += fmt.Sprintf("; kept %s, as someone else has scaled the pool in meanwhile", txt.Enumerate(r.Spared, 3))
	}
	return text
}
