package kube

import (
	"context"
	"slices"
	"sync"
	"time"

	"akspool/ops"
	"akspool/ops/errs"
)

const (
	// Changes are gathered for a moment, longer in a big cluster, so that a burst makes one view.
	publishDelay       = 20 * time.Millisecond
	publishDelayPerPod = 3 * time.Microsecond
	// viewTimeout is how long a write waits for the watch to show it.
	viewTimeout = 3 * time.Second
)

// views turns the store's changes into immutable readings.
type views struct {
	mu       sync.Mutex
	store    *store
	listed   map[*kind]bool
	failures map[*kind]*errs.Error
	// leaseSafeUntil is when another runner could take each held Lease. After that, the view reports an error.
	leaseSafeUntil map[string]time.Time

	reading ops.Reading[*ops.Kube]
	changed chan struct{}
	due     *time.Timer
	closed  bool
}

func newViews() *views {
	return &views{
		store: newStore(), listed: map[*kind]bool{}, failures: map[*kind]*errs.Error{},
		leaseSafeUntil: map[string]time.Time{}, changed: make(chan struct{}),
	}
}

func (v *views) read() (ops.Reading[*ops.Kube], <-chan struct{}) {
	v.mu.Lock()
	defer v.mu.Unlock()
	reading := v.reading
	if reading.Known() {
		reading.At = time.Now() // a watch that is up has missed nothing
		for name, until := range v.leaseSafeUntil {
			if reading.At.After(until) {
				reading.Err = errs.Errorf(errs.Transient, "the Lease %s could not be renewed in time", name)
			}
		}
	}
	return reading, v.changed
}

func (v *views) edit(edits ...func(*store)) {
	v.mu.Lock()
	defer v.mu.Unlock()
	for _, edit := range edits {
		edit(v.store)
	}
	if v.listed[kinds[0]] && v.store.dirty() {
		v.publishSoon()
	}
}

func (v *views) setListed(k *kind) {
	v.mu.Lock()
	defer v.mu.Unlock()
	first := !v.listed[k]
	if v.listed[k] = true; first && (k == kinds[0] || len(v.listed) == len(kinds)) {
		delete(v.failures, k)
		v.publish() // the first view and the complete view are not delayed
		return
	}
	v.publishSoon()
}

func (v *views) setHealth(k *kind, trouble *errs.Error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	was := v.failures[k]
	if v.failures[k] = trouble; (was == nil) != (trouble == nil) || was != nil && (was.Message != trouble.Message || was.Kind != trouble.Kind) {
		v.publishSoon()
	}
}

// setLease records how long a Lease is safe; the zero time forgets it.
func (v *views) setLease(name string, until time.Time) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if was, held := v.leaseSafeUntil[name]; held && time.Now().After(was) {
		v.publishSoon()
	}
	// Round(0) selects the wall clock, which unlike the monotonic one keeps running while a laptop sleeps.
	if v.leaseSafeUntil[name] = until.Round(0); until.IsZero() {
		delete(v.leaseSafeUntil, name)
	}
}

func (v *views) publishSoon() {
	if v.due != nil || v.closed {
		return
	}
	wait := publishDelayPerPod * time.Duration(len(v.store.pods.items))
	if last := v.reading.Value; last != nil && !last.Complete {
		wait *= 4 // each page of pods touches every node
	}
	v.due = time.AfterFunc(publishDelay+wait, func() {
		v.mu.Lock()
		defer v.mu.Unlock()
		if v.due = nil; !v.closed {
			v.publish()
		}
	})
}

func (v *views) publish() {
	var trouble *errs.Error
	var unread []string
	complete := true
	for _, k := range kinds {
		switch err := v.failures[k]; {
		case err != nil && k.optional && (err.Kind == errs.Forbidden || err.Kind == errs.NotFound):
			unread = append(unread, k.name)
			continue
		case err != nil && (trouble == nil || trouble.Kind == errs.Transient && err.Kind != errs.Transient):
			trouble = err
		}
		complete = complete && v.listed[k]
	}
	if v.listed[kinds[0]] {
		if last := v.reading.Value; last == nil || v.store.dirty() || last.Complete != complete || !slices.Equal(last.Unread, unread) {
			view := v.store.view()
			view.Complete, view.Unread = complete, unread
			v.reading.Value = view
		}
		if trouble == nil || v.reading.Err == nil {
			v.reading.At = time.Now()
		}
	}
	v.reading.Err = trouble
	close(v.changed)
	v.changed = make(chan struct{})
}

// await waits up to viewTimeout for a view that satisfies shows, and reports whether one came.
func (v *views) await(ctx context.Context, shows func(*ops.Kube) bool) bool {
	ctx, cancel := context.WithTimeout(ctx, viewTimeout)
	defer cancel()
	for {
		reading, changed := v.read()
		if reading.Value != nil && shows(reading.Value) {
			return true
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return false
		}
	}
}

func (v *views) close() {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.closed = true; v.due != nil {
		v.due.Stop()
	}
	v.reading.Err = errs.Errorf(errs.Remote, "the connection to Kubernetes is closed")
	close(v.changed)
	v.changed = make(chan struct{})
}
