package plan

import (
	"cmp"
	"slices"

	"akspool/ops"
	"akspool/ops/journal"
	"akspool/ops/props"
	"akspool/ops/seq"
)

// intentIn is the rotation that a recorded pool was part of, or zero.
func intentIn(body props.Spec) ops.Intent {
	if in, _ := ops.NewPool(ops.ClusterID{}, "", body).Intent(); in != nil {
		return *in
	}
	return ops.Intent{}
}

// nameIn is how a run changed its pool's name, or zero. A pool that is added has none before, and one that is deleted none after.
func nameIn(record journal.Record) props.Diff {
	name, _ := seq.Find(record.Diffs, func(d props.Diff) bool { return d.Field == nameField })
	return name
}

// rotationID is the ID of the rotation or deletion that a run began or continued. An early record has no tags to take it from.
func rotationID(record journal.Record, history []journal.Record) string {
	if !record.Change.Kind.OnRotation() {
		return record.ID
	}
	begun, _ := seq.Find(history, func(earlier journal.Record) bool {
		op := OperationOf(earlier.Change.Kind)
		return (op == rotation || op == deletion) && earlier.Change.Pool == record.Change.Pool && earlier.State != ops.RunDone && earlier.Started.Before(record.Started)
	})
	return cmp.Or(intentIn(record.Before).ID, begun.ID)
}

// wholeRotation gives a record the change of the whole rotation that its run was a part of, and returns that rotation's ID.
// Any other record stays as it is.
func wholeRotation(record journal.Record, history []journal.Record) (_ journal.Record, id string) {
	id = rotationID(record, history)
	first, found := seq.Find(history, func(run journal.Record) bool { return run.ID == id })
	if !found {
		first = beginningOf(record)
	}
	first.Via = cmp.Or(first.Via, intentIn(first.After).Via)
	for _, later := range slices.Backward(history) {
		if !later.Change.Kind.OnRotation() || later.Change.Pool != first.Change.Pool || rotationID(later, history) != id || goesBack(later) {
			continue
		}
		if in := intentIn(later.Before); nameIn(first) == (props.Diff{}) && (later.Change.Kind == ops.Keep || in.Direction == ops.KeepTemp) {
			first.Diffs = append(slices.Clone(first.Diffs), nameDiff(first.Change.Pool, cmp.Or(in.Via, nameIn(later).To)))
		}
		if later.Change.Edits.Has(props.Count) && first.Before != "" && first.Change.Kind == ops.Rotate {
			first.Diffs = append(slices.Clone(first.Diffs), props.Diffs(first.Before, first.Before.With(later.Change.Edits...))...)
		}
	}
	if goesBack(record) && !first.Change.Kind.OnRotation() {
		first = inverse(first)
	}
	first.State, first.Ended, first.Started, first.After = record.State, record.Ended, record.Started, record.After
	return first, id
}

func goesBack(record journal.Record) bool {
	return record.Change.Kind == ops.Rollback || record.Change.Kind == ops.Resume && intentIn(record.Before).Direction == ops.Back
}

// beginningOf rebuilds the record of a rotation that began on another computer, if the run that continued it saw the original pool.
func beginningOf(record journal.Record) journal.Record {
	in := intentIn(record.Before)
	if in.Role != ops.Original || in.Goal == ops.RestartAutoscaler {
		return record
	}
	pool := ops.NewPool(record.Change.Cluster, in.Pool, record.Before)
	original := pool.With(append(in.Was.Autoscaler.Edits(), props.Set(props.Count, in.From), props.Set(props.Tags, pool.OwnTags()), props.Set(props.Version, in.Was.Version))...)
	record.Change = ops.Change{Kind: ops.Rotate, Cluster: pool.Cluster, Pool: in.Pool}
	record.Before, record.Via, record.Diffs = original.Spec, in.Via, ops.Rotation{Intent: in, OriginalPool: &original}.Diffs()
	if in.Goal == ops.DeleteGoal {
		record.Change.Kind, record.Diffs = ops.Delete, []props.Diff{nameDiff(in.Pool, "")}
	}
	return record
}

