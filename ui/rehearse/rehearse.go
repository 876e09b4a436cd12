// Package rehearse shows a change being run on a copy of its cluster, and the result. The command line shares its words.
package rehearse

import (
	"context"
	"slices"
	"time"

	"akspool/ops"
	"akspool/ops/engine"
	"akspool/ops/errs"
	"akspool/ops/pace"
	"akspool/ops/rehearsal"
	"akspool/ops/rollout"
	"akspool/ui/impact"
	"akspool/ui/progress"
	"akspool/ui/screen"
	"akspool/ui/widget"
)

const (
	// playTime is how long a run is shown for if it keeps to its estimate. One that overruns it gets ever faster.
	playTime  = 12 * time.Second
	frameTime = 80 * time.Millisecond
	// shortest keeps a brief run from being drawn out.
	shortest = 15 * time.Minute
)

// page lies on top of the real plan. None of its keys leads to a write.
type page struct {
	screen.Base
	ctx     *screen.Context
	cluster ops.ClusterID
	prepare func(context.Context, *engine.Engine) (rehearsal.Script, error)
	whatIf  rehearsal.WhatIf
	stop    context.CancelFunc
	skip    context.CancelFunc // ends the waits between frames

	replay  *progress.Replay // nil until the run has begun
	struck  string
	result  *rehearsal.Result
	failure *errs.Error
	scroll  widget.Scroll
}

// Open rehearses a change.
func Open(ctx *screen.Context, change ops.Change) {
	open(ctx, change.Cluster, func(c context.Context, e *engine.Engine) (rehearsal.Script, error) {
		return rehearsal.Prepare(c, e, change)
	})
}

// OpenMember rehearses what is left to do of one pool of a saved plan or a rollout.
func OpenMember(ctx *screen.Context, m rollout.Member) {
	open(ctx, m.Target().Cluster, func(c context.Context, e *engine.Engine) (rehearsal.Script, error) {
		return rehearsal.PrepareMember(c, e, m)
	})
}

func open(ctx *screen.Context, cluster ops.ClusterID, prepare func(context.Context, *engine.Engine) (rehearsal.Script, error)) {
	p := &page{ctx: ctx, cluster: cluster, prepare: prepare, stop: func() {}}
	ctx.Push(p)
	p.play(rehearsal.WhatIf{})
}

// Shows reports whether the screen on top is a rehearsal, or a menu or a list that belongs to one.
func Shows(stack []screen.Screen) bool {
	for _, s := range slices.Backward(stack) {
		if _, is := s.(*page); is || !s.Floats() && !impact.Shows(s) {
			return is
		}
	}
	return false
}

type action = screen.Action[*page]

var keys = screen.Declare("Rehearsal",
	action{Name: "back", Keys: []string{"esc"}, Label: "real plan", Help: "Return to the real plan.", Run: func(p *page) { p.ctx.Close(p) }},
	action{Name: "open", Keys: []string{"enter"}, Label: "skip", Help: "Finish the rehearsal without showing its run.",
		When: func(p *page) bool { return !p.ended() }, Run: func(p *page) { p.skip() }},
	action{Name: "what-if", Keys: []string{"f"}, Label: "what if", Help: "Rehearse again while a zone is lost, the Spot nodes are evicted or the load doubles.",
		When: func(p *page) bool { return p.result == nil || p.result.Nodes != nil }, Run: (*page).askWhatIf},
	action{Name: "impact", Keys: []string{"i"}, Label: "impact", Help: "List the lowest availability of every workload that was affected.",
		When: (*page).hasImpact, Run: func(p *page) { impact.Open(p.ctx, impact.Rehearsed(p.result.Impact)) }},
	action{Name: "refresh", Keys: []string{"ctrl+r"}, Label: "again", Help: "Rehearse again on a new snapshot.",
		When: (*page).ended, Run: func(p *page) { p.play(p.whatIf) }},
)

func (p *page) Title() string          { return "rehearsal" }
func (p *page) Cluster() ops.ClusterID { return p.cluster }

func (p *page) ended() bool { return p.result != nil || p.failure != nil }

func (p *page) hasImpact() bool {
	return p.result != nil && p.result.Nodes != nil && len(p.result.Impact) > 0
}

func (p *page) Actions() []screen.Bound {
	if p.replay == nil {
		return slices.Concat(keys.Bind(p), screen.Movement.Bind(&p.scroll))
	}
	mover, _ := p.replay.Log()
	if !p.showsRun() {
		mover = &p.scroll
	}
	return slices.Concat(keys.Bind(p), p.replay.Actions(), screen.Movement.Bind(mover))
}

func (p *page) showsRun() bool {
	if p.replay == nil {
		return false
	}
	_, wantsLog := p.replay.Log()
	return wantsLog || !p.ended()
}

func (p *page) play(whatIf rehearsal.WhatIf) {
	p.stop()
	*p = page{ctx: p.ctx, cluster: p.cluster, prepare: p.prepare, whatIf: whatIf}
	shown, skip := context.WithCancel(context.Background())
	e, simulator, prepare := p.ctx.Engine, p.ctx.Rehearsals, p.prepare
	p.skip, p.stop = skip, p.ctx.Go(p, func(ctx context.Context, post func(func())) {
		defer context.AfterFunc(ctx, skip)()
		var result rehearsal.Result
		script, err := prepare(ctx, e)
		if err == nil {
			result, err = script.Play(ctx, simulator, whatIf, paced(shown, func(f rehearsal.Frame) { post(func() { p.show(f) }) }))
		}
		post(func() {
			if p.failure = errs.From(err); err == nil {
				p.result = &result
			}
		})
	})
}

func (p *page) show(f rehearsal.Frame) {
	if p.replay == nil {
		p.replay = progress.NewReplay(p.ctx)
	}
	p.replay.Show(f.Run, f.Now)
	p.struck = f.Struck
}

// paced passes on as many frames as a person can follow, and holds the simulated time back until slow ends.
func paced(slow context.Context, show func(rehearsal.Frame)) func(rehearsal.Frame) {
	var due, last time.Time
	return func(f rehearsal.Frame) {
		if due.IsZero() {
			due = time.Now()
		}
		length := max(time.Duration(f.Run.Plan.Estimate()), f.Now.Sub(f.Run.Started), shortest)
		due = due.Add(time.Duration(float64(playTime) * float64(rehearsal.Tick) / float64(length)))
		if time.Since(last) >= frameTime || f.Run.State != ops.RunActive {
			show(f)
			last = time.Now()
		}
		pace.Sleep(slow, time.Until(due))
	}
}
