package engine

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"akspool/ops"
	"akspool/ops/facts"
	"akspool/ops/seq"
	"akspool/ops/sizing"
	"akspool/ops/watch"
)

// parallelRegions limits the catalogues, of some megabytes each, that are read at once.
const parallelRegions = 6

// Quotas reads the quotas of each subscription and region in which there are clusters. These must be all the clusters there.
func (e *Engine) Quotas(ctx context.Context, clusters []*ops.Cluster) []sizing.Region {
	groups := seq.Group(clusters, placeOf)
	regions := make([]sizing.Region, len(groups))
	var reading errgroup.Group
	reading.SetLimit(parallelRegions)
	for i, sharing := range groups {
		reading.Go(func() error {
			regions[i] = e.region(ctx, sharing, sizing.Region{})
			return nil
		})
	}
	_ = reading.Wait() // each region has its own error
	return regions
}

// QuotasOf reads the quotas that a cluster counts against, and the other clusters that share them.
func (e *Engine) QuotasOf(ctx context.Context, cluster ops.Cluster) sizing.Region {
	listed := watch.List(ctx, e.opts.Azure, ops.Directory{Subscriptions: []ops.Subscription{{ID: cluster.ID.Subscription, Name: cluster.SubscriptionName}}})
	sharing := seq.Filter(listed.Clusters, func(c *ops.Cluster) bool { return placeOf(c) == placeOf(&cluster) })
	if !slices.ContainsFunc(sharing, func(c *ops.Cluster) bool { return c.ID.Is(cluster.ID) }) {
		sharing = append(sharing, &cluster)
	}
	var region sizing.Region
	if failures := listed.Failures(); len(failures) > 0 {
		region.Doubt = failures[0].Err
	}
	return e.region(ctx, sharing, region)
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
