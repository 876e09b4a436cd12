package progress

import (
	"slices"
	"time"

	"akspool/ops"
	"akspool/ops/rollout"
	"akspool/ops/seq"
	"akspool/ui/screen"
	"akspool/ui/theme"
	"akspool/ui/widget"
)

// list is the rollouts and then the runs of this process, newest first.
type list struct {
	screen.Base
	ctx       *screen.Context
	table     widget.Table[ops.Run]
	openBoard func(*screen.Context, string)
}

var listKeys = screen.Declare("Operations",
	screen.Action[*list]{Name: "open", Keys: []string{"enter"}, Label: "open", Help: "Show the selected run's progress, or the rollout's board.",
		When: func(l *list) bool { return len(l.table.Rows()) > 0 }, Run: (*list).open},
)

var runColumns = []widget.Column[ops.Run]{
	{Title: "OPERATION", Min: 20, Cell: func(r ops.Run) widget.Line { return widget.Text(theme.Plain, r.Plan.Title) }},
	{Title: "CLUSTER", Min: 12, Shorten: widget.Line.Abbreviate, Cell: func(r ops.Run) widget.Line { return widget.Text(theme.Plain, r.Plan.Change.Cluster.Name) }},
	{Title: "STATE", Cell: state},
	{Title: "PROGRESS", Drop: 1, Cell: func(r ops.Run) widget.Line {
		mark, _ := theme.OfResult(r)
		return append(widget.Bar(mark.Style, r.Fraction, 10), widget.F(theme.Muted, "%4d%%", int(r.Fraction*100)))
	}},
	{Title: "STARTED", Drop: 3, Cell: func(r ops.Run) widget.Line { return widget.Text(theme.Muted, r.Started.Format(time.TimeOnly)) }},
	{Title: "TIME", Right: true, Cell: func(r ops.Run) widget.Line { return widget.Text(theme.Plain, Elapsed(r.Started, r.Ended)) }},
	{Title: "NOW", Min: 24, Drop: 2, Cell: func(r ops.Run) widget.Line {
		if r.State == ops.RunActive {
			return widget.Text(theme.Muted, Activity(r))
		}
		return widget.Text(theme.Muted, r.Outcome)
	}},
}

// List shows the rollouts and the runs of this process.
func List(ctx *screen.Context, openBoard func(ctx *screen.Context, id string)) {
	l := &list{ctx: ctx, openBoard: openBoard, table: widget.Table[ops.Run]{Columns: runColumns, Same: func(a, b ops.Run) bool { return a.ID == b.ID }}}
	l.table.Open = l.open
	ctx.Push(l)
}

func (l *list) Title() string { return "operations" }

func (l *list) Actions() []screen.Bound {
	return slices.Concat(listKeys.Bind(l), screen.Movement.Bind(&l.table))
}

func (l *list) open() {
	run, _ := l.table.Selected()
	if slices.ContainsFunc(l.ctx.Engine.Rollouts(), func(b rollout.Board) bool { return b.ID == run.ID }) {
		l.openBoard(l.ctx, run.ID)
	} else {
		Open(l.ctx, run.ID)
	}
}

func (l *list) View(width, height int) []widget.Line {
	runs := slices.Concat(l.ctx.Engine.Runs(), seq.Map(l.ctx.Engine.Rollouts(), OfRollout))
	slices.Reverse(runs)
	if l.table.SetRows(runs); len(runs) == 0 {
		return widget.Notice(theme.Plain, "Nothing has run yet", "Changes that you apply show here, and continue while you browse.", width, height)
	}
	return l.table.View(width, height)
}
