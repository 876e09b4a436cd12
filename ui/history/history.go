// Package history lists what has happened: the operations that were run on this computer, and the timeline of a pool.
package history

import (
	"context"
	"time"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/journal"
	"akspool/ops/props"
	"akspool/ops/seq"
	"akspool/ops/txt"
	"akspool/ui/list"
	"akspool/ui/screen"
	"akspool/ui/theme"
	"akspool/ui/widget"
)

// mostRecords bounds the memory that a long history takes. `akspool history` lists all.
const mostRecords = 1000

// Open shows the history, newest first.
func Open(ctx *screen.Context) {
	p := &page{ctx: ctx, stop: func() {}}
	p.Columns = p.columns()
	p.Same = func(a, b *journal.Record) bool { return a.ID == b.ID }
	p.Example = "cluster, pool, operation or result"
	p.Matcher = list.Words(func(r *journal.Record) string {
		return list.Text(r.ID, r.Title, r.Change.Cluster.Name, r.Change.Pool, string(r.Change.Kind), p.result(r).String())
	})
	ctx.Push(p)
	p.read()
}

type page struct {
	list.List[*journal.Record]
	ctx    *screen.Context
	loaded bool
	err    *errs.Error
	stop   context.CancelFunc
	events int // starts and ends of this process's runs, as of the last read
}

var keys = screen.Declare("History",
	screen.Action[*page]{Name: "undo", Keys: []string{"u"}, Label: "undo", Help: "Show the plan that reverses the operation.", Writes: true,
		When: (*page).hasRows, Run: func(p *page) { p.ctx.Review(ops.UndoOf(p.selected().ID, p.selected().Change.Cluster)) }},
	screen.Action[*page]{Name: "copy", Keys: []string{"y"}, Label: "copy command", Help: "Copy the command line that repeats the operation.",
		When: (*page).hasRows, Run: func(p *page) { p.ctx.Copy("the command", txt.Clean(p.selected().Change.Command())) }},
)

func (p *page) hasRows() bool { return len(p.Rows()) > 0 }

func (p *page) selected() *journal.Record {
	r, _ := p.Selected()
	return r
}

func (*page) Title() string             { return "history" }
func (p *page) Actions() []screen.Bound { return p.List.Actions(keys.Bind(p)) }

func (p *page) Refresh() {
	if p.countEvents() != p.events {
		p.read()
	}
}

func (p *page) countEvents() int {
	runs := p.ctx.Snapshot.Runs
	return len(runs) + seq.Count(runs, func(run ops.Run) bool { return run.State != ops.RunActive })
}

func (p *page) read() {
	p.stop()
	p.events = p.countEvents()
	p.stop = p.ctx.Go(p, func(work context.Context, post func(func())) {
		records, err := p.ctx.Engine.History(journal.Query{Limit: mostRecords})
		rows := seq.Map(records, func(r journal.Record) *journal.Record { return &r })
		post(func() {
			p.loaded, p.err = true, errs.From(err)
			p.Set(rows)
		})
	})
}

// result does not call a record running unless this process runs it: its own may have been killed.
func (p *page) result(r *journal.Record) widget.Line {
	run, ours := p.ctx.Run(r.ID)
	if !ours {
		if run.State = r.State; r.State == ops.RunActive {
			return widget.Text(theme.Warn, theme.UnknownSym+" no end recorded")
		}
	}
	return widget.Marked(theme.OfResult(run))
}

func (p *page) columns() []widget.Column[*journal.Record] {
	took := func(r *journal.Record) time.Duration { return max(r.Ended.Sub(r.Started), 0) }
	return []widget.Column[*journal.Record]{
		{Title: "STARTED", Compare: func(a, b *journal.Record) int { return a.Started.Compare(b.Started) },
			Cell: func(r *journal.Record) widget.Line {
				return widget.Text(theme.Muted, screen.Ago(r.Started))
			}},
		list.ClusterColumn(14, 1, func(r *journal.Record) string { return r.Change.Cluster.Name }),
		list.TextColumn("OPERATION", theme.Plain, 22, 0, func(r *journal.Record) string { return r.Title }),
		{Title: "TOOK", Right: true, Drop: 2, Compare: list.By(took), Cell: func(r *journal.Record) widget.Line {
			if r.Ended.IsZero() {
				return nil
			}
			return widget.Text(theme.Muted, txt.Brief(took(r)))
		}},
		{Title: "RESULT", Cell: p.result, Compare: list.By(func(r *journal.Record) ops.RunState { return r.State })},
	}
}

func (p *page) View(width, height int) []widget.Line {
	switch {
	case p.err != nil:
		return p.ctx.Failure(p.err, width, height)
	case !p.loaded:
		return widget.Loading("Reading the history", "", width, height)
	case len(p.All()) == 0:
		return widget.Notice(theme.Plain, "No operation has been run on this computer.", "Each one is listed here from the moment it starts.", width, height)
	}
	summary := widget.Text(theme.Muted, txt.Plural(len(p.All()), "operation"))
	return p.Over(summary, p.pane, width, height)
}

func (p *page) pane(width, height int) []widget.Line {
	r := p.selected()
	var facts widget.Facts
	facts.Add("Outcome", p.ctx.Reword(r.Outcome))
	facts.Add("Changes", seq.Map(r.Diffs, props.Diff.String)...)
	facts.Add("Started", r.Started.UTC().Format(time.DateTime+" UTC")+", as run "+r.ID)
	facts.Add("Command", r.Change.Command())
	return widget.Panel(theme.Faint, widget.Text(theme.Bold, r.Title), facts.Lines(width-4), width, height)
}
