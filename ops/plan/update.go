package plan

import (
	"slices"
	"strings"

	"akspool/ops"
	"akspool/ops/check"
	"akspool/ops/errs"
	"akspool/ops/props"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

var autoscale = &Operation{
	Kind: ops.SetAutoscaler, Title: "Set the autoscaler of",
	Command: Command{
		Short:    "Switch a pool's autoscaler on or off, or change its range",
		Examples: []string{"shop-prod-weu apps --min-count 2 --max-count 10", "shop-prod-weu apps --off"},
	},
	Key:        Key{Key: "a", Name: "autoscaler", Label: "autoscale", Form: "Autoscale", Help: "Switch the autoscaler on or off, or change its range."},
	Parameters: slices.Concat(rangeOrOff, noWait), OneOf: rangeOrOff,
	Exclusive: [][2]ops.Parameter{{ops.OffFlag, ops.FieldParameter(props.MinCount)}, {ops.OffFlag, ops.FieldParameter(props.MaxCount)}},
	Needs:     podsAndSizes, Effects: check.Effects{AlsoRetries: true}, Checks: []ops.Check{check.Autoscaler},
	requires: writable(supportsAutoscaler), build: (*draft).update, reverse: (*reversal).restore,
	validate: func(change ops.Change, pool ops.Pool, cluster ops.Cluster) *errs.Error {
		if len(change.Edits) == 0 {
			return errs.Invalidf("Give --min-count and --max-count, or --off.", "no autoscaler setting is given")
		}
		return validEdit(change, pool, cluster)
	},
}

var rangeOrOff = append(ops.FieldParameters(props.MinCount, props.MaxCount), ops.OffFlag)

var update = &Operation{
	Kind: ops.Update, Title: "Update",
	Command: Command{
		Short: "Change a pool in place",
		Detail: `For some fields, such as the OS SKU, Azure drains and reimages every node, and the plan says so.
If Azure cannot change a field in place, akspool refuses and prints the command that rotates the pool instead.`,
		Examples: []string{
			"shop-prod-weu apps --add-labels tier=web --remove-tags owner", "shop-prod-weu apps --node-taints ''",
			"shop-prod-weu apps --max-surge 33%", "shop-prod-weu apps --os-sku AzureLinux",
		},
	},
	Key:        Key{Key: "e", Name: "edit", Label: "edit", Form: "Edit", Help: "Change labels, taints, tags, the OS SKU or other settings in place."},
	Parameters: slices.Concat(updateParameters, noWait), OneOf: updateParameters,
	Needs: podsAndSizes, Effects: check.Effects{AlsoRetries: true, Amends: true}, Checks: []ops.Check{check.Autoscaler},
	requires: writable(), validate: validEdit, build: (*draft).update, reverse: (*reversal).restore,
}

// changeableFields leave out those that make a pool of another kind, which neither an update nor a rotation does.
var changeableFields = seq.Filter(props.Fields, func(f *props.Field) bool {
	return f != props.Backing && f != props.Gateway && !slices.Contains(profileFields, f)
})

var updateParameters = append(seq.Map(ops.FieldParameters(changeableFields...), func(p ops.Parameter) ops.Parameter {
	p.Hidden = p.Field.Effect == props.NeedsRotation || p.Field == props.Version
	return p
}), ops.AmendParameters(changeableFields...)...)

func validEdit(change ops.Change, pool ops.Pool, cluster ops.Cluster) *errs.Error {
	after := pool.With(withImpliedEdits(pool, change.Edits)...)
	if after.Count != pool.Count {
		return errs.Invalidf("Use `akspool scale`.", "update does not change the node count")
	}
	return brokenRule(&pool, after, cluster)
}

var autoscalerFields = []*props.Field{props.Autoscale, props.MinCount, props.MaxCount}

func (d *draft) update() { d.edit(withImpliedEdits(*d.From, d.Change.Edits)) }

// edit plans one write in place. It never carries a count: the run takes that from a fresh read.
func (d *draft) edit(asked props.Edits) {
	pool := *d.From
	after := pool.With(asked...)
	if pool.Spot {
		after = withSpotLabelAndTaint(after)
	}
	edits := effectiveEdits(pool.Spec, after.Spec, asked)
	if d.refuseReplacement(edits) {
		return
	}
	if len(edits) == 0 && pool.State.Broken() && slices.ContainsFunc(asked, ofNodes) { // its nodes may not have them yet
		d.reconcile()
		return
	}
	if len(edits) == 0 {
		d.noteUnchanged("settings")
		return
	}
	reimaging := props.Edits(seq.Filter(edits, func(e props.Edit) bool { return pool.EffectOf(props.FieldAt(e.Path), after) == props.Reimages }))
	if reimaging.HasAny(props.OSSKU, props.FIPS, props.SecureBoot, props.VTPM) {
		edits = d.withoutSnapshot(edits)
	}
	others := edits.Without(autoscalerFields...)
	if after = pool.With(edits...); after.Autoscaler != pool.Autoscaler {
		edits = slices.Concat(others, after.Autoscaler.Edits())
	}
	missing := 0
	if after.Autoscaler.On && after.Autoscaler != pool.Autoscaler {
		missing = max(0, after.Autoscaler.Min-pool.Count)
	}
	if missing > 0 {
		after = after.Grown(missing)
	}
	d.setResultingPool(after)

	step := ops.Step{Kind: ops.UpdatePool, Edits: edits, Estimate: ops.EstimateUpdate}
	switch {
	case len(reimaging) > 0:
		d.step(step, "Update %s in place, reimaging its nodes: %s", pool.Name, edits.Labels())
		d.reimageAll()
		d.showImage("the latest")
		if rotation.obstacle(d.Cluster, pool.Name) == nil {
			d.Plan.Offers = append(d.Plan.Offers, d.OfferOther(ops.Rotate, "Rotate instead, which needs a second pool and can be paused and rolled back", d.Change.Edits...))
		}
	case len(others) > 0:
		step.Disrupts = slices.ContainsFunc(after.Spec.List(props.Taints), func(taint string) bool {
			return strings.HasSuffix(taint, ":NoExecute") && !slices.Contains(pool.Spec.List(props.Taints), taint)
		})
		d.step(step, "Update %s in place: %s", pool.Name, edits.Labels())
	case after.Autoscaler.On:
		d.step(step, "Set the autoscaler of %s to %s", pool.Name, after.Autoscaler)
	default:
		d.step(step, "Switch the autoscaler of %s off", pool.Name)
		d.Note("%s keeps the nodes that it has when the change is applied, %d at present.", pool.Name, pool.Count)
	}
	if missing > 0 {
		d.awaitNodes()
		d.Note("The minimum is above the count of %d, so the autoscaler adds %s now.", pool.Count, txt.Plural(missing, "node"))
		d.noteCapacity()
	}
	if edits.Has(props.Mode) {
		d.Note("Changing the mode moves no pods.")
	}
	if edits.Has(props.OSSKU) && len(reimaging) == 0 {
		d.Note("Both OS SKUs mean %s at this version, so no node is reimaged.", after.OSRelease(pool.Version))
	}
	if edits.Has(props.SSHAccess) && len(reimaging) == 0 {
		d.Note("Existing nodes keep their SSH access until they are reimaged, as by `akspool upgrade --node-image-only`.")
	}
}

func ofNodes(e props.Edit) bool { return props.FieldAt(e.Path).OfNodes() }

// needingRotation also counts a value that the operator unsets, because Azure reads a missing value as "keep".
func (d *draft) needingRotation(edits props.Edits, after ops.Pool) props.Edits {
	return seq.Filter(edits, func(e props.Edit) bool {
		f := props.FieldAt(e.Path)
		return d.From.EffectOf(f, after) == props.NeedsRotation || e.Unsets() && d.Change.Edits.Has(f) && !slices.Contains(autoscalerFields, f)
	})
}

// refuseReplacement refuses edits that an update cannot make, and offers the operation that can.
func (d *draft) refuseReplacement(edits props.Edits) bool {
	fixed := d.needingRotation(edits, d.From.With(edits...))
	var offer ops.Offer
	switch obstacle := rotation.obstacle(d.Cluster, d.From.Name); {
	case len(fixed) > 0 && obstacle != nil:
		d.Refuse(check.InPlace, check.Blocker(obstacle.Fix, "%s cannot change in place: it needs a rotation, but %s", fixed.Labels(), obstacle.Message))
	case len(fixed) > 0:
		offer = d.OfferOther(ops.Rotate, "Rotate "+d.From.Name, d.Change.Edits...)
		d.Refuse(check.InPlace, check.Blocker("Run `"+offer.Change.Command()+"`.", "%s cannot change in place: it needs a rotation", fixed.Labels()), offer)
	case edits.Has(props.Version):
		offer = d.OfferOther(ops.Upgrade, "Upgrade "+d.From.Name, edits.Spec().Value(props.Version))
		d.Refuse(check.InPlace, check.Blocker("Run `"+offer.Change.Command()+"`.", "a new Kubernetes version reimages every node: it needs an upgrade"), offer)
	default:
		return false
	}
	d.Plan.Diffs = props.Diffs(d.From.Spec, d.From.Spec.With(edits...))
	return true
}

func restoreAutoscaler(pool ops.Pool, was ops.Autoscaler) *ops.Offer {
	label := "Switch the autoscaler off again"
	if was.On {
		label = "Restore the range " + was.String()
	}
	return &ops.Offer{Label: label, Change: ops.Change{Kind: ops.SetAutoscaler, Cluster: pool.Cluster, Pool: pool.Name, Edits: was.Edits()}}
}
