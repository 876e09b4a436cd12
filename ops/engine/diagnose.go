package engine

import (
	"context"

	"akspool/ops"
	"akspool/ops/diagnose"
	"akspool/ops/facts"
	"akspool/ops/gather"
)

// Diagnose says what is wrong with a pool, or with an empty name with the whole cluster. progress is as for Plan.
func (e *Engine) Diagnose(ctx context.Context, id ops.ClusterID, pool string, progress func(diagnose.Diagnosis)) (diagnose.Diagnosis, error) {
	return e.diagnose(ctx, id, func(set *facts.Set) (diagnose.Diagnosis, error) { return diagnose.Run(set, pool) }, progress)
}

func (e *Engine) diagnose(ctx context.Context, id ops.ClusterID, rules func(*facts.Set) (diagnose.Diagnosis, error), progress func(diagnose.Diagnosis)) (diagnose.Diagnosis, error) {
	cluster, err := e.Read(ctx, id)
	if err == nil && cluster.Partial {
		cluster.Pools, err = e.pools(ctx, id)
	}
	if err != nil {
		return diagnose.Diagnosis{}, err
	}
	e.watcher.Observe(cluster)
	return gather.Evaluate(ctx, e.facts, facts.Request{Cluster: cluster}, rules, progress)
}
