package ops

import (
	"slices"
	"time"

	"akspool/ops/errs"
	"akspool/ops/seq"
)

// Snapshot is everything that the screen shows, at one moment.
type Snapshot struct {
	Fleet  *Fleet // never nil; the same pointer for as long as nothing in it changes
	Focus  ClusterID
	Kube   Reading[*Kube] // of the cluster in focus; may be incomplete
	Signs  *FleetSigns    // the same pointer for as long as nothing in it changes
	Prices *FleetPrices   // likewise
	Runs   []Run          // of this process, oldest first
}

// Fleet is every cluster that the login can see.
type Fleet struct {
	Listed bool        // the subscriptions are known
	Err    *errs.Error // why they are not, or are no longer refreshed
	Directory
	Clusters []*Cluster // by name
	// Cached counts the clusters that are known only from the cache, and has the time at which the oldest was read.
	Cached Reading[int]
}

// Answered reports whether Azure has listed all the clusters that it is going to.
func (f *Fleet) Answered() bool {
	return f.Err != nil || f.Listed && !f.Growing && !slices.ContainsFunc(f.Subscriptions, func(s Subscription) bool { return !s.Disabled && s.Clusters.Loading() })
}

// Cluster finds a cluster, or returns nil.
func (f *Fleet) Cluster(id ClusterID) *Cluster {
	found, _ := seq.Find(f.Clusters, func(c *Cluster) bool { return c.ID.Is(id) })
	return found
}

// RefreshFailure is why a cluster is not being read from Azure, or nil.
func (f *Fleet) RefreshFailure(id ClusterID) *errs.Error {
	subscription, _ := seq.Find(f.Subscriptions, func(s Subscription) bool { return s.Is(id.Subscription) })
	if subscription.Clusters.Err != nil || f.Listed && subscription.ID != "" {
		return subscription.Clusters.Err
	}
	return f.Err
}

// Reading is data with its age, or the reason that there is none. The zero value is still loading.
// A failed refresh keeps the old Value and At beside Err.
type Reading[T any] struct {
	Value T
	At    time.Time
	Err   *errs.Error
}

// Known reports whether the last read succeeded.
func (r Reading[T]) Known() bool { return r.Err == nil && !r.At.IsZero() }

// Loading reports whether there is no answer yet.
func (r Reading[T]) Loading() bool { return r.Err == nil && r.At.IsZero() }

// ReadingOf is the outcome of a read that has just ended.
func ReadingOf[T any](value T, err error) Reading[T] {
	if err != nil {
		return Reading[T]{Err: errs.From(err)}
	}
	return Reading[T]{Value: value, At: time.Now()}
}

// Result reverses ReadingOf.
func (r Reading[T]) Result() (T, error) {
	if r.Err != nil {
		return r.Value, r.Err
	}
	return r.Value, nil
}
