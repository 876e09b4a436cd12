package engine

import (
	"context"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/facts"
	"akspool/ops/fit"
	"akspool/ops/gather"
	"akspool/ops/sizing"
)

// SizeOptions lists the region's VM sizes for a pool; pool may be empty. progress is as for Plan: the sizes come
// first, then the quota left and the nodes needed, and with them the comparable sizes.
// The reading's time is the age of the catalogue.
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
			option := ops.SizeOption{Size: size, QuotaLeft: quotas.Value.Room(size, model.Spot), NodesNeeded: -1}
			if demand != nil && ctx.Err() == nil {
				if _, done := needed[size.Name]; !done {
					needed[size.Name] = demand.Nodes(model, size)
				}
				option.NodesNeeded = needed[size.Name]
			}
			options.Value = append(options.Value, option)
		}
		if current, listed := sizes.Value.Find(model.Size); listed {
			sizing.Need{Pool: model, Size: current}.Rank(options.Value, quotas.Value)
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
