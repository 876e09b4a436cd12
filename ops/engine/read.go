package engine

import (
	"context"
	"time"

	"akspool/ops"
	"akspool/ops/diagnose"
	"akspool/ops/doctor"
	"akspool/ops/errs"
	"akspool/ops/facts"
	"akspool/ops/fit"
	"akspool/ops/gather"
	"akspool/ops/watch"
)

// Read reads one fact about a cluster. The key is as the source describes it.
func Read[V any](ctx context.Context, e *Engine, source *facts.Source[V], cluster ops.Cluster, key string) ops.Reading[V] {
	return gather.Read(ctx, e.facts, source, facts.Request{Cluster: cluster, Key: key})
}

// Kube reads a cluster's Kubernetes side once, completely.
func (e *Engine) Kube(ctx context.Context, cluster ops.Cluster) (*ops.Kube, error) {
	return Read(ctx, e, facts.Kubernetes, cluster, "").Result()
}

// Machines lists a pool's VMs, including those that never joined.
func (e *Engine) Machines(ctx context.Context, id ops.ClusterID, pool string) ([]ops.Machine, error) {
	return Read(ctx, e, facts.Machines, ops.Cluster{ID: id}, pool).Result()
}

// Runner says who is running a rotation, if anyone. Its timeout is short, so that an unreachable cluster does not delay a
// list.
func (e *Engine) Runner(ctx context.Context, cluster ops.Cluster, r ops.Rotation) ops.Reading[ops.Runner] {
	runner, err := watch.Within(ctx, 3*time.Second, "the Lease", func(ctx context.Context) (ops.Runner, error) {
		return Read(ctx, e, facts.Lease, cluster, r.Pool).Result()
	})
	return ops.ReadingOf(runner, e.Route(cluster.ID).Advise(cluster, err))
}

// Doctor checks the login and its rights, on the named cluster or else on each one.
func (e *Engine) Doctor(ctx context.Context, reference string) ([]doctor.Probe, error) {
	return doctor.Doctor{
		Azure: e.opts.Azure, Finder: e.Finder, Facts: e.facts, Connections: e.connections, Routes: e.opts.Routes, Identity: e.opts.Identity,
	}.Run(ctx, reference)
}

// Diagnose says why a pool, or with an empty name any pool, does not grow. progress is as for Plan.
func (e *Engine) Diagnose(ctx context.Context, id ops.ClusterID, pool string, progress func(diagnose.Diagnosis)) (diagnose.Diagnosis, error) {
	cluster, err := e.Read(ctx, id)
	if err == nil && cluster.Partial {
		cluster.Pools, err = e.pools(ctx, id)
	}
	if err != nil {
		return diagnose.Diagnosis{}, err
	}
	e.watcher.Observe(cluster)
	return gather.Evaluate(ctx, e.facts, facts.Request{Cluster: cluster}, func(set *facts.Set) (diagnose.Diagnosis, error) { return diagnose.Run(set, pool) }, progress)
}

// SizeOptions lists the region's VM sizes for a pool; pool may be empty. progress is as for Plan: the sizes come
// first, then the quota left and the nodes needed. The reading's time is the age of the catalogue.
func (e *Engine) SizeOptions(ctx context.Context, cluster ops.Cluster, pool string, progress func(ops.Reading[[]ops.SizeOption])) ops.Reading[[]ops.SizeOption] {
	model, exists := cluster.Pool(pool)
	var demand *fit.Demand
	needed := map[string]int{}
	options, err := gather.Evaluate(ctx, e.facts, facts.Request{Cluster: cluster}, func(set *facts.Set) (ops.Reading[[]ops.SizeOption], error) {
		sizes, quotas := facts.Sizes.Get(set), facts.Quotas.Get(set)
		if exists && demand == nil && facts.Kubernetes.Get(set).Known() {
			demand = fit.DemandOf(facts.Kubernetes.Get(set).Value, cluster, model.Name)
		}
		options := ops.Reading[[]ops.SizeOption]{At: sizes.At}
		if sizes.Err != nil {
			return options, sizes.Err
		}
		for _, size := range sizes.Value {
			option := ops.SizeOption{Size: size, QuotaLeft: -1, NodesNeeded: -1}
			if quota, found := quotas.Value.Tightest(size, model.Spot); found {
				option.QuotaLeft = quota.Free()
			}
			if demand != nil && ctx.Err() == nil {
				if _, done := needed[size.Name]; !done {
					needed[size.Name] = demand.Nodes(model, size)
				}
				option.NodesNeeded = needed[size.Name]
			}
			options.Value = append(options.Value, option)
		}
		return options, nil
	}, func(options ops.Reading[[]ops.SizeOption]) {
		if progress != nil && options.Known() {
			progress(options)
		}
	})
	options.Err = errs.From(err)
	return options
}
