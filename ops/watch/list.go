package watch

import (
	"context"
	"sync"
	"time"

	"akspool/ops"
)

// graphTimeout is how long Resource Graph may take over its first page before plain lists take over.
const graphTimeout = 5 * time.Second

// lister reads lists of clusters into a store.
type lister struct {
	source Source
	store  *store
	slots  chan struct{}
}

func newLister(source Source, changed func()) lister {
	return lister{source: source, store: newStore(changed), slots: make(chan struct{}, parallelLists)}
}

// List reads every cluster of the subscriptions once. Those that fail say so in the result.
func List(ctx context.Context, source Source, directory ops.Directory) *ops.Fleet {
	l := newLister(source, func() {})
	l.store.setSubscriptions(directory, nil)
	var tenants sync.WaitGroup
	for _, subscriptions := range ByTenant(directory.Subscriptions) {
		tenants.Go(func() {
			ids := Enabled(subscriptions)
			if len(ids) >= GraphFrom {
				if _, err := l.query(ctx, ids); err == nil {
					ids = l.store.withoutClusters(ids)
				}
			}
			l.listAll(ctx, ids)
		})
	}
	tenants.Wait()
	return l.store.snapshot()
}

func (l lister) listAll(ctx context.Context, subscriptions []string) {
	var lists sync.WaitGroup
	for _, id := range subscriptions {
		lists.Go(func() { _, _ = l.list(ctx, id) }) // the store has the error
	}
	lists.Wait()
}

func (l lister) list(ctx context.Context, subscription string) (requests int, err error) {
	l.slots <- struct{}{}
	defer func() { <-l.slots }()
	began := time.Now()
	requests, err = paged(ctx, func(ctx context.Context, page func([]ops.Cluster)) error {
		return l.source.Clusters(ctx, subscription, page)
	}, l.store.put)
	if ctx.Err() == nil {
		l.store.finishListing([]string{subscription}, began, false, err)
	}
	return requests, err
}

// query lists many subscriptions through Resource Graph. A failure is not recorded, as plain lists may still work.
// Resource Graph shows a forbidden subscription as empty, and only a plain list can tell the two apart.
func (l lister) query(ctx context.Context, subscriptions []string) (requests int, err error) {
	began := time.Now()
	requests, err = Query(ctx, l.source, subscriptions, "", l.store.put)
	if err == nil {
		l.store.finishListing(subscriptions, began, true, nil)
	}
	return requests, err
}

// Query asks Resource Graph, and gives up early on a slow one, since plain lists can answer instead.
func Query(ctx context.Context, source Source, subscriptions []string, name string, page func([]ops.Cluster)) (requests int, err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	first := time.AfterFunc(graphTimeout, cancel)
	defer first.Stop()
	return paged(ctx, func(ctx context.Context, page func([]ops.Cluster)) error {
		return source.GraphClusters(ctx, subscriptions, name, page)
	}, func(clusters []ops.Cluster) {
		first.Stop()
		page(clusters)
	})
}
