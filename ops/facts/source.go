// Package facts declares what akspool can read besides the cluster itself, and holds what has been read. It does no I/O:
// a plan or a diagnosis asks a Set for a fact, and package gather reads whatever has been asked for.
package facts

import (
	"cmp"
	"math"
	"slices"
	"time"

	"akspool/ops"
)

// Source declares one kind of fact. An adapter provides its reader.
type Source[V any] struct {
	Name string // in a list of sources, such as "quota"
	// Phrase names one fact in a sentence. If it is nil, that is "the " and the Name.
	Phrase func(key string) string
	// Timeout is how long a read may take before the source counts as unreadable. Zero is DefaultTimeout.
	Timeout time.Duration
	// Cache is nil for a source that is read anew for every plan.
	Cache *Cache[V]
	// Lost is what the operator loses while the source is unreadable.
	Lost   string
	Rights []Right
	// Probes are the keys with which the doctor tries the source. If it is nil, the doctor only asks about the rights.
	Probes func(ops.Cluster) []string
}

const (
	DefaultTimeout = 20 * time.Second
	// NoTimeout is for a reader that has a limit of its own.
	NoTimeout = time.Duration(math.MaxInt64)
)

// Cache keeps a source's facts in memory and on disk. While the source is down, an expired one is used.
type Cache[V any] struct {
	Name string
	// Scope is the same for all requests that have the same answer.
	Scope  func(Request) string
	MaxAge func(V, Request) time.Duration
}

type Request struct {
	Cluster ops.Cluster
	Change  ops.Change // that is being planned, if any
	// ReadOnly forbids even the dry run of a write.
	ReadOnly bool
	// PricesBy is when a plan stops waiting for prices, however often it asks for some.
	PricesBy func() time.Time
	Key      string // which of the source's facts; empty if a cluster has only one
}

// AnySource is a Source, whatever the type of its facts.
type AnySource interface {
	Info() Info
	// Ask is Get without the result.
	Ask(*Set)
	phrase(key string) string
}

// Info is the part of a Source that does not depend on the type of its facts.
type Info struct {
	Name, Lost string
	Rights     []Right
	Probes     func(ops.Cluster) []string
}

// Sources are all that have been declared.
var Sources []AnySource

func declare[V any](s Source[V]) *Source[V] {
	s.Timeout = cmp.Or(s.Timeout, DefaultTimeout)
	if s.Phrase == nil {
		s.Phrase = func(string) string { return "the " + s.Name }
	}
	for i, right := range s.Rights {
		s.Rights[i].For = cmp.Or(right.For, s.Lost)
	}
	Sources = append(Sources, &s)
	return &s
}

func (s *Source[V]) Info() Info { return Info{s.Name, s.Lost, s.Rights, s.Probes} }

func (s *Source[V]) Ask(set *Set) { s.Get(set) }

// Get is At for a source that has one fact for a cluster.
func (s *Source[V]) Get(set *Set) ops.Reading[V] { return s.At(set, "") }

// At returns a fact's current reading, and requests the fact on first use. A fact that is not known is recorded as a Miss.
func (s *Source[V]) At(set *Set, key string) ops.Reading[V] {
	id := ID{s, key}
	reading, asked := set.readings[id]
	if !asked {
		set.Put(id, reading)
		set.wanted = append(set.wanted, id)
	}
	if !reading.Known() && !slices.ContainsFunc(set.misses, func(m Miss) bool { return m.ID == id }) {
		set.misses = append(set.misses, Miss{id, s.Phrase(key), reading.Err})
	}
	return Typed[V](reading)
}

// Peek is Get for a fact that is of use if it has been read, and not worth reading. It records no Miss.
func (s *Source[V]) Peek(set *Set) ops.Reading[V] { return s.PeekAt(set, "") }

func (s *Source[V]) PeekAt(set *Set, key string) ops.Reading[V] {
	return Typed[V](set.readings[ID{s, key}])
}

func (s *Source[V]) Put(set *Set, key string, reading ops.Reading[V]) {
	set.Put(ID{s, key}, Untyped(reading))
}

// Untyped is a reading as a Set holds it, beside those of other sources.
func Untyped[V any](r ops.Reading[V]) ops.Reading[any] {
	return ops.Reading[any]{Value: r.Value, At: r.At, Err: r.Err}
}

// Typed reverses Untyped.
func Typed[V any](r ops.Reading[any]) ops.Reading[V] {
	value, _ := r.Value.(V) // none while it is loading
	return ops.Reading[V]{Value: value, At: r.At, Err: r.Err}
}
