package plan

import (
	"fmt"
	"slices"

	"akspool/ops"
	"akspool/ops/rotate"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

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
		d.states = append(d.states, withPool(d.cluster.Pools, grown(pool, r.Peak()-pool.Count)))
		end := grown(pool, r.End.Count-pool.Count)
		if scaler.On {
			end = end.With(r.End.Autoscaler.Edits()...)
		}
		d.setResultingPool(end)
		d.plan.Steps = r.Steps(pool)
		d.noteCapacity()
	}
}

func (s *subject) replacing(replace bool) ops.Offer {
	offer := s.offerWith("Remove without a replacement")
	if offer.Change.Replace = replace; replace {
		offer.Label = fmt.Sprintf("Stay at %s, with --replace", txt.Plural(s.from.Count, "node"))
	}
	return offer
}

// replacements offer what someone who removes a sick node from a fixed pool expects.
func (s *subject) replacements() []ops.Offer {
	if s.from.Autoscaler.On || len(s.nodes) == 0 || len(s.from.Sizes()) > 1 {
		return nil
	}
	return []ops.Offer{s.replacing(true)}
}
