// Package history lists the operations that were run on this machine.
package history

import (
	"cmp"
	"context"
	"time"

	tea "charm.land/bubbletea/v2"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/journal"
	"akspool/ops/props"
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
	p.list.Columns = p.columns()
	p.list.Same = func(a, b *journal.Record) bool { return a.ID == b.ID }
	p.list.Example = "cluster, pool, operation or result"
	p.list.Matcher = list.Words(func(r *journal.Record) string {
		return list.Text(r.Title, r.Change.Cluster.Name, r.Change.Pool, string(r.Change.Kind), p.result(r).String())
	})
	ctx.Push(p)
	p.read()
}

type page struct {
	screen.Base
	ctx    *screen.Context
	list   list.List[*journal.Record]
	loaded bool
	err    *errs.Error
	stop   context.CancelFunc
	events int // starts and ends of this process's runs, as of the last read
}

var keys = screen.Declare("History",
	screen.Action[*page]{Name: "copy", Keys: []string{"y"}, Label: "copy command", Help: "Copy the command line that repeats the operation.",
		When: func(p *page) bool { return len(p.list.Rows()) > 0 }, Run: func(p *page) {
			r, _ := p.list.Selected()
			p.ctx.Copy("the command", txt.Clean(r.Change.Command()))
		}},
)

func (*page) Title() string             { return "history" }
func (p *page) Typing() bool            { return p.list.Typing() }
func (p *page) Actions() []screen.Bound { return p.list.Actions(keys.Bind(p)) }

func (p *page) Update(msg tea.Msg) {
	if _, changed := msg.(screen.Changed); changed && p.countEvents() != p.events {
		p.read()
	}
	p.list.Update(msg)
}

func (p *page) countEvents() int {
	events := 0
	for _, run := range p.ctx.Snapshot.Runs {
		if events++; run.State != ops.RunActive {
			events++
		}
	}
	return events
}

func (p *page) read() {
	p.stop()
	p.events = p.countEvents()
	p.stop = p.ctx.Go(p, func(work context.Context, post func(func())) {
		records, err := p.ctx.Engine.History(journal.Query{Limit: mostRecords})
		rows := make([]*journal.Record, len(records))
		for i := range records {
			rows[i] = &records[i]
		}
		post(func() {
			p.loaded, p.err = true, errs.From(err)
			p.list.Set(rows)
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
	symbol, style, word := theme.OfResult(run)
	return widget.Text(style, symbol+" "+word)
}

func (p *page) columns() []widget.Column[*journal.Record] {
	took := func(r *journal.Record) time.Duration { return max(r.Ended.Sub(r.Started), 0) }
	return []widget.Column[*journal.Record]{
		{Title: "STARTED", Compare: func(a, b *journal.Record) int { return a.Started.Compare(b.Started) },
			Cell: func(r *journal.Record) widget.Line {
				return widget.Text(theme.Muted, screen.Ago(r.Started))
			}},
		list.TextColumn("CLUSTER", theme.Plain, 14, 1, func(r *journal.Record) string { return r.Change.Cluster.Name }),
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
		return widget.Notice(theme.Bad, screen.Sentence(p.err.Summary()), p.err.Fix, width, height)
	case !p.loaded:
		return widget.Notice(theme.Busy, theme.Working+" Reading the history", "", width, height)
	case len(p.list.All()) == 0:
		return widget.Notice(theme.Plain, "No operation has been run on this machine.", "Each one is listed here from the moment it starts.", width, height)
	}
	summary := widget.Text(theme.Muted, txt.Plural(len(p.list.All()), "operation"))
	return p.list.Over(summary, func(height int) []widget.Line { return p.pane(width, height) }, width, height)
}

func (p *page) pane(width, height int) []widget.Line {
	r, _ := p.list.Selected()
	var body []widget.Line
	add := func(label, text string) {
		if text != "" {
			body = append(body, widget.Hang(widget.Text(theme.Muted, label).Fit(max(12, len(label)+2)), theme.Plain, text, width-4)...)
		}
	}
	add("Outcome", r.Outcome)
	label := "Changes"
	for _, d := range r.Diffs {
		d = d.InWords()
		name := d.Field
		if f := props.FieldAt(d.Field); f != nil {
			name = f.Label
		}
		add(label, name+": "+cmp.Or(d.From, "none")+" → "+cmp.Or(d.To, "none"))
		label = ""
	}
	add("Started", r.Started.UTC().Format(time.DateTime+" UTC"))
	add("Command", r.Change.Command())
	return widget.Panel(theme.Faint, widget.Text(theme.Bold, r.Title), body, width, height)
}
