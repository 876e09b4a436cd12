package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"akspool/ops"
	"akspool/ops/facts"
	"akspool/ops/journal"
	"akspool/ops/props"
	"akspool/ops/seq"
	"akspool/ops/timeline"
)

// replacedSince looks for evidence that the pool or the snapshot is another of the same name, as Azure gives neither an identity.
// A pool that has been rotated from this computer counts as the same.
func (r *reversal) replacedSince(history []journal.Record, set *facts.Set) (evidence, unverified string) {
	if kind := r.way.Change.Kind; r.now.Name == "" || kind == ops.Rollback {
		return "", ""
	}
	since := cmp.Or(r.Ended, r.Started)
	later := seq.Filter(history, func(run journal.Record) bool { return run.Started.After(r.Started) && run.Change.Pool == r.now.Name })
	rotations := seq.Filter(later, func(run journal.Record) bool {
		return (run.Change.Kind == ops.Rotate || run.Change.Kind.OnRotation()) && run.After != ""
	})
	added, addedAgain := seq.Find(later, func(run journal.Record) bool { return run.Change.Kind == ops.Add && run.State == ops.RunDone })
	fixed, refitted := seq.Find(props.Diffs(r.set, r.now.Spec), func(d props.Diff) bool {
		f := props.FieldAt(d.Field)
		return f.Effect == props.NeedsRotation && f != props.SourceSnapshot && r.set.Has(f) && !r.changed(f)
	})
	creates := r.Change.Kind == ops.Add || r.Change.Kind == ops.CreateSnapshot
	switch {
	case creates && r.State == ops.RunFailed && (r.Change.Kind != ops.Add || !ops.NewPool(r.cluster.ID, "", r.After).State.Broken()):
		return "the run failed, and is not known to have created it", ""
	case addedAgain:
		return "run " + added.ID + " added it afterwards", ""
	case refitted && len(rotations) == 0 && r.way.Change.Snapshot == "":
		return "a field that cannot change in place differs (" + fixed.String() + ")", ""
	}
	deletions, unverified := r.deletionsSince(since, set)
	if r.Change.Kind == ops.Rotate && r.State != ops.RunDone && r.now.Name == r.Change.Pool {
		deletions = deletions[:max(0, len(deletions)-1)] // whoever finished the rotation deleted the original
	}
	for _, deletion := range deletions {
		if !slices.ContainsFunc(rotations, func(run journal.Record) bool {
			return deletion.Began.After(run.Started) && deletion.Began.Before(run.Ended)
		}) {
			return fmt.Sprintf("%s deleted one of that name at %s", deletion.Caller, deletion.Began.UTC().Format(time.DateTime+" UTC")), ""
		}
	}
	return "", unverified
}

// deletionsSince are those of the target in the activity log, newest first.
func (r *reversal) deletionsSince(since time.Time, set *facts.Set) (_ []ops.LoggedOperation, unverified string) {
	period := max(0, set.Now.Sub(since)).Truncate(time.Hour) + time.Hour
	if period > timeline.LongestPeriod {
		period, unverified = timeline.LongestPeriod, "the activity log does not reach back to the run"
	}
	var log []ops.LoggedOperation
	if failed := set.Track(func() { log = facts.Operations.At(set, facts.LogKey(r.cluster.ID.Group, period)).Value }).Failed(); len(failed) > 0 {
		return nil, failed[0].String()
	}
	resource := r.now.ID()
	if r.way.Change.Snapshot != "" {
		resource = r.cluster.ID.SnapshotID(r.now.Name)
	}
	return seq.Filter(log, func(op ops.LoggedOperation) bool {
		return strings.EqualFold(op.Resource, resource) && strings.HasSuffix(strings.ToLower(op.Operation), "/delete") && !ops.State(op.Status).Broken() && !op.Began.Before(since)
	}), unverified
}
