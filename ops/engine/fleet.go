package engine

import (
	"context"
	"strings"
	"sync"
	"time"

	"akspool/ops"
	"akspool/ops/watch"
)

// nameTimeout is short because a subscription's ID can stand in for its name.
const nameTimeout = 3 * time.Second

// Fleet lists every cluster once. Subscriptions that failed are in the result, not in the error.
func (e *Engine) Fleet(ctx context.Context) (*ops.Fleet, error) {
	subscriptions, err := e.subscriptions(ctx)
	if err != nil {
		return nil, err
	}
	fleet := watch.List(ctx, e.opts.Azure, subscriptions)
	return fleet, ctx.Err()
}

func (e *Engine) subscriptions(ctx context.Context) ([]ops.Subscription, error) {
	subscriptions, err := watch.Subscriptions(ctx, e.opts.Azure, e.opts.Subscriptions)
	e.remember(subscriptions)
	return subscriptions, err
}

func (e *Engine) remember(subscriptions []ops.Subscription) {
	for _, s := range subscriptions {
		e.names.Store(strings.ToLower(s.ID), s.Name)
	}
}

func (e *Engine) subscriptionName(ctx context.Context, id string) string {
	key := strings.ToLower(id)
	if _, known := e.names.Load(key); !known {
		all, _ := watch.Within(ctx, nameTimeout, "the subscription's name", e.opts.Azure.Subscriptions)
		e.remember(all)
	}
	if name, known := e.names.Load(key); known {
		return name.(string)
	}
	return id
}

// read gets a cluster from AKS itself, in one round trip.
func (e *Engine) read(ctx context.Context, id ops.ClusterID) (ops.Cluster, error) {
	var name string
	var naming sync.WaitGroup
	naming.Go(func() { name = e.subscriptionName(ctx, id.Subscription) })
	cluster, err := watch.Within(ctx, watch.Timeout, "cluster "+id.Name, func(ctx context.Context) (ops.Cluster, error) {
		return e.opts.Azure.Cluster(ctx, id)
	})
	naming.Wait()
	cluster.SubscriptionName = name
	return cluster, err
}

// Upgrades lists what a pool can be upgraded to.
func (e *Engine) Upgrades(ctx context.Context, id ops.ClusterID, pool string) (ops.Upgrades, error) {
	return watch.Within(ctx, sourcePatience, "the list of upgrades", func(ctx context.Context) (ops.Upgrades, error) {
		return e.opts.Azure.Upgrades(ctx, id, pool)
	})
}

// Machines lists a pool's VMs, including those that never joined.
func (e *Engine) Machines(ctx context.Context, id ops.ClusterID, pool string) ([]ops.Machine, error) {
	return watch.Within(ctx, sourcePatience, "the list of machines", func(ctx context.Context) ([]ops.Machine, error) {
		return e.opts.Azure.Machines(ctx, id, pool)
	})
}
