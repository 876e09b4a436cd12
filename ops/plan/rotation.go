package plan

import (
	"cmp"
	"math"
	"strconv"

	"akspool/ops"
	"akspool/ops/fit"
	"akspool/ops/props"
	"akspool/ops/rotate"
)

func (d *draft) rotate() {
	pool := *d.from
	asked := withImpliedEdits(pool, d.change.Edits)
	after := withSpotLabelAndTaint(d.withCatalogueSpelling(pool.With(asked...)))
	request := rotate.Request{Goal: ops.KeepName, Pool: pool, Via: cmp.Or(d.change.NewName, d.change.TempName, d.tempName(after))}
	if d.change.NewName != "" {
		request.Goal = ops.NewName
	}
	renamed := request.Goal == ops.NewName || d.change.KeepTemp
	if len(asked) > 0 && len(effectiveEdits(pool.Spec, after.Spec, asked)) == 0 && !renamed && !pool.State.Broken() {
		d.note("Nothing to do: %s already has these settings. With no field given, a rotation replaces its nodes all the same.", pool.Name)
		return
	}
	after = d.rightSized(after)
	clone := ops.NewPool(pool.Cluster, pool.Name, after.Clone())
	request.Edits = effectiveEdits(pool.Clone(), clone.Spec, asked.Without(props.Count).Without(autoscalerFields...))
	request.Count, request.Autoscaler = after.Count, after.Autoscaler
	if renamed {
		after.Name = request.Via
		d.plan.Diffs = append(d.plan.Diffs, nameDiff(pool.Name, after.Name))
	}
	d.plan.Diffs = append(d.plan.Diffs, props.Diffs(pool.Spec, after.Spec)...)
	d.to = &after
	d.planIntent(d.begin(request))

	if len(d.moves) > 1 && !d.change.Drain.None {
		d.note("Every pod moves twice: to %s, then to the new %s. With --new-name each moves once.", request.Via, pool.Name)
	}
	d.noteClone(pool)
	d.noteCapacity()
	d.plan.WayBack = new(d.offerOther(ops.Rollback, "Roll back, until "+pool.Name+" is deleted"))
}

func (d *draft) begin(r rotate.Request) ops.Intent {
	r.KeepTemp, r.Drain, r.Accept, r.Now = d.change.KeepTemp, d.change.Drain, d.change.Accept, d.facts.Now
	return rotate.Begin(r)
}

// tempName is the first of NAMEtmp, NAMEtmp2 and so on that is free, cut to the length that Azure allows.
func (d *draft) tempName(pool ops.Pool) string {
	for n := 1; ; n++ {
		suffix := "tmp"
		if n > 1 {
			suffix += strconv.Itoa(n)
		}
		name := pool.Name[:min(len(pool.Name), max(0, longestName(pool)-len(suffix)))] + suffix
		_, taken := d.cluster.Pool(name)
		if _, promised := d.cluster.RotationOf(name); !taken && !promised {
			return name
		}
	}
}

// rightSized keeps the live count unless the new nodes are smaller. Then the count follows the pods, or failing
// that the capacity, and the autoscaler's bounds follow the capacity.
func (d *draft) rightSized(after ops.Pool) ops.Pool {
	given, scaler, count := d.change.Edits.Has, after.Autoscaler, after.Count
	if factor := d.shrinkage(after); factor > 1 {
		scaled := func(n int) int { return min(int(math.Ceil(float64(n)*factor)), props.MaxPoolNodes) }
		if !given(props.MinCount) && !given(props.MaxCount) {
			scaler.Max = scaled(scaler.Max)
		}
		if !given(props.Count) {
			needed := 0 // also if some pod fits no such node
			if size, listed := d.size(after); listed && d.kube() != nil {
				needed = fit.DemandOf(d.kube(), d.cluster, d.from.Name).Nodes(after, size)
			}
			if needed <= 0 {
				needed = scaled(count)
			}
			if needed > count {
				d.note("The new nodes are smaller, so %d of them replace %d. --node-count sets another number.", needed, count)
			}
			count = max(count, needed)
		}
		if !given(props.MaxCount) && !given(props.Count) {
			scaler.Max = max(scaler.Max, count)
		}
	} else if !given(props.Count) && count > 1 && d.gainsCores(after) {
		d.note("The new nodes are larger, and the count is not lowered for that. --node-count sets another number.")
	}
	if scaler.On {
		if count = max(count, scaler.Min); given(props.MaxCount) {
			count = min(count, scaler.Max)
		}
	}
	return after.With(scaler.Edits()...).With(props.Set(props.Count, count))
}

