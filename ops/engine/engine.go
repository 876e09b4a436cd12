// Package engine is all that the user interfaces call. It reads the facts for plans, enforces read-only mode and
// protected clusters, refuses stale plans, and starts runs.
package engine

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"akspool/ops"
	"akspool/ops/audit"
	"akspool/ops/connect"
	"akspool/ops/doctor"
	"akspool/ops/facts"
	"akspool/ops/fleet"
	"akspool/ops/gather"
	"akspool/ops/pace"
	"akspool/ops/rollout/drive"
	"akspool/ops/run"
	"akspool/ops/survey"
	"akspool/ops/watch"
)

// Azure is all that the engine needs of Azure. Its errors are *errs.Error.
type Azure interface {
	doctor.Azure
	run.Azure
	ProvideFacts(*gather.Gatherer)
}

// Options must have Azure and Prices. A price list can be switched off, but not left out.
type Options struct {
	Azure  Azure
	Prices PriceList
	// Connect opens a cluster's Kubernetes API.
	Connect func(ctx context.Context, cluster ops.Cluster) (connect.Kube, error)
	// ReadLease reads one Lease of a cluster, without such a connection.
	ReadLease func(ctx context.Context, cluster ops.Cluster, name string) (ops.Runner, error)
	// Probe makes a client for the looks at a cluster's health.
	Probe func(ops.Cluster) (survey.Probe, error)
	// Routes are those that Connect takes. The engine only shows them.
	Routes ops.Routes
	// Identity says as whom Connect signs in through a kubeconfig. It is empty if Azure hands out the credentials.
	Identity func(ops.ClusterID) string
	// Self is the pod that no change may end.
	Self ops.Self

	Subscriptions []string // default: all
	ReadOnly      bool
	NoSurvey      bool // look in the background only at the health of the open cluster
	// Patterns of clusters that take no write, or only after their name is typed.
	ReadOnlyClusters, ProtectedClusters []string
	Drain                               ops.DrainOptions // defaults for what a change leaves zero
	Silences                            []audit.Silence

	Refresh  time.Duration // of what is on screen; 0 for the default
	Poll     time.Duration // of operations and gates; 0 for the default
	StateDir string        // history and locks; empty keeps none
	CacheDir string        // the size catalogue and the last known fleet; empty keeps none
	// FleetOwner keeps the last known fleets of logins apart: see watch.Cache. Nil keeps none.
	FleetOwner func() string
	Log        *slog.Logger
}

// Engine is safe for concurrent use. Methods without a context never wait for the network.
type Engine struct {
	*fleet.Finder
	opts        Options
	facts       *gather.Gatherer
	connections *connect.Connections
	limits      *pace.Limits
	runs        *run.Runs
	rollouts    *drive.Rollouts

	watcher *watch.Watcher
	survey  *survey.Survey
	dirty   chan struct{} // holds a token while the last snapshot is out of date
	reprice atomic.Bool   // the operator has asked for a refresh since the last snapshot
	watchMu sync.Mutex
	unwatch func()
}

// New makes an engine. It does no I/O.
func New(opts Options) *Engine {
	if opts.Log == nil {
		opts.Log = slog.New(slog.DiscardHandler)
	}
	e := &Engine{
		Finder: fleet.NewFinder(opts.Azure, opts.Subscriptions), opts: opts, facts: gather.New(opts.CacheDir, opts.Log),
		limits: &pace.Limits{Poll: opts.Poll}, connections: &connect.Connections{Dial: opts.Connect}, dirty: make(chan struct{}, 1), unwatch: func() {},
	}
	e.survey = survey.New(survey.Options{Dial: opts.Probe, Runner: e.runner, OpenOnly: opts.NoSurvey, Changed: e.publish, Log: opts.Log})
	e.watcher = watch.New(watch.Options{
		Source: opts.Azure, Subscriptions: e.Subscriptions, Refresh: opts.Refresh, Changed: e.publish,
		Cache: watch.Cache{Dir: opts.CacheDir, Owner: opts.FleetOwner, Log: opts.Log},
	})
	e.runs = &run.Runs{Options: run.Options{
		Azure: opts.Azure, Facts: e.facts, Connections: e.connections, ReadLease: opts.ReadLease, Limits: e.limits,
		Poll: opts.Poll, StateDir: opts.StateDir, Log: opts.Log, Changed: e.publish, Observed: e.watcher.Observe,
	}}
	e.rollouts = e.newRollouts()
	opts.Azure.ProvideFacts(e.facts)
	e.connections.ProvideFacts(e.facts)
	gather.Provide(e.facts, facts.Prices, e.readPrices)
	gather.Provide(e.facts, facts.Lease, e.runs.ReadRunner)
	return e
}

// Route is how a cluster's Kubernetes API is reached.
func (e *Engine) Route(id ops.ClusterID) ops.Route { return e.opts.Routes.To(id) }

// Close pauses the rollouts and the runs, waits for them, and ends all watching.
func (e *Engine) Close() {
	e.rollouts.Close()
	e.runs.Close()
	e.watchMu.Lock()
	e.unwatch()
	e.watchMu.Unlock()
	e.connections.Close()
	e.opts.Prices.Close()
}
