package engine

import (
	"context"
	"slices"

	"akspool/ops"
	"akspool/ops/diagnose"
	"akspool/ops/seq"
)

// suspectPools bounds the lists of machines that one diagnosis takes from the subscription's shared allowance.
const suspectPools = 6

// Diagnose says why a pool, or with an empty name any pool, does not grow. progress is as for Plan.
func (e *Engine) Diagnose(ctx context.Context, id ops.ClusterID, pool string, progress func(diagnose.Diagnosis)) (diagnose.Diagnosis, error) {
	cluster, err := e.read(ctx, id)
	if err == nil && cluster.Partial {
		cluster.Pools, err = e.pools(ctx, id)
	}
	if err != nil {
		return diagnose.Diagnosis{}, err
	}
	e.touched(cluster)
	pools := cluster.Pools
	if pool != "" {
		asked, err := cluster.FindPool(pool)
		if err != nil {
			return diagnose.Diagnosis{}, err
		}
		pool, pools = asked.Name, []ops.Pool{asked}
	}
	g := e.gather(ctx, cluster)
	if !cluster.Stopped {
		g.evidence(pools)
	}
	return conclude(g, func(facts ops.Facts) (diagnose.Diagnosis, error) { return diagnose.Run(facts, pool), nil }, progress)
}

func (g *gathering) evidence(pools []ops.Pool) {
	e, cluster := g.engine, g.facts.Cluster
	g.sizes("")
	g.quotas()
	g.runners()
	for _, id := range subnetsOf(pools) {
		g.subnet(id)
	}
	fetch(g, "the activity log", into(&g.facts.Activity), func(ctx context.Context) ([]ops.Activity, error) {
		return e.opts.Azure.Activity(ctx, cluster)
	})
	fetch(g, "the events", into(&g.facts.Events), func(ctx context.Context) ([]ops.KubeEvent, error) {
		return withKube(ctx, e, cluster, Kube.Events)
	})
	fetch(g, "the autoscaler's status", into(&g.facts.AutoscalerStatus), func(ctx context.Context) (string, error) {
		return withKube(ctx, e, cluster, Kube.AutoscalerStatus)
	})
	// Machines say something only beside their nodes.
	g.kube(func(kube *ops.Kube) {
		for _, p := range pools {
			if len(g.facts.Machines) < suspectPools && (len(pools) == 1 || seq.Count(kube.NodesOf(p.Name), isReady) != p.Count || p.State.Broken()) {
				g.machines(p.Name)
			}
		}
	})
	// The copy of a pool inside its cluster may lack the cause of its failure.
	if slices.ContainsFunc(pools, func(p ops.Pool) bool { return p.State == ops.Failed && p.LastError() == nil }) {
		fetch(g, "the list of pools", func(r ops.Reading[[]ops.Pool]) {
			if r.Known() {
				g.facts.Cluster.Pools = r.Value
			}
		}, func(ctx context.Context) ([]ops.Pool, error) { return e.opts.Azure.Pools(ctx, cluster.ID) })
	}
}
