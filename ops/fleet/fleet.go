// Package fleet lists the clusters that a login can see, and finds the one that a name stands for.
package fleet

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

// Finder is safe for concurrent use.
type Finder struct {
	// Warn hears of the tenants that a search had to leave out. It may be replaced before the first search.
	Warn func(string)

	azure  watch.Source
	wanted []string
	names  sync.Map // of subscriptions, by lower-case ID
}

// NewFinder looks in the wanted subscriptions, or in all if none is named.
func NewFinder(azure watch.Source, wanted []string) *Finder {
	return &Finder{Warn: func(string) {}, azure: azure, wanted: wanted}
}

// Fleet lists every cluster once. Subscriptions that failed are in the result, not in the error.
func (f *Finder) Fleet(ctx context.Context) (*ops.Fleet, error) {
	directory, err := f.Subscriptions(ctx, nil)
	if err != nil {
		return nil, err
	}
	fleet := watch.List(ctx, f.azure, directory)
	return fleet, ctx.Err()
}

// Subscriptions lists those that the finder looks in. early is as for watch.Subscriptions.
func (f *Finder) Subscriptions(ctx context.Context, early func(ops.Directory)) (ops.Directory, error) {
	directory, err := watch.Subscriptions(ctx, f.azure, f.wanted, early)
	f.remember(directory.Subscriptions)
	return directory, err
}

func (f *Finder) remember(subscriptions []ops.Subscription) {
	for _, s := range subscriptions {
		f.names.Store(strings.ToLower(s.ID), s.Name)
	}
}

func (f *Finder) subscriptionName(ctx context.Context, id string) string {
	key := strings.ToLower(id)
	if _, known := f.names.Load(key); !known {
		ctx, cancel := context.WithTimeout(ctx, nameTimeout)
		defer cancel()
		directory, _ := f.azure.Directory(ctx, []string{id}, f.remember)
		f.remember(directory.Subscriptions)
	}
	if name, known := f.names.Load(key); known {
		return name.(string)
	}
	return id
}

// Read gets a cluster from AKS itself, in one round trip.
func (f *Finder) Read(ctx context.Context, id ops.ClusterID) (ops.Cluster, error) {
	var name string
	var naming sync.WaitGroup
	naming.Go(func() { name = f.subscriptionName(ctx, id.Subscription) })
	cluster, err := watch.Within(ctx, watch.Timeout, "cluster "+id.Name, func(ctx context.Context) (ops.Cluster, error) {
		return f.azure.Cluster(ctx, id)
	})
	naming.Wait()
	cluster.SubscriptionName = name
	return cluster, err
}
