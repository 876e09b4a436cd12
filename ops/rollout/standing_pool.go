package rollout

import (
	"slices"
	"strings"

	"akspool/ops"
	"akspool/ops/approval"
	"akspool/ops/props"
	"akspool/ops/seq"
)

// ofPool judges a pool that is in no rotation.
func (j judge) ofPool() Course {
	cluster := j.set.Cluster
	original, stays := cluster.Pool(j.was.Name)
	now, exists := cluster.Pool(j.end.Name)
	switch {
	case j.deletes() && !stays:
		return j.is(Done, "")
	case j.end.Name != j.was.Name && stays && exists && !j.Shown.Change.Kind.OnRotation():
		return j.is(Stale, "there is another pool %s now", j.end.Name)
	case j.was.Spec == "" && !exists:
		return j.is(Waiting, "")
	case !stays && !exists:
		return j.is(Stale, "it no longer exists")
	case cluster.Stopped && (j.wants(props.Power.Path) || j.end.Count == 0 || !j.leavesTrace() || len(j.lacks(now)) > 0):
		return j.is(Waiting, "") // its pools may show no nodes and no power, whatever they have been told
	case exists && j.accepted(now):
		return j.atTarget(now)
	case j.Shown.Change.Kind.OnRotation():
		return j.is(Stale, "its rotation has ended in another way")
	case j.was.Spec == "" || !stays:
		return j.is(Stale, "pool %s is not as planned: %s", now.Name, approval.Instead(j.lacks(now)))
	}
	return j.shortOfTarget(original)
}

// accepted reports whether Azure has taken the last write of the change.
func (j judge) accepted(now ops.Pool) bool {
	change := j.Shown.Change
	// An image may change only at the end of the upgrade. Until then the other fields tell, if there are any.
	awaitsImage := now.State != ops.Succeeded && !j.Shown.Has(ops.UpgradeImage) && len(j.lacks(j.was)) > 0
	switch {
	case len(j.lacks(now)) > 0 || !j.showsImage(now) && !awaitsImage:
		return false
	case change.Kind == ops.RemoveNodes:
		return !j.untouched(now) && len(j.remainingNodes()) == 0
	case j.leavesTrace() || change.Kind.OnRotation():
		return true
	case change.Kind == ops.Abort:
		return !now.State.Busy() || now.State == "Canceling"
	case j.untouched(now):
		return false
	case change.Kind == ops.Rotate && !j.Basis.NewestNode.IsZero():
		return j.hasOnlyNewNodes()
	case j.was.State.Broken():
		return !now.State.Broken()
	case change.Kind == ops.Rotate && j.was.Count > 0:
		return false // an ETag also moves with a rotation that is rolled back, and with an update of the cluster
	}
	return j.touched(now) && !now.State.Busy() && len(differences(j.was, now)) == 0
}

// untouched and touched say whether the pool has been written since the plan was made. Without ETags, neither holds.
func (j judge) untouched(now ops.Pool) bool { return now.ETag != "" && now.ETag == j.Basis.ETag }

func (j judge) touched(now ops.Pool) bool {
	return now.ETag != "" && j.Basis.ETag != "" && now.ETag != j.Basis.ETag
}

// atTarget judges a pool that has been told all that the change asks for.
func (j judge) atTarget(now ops.Pool) Course {
	switch {
	case now.State.Busy():
		return j.running(now)
	case !now.State.Broken(), j.Shown.Change.Kind == ops.Abort:
		return j.is(Done, "")
	case j.Basis.Rotation.Direction == ops.Back: // the pool may have been Failed all along
		return j.is(Done, "")
	}
	if j.was.Spec != "" && j.Basis.Rotation == (approval.Rotation{}) {
		// A retry would also repeat whatever else has been asked of the pool.
		if others := j.strays(now, false); len(others) > 0 {
			return j.is(Stale, "it is %s, and has %s", now.State, approval.Instead(others))
		}
	}
	return j.failed(now).instead(ops.Reconcile, now.Name)
}

