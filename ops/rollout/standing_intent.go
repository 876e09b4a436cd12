package rollout

import (
	"cmp"
	"slices"

	"akspool/ops"
	"akspool/ops/approval"
	"akspool/ops/facts"
	"akspool/ops/props"
	"akspool/ops/seq"
)

// ofIntent judges a pool that has an unfinished rotation, deletion or restart of its autoscaler.
func (j judge) ofIntent(r ops.Rotation) Course {
	change, cluster := j.Shown.Change, j.set.Cluster
	resume := ops.Change{Kind: ops.Resume, Cluster: cluster.ID, Pool: r.Pool}
	if how := j.foreign(r); how != "" {
		return j.is(Stale, "it is in an unfinished %s %s", r.Goal.Noun(), how)
	}
	pools := seq.Filter([]*ops.Pool{r.OriginalPool, r.TemporaryPool, r.FinalPool}, func(p *ops.Pool) bool { return p != nil })
	c := j.is(Paused, "its %s is unfinished", r.Goal.Noun())
	c.Abandoned = !slices.ContainsFunc(pools, func(p *ops.Pool) bool { return p.State.Broken() })
	if r.UsesLease() && !cluster.Stopped {
		runner := facts.Lease.At(j.set, r.Pool).Value
		if runner.Live() {
			return j.is(Running, "%s", runner.Describe(j.set.Now))
		}
		c = j.is(Paused, "%s", runner.Describe(j.set.Now))
		c.Abandoned = runner.Lost != ""
	} else if busy, found := seq.Find(pools, func(p *ops.Pool) bool { return p.State.Busy() }); found {
		return j.running(*busy)
	}
	switch passesHold := change.Kind.OnRotation() && !j.Shown.Has(ops.Hold); {
	case r.Held && r.Drain.Hold && !passesHold:
		c = j.is(Paused, "held before the deletion of %s, until `%s` or a rollback", r.Pool, resume.Command())
		c.Held = true
	case !change.Kind.OnRotation():
		c = c.instead(ops.Resume, r.Pool)
		c.Next.Drain.Hold = change.Drain.Hold && r.Role == ops.Original && !r.Held // someone may have begun it without one
	case j.untouched(*pools[0]):
		c = j.is(Waiting, "")
	}
	return c
}

// foreign says how an intent differs from the member's, or returns "". Who began it does not matter.
func (j judge) foreign(r ops.Rotation) string {
	change, saved := j.Shown.Change, j.Basis.Rotation
	if change.Kind.OnRotation() {
		found, _ := j.was.Intent()
		if r.ID != saved.ID || r.Direction != saved.Direction && (found == nil || r.Direction != found.Direction) {
			return "that is not the one in the plan, or that someone has turned round"
		}
		return ""
	}
	goal := map[ops.ChangeKind]ops.Goal{ops.Rotate: ops.KeepName, ops.Delete: ops.DeleteGoal, ops.ClearBackoff: ops.RestartAutoscaler}[change.Kind]
	if change.NewName != "" {
		goal = ops.NewName
	}
	switch {
	case r.Goal != goal || r.Pool != change.Pool || r.Via != saved.Via:
		return "that someone else began"
	case r.Direction == ops.Back:
		return "that someone is rolling back"
	case r.Direction != saved.Direction:
		return "that is to end on another pool"
	case r.Drain.None != change.Drain.None || r.Drain.IgnoreBudgets != change.Drain.IgnoreBudgets:
		return "that drains in another way"
	case r.Goal == ops.DeleteGoal:
		return ""
	}
	if strays := j.strays(forecast(r), r.OriginalPool == nil); len(strays) > 0 {
		return "that would end with " + approval.Instead(strays)
	}
	return ""
}

// forecast is the pool at which an intent ends.
func forecast(r ops.Rotation) ops.Pool {
	ruling := cmp.Or(r.OriginalPool, r.TemporaryPool, r.FinalPool)
	edits := slices.Concat(r.Edits, r.Will.Autoscaler.Edits(), props.Edits{props.Set(props.Count, r.To), props.Set(props.Version, r.Will.Version)})
	return ops.NewPool(ruling.Cluster, ruling.Name, ruling.Clone().With(edits...))
}
