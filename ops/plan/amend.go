package plan

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/props"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

// amended turns the change's amendments into edits of the pool as it is now. It also returns notes on the keys that are
// to be removed and are not there.
func amended(change ops.Change, cluster ops.Cluster) (_ ops.Change, notes []string) {
	pool, _ := cluster.Pool(change.Pool)
	for _, a := range change.Amendments {
		edit, absent := a.Edit(pool.Spec)
		change.Edits = append(slices.Clone(change.Edits), edit)
		if len(absent) > 0 {
			notes = append(notes, describeAbsent(pool, props.FieldAt(a.Path), absent))
		}
	}
	change.Amendments = nil
	return change, notes
}

func describeAbsent(pool ops.Pool, f *props.Field, absent []string) string {
	keys := seq.Distinct(seq.Map(f.Items(pool.Spec), f.Key))
	has := "It has none."
	if len(keys) > 0 {
		has = "It has " + txt.Enumerate(seq.Map(keys, strconv.Quote), 20) + "."
	}
	return fmt.Sprintf("%s: %s has no %s to remove. %s", f.Label, pool.Name, strings.Join(seq.Map(absent, strconv.Quote), " or "), has)
}

func (op *Operation) validAmendments(change ops.Change) *errs.Error {
	for _, a := range change.Amendments {
		f := props.FieldAt(a.Path)
		switch {
		case f == nil || !slices.ContainsFunc(op.Parameters, func(p ops.Parameter) bool { return p.Amends == f }):
			return errs.Invalidf("", "%s cannot add to or remove from the property %.60q", change.Kind, a.Path)
		case change.Edits.Has(f):
			return errs.Invalidf("Leave one of them out.", "--%[1]s replaces the whole set, so it cannot be used with --add-%[1]s or --remove-%[1]s", f.Flag)
		}
	}
	return nil
}

// noteUnchanged does not say that the pool has what was asked for if a key to remove is absent, as that may be a typing error.
func (d *draft) noteUnchanged(what string) {
	if slices.ContainsFunc(d.Plan.Change.Amendments, func(a props.Amendment) bool { return len(a.Remove) > 0 }) {
		d.Note("Nothing to do: %s stays as it is.", d.From.Name)
	} else {
		d.Note("Nothing to do: %s already has these %s.", d.From.Name, what)
	}
}
