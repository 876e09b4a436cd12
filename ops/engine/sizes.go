package engine

import (
	"context"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/facts"
	"akspool/ops/fit"
	"akspool/ops/gather"
)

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
