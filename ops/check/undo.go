package check

import (
	"cmp"
	"slices"

	"akspool/ops"
	"akspool/ops/facts"
	"akspool/ops/props"
)

// The findings of an undo. NoWayBack is no check: it says why there is no reverse change to check.
const (
	ChangedSince ops.Check = "changed-since"
	SamePool     ops.Check = "same-pool"
	NoWayBack    ops.Check = "no-way-back"
)

var undoChecks = []check{
	{
		name: ChangedSince, applies: reverts, judge: judgeChangedSince,
		about:      "Nobody has changed what an undo would overwrite or delete. Each finding gives the old value, the one that the run set, and the present one.",
		cannotKnow: "Who made the change, which `akspool timeline` shows, and whether a value was changed and then changed back.",
	},
	{
		name: SamePool, applies: reverts, judge: judgeSamePool,
		about:      "The pool or the pool snapshot of an undo has not been deleted and made again since the run. It reads the activity log and the history, and compares the fields that cannot change in place.",
		cannotKnow: "A replacement with the same settings in the last minutes, which the activity log does not have yet.",
	},
}

// reverts leaves out a rollback, which finds its pools by their tags and has its own rules for the edits of others.
func reverts(s *Subject) bool {
	return s.Change.Undoes != nil && !s.Change.Kind.OnRotation() && (s.From != nil || s.Change.Snapshot != "")
}

func judgeChangedSince(s *Subject) (findings []ops.Finding) {
	from, to, err := props.Sides(s.Change.Undoes.Changes)
	if err != nil {
		return []ops.Finding{Blocker("Plan the undo again.", "what the run changed cannot be read: %v", err)}
	}
	owner, now, deletes := s.present()
	was, set := ops.WithUpgradeDefaults(from.Spec()), ops.WithUpgradeDefaults(to.Spec())
	now = ops.WithUpgradeDefaults(now)
	const discards = "The undo would discard that change. `akspool timeline` shows who made it."
	for _, d := range s.Change.Undoes.Lost {
		findings = append(findings, OverridableBlocker(discards, "the property %.80q of %s has changed since", d.Field, owner))
	}
	touched := props.Differing(was, set)
	for _, setting := range props.Differing(set, now) {
		f := setting.Field
		overwritten := to.Has(f) && (setting.Key == "" || slices.Contains(touched, setting)) && !setting.Same(was, now)
		if !overwritten && !deletes || f == props.Count && now.Bool(props.Autoscale) {
			continue
		}
		findings = append(findings, OverridableBlocker(discards,
			"%s of %s has changed since: it was %s, the run set %s, and it is now %s",
			f.Label, owner, cmp.Or(setting.In(from.Spec()), "none"), cmp.Or(setting.In(to.Spec()), "none"), cmp.Or(setting.In(now), "none")))
	}
	return findings
}

// present is the pool or the snapshot as it is now. If the change deletes it, every setting is lost.
func (s *Subject) present() (name string, now props.Spec, deletes bool) {
	if s.From != nil {
		return s.From.Name, s.From.Spec, s.Change.Kind == ops.Delete
	}
	snapshot, _ := ops.FindSnapshot(facts.PoolSnapshots.Get(s.Facts).Value, s.Change.Snapshot, s.Cluster.ID) // the operation has found it
	return snapshot.Name, snapshot.Spec(), s.Plan.Has(ops.RemoveSnapshot)
}

func judgeSamePool(s *Subject) []ops.Finding {
	switch u := s.Change.Undoes; {
	case u.Replaced != "":
		name, _, _ := s.present()
		return []ops.Finding{OverridableBlocker("Make sure that the undo is meant for it.", "%s may not be the one that the run changed: %s", name, u.Replaced)}
	case u.Unverified != "":
		return []ops.Finding{unknown("", "not checked, because %s", u.Unverified)}
	}
	return nil
}
