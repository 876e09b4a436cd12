package engine

import (
	"cmp"
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"akspool/ops/journal"
	"akspool/ops/planfile"
	"akspool/ops/rollout"
	"akspool/ops/run"
)

// RolloutReport is a board's Markdown, with what the local history knows of earlier invocations.
func (e *Engine) RolloutReport(b rollout.Board) string {
	b.By = cmp.Or(b.By, run.Operator())
	history, _ := e.History(journal.Query{Since: b.Plan.MadeAt}) // without it, the report says what is not known
	return b.Report(history)
}

// KeepRollout saves a plan that has no file into the state folder, and returns the path.
func (e *Engine) KeepRollout(p rollout.Plan) (string, error) {
	if e.opts.StateDir == "" {
		return "", errors.New("there is no state folder")
	}
	folder := filepath.Join(e.opts.StateDir, "rollouts")
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return "", err
	}
	path := filepath.Join(folder, p.MadeAt.Format("20060102-150405-")+strings.ToLower(rand.Text()[:4])+".json")
	return path, planfile.Write(path, p)
}
