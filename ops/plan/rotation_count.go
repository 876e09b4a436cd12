package plan

import (
	"math"

	"akspool/ops"
	"akspool/ops/fit"
	"akspool/ops/props"
)

// Resizing is what decides the node count after a rotation.
type Resizing struct {
	Pool  ops.Pool
	Edits props.Edits // as the operator gave them
	Sizes ops.Sizes
	// Needed is how many nodes of the new pool hold the pods, or 0 or less if that is unknown or some pod fits none.
	Needed func(after ops.Pool, size ops.Size) int
}

// After is the pool with the count and the autoscaler's bounds that the rotation's plan will have.
func (r Resizing) After() ops.Pool {
	return r.apply(r.Pool.With(withImpliedEdits(r.Pool, r.Edits)...))
}

// apply keeps the current count unless the new nodes are smaller. In that case it derives the count from the pods'
// requests, or else from the old capacity, and scales the autoscaler's maximum to the same capacity.
func (r Resizing) apply(after ops.Pool) ops.Pool {
	given, scaler, count := r.Edits.Has, after.Autoscaler, after.Count
	if factor := r.shrinkage(after); factor > 1 {
		scaled := func(n int) int { return min(int(math.Ceil(float64(n)*factor)), props.MaxPoolNodes) }
		if !given(props.MinCount) && !given(props.MaxCount) {
			scaler.Max = scaled(scaler.Max)
		}
		if !given(props.Count) {
			needed := 0
			if size, listed := r.Sizes.Find(after.Size); listed {
				needed = r.Needed(after, size)
			}
			if needed <= 0 {
				needed = scaled(count)
			}
			count = max(count, needed)
		}
		if !given(props.MaxCount) && !given(props.Count) {
			scaler.Max = max(scaler.Max, count)
		}
	}
	if scaler.On {
		if count = max(count, scaler.Min); given(props.MaxCount) {
			count = min(count, scaler.Max)
		}
	}
	return after.With(scaler.Edits()...).With(props.Set(props.Count, count))
}

// shrinkage returns how many new nodes equal one old node, for the resource in which the new size is weakest.
func (r Resizing) shrinkage(after ops.Pool) float64 {
	was, _ := r.Sizes.Find(r.Pool.Size)
	will, _ := r.Sizes.Find(after.Size)
	factor := 1.0
	for _, pair := range [][2]float64{
		{float64(was.UsableVCPUs), float64(will.UsableVCPUs)}, {was.MemoryGiB, will.MemoryGiB}, {float64(was.GPUs), float64(will.GPUs)},
		{float64(r.Pool.Spec.Int(props.MaxPods)), float64(after.Spec.Int(props.MaxPods))},
	} {
		if pair[1] > 0 {
			factor = max(factor, pair[0]/pair[1])
		}
	}
	return factor
}

func (d *draft) rightSized(asked ops.Pool) ops.Pool {
	r := Resizing{Pool: *d.From, Edits: d.Change.Edits, Sizes: d.Sizes(), Needed: func(after ops.Pool, size ops.Size) int {
		if d.Kube() == nil {
			return 0
		}
		return fit.DemandOf(d.Kube(), d.Cluster, d.From.Name).Nodes(after, size)
	}}
	after := r.apply(asked)
	if after.Count > max(asked.Count, after.Autoscaler.Min) {
		d.Note("The new nodes are smaller, so %d of them replace %d. --node-count sets another number.", after.Count, asked.Count)
	}
	return after
}
