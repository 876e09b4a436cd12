package survey

import (
	"context"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"akspool/ops"
	"akspool/ops/pace"
)

const (
	// overBudgetLanes is how many credentials of one subscription are fetched at once beyond its share. Somebody is waiting for
	// them, so they go on for as long as Azure allows.
	overBudgetLanes = 6
	throttledTries  = 10
)

// Sweep looks at each of the clusters now. It calls found for each on a goroutine of its own, and waits for them all.
// A stopped cluster has no signs.
func (s *Survey) Sweep(ctx context.Context, clusters []*ops.Cluster, found func(*ops.Cluster, ops.Reading[*ops.Signs])) {
	var looks sync.WaitGroup
	defer looks.Wait()
	lanes := map[string]*semaphore.Weighted{}
	for _, c := range clusters {
		if c.Stopped {
			looks.Go(func() { found(c, ops.Reading[*ops.Signs]{}) })
			continue
		}
		if s.starts.Wait(ctx) != nil {
			return
		}
		s.mu.Lock()
		t := s.target(c.ID)
		affordable := t.affords(time.Now())
		s.mu.Unlock()
		key := strings.ToLower(c.ID.Subscription)
		if lanes[key] == nil {
			lanes[key] = semaphore.NewWeighted(overBudgetLanes)
		}
		lane := lanes[key]
		looks.Go(func() {
			leave := func() {}
			if !affordable {
				if lane.Acquire(ctx, 1) != nil {
					return
				}
				leave = sync.OnceFunc(func() { lane.Release(1) })
			}
			signs := s.insist(ctx, *c, t, leave)
			leave()
			found(c, signs)
		})
	}
}

// Inventory reads a cluster in full, with the credential of its last look.
func (s *Survey) Inventory(ctx context.Context, c ops.Cluster) (_ *ops.Kube, err error) {
	s.mu.Lock()
	t := s.target(c.ID)
	s.mu.Unlock()
	select {
	case t.turn <- struct{}{}:
		defer func() { <-t.turn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if t.probe == nil { // a look has failed meanwhile
		if t.probe, err = s.opts.Dial(c); err != nil {
			return nil, err
		}
	}
	defer t.probe.HangUp()
	return t.probe.Inventory(ctx)
}

// insist looks again for as long as Azure names a time at which it will answer.
func (s *Survey) insist(ctx context.Context, c ops.Cluster, t *target, signedIn func()) ops.Reading[*ops.Signs] {
	for try := 1; ; try++ {
		signs := s.look(ctx, c, t, ops.Reading[*ops.Kube]{}, signedIn)
		if signs.Err == nil || signs.Err.RetryAfter == 0 || signs.Err.RetryAfter > credentialEvery || try == throttledTries {
			return signs
		}
		if !pace.Sleep(ctx, overBudgetLanes*signs.Err.RetryAfter) {
			return signs
		}
	}
}
