// Package journal keeps the history of the runs that were started on this machine. It is for people: nothing that
// akspool does depends on it.
package journal

import (
	"bufio"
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

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/props"
	"akspool/ops/seq"
)

const version = 1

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
	// The pool as it was read before the run and at its end. Each is empty if there was no such pool.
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
		Version: version, ID: run.ID, Title: run.Plan.Title, By: run.By, Change: run.Plan.Change, Diffs: run.Plan.Diffs,
		State: run.State, Started: run.Started, Ended: run.Ended, Outcome: run.Outcome, After: after, Impact: run.Impact,
	}
	if run.Plan.From != nil {
		record.Before = run.Plan.From.Spec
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
	Cluster string    // a name, GROUP/NAME or resource ID; Azure is not asked, as the cluster may be gone
	Limit   int       // only so many of the latest
	Since   time.Time // only those that started then or later
}

func (q Query) selects(id ops.ClusterID) bool {
	return q.Cluster == "" || slices.ContainsFunc([]string{id.Name, id.Short(), id.String()}, func(name string) bool { return strings.EqualFold(name, q.Cluster) })
}

// Read gives the latest line of each run, newest run first, and skips torn lines. It holds no more than the limit in memory.
func (j Journal) Read(q Query) ([]Record, error) {
	file, err := os.Open(j.path())
	if j == "" || errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	defer file.Close()
	var order []string
	latest := map[string]Record{}
	for lines := bufio.NewReader(file); err == nil; {
		var line []byte
		var record Record
		line, err = lines.ReadBytes('\n')
		if json.Unmarshal(line, &record) != nil || record.ID == "" || !q.selects(record.Change.Cluster) || record.Started.Before(q.Since) {
			continue
		}
		full := q.Limit > 0 && len(order) == q.Limit
		switch _, seen := latest[record.ID]; {
		case seen:
		case full && record.State != ops.RunActive && record.Started.Before(latest[order[0]].Started):
			continue // the end of a run that has dropped out
		case full:
			delete(latest, order[0])
			order = append(order[1:], record.ID)
		default:
			order = append(order, record.ID)
		}
		latest[record.ID] = record
	}
	if !errors.Is(err, io.EOF) {
		return nil, errs.Errorf(errs.Remote, "the history cannot be read: %v", err)
	}
	slices.Reverse(order)
	return seq.Map(order, func(id string) Record { return latest[id] }), nil
}
