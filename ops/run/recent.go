package run

import (
	"context"
	"sync"
	"time"
)

// Recent gives the UI, which never waits, the last answer to a slow question, and reads a new one in the background.
// The zero value is ready, and safe for concurrent use.
type Recent[V any] struct {
	mu      sync.Mutex
	answers map[string]*answer[V]
	closed  bool
	readers sync.WaitGroup
}

type answer[V any] struct {
	value   V
	at      time.Time
	version string
	cancel  context.CancelFunc // nil unless it is being read
}

const (
	// recentFor is how often a runner renews its Lease.
	recentFor = 10 * time.Second
	// forgetAfter keeps an old answer from being shown when the operator returns to a screen.
	forgetAfter = time.Minute
)

// Get starts a read if the last answer is old, or was for another version of its subject. It then calls changed.
func (r *Recent[V]) Get(key, version string, read func(ctx context.Context, last V) V, changed func()) V {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.answers == nil {
		r.answers = map[string]*answer[V]{}
	}
	a := r.answers[key]
	if a == nil || a.cancel == nil && time.Since(a.at) > forgetAfter {
		a = &answer[V]{}
		r.answers[key] = a
	}
	if last := a.value; !r.closed && a.cancel == nil && (time.Since(a.at) >= recentFor || a.version != version) {
		ctx, cancel := context.WithCancel(context.Background())
		a.cancel = cancel
		r.readers.Go(func() {
			defer changed()
			defer cancel()
			value := read(ctx, last)
			r.mu.Lock()
			defer r.mu.Unlock()
			*a = answer[V]{value: value, at: time.Now(), version: version}
		})
	}
	return a.value
}

func (r *Recent[V]) close() {
	r.mu.Lock()
	r.closed = true
	for _, a := range r.answers {
		if a.cancel != nil {
			a.cancel()
		}
	}
	r.mu.Unlock()
	r.readers.Wait()
}
