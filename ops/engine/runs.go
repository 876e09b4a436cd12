package engine

import (
	"context"
	"slices"
	"sync"

	"akspool/ops"
	"akspool/ops/errs"
)

// runs are this process's operations.
type runs struct {
	mu     sync.Mutex
	all    []*progress
	active sync.WaitGroup
	locked sync.Map // the pools that have a run
}

// keptRuns bounds the finished runs that stay on screen. The history has the rest.
const keptRuns = 50

func (rs *runs) add(p *progress) {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	if len(rs.all) >= keptRuns {
		if oldest := slices.IndexFunc(rs.all, (*progress).ended); oldest >= 0 {
			rs.all = slices.Delete(rs.all, oldest, oldest+1)
		}
	}
	rs.all = append(rs.all, p)
}

func (rs *runs) list() []*progress {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	return slices.Clone(rs.all)
}

func (rs *runs) find(id string) *progress {
	for _, p := range rs.list() {
		if p.id == id {
			return p
		}
	}
	return nil
}

// Follow calls each with every event of a run, in order, and returns the run once it has ended.
func (e *Engine) Follow(id string, each func(ops.Event)) ops.Run {
	p := e.runs.find(id)
	if p == nil {
		return ops.Run{ID: id, State: ops.RunFailed, Err: errs.Errorf(errs.Invalid, "there is no run %s", id)}
	}
	for seen := 0; ; {
		run, events, changed := p.since(seen)
		for _, event := range events {
			if each != nil {
				each(event)
			}
		}
		seen += len(events)
		if run.State != ops.RunActive {
			return run
		}
		<-changed
	}
}

// Pause asks a run to stop at a safe step. An operation that Azure has accepted goes on there.
func (e *Engine) Pause(id string) {
	if p := e.runs.find(id); p != nil {
		p.pause()
	}
}

// Runs are the runs of this process, oldest first.
func (e *Engine) Runs() []ops.Run {
	var all []ops.Run
	for _, p := range e.runs.list() {
		all = append(all, p.snapshot())
	}
	return all
}

func (e *Engine) stopRuns() {
	for _, p := range e.runs.list() {
		p.pause()
	}
	e.runs.active.Wait()
}

// History reads the local history, newest first.
func (e *Engine) History(context.Context) ([]ops.Record, error) {
	return history(e.opts.StateDir).read()
}
