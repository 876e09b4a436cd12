package ops

import (
	"fmt"
	"time"

	"akspool/ops/props"
	"akspool/ops/seq"
)

// Undo asks for the reverse of the run that Undoes names. The engine plans it as a change of another kind, so a plan of this
// kind has no steps: there is nothing to do, or no way back.
const Undo ChangeKind = "undo"

// Undone is the run that a change reverses. It has all that the checks need, so a saved plan can be applied without the history.
type Undone struct {
	ID      string    `json:"id"`
	Title   string    `json:"title,omitempty"`
	By      string    `json:"by,omitempty"`
	Started time.Time `json:"started,omitzero"`
	// Changes are what the run found and what it set.
	Changes []props.Diff `json:"changes,omitempty"`
	// Lost are the changes since the run to properties without a field, if the reverse change deletes the pool.
	Lost []props.Diff `json:"lost,omitempty"`
	// Edits are those of the reverse change as the history gives them. Any other edit is the operator's own.
	Edits props.Edits `json:"edits,omitempty"`
	// Replaced is the evidence that the target is not the one that the run changed, and Unverified says why that is not known.
	Replaced   string   `json:"replaced,omitempty"`
	Unverified string   `json:"unverified,omitempty"`
	Notes      []string `json:"notes,omitempty"`
}

// UndoOf asks for the reverse of a run in the history.
func UndoOf(id string, cluster ClusterID) Change {
	return Change{Kind: Undo, Cluster: cluster, Undoes: &Undone{ID: id}}
}

func (u Undone) String() string {
	text := fmt.Sprintf("%s: %s, started %s", u.ID, u.Title, u.Started.UTC().Format("2006-01-02 15:04 UTC"))
	if u.By != "" {
		text += " by " + u.By
	}
	return text
}

// undoArgs leave out what the history gives, as `akspool undo` derives that again.
func (c Change) undoArgs() []string {
	derived, asked := c.Undoes.Edits, c.Edits.Spec()
	own := Change{Kind: Undo, Route: c.Route, TempName: c.TempName, NewName: c.NewName, DrainFirst: c.DrainFirst, Drain: c.Drain, NoWait: c.NoWait, Accept: c.Accept}
	own.Edits = seq.Filter(c.Edits, func(e props.Edit) bool {
		f := props.FieldAt(e.Path)
		return f != nil && (!derived.Has(f) || !f.Same(derived.Spec(), asked))
	})
	return append([]string{string(Undo), c.Undoes.ID}, own.flagArgs()...)
}
