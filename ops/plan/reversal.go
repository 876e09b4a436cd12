package plan

import (
	"cmp"
	"fmt"
	"slices"

	"akspool/ops"
	"akspool/ops/check"
	"akspool/ops/journal"
	"akspool/ops/props"
	"akspool/ops/seq"
)

// reversal works out the way back from a change. For an undo, the change is a run in the history and now is what Azure shows.
// For the way back at the end of a plan, it is that plan, and now is what the plan will leave.
type reversal struct {
	journal.Record
	cluster ops.Cluster
	// was is the pool before the change, and set is the pool as the change meant to leave it. A record of an early version has
	// only the fields that differ.
	was, set props.Spec
	now      ops.Pool // zero if it does not exist

	// With neither a way nor a refusal, there is nothing to do.
	way     *ops.Offer
	refusal *ops.Finding
	notes   []string
}

func newReversal(record journal.Record, cluster ops.Cluster) *reversal {
	from, to, _ := props.Sides(record.Diffs) // a plan's are sound, and a record's have been verified
	r := &reversal{Record: record, cluster: cluster, was: cmp.Or(record.Before, "{}").With(from...)}
	r.set = r.was.With(to...)
	r.now, _ = cluster.Pool(record.Change.Pool)
	return r
}

// wayBack is the offer at the end of a plan.
func (d *draft) wayBack() *ops.Offer {
	switch {
	case d.op == deletion: // only the history has the body to make the pool from
		return nil
	case d.Intent != nil:
		return d.rollBack()
	}
	planned := journal.Record{Change: d.Change, Diffs: d.Plan.Diffs, State: ops.RunDone}
	if d.From != nil {
		planned.Before = d.From.Spec
	}
	r := newReversal(planned, d.Cluster)
	r.now = ops.NewPool(d.Cluster.ID, cmp.Or(d.Change.Pool, d.Change.Snapshot), r.set)
	switch d.op.reverse(r); {
	case r.way == nil, r.way.Change.Kind == ops.RollbackUpgrade && !d.canRollBackUpgrade():
		return nil
	case slices.ContainsFunc(r.way.Change.Edits.Without(autoscalerFields...), props.Edit.Unsets): // Azure reads a missing value as "keep"
		return nil
	}
	return r.way
}

// offer makes a change of the pool the way back.
func (r *reversal) offer(kind ops.ChangeKind, label string, edits ...props.Edit) *ops.Change {
	r.way = &ops.Offer{Label: label, Change: ops.Change{Kind: kind, Cluster: r.cluster.ID, Pool: cmp.Or(r.now.Name, r.Change.Pool), Edits: edits}}
	return &r.way.Change
}

func (r *reversal) note(format string, args ...any) {
	r.notes = append(r.notes, fmt.Sprintf(format, args...))
}

func (r *reversal) nothingToDo(format string, args ...any) {
	r.way, r.notes = nil, []string{fmt.Sprintf("Nothing to do: "+format+".", args...)}
}

// noWayBack takes what comes closest first. A way that has been offered becomes an alternative.
func (r *reversal) noWayBack(closest, format string, args ...any) {
	r.refusal, r.notes = new(check.Blocker(closest, format, args...)), nil
	r.refusal.Check = check.NoWayBack
}

// notNow refuses for a reason that will pass.
func (r *reversal) notNow(fix, format string, args ...any) {
	r.refusal = new(check.Blocker(fix, format, args...))
	r.refusal.Check = check.State
}

// never is the reverse of an operation that has none.
func never(closest, why string) func(*reversal) {
	return func(r *reversal) { r.noWayBack(closest, "%s", why) }
}

// exists refuses if the pool is gone.
func (r *reversal) exists() bool {
	if r.now.Name == "" {
		r.noWayBack("If it was deleted or renamed from this computer, undo that first: `akspool history` lists the runs.", "pool %s no longer exists", r.Change.Pool)
	}
	return r.now.Name != ""
}

func (r *reversal) changed(f *props.Field) bool {
	return slices.ContainsFunc(r.Diffs, func(d props.Diff) bool { return d.Field == f.Path })
}

// pending are the settings that the change touched, that an operation can set, and that do not have their old values now.
func (r *reversal) pending() []props.Setting {
	was, now := ops.WithUpgradeDefaults(r.was), ops.WithUpgradeDefaults(r.now.Spec)
	return seq.Filter(props.Differing(was, ops.WithUpgradeDefaults(r.set)), func(s props.Setting) bool {
		return s.Field.Flag != "" && !s.Same(was, now) && (s.Field != props.Count || !r.wasAutoscaled())
	})
}

func fieldsOf(settings []props.Setting) []*props.Field {
	return slices.Compact(seq.Map(settings, func(s props.Setting) *props.Field { return s.Field }))
}

// wasAutoscaled looks at the bounds, as an early record of a new range has nothing else.
func (r *reversal) wasAutoscaled() bool {
	return r.was.Has(props.MinCount) || r.was.Has(props.MaxCount)
}

