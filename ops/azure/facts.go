package azure

import (
	"context"

	"akspool/ops"
	"akspool/ops/facts"
	"akspool/ops/gather"
)

var providers []func(*Client, *gather.Gatherer)

// provide makes a function the reader of a source. It is called from the init of the reader's own file.
func provide[V any](source *facts.Source[V], read func(*Client, context.Context, facts.Request) (V, error)) {
	providers = append(providers, func(c *Client, g *gather.Gatherer) {
		gather.Provide(g, source, func(ctx context.Context, r facts.Request) (V, error) { return read(c, ctx, r) })
	})
}

// ProvideFacts gives a gatherer the readers of all sources in Azure.
func (c *Client) ProvideFacts(g *gather.Gatherer) {
	for _, provide := range providers {
		provide(c, g)
	}
}

func init() {
	provide(facts.Pools, func(c *Client, ctx context.Context, r facts.Request) ([]ops.Pool, error) {
		return c.Pools(ctx, r.Cluster.ID)
	})
	provide(facts.Machines, func(c *Client, ctx context.Context, r facts.Request) ([]ops.Machine, error) {
		return c.Machines(ctx, r.Cluster.ID, r.Key)
	})
	provide(facts.Upgrades, func(c *Client, ctx context.Context, r facts.Request) (ops.Upgrades, error) {
		return c.Upgrades(ctx, r.Cluster.ID, r.Key)
	})
	provide(facts.Sizes, func(c *Client, ctx context.Context, r facts.Request) (ops.Sizes, error) {
		return c.Sizes(ctx, r.Cluster.ID.Subscription, r.Cluster.Location)
	})
	provide(facts.Quotas, func(c *Client, ctx context.Context, r facts.Request) (ops.Quotas, error) {
		return c.Quotas(ctx, r.Cluster.ID.Subscription, r.Cluster.Location)
	})
	provide(facts.Subnets, func(c *Client, ctx context.Context, r facts.Request) (ops.SubnetUsage, error) {
		return c.Subnet(ctx, r.Cluster, r.Key)
	})
	provide(facts.Activity, func(c *Client, ctx context.Context, r facts.Request) ([]ops.Activity, error) {
		return c.Activity(ctx, r.Cluster)
	})
}
