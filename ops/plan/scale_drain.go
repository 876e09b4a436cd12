package plan

import (
	"slices"
	"strings"

	"akspool/ops"
	"akspool/ops/props"
	"akspool/ops/rotate"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

// scaleInByDraining is false if there is no machine to delete, so that setting the count is all it takes.
func (d *draft) scaleInByDraining(after ops.Pool, shown []string) bool {
	pool, going := *d.from, 0
	misses := d.facts.Track(func() {
		d.kubeReading()
		going = min(pool.Count, len(d.machines().Value)) - after.Count
	})
	switch failed := misses.Failed(); {
	case pool.Type == ops.AvailabilitySet:
		d.refuse(checkState, d.withOfferToLetAzurePick(blocker("", "pool %s is an AvailabilitySet pool, and deleting a chosen machine needs scale sets", pool.Name)))
	case d.kubeReading().Err != nil:
		d.runAlone(checkKubernetes)
	case len(failed) > 0:
		d.refuse(checkState, d.withOfferToLetAzurePick(unreadable(failed[0])))
	case misses.Loading():
		d.plan.Pending = append(d.plan.Pending, checkKubernetes)
	case going <= 0:
		return false
	case d.pick(going, shown):
		d.setResultingPool(after)
		d.plan.Steps = (&rotate.Resizing{Change: d.change}).Steps(pool)
		if pool.Spec.Text(props.ScaleDownMode) == "Deallocate" {
			d.note("--drain deletes the machines, although the scale-down mode of %s is Deallocate.", pool.Name)
		}
	}
	return true
}

// pick keeps to the nodes that were shown, if they still make up the difference.
func (d *draft) pick(count int, shown []string) bool {
	nodes, unjoined := d.removable()
	all := slices.Concat(nodeNames(nodes), unjoined)
	names := seq.Filter(seq.Distinct(shown), func(name string) bool { return slices.Contains(all, name) })
	switch {
	case len(all) < count:
		d.refuse(checkState, d.withOfferToLetAzurePick(blocker("", "%d nodes have to go, and only %d of those of %s are known to be running", count, len(all), d.from.Name)))
		return false
	case len(names) != count:
		// Those that an earlier try has begun with are not weighed again, or they would be left cordoned.
		begun := seq.Filter(nodes, drainBegun)
		begun = begun[:min(count, len(begun))]
		names = unjoined[:min(count-len(begun), len(unjoined))]
		others := seq.Filter(nodes, func(n *ops.Node) bool { return !drainBegun(n) })
		names = seq.Distinct(slices.Concat(names, nodeNames(d.bestChoice(begun, others, count-len(begun)-len(names)).nodes)))
	}
	d.change.Nodes, d.plan.Change.Nodes = names, names
	d.nodes = seq.Filter(nodes, func(n *ops.Node) bool { return slices.Contains(names, n.Name) })
	if blind := seq.Filter(unjoined, func(name string) bool { return slices.Contains(names, name) }); len(blind) > 0 {
		f := overridableBlocker("Check that it never joined.", "%s has no node in Kubernetes, so nothing shows that it is empty", txt.Enumerate(blind, 3))
		for _, name := range blind {
			f.Objects = append(f.Objects, strings.ToLower(name))
		}
		f.Check = ops.CheckUnjoined
		d.report(f)
	}
	return true
}

func drainBegun(n *ops.Node) bool { return n.DrainAnnotation != nil }

// removable are the nodes whose deletion lowers the count, and the machines that have no node.
func (d *draft) removable() (nodes []*ops.Node, unjoined []string) {
	machines, pool := d.machines().Value, d.scaledNodes()
	// Machines beyond the count are deallocated ones, whose nodes are not Ready.
	parked := len(machines) > d.from.Count
	for i, n := range rotate.NodesOf(machines, pool) {
		switch {
		case n != nil && (n.Ready || !parked):
			nodes = append(nodes, n)
		case n == nil && !parked && len(d.from.Sizes()) == 1:
			unjoined = append(unjoined, machines[i].Name)
		}
	}
	return nodes, unjoined
}

func (d *draft) offerToDrain() {
	if d.kube() != nil && !d.change.DrainFirst && d.from.Type != ops.AvailabilitySet {
		offer := d.offerWith("Let akspool pick the nodes and drain them, with --drain")
		offer.Change.DrainFirst = true
		d.plan.Offers = append(d.plan.Offers, offer)
	}
}

// noteLeftCordoned speaks of the nodes that an earlier try began with, and that no longer have to go.
func (d *draft) noteLeftCordoned() {
	if d.kube() == nil || !d.change.DrainFirst {
		return
	}
	nodes, _ := d.removable()
	if left := seq.Filter(nodes, func(n *ops.Node) bool { return drainBegun(n) && !slices.Contains(d.nodes, n) }); len(left) > 0 {
		open := ops.Change{Kind: ops.Uncordon, Cluster: d.cluster.ID, Nodes: nodeNames(left)}
		d.note("An earlier drain has left %s cordoned. `%s` undoes that.", txt.Enumerate(open.Nodes, 3), open.Command())
	}
}
