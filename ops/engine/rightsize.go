package engine

import (
	"context"

	"akspool/ops"
	"akspool/ops/facts"
	"akspool/ops/gather"
	"akspool/ops/rightsize"
)

// Rightsize searches for a cheaper layout of a pool, or of every pool of a cluster. progress is as for Plan: it gets
// reports whose Pending facts are still being read.
func (e *Engine) Rightsize(ctx context.Context, id ops.ClusterID, request rightsize.Request, progress func(rightsize.Report)) (rightsize.Report, error) {
	cluster, err := e.readWithPools(ctx, id)
	if err != nil {
		return rightsize.Report{}, err
	}
	search := rightsize.New(request, e.opts.Drain)
	// A search changes nothing, so it makes no dry run either.
	return gather.Evaluate(ctx, e.facts, facts.Request{Cluster: cluster, ReadOnly: true}, func(set *facts.Set) (rightsize.Report, error) {
		return search.Run(ctx, set)
	}, progress)
}
