// Package engine is the one door between the user interfaces and the outside world. It gathers facts for plans,
// enforces read-only mode, refuses stale plans, runs operations and keeps their history.
package engine

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"akspool/ops"
	"akspool/ops/watch"
)

// Azure is all that the engine needs of Azure.
type Azure interface {
	AzureReader
	AzureWriter
}

// Options wire an engine up.
type Options struct {
	Azure Azure
	// Connect opens a cluster's Kubernetes API.
	Connect func(ctx context.Context, cluster ops.Cluster) (Kube, error)
	// ReadLease reads one Lease of a cluster, without such a connection.
	ReadLease func(ctx context.Context, cluster ops.Cluster, name string) (ops.Runner, error)

	Subscriptions []string // default: all
	ReadOnly      bool
	// Patterns of clusters that take no write, or only after their name is typed.
	ReadOnlyClusters, ProtectedClusters []string
	Drain                               ops.DrainOptions // defaults for what a change leaves zero

	Refresh  time.Duration // of what is on screen; 0 for the default
	Poll     time.Duration // of operations and gates; 0 for the default
	StateDir string        // history and locks; empty keeps none
	CacheDir string        // the size catalogue; empty keeps none
	Log      *slog.Logger
}

// Engine is safe for concurrent use. Methods without a context never wait for I/O.
type Engine struct {
	opts        Options
	runs        runs
	connections connections
	catalogues  catalogues
	names       sync.Map // of subscriptions, by lower-case ID

	watcher *watch.Watcher
	dirty   chan struct{} // holds a token while the last snapshot is out of date
	watchMu sync.Mutex
	unwatch func()
}

// New makes an engine. It does no I/O.
func New(opts Options) *Engine {
	if opts.Log == nil {
		opts.Log = slog.New(slog.DiscardHandler)
	}
	e := &Engine{opts: opts, dirty: make(chan struct{}, 1), unwatch: func() {}}
	e.watcher = watch.New(watch.Options{Source: opts.Azure, Subscriptions: e.subscriptions, Refresh: opts.Refresh, Changed: e.publish})
	return e
}

// Close pauses the runs, waits for them, and ends all watching.
func (e *Engine) Close() {
	e.stopRuns()
	e.watchMu.Lock()
	e.unwatch()
	e.watchMu.Unlock()
	e.connections.close()
}
