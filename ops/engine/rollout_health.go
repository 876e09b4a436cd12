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
	return rollout.Baseline{Cluster: cluster.ID, NotReady: seq.Map(rollout.Lacking(cluster.ID, kube), func(u rollout.Unhealthy) rollout.Shortfall {
		return rollout.Shortfall{Workload: u.Workload, Ready: u.Ready, Replicas: u.Replicas}
	})}
}
