package engine

import (
	"cmp"

	"akspool/ops/journal"
	"akspool/ops/rollout"
	"akspool/ops/run"
)

// RolloutReport is a board's Markdown, with what the local history knows of earlier invocations.
func (e *Engine) RolloutReport(b rollout.Board) string {
	b.By = cmp.Or(b.By, run.Operator())
	history, _ := e.History(journal.Query{Since: b.Plan.MadeAt}) // without it, the report says what is not known
	return b.Report(history)
}
