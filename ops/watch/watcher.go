package watch

import (
	"context"
	"slices"
	"sync"
	"time"

	"akspool/ops"
)

// Options set a watcher up.
type Options struct {
	Source        Source
	Subscriptions func(ctx context.Context, early func(ops.Directory)) (ops.Directory, error)
	Refresh       time.Duration // of what is on screen; 0 for the default
	Changed       func()        // must not block
	Cache         Cache
}

// Watcher is the live fleet. Only Recall and Run wait for I/O.
type Watcher struct {
	lister
	opts Options

	recalled sync.Once
	cacheKey string // empty unless the fleet is cached

	mu   sync.Mutex
	view view
	// listedOften holds the subscriptions, in lower case, whose list is short enough to keep the screen fresh.
	listedOften sync.Map
}

// view is what the operator is looking at.
type view struct {
	focus     ops.ClusterID
	rows      []ops.ClusterID
	refreshes int
	replaced  chan struct{}
}

// New makes a watcher that is not running yet.
func New(opts Options) *Watcher {
	return &Watcher{lister: newLister(opts.Source, opts.Changed), opts: opts, view: view{replaced: make(chan struct{})}}
}

// Fleet is the same pointer for as long as nothing changes.
func (w *Watcher) Fleet() *ops.Fleet { return w.store.snapshot() }

// Cluster is one row of the fleet, or nil.
func (w *Watcher) Cluster(id ops.ClusterID) *ops.Cluster { return w.store.cluster(id) }

// Observe stores a cluster that another part of akspool has read.
func (w *Watcher) Observe(cluster ops.Cluster) { w.store.put([]ops.Cluster{cluster}) }

// Focus names the cluster that is open. The zero ID means the list.
func (w *Watcher) Focus(id ops.ClusterID) { w.changeView(func(v *view) { v.focus = id }) }

// Focused is the cluster that is open.
func (w *Watcher) Focused() ops.ClusterID { return w.current().focus }

// Refresh reads everything again, as soon as Azure's limits allow.
func (w *Watcher) Refresh() { w.changeView(func(v *view) { v.refreshes++ }) }

// OnScreen names the rows of the list that are visible. It takes effect with their next round.
func (w *Watcher) OnScreen(ids []ops.ClusterID) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.view.rows = slices.Clone(ids)
}

func (w *Watcher) current() view {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.view
}

func (w *Watcher) changeView(change func(*view)) {
	w.mu.Lock()
	change(&w.view)
	close(w.view.replaced)
	w.view.replaced = make(chan struct{})
	w.mu.Unlock()
	w.opts.Changed()
}

// Run keeps the fleet fresh, and returns once ctx and all its requests have ended.
func (w *Watcher) Run(ctx context.Context) {
	var loops sync.WaitGroup
	loops.Go(func() { w.followSubscriptions(ctx) })
	loops.Go(func() { w.followFocus(ctx) })
	loops.Go(func() { w.followRows(ctx) })
	loops.Go(func() { w.keepCache(ctx) })
	loops.Wait()
}

// Start runs a loop until ctx ends or stop is called, which waits for it.
func Start(ctx context.Context, loop func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	running.Go(func() { loop(ctx) })
	return func() {
		cancel()
		running.Wait()
	}
}
