package engine

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/facts"
	"akspool/ops/seq"
	"akspool/ops/sizing"
	"akspool/ops/watch"
)

// parallelRegions limits the catalogues, of some megabytes each, that are read at once.
const parallelRegions = 6

// Quotas reads the quotas of each subscription and region in which there are clusters. These must be all the clusters there.
func (e *Engine) Quotas(ctx context.Context, clusters []*ops.Cluster) []sizing.Region {
	return seq.Parallel(seq.Group(clusters, placeOf), parallelRegions, func(sharing []*ops.Cluster) sizing.Region {
		return e.region(ctx, sharing, sizing.Region{})
	})
}

// QuotasOf reads the quotas that a cluster counts against, and the other clusters that share them.
func (e *Engine) QuotasOf(ctx context.Context, cluster ops.Cluster) sizing.Region {
	others, doubt := e.neighbours(ctx, cluster)
	sharing := append(others, &cluster)
	slices.SortStableFunc(sharing, func(a, b *ops.Cluster) int {
		return strings.Compare(strings.ToLower(a.ID.Name), strings.ToLower(b.ID.Name))
	})
	return e.region(ctx, sharing, sizing.Region{Doubt: doubt})
}

// neighbours are the other clusters of the same subscription and region, as far as they could be listed.
func (e *Engine) neighbours(ctx context.Context, cluster ops.Cluster) (others []*ops.Cluster, failure *errs.Error) {
	listed := watch.List(ctx, e.opts.Azure, ops.Directory{Subscriptions: []ops.Subscription{{ID: cluster.ID.Subscription, Name: cluster.SubscriptionName}}})
	if failures := listed.Failures(); len(failures) > 0 {
		failure = failures[0].Err
	}
	return seq.Filter(listed.Clusters, func(c *ops.Cluster) bool { return placeOf(c) == placeOf(&cluster) && !c.ID.Is(cluster.ID) }), failure
}

func placeOf(c *ops.Cluster) string { return strings.ToLower(c.ID.Subscription + "/" + c.Location) }

func (e *Engine) region(ctx context.Context, clusters []*ops.Cluster, r sizing.Region) sizing.Region {
	first := *clusters[0]
	r.Subscription, r.SubscriptionName, r.Name = first.ID.Subscription, first.SubscriptionName, first.Location
	quotas := Read(ctx, e, facts.Quotas, first, "")
	if r.At, r.Err = quotas.At, quotas.Err; r.Err == nil {
		sizes := Read(ctx, e, facts.Sizes, first, "")
		r.Doubt = cmp.Or(r.Doubt, sizes.Err)
		r.Count(quotas.Value, sizes.Value, clusters)
	}
	return r
}
