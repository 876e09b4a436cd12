package history

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/timeline"
	"akspool/ops/txt"
	"akspool/ui/list"
	"akspool/ui/screen"
	"akspool/ui/theme"
	"akspool/ui/widget"
)

var periods = []time.Duration{timeline.DefaultPeriod, 7 * 24 * time.Hour, 30 * 24 * time.Hour, timeline.LongestPeriod}

// OpenTimeline shows who changed a pool, and when.
func OpenTimeline(ctx *screen.Context, cluster ops.Cluster, pool string) {
	p := &timelinePage{ctx: ctx, cluster: cluster, pool: pool, stop: func() {}}
	p.Columns = entryColumns
	p.Same = func(a, b timeline.Entry) bool { return a == b }
	p.Example = "who, what, source or result"
	p.Matcher = list.Words(func(e timeline.Entry) string { return list.Text(e.Who, e.What, e.Source, e.Result, e.Detail) })
	ctx.Push(p)
	p.read()
}

type timelinePage struct {
	list.List[timeline.Entry]
	ctx     *screen.Context
	cluster ops.Cluster
	pool    string
	period  int // in periods

	timeline timeline.Timeline
	err      *errs.Error
	stop     context.CancelFunc
}

type timelineAction = screen.Action[*timelinePage]

var timelineKeys = screen.Declare("Timeline",
	timelineAction{Name: "period", Keys: []string{"+"}, Label: "period", Help: "Look back a day, 7 days, 30 days or 89 days.", Run: func(p *timelinePage) {
		p.period = (p.period + 1) % len(periods)
		p.read()
	}},
	timelineAction{Name: "copy", Keys: []string{"y"}, Label: "copy", Help: "Copy the selected entry.",
		When: func(p *timelinePage) bool { return len(p.Rows()) > 0 }, Run: func(p *timelinePage) {
			e, _ := p.Selected()
			p.ctx.Copy("the entry", txt.Clean(txt.Sentences(e.At.UTC().Format(time.RFC3339), e.Who, e.What, e.Result, e.Detail, e.ID)))
		}},
	timelineAction{Name: "refresh", Keys: []string{"ctrl+r"}, Label: "again", Help: "Read the sources again.", Run: (*timelinePage).read},
)

func (p *timelinePage) Title() string           { return "timeline of " + p.pool }
func (p *timelinePage) Cluster() ops.ClusterID  { return p.cluster.ID }
func (p *timelinePage) Actions() []screen.Bound { return p.List.Actions(timelineKeys.Bind(p)) }

func (p *timelinePage) read() {
	p.stop()
	if current := p.ctx.Cluster(p.cluster.ID); current != nil {
		p.cluster = *current
	}
	cluster, period := p.cluster, periods[p.period]
	p.stop = p.ctx.Go(p, func(work context.Context, post func(func())) {
		show := func(t timeline.Timeline, err error) {
			post(func() {
				p.timeline, p.err = t, errs.From(err)
				p.SetAtTop(t.Entries)
			})
		}
		show(p.ctx.Engine.Timeline(work, cluster, p.pool, period, func(partial timeline.Timeline) { show(partial, nil) }))
	})
}

var entryColumns = []widget.Column[timeline.Entry]{
	{Title: "WHEN", Compare: func(a, b timeline.Entry) int { return a.At.Compare(b.At) },
		Cell: func(e timeline.Entry) widget.Line { return widget.Text(theme.Muted, screen.Ago(e.At)) }},
	list.TextColumn("SOURCE", theme.Muted, 0, 1, func(e timeline.Entry) string { return e.Source }),
	list.TextColumn("WHO", theme.Plain, 21, 0, func(e timeline.Entry) string { return e.Who }),
	list.TextColumn("WHAT", theme.Plain, 24, 0, func(e timeline.Entry) string { return widget.Text(theme.Plain, e.What).Clip(80).String() }),
	{Title: "TOOK", Right: true, Drop: 2, Cell: func(e timeline.Entry) widget.Line { return widget.Text(theme.Muted, e.Took()) }},
	{Title: "RESULT", Min: 11, Compare: list.By(func(e timeline.Entry) string { return e.Result }), Cell: func(e timeline.Entry) widget.Line {
		switch {
		case e.Result == "":
			return nil
		case e.Failed:
			return widget.Marked(theme.RunMarks[ops.RunFailed], e.Result)
		case e.Result == "succeeded" || e.Result == string(ops.RunDone):
			return widget.Marked(theme.RunMarks[ops.RunDone], e.Result)
		}
		return widget.Text(theme.Warn, theme.Alert+" "+e.Result)
	}},
}

func (p *timelinePage) View(width, height int) []widget.Line {
	t := p.timeline
	switch {
	case p.err != nil:
		return p.ctx.Failure(p.err, width, height)
	case t.To.IsZero() || len(t.Entries) == 0 && len(t.Pending) > 0:
		return widget.Loading("Reading the timeline", "", width, height)
	}
	var top []widget.Line
	for _, unread := range t.Unread {
		lines := widget.Note(theme.Warn, theme.Alert, screen.Sentence(unread.String()), width-4)
		top = append(top, widget.Indent(2, lines[:min(len(lines), max(height/8, 1))])...)
	}
	covered := fmt.Sprintf("the %s up to %s", txt.Brief(t.To.Sub(t.From)), t.To.Format("15:04 MST"))
	if len(t.Entries) == 0 {
		return append(top, widget.Notice(theme.Plain, "The sources that were read have no entry in "+covered+".",
			timeline.Limits+" Press "+p.ctx.KeyOf("period")+" for another period.", width, height-len(top))...)
	}
	summary := widget.Text(theme.Muted, txt.Plural(len(t.Entries), "record")+" in "+covered)
	if len(t.Pending) > 0 {
		summary = append(summary, widget.Dot, widget.S(theme.Spinning, theme.Working+" reading "+strings.Join(t.Pending, ", ")))
	}
	limits := widget.Indent(2, widget.Wrap(theme.Muted, timeline.Limits, width-4))
	return slices.Concat(top, p.Over(summary, p.pane, width, height-len(top)-len(limits)), limits)
}

func (p *timelinePage) pane(width, height int) []widget.Line {
	e, _ := p.Selected()
	var facts widget.Facts
	facts.Add("Who", e.Who)
	facts.Add("When", strings.TrimSuffix(e.At.Local().Format(time.DateTime+" MST")+", for "+e.Took(), ", for "))
	if widget.Text(theme.Plain, e.What).Width() > width-6 {
		facts.Add("What", e.What)
	}
	facts.Add("Detail", e.Detail)
	facts.Add("Operation", e.Operation)
	facts.Add("Resource", e.Resource)
	facts.Add("ID", e.ID)
	return widget.Panel(theme.Faint, widget.Text(theme.Bold, e.What), facts.Lines(width-4), width, height)
}
