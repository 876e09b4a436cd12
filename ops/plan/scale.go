package plan

import (
	"fmt"
	"slices"
	"strings"

	"akspool/ops"
	"akspool/ops/check"
	"akspool/ops/errs"
	"akspool/ops/props"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

var scale = &Operation{
	Kind: ops.Scale, Title: "Scale",
	Command: Command{
		Short: "Set a pool's node count",
		Detail: `An autoscaled pool needs --raise-min or --autoscaler-off.
In a scale-in, Azure picks the nodes to remove, unless --drain is given.`,
		Examples: []string{
			"shop-prod-weu workers --node-count 5",
			"shop-prod-weu workers --node-count 1 --drain",
			"shop-prod-weu apps --node-count 8 --raise-min --yes",
		},
	},
	Key: Key{Key: "s", Label: "scale", Form: "Scale", Help: "Set the number of nodes."},
	Parameters: []ops.Parameter{
		ops.FieldParameter(props.Count), ops.FieldParameter(props.VMSize).WithHelp("which size to scale, in a VirtualMachines pool that has several"),
		ops.RaiseMinFlag, ops.AutoscalerOffFlag, ops.DrainFlag, ops.BatchFlag, ops.TimeoutFlag, ops.NoWaitFlag,
	},
	OneOf: ops.FieldParameters(props.Count), Exclusive: [][2]ops.Parameter{{ops.RaiseMinFlag, ops.AutoscalerOffFlag}},
	Needs: podsAndSizes, Effects: check.Effects{SetsCount: true}, Checks: []ops.Check{check.Autoscaler},
	requires: writable(notAutoscaledByProfile), validate: validScale, build: (*draft).scale, reverse: (*reversal).restore,
}

func validScale(change ops.Change, pool ops.Pool, cluster ops.Cluster) *errs.Error {
	asked := change.Edits.Spec()
	sizes := seq.Map(pool.Sizes(), func(part ops.SizeCount) string { return part.Size })
	switch size := asked.Text(props.VMSize); {
	case !asked.Has(props.Count):
		return errs.Invalidf("Give --node-count.", "a node count is needed")
	case !slices.Contains([]ops.ScaleRoute{"", ops.RaiseMinimum, ops.AutoscalerOff}, change.Route):
		return errs.Invalidf("", "%q is not a way to scale", change.Route)
	case size == "" && len(sizes) > 1:
		return errs.Invalidf("Name one with --node-vm-size.", "pool %s has several sizes: %s", pool.Name, strings.Join(sizes, ", "))
	case size != "" && pool.SizeIndex(size) < 0 && pool.Type == ops.VirtualMachines:
		return errs.Invalidf("`akspool scale-profiles` adds a size.", "pool %s has %s, not %s", pool.Name, strings.Join(sizes, ", "), size)
	case size != "" && pool.SizeIndex(size) < 0:
		return errs.Invalidf("`akspool rotate` changes a pool's size.", "pool %s has %s, not %s", pool.Name, strings.Join(sizes, ", "), size)
	}
	return systemCount(pool.With(pool.Resize(asked.Text(props.VMSize), asked.Int(props.Count))), cluster)
}

func (d *draft) scale() {
	// Change.Nodes holds the nodes picked by a plan that was shown. They matter only if this plan also picks nodes.
	shown := d.Change.Nodes
	d.Change.Nodes, d.Plan.Change.Nodes = nil, nil
	defer d.noteLeftCordoned()
	pool, asked := *d.From, d.Change.Edits.Spec()
	count := asked.Int(props.Count)
	edit := pool.Resize(asked.Text(props.VMSize), count)
	after := pool.With(edit)
	drains := d.Change.DrainFirst && after.Count < pool.Count
	switch {
	case after.Count == pool.Count && pool.State.Broken() && (!pool.Autoscaler.On || d.Change.Route == ""):
		d.reconcile()
	case after.Count == pool.Count && (!pool.Autoscaler.On || d.Change.Route == ""):
		d.Note("Nothing to do: %s is already set to %s.", pool.Name, txt.Plural(pool.Count, "node"))
	case !pool.Autoscaler.On:
		if d.countExistingMachines(); !drains || !d.scaleInByDraining(after, shown) {
			d.setCount(after, edit)
		}
	case d.Change.Route == ops.AutoscalerOff:
		// Two writes, as Azure ignores the count of an autoscaled pool.
		off := ops.Autoscaler{}.Edits()
		if !drains || !d.scaleInByDraining(after.With(off...), shown) {
			d.step(ops.Step{Kind: ops.UpdatePool, Edits: off, Estimate: ops.EstimateUpdate}, "Switch the autoscaler of %s off", pool.Name)
			d.setCount(after.With(off...), edit)
		}
	case d.Change.Route == ops.RaiseMinimum:
		d.edit(ops.Autoscaler{On: true, Min: count, Max: max(count, pool.Autoscaler.Max)}.Edits())
	default:
		d.chooseRoute(count)
	}
}

func (d *draft) setCount(after ops.Pool, edit props.Edit) {
	d.setResultingPool(after)
	step := ops.Step{Kind: ops.UpdatePool, Edits: props.Edits{edit}, Estimate: ops.EstimateGrow}
	if after.Count < d.From.Count {
		step.Estimate, step.Disrupts = ops.EstimateShrink, true
	}
	d.step(step, "Scale %s from %d to %s", after.Name, d.From.Count, txt.Plural(after.Count, "node"))
	if step.Disrupts {
		d.offerToDrain()
	}
	if after.Count > d.From.Count {
		d.awaitNodes()
		d.noteCapacity()
	} else if after.Count > 0 && step.Disrupts {
		d.Note("Azure picks the nodes to remove, and drains them. To choose them yourself, use `akspool remove-node`.")
	}
}

func (d *draft) chooseRoute(count int) {
	route := func(route ops.ScaleRoute, format string) ops.Offer {
		offer := d.OfferWith(fmt.Sprintf(format, count))
		offer.Change.Route = route
		return offer
	}
	offers := []ops.Offer{route(ops.AutoscalerOff, "Switch the autoscaler off and scale to %d")}
	flags := "--autoscaler-off"
	if count > d.From.Count {
		raise := route(ops.RaiseMinimum, "Raise the minimum to %d")
		if count >= d.From.Autoscaler.Max {
			raise.Label += ", which pins the pool at that count"
		}
		offers, flags = append([]ops.Offer{raise}, offers...), "--raise-min or "+flags
	}
	fix := fmt.Sprintf("Add %s. Afterwards `%s` restores %s.", flags, restoreAutoscaler(*d.From, d.From.Autoscaler).Change.Command(), d.From.Autoscaler)
	d.Refuse(check.Autoscaler, check.Blocker(fix, "the autoscaler (%s) sets the count of %s, so Azure would ignore a request for %d", d.From.Autoscaler, d.From.Name, count), offers...)
}
