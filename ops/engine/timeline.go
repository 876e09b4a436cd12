package engine

import (
	"context"
	"time"

	"akspool/ops"
	"akspool/ops/facts"
	"akspool/ops/gather"
	"akspool/ops/journal"
	"akspool/ops/timeline"
)

// Timeline says who changed a pool in the last period, and when. progress is as for Plan.
func (e *Engine) Timeline(ctx context.Context, cluster ops.Cluster, pool string, period time.Duration, progress func(timeline.Timeline)) (timeline.Timeline, error) {
	history := ops.ReadingOf(e.History(journal.Query{Cluster: cluster.ID.String(), Since: time.Now().Add(-period)}))
	return gather.Evaluate(ctx, e.facts, facts.Request{Cluster: cluster}, func(set *facts.Set) (timeline.Timeline, error) {
		return timeline.Of(set, pool, period, history)
	}, progress)
}