// inverse is the change that a rollback amounts to.
func inverse(first journal.Record) journal.Record {
	first.Diffs = seq.Map(first.Diffs, func(d props.Diff) props.Diff { return props.Diff{Field: d.Field, From: d.To, To: d.From} })
	if name := nameIn(first); first.Change.Kind == ops.Delete {
		first.Change.Kind = ops.Add
	} else if name.From != "" {
		first.Change.Pool = name.From
	}
	first.Title, first.Before, first.Via = first.Change.Pool, "", ""
	return first
}

// rollBack is the way back from an unfinished rotation, if it is the run's own.
func (r *reversal) rollBack(unfinished ops.Rotation, own bool) {
	r.now = ops.Pool{Name: unfinished.Pool}
	if own && unfinished.CanRollBack() && unfinished.Goal != ops.RestartAutoscaler {
		r.offer(ops.Rollback, "Roll back")
		r.note("The %s has not finished, so the way back is its rollback.", unfinished.Goal.Noun())
		return
	}
	resume := r.offer(ops.Resume, "Resume the "+unfinished.Goal.Noun())
	r.notNow("Finish it first, and then undo: `"+resume.Command()+"`.", "pool %s is part of an unfinished %s", r.Change.Pool, unfinished.Goal.Noun())
}

// rotateBack finds the pool under the name that the rotation ended with, which a rollback or a keep may have changed.
func (r *reversal) rotateBack() {
	name := nameIn(r.Record)
	names := []string{name.To, r.Change.Pool}
	if r.State != ops.RunDone { // someone else may have ended it with a keep
		names = append(names, r.Via)
	}
	for _, name := range slices.Backward(names) {
		if pool, exists := r.cluster.Pool(name); exists {
			r.now = pool
		}
	}
	if !r.exists() {
		return
	}
	pending, renamed := r.pending(), r.now.Name != r.Change.Pool
	needsNodes := func(s props.Setting) bool { return s.Field.Effect != props.InPlace }
	switch {
	case renamed || slices.ContainsFunc(pending, needsNodes):
		r.rotateTo(pending)
	case r.State != ops.RunDone && (name.To != "" || len(r.Diffs) == 0 || slices.ContainsFunc(props.Differing(r.was, r.set), needsNodes)):
		r.nothingToDo("%s is as it was before the rotation", r.now.Name)
	case len(r.Diffs) == 0:
		r.noWayBack("Another rotation replaces the nodes again.", "the rotation of %s changed no setting, and the nodes that it replaced are deleted", r.now.Name)
	default:
		r.restoreSettings(pending)
	}
}

// rotateTo names the count and the range, as a rotation to smaller nodes would otherwise raise them.
func (r *reversal) rotateTo(pending []props.Setting) {
	edits := r.restoring(pending, r.was)
	back := r.now.With(edits...)
	count := back.Count
	if r.changed(props.Count) {
		count = r.was.Int(props.Count)
	}
	edits = append(edits.Without(props.Count), props.Set(props.Count, withinRange(count, back.Autoscaler)))
	if back.Autoscaler.On && !edits.Has(props.Autoscale) {
		edits = append(edits, back.Autoscaler.Edits()...)
	}
	if change := r.offer(ops.Rotate, "Rotate back", edits...); r.now.Name != r.Change.Pool {
		change.NewName = r.Change.Pool
	}
	r.note("The original nodes are deleted, so this is a new rotation, to nodes with the old settings.")
	// Azure has chosen the values that the rotation left out.
	ended := r.now.Spec
	if r.State == ops.RunDone && r.After != "" {
		ended = r.After
	}
	r.Diffs = seq.Map(r.Diffs, func(d props.Diff) props.Diff {
		if f := props.FieldAt(d.Field); f != nil && d.To == "" && f.Kind != props.ListField && f.Kind != props.PairsField && !slices.Contains(autoscalerFields, f) {
			d.To = f.Diff(r.was, ended).To
		}
		return d
	})
}

func withinRange(count int, scaler ops.Autoscaler) int {
	if !scaler.On {
		return count
	}
	return min(max(count, scaler.Min), scaler.Max)
}
