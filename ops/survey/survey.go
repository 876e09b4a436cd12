// Package survey looks at the health of clusters, with a few cheap requests to each and no watch.
package survey

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"akspool/ops"
	"akspool/ops/diagnose"
	"akspool/ops/errs"
	"akspool/ops/seq"
)

// Probe reads one cluster's Kubernetes API. Errors are *errs.Error.
type Probe interface {
	// SignIn makes any request to Azure that the others would begin with.
	SignIn(ctx context.Context) error
	// Glance reads only the nodes, the Pending pods, and what could hold up a drain in the busy pools.
	Glance(ctx context.Context, busy []string) (*ops.Kube, error)
	// Inventory reads all the nodes and pods, their workloads and the budgets.
	Inventory(ctx context.Context) (*ops.Kube, error)
	AutoscalerStatus(ctx context.Context) (string, error)
	HangUp()
}

const (
	// looksPerSecond limits how many looks begin, not how many run, so that a cluster which does not answer delays no other.
	looksPerSecond = 30

	// A cluster's first look fetches its credential from Azure. AKS allows a subscription 60 such requests at once and then one
	// a second, shared with other callers. https://learn.microsoft.com/azure/aks/quotas-skus-regions
	credentialBurst = 30
	credentialEvery = 4 * time.Second

	// statusEvery is how often the autoscaler writes its status.
	statusEvery = 10 * time.Second
)

// Options set a survey up.
type Options struct {
	Dial   func(ops.Cluster) (Probe, error)
	Runner func(ctx context.Context, c ops.Cluster, pool string) ops.Reading[ops.Runner]
	// OpenOnly keeps the background to the cluster in focus.
	OpenOnly bool
	Changed  func() // called after each look; must not block
	Log      *slog.Logger
}

// Survey is safe for concurrent use.
type Survey struct {
	opts   Options
	starts *rate.Limiter
	wake   chan struct{}

	mu          sync.Mutex
	targets     map[string]*target       // by the cluster's Key
	credentials map[string]*rate.Limiter // by lower-case subscription
	signs       map[string]ops.Reading[*ops.Signs]
	shared      *ops.FleetSigns // a copy of signs, or nil if they have changed since
	view
	indexed *ops.Fleet
	listed  []*target // those of indexed
}

// target is what is kept of a cluster between looks.
type target struct {
	turn    chan struct{} // holds a token during a look, and guards the next four
	probe   Probe
	status  ops.Reading[string]
	runners map[string]ops.Reading[ops.Runner] // by the rotation's ID
	heldAt  map[string]int                     // the Ready nodes of each pool that the autoscaler failed to grow

	credentials *rate.Limiter // its subscription's
	schedule                  // guarded by the survey's lock
}

// New does no I/O.
func New(opts Options) *Survey {
	return &Survey{
		opts: opts, starts: rate.NewLimiter(looksPerSecond, looksPerSecond), wake: make(chan struct{}, 1),
		targets: map[string]*target{}, credentials: map[string]*rate.Limiter{}, signs: map[string]ops.Reading[*ops.Signs]{},
	}
}

// Signs is the same pointer for as long as nothing changes.
func (s *Survey) Signs() *ops.FleetSigns {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.shared == nil {
		s.shared = &ops.FleetSigns{ByKey: maps.Clone(s.signs)}
	}
	return s.shared
}

// target needs the lock.
func (s *Survey) target(id ops.ClusterID) *target {
	key := id.Key()
	if s.targets[key] == nil {
		subscription := strings.ToLower(id.Subscription)
		if s.credentials[subscription] == nil {
			s.credentials[subscription] = rate.NewLimiter(rate.Every(credentialEvery), credentialBurst)
		}
		s.targets[key] = &target{turn: make(chan struct{}, 1), credentials: s.credentials[subscription]}
	}
	return s.targets[key]
}

// affords reports whether a look is within the subscription's share of requests, and counts it. It needs the survey's lock.
func (t *target) affords(now time.Time) bool { return t.signedIn || t.credentials.AllowN(now, 1) }

