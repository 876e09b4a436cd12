package plan

import (
	"akspool/ops"
	"akspool/ops/check"
	"akspool/ops/rotate"
)

func (d *draft) begin(r rotate.Request) ops.Intent {
	r.KeepTemp, r.Drain, r.Accept, r.Now = d.Change.KeepTemp, d.Change.Drain, d.Change.Accept, d.Facts.Now
	return rotate.Begin(r)
}

// planIntent takes the steps from the code that will run them.
func (d *draft) planIntent(in ops.Intent) {
	outline := rotate.Preview(in, d.Cluster, d.Kube(), d.Facts.Now)
	d.Intent, d.Plan.Intent = &in, &in
	d.Plan.Steps = append(d.Plan.Steps, outline.Steps...)
	d.States, d.Moves = outline.States, outline.Moves
	for _, m := range d.Moves {
		if m.To != nil {
			*m.To = withSpotLabelAndTaint(*m.To)
		}
	}
	if d.Blocked, d.BlockNeeds = outline.Blocked, outline.Needs; d.Blocked != nil && len(outline.Steps) == 0 {
		d.RunAlone(check.Course)
	}
	if d.Plan.Has(ops.Hold) && in.Drain.Surge > 0 && in.Via != "" {
		d.Note("--surge deletes the machines of %s as they are drained, so a rollback from the hold has to make new ones.", in.Pool)
	}
	if d.Plan.Has(ops.DeletePool) {
		d.Plan.TypeToConfirm = in.Pool
	}
}

func (d *draft) rollBack() *ops.Offer {
	if r, begun := d.Cluster.RotationOf(d.Intent.Pool); begun && !r.CanRollBack() || d.Intent.Direction == ops.Back || d.Intent.Goal == ops.RestartAutoscaler {
		return nil
	}
	return new(d.OfferOther(ops.Rollback, "Roll back, until "+d.Intent.Pool+" is deleted"))
}
