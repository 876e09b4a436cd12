package plan

import (
	"fmt"
	"slices"

	"akspool/ops"
	"akspool/ops/props"
	"akspool/ops/rotate"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

var removeNode = &Operation{
	Kind: ops.RemoveNodes, Target: Nodes, Title: "Remove",
	Command: Command{
		Group: "Nodes", Short: "Drain nodes, then delete their machines",
		Detail: `Without --replace the pool's count falls for good: no new node comes, unless an autoscaler adds one.
NODE may also be a machine that never joined the cluster.`,
		Examples: []string{exampleNode, exampleNode + " --replace"},
	},
	Key: Key{Key: "D", Name: "remove", Label: "remove", Form: "Remove nodes of",
		Help: "Drain the node, then delete its machine. The form asks whether to replace it."},
	Parameters: []ops.Parameter{ops.ReplaceFlag, ops.BatchFlag, ops.TimeoutFlag, ops.NoDrainFlag},
	Needs:      podsAndSizes, Effects: Effects{DrainsNodes: true, RemovesNodes: true},
	requires: writable(notAvailabilitySet), build: (*draft).removeNodes,
	reverse: func(d *draft) *ops.Offer {
		if d.change.Replace || d.to.Autoscaler.On || d.to.Type != ops.ScaleSet {
			return nil
		}
		return new(d.offerOther(ops.Scale, "Scale back", props.Set(props.Count, d.from.Count)))
	},
}

func (d *draft) removeNodes() {
	if d.from == nil {
		d.refuse(checkState, blocker("Remove it with whatever created it.", "node %s belongs to no pool", d.change.Nodes[0]))
		return
	}
	if d.change.Replace {
		d.replaceNodes()
		return
	}
	after := d.from.Grown(-len(d.change.Nodes))
	if err := systemCount(after, d.cluster); err != nil {
		d.refuse(checkState, blocker("Scale it up first.", "%s", err.Message), d.replacements()...)
		return
	}
	d.setResultingPool(after)
	d.plan.Offers = d.replacements()
	d.plan.Steps = rotate.NodeSteps(d.change, ops.DeleteMachines)
	if d.kube() != nil && len(d.nodes) == 0 {
		d.plan.Steps = d.plan.Steps[len(d.plan.Steps)-1:] // there is no node to cordon or drain
	}
	if unjoined := len(d.change.Nodes) - len(d.nodes); d.kube() != nil && unjoined > 0 {
		d.note("%s never joined the cluster, and so can hold no pods.", txt.Plural(unjoined, "machine"))
	}
	if after.Autoscaler.On {
		d.note("The autoscaler (%s) adds nodes again if it needs them.", after.Autoscaler)
	}
}

func (d *draft) replaceNodes() {
	pool := *d.from
	// A node outlives its machine for a moment, and must not be replaced again.
	backed := rotate.NodesOf(d.machines().Value, d.kube().Nodes)
	for _, n := range d.nodes {
		if !slices.Contains(backed, n) {
			d.nodes = seq.Filter(d.nodes, func(other *ops.Node) bool { return other != n })
			d.change.Nodes = seq.Filter(d.change.Nodes, func(name string) bool { return name != n.Name })
		}
	}
	if len(d.change.Nodes) == 0 {
		d.note("Nothing to do: the machine of %s is gone already.", txt.Enumerate(d.plan.Change.Nodes, 2))
		return
	}
	d.plan.Change.Nodes = d.change.Nodes
	r := rotate.Replacement(d.change, pool, d.nodes)
	switch scaler := pool.Autoscaler; {
	case len(d.nodes) == 0:
		d.refuse(checkState, blocker("Remove it without --replace, then scale the pool back.",
			"%s never joined the cluster, and --replace needs a node on which to note how far it has come", txt.Enumerate(d.change.Nodes, 2)), d.replacing(false))
	case len(pool.Sizes()) > 1:
		d.refuse(checkState, blocker("Scale the node's size up, then remove it without --replace.", "pool %s has several sizes, so it has no one count to end at", pool.Name))
	case scaler.On && scaler.Max < r.Peak():
		scaler.Max = r.Peak()
		raise := d.offerOther(ops.SetAutoscaler, fmt.Sprint("Raise the maximum to ", scaler.Max), scaler.Edits()...)
		fix := fmt.Sprintf("Raise it first with `%s`. Or leave --replace out: the autoscaler then adds a node if pods need one.", raise.Change.Command())
		d.refuse(checkAutoscaler, blocker(fix, "replacing takes %s for a while, and the autoscaler of %s has a maximum of %d",
			txt.Plural(r.Peak(), "node"), pool.Name, pool.Autoscaler.Max), raise, d.replacing(false))
	default:
		d.states = append(d.states, withPool(d.cluster.Pools, pool.Grown(r.Peak()-pool.Count)))
		end := pool.Grown(r.End.Count - pool.Count)
		if scaler.On {
			end = end.With(r.End.Autoscaler.Edits()...)
		}
		d.setResultingPool(end)
		d.plan.Steps = r.Steps(pool)
		d.noteCapacity()
	}
}

// replacements offer what someone who removes a sick node from a fixed pool expects.
func (d *draft) replacements() []ops.Offer {
	if d.from.Autoscaler.On || len(d.nodes) == 0 || len(d.from.Sizes()) > 1 {
		return nil
	}
	return []ops.Offer{d.replacing(true)}
}
