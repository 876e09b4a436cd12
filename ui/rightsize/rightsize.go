// Package rightsize shows a pool's requests and real use beside the cheaper layouts that would hold its pods. The command line
// prints the same tables.
package rightsize

import (
	"context"
	"slices"
	"time"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/rightsize"
	"akspool/ops/seq"
	"akspool/ui/screen"
	"akspool/ui/widget"
)

// Open searches for a cheaper layout of a pool.
func Open(ctx *screen.Context, cluster ops.ClusterID, pool string) {
	p := &page{ctx: ctx, cluster: cluster, request: rightsize.Request{Pool: pool, MinSaving: rightsize.DefaultMinSaving}, stop: func() {}}
	p.options.Open = p.review
	ctx.Push(p)
	p.search()
}

type page struct {
	screen.Base
	ctx     *screen.Context
	cluster ops.ClusterID
	request rightsize.Request

	advice  *rightsize.Advice // nil until the first report
	terms   ops.PriceTerms
	readAt  time.Time
	decided bool     // the options are those of the request
	pending []string // until then
	err     *errs.Error
	stop    context.CancelFunc
	runs    int // how many had ended when the search began

	options widget.Table[option]
	notes   widget.Scroll
}

type action = screen.Action[*page]

var keys = screen.Declare("Right-sizing", slices.Concat(
	[]action{
		{Name: "open", Keys: []string{"enter"}, Label: "plan", Help: "Open the plan of the selected option.", Writes: true,
			When: (*page).hasOption, Run: (*page).review},
		{Name: "copy", Keys: []string{"y"}, Label: "copy command", Help: "Copy the command that carries out the selected option.",
			When: (*page).hasOption, Run: func(p *page) { p.ctx.Copy("the command", p.selected().Command) }},
	},
	seq.Map(Widenings, func(w Widening) action {
		return action{Name: w.Flag, Keys: []string{w.key}, Help: "Allow or forbid " + w.What + ".", Run: func(p *page) { p.toggle(w) }}
	}),
	[]action{
		{Name: "any-saving", Keys: []string{"m"}, Help: "Show or hide the options that save only a little.", Run: (*page).toggleMinSaving},
		{Name: "refresh", Keys: []string{"ctrl+r"}, Label: "again", Help: "Read everything again, and repeat the search.", Run: (*page).search},
	})...)

func (p *page) Title() string           { return "right-size " + p.request.Pool }
func (p *page) Cluster() ops.ClusterID  { return p.cluster }
func (p *page) Actions() []screen.Bound { return append(keys.Bind(p), screen.Movement.Bind(p)...) }
func (p *page) hasOption() bool         { return p.decided && len(p.options.Rows()) > 0 }

func (p *page) selected() option {
	o, _ := p.options.Selected()
	return o
}

func (p *page) review() { p.ctx.Review(p.selected().Offer.Change) }

func (p *page) toggle(w Widening) {
	allowed := w.In(&p.request.Allow)
	*allowed = !*allowed
	p.search()
}

func (p *page) toggleMinSaving() {
	p.request.MinSaving = rightsize.DefaultMinSaving - p.request.MinSaving
	p.search()
}

func (p *page) Refresh() {
	if p.ctx.EndedRuns(p.cluster) != p.runs { // the pool may have changed
		p.search()
	}
}

// search leaves the last figures on the screen until it has new ones, so that a toggle changes only the options.
func (p *page) search() {
	p.stop()
	p.decided, p.pending, p.err, p.runs = false, nil, nil, p.ctx.EndedRuns(p.cluster)
	request, first := p.request, p.advice == nil
	p.stop = p.ctx.Go(p, func(work context.Context, post func(func())) {
		report, err := p.ctx.Engine.Rightsize(work, p.cluster, request, func(partial rightsize.Report) {
			post(func() {
				if p.pending = partial.Pending; first || len(partial.Pending) == 0 {
					p.show(partial)
				}
			})
		})
		post(func() {
			if p.err = errs.From(err); err == nil {
				p.show(report)
			} else {
				p.decided = false
			}
		})
	})
}

func (p *page) show(report rightsize.Report) {
	if len(report.Pools) == 0 {
		return
	}
	if !p.decided { // a new list starts at the recommended option
		p.options, p.notes = widget.Table[option]{Open: p.options.Open}, widget.Scroll{}
	}
	p.advice, p.terms, p.decided = &report.Pools[0], report.Terms, len(report.Pending) == 0
	p.readAt = time.Now()
	p.options.Columns = OptionColumns(*p.advice, p.terms.Currency)
	p.options.SetRows(p.advice.Options)
}

// Move steps through the options and then on through the notes, so that the arrows and the wheel reach everything.
func (p *page) Move(lines int) {
	last := len(p.options.Rows()) - 1
	atEnd := last < 0 || p.selected().Command == p.options.Rows()[last].Command
	switch {
	case lines != 1 && lines != -1, lines > 0 && atEnd, lines < 0 && !p.notes.Shows(0):
		p.notes.Move(lines)
	default:
		p.options.Move(lines)
	}
}

func (p *page) Page() int { return p.notes.Page() }
