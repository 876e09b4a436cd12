package rotate

import (
	"cmp"
	"maps"
	"time"

	"akspool/ops"
)

// Attempt is the outcome of the last try at storing the runner's intent in the tags.
type Attempt struct {
	Accepted bool
	// Unheard is the time of a write that got no answer. ETag is the pool's at that time.
	Unheard time.Time
	ETag    string
}

// overwritten reports whether the attempt took effect, or may have, so that someone else must have undone it.
func (a Attempt) overwritten(p ops.Pool, now time.Time) bool {
	return a.Accepted || !a.Unheard.IsZero() && (p.ETag != a.ETag || p.ETag == "" && now.Round(0).Sub(a.Unheard.Round(0)) > time.Minute)
}

func (d *Decision) storingIntent() Decision {
	d.StoresIntent = d.Verb == Write
	return *d
}

func changedSincePlan(pool string) *Decision {
	return blocked("akspool has written nothing more. Check the pool, then plan the change again.", "someone else has changed pool %s since the plan was made", pool)
}

// claim stores a new intent in the pool's tags, unless the pool has changed since the plan was made.
func claim(in ops.Intent, seen Observed) *Decision {
	pool, exists := seen.Cluster.Pool(in.Pool)
	basis, _ := seen.Basis.Pool(in.Pool)
	switch {
	case !exists && in.Goal == ops.DeleteGoal:
		return &Decision{Verb: Done}
	case !exists:
		return blocked("", "pool %s no longer exists", in.Pool)
	case pool.Claimed:
		d := blocked("See `akspool rotation list`.", "someone else has just claimed pool %s for another operation", in.Pool)
		d.Cause = ops.ErrTaken
		return d
	case pool.State.Busy():
		return checkPool(&pool)
	case seen.Attempt.overwritten(pool, seen.Now), !maps.Equal(settingsOf(basis), settingsOf(pool)), autoscalerOf(basis) != autoscalerOf(pool),
		basis.Count != pool.Count && !pool.Autoscaler.On:
		return changedSincePlan(in.Pool)
	case in.Goal == ops.DeleteGoal && nothingToDrain(pool, seen) && !in.Drain.Hold:
		return newMove(ops.Rotation{Intent: in, OriginalPool: &pool}, seen).remove()
	case in.Goal == ops.RestartAutoscaler:
		step := line(ops.UpdatePool, "claim", pool.Name, "Switch the autoscaler of %s off, noting its range in the pool's tags", pool.Name)
		return update(step, ops.EstimateUpdate, append(ops.Autoscaler{}.Edits(), in.TagEdit(pool))...)
	}
	if _, taken := seen.Cluster.Pool(in.Via); taken {
		return blocked("Choose another name.", "pool %s exists but is not this rotation's, so akspool will not touch it", in.Via)
	}
	in.Scaler = new(autoscalerOf(pool))
	return storeIntent(in, pool, "claim", "Save the plan in the tags of %s, so that anyone can resume", pool.Name)
}

// nothingToDrain lets a deletion skip the claim, because any write makes Azure retry a pool's failed operation.
func nothingToDrain(p ops.Pool, seen Observed) bool {
	return seen.Kube == nil || len(seen.Kube.NodesOf(p.Name)) == 0 && (!p.Autoscaler.On || p.Stopped || p.State.Broken())
}

// amend stores a changed intent, unless someone else has changed the stored one since the plan was made.
func amend(in ops.Intent, r ops.Rotation, seen Observed) *Decision {
	ruling := cmp.Or(r.OriginalPool, r.TemporaryPool, r.FinalPool)
	basis, _ := Find(in, seen.Basis)
	switch {
	case in.Direction == ops.Back && !r.CanRollBack():
		return blocked("Resume, or keep the new pool.", "the original pool %s is gone, so there is nothing to roll back to", r.Pool)
	case in.Direction == ops.KeepTemp && r.Direction != ops.KeepTemp && !r.CanKeep():
		return blocked("Resume or roll back.", "there is no temporary pool to keep")
	case ruling.State.Busy():
		return checkPool(ruling)
	case seen.Attempt.Accepted || !hasAmendments(r.Intent, basis.Intent):
		return blocked("Check `akspool rotation list` before you continue.", "someone else has changed this rotation's direction or options since the plan was made")
	}
	what := "the new options"
	if in.Direction != r.Direction {
		what = "the new direction"
	}
	return storeIntent(withAmendments(r.Intent, in), *ruling, "amend", "Store %s in the tags of %s", what, ruling.Name)
}

func storeIntent(in ops.Intent, on ops.Pool, name, format string, args ...any) *Decision {
	step := line(ops.UpdatePool, name, on.Name, format, args...)
	step.Bookkeeping = true
	return update(step, ops.EstimateUpdate, in.TagEdit(on))
}
