// Package background keeps work that outlives the call that started it, so that screens can list it and commands can follow it.
package background

import (
	"crypto/rand"
	"encoding/hex"
	"slices"
	"sync"

	"akspool/ops/errs"
	"akspool/ops/seq"
)

// Job is a run or a rollout.
type Job interface {
	ID() string
	Ended() bool
	// Pause asks the job to stop at a safe step, and does not wait.
	Pause()
}

// NewID is unique among processes too, so that it can name an entry of the history.
func NewID() string {
	var id [6]byte
	_, _ = rand.Read(id[:]) // documented never to fail
	return hex.EncodeToString(id[:])
}

// Jobs are safe for concurrent use. The zero value has none.
type Jobs[J Job] struct {
	active sync.WaitGroup
	mu     sync.Mutex
	all    []J
	closed bool
}

// Start calls work in a goroutine of its own. If there are as many jobs as kept, it forgets the oldest that has ended.
func (js *Jobs[J]) Start(job J, kept int, work func()) error {
	// Close takes the same mutex, so it pauses and awaits every job that gets past here.
	js.mu.Lock()
	defer js.mu.Unlock()
	if js.closed {
		return errs.Errorf(errs.Refused, "akspool is shutting down").WithFix("Nothing was written.")
	}
	if oldest := slices.IndexFunc(js.all, J.Ended); oldest >= 0 && len(js.all) >= kept {
		js.all = slices.Delete(js.all, oldest, oldest+1)
	}
	js.all = append(js.all, job)
	js.active.Go(work)
	return nil
}

// All gives the jobs, oldest first.
func (js *Jobs[J]) All() []J {
	js.mu.Lock()
	defer js.mu.Unlock()
	return slices.Clone(js.all)
}

func (js *Jobs[J]) Find(id string) (J, bool) {
	return seq.Find(js.All(), func(job J) bool { return job.ID() == id })
}

func (js *Jobs[J]) Pause(id string) {
	if job, found := js.Find(id); found {
		job.Pause()
	}
}

// Close pauses the jobs and waits for them. None starts afterwards.
func (js *Jobs[J]) Close() {
	js.mu.Lock()
	js.closed = true
	js.mu.Unlock()
	for _, job := range js.All() {
		job.Pause()
	}
	js.active.Wait()
}
