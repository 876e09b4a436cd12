package plan

import (
	"slices"
	"strings"

	"akspool/ops"
	"akspool/ops/check"
	"akspool/ops/props"
	"akspool/ops/rotate"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

// scaleInByDraining returns false if there is no machine to delete, so that setting the count is enough.
func (d *draft) scaleInByDraining(after ops.Pool, shown []string) bool {
	pool, going := *d.From, 0
	misses := d.Facts.Track(func() {
		d.KubeReading()
		going = min(pool.Count, len(d.Machines().Value)) - after.Count
	})
	switch failed := misses.Failed(); {
	case pool.Type == ops.AvailabilitySet:
		d.Refuse(check.State, d.WithOfferToLetAzurePick(check.Blocker("", "pool %s is an AvailabilitySet pool, and deleting a chosen machine needs scale sets", pool.Name)))
	case d.KubeReading().Err != nil:
		d.RunAlone(check.Kubernetes)
	case len(failed) > 0:
		d.Refuse(check.State, d.WithOfferToLetAzurePick(unreadable(failed[0])))
	case misses.Loading():
		d.Plan.Pending = append(d.Plan.Pending, check.Kubernetes)
	case going <= 0:
		return false
	case d.pick(going, shown):
		d.setResultingPool(after)
		d.Plan.Steps = (&rotate.Resizing{Change: d.Change}).Steps(pool)
		if pool.Spec.Text(props.ScaleDownMode) == "Deallocate" {
			d.Note("--drain deletes the machines, although the scale-down mode of %s is Deallocate.", pool.Name)
		}
	}
	return true
}

// pick chooses the nodes to remove. It keeps those that were shown, if they still exist and are the right number.
func (d *draft) pick(count int, shown []string) bool {
	nodes, unjoined := d.removable()
	all := slices.Concat(ops.NodeNames(nodes), unjoined)
	names := seq.Filter(seq.Distinct(shown), func(name string) bool { return slices.Contains(all, name) })
	switch {
	case len(all) < count:
		d.Refuse(check.State, d.WithOfferToLetAzurePick(check.Blocker("", "%d nodes have to be removed, and only %d nodes of %s are known to be running", count, len(all), d.From.Name)))
		return false
	case len(names) != count:
		// Always pick the nodes that an earlier attempt began to drain, or they would be left cordoned.
		begun := seq.Filter(nodes, drainBegun)
		begun = begun[:min(count, len(begun))]
		names = unjoined[:min(count-len(begun), len(unjoined))]
		others := seq.Filter(nodes, func(n *ops.Node) bool { return !drainBegun(n) })
		names = seq.Distinct(slices.Concat(names, ops.NodeNames(d.PickNodes(begun, others, count-len(begun)-len(names)).Nodes)))
	}
	d.Change.Nodes, d.Plan.Change.Nodes = names, names
	d.Nodes = seq.Filter(nodes, func(n *ops.Node) bool { return slices.Contains(names, n.Name) })
	if unverified := seq.Filter(unjoined, func(name string) bool { return slices.Contains(names, name) }); len(unverified) > 0 {
		f := check.OverridableBlocker("Check that it never joined.", "%s has no node in Kubernetes, so akspool cannot verify that it is empty", txt.Enumerate(unverified, 3))
		for _, name := range unverified {
			f.Objects = append(f.Objects, strings.ToLower(name))
		}
		f.Check = ops.CheckUnjoined
		d.Report(f)
	}
	return true
}

func drainBegun(n *ops.Node) bool { return n.DrainAnnotation != nil }

// removable are the nodes whose deletion lowers the count, and the machines that have no node.
func (d *draft) removable() (nodes []*ops.Node, unjoined []string) {
	machines, pool := d.Machines().Value, d.ScaledNodes()
	// Machines beyond the count are deallocated ones.
	hasDeallocated := len(machines) > d.From.Count
	for i, n := range rotate.NodesOf(machines, pool) {
		switch {
		case n != nil && (!n.Deallocated || !hasDeallocated):
			nodes = append(nodes, n)
		case n == nil && !hasDeallocated && len(d.From.Sizes()) == 1:
			unjoined = append(unjoined, machines[i].Name)
		}
	}
	return nodes, unjoined
}

func (d *draft) offerToDrain() {
	if d.Kube() != nil && !d.Change.DrainFirst && d.From.Type != ops.AvailabilitySet {
		offer := d.OfferWith("Let akspool pick the nodes and drain them, with --drain")
		offer.Change.DrainFirst = true
		d.Plan.Offers = append(d.Plan.Offers, offer)
	}
}

// noteLeftCordoned adds a note on the nodes that an earlier attempt cordoned and that are no longer to be removed.
func (d *draft) noteLeftCordoned() {
	if d.Kube() == nil || !d.Change.DrainFirst {
		return
	}
	nodes, _ := d.removable()
	if left := seq.Filter(nodes, func(n *ops.Node) bool { return drainBegun(n) && !slices.Contains(d.Nodes, n) }); len(left) > 0 {
		open := ops.Change{Kind: ops.Uncordon, Cluster: d.Cluster.ID, Nodes: ops.NodeNames(left)}
		d.Note("An earlier drain has left %s cordoned. `%s` undoes that.", txt.Enumerate(open.Nodes, 3), open.Command())
	}
}
