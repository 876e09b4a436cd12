package engine

import (
	"context"

	"akspool/ops"
	"akspool/ops/diagnose"
	"akspool/ops/facts"
	"akspool/ops/gather"
	"akspool/ops/plan"
)

// Diagnose says what is wrong with a pool, or with an empty name with the whole cluster. progress is as for Plan.
func (e *Engine) Diagnose(ctx context.Context, id ops.ClusterID, pool string, progress func(diagnose.Diagnosis)) (diagnose.Diagnosis, error) {
	return e.diagnose(ctx, id, func(set *facts.Set) (diagnose.Diagnosis, error) { return diagnose.Run(set, pool) }, progress)
}

// DiagnoseNode says what is wrong with a node, or with a machine that never joined. progress is as for Plan.
func (e *Engine) DiagnoseNode(ctx context.Context, id ops.ClusterID, node string, progress func(diagnose.Diagnosis)) (diagnose.Diagnosis, error) {
	return e.diagnose(ctx, id, func(set *facts.Set) (diagnose.Diagnosis, error) { return diagnose.RunNode(set, node) }, progress)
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
	var reevaluate func(diagnose.Diagnosis) // makes Evaluate call back as each fact arrives
	if progress != nil {
		reevaluate = func(diagnose.Diagnosis) {}
	}
	planned := map[string]bool{}
	about := facts.Request{Cluster: cluster, ReadOnly: e.Access(id) == ReadOnly}
	// The plans of the offers share the diagnosis's facts, so only their own sources cost requests.
	return gather.Evaluate(ctx, e.facts, about, func(set *facts.Set) (diagnose.Diagnosis, error) {
		found, err := rules(set)
		if err != nil {
			return found, err
		}
		if interim := found.Unvetted(); progress != nil && len(interim.Pending) > 0 {
			progress(interim)
		}
		return found.Vet(func(change ops.Change) (ops.Plan, error) {
			// Until the diagnosis is complete, an offer is planned only once, so that the reading of its facts starts early.
			command := change.Command()
			if len(found.Pending) > 0 && planned[command] {
				return ops.Plan{}, nil
			}
			planned[command] = true
			return plan.Make(plan.WithDefaults(change, e.opts.Drain), set)
		}), nil
	}, reevaluate)
}
