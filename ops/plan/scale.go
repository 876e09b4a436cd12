package plan

import (
	"fmt"

	"akspool/ops"
	"akspool/ops/props"
	"akspool/ops/txt"
)

func (d *draft) scale() {
	// Nodes are the pick of a plan that was shown, and count only if this one picks too.
	shown := d.change.Nodes
	d.change.Nodes, d.plan.Change.Nodes = nil, nil
	defer d.noteLeftCordoned()
	pool, asked := *d.from, d.change.Edits.Spec()
	count := asked.Int(props.Count)
	edit := resized(pool, asked.Text(props.VMSize), count)
	after := pool.With(edit)
	drains := d.change.DrainFirst && after.Count < pool.Count
	switch {
	case after.Count == pool.Count && pool.State.Broken() && (!pool.Autoscaler.On || d.change.Route == ""):
		d.reconcile()
	case after.Count == pool.Count && (!pool.Autoscaler.On || d.change.Route == ""):
		d.note("Nothing to do: %s already asks for %s.", pool.Name, txt.Plural(pool.Count, "node"))
	case !pool.Autoscaler.On:
		if d.countExistingMachines(); !drains || !d.scaleInByDraining(after, shown) {
			d.setCount(after, edit)
		}
		back := d.offerWith("Scale back", props.Set(props.Count, pool.Sizes()[max(0, sizeIndex(pool, asked.Text(props.VMSize)))].Count))
		back.Change.Accept, back.Change.Nodes, back.Change.DrainFirst, back.Change.Drain = nil, nil, false, ops.DrainOptions{}
		d.plan.WayBack = &back
	case d.change.Route == ops.AutoscalerOff:
		// Two writes, as Azure ignores the count of an autoscaled pool.
		off := ops.Autoscaler{}.Edits()
		if !drains || !d.scaleInByDraining(after.With(off...), shown) {
			d.step(ops.Step{Kind: ops.UpdatePool, Edits: off, Estimate: ops.EstimateUpdate}, "Switch the autoscaler of %s off", pool.Name)
			d.setCount(after.With(off...), edit)
		}
		d.plan.WayBack = d.restoreAutoscaler()
	case d.change.Route == ops.RaiseMinimum:
		d.edit(ops.Autoscaler{On: true, Min: count, Max: max(count, pool.Autoscaler.Max)}.Edits())
	default:
		d.chooseRoute(count)
	}
}

func (d *draft) setCount(after ops.Pool, edit props.Edit) {
	d.setResultingPool(after)
	step := ops.Step{Kind: ops.UpdatePool, Edits: props.Edits{edit}, Estimate: ops.EstimateGrow}
	if after.Count < d.from.Count {
		step.Estimate, step.Disrupts = ops.EstimateShrink, true
	}
	d.step(step, "Scale %s from %d to %s", after.Name, d.from.Count, txt.Plural(after.Count, "node"))
	if step.Disrupts {
		d.offerToDrain()
	}
	if after.Count > d.from.Count {
		d.awaitNodes()
		d.noteCapacity()
	} else if after.Count > 0 && step.Disrupts {
		d.note("Azure picks the nodes that go, and drains them. To choose them yourself, use `akspool remove-node`.")
	}
}

func (d *draft) noteCapacity() {
	d.note("Quota is not capacity: whether Azure has the machines shows only when they are asked for.")
}

func (d *draft) restoreAutoscaler() *ops.Offer {
	label := "Switch the autoscaler off again"
	if d.from.Autoscaler.On {
		label = "Restore the range " + d.from.Autoscaler.String()
	}
	return new(d.offerOther(ops.SetAutoscaler, label, d.from.Autoscaler.Edits()...))
}

func (d *draft) chooseRoute(count int) {
	route := func(route ops.ScaleRoute, format string) ops.Offer {
		offer := d.offerWith(fmt.Sprintf(format, count))
		offer.Change.Route = route
		return offer
	}
	offers := []ops.Offer{route(ops.AutoscalerOff, "Switch the autoscaler off and scale to %d")}
	flags := "--autoscaler-off"
	if count > d.from.Count {
		offers, flags = append([]ops.Offer{route(ops.RaiseMinimum, "Raise the minimum to %d")}, offers...), "--raise-min or "+flags
	}
	fix := fmt.Sprintf("Add %s. Afterwards `%s` restores %s.", flags, d.restoreAutoscaler().Change.Command(), d.from.Autoscaler)
	d.refuse(checkAutoscaler, blocker(fix, "the autoscaler (%s) sets the count of %s, so Azure would ignore a request for %d", d.from.Autoscaler, d.from.Name, count), offers...)
}
