// Package journal keeps the history of the runs that were started on this machine. People read it, and an undo is
// planned from it. No run depends on it.
package journal

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/props"
	"akspool/ops/seq"
)

// Version is the format of a Record.
const Version = 1

// NothingToDo is the outcome of a run that had no steps.
const NothingToDo = "nothing to do"

// Journal is the directory of history.jsonl, which has a line for the start of each run and one for its end.
// The empty directory keeps no history.
type Journal string

type Record struct {
	Version int          `json:"version"`
	ID      string       `json:"id"`
	Title   string       `json:"title"`
	By      string       `json:"by,omitempty"` // user@host
	Change  ops.Change   `json:"request"`
	Diffs   []props.Diff `json:"changes,omitempty"`
	Cost    ops.Cost     `json:"cost,omitzero"` // as planned, if it was known
	State   ops.RunState `json:"state"`         // RunActive: it is still running, or akspool was killed
	Started time.Time    `json:"started"`
	Ended   time.Time    `json:"ended,omitzero"`
	Outcome string       `json:"outcome,omitempty"`
	// Impact is what the run did to the workloads.
	Impact []ops.ObservedImpact `json:"impact,omitempty"`
	// Via is the pool that a rotation creates first, and may end on.
	Via string `json:"via,omitempty"`
	// The pool as it was read before the run and at its end, when Azure may still have been working on it. Each is empty if
	// there was no such pool, and in the records of early versions.
	Before props.Spec `json:"before,omitempty"`
	After  props.Spec `json:"after,omitempty"`
}

func (j Journal) path() string { return filepath.Join(string(j), "history.jsonl") }

// Append adds a line for a run as it stands. after is its pool at the end.
func (j Journal) Append(run ops.Run, after props.Spec) error {
	if j == "" {
		return nil
	}
	record := Record{
		Version: Version, ID: run.ID, Title: run.Plan.Title, By: run.By, Change: run.Plan.Change, Diffs: run.Plan.Diffs,
		State: run.State, Started: run.Started, Ended: run.Ended, Outcome: run.Outcome, After: after, Impact: run.Impact,
	}
	if run.Plan.From != nil {
		record.Before = run.Plan.From.Spec
	}
	if run.Plan.Intent != nil {
		record.Via = run.Plan.Intent.Via
	}
	if cost := run.Plan.Cost; cost.From.Known || cost.To.Known {
		record.Cost = cost
	}
	line, err := json.Marshal(record)
	if err = cmp.Or(err, os.MkdirAll(string(j), 0o700)); err != nil {
		return err
	}
	file, err := os.OpenFile(j.path(), os.O_RDWR|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	if endsTorn(file) {
		line = append([]byte{'\n'}, line...)
	}
	_, err = file.Write(append(line, '\n'))
	return errors.Join(err, file.Close())
}

// endsTorn reports whether a crash or a full disk cut the last line short. The next line would be joined to it.
func endsTorn(file *os.File) bool {
	info, err := file.Stat()
	if err != nil || info.Size() == 0 {
		return false
	}
	last := make([]byte, 1)
	_, err = file.ReadAt(last, info.Size()-1)
	return err != nil || last[0] != '\n'
}

// Query selects runs. The zero value selects all.
type Query struct {
	ID      string    // the start of the run's ID
	Cluster string    // a name, GROUP/NAME or resource ID; Azure is not asked, as the cluster may be gone
	Limit   int       // only so many of the latest
	Since   time.Time // only those that started then or later
}

func (q Query) selects(r Record) bool {
	id := r.Change.Cluster
	return strings.HasPrefix(r.ID, strings.ToLower(q.ID)) && !r.Started.Before(q.Since) &&
		(q.Cluster == "" || slices.ContainsFunc([]string{id.Name, id.Short(), id.String()}, func(name string) bool { return strings.EqualFold(name, q.Cluster) }))
}

// Read gives the latest line of each run, newest run first, and skips torn lines. It holds no more than the limit in memory.
func (j Journal) Read(q Query) ([]Record, error) {
	records, _, err := j.read(q)
	return records, err
}

// read also gives the number of a line that cannot be read and may be a later run than all those selected, or 0.
func (j Journal) read(q Query) (_ []Record, unread int, _ error) {
	file, err := os.Open(j.path())
	if j == "" || errors.Is(err, fs.ErrNotExist) {
		return nil, 0, nil
	}
	defer file.Close()
	var order []string
	latest := map[string]Record{}
	for lines, number := bufio.NewReader(file), 1; err == nil; number++ {
		var line []byte
		var record Record
		line, err = lines.ReadBytes('\n')
		if json.Unmarshal(line, &record) != nil || record.ID == "" {
			id := gjson.GetBytes(line, "id").Str
			if _, seen := latest[id]; !seen && len(bytes.TrimSpace(line)) > 0 && q.selects(Record{ID: id}) {
				unread = number
			}
			continue
		}
		if !q.selects(record) {
			continue
		}
		full := q.Limit > 0 && len(order) == q.Limit
		switch _, seen := latest[record.ID]; {
		case seen:
		case full && record.State != ops.RunActive && record.Started.Before(latest[order[0]].Started):
			continue // the end of a run that has dropped out
		case full:
			delete(latest, order[0])
			order, unread = append(order[1:], record.ID), 0
		default:
			order, unread = append(order, record.ID), 0
		}
		latest[record.ID] = record
	}
	if !errors.Is(err, io.EOF) {
		return nil, 0, errs.Errorf(errs.Remote, "the history cannot be read: %v", err)
	}
	slices.Reverse(order)
	return seq.Map(order, func(id string) Record { return latest[id] }), unread, nil
}

const listIDs = "`akspool history` lists the runs with their IDs."

// Find gives the one run whose ID starts as given or, for the empty ID, the latest run. It does not take an earlier run for one
// that it cannot read.
func (j Journal) Find(id string) (Record, error) {
	const enough = 5
	records, unread, err := j.read(Query{ID: id, Limit: enough})
	switch {
	case err != nil:
		return Record{}, err
	case unread > 0:
		return Record{}, errs.Errorf(errs.Refused, "line %d of %s may be the run that you mean, and is damaged or of a newer akspool", unread, j.path()).
			WithFix("Name another run, or remove that line. " + listIDs)
	case len(records) == 0 && id == "":
		return Record{}, errs.Errorf(errs.Invalid, "the history has no run").WithFix("It has only the changes that were started on this computer. Undo a change where it was made.")
	case len(records) == 0:
		return Record{}, errs.Errorf(errs.Invalid, "the history has no run %.40q", id).WithFix(listIDs)
	case len(records) > 1 && id != "":
		ids := seq.Map(records, func(r Record) string { return r.ID })
		return Record{}, errs.Errorf(errs.Invalid, "several runs start with %.40q, such as %s", id, strings.Join(ids, ", ")).WithFix("Give more of the ID. " + listIDs)
	}
	if _, err := ops.ParseClusterID(records[0].Change.Cluster.String()); err != nil || records[0].Change.Cluster.Name == "" {
		return Record{}, errs.Errorf(errs.Refused, "the record of run %s names no cluster, so it is damaged or of a newer akspool", records[0].ID).WithFix(listIDs)
	}
	return records[0], nil
}
