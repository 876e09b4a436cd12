package watch

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"time"

	"akspool/ops"
	"akspool/ops/errs"
)

// graphLag is how long a row from AKS itself is preferred to one from Resource Graph.
const graphLag = 2 * time.Minute

// store holds the newest row of each cluster. A cluster that it has handed out is never changed.
type store struct {
	changed  func()
	answered chan struct{} // closed once every subscription has answered or failed
	announce func()        // closes it

	mu             sync.Mutex
	listed         bool
	err            *errs.Error
	directory      ops.Directory
	remembered     []ops.Subscription           // from the cache, until the directory is whole
	bySubscription map[string]*subscriptionRows // by lower-case subscription ID
	order          []*row                       // nil when a cluster has come or gone
	fleet          *ops.Fleet                   // nil when anything has changed
}

// subscriptionRows is one subscription's clusters.
type subscriptionRows struct {
	name     string
	rows     map[string]*row // by the ID's Key
	listedAt time.Time
	err      *errs.Error
}

type row struct {
	name, key string // in lower case, to sort by
	cluster   *ops.Cluster
	seenAt    time.Time
}

func newStore(changed func()) *store {
	answered := make(chan struct{})
	return &store{changed: changed, answered: answered, announce: sync.OnceFunc(func() { close(answered) }), bySubscription: map[string]*subscriptionRows{}}
}

func (s *store) edit(change func()) {
	s.mu.Lock()
	change()
	s.fleet = nil
	s.mu.Unlock()
	s.changed()
}

func (s *store) rowsOf(subscription string) *subscriptionRows {
	key := strings.ToLower(subscription)
	if s.bySubscription[key] == nil {
		s.bySubscription[key] = &subscriptionRows{rows: map[string]*row{}}
	}
	return s.bySubscription[key]
}

// setSubscriptions records a reading of the subscriptions. A failure keeps the old ones.
func (s *store) setSubscriptions(directory ops.Directory, err error) {
	s.edit(func() {
		if s.err = errs.From(err); err != nil {
			return
		}
		enabled := Enabled(directory.Subscriptions)
		before := Enabled(s.directory.Subscriptions)
		if !directory.Growing {
			for _, subscription := range s.remembered {
				before = append(before, subscription.ID)
			}
			s.remembered = nil
		}
		for _, id := range before {
			if !slices.ContainsFunc(enabled, func(kept string) bool { return strings.EqualFold(kept, id) }) {
				delete(s.bySubscription, strings.ToLower(id))
				s.order = nil
			}
		}
		s.listed, s.directory = true, directory
		for _, subscription := range directory.Subscriptions {
			s.rowsOf(subscription.ID).name = subscription.Name
		}
		s.noteAnswers()
	})
}

func (s *store) noteAnswers() {
	waiting := func(id string) bool { shelf := s.rowsOf(id); return shelf.listedAt.IsZero() && shelf.err == nil }
	if !s.directory.Growing && !slices.ContainsFunc(Enabled(s.directory.Subscriptions), waiting) {
		s.announce()
	}
}

// recall adds the rows of the cache. Any answer from Azure replaces them.
func (s *store) recall(subscriptions []ops.Subscription, clusters []ops.Cluster) {
	if len(clusters) > 0 {
		s.edit(func() { s.remembered = subscriptions })
		s.put(clusters)
	}
}

// put keeps each cluster, unless its row is known to be newer.
func (s *store) put(clusters []ops.Cluster) {
	s.edit(func() {
		now := time.Now()
		for _, c := range clusters {
			shelf, key := s.rowsOf(c.ID.Subscription), c.ID.Key()
			r := shelf.rows[key]
			if r == nil {
				r = &row{name: strings.ToLower(c.ID.Name), key: key, cluster: &ops.Cluster{Lagging: true}}
				shelf.rows[key], s.order = r, nil
			}
			if c.Cached { // it counts as never seen
				r.cluster = &c
			} else if r.seenAt = now; supersedes(c.ReadAt, c.Lagging, r.cluster) {
				c.SubscriptionName = cmp.Or(shelf.name, c.SubscriptionName)
				c.BusySince = busySince(c, r.cluster.BusySince, now)
				r.cluster = &c
			}
		}
	})
}

func supersedes(readAt time.Time, lagging bool, old *ops.Cluster) bool {
	if old.Cached {
		return true
	}
	if lagging && !old.Lagging {
		return readAt.Sub(old.ReadAt) > graphLag
	}
	return !readAt.Before(old.ReadAt) || old.Lagging && !lagging
}

