package engine

import (
	"context"

	"akspool/ops"
	"akspool/ops/facts"
	"akspool/ops/gather"
	"akspool/ops/journal"
	"akspool/ops/plan"
	"akspool/ops/run"
)

// Recorded finds a run in the history by its ID or the start of it. The empty ID is the latest run.
func (e *Engine) Recorded(id string) (journal.Record, error) {
	return journal.Journal(e.opts.StateDir).Find(id)
}

// planUndo plans the change that reverses a run in the history. That change is an ordinary one, and needs the history no more.
func (e *Engine) planUndo(ctx context.Context, request ops.Change, how planning) (ops.Plan, error) {
	record, err := e.Recorded(request.Undoes.ID)
	if err != nil {
		return ops.Plan{}, err
	}
	history, err := e.History(journal.Query{Cluster: record.Change.Cluster.String()})
	if err != nil {
		return ops.Plan{}, err
	}
	cluster, err := e.readWithPools(ctx, record.Change.Cluster)
	if err != nil {
		return ops.Plan{}, err
	}
	reverse, err := gather.Evaluate(ctx, e.facts, facts.Request{Cluster: cluster}, func(set *facts.Set) (ops.Plan, error) {
		return plan.Undo(request, record, history, set)
	}, nil)
	if reverse.Author = run.Operator(); err != nil || reverse.Change.Kind == ops.Undo {
		return reverse, err
	}
	return e.planAny(ctx, reverse.Change, how)
}
