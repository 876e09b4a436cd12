package engine

import (
	"context"
	"strings"
	"sync"

	"akspool/ops"
	"akspool/ops/audit"
	"akspool/ops/errs"
	"akspool/ops/facts"
	"akspool/ops/seq"
	"akspool/ops/watch"
)

// How many reads of one source an audit makes at once. A catalogue of sizes is some megabytes long.
const parallelFacts, parallelCatalogues = 64, 16

// sharedReads reads each fact of an audit or a rollout once, for all the clusters that share it.
type sharedReads struct {
	engine    *Engine
	azureOnly bool
	reading   sync.WaitGroup

	mu    sync.Mutex
	reads map[sharedFact]*sharedRead
	slots map[facts.AnySource]chan struct{}
}

type sharedFact struct {
	facts.ID
	scope string // a region, a place, or a cluster's Key
}

type sharedRead struct {
	done    chan struct{}
	reading ops.Reading[any]
}

func newSharedReads(e *Engine, azureOnly bool) *sharedReads {
	return &sharedReads{
		engine: e, azureOnly: azureOnly,
		reads: map[sharedFact]*sharedRead{}, slots: map[facts.AnySource]chan struct{}{facts.Sizes: make(chan struct{}, parallelCatalogues)},
	}
}

// ofRegion reports whether all clusters of a subscription and region get the same answer.
func ofRegion(id facts.ID) bool {
	return id.Source == facts.Releases || id.Source == facts.Sizes || id.Source == facts.Quotas || id.Source == facts.Networks && id.Key != ""
}

func (s *sharedReads) start(ctx context.Context, c *ops.Cluster, id facts.ID) *sharedRead {
	fact := sharedFact{id, c.ID.Key()}
	if id.Source == facts.Sizes && id.Key == audit.AnySubscription {
		fact.scope = strings.ToLower(c.Location)
	} else if ofRegion(id) {
		fact.scope = placeOf(c)
	}
	cluster := *c
	return s.once(fact, func() ops.Reading[any] { return s.read(ctx, cluster, id) })
}

// once starts to fetch a fact, unless that has been done.
func (s *sharedReads) once(fact sharedFact, fetch func() ops.Reading[any]) *sharedRead {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.reads[fact] != nil {
		return s.reads[fact]
	}
	if s.slots[fact.Source] == nil {
		s.slots[fact.Source] = make(chan struct{}, parallelFacts)
	}
	read, slots := &sharedRead{done: make(chan struct{})}, s.slots[fact.Source]
	s.reads[fact] = read
	s.reading.Go(func() {
		defer close(read.done)
		slots <- struct{}{}
		defer func() { <-slots }()
		read.reading = fetch()
	})
	return read
}

func (s *sharedReads) read(ctx context.Context, c ops.Cluster, id facts.ID) ops.Reading[any] {
	switch {
	case id.Source != facts.Lease:
		return s.engine.facts.ReadAny(ctx, id.Source, facts.Request{Cluster: c, Key: id.Key})
	case s.azureOnly:
		return ops.Reading[any]{Err: errs.Errorf(errs.Refused, "the audit is limited to Azure")}
	}
	return facts.Untyped(s.engine.runner(ctx, c, id.Key))
}

// fill puts the wanted facts into a cluster's set.
func (s *sharedReads) fill(ctx context.Context, set *facts.Set, wanted []facts.ID) {
	for i, read := range seq.Map(wanted, func(id facts.ID) *sharedRead { return s.start(ctx, &set.Cluster, id) }) {
		<-read.done
		set.Put(wanted[i], read.reading)
	}
}

// tapped shows each cluster to see as soon as its page has arrived.
type tapped struct {
	watch.Source
	see func(ops.Cluster)
}

func (t tapped) Clusters(ctx context.Context, subscription string, page func([]ops.Cluster)) error {
	return t.Source.Clusters(ctx, subscription, t.before(page))
}

func (t tapped) GraphClusters(ctx context.Context, subscriptions []string, name string, page func([]ops.Cluster)) error {
	return t.Source.GraphClusters(ctx, subscriptions, name, t.before(page))
}

func (t tapped) before(page func([]ops.Cluster)) func([]ops.Cluster) {
	return func(clusters []ops.Cluster) {
		for _, c := range clusters {
			t.see(c)
		}
		page(clusters)
	}
}
