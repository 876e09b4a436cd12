package engine

import (
	"context"
	"time"

	"akspool/ops"
	"akspool/ops/facts"
	"akspool/ops/gather"
	"akspool/ops/rollout"
	"akspool/ops/seq"
)

// nextOpening is the first time, from now on, at which the strategy's windows let a change of the cluster start.
// While they are open, it is not in the future.
func (e *Engine) nextOpening(ctx context.Context, s rollout.Strategy, id ops.ClusterID) (time.Time, error) {
	return s.Opening(id, maintenance(ctx, e.facts, s, id), time.Now())
}

// checkWindows returns the findings about the windows of a planned rollout, such as a cluster that has none.
func checkWindows(ctx context.Context, reader gather.Reader, p rollout.Plan) []ops.Finding {
	if p.Strategy == nil {
		return nil
	}
	readings := seq.Parallel(p.Clusters(), 16, func(id ops.ClusterID) rollout.MaintenanceReading {
		return maintenance(ctx, reader, *p.Strategy, id)
	})
	return p.WindowFindings(readings, time.Now())
}

func maintenance(ctx context.Context, reader gather.Reader, s rollout.Strategy, id ops.ClusterID) (reading rollout.MaintenanceReading) {
	if s.Maintenance != "" {
		reading = gather.Read(ctx, reader, facts.Maintenance, facts.Request{Cluster: ops.Cluster{ID: id}})
	}
	return reading
}
