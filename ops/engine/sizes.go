package engine

import (
	"context"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/fit"
)

// SizeOptions lists the region's VM sizes for a pool; pool may be empty. progress is as for Plan: the sizes come
// first, then the quota left and the nodes needed. The reading's time is the age of the catalogue.
func (e *Engine) SizeOptions(ctx context.Context, cluster ops.Cluster, pool string, progress func(ops.Reading[[]ops.SizeOption])) ops.Reading[[]ops.SizeOption] {
	g := e.gather(ctx, cluster)
	g.sizes("")
	g.quotas()
	model, exists := cluster.Pool(pool)
	var demand *fit.Demand
	if exists {
		g.kube(func(kube *ops.Kube) { demand = fit.DemandOf(kube, cluster, model.Name) })
	}
	needed := map[string]int{}
	options, err := conclude(g, func(facts ops.Facts) (ops.Reading[[]ops.SizeOption], error) {
		options := ops.Reading[[]ops.SizeOption]{At: facts.Sizes.At}
		if facts.Sizes.Err != nil {
			return options, facts.Sizes.Err
		}
		for _, size := range facts.Sizes.Value {
			option := ops.SizeOption{Size: size, QuotaLeft: -1, NodesNeeded: -1}
			if quota, found := facts.Quotas.Value.Tightest(size, model.Spot); found {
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
