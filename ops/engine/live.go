package engine

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/pace"
	"akspool/ops/watch"
)

const (
	// snapshotGap folds a burst of changes into one snapshot.
	snapshotGap = 30 * time.Millisecond
	// reconnectAfter is the wait before another try at a connection that could not even be set up.
	reconnectAfter = 30 * time.Second
)

// Watch starts live refreshing. The channel holds only the newest snapshot, and closes when ctx ends or Watch is
// called again. The first snapshot waits for no reply, and has the last known fleet.
func (e *Engine) Watch(ctx context.Context) <-chan *ops.Snapshot {
	e.watchMu.Lock()
	defer e.watchMu.Unlock()
	e.unwatch()
	e.watcher.Recall()
	snapshots := make(chan *ops.Snapshot, 1)
	e.unwatch = watch.Start(ctx, func(ctx context.Context) {
		defer close(snapshots)
		defer watch.Start(ctx, e.watcher.Run)()
		defer watch.Start(ctx, e.survey.Run)()
		e.send(ctx, snapshots)
	})
	return snapshots
}

// Focus names the cluster that is open on screen, which is refreshed often and watched in Kubernetes.
// The zero ID means the list of clusters.
func (e *Engine) Focus(id ops.ClusterID) { e.watcher.Focus(id) }

// OnScreen names the clusters whose rows are visible. They stay fresh even in a fleet too large to list often.
func (e *Engine) OnScreen(ids []ops.ClusterID) {
	e.watcher.OnScreen(ids)
	e.survey.OnScreen(ids)
}

// Refresh asks for what is on screen to be read again now.
func (e *Engine) Refresh() {
	e.watcher.Refresh()
	e.survey.Refresh()
	e.reprice.Store(true)
	e.publish()
}

func (e *Engine) publish() { signal(e.dirty) }

// signal leaves a token in a channel, unless one is there.
func signal(tokens chan struct{}) {
	select {
	case tokens <- struct{}{}:
	default:
	}
}

func (e *Engine) send(ctx context.Context, snapshots chan *ops.Snapshot) {
	open := &openCluster{stop: func() {}}
	defer func() { open.stop() }()
	prices := e.newLivePrices()
	defer prices.readers.Wait()
	for {
		snapshot := &ops.Snapshot{Fleet: e.watcher.Fleet(), Focus: e.watcher.Focused(), Signs: e.survey.Signs(), Runs: e.Runs()}
		cluster := e.watcher.Cluster(snapshot.Focus)
		snapshot.Prices = prices.follow(ctx, snapshot.Fleet, cluster, e.reprice.Swap(false))
		if cluster != nil && cluster.Cached { // Kubernetes waits for Azure's answer
			cluster, snapshot.Kube.Err = nil, snapshot.Fleet.RefreshFailure(cluster.ID)
		}
		open = e.reopen(ctx, open, cluster)
		if reading := open.reading.Load(); reading != nil {
			snapshot.Kube = *reading
		}
		e.survey.Follow(snapshot)
		select {
		case <-snapshots:
		default:
		}
		snapshots <- snapshot

		var tick <-chan time.Time // a run's estimate moves with the clock
		if slices.ContainsFunc(snapshot.Runs, func(r ops.Run) bool { return r.State == ops.RunActive }) {
			tick = time.After(time.Second)
		}
		gap := time.After(snapshotGap)
		select {
		case <-e.dirty:
		case <-tick:
		case <-ctx.Done():
		}
		select {
		case <-gap:
		case <-ctx.Done():
			return
		}
	}
}

// openCluster is the Kubernetes side of the cluster in focus.
type openCluster struct {
	id      ops.ClusterID
	stopped bool
	reading atomic.Pointer[ops.Reading[*ops.Kube]]
	stop    func()
}

// reopen restarts the watch when the focus has moved, or the cluster has stopped or started.
func (e *Engine) reopen(ctx context.Context, open *openCluster, cluster *ops.Cluster) *openCluster {
	next := &openCluster{stop: func() {}}
	if cluster != nil {
		next.id, next.stopped = cluster.ID, cluster.Stopped
	}
	if next.id.Is(open.id) && next.stopped == open.stopped {
		return open
	}
	open.stop()
	if cluster != nil {
		next.stop = watch.Start(ctx, func(ctx context.Context) {
			e.followKube(ctx, *cluster, func(reading ops.Reading[*ops.Kube]) {
				next.reading.Store(&reading)
				e.publish()
			})
		})
	}
	return next
}

func (e *Engine) followKube(ctx context.Context, cluster ops.Cluster, show func(ops.Reading[*ops.Kube])) {
	kube, release, err := e.connections.Open(ctx, cluster)
	for ; err != nil; kube, release, err = e.connections.Open(ctx, cluster) {
		show(ops.Reading[*ops.Kube]{Err: errs.From(err)})
		if !pace.Sleep(ctx, reconnectAfter) {
			return
		}
	}
	defer release()
	for {
		reading, changed := kube.View()
		show(reading)
		select {
		case <-changed:
		case <-ctx.Done():
			return
		}
	}
}
