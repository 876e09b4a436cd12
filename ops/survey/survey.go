// Package survey looks at the health of clusters, with a few cheap requests to each and no watch.
package survey

import (
	"context"
	"log/slog"
	"maps"
	"strings"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"akspool/ops"
	"akspool/ops/errs"
)

// Probe reads one cluster's Kubernetes API. Errors are *errs.Error.
type Probe interface {
	// Glance reads only the nodes and the Pending pods.
	Glance(ctx context.Context) (*ops.Kube, error)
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

// Survey is safe for concurrent use.
type Survey struct {
	dial    func(ops.Cluster) (Probe, error)
	changed func()
	log     *slog.Logger
	starts  *rate.Limiter
	wake    chan struct{}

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
	turn   sync.Mutex // held during a look, and guards the next two
	probe  Probe
	status ops.Reading[string]

	schedule // guarded by the survey's lock
}

// New does no I/O. changed is called after each look, and must not block.
func New(dial func(ops.Cluster) (Probe, error), changed func(), log *slog.Logger) *Survey {
	return &Survey{
		dial: dial, changed: changed, log: log, starts: rate.NewLimiter(looksPerSecond, looksPerSecond), wake: make(chan struct{}, 1),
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
		s.targets[key] = &target{}
	}
	return s.targets[key]
}

// affords reports whether a look is within the subscription's share of requests, and counts it. It needs the lock.
func (s *Survey) affords(id ops.ClusterID, t *target) bool {
	key := strings.ToLower(id.Subscription)
	if s.credentials[key] == nil {
		s.credentials[key] = rate.NewLimiter(rate.Every(credentialEvery), credentialBurst)
	}
	return t.signedIn || s.credentials[key].Allow()
}

// look reads a cluster's signs and records them. live is what a watch has of the cluster, if one is open.
func (s *Survey) look(ctx context.Context, c ops.Cluster, t *target, live ops.Reading[*ops.Kube]) ops.Reading[*ops.Signs] {
	t.turn.Lock()
	defer t.turn.Unlock()
	signs := ops.ReadingOf(s.read(ctx, c, t, live))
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
	s.changed()
	return signs
}

func (s *Survey) read(ctx context.Context, c ops.Cluster, t *target, live ops.Reading[*ops.Kube]) (_ *ops.Signs, err error) {
	defer errs.Recover(s.log, &err)
	kube, err := live.Result()
	if err == nil && t.probe == nil {
		t.probe, err = s.dial(c)
	}
	if err != nil {
		return nil, err
	}
	defer t.probe.HangUp()
	if kube == nil {
		if kube, err = t.probe.Glance(ctx); err != nil {
			return nil, err
		}
	}
	if !needsStatus(c, kube) {
		t.status = ops.Reading[string]{}
	} else if time.Since(t.status.At) > statusEvery {
		text, _ := t.probe.AutoscalerStatus(ctx) // without it, a pool that cannot grow is recognised later
		t.status = ops.ReadingOf(text, nil)
	}
	return Read(c, kube, t.status.Value, time.Now()), nil
}