// shortOfTarget judges a pool that still needs a write.
func (j judge) shortOfTarget(now ops.Pool) Course {
	change, changed := j.Shown.Change, j.changed(now)
	var c Course
	switch foreign := seq.Filter(changed, func(d props.Diff) bool { return !j.onTheWay(d, now) }); {
	case len(foreign) > 0:
		return j.is(Stale, "%s", approval.Edited(foreign))
	case now.State.Busy() && (len(changed) > 0 || j.worksUnseen(now)):
		return j.running(now)
	case j.untouched(now):
		c = j.is(Waiting, "")
	case change.Kind == ops.Abort && (j.touched(now) || now.State != j.was.State):
		return j.is(Stale, "the operation has ended, and another is running")
	case j.deletes() && j.hasOnlyNewNodes():
		return j.is(Stale, "it has none of the nodes that it had, so it may be another pool of that name")
	case change.Kind == ops.Rotate && !j.leavesTrace() && j.Basis.NewestNode.IsZero() && j.was.Count > 0:
		return j.is(Stale, "it may have been rotated already, which only its nodes could show, and the plan was made without Kubernetes")
	case now.State.Broken() && (!j.was.State.Broken() || j.touched(now)):
		c = j.failed(now)
	case len(changed) > 0:
		c = j.halfDone("a part of the change has been made")
	default:
		c = j.is(Waiting, "")
	}
	if change.Kind == ops.Settle && j.was.Autoscaler.On && !now.Autoscaler.On {
		c = c.instead(ops.SetAutoscaler, now.Name)
		c.Next.Edits = j.end.Autoscaler.Edits()
	}
	if len(change.Nodes) > 0 && !j.untouched(now) {
		return j.withRemainingNodes(c, now)
	}
	return c
}

// changed is how a pool differs from the one that the plan was made from.
func (j judge) changed(now ops.Pool) []props.Diff {
	diffs := differences(j.was, now)
	if j.was.Version != now.Version && !slices.ContainsFunc(diffs, func(d props.Diff) bool { return d.Field == props.Version.Path }) {
		diffs = append(diffs, props.RunningVersion.Diff(j.was.Spec, now.Spec))
	}
	return diffs
}

// onTheWay reports whether the change itself can have left a difference, by stopping between two writes or by failing.
func (j judge) onTheWay(d props.Diff, now ops.Pool) bool {
	change, f := j.Shown.Change, props.FieldAt(d.Field)
	between := func(a, b int) bool { return min(a, b) <= now.Count && now.Count <= max(a, b) }
	counts := f == props.Count || f == props.VMScale
	switch {
	case f == nil:
		return false
	case counts && change.Replace:
		return between(j.was.Count, j.was.Count+len(change.Nodes))
	case counts && (len(change.Nodes) > 0 || now.State.Broken()): // a scale that fails may show the count that it reached
		return between(j.was.Count, j.end.Count)
	case counts && j.was.Autoscaler.On:
		return now.State.Busy() || change.Kind == ops.Settle
	case f == props.MinCount && change.Replace:
		return now.Autoscaler.Min > j.was.Autoscaler.Min
	case slices.Contains(autoscalerFields, f) && change.Kind == ops.Settle:
		return !now.Autoscaler.On
	}
	writes := seq.Count(j.Shown.Steps, func(s ops.Step) bool { return s.Kind != ops.AwaitNodes })
	return writes > 1 && j.Basis.Rotation == (approval.Rotation{}) && f.Same(j.end.Spec, now.Spec)
}

// worksUnseen reports whether a busy pool is carrying out a step that shows in no field until it ends.
func (j judge) worksUnseen(now ops.Pool) bool {
	return j.Shown.Upgrades() && strings.HasPrefix(string(now.State), "Upgrading") ||
		j.deletes() && now.State == ops.Deleting || j.Shown.Has(ops.DeleteMachines) && now.State == "DeletingMachines"
}

func (j judge) running(now ops.Pool) Course {
	return j.is(Running, "pool %s is %s in Azure", now.Name, now.State)
}

func (j judge) failed(now ops.Pool) Course {
	if cause := now.LastError(); cause != nil {
		return j.is(Failed, "it is %s: %s", now.State, cause.Summary())
	}
	return j.is(Failed, "it is %s", now.State)
}

// withoutSteps judges a plan that had nothing to do. It holds until someone changes a field that it names.
func (j judge) withoutSteps() Course {
	change := j.Shown.Change
	now, exists := j.set.Cluster.Pool(change.Pool)
	if j.was.Spec != "" && !exists {
		return j.is(Stale, "it no longer exists")
	}
	named := seq.Filter(differences(j.was, now), func(d props.Diff) bool {
		f := props.FieldAt(d.Field)
		amended := slices.ContainsFunc(change.Amendments, func(a props.Amendment) bool { return a.Path == d.Field })
		return f != nil && change.Edits.Has(f) || amended || f == props.Power && (change.Kind == ops.Stop || change.Kind == ops.Start)
	})
	if j.was.Spec != "" && len(named) > 0 {
		return j.is(Stale, "%s", approval.Edited(named))
	}
	return j.is(Done, "there was nothing to do")
}
