// Package why shows a diagnosis as it comes in, and leads to the plans of its fixes.
package why

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"akspool/ops"
	"akspool/ops/diagnose"
	"akspool/ops/errs"
	"akspool/ui/screen"
	"akspool/ui/theme"
	"akspool/ui/widget"
)

// Open diagnoses a pool, or with an empty name the whole cluster.
func Open(ctx *screen.Context, cluster ops.ClusterID, pool string) {
	p := &page{ctx: ctx, cluster: cluster, pool: pool, stop: func() {}}
	ctx.Push(p)
	p.diagnose()
}

type page struct {
	screen.Base
	ctx     *screen.Context
	cluster ops.ClusterID
	pool    string

	diagnosis diagnose.Diagnosis
	err       *errs.Error
	looking   bool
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
		When: func(p *page) bool { return len(p.offers()) > 1 }, Run: func(p *page) { p.choose((p.choice + 1) % len(p.offers())) }},
	action{Name: "copy", Keys: []string{"y"}, Label: "copy", Help: "Copy the diagnosis as Markdown.", When: (*page).hasResult,
		Run: func(p *page) { p.ctx.Copy("the diagnosis as Markdown", p.diagnosis.Markdown()) }},
	action{Name: "save", Keys: []string{"S"}, Label: "save", Help: "Save the diagnosis as Markdown in the working directory.",
		When: (*page).hasResult, Run: (*page).save},
	action{Name: "refresh", Keys: []string{"ctrl+r"}, Label: "again", Help: "Diagnose again.", Run: (*page).diagnose},
)

func (p *page) Title() string {
	if p.pool == "" {
		return "why " + p.cluster.Name
	}
	return "why " + p.pool
}

func (p *page) Cluster() ops.ClusterID  { return p.cluster }
func (p *page) Actions() []screen.Bound { return append(keys.Bind(p), screen.Movement.Bind(p)...) }
func (p *page) hasResult() bool         { return !p.diagnosis.At.IsZero() }

func (p *page) Refresh() {
	if p.endedRuns() != p.runs { // a fix has run, so the causes are out of date
		p.diagnose()
	}
}

func (p *page) endedRuns() int {
	ended := 0
	for _, run := range p.ctx.Snapshot.Runs {
		if run.State != ops.RunActive && run.Plan.Change.Cluster.Is(p.cluster) {
			ended++
		}
	}
	return ended
}

func (p *page) diagnose() {
	p.stop()
	p.looking, p.err, p.runs = true, nil, p.endedRuns()
	p.stop = p.ctx.Go(p, func(work context.Context, post func(func())) {
		result, err := p.ctx.Engine.Diagnose(work, p.cluster, p.pool, func(partial diagnose.Diagnosis) {
			post(func() {
				if p.looking {
					p.show(partial)
				}
			})
		})
		post(func() {
			p.looking, p.err = false, errs.From(err)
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
	var all []ops.Offer
	for _, cause := range p.diagnosis.Causes {
		all = append(all, cause.Offers...)
	}
	return all
}

func (p *page) choose(offer int) {
	p.choice = offer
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
	d := p.diagnosis
	name := filepath.Base(fmt.Sprintf("why-%s-%s.md", d.Cluster.Name, d.At.Format("20060102-150405")))
	p.ctx.Go(p, func(_ context.Context, post func(func())) {
		path, err := filepath.Abs(name)
		if err == nil {
			err = os.WriteFile(path, []byte(d.Markdown()), 0o644)
		}
		post(func() {
			if err != nil {
				p.ctx.Toast(theme.Bad, fmt.Sprintf("The diagnosis was not saved: %v. Press %s to copy it.", err, p.ctx.KeyOf("copy")))
			} else {
				p.ctx.Toast(theme.Good, "Saved "+path)
			}
		})
	})
}
