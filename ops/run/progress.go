package run

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"akspool/ops"
	"akspool/ops/background"
	"akspool/ops/errs"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

// errPaused is the cause of a run's context once the operator has asked it to stop.
var errPaused = errors.New("paused")

// shownEvents is how many of the latest events a snapshot has.
const shownEvents = 500

// progress is a run's state: written by its runner, and read by everyone else.
type progress struct {
	id      string
	cancel  context.CancelCauseFunc
	publish func()

	feed    background.Feed[ops.Event] // its lock guards all below
	run     ops.Run
	current int     // index into run.Steps, or -1
	portion float64 // of the current step, if it can be counted

	advanced   time.Time // when a step last began, or its work got further
	stopReason string    // why the run is about to pause
}

func newProgress(plan ops.Plan, cancel context.CancelCauseFunc, publish func()) *progress {
	p := &progress{id: background.NewID(), cancel: cancel, publish: publish, current: -1}
	p.run = ops.Run{ID: p.id, By: plan.Author, Plan: plan, State: ops.RunActive, Started: time.Now()}
	p.advanced = p.run.Started
	for _, step := range plan.Steps {
		p.run.Steps = append(p.run.Steps, ops.StepProgress{Step: step, State: ops.RunPending})
	}
	return p
}

// update changes the run and tells its readers.
func (p *progress) update(change func(run *ops.Run)) {
	defer p.publish()
	p.feed.Update(func() { change(&p.run) })
}

func (p *progress) snapshot() ops.Run {
	p.feed.Lock()
	defer p.feed.Unlock()
	run := p.run
	run.Steps, run.Events = slices.Clone(run.Steps), p.feed.Latest(shownEvents)
	fraction, remaining := estimate(run, p.current, p.portion, time.Now())
	run.Fraction, run.Remaining = max(run.Fraction, fraction), remaining
	return run
}

func (p *progress) ID() string { return p.id }

func (p *progress) Ended() bool {
	p.feed.Lock()
	defer p.feed.Unlock()
	return p.ended()
}

// ended needs the lock.
func (p *progress) ended() bool { return p.run.State != ops.RunActive }

func (p *progress) Pause() {
	p.update(func(run *ops.Run) { run.Pausing = run.State == ops.RunActive })
	p.cancel(errPaused)
}

// log needs the lock.
func (p *progress) log(kind ops.EventKind, message string) {
	if kind == ops.EventStep || kind == ops.EventProgress {
		p.advanced = time.Now()
	}
	p.feed.Add(ops.Event{Seq: p.feed.NextSeq(), Time: time.Now(), Kind: kind, Step: p.current + 1, Message: message})
}

func (p *progress) logf(kind ops.EventKind, format string, args ...any) {
	p.update(func(*ops.Run) { p.log(kind, fmt.Sprintf(format, args...)) })
}

// enter makes a step the current one. A write that is not in the plan, such as growing a pool after the autoscaler grew the
// old one, is added as a step. A wait is not.
func (p *progress) enter(step ops.Step, writes bool) {
	p.update(func(run *ops.Run) {
		at := slices.IndexFunc(run.Steps, func(s ops.StepProgress) bool { return s.Key == step.Key })
		if at == p.current && at >= 0 || at < 0 && !writes {
			return
		}
		p.leave(ops.RunDone)
		if at < 0 {
			at = len(run.Steps)
			for at > 0 && run.Steps[at-1].State == ops.RunPending {
				at--
			}
			run.Steps = slices.Insert(run.Steps, at, ops.StepProgress{Step: step})
		}
		skipPending(run.Steps[:at])
		p.current, p.portion = at, 0
		line := &run.Steps[at]
		line.State, line.Ended = ops.RunActive, time.Time{}
		if line.Started.IsZero() {
			line.Started = time.Now()
		}
		p.log(ops.EventStep, line.Title)
	})
}

func skipPending(steps []ops.StepProgress) {
	for i := range steps {
		if steps[i].State == ops.RunPending {
			steps[i].State = ops.RunSkipped
		}
	}
}

// leave ends the current step. It needs the lock.
func (p *progress) leave(state ops.RunState) {
	p.run.Waiting = ops.Waiting{}
	if p.current < 0 {
		return
	}
	line := &p.run.Steps[p.current]
	line.State, line.Ended = state, time.Now()
	if state == ops.RunDone {
		line.Detail = ""
		p.log(ops.EventStepDone, "done in "+txt.Brief(line.Ended.Sub(line.Started)))
	}
}

// report shows how the current step is going, and logs the text when it is new.
func (p *progress) report(detail string, finished, total int) {
	p.update(func(run *ops.Run) {
		if p.current < 0 {
			return
		}
		if total > 0 {
			p.portion = min(1, float64(finished)/float64(total))
		}
		if line := &run.Steps[p.current]; line.Detail != detail {
			if line.Detail = detail; detail != "" {
				p.log(ops.EventProgress, detail)
			}
		}
	})
}

// waiting shows what the run is waiting for. The zero value is nothing.
func (p *progress) waiting(w ops.Waiting) {
	p.update(func(run *ops.Run) {
		if w.For != "" && w.For != run.Waiting.For {
			p.log(ops.EventWaiting, "waiting for "+w.For)
		}
		run.Waiting = w
	})
}

// waitingFor is waiting for a wait that has no limit, and that began when its text last changed.
func (p *progress) waitingFor(what string) {
	if p.snapshot().Waiting.For != what {
		p.waiting(ops.Waiting{For: what, Since: time.Now()})
	}
}

type result struct {
	state   ops.RunState
	outcome string
	err     *errs.Error
	offers  []ops.Offer
}

func (r result) applyTo(run *ops.Run) {
	run.State, run.Pausing, run.Ended = r.state, false, time.Now()
	run.Outcome, run.Err, run.Offers = r.outcome, r.err, r.offers
	if r.err != nil {
		run.Outcome = r.err.Summary()
	}
}

func (p *progress) end(r result) {
	p.update(func(run *ops.Run) {
		run.Fraction, _ = estimate(*run, p.current, p.portion, time.Now()) // so that the bar stays where it stopped
		p.leave(r.state)
		p.current, run.Kube = -1, summary(run.Kube, run.From, run.To)
		r.applyTo(run)
		message := run.Outcome
		if r.err != nil {
			message = r.err.Error()
		} else {
			skipPending(run.Steps)
			run.CanRollBack = false
		}
		p.log(ops.EventKind(r.state), message)
	})
}

// summary is what the screen shows of a finished run's pools: their nodes, with only the state of each pod that moves.
// The real view holds every pod of the cluster.
func summary(kube *ops.Kube, pools ...string) *ops.Kube {
	if kube == nil {
		return nil
	}
	kept := &ops.Kube{Complete: true}
	for _, n := range seq.Filter(kube.Nodes, func(n *ops.Node) bool { return slices.Contains(pools, n.Pool) }) {
		node := *n
		node.Pods = seq.Map(seq.Filter(n.Pods, (*ops.Pod).Moves), func(p *ops.Pod) *ops.Pod {
			if !p.Ready || p.Terminating { // the screen names these
				return &ops.Pod{Namespace: p.Namespace, Name: p.Name, Owner: p.Owner, Ready: p.Ready, Terminating: p.Terminating}
			}
			return readyPod
		})
		kept.Nodes = append(kept.Nodes, &node)
	}
	return kept
}

var readyPod = &ops.Pod{Running: true, Ready: true}
