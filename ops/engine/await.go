package engine

import (
	"cmp"
	"context"
	"time"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/pace"
	"akspool/ops/txt"
)

// Await reads a cluster until reached accepts the pool, which is nil while it does not exist. It outlasts reads that fail
// for a passing reason.
func (e *Engine) Await(ctx context.Context, id ops.ClusterID, name string, limit time.Duration, reached func(*ops.Pool) bool) (*ops.Pool, error) {
	for deadline := time.Now().Add(limit); ; {
		var state string
		switch cluster, err := e.Read(ctx, id); {
		case err != nil && !errs.Is(err, errs.Transient):
			return nil, err
		case err != nil || cluster.Partial:
			state = "cannot be read"
		default:
			var pool *ops.Pool
			if found, exists := cluster.Pool(name); exists {
				pool, state = &found, "is "+string(found.State)
			}
			if reached(pool) {
				return pool, nil
			}
		}
		if !time.Now().Before(deadline) {
			return nil, errs.Errorf(errs.Remote, "after %s, pool %s %s", txt.Brief(limit), name, cmp.Or(state, "does not exist")).WithFix("Wait again, or give a longer --timeout.")
		}
		if !pace.Sleep(ctx, min(cmp.Or(e.opts.Poll, 10*time.Second), time.Until(deadline))) {
			return nil, ctx.Err()
		}
	}
}
