package plan

import (
	"akspool/ops"
	"akspool/ops/props"
)

func (d *draft) add() {
	pool := d.withCatalogueSpelling(added(d.change, d.cluster))
	d.plan.Diffs = append(d.plan.Diffs, nameDiff("", pool.Name))
	d.setResultingPool(withSpotLabelAndTaint(pool))
	for i := range d.plan.Diffs {
		d.plan.Diffs[i].From = ""
	}
	d.step(ops.Step{Kind: ops.CreatePool, Spec: pool.Spec, Estimate: pool.CreateEstimate()}, "Create pool %s: %d x %s", pool.Name, pool.Count, pool.Size)
	if pool.Count > 0 {
		d.awaitNodes()
		d.noteCapacity()
	}
	if like, exists := d.cluster.Pool(d.change.Like); exists {
		d.noteClone(like)
	}
	d.plan.WayBack = new(d.offerOther(ops.Delete, "Delete "+pool.Name))
}

func nameDiff(from, to string) props.Diff {
	return props.Diff{Field: "name", Label: "Name", From: from, To: to}
}

func (d *draft) noteClone(model ops.Pool) {
	d.note("Every other setting of %s is copied, except preview-only ones, which the stable API does not show.", model.Name)
	if model.Type != ops.ScaleSet {
		d.note("%s is of type %s, but the new pool is a scale set.", model.Name, model.Type)
	}
	if d.to.Spec.Has(props.SourceSnapshot) && !d.change.Edits.Has(props.SourceSnapshot) {
		d.note(`The new nodes get the image in the snapshot that %s was made from. --snapshot-id "" gives them the latest.`, model.Name)
	}
}
