package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"akspool/ops"
	"akspool/ops/check"
	"akspool/ops/errs"
	"akspool/ops/facts"
	"akspool/ops/journal"
	"akspool/ops/props"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

// UndoOptions say how an undo is carried out. Each applies if the reverse change takes it.
var UndoOptions = []ops.Parameter{
	ops.DrainFlag, ops.NoDrainFlag, ops.IgnoreBudgetsFlag, ops.BatchFlag, ops.SurgeFlag, ops.SoakFlag, ops.TimeoutFlag, ops.HoldFlag,
	ops.TempNameFlag, ops.NewNameFlag, ops.AutoscalerOffFlag, ops.NoWaitFlag,
}

// Undo works out the change that reverses a run, for the request to be planned as. history has the cluster's runs, newest first.
// Only the Change of the result counts, unless its kind is still ops.Undo. The result is then the whole plan, which says that
// there is nothing to do, or no way back.
func Undo(request ops.Change, record journal.Record, history []journal.Record, set *facts.Set) (ops.Plan, error) {
	undone := &ops.Undone{ID: record.ID, Title: record.Title, By: record.By, Started: record.Started.UTC().Truncate(time.Second)}
	r, err := reverse(record, history, set)
	if err != nil {
		return ops.Plan{}, err
	}
	var change ops.Change
	if r.way != nil && r.refusal == nil {
		change = r.withOptions(r.way.Change, request)
		r.verifyValid(change)
	}
	if r.way == nil || r.refusal != nil {
		request.Cluster, request.Pool, request.Snapshot, request.Undoes = set.Cluster.ID, record.Change.Pool, record.Change.Snapshot, undone
		verdict := check.Subject{Change: request, Plan: blankPlan(request, "Undo "+record.ID, set)}
		if verdict.Plan.Notes = r.notes; r.way != nil {
			r.refusal.Offers = []ops.Offer{*r.way}
		}
		if r.refusal != nil {
			verdict.Report(*r.refusal)
		}
		return verdict.Plan, nil
	}
	undone.Replaced, undone.Unverified = r.replacedSince(history, set)
	undone.Edits, undone.Changes = r.way.Change.Edits, seq.Filter(r.Diffs, func(d props.Diff) bool { return props.FieldAt(d.Field) != nil })
	if change.Kind == ops.Delete && r.After != "" {
		undone.Lost = r.After.Unknown().Diffs(r.now.Spec.Unknown())
	}
	undone.Notes, change.Undoes = r.notes, undone
	return ops.Plan{Change: change}, nil
}

func reverse(record journal.Record, history []journal.Record, set *facts.Set) (*reversal, error) {
	if err := verify(record); err != nil {
		return nil, err
	}
	whole, id := wholeRotation(record, history)
	if err := verify(whole); err != nil {
		return nil, err
	}
	r, op := newReversal(whole, set.Cluster), OperationOf(whole.Change.Kind)
	if op.Target == Snapshot || op == createSnapshot {
		r.findSnapshot(set)
	}
	switch unfinished, found := set.Cluster.RotationOf(whole.Change.Pool); {
	case record.Outcome == journal.NothingToDo:
		r.nothingToDo("the run changed nothing")
	case r.refusal != nil:
	case found && op != createSnapshot:
		r.rollBack(unfinished, unfinished.ID == id && record.Change.Kind != ops.Rollback)
	default:
		op.reverse(r)
		if failed, found := retried(record, history); found {
			r.refusal.Fix = "Undo the change that it retried: `akspool undo " + failed.ID + "`."
		}
	}
	if r.way != nil && r.refusal == nil {
		r.keepExistingNodes(set)
		r.verifyRollback(set)
	}
	return r, nil
}

// retried is the unfinished run that a reconcile followed, if the pool still had that run's values.
func retried(record journal.Record, history []journal.Record) (journal.Record, bool) {
	last, _ := seq.Find(history, func(earlier journal.Record) bool {
		return earlier.Change.Pool == record.Change.Pool && len(earlier.Diffs) > 0 && earlier.Started.Before(record.Started)
	})
	return last, record.Change.Kind == ops.Reconcile && last.State != ops.RunDone && last.After != "" && len(props.Diffs(last.After, record.Before)) == 0
}

