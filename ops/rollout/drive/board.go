package drive

import (
	"context"
	"fmt"
	"slices"
	"time"

	"akspool/ops"
	"akspool/ops/background"
	"akspool/ops/rollout"
)

// board is a rollout's state: written by its driver, and read by everyone else.
type board struct {
	id   string
	opts *Options
	// stop ends the driver's context, and approved wakes it.
	stop     context.CancelFunc
	approved chan struct{}

	feed  background.Feed[rollout.Event] // its lock guards the state
	state rollout.Board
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
	b.feed.Update(func() { change(&b.state) })
}

func (b *board) snapshot() rollout.Board {
	b.feed.Lock()
	state := b.state
	if state.State == ops.RunActive {
		state.Rows = slices.Clone(state.Rows)
	}
	b.feed.Unlock()
	for i := range state.Rows {
		if row := &state.Rows[i]; state.State == ops.RunActive && row.Run.State == ops.RunActive {
			if live, kept := b.opts.Runs.Get(row.Run.ID); kept {
				row.Run = summary(live)
			}
		}
	}
	return state
}

func (b *board) ID() string { return b.id }

func (b *board) Ended() bool {
	b.feed.Lock()
	defer b.feed.Unlock()
	return b.ended()
}

// ended needs the lock.
func (b *board) ended() bool { return b.state.State != ops.RunActive }

// log needs the lock.
func (b *board) log(event rollout.Event) {
	event.Seq = b.feed.NextSeq()
	b.feed.Add(event)
}

// say needs the lock.
func (b *board) say(kind ops.EventKind, message string) {
	b.log(rollout.Event{Event: ops.Event{Time: time.Now(), Kind: kind, Message: message}, Wave: b.state.Wave})
}

func (b *board) sayf(kind ops.EventKind, format string, args ...any) {
	b.update(func(*rollout.Board) { b.say(kind, fmt.Sprintf(format, args...)) })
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

func (b *board) Pause() {
	b.update(func(state *rollout.Board) { state.Pausing = state.State == ops.RunActive })
	b.stop()
}
