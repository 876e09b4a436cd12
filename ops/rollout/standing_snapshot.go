package rollout

import (
	"slices"
	"strings"

	"akspool/ops"
	"akspool/ops/approval"
	"akspool/ops/facts"
	"akspool/ops/props"
)

// ofSnapshot judges the one step that writes a pool snapshot.
func (j judge) ofSnapshot() Course {
	step := j.Shown.Steps[0]
	snapshot := facts.PoolSnapshot.At(j.set, step.Resource).Value
	pool, exists := j.set.Cluster.Pool(j.was.Name)
	switch {
	case snapshot == nil && step.Kind == ops.RemoveSnapshot:
		return j.is(Done, "")
	case snapshot == nil && (step.Kind == ops.PatchSnapshot || !exists):
		return j.is(Stale, "it no longer exists")
	case snapshot == nil && len(j.changed(pool)) > 0:
		return j.is(Stale, "%s", approval.Edited(j.changed(pool)))
	case snapshot == nil && pool.NodeImage() != j.was.NodeImage(): // the image is what a snapshot is for
		return j.is(Stale, "%s", approval.Edited([]props.Diff{props.Image.Diff(j.was.Spec, pool.Spec)}))
	case snapshot == nil || step.Kind == ops.RemoveSnapshot:
		return j.is(Waiting, "")
	case step.Kind == ops.PutSnapshot && !strings.EqualFold(snapshot.Source, j.was.ID()):
		return j.is(Stale, "there is now a snapshot %s of %s", snapshot.Name, snapshot.SourcePool())
	}
	tags := props.Edits{props.Set(props.Tags, snapshot.Tags)}.Spec()
	at := slices.IndexFunc(j.Shown.Diffs, func(d props.Diff) bool { return d.Field == props.Tags.Path && !d.ShownBy(tags) })
	if at < 0 || step.Kind == ops.PutSnapshot {
		return j.is(Done, "")
	}
	if was, now := j.Shown.Diffs[at].From, props.Tags.Format(tags); was != now {
		return j.is(Stale, "%s", approval.Edited([]props.Diff{{Field: props.Tags.Path, From: was, To: now}}))
	}
	return j.is(Waiting, "")
}
