package background

import (
	"slices"
	"sync"
	"time"

	"akspool/ops"
	"akspool/ops/txt"
)

// keptEvents bounds the log for a follower that has fallen behind.
const keptEvents = 5000

// Feed is the log of a job. Its lock also guards the job's state, so that a follower sees both at the same moment.
type Feed[E any] struct {
	sync.Mutex
	events  []E
	logged  int // events in all, with those that were dropped
	changed chan struct{}
}

// Update calls change under the lock, and wakes the followers.
func (f *Feed[E]) Update(change func()) {
	f.Lock()
	defer f.Unlock()
	change()
	if f.changed != nil {
		close(f.changed)
		f.changed = nil
	}
}

// NextSeq is the number of the event that is added next. It needs the lock.
func (f *Feed[E]) NextSeq() int { return f.logged + 1 }

// Add needs the lock.
func (f *Feed[E]) Add(event E) {
	f.logged++
	f.events = append(f.events[max(0, len(f.events)+1-keptEvents):], event)
}

// Latest gives at most so many events. It needs the lock.
func (f *Feed[E]) Latest(most int) []E { return slices.Clip(f.events[max(0, len(f.events)-most):]) }

// Follow calls each, if it is not nil, with the events in order. It returns once ended, which is called under the lock, is true.
// A caller that falls far behind gets a warning in the place of the oldest events, which wrap makes an event of this feed.
func (f *Feed[E]) Follow(each func(E), ended func() bool, wrap func(ops.Event) E) {
	for seen := 0; ; {
		f.Lock()
		if f.changed == nil {
			f.changed = make(chan struct{})
		}
		events, last, changed := f.Latest(f.logged-seen), ended(), f.changed
		if dropped := f.logged - seen - len(events); dropped > 0 {
			gap := ops.Event{Seq: seen + dropped, Time: time.Now(), Kind: ops.EventWarning,
				Message: txt.Plural(dropped, "line") + " of the log were dropped, because the output was read too slowly"}
			events = append([]E{wrap(gap)}, events...)
		}
		seen = f.logged
		f.Unlock()
		for _, event := range events {
			if each != nil {
				each(event)
			}
		}
		if last {
			return
		}
		<-changed
	}
}
