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

// followSubscriptions starts the lists anew whenever the login gains or loses a subscription.
func (w *Watcher) followSubscriptions(ctx context.Context) {
	var followed []string
	stop := func() {}
	defer func() { stop() }()
	w.repeat(ctx, func() time.Duration { return subscriptionsEvery }, func() error {
		subscriptions, err := w.opts.Subscriptions(ctx)
		if ctx.Err() != nil {
			return nil
		}
		ids := Enabled(subscriptions)
		differ := err == nil && !slices.Equal(ids, followed)
		if differ {
			stop()
		}
		w.store.setSubscriptions(subscriptions, err)
		if differ {
			followed, stop = ids, Start(ctx, func(ctx context.Context) { w.followLists(ctx, ids) })
		}
		return err
	})
}

func (w *Watcher) followLists(ctx context.Context, subscriptions []string) {
	w.listedOften.Clear()
	small := len(subscriptions) < GraphFrom
	if !small {
		w.followGraph(ctx, subscriptions)
	}
	var lists sync.WaitGroup
	for _, id := range subscriptions {
		lists.Go(func() { w.followList(ctx, id, small) })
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
func (w *Watcher) followList(ctx context.Context, subscription string, smallEstate bool) {
	var cost time.Duration
	interval := func() time.Duration {
		if smallEstate && w.Focused().IsZero() {
			return max(cost, w.screenEvery())
		}
		return max(cost, w.screenEvery(), backgroundEvery)
	}
	w.repeat(ctx, interval, func() error {
		requests, err := w.list(ctx, subscription)
		if err == nil {
			cost = time.Duration(requests) * perListRequest
			w.listedOften.Store(strings.ToLower(subscription), smallEstate && cost <= w.screenEvery())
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

// staleRows are the visible rows that no list keeps fresh, the oldest first.
func (w *Watcher) staleRows() []ops.ClusterID {
	view := w.current()
	if !view.focus.IsZero() {
		return nil
	}
	var rows []*ops.Cluster
	for _, id := range view.rows {
		quick, _ := w.listedOften.Load(strings.ToLower(id.Subscription))
		if c := w.Cluster(id); c != nil && quick != true {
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
