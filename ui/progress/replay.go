package progress

import (
	"slices"
	"time"

	"akspool/ops"
	"akspool/ui/screen"
	"akspool/ui/widget"
)

// Replay draws a run that goes on under another clock, and that no key can act on.
type Replay struct{ screen runScreen }

func NewReplay(ctx *screen.Context) *Replay { return &Replay{runScreen{board: newBoard(ctx)}} }

// Show takes the run as it stands at now. Its durations are measured from the present, so its times move by the difference.
func (r *Replay) Show(run ops.Run, now time.Time) {
	run.Offers, run.Steps = nil, slices.Clone(run.Steps)
	times := []*time.Time{&run.Started, &run.Ended, &run.Waiting.Since, &run.Waiting.Until}
	for i := range run.Steps {
		times = append(times, &run.Steps[i].Started, &run.Steps[i].Ended)
	}
	ahead := time.Until(now)
	for _, t := range times {
		if !t.IsZero() {
			*t = t.Add(-ahead)
		}
	}
	r.screen.run = run
}

// Actions switch to the full log, scroll it and copy it.
func (r *Replay) Actions() []screen.Bound { return logKeys.Bind(&r.screen.board) }

// Log is the full log, if the operator has asked for it.
func (r *Replay) Log() (log widget.Mover, asked bool) { return &r.screen.log, r.screen.logOnly }

func (r *Replay) View(width, height int) []widget.Line {
	if r.screen.logOnly {
		return widget.Indent(1, r.screen.logLines(width-2, height))
	}
	return r.screen.draw(width, height)
}