// look reads a cluster's signs and records them. live is what a watch has of the cluster, if one is open. signedIn is called
// once the look needs nothing more from Azure.
func (s *Survey) look(ctx context.Context, c ops.Cluster, t *target, live ops.Reading[*ops.Kube], signedIn func()) ops.Reading[*ops.Signs] {
	select {
	case t.turn <- struct{}{}:
		defer func() { <-t.turn }()
	case <-ctx.Done():
		return ops.Reading[*ops.Signs]{Err: errs.From(ctx.Err())}
	}
	signs := ops.ReadingOf(s.read(ctx, c, t, live, signedIn))
	if signs.Err != nil {
		t.probe = nil // a new one reads its kubeconfig again
	}
	if ctx.Err() != nil {
		return signs
	}
	s.mu.Lock()
	s.signs[c.ID.Key()], s.shared = signs, nil
	t.record(signs.Err, t.probe != nil)
	s.mu.Unlock()
	s.opts.Changed()
	return signs
}

func (s *Survey) read(ctx context.Context, c ops.Cluster, t *target, live ops.Reading[*ops.Kube], signedIn func()) (_ *ops.Signs, err error) {
	defer errs.Recover(s.opts.Log, &err)
	kube, err := live.Result()
	if err == nil && t.probe == nil {
		t.probe, err = s.opts.Dial(c)
	}
	if err != nil {
		return nil, err
	}
	defer t.probe.HangUp()
	if kube == nil {
		if err := t.probe.SignIn(ctx); err != nil {
			return nil, err
		}
		signedIn()
		busy := seq.Map(seq.Filter(c.Pools, func(p ops.Pool) bool { return p.State.Busy() && !p.Claimed }), func(p ops.Pool) string { return p.Name })
		if kube, err = t.probe.Glance(ctx, busy); err != nil {
			return nil, err
		}
	}
	signs := diagnose.SignsOf(c, kube, t.growth(ctx, c, kube), time.Now())
	signs.Running = s.running(ctx, c, t)
	return signs, nil
}

// running lists the pools whose rotation has a live runner.
func (s *Survey) running(ctx context.Context, c ops.Cluster, t *target) (pools []string) {
	runners := map[string]ops.Reading[ops.Runner]{}
	for _, r := range c.Rotations() {
		runner := t.runners[r.ID]
		if time.Since(runner.At) >= onScreenEvery {
			runner = ops.ReadingOf(s.opts.Runner(ctx, c, r.Pool).Value, nil) // one that is unknown is not taken to be live
		}
		if runners[r.ID] = runner; runner.Value.Live() {
			pools = append(pools, r.Pool)
		}
	}
	t.runners = runners
	return pools
}

// growth is what the autoscaler says of each pool. Between two backoffs it tries again and reports no trouble, so a pool that
// was held stays so until it has gained a node or no pod is waiting.
func (t *target) growth(ctx context.Context, c ops.Cluster, kube *ops.Kube) map[string]diagnose.Growth {
	if !needsStatus(c, kube) {
		t.status, t.heldAt = ops.Reading[string]{}, nil
		return nil
	}
	if time.Since(t.status.At) > statusEvery {
		text, _ := t.probe.AutoscalerStatus(ctx) // without it, Pending pods are never taken for harmless
		t.status = ops.ReadingOf(text, nil)
	}
	growth, heldAt := diagnose.GrowthOf(c.Pools, t.status.Value, time.Now()), map[string]int{}
	for pool, g := range growth {
		ready := kube.UsageOf(pool).Ready
		if before, was := t.heldAt[pool]; g.Held || was && ready <= before {
			growth[pool], heldAt[pool] = diagnose.Growth{Held: true}, ready
		}
	}
	t.heldAt = heldAt
	return growth
}

// needsStatus reports whether the autoscaler's status could change the signs.
func needsStatus(c ops.Cluster, k *ops.Kube) bool {
	return slices.ContainsFunc(c.Pools, func(p ops.Pool) bool {
		return p.Range().On && (len(k.Unbound) > 0 || k.UsageOf(p.Name).Ready < p.Count)
	})
}
