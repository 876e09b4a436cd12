package plan

import (
	"fmt"
	"slices"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/props"
)

// amended turns the change's amendments into edits of the pool as it is now. It also returns a note for each key that is
// to be removed and is not there.
func amended(change ops.Change, cluster ops.Cluster) (_ ops.Change, notes []string) {
	pool, _ := cluster.Pool(change.Pool)
	for _, a := range change.Amendments {
		edit, absent := a.Edit(pool.Spec)
		change.Edits = append(slices.Clone(change.Edits), edit)
		for _, key := range absent {
			notes = append(notes, fmt.Sprintf("%s: %s has no %q to remove.", props.FieldAt(a.Path).Label, pool.Name, key))
		}
	}
	change.Amendments = nil
	return change, notes
}

func (op *Operation) validAmendments(change ops.Change) *errs.Error {
	for _, a := range change.Amendments {
		f := props.FieldAt(a.Path)
		switch {
		case f == nil || !slices.ContainsFunc(op.Parameters, func(p ops.Parameter) bool { return p.Amends == f }):
			return invalid("", "%s cannot add to or remove from the property %.60q", change.Kind, a.Path)
		case change.Edits.Has(f):
			return invalid("Leave one of them out.", "--%[1]s replaces the whole set, so it cannot be used with --add-%[1]s or --remove-%[1]s", f.Flag)
		}
	}
	return nil
}
