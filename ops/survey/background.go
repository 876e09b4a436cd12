package survey

import (
	"context"
	"slices"
	"sync"
	"time"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/seq"
)

// How long after one look at a cluster the next begins.
const (
	onScreenEvery  = 15 * time.Second
	offScreenEvery = 2 * time.Minute
	longestBackOff = 10 * time.Minute
	// changedEvery holds once something is known to have changed.
	changedEvery = 2 * time.Second
	// liveEvery holds for the open cluster, whose changes cost no request to read.
	liveEvery = 250 * time.Millisecond
	// perNode spaces out the looks at a large cluster, since each lists its nodes.
	perNode = 50 * time.Millisecond
)

// restFactor keeps the rounds over a large fleet to a small share of one core, however often it changes.
const restFactor = 50

// view is what the operator has before them.
type view struct {
	fleet    *ops.Fleet
	focus    ops.ClusterID
	live     ops.Reading[*ops.Kube] // of the cluster in focus
	onScreen []ops.ClusterID
	asked    time.Time // when they last asked for a refresh
}

// schedule decides when a cluster's next look is due.
type schedule struct {
	listed   *ops.Cluster // as the fleet has it
	nodes    int          // of listed
	looking  bool
	signedIn bool
	ended    time.Time
	failure  *errs.Error
	failures int
	// These two are what the last look in the background was given.
	cluster *ops.Cluster
	live    ops.Reading[*ops.Kube]
}

func (t *schedule) record(failure *errs.Error, signedIn bool) {
	t.ended, t.failure, t.signedIn = time.Now(), failure, signedIn
	if t.failures++; failure == nil {
		t.failures = 0
	}
}

func (t *schedule) due(c *ops.Cluster, live ops.Reading[*ops.Kube], visible bool, asked time.Time) time.Time {
	changed := t.cluster != nil && t.cluster != c && !slices.EqualFunc(t.cluster.Pools, c.Pools, sameCourse)
	wait := offScreenEvery
	switch {
	case !live.Loading() && (changed || live != t.live):
		return t.ended.Add(liveEvery)
	case !live.Loading():
		return t.ended.Add(statusEvery)
	case visible && asked.After(t.ended), changed && t.failure == nil:
		wait = changedEvery
	case t.failure != nil && t.failure.Kind != errs.Transient:
		wait = longestBackOff
	case t.failure != nil:
		wait = min(onScreenEvery<<min(t.failures, 8), longestBackOff)
	case visible:
		wait = max(onScreenEvery, time.Duration(t.nodes)*perNode)
	default:
		wait = max(wait, time.Duration(t.nodes)*perNode)
	}
	if t.failure != nil {
		wait = max(wait, t.failure.RetryAfter)
	}
	return t.ended.Add(wait)
}

func sameCourse(a, b ops.Pool) bool {
	return a.Name == b.Name && a.Count == b.Count && a.State == b.State && a.Stopped == b.Stopped && a.Claimed == b.Claimed && a.Range() == b.Range()
}

// Follow gives the survey the fleet, and what the watch of the open cluster has read.
func (s *Survey) Follow(snapshot *ops.Snapshot) {
	live := snapshot.Kube
	if live.Err == nil && live.Value != nil && !live.Value.Complete {
		live = ops.Reading[*ops.Kube]{}
	}
	s.change(func(v *view) { v.fleet, v.focus, v.live = snapshot.Fleet, snapshot.Focus, live })
}

// OnScreen names the clusters whose rows are visible. They are looked at first, and more often.
func (s *Survey) OnScreen(ids []ops.ClusterID) {
	s.change(func(v *view) { v.onScreen = slices.Clone(ids) })
}

// Refresh asks for another look at the clusters on screen, even those that have failed.
func (s *Survey) Refresh() { s.change(func(v *view) { v.asked = time.Now() }) }

func (s *Survey) change(edit func(*view)) {
	s.mu.Lock()
	edit(&s.view)
	s.mu.Unlock()
	s.nudge()
}

func (s *Survey) nudge() {
	select {
	case s.wake <- struct{}{}:
	default:
	}
}

// Run looks at each cluster whenever it is due, and returns once ctx and all its looks have ended.
func (s *Survey) Run(ctx context.Context) {
	var looks sync.WaitGroup
	defer looks.Wait()
	for ctx.Err() == nil {
		began := time.Now()
		next := s.startDue(func(c *ops.Cluster, t *target, live ops.Reading[*ops.Kube]) {
			looks.Go(func() {
				s.look(ctx, *c, t, live, func() {})
				s.change(func(*view) { t.looking = false })
			})
		})
		time.Sleep(min(restFactor*time.Since(began), liveEvery))
		select {
		case <-time.After(time.Until(next)):
		case <-s.wake:
		case <-ctx.Done():
		}
	}
}

// startDue starts the looks that are due and within the limits, and returns when to call it again.
func (s *Survey) startDue(start func(*ops.Cluster, *target, ops.Reading[*ops.Kube])) time.Time {
	s.mu.Lock()
	defer s.mu.Unlock()
	now := time.Now()
	next := now.Add(longestBackOff)
	s.index()
	consider := func(t *target, visible bool) {
		c := t.listed
		if c == nil || c.Stopped || c.Cached {
			return
		}
		var live ops.Reading[*ops.Kube]
		if c.ID.Is(s.focus) {
			if live = s.live; live.Loading() {
				return // its watch is about to answer
			}
		}
		due := t.due(c, live, visible, s.asked)
		switch {
		case t.looking:
			return
		case due.After(now):
		case !live.Loading() || s.starts.TokensAt(now) >= 1 && t.affords(now) && s.starts.AllowN(now, 1):
			t.looking, t.cluster, t.live = true, c, live
			start(c, t, live)
			return
		case s.starts.TokensAt(now) < 1:
			due = now.Add(liveEvery)
		default:
			due = now.Add(credentialEvery)
		}
		if due.Before(next) {
			next = due
		}
	}
	consider(s.target(s.focus), true)
	if s.opts.OpenOnly {
		return next
	}
	if s.focus.IsZero() {
		for _, id := range s.onScreen {
			consider(s.target(id), true)
		}
	}
	// Those that have never been looked at come first, or a large fleet's last clusters would never have their turn.
	for _, fresh := range []bool{true, false} {
		for _, t := range s.listed {
			if t.ended.IsZero() == fresh {
				consider(t, false)
			}
		}
	}
	return next
}

// index finds the targets of a new fleet, so that a round over ten thousand clusters looks nothing up.
func (s *Survey) index() {
	if s.indexed == s.fleet {
		return
	}
	for _, t := range s.listed {
		t.listed = nil
	}
	s.indexed, s.listed = s.fleet, seq.Map(s.fleet.Clusters, func(c *ops.Cluster) *target {
		t := s.target(c.ID)
		t.listed, t.nodes = c, c.Nodes()
		return t
	})
}
