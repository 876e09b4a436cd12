package plan

import (
	"fmt"
	"slices"

	"akspool/ops"
	"akspool/ops/check"
	"akspool/ops/rotate"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

var removeNode = &Operation{
	Kind: ops.RemoveNodes, Target: Nodes, Title: "Remove",
	Command: Command{
		Group: NodesGroup, Short: "Drain nodes, then delete their machines",
		Detail: `Without --replace, the pool's count is reduced and no node is added, except by an autoscaler.
NODE may also be a machine that never joined the cluster.`,
		Examples: []string{exampleNode, exampleNode + " --replace"},
	},
	Key: Key{Key: "D", Name: "remove", Label: "remove", Form: "Remove nodes of",
		Help: "Drain the node, then delete its machine. The form asks whether to replace it."},
	Parameters: []ops.Parameter{ops.ReplaceFlag, ops.BatchFlag, ops.TimeoutFlag, ops.NoDrainFlag},
	Needs:      podsAndSizes, Effects: check.Effects{DrainsNodes: true, RemovesNodes: true},
	requires: writable(notAvailabilitySet), build: (*draft).removeNodes,
	reverse: (*reversal).addNodesAgain,
}

func (d *draft) removeNodes() {
	if d.From == nil {
		d.refuse("Remove it with the tool that created it.", "node %s belongs to no pool", d.Change.Nodes[0])
		return
	}
	uncounted := 0
	if len(d.Nodes) > 0 { // so Kubernetes is known
		uncounted = d.Kube().Uncounted(*d.From, d.Change.Nodes)
	}
	if d.Change.Replace && uncounted > 0 {
		d.Refuse(check.State, check.Blocker("Remove it without --replace.", "a deallocated node is not in the count of %s, so there is nothing to replace", d.From.Name), d.Replacing(false))
		return
	}
	if d.Change.Replace {
		d.replaceNodes()
		return
	}
	after := d.From.Grown(uncounted - len(d.Change.Nodes))
	if err := systemCount(after, d.Cluster); err != nil {
		d.Refuse(check.State, check.Blocker("Scale it up first.", "%s", err.Message), d.replacements()...)
		return
	}
	d.setResultingPool(after)
	d.Plan.Offers = d.replacements()
	d.Plan.Steps = rotate.NodeSteps(d.Change, ops.DeleteMachines)
	if d.Kube() != nil && len(d.Nodes) == 0 {
		d.Plan.Steps = d.Plan.Steps[len(d.Plan.Steps)-1:] // there is no node to cordon or drain
	}
	if unjoined := len(d.Change.Nodes) - len(d.Nodes); d.Kube() != nil && unjoined > 0 {
		d.Note("%s never joined the cluster, so there are no pods to evict.", txt.Plural(unjoined, "machine"))
	}
	if after.Range().On {
		d.Note("The autoscaler (%s) adds nodes again if it needs them.", after.Range())
	}
}

func (r *reversal) addNodesAgain() {
	counted := len(r.Diffs) > 0 && !r.Change.Replace && !r.wasAutoscaled()
	if r.State == ops.RunDone && !counted {
		r.noWayBack("The pool has its count, or its autoscaler adds nodes if pods need them. `akspool scale` adds more.",
			"the machine of %s is deleted, and Azure cannot bring it back", txt.Enumerate(r.Change.Nodes, 2))
	} else if r.restore(); r.way != nil && r.way.Change.Kind != ops.Uncordon {
		r.note("The removed machines are deleted, with their data. The pool gets new ones.")
	}
}

func deallocated(n *ops.Node) bool { return n.Deallocated }

func (d *draft) replaceNodes() {
	pool := *d.From
	// A node exists for a moment after its machine is deleted, and must not be replaced again.
	backed := rotate.NodesOf(d.Machines().Value, d.Kube().Nodes)
	for _, n := range d.Nodes {
		if !slices.Contains(backed, n) {
			d.Nodes = seq.Filter(d.Nodes, func(other *ops.Node) bool { return other != n })
			d.Change.Nodes = seq.Filter(d.Change.Nodes, func(name string) bool { return name != n.Name })
		}
	}
	if len(d.Change.Nodes) == 0 {
		d.Note("Nothing to do: the machine of %s is gone already.", txt.Enumerate(d.Plan.Change.Nodes, 2))
		return
	}
	d.Plan.Change.Nodes = d.Change.Nodes
	r := rotate.Replacement(d.Change, pool, d.Nodes)
	switch scaler := pool.Autoscaler; {
	case len(d.Nodes) == 0:
		d.Refuse(check.State, check.Blocker("Remove it without --replace, then scale the pool back.",
			"%s never joined the cluster, and --replace needs a node on which to record its progress", txt.Enumerate(d.Change.Nodes, 2)), d.Replacing(false))
	case pool.Type == ops.VirtualMachines && pool.Range().On:
		d.Refuse(check.State, check.Blocker("Leave --replace out: the autoscaler then adds a node if pods need one.", "pool %s has autoscale profiles, so its count cannot be set", pool.Name), d.Replacing(false))
	case len(pool.Sizes()) > 1:
		d.refuse("Scale the node's size up, then remove it without --replace.", "pool %s has several sizes, so it has no single count to end at", pool.Name)
	case scaler.On && scaler.Max < r.Peak():
		scaler.Max = r.Peak()
		raise := d.OfferOther(ops.SetAutoscaler, fmt.Sprint("Raise the maximum to ", scaler.Max), scaler.Edits()...)
		fix := fmt.Sprintf("Raise it first with `%s`. Or leave --replace out: the autoscaler then adds a node if pods need one.", raise.Change.Command())
		d.Refuse(check.Autoscaler, check.Blocker(fix, "replacing temporarily needs %s, and the autoscaler of %s has a maximum of %d",
			txt.Plural(r.Peak(), "node"), pool.Name, pool.Autoscaler.Max), raise, d.Replacing(false))
	default:
		d.States = append(d.States, ops.WithPool(d.Cluster.Pools, pool.Grown(r.Peak()-pool.Count)))
		end := pool.Grown(r.End.Count - pool.Count)
		if scaler.On {
			end = end.With(r.End.Autoscaler.Edits()...)
		}
		d.setResultingPool(end)
		d.Plan.Steps = r.Steps(pool)
		d.Note("Each node is replaced by a new one, so %s ends with %s.", pool.Name, txt.Plural(end.Count, "node"))
		d.noteCapacity()
	}
}

// replacements offers --replace, which someone who removes a broken node from a fixed-size pool probably wants.
func (d *draft) replacements() []ops.Offer {
	if d.From.Range().On || len(d.Nodes) == 0 || len(d.From.Sizes()) > 1 || slices.ContainsFunc(d.Nodes, deallocated) {
		return nil
	}
	return []ops.Offer{d.Replacing(true)}
}