// verify refuses a record that cannot be relied on for a write.
func verify(record journal.Record) error {
	op := OperationOf(record.Change.Kind)
	if record.Version > journal.Version || op == nil && record.Change.Kind != "" {
		return errs.Errorf(errs.Refused, "run %s has format %d and the operation %.40q, and is not one that this akspool can undo", record.ID, record.Version, record.Change.Kind).
			WithFix("If a newer akspool recorded it, undo it with that one.")
	}
	from, _, err := props.Sides(record.Diffs)
	contradicts := func(d props.Diff) bool { return from.Has(props.FieldAt(d.Field)) }
	name := cmp.Or(nameIn(record).From, nameIn(record).To)
	var damage string
	switch {
	case record.Version < 1 || op == nil || record.Started.IsZero():
		damage = "it lacks its version, its operation or its time"
	case err != nil:
		damage = err.Error()
	case op.Target == UnfinishedRotation: // its diffs start from whichever pool was left
		return nil
	case name != record.Change.Pool && (name != "" || op == add || op == deletion),
		op.Target == ExistingPool && !slices.Contains(strings.Fields(record.Title), record.Change.Pool):
		damage = "it does not name one pool throughout"
	case record.Before != "" && (!record.Before.Has(props.Mode) || slices.ContainsFunc(props.Diffs(record.Before, from.Spec()), contradicts) && op != createSnapshot):
		damage = "its changes do not start from the pool that it has"
	default:
		return nil
	}
	return errs.Errorf(errs.Refused, "the record of run %s is damaged: %s", record.ID, damage).
		WithFix("Nothing was written. `akspool history -o json` shows what is left of it.")
}

// withOptions adds what the operator has asked for. The consents and the options of the run do not carry over.
func (r *reversal) withOptions(change, request ops.Change) ops.Change {
	op := OperationOf(change.Kind)
	for _, p := range seq.Filter(UndoOptions, request.Has) {
		if op.Takes(p) {
			_ = p.Set(&change, p.Get(request)) // Set reads whatever Get writes
		} else {
			r.note("--%s has no effect, because %s does not take it.", p.Flag, change.Kind)
		}
	}
	for _, e := range request.Edits {
		change.Edits = append(change.Edits.Without(props.FieldAt(e.Path)), e)
		change.Amendments = seq.Filter(change.Amendments, func(a props.Amendment) bool { return a.Path != e.Path })
	}
	change.Accept = request.Accept
	return change
}

// verifyValid refuses old values that do not fit what others have changed since, such as a maximum below the new minimum.
// A fault that only the operator's options cause is left to the plan, which reports it as a usage error.
func (r *reversal) verifyValid(change ops.Change) {
	if err := Validate(change, r.cluster); err != nil && Validate(r.way.Change, r.cluster) != nil {
		r.way = nil
		r.noWayBack(txt.Sentences(errs.From(err).Fix, "A field's flag overrides the recorded value. `akspool timeline` shows who has changed the pool."),
			"the old values do not fit the cluster as it is now: %s", errs.From(err).Message)
	}
}

// explainUndo completes the plan of a change that reverses a run.
func (d *draft) explainUndo() {
	u := d.Change.Undoes
	d.Plan.Title += fmt.Sprintf(" (undo of %s)", u.ID)
	d.Plan.Notes = slices.Concat(u.Notes, d.Plan.Notes)
	if (d.Change.Kind == ops.Rotate || d.Change.Kind == ops.Add) && slices.ContainsFunc(d.Plan.Blockers(), func(f ops.Finding) bool { return f.Check == "size" }) {
		d.Plan.Notes = append(d.Plan.Notes, "The undo takes another size: `akspool undo "+u.ID+" --node-vm-size SIZE`.")
	}
	if d.op == rollbackUpgrade && len(d.Plan.Blockers()) > 0 {
		from, _, _ := props.Sides(u.Changes) // its check reports an error
		d.Plan.Offers = append(d.Plan.Offers, rotationToVersion(*d.From, from.Spec().Text(props.Version))...)
	}
}
