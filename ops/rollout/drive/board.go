package drive

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"akspool/ops"
	"akspool/ops/rollout"
	"akspool/ops/txt"
)

// keptEvents bounds the log for a follower that has fallen behind.
const keptEvents = 5000

// board is a rollout's state: written by its driver, and read by everyone else.
type board struct {
	id   string
	opts *Options
	// stop ends the driver's context, and approved wakes it.
	stop     context.CancelFunc
	approved chan struct{}

	mu      sync.Mutex
	state   rollout.Board
	events  []rollout.Event
	logged  int // events in all, with those that were dropped
	changed chan struct{}
}

func rowOf(t rollout.Turn) rollout.Row {
	row := rollout.Row{Standing: t.Standing, LeftOut: t.Excluded || t.Elsewhere}
	if t.State == rollout.Waiting && t.Delay.For != "" {
		row.Detail = "it waits for " + t.Delay.For
	}
	return row
}

// summary is a run without what is large.
func summary(run ops.Run) ops.Run {
	run.Kube, run.Events = nil, nil
	return run
}

// update changes the board and tells its readers.
func (b *board) update(change func(*rollout.Board)) {
	defer b.opts.Changed()
	b.mu.Lock()
	defer b.mu.Unlock()
	change(&b.state)
	close(b.changed)
	b.changed = make(chan struct{})
}

func (b *board) snapshot() rollout.Board {
	b.mu.Lock()
	state := b.state
	if state.State == ops.RunActive {
		state.Rows = slices.Clone(state.Rows)
	}
	b.mu.Unlock()
	for i := range state.Rows {
		if row := &state.Rows[i]; state.State == ops.RunActive && row.Run.State == ops.RunActive {
			if live, kept := b.opts.Runs.Get(row.Run.ID); kept {
				row.Run = summary(live)
			}
		}
	}
	return state
}

func (b *board) ended() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.state.State != ops.RunActive
}

// log needs the lock.
func (b *board) log(event rollout.Event) {
	b.logged++
	event.Seq = b.logged
	b.events = append(b.events[max(0, len(b.events)+1-keptEvents):], event)
}

// say needs the lock.
func (b *board) say(kind ops.EventKind, message string) {
	b.log(rollout.Event{Event: ops.Event{Time: time.Now(), Kind: kind, Message: message}, Wave: b.state.Wave})
}

func (b *board) sayf(kind ops.EventKind, format string, args ...any) {
	b.update(func(*rollout.Board) { b.say(kind, fmt.Sprintf(format, args...)) })
}

func (b *board) follow(each func(rollout.Event)) rollout.Board {
	for seen := 0; ; {
		b.mu.Lock()
		events, state, changed := b.events[max(0, len(b.events)-(b.logged-seen)):], b.state, b.changed
		if dropped := b.logged - seen - len(events); dropped > 0 {
			gap := ops.Event{Seq: seen + dropped, Time: events[0].Time, Kind: ops.EventWarning,
				Message: txt.Plural(dropped, "line") + " of the log were dropped, because the output was read too slowly"}
			events = append([]rollout.Event{{Event: gap}}, events...)
		}
		seen = b.logged
		b.mu.Unlock()
		for _, event := range events {
			if each != nil {
				each(event)
			}
		}
		if state.State != ops.RunActive {
			return state
		}
		<-changed
	}
}

func (b *board) approve(wave int) {
	b.update(func(state *rollout.Board) {
		if state.State == ops.RunActive && wave > state.Options.Approved {
			state.Options.Approved, state.AwaitsApproval = wave, state.AwaitsApproval && wave < state.Wave
			b.say(ops.EventProgress, fmt.Sprintf("wave %d is approved", wave))
		}
	})
	select {
	case b.approved <- struct{}{}:
	default:
	}
}

func (b *board) pause() {
	b.update(func(state *rollout.Board) { state.Pausing = state.State == ops.RunActive })
	b.stop()
}
