package watch

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/seq"
)

// followSubscriptions starts a tenant's lists anew whenever it gains or loses a subscription.
func (w *Watcher) followSubscriptions(ctx context.Context) {
	running := map[string]func(){} // how to stop each tenant's lists, by its subscriptions
	defer func() {
		for _, stop := range running {
			stop()
		}
	}()
	follow := func(directory ops.Directory) {
		tenants := map[string][]ops.Subscription{}
		for _, subscriptions := range ByTenant(directory.Subscriptions) {
			tenants[strings.Join(Enabled(subscriptions), " ")] = subscriptions
		}
		for key, stop := range running {
			if tenants[key] == nil {
				stop()
				delete(running, key)
			}
		}
		w.store.setSubscriptions(directory, nil)
		for key, subscriptions := range tenants {
			if running[key] == nil {
				running[key] = Start(ctx, func(ctx context.Context) { w.followLists(ctx, subscriptions) })
			}
		}
	}
	early := func(first ops.Directory) {
		if !w.Fleet().Listed { // later it would take the other tenants off the screen
			follow(first)
		}
	}
	w.repeat(ctx, func() time.Duration { return subscriptionsEvery }, func() error {
		directory, err := w.opts.Subscriptions(ctx, early)
		switch {
		case ctx.Err() != nil:
			return nil
		case err != nil:
			w.store.setSubscriptions(directory, err)
		default:
			follow(directory)
		}
		return err
	})
}

// followLists takes the subscriptions of one tenant.
func (w *Watcher) followLists(ctx context.Context, subscriptions []ops.Subscription) {
	for _, s := range subscriptions {
		w.listedOften.Delete(strings.ToLower(s.ID))
	}
	small := len(subscriptions) < GraphFrom
	if !small {
		w.followGraph(ctx, Enabled(subscriptions))
	}
	var lists sync.WaitGroup
	for _, s := range subscriptions {
		lists.Go(func() { w.followList(ctx, s, small) })
	}
	lists.Wait()
}

// followGraph returns once Resource Graph fails, unless it has served before and the fault may pass.
func (w *Watcher) followGraph(ctx context.Context, subscriptions []string) {
	ctx, giveUp := context.WithCancel(ctx)
	var checks sync.WaitGroup
	defer checks.Wait()
	defer giveUp()
	var cost time.Duration
	w.repeat(ctx, func() time.Duration { return max(cost, backgroundEvery) }, func() error {
		began := time.Now()
		requests, err := w.query(ctx, subscriptions)
		switch {
		case err == nil:
			if cost == 0 {
				checks.Go(func() { w.listAll(ctx, w.store.withoutClusters(subscriptions)) })
			}
			cost = time.Duration(requests) * perGraphRequest
		case cost > 0 && ctx.Err() == nil && (errs.Is(err, errs.Transient) || errs.Is(err, errs.SignIn)):
			w.store.finishListing(subscriptions, began, true, err)
		default:
			giveUp()
		}
		return err
	})
}

// followList reads one subscription. A list of many pages is read less often, so that the request rate stays the same.
func (w *Watcher) followList(ctx context.Context, subscription ops.Subscription, smallEstate bool) {
	var cost time.Duration
	interval := func() time.Duration {
		if smallEstate && w.Focused().IsZero() {
			return max(cost, w.screenEvery())
		}
		return max(cost, w.screenEvery(), backgroundEvery)
	}
	w.repeat(ctx, interval, func() error {
		requests, err := w.list(ctx, subscription.ID)
		if subscription.OutOfReach(err) {
			// Each try starts az, and many logins have a tenant that they left long ago.
			return &errs.Error{Kind: errs.Forbidden}
		}
		if err == nil {
			cost = time.Duration(requests) * perListRequest
			w.listedOften.Store(strings.ToLower(subscription.ID), smallEstate && cost <= w.screenEvery())
		}
		return err
	})
}

func (w *Watcher) screenEvery() time.Duration { return max(w.opts.Refresh, screenEvery) }

// followFocus reads the open cluster, which has its own request limit in AKS.
func (w *Watcher) followFocus(ctx context.Context) {
	for ctx.Err() == nil {
		view, stop := w.current(), func() {}
		id := view.focus
		if !id.IsZero() {
			stop = Start(ctx, func(ctx context.Context) { w.followCluster(ctx, id) })
		}
		for ; view.focus.Is(id) && ctx.Err() == nil; view = w.current() {
			select {
			case <-view.replaced:
			case <-ctx.Done():
			}
		}
		stop()
	}
}

func (w *Watcher) followCluster(ctx context.Context, id ops.ClusterID) {
	failing := false
	w.repeat(ctx, func() time.Duration { return cmp.Or(w.opts.Refresh, focusEvery) }, func() error {
		err := w.reread(ctx, id)
		if ctx.Err() == nil && (err != nil || failing) {
			w.store.setError(id.Subscription, err)
		}
		failing = err != nil
		return err
	})
}

// followRows reads the visible clusters one by one, if their list is too long or lags too much to keep them fresh.
func (w *Watcher) followRows(ctx context.Context) {
	w.repeat(ctx, w.screenEvery, func() error {
		var mu sync.Mutex
		var worst *errs.Error
		var reads errgroup.Group
		reads.SetLimit(16)
		for _, id := range w.staleRows() {
			reads.Go(func() error {
				failure := errs.From(w.reread(ctx, id))
				mu.Lock()
				defer mu.Unlock()
				if failure != nil && failure.Kind == errs.Transient && (worst == nil || failure.RetryAfter > worst.RetryAfter) {
					worst = failure
				}
				return nil
			})
		}
		if _ = reads.Wait(); worst != nil {
			return worst
		}
		return nil
	})
}

// staleRows are the visible rows that no list keeps fresh, the oldest first. A cached row waits for its list.
func (w *Watcher) staleRows() []ops.ClusterID {
	view := w.current()
	if !view.focus.IsZero() {
		return nil
	}
	var rows []*ops.Cluster
	for _, id := range view.rows {
		quick, _ := w.listedOften.Load(strings.ToLower(id.Subscription))
		if c := w.Cluster(id); c != nil && !c.Cached && quick != true {
			rows = append(rows, c)
		}
	}
	slices.SortStableFunc(rows, func(a, b *ops.Cluster) int { return a.ReadAt.Compare(b.ReadAt) })
	return seq.Map(rows[:min(len(rows), rowsPerRound)], func(c *ops.Cluster) ops.ClusterID { return c.ID })
}

func (w *Watcher) reread(ctx context.Context, id ops.ClusterID) error {
	cluster, err := Within(ctx, Timeout, "cluster "+id.Name, func(ctx context.Context) (ops.Cluster, error) {
		return w.source.Cluster(ctx, id)
	})
	switch {
	case err == nil:
		w.Observe(cluster)
	case errs.Is(err, errs.NotFound):
		w.store.remove(id)
		return nil
	}
	return err
}