func (d *draft) gainsCores(after ops.Pool) bool {
	was, _ := d.size(*d.from)
	will, _ := d.size(after)
	return was.UsableVCPUs > 0 && will.UsableVCPUs > was.UsableVCPUs
}

// shrinkage is how many new nodes hold as much as one old node, in the dimension where they fall shortest.
func (d *draft) shrinkage(after ops.Pool) float64 {
	was, _ := d.size(*d.from)
	will, _ := d.size(after)
	factor := 1.0
	for _, pair := range [][2]float64{
		{float64(was.UsableVCPUs), float64(will.UsableVCPUs)}, {was.MemoryGiB, will.MemoryGiB}, {float64(was.GPUs), float64(will.GPUs)},
		{float64(d.from.Spec.Int(props.MaxPods)), float64(after.Spec.Int(props.MaxPods))},
	} {
		if pair[1] > 0 {
			factor = max(factor, pair[0]/pair[1])
		}
	}
	return factor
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
		d.refuse(checkCourse, judgeCourse(&d.subject)[0])
	}
	if d.plan.Has(ops.Hold) && in.Drain.Surge > 0 && in.Via != "" {
		d.note("--surge deletes the machines of %s as they are drained, so a rollback from the hold has to make new ones.", in.Pool)
	}
	if d.plan.Has(ops.DeletePool) {
		d.plan.TypeToConfirm = in.Pool
	}
}

func (d *draft) delete() {
	d.to = nil
	d.plan.Diffs = append(d.plan.Diffs, nameDiff(d.from.Name, ""))
	d.planIntent(d.begin(rotate.Request{Goal: ops.DeleteGoal, Pool: *d.from}))
}

func (d *draft) clearBackoff() {
	d.planIntent(d.begin(rotate.Request{Goal: ops.RestartAutoscaler, Pool: *d.from, Count: d.from.Count, Autoscaler: d.from.Autoscaler}))
	d.note("The backoff returns unless its cause is gone.")
	d.note("If akspool dies between the two writes, the pool shows as unfinished, and a resume switches the autoscaler on.")
}

// continueRotation plans a Resume, Rollback or Keep.
func (d *draft) continueRotation() {
	r, _ := d.cluster.RotationOf(d.change.Pool)
	in := rotate.Amend(r, d.change)
	d.change.Pool, d.plan.Change.Pool = in.Pool, in.Pool
	d.change.Accept, d.change.Drain = in.Accept, in.Drain
	d.withoutKube = in.Drain.None
	if !d.is(ops.Keep) {
		d.plan.Title = title(ops.Change{Kind: d.change.Kind, Pool: "the " + in.Goal.Noun() + " of " + in.Pool})
	}
	d.from, d.to = cmp.Or(r.OriginalPool, r.TemporaryPool, r.FinalPool), nil
	d.planIntent(in)
	if end, stays := (ops.Cluster{Pools: d.states[len(d.states)-1]}).Pool(rotate.Survivor(in)); stays {
		d.to = new(withSpotLabelAndTaint(end))
		if end.Name != d.from.Name {
			d.plan.Diffs = append(d.plan.Diffs, nameDiff(d.from.Name, end.Name))
		}
		untagged := func(p *ops.Pool) props.Spec { return p.Spec.With(props.Set(props.Tags, p.OwnTags())) }
		d.plan.Diffs = append(d.plan.Diffs, props.Diffs(untagged(d.from), untagged(d.to))...)
	}
	if r.CanRollBack() && in.Direction != ops.Back && in.Goal != ops.RestartAutoscaler {
		d.plan.WayBack = new(d.offerOther(ops.Rollback, "Roll back, until "+in.Pool+" is deleted"))
	}
}
