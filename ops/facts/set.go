package facts

import (
	"maps"
	"time"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/seq"
)

// Set is the facts of one plan or diagnosis. It is for one goroutine.
type Set struct {
	Now     time.Time
	Cluster ops.Cluster
	Self    ops.Self // of a plan: the pod that would carry it out

	readings map[ID]ops.Reading[any]
	wanted   []ID
	misses   Misses
}

type ID struct {
	Source AnySource
	Key    string
}

func (s *Set) Put(id ID, reading ops.Reading[any]) {
	if s.readings == nil {
		s.readings = map[ID]ops.Reading[any]{}
	}
	s.readings[id] = reading
}

// Supposing is a copy of the set for the cluster with other pools.
func (s *Set) Supposing(pools []ops.Pool) *Set {
	supposed := &Set{Now: s.Now, Cluster: s.Cluster, readings: maps.Clone(s.readings)}
	supposed.Cluster.Pools = pools
	return supposed
}

// TakeWanted gives the facts that have been asked for since it was last called, and so have to be read.
func (s *Set) TakeWanted() []ID {
	wanted := s.wanted
	s.wanted = nil
	return wanted
}

// Track calls use, and returns the facts that it needed and could not get. An enclosing Track does not see them.
func (s *Set) Track(use func()) Misses {
	outer := s.misses
	defer func() { s.misses = outer }()
	s.misses = nil
	use()
	return s.misses
}

// Optional is Track for facts that only improve a result. An enclosing Track sees those that are loading, and none that has failed.
func (s *Set) Optional(use func()) (loading bool) {
	waiting := seq.Filter(s.Track(use), func(m Miss) bool { return m.Err == nil })
	s.misses = append(s.misses, waiting...)
	return len(waiting) > 0
}

// Miss is a fact that was not known when it was used.
type Miss struct {
	ID
	Phrase string
	Err    *errs.Error // nil while it is loading
}

func (m Miss) String() string { return m.Phrase + " could not be read: " + m.Err.Summary() }

// Misses are in the order of their first use.
type Misses []Miss

// Loading reports whether any of them has no answer yet.
func (ms Misses) Loading() bool { return len(ms.Failed()) < len(ms) }

// Failed are those that could not be read.
func (ms Misses) Failed() Misses { return seq.Filter(ms, func(m Miss) bool { return m.Err != nil }) }
