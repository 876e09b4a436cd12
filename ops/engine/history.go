package engine

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"akspool/ops"
	"akspool/ops/errs"
)

const historyVersion = 1

// history is the directory of history.jsonl, which has a line for the start of each run and one for its end.
// It is for people: nothing that akspool does depends on it. The empty directory keeps none.
type history string

func (h history) path() string { return filepath.Join(string(h), "history.jsonl") }

func (h history) append(run ops.Run) error {
	if h == "" {
		return nil
	}
	line, err := json.Marshal(ops.Record{
		Version: historyVersion, ID: run.ID, Title: run.Plan.Title, Change: run.Plan.Change, Diffs: run.Plan.Diffs,
		State: run.State, Started: run.Started, Ended: run.Ended, Outcome: run.Outcome,
	})
	if err != nil {
		return err
	}
	if err := os.MkdirAll(string(h), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(h.path(), os.O_RDWR|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	if endsTorn(file) {
		line = append([]byte{'\n'}, line...)
	}
	_, err = file.Write(append(line, '\n'))
	return errors.Join(err, file.Close())
}

// endsTorn reports whether a crash or a full disk cut the last line short. It would swallow the next one.
func endsTorn(file *os.File) bool {
	info, err := file.Stat()
	if err != nil || info.Size() == 0 {
		return false
	}
	last := make([]byte, 1)
	_, err = file.ReadAt(last, info.Size()-1)
	return err != nil || last[0] != '\n'
}

// read gives each run's latest line, and passes over torn ones.
func (h history) read() ([]ops.Record, error) {
	if h == "" {
		return nil, nil
	}
	content, err := os.ReadFile(h.path())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, errs.Errorf(errs.Remote, "the history cannot be read: %v", err)
	}
	var records []ops.Record
	position := map[string]int{}
	for line := range bytes.Lines(content) {
		var record ops.Record
		if json.Unmarshal(line, &record) != nil || record.ID == "" {
			continue
		}
		if at, seen := position[record.ID]; seen {
			records[at] = record
			continue
		}
		position[record.ID] = len(records)
		records = append(records, record)
	}
	slices.Reverse(records)
	return records, nil
}
