package engine

import (
	"context"
	"time"

	"akspool/ops"
	"akspool/ops/rollout"
)

// nextOpening is the first time, from now on, at which the strategy's windows let a change of the cluster start.
func (e *Engine) nextOpening(ctx context.Context, s rollout.Strategy, id ops.ClusterID) (time.Time, error) {
	return time.Now(), nil // UNBUILT: windows
}

// checkWindows returns the findings about the windows of a planned rollout, such as a cluster that has none.
func (e *Engine) checkWindows(ctx context.Context, p rollout.Plan) []ops.Finding {
	return nil // UNBUILT: windows
}
