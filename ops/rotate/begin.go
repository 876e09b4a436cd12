package rotate

import (
	"cmp"
	"slices"
	"time"

	"akspool/ops"
	"akspool/ops/props"
	"akspool/ops/seq"
)

// Request is a new intent, once the plan has settled its names and sizes.
type Request struct {
	Goal       ops.Goal
	Pool       ops.Pool
	Via        string
	KeepTemp   bool
	Edits      props.Edits // all that differs in the new pool, but for its count and autoscaler
	Count      int
	Autoscaler ops.Autoscaler
	Drain      ops.DrainOptions
	Accept     ops.Consents
	Now        time.Time
}

// Begin makes the intent. The engine gives it its ID when it is applied.
func Begin(r Request) ops.Intent {
	in := ops.Intent{
		Version: ops.IntentVersion, Goal: r.Goal, Role: ops.Original, Direction: ops.Forward,
		Pool: r.Pool.Name, Via: r.Via, Started: r.Now.UTC().Truncate(time.Second),
		Edits: r.Edits, From: r.Pool.Count, To: r.Count,
		Was:   ops.Settings{Autoscaler: r.Pool.Autoscaler, Version: r.Pool.Spec.Text(props.Version)},
		Will:  ops.Settings{Autoscaler: r.Autoscaler, Version: r.Pool.Spec.With(r.Edits...).Text(props.Version)},
		Drain: r.Drain, Accept: r.Accept.Stored(),
	}
	if r.KeepTemp {
		in.Direction = ops.KeepTemp
	}
	return in
}

// Amend is an unfinished rotation's intent with a change's values and, unless it is empty, another direction.
func Amend(r ops.Rotation, direction ops.Direction, change ops.Change) ops.Intent {
	in := r.Intent
	in.Direction = cmp.Or(direction, in.Direction)
	in.Accept = in.Accept.With(change.Accept.Stored()...)
	in.Drain.Timeout, in.Drain.Batch = cmp.Or(change.Drain.Timeout, in.Drain.Timeout), cmp.Or(change.Drain.Batch, in.Drain.Batch)
	in.Drain.Hold = change.Drain.Hold || in.Drain.Hold && !in.Held
	if change.Edits.Has(props.Count) {
		in = withCount(in, change.Edits.Spec().Int(props.Count))
	}
	return in
}

// withCount sets the size of the pool that is receiving the pods.
func withCount(in ops.Intent, count int) ops.Intent {
	nodes, settings := &in.To, &in.Will
	if reversed(in) {
		nodes = &in.From
	}
	if in.Direction == ops.Back {
		settings = &in.Was
	}
	*nodes = count
	if settings.Autoscaler.On {
		settings.Autoscaler.Max = max(settings.Autoscaler.Max, count)
	}
	return in
}

// reversed reports whether pods are heading for the pool whose copy of the intent this is.
func reversed(in ops.Intent) bool {
	return in.Direction == ops.Back || in.Direction == ops.KeepTemp && in.Role == ops.Temporary
}

// withAmendments is the stored copy with the parts of an intent that an operator can amend.
func withAmendments(stored, in ops.Intent) ops.Intent {
	stored.Direction, stored.Accept, stored.Drain = in.Direction, in.Accept, in.Drain
	stored.Was, stored.Will = in.Was, in.Will
	if stored.Role == in.Role {
		stored.From, stored.To = in.From, in.To
	}
	return stored
}

func hasAmendments(stored, in ops.Intent) bool {
	want := withAmendments(stored, in)
	return stored.Direction == want.Direction && slices.Equal(stored.Accept, want.Accept) && stored.Drain == want.Drain &&
		stored.Was == want.Was && stored.Will == want.Will && stored.From == want.From && stored.To == want.To
}

// Find looks for an intent in the cluster's tags.
func Find(in ops.Intent, cluster ops.Cluster) (ops.Rotation, bool) {
	return seq.Find(cluster.Rotations(), func(r ops.Rotation) bool { return r.ID == in.ID })
}

// Advance is the phase once this cluster has been observed. A write counts when its tags read back, even if its
// operation failed, as it does on a pool that was Failed to begin with.
func (p Phase) Advance(in ops.Intent, cluster ops.Cluster) Phase {
	if p != Unclaimed && p != Amending {
		return p
	}
	if r, found := Find(in, cluster); found && (p == Unclaimed || hasAmendments(r.Intent, in)) {
		return Stored
	}
	return p
}
