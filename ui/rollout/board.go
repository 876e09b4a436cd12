package rollout

import (
	"context"
	"fmt"
	"slices"
	"time"

	"akspool/ops"
	"akspool/ops/rollout"
	"akspool/ops/seq"
	"akspool/ops/txt"
	"akspool/ui/change"
	"akspool/ui/screen"
	"akspool/ui/widget"
)

// board shows a rollout of this process. Leaving it leaves the rollout going.
type board struct {
	table
	now      rollout.Board
	followed *row // the last that the board itself selected
}

type boardAction = screen.Action[*board]

var boardKeys = screen.Declare("Rollout board",
	boardAction{Name: "approve", Keys: []string{"y"}, Label: "approve", Help: "Let the wave start that waits for approval.", Writes: true,
		When: func(b *board) bool { return b.active() && b.now.AwaitsApproval }, Run: (*board).approve},
	boardAction{Name: "resume", Keys: []string{"R"}, Label: "go on", Help: "Read again where each pool stands, to go on after a pause or a failure.",
		When: (*board).unfinished, Run: func(b *board) { b.goOn() }},
	boardAction{Name: "accept-asked", Keys: []string{"a"}, Label: "accept", Help: "Go on in spite of what the health gate has found.",
		When: func(b *board) bool { return b.unfinished() && len(b.now.Asks) > 0 }, Run: func(b *board) { b.goOn(b.now.Asks...) }},
	boardAction{Name: "open", Keys: []string{"enter"}, Label: "open", Help: "Show the pool's progress, whoever runs it, or else its plan.",
		When: (*board).hasSelection, Run: (*board).watch},
	boardAction{Name: "pause", Keys: []string{"p"}, Label: "pause", Help: "Start nothing new, and pause the running pools at their next safe step.",
		When: func(b *board) bool { return b.active() && !b.now.Pausing }, Run: func(b *board) { b.ctx.Engine.PauseRollout(b.now.ID) }},
	boardAction{Name: "report", Keys: []string{"s"}, Label: "report", Help: "Save the report for the change ticket in the working directory, as Markdown.",
		Run: func(b *board) {
			b.report(func(text string) { b.ctx.Save("report", "rollout-report", ".md", time.Now(), text) })
		}},
	boardAction{Name: "save", Keys: []string{"S"}, Label: "save plan", Help: "Save the plan in the working directory, so that anyone can go on with it.",
		Run: func(b *board) { b.ctx.SavePlan(*b.plan) }},
	boardAction{Name: "details", Keys: []string{"d"}, Label: "details", Help: "Show in full what holds the rollout up: failures and unhealthy workloads.",
		Run: func(b *board) { b.ctx.ShowDetails("details", b.details) }},
	boardAction{Name: "copy", Keys: []string{"c"}, Help: "Copy the report to the clipboard.",
		Run: func(b *board) { b.report(func(text string) { b.ctx.Copy("the report", text) }) }},
)

// OpenBoard shows a rollout of this process, in place of any other that is open.
func OpenBoard(ctx *screen.Context, id string) {
	for _, open := range ctx.Stack() {
		if _, is := open.(*board); is {
			ctx.Close(open)
		}
	}
	ctx.Push(newBoard(ctx, rollout.Board{ID: id}))
}

func newBoard(ctx *screen.Context, now rollout.Board) *board {
	b := &board{now: now}
	b.plan = now.Plan
	b.init(ctx, b.watch, wordOf(b.standing), b.columns()...)
	b.Refresh()
	return b
}

func (b *board) Title() string           { return "rollout" }
func (b *board) Actions() []screen.Bound { return b.list.Actions(boardKeys.Bind(b)) }
func (b *board) active() bool            { return b.now.State == ops.RunActive }

// report is made in the background, as it reads the history.
func (b *board) report(use func(text string)) {
	e, now := b.ctx.Engine, b.now
	b.ctx.Go(b, func(_ context.Context, post func(func())) {
		text := e.RolloutReport(now)
		post(func() { use(text) })
	})
}

func (b *board) unfinished() bool {
	return !b.active() && slices.ContainsFunc(b.list.All(), (*row).pending)
}

// Refresh asks the engine, which knows a rollout before any snapshot does. The selection follows the work, until the
// operator moves it.
func (b *board) Refresh() {
	if now, kept := seq.Find(b.ctx.Engine.Rollouts(), func(other rollout.Board) bool { return other.ID == b.now.ID }); kept {
		b.now, b.plan = now, now.Plan
	}
	rows := make([]*row, len(b.now.Rows))
	for i, r := range b.now.Rows {
		rows[i] = &row{Row: r, member: &b.plan.Members[i]}
	}
	steered := b.followed != nil && b.selected() != nil && !b.list.Same(b.followed, b.selected())
	if b.list.Set(rows); steered {
		return
	}
	b.attend(in(rollout.Failed, rollout.Stale), b.unhealthy, in(rollout.Paused), in(rollout.Running), in(rollout.Waiting))
	b.followed = b.selected()
}

func (b *board) approve() {
	id, wave := b.now.ID, b.now.Wave
	rows := seq.Filter(b.list.All(), func(r *row) bool { return r.Wave == wave && r.pending() })
	change.Confirm(b.ctx, change.Question{Verb: "approve", Then: func() { b.ctx.Engine.ApproveWave(id, wave) }, About: func(width int) []widget.Line {
		return stakes(fmt.Sprintf("Start wave %d of %d, which has %s", wave, b.plan.Waves(), txt.Plural(len(rows), "pool")), rows, width)
	}})
}

// goOn leads to the plan again, as going on is applying it again.
func (b *board) goOn(consents ...ops.Consent) {
	options := b.now.Options
	options.Accept = options.Accept.With(consents...)
	openSaved(b.ctx, *b.plan, options)
}
