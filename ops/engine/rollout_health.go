package engine

import (
	"context"

	"akspool/ops"
	"akspool/ops/rollout"
)

// baseline reads the health of a cluster's workloads for a plan.
func (e *Engine) baseline(ctx context.Context, cluster ops.Cluster) rollout.Baseline {
	return rollout.Baseline{Cluster: cluster.ID} // UNBUILT: runner
}
