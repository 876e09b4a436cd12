package engine

import (
	"cmp"
	"context"
	"path"
	"sync"
	"time"

	"akspool/ops"
	"akspool/ops/facts"
	"akspool/ops/gather"
	"akspool/ops/plan"
	"akspool/ops/run"
	"akspool/ops/watch"
)

// Validate checks a change's values against a cluster that is already at hand, for a form that is being typed in.
func (e *Engine) Validate(change ops.Change, cluster ops.Cluster) error {
	return plan.Validate(plan.WithDefaults(change, e.opts.Drain), cluster)
}

// Plan reads the facts and plans the change, with all checks. If progress is not nil it is called, before Plan
// returns, with each interim plan, whose Pending checks still wait for data.
func (e *Engine) Plan(ctx context.Context, change ops.Change, progress func(ops.Plan)) (ops.Plan, error) {
	return e.planAny(ctx, change, planning{patience: facts.PricesWait, progress: progress})
}

// PlanWithoutDryRun is Plan as on a read-only cluster: it sends not even the dry run of a write.
func (e *Engine) PlanWithoutDryRun(ctx context.Context, change ops.Change) (ops.Plan, error) {
	return e.planAny(ctx, change, planning{noDryRun: true})
}

// planning says how a plan is made.
type planning struct {
	patience time.Duration // for prices. With none, only those in the cache are taken
	progress func(ops.Plan)
	noDryRun bool
}

func (e *Engine) planAny(ctx context.Context, change ops.Change, how planning) (ops.Plan, error) {
	if change.Kind == ops.Undo && change.Undoes != nil {
		return e.planUndo(ctx, change, how)
	}
	made, _, err := e.plan(ctx, change, how)
	return made, err
}

func (e *Engine) plan(ctx context.Context, change ops.Change, how planning) (ops.Plan, ops.Cluster, error) {
	cluster, err := e.readWithPools(ctx, change.Cluster)
	if err != nil {
		return ops.Plan{}, cluster, err
	}
	made, err := e.planOn(ctx, cluster, plan.WithDefaults(change, e.opts.Drain), how)
	return made, cluster, err
}

// planOn plans a change as it is, without the configured defaults, on a cluster from readWithPools.
func (e *Engine) planOn(ctx context.Context, cluster ops.Cluster, change ops.Change, how planning) (ops.Plan, error) {
	if err := plan.Validate(change, cluster); err != nil {
		return ops.Plan{}, err
	}
	about := facts.Request{Cluster: cluster, Change: change, ReadOnly: how.noDryRun || e.Access(cluster.ID) == ReadOnly}
	about.PricesBy = sync.OnceValue(func() time.Time { return time.Now().Add(how.patience) })
	return gather.Evaluate(ctx, e.facts, about, func(set *facts.Set) (ops.Plan, error) {
		return e.planFrom(change, set)
	}, how.progress)
}

// planFrom plans a change from the facts that have been read so far.
func (e *Engine) planFrom(change ops.Change, set *facts.Set) (ops.Plan, error) {
	set.Self = e.opts.Self
	made, err := plan.Priced(change, set)
	made.Cost.PriceTerms = cmp.Or(made.Cost.PriceTerms, e.PriceTerms())
	if made.Author = run.Operator(); e.Access(set.Cluster.ID) == Protected {
		made.TypeToConfirm = path.Join(set.Cluster.ID.Name, made.TypeToConfirm)
	}
	return made, err
}

// readWithPools reads a cluster and, concurrently, the pool resources themselves, which a write must be based on.
func (e *Engine) readWithPools(ctx context.Context, id ops.ClusterID) (ops.Cluster, error) {
	var pools []ops.Pool
	var poolsErr error
	var reading sync.WaitGroup
	began := time.Now()
	reading.Go(func() { pools, poolsErr = e.pools(ctx, id) })
	cluster, err := e.Read(ctx, id)
	reading.Wait()
	if err = cmp.Or(err, poolsErr); err != nil {
		return ops.Cluster{}, err
	}
	cluster.Pools, cluster.ReadAt = pools, began
	e.watcher.Observe(cluster)
	return cluster, nil
}

func (e *Engine) pools(ctx context.Context, id ops.ClusterID) ([]ops.Pool, error) {
	return watch.Within(ctx, watch.Timeout, "the list of pools", func(ctx context.Context) ([]ops.Pool, error) {
		return e.opts.Azure.Pools(ctx, id)
	})
}
