package plan

import (
	"akspool/ops"
	"akspool/ops/rotate"
)

func (d *draft) begin(r rotate.Request) ops.Intent {
	r.KeepTemp, r.Drain, r.Accept, r.Now = d.change.KeepTemp, d.change.Drain, d.change.Accept, d.facts.Now
	return rotate.Begin(r)
}

// planIntent takes the steps from the code that will run them.
func (d *draft) planIntent(in ops.Intent) {
	outline := rotate.Preview(in, d.cluster, d.kube(), d.facts.Now)
	d.intent, d.plan.Intent = &in, &in
	d.plan.Steps = append(d.plan.Steps, outline.Steps...)
	d.states, d.moves = outline.States, outline.Moves
	for _, m := range d.moves {
		if m.To != nil {
			*m.To = withSpotLabelAndTaint(*m.To)
		}
	}
	if d.blocked, d.needs = outline.Blocked, outline.Needs; d.blocked != nil && len(outline.Steps) == 0 {
		d.runAlone(checkCourse)
	}
	if d.plan.Has(ops.Hold) && in.Drain.Surge > 0 && in.Via != "" {
		d.note("--surge deletes the machines of %s as they are drained, so a rollback from the hold has to make new ones.", in.Pool)
	}
	if d.plan.Has(ops.DeletePool) {
		d.plan.TypeToConfirm = in.Pool
	}
}

func (d *draft) rollBack() *ops.Offer {
	if r, begun := d.cluster.RotationOf(d.intent.Pool); begun && !r.CanRollBack() || d.intent.Direction == ops.Back || d.intent.Goal == ops.RestartAutoscaler {
		return nil
	}
	return new(d.offerOther(ops.Rollback, "Roll back, until "+d.intent.Pool+" is deleted"))
}