// restoring are the edits that give the settings their values in was. They keep the other entries of each list.
func (r *reversal) restoring(settings []props.Setting, was props.Spec) (edits props.Edits) {
	for _, f := range fieldsOf(settings) {
		edit := was.Value(f)
		if f.Itemized() {
			if edit, _ = f.Restoring(settings, was).Edit(r.now.Spec); f.Same(r.now.Spec.With(edit), was) {
				edit = f.SetItems(f.Items(was)) // in their old order
			}
		}
		edits = append(edits, edit)
	}
	if !edits.HasAny(autoscalerFields...) {
		return edits
	}
	scaler := ops.Autoscaler{}.Edits()
	if r.wasAutoscaled() {
		scaler = props.Edits{props.Set(props.Autoscale, true)}
		for _, bound := range []*props.Field{props.MinCount, props.MaxCount} {
			if edits.Has(bound) || !r.now.Spec.Has(bound) {
				scaler = append(scaler, was.Value(bound))
			} else {
				scaler = append(scaler, r.now.Spec.Value(bound))
			}
		}
	}
	return append(edits.Without(autoscalerFields...), scaler...)
}

// restore is the reverse of a change in place.
func (r *reversal) restore() {
	if r.exists() {
		r.restoreSettings(seq.Filter(r.pending(), func(s props.Setting) bool { return s.Field != props.SourceSnapshot }))
	}
}

// restoreSettings picks the operation by what is left to put back, so a second undo finishes what one write cannot.
func (r *reversal) restoreSettings(settings []props.Setting) {
	edits := r.restoring(settings, ops.WithUpgradeDefaults(r.was))
	// The autoscaler that the change switched on has had the count since.
	if edits.Has(props.Autoscale) && !r.wasAutoscaled() && r.was.Has(props.Count) && !props.Count.Same(r.was, r.now.Spec) && !edits.Has(props.Count) {
		edits = append(edits, r.was.Value(props.Count))
	}
	switch others := edits.Without(props.Count).Without(autoscalerFields...); {
	case len(edits) == 0 && r.State != ops.RunDone && len(r.Change.Nodes) > 0:
		r.offer(ops.Uncordon, "Uncordon").Nodes = r.Change.Nodes
	case len(edits) == 0:
		r.nothingToDo("%s has the settings that it had before the run", r.now.Name)
	case edits.HasAny(profileFields...):
		r.restoreProfiles(settings, edits)
	case len(others) > 0:
		r.amend(r.offer(ops.Update, "Restore the old values", edits.Without(props.Count)...), settings)
		if edits.Has(props.Count) {
			r.note("An update does not set the count. Afterwards, scale %s back to %d.", r.now.Name, r.was.Int(props.Count))
		}
		for _, f := range seq.Filter(UpgradeSettings, func(f *props.Field) bool { return edits.Has(f) && !r.was.Has(f) }) {
			r.note("%s was not set. Azure cannot unset it, so it gets the default of %s, which has the same effect.", f.Label, f.Format(edits.Spec()))
		}
	case edits.Has(props.Count):
		r.scaleBack()
	default:
		r.way = restoreAutoscaler(r.now, r.now.With(edits...).Autoscaler)
		r.way.Change.Edits = edits
	}
}

// amend replaces the edits of whole lists, so that the change also keeps the entries that are added while it is reviewed.
// An amendment cannot restore the order of a list. The way back of a plan keeps its edits, which scripts read from its JSON.
func (r *reversal) amend(change *ops.Change, settings []props.Setting) {
	if r.ID == "" {
		return
	}
	for _, f := range seq.Filter(fieldsOf(settings), func(f *props.Field) bool { return f.Amendable }) {
		amendment := f.Restoring(settings, r.was)
		if edit, _ := amendment.Edit(r.now.Spec); slices.Contains(change.Edits, edit) {
			change.Edits, change.Amendments = change.Edits.Without(f), append(change.Amendments, amendment)
		}
	}
}

func (r *reversal) scaleBack() {
	back := r.offer(ops.Scale, "Scale back", r.was.Value(props.Count))
	if !r.now.Autoscaler.On {
		return
	}
	r.way.Label, back.Route = "Switch the autoscaler off again, and scale back", ops.AutoscalerOff
	if !r.changed(props.Autoscale) { // someone else has switched it on, which the check must report
		r.Diffs = append(slices.Clone(r.Diffs), props.Diff{Field: props.Autoscale.Path, From: "false", To: "false"})
	}
}

// restoreProfiles reverses a scale with a scale, which can drain the nodes that it removes.
func (r *reversal) restoreProfiles(settings []props.Setting, edits props.Edits) {
	size, restored := settings[0].Key, r.now.With(edits...)
	if r.Change.Kind == ops.ScaleProfiles || len(settings) > 1 || r.now.Range().On || r.now.SizeIndex(size) < 0 || restored.SizeIndex(size) < 0 {
		r.amend(r.offer(ops.ScaleProfiles, "Restore the old profiles", edits...), settings)
		return
	}
	r.offer(ops.Scale, "Scale back", props.Set(props.Count, restored.Sizes()[restored.SizeIndex(size)].Count), props.Set(props.VMSize, size))
}
