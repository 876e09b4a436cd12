package engine

import (
	"context"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/rollout"
	"akspool/ops/seq"
)

// baseline reads the health of a cluster's workloads for a plan.
func (e *Engine) baseline(ctx context.Context, cluster ops.Cluster) rollout.Baseline {
	kube, err := e.Kube(ctx, cluster)
	if err != nil {
		return rollout.Baseline{Cluster: cluster.ID, Unwatched: errs.From(err).Message}
	}
	notReady := seq.Map(rollout.Lacking(cluster.ID, kube), func(u rollout.Unhealthy) string { return u.Workload })
	return rollout.Baseline{Cluster: cluster.ID, NotReady: seq.Distinct(notReady)}
}
