// Package why shows a diagnosis as it comes in, and leads to the plans of its fixes.
package why

import (
	"cmp"
	"context"
	"slices"
	"time"

	"akspool/ops"
	"akspool/ops/diagnose"
	"akspool/ops/errs"
	"akspool/ops/seq"
	"akspool/ui/screen"
	"akspool/ui/widget"
)

// Open diagnoses a pool, or with an empty name the whole cluster.
func Open(ctx *screen.Context, cluster ops.ClusterID, pool string) {
	(&page{ctx: ctx, cluster: cluster, pool: pool}).open()
}

// OpenNode diagnoses one node.
func OpenNode(ctx *screen.Context, cluster ops.ClusterID, node string) {
	(&page{ctx: ctx, cluster: cluster, node: node}).open()
}

func (p *page) open() {
	p.stop = func() {}
	p.ctx.Push(p)
	p.diagnose()
}

type page struct {
	screen.Base
	ctx     *screen.Context
	cluster ops.ClusterID
	pool    string
	node    string

	diagnosis diagnose.Diagnosis
	err       *errs.Error
	reading   bool
	stop      context.CancelFunc
	runs      int // how many runs had ended when it was made

	choice     int // among the offers of all causes
	offerLines []int
	scroll     widget.Scroll
}

type action = screen.Action[*page]

var keys = screen.Declare("Why",
	action{Name: "open", Keys: []string{"enter"}, Label: "plan this fix", Help: "Open the plan of the selected fix.", Writes: true,
		When: func(p *page) bool { return len(p.offers()) > 0 }, Run: func(p *page) { p.ctx.Review(p.offers()[p.choice].Change) }},
	action{Name: "next-fix", Keys: []string{"tab"}, Label: "next fix", Help: "Select the next fix.",
		When: func(p *page) bool { return len(p.offers()) > 1 }, Run: (*page).nextOffer},
	action{Name: "why", Keys: []string{"w"}, Label: "whole cluster", Help: "Diagnose the whole cluster, if it has trouble elsewhere.",
		When: func(p *page) bool { return len(p.diagnosis.Elsewhere) > 0 }, Run: func(p *page) { Open(p.ctx, p.cluster, "") }},
	action{Name: "copy", Keys: []string{"y"}, Label: "copy", Help: "Copy the diagnosis as Markdown.", When: (*page).hasResult,
		Run: func(p *page) { p.ctx.Copy("the diagnosis as Markdown", p.diagnosis.Markdown()) }},
	action{Name: "save", Keys: []string{"S"}, Label: "save", Help: "Save the diagnosis as Markdown in the working directory.",
		When: (*page).hasResult, Run: (*page).save},
	action{Name: "refresh", Keys: []string{"ctrl+r"}, Label: "again", Help: "Run the diagnosis again.", Run: (*page).diagnose},
)

func (p *page) Title() string           { return "why " + cmp.Or(p.node, p.pool, p.cluster.Name) }
func (p *page) Cluster() ops.ClusterID  { return p.cluster }
func (p *page) Actions() []screen.Bound { return append(keys.Bind(p), screen.Movement.Bind(p)...) }
func (p *page) hasResult() bool         { return !p.diagnosis.At.IsZero() }

func (p *page) Refresh() {
	if p.ctx.EndedRuns(p.cluster) != p.runs { // a fix has run, so the causes are out of date
		p.diagnose()
	}
}

func (p *page) diagnose() {
	p.stop()
	p.reading, p.err, p.runs = true, nil, p.ctx.EndedRuns(p.cluster)
	examine := p.ctx.Engine.Diagnose
	if p.node != "" {
		examine = p.ctx.Engine.DiagnoseNode
	}
	p.stop = p.ctx.Go(p, func(work context.Context, post func(func())) {
		result, err := examine(work, p.cluster, cmp.Or(p.node, p.pool), func(partial diagnose.Diagnosis) {
			post(func() {
				if p.reading {
					p.show(partial)
				}
			})
		})
		post(func() {
			p.reading, p.err = false, errs.From(err)
			p.show(result)
		})
	})
}

// show keeps a fix that the operator has moved to selected while causes arrive above it.
func (p *page) show(d diagnose.Diagnosis) {
	chosen := ""
	if p.choice > 0 {
		chosen = p.offers()[p.choice].Label
	}
	p.diagnosis = d
	p.choice = max(slices.IndexFunc(p.offers(), func(o ops.Offer) bool { return o.Label == chosen }), 0)
}

func (p *page) offers() []ops.Offer {
	return slices.Concat(seq.Map(p.diagnosis.Causes, func(c diagnose.Cause) []ops.Offer { return c.Offers })...)
}

func (p *page) nextOffer() {
	p.choice = (p.choice + 1) % len(p.offers())
	p.scroll.Reveal()
}

// Move steps to the neighbouring fix if that is in sight, and scrolls otherwise.
func (p *page) Move(lines int) {
	next := p.choice + lines
	if (lines == 1 || lines == -1) && next >= 0 && next < len(p.offerLines) && p.scroll.Shows(p.offerLines[next]) {
		p.choice = next
	} else {
		p.scroll.Move(lines)
	}
}

func (p *page) Page() int { return p.scroll.Page() }

func (p *page) save() {
	save(p.ctx, p.cluster.Name, p.diagnosis.At, p.diagnosis.Markdown())
}

func save(ctx *screen.Context, subject string, at time.Time, markdown string) {
	ctx.Save("diagnosis", "why-"+subject, ".md", at, markdown)
}