func busySince(c ops.Cluster, before map[string]time.Time, now time.Time) map[string]time.Time {
	var since map[string]time.Time
	note := func(name string, state ops.State) {
		if !state.Busy() {
			return
		}
		if since == nil {
			since = map[string]time.Time{}
		}
		since[name] = cmp.Or(before[name], now)
	}
	note("", c.State)
	for _, p := range c.Pools {
		note(p.Name, p.State)
	}
	return since
}

// finishListing ends a listing. Only a complete one shows that a cluster is gone.
func (s *store) finishListing(subscriptions []string, began time.Time, lagging bool, err error) {
	s.edit(func() {
		for _, id := range subscriptions {
			shelf := s.rowsOf(id)
			if lagging && len(shelf.rows) == 0 && shelf.err != nil && shelf.err.Kind == errs.Forbidden {
				continue
			}
			switch shelf.err = errs.From(err); {
			case err == nil:
				shelf.listedAt = began
				s.drop(shelf, func(r *row) bool { return r.seenAt.Before(began) && supersedes(began, lagging, r.cluster) })
			case shelf.err.Kind == errs.Forbidden: // what the login may no longer see is not remembered for it
				s.drop(shelf, func(r *row) bool { return r.cluster.Cached })
			}
		}
		s.noteAnswers()
	})
}

func (s *store) drop(shelf *subscriptionRows, gone func(*row) bool) {
	for key, r := range shelf.rows {
		if gone(r) {
			delete(shelf.rows, key)
			s.order = nil
		}
	}
}

// withoutClusters are those of the subscriptions that have no cluster.
func (s *store) withoutClusters(subscriptions []string) []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(subscriptions), func(id string) bool { return len(s.rowsOf(id).rows) > 0 })
}

func (s *store) remove(id ops.ClusterID) {
	s.edit(func() {
		delete(s.rowsOf(id.Subscription).rows, id.Key())
		s.order = nil
	})
}

// setError records how the read of one cluster went, as the state of its subscription.
func (s *store) setError(subscription string, err error) {
	s.edit(func() { s.rowsOf(subscription).err = errs.From(err) })
}

func (s *store) cluster(id ops.ClusterID) *ops.Cluster {
	s.mu.Lock()
	defer s.mu.Unlock()
	if r := s.rowsOf(id.Subscription).rows[id.Key()]; r != nil {
		return r.cluster
	}
	return nil
}

// snapshot is built on demand, so that a burst of pages costs one sort.
func (s *store) snapshot() *ops.Fleet {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.fleet != nil {
		return s.fleet
	}
	if s.order == nil {
		for _, shelf := range s.bySubscription {
			for _, r := range shelf.rows {
				s.order = append(s.order, r)
			}
		}
		slices.SortFunc(s.order, func(a, b *row) int { return cmp.Or(strings.Compare(a.name, b.name), strings.Compare(a.key, b.key)) })
	}
	s.fleet = &ops.Fleet{Listed: s.listed, Err: s.err, Clusters: make([]*ops.Cluster, len(s.order))}
	for i, r := range s.order {
		s.fleet.Clusters[i] = r.cluster
		if cached := &s.fleet.Cached; r.cluster.Cached {
			if cached.Value++; cached.At.IsZero() || r.cluster.ReadAt.Before(cached.At) {
				cached.At = r.cluster.ReadAt
			}
		}
	}
	s.fleet.Growing, s.fleet.Gap = s.directory.Growing, s.directory.Gap
	for _, subscription := range s.directory.Subscriptions {
		shelf := s.rowsOf(subscription.ID)
		subscription.Clusters = ops.Reading[int]{Value: len(shelf.rows), At: shelf.listedAt, Err: shelf.err}
		if subscription.Disabled {
			subscription.Clusters.At = time.Now()
		}
		s.fleet.Subscriptions = append(s.fleet.Subscriptions, subscription)
	}
	for _, subscription := range s.remembered {
		if !slices.ContainsFunc(s.directory.Subscriptions, func(listed ops.Subscription) bool { return listed.Is(subscription.ID) }) {
			subscription.Clusters.Value = len(s.rowsOf(subscription.ID).rows)
			s.fleet.Subscriptions = append(s.fleet.Subscriptions, subscription)
		}
	}
	return s.fleet
}
