// Package progress shows runs: one as it goes on, one that someone else runs, and the list of them. Leaving a screen leaves its run going.
package progress

import (
	"slices"

	"akspool/ops"
	"akspool/ui/impact"
	"akspool/ui/screen"
	"akspool/ui/widget"
)

// runScreen is the screen of one run.
type runScreen struct {
	screen.Base
	board

	wantsRollback bool // the run is pausing, so that it can be rolled back
	selected      int  // among the offers
}

type action = screen.Action[*runScreen]

var runKeys = screen.Declare("Progress",
	action{Name: "open", Keys: []string{"enter"}, Label: "choose", Help: "Show the plan for the selected option.", Writes: true,
		When: (*runScreen).choosing, Run: func(m *runScreen) { m.ctx.Review(m.run.Offers[m.selected].Change) }},
	action{Name: "pause", Keys: []string{"p"}, Label: "pause", Help: "Pause at the next safe step. A request that Azure has accepted continues there.",
		When: func(m *runScreen) bool { return m.active() && m.resumable() }, Refusal: (*runScreen).whyNotPause, Run: func(m *runScreen) { m.ctx.Engine.Pause(m.run.ID) }},
	offerKey("resume", "R", "resume", "Resume a paused rotation or drain.", (*runScreen).resumeOffer),
	offerKey("accept-asked", "a", "accept", "Accept the risks that the paused run lists, and resume it.", (*runScreen).acceptOffer),
	offerKey("rollback", "b", "roll back", "Go back to the original pool. A running rotation is paused first.", offerOfKind(ops.Rollback)),
	action{Name: "rollback", Keys: []string{"b"}, Label: "roll back", Help: "Go back to the original pool. A running rotation is paused first.", Writes: true,
		When: func(m *runScreen) bool { return m.active() && m.reversible() }, Refusal: (*runScreen).whyNotRollBack, Run: (*runScreen).pauseForRollback},
	offerKey("keep", "K", "keep", "End a paused rotation on the pool that it created first.", offerOfKind(ops.Keep)),
	action{Name: "abort", Keys: []string{"A"}, Label: "abort", Help: "Show the plan that aborts the operation in Azure.", Writes: true,
		When: func(m *runScreen) bool { return m.active() && !m.resumable() && !m.run.Plan.Has(ops.AbortOperation) }, Run: func(m *runScreen) {
			m.ctx.Review(ops.Change{Kind: ops.Abort, Cluster: m.Cluster(), Pool: m.run.Plan.Change.Pool})
		}},
	action{Name: "way-back", Keys: []string{"u"}, Label: "undo", Help: "Show the plan that undoes a finished change.", Writes: true,
		When: (*runScreen).undoable, Run: func(m *runScreen) { m.ctx.Review(ops.UndoOf(m.run.ID, m.Cluster())) }},
	action{Name: "impact", Keys: []string{"i"}, Label: "impact", Help: "List what happened to each workload, once the run has stopped.",
		When: func(m *runScreen) bool { return !m.active() && len(m.run.Impact) > 0 }, Run: func(m *runScreen) { impact.Open(m.ctx, impact.Observed(m.run)) }},
)

// Open shows a run of this process, in place of any other run that is open.
func Open(ctx *screen.Context, runID string) {
	for _, open := range ctx.Stack() {
		if _, is := open.(*runScreen); is {
			ctx.Close(open)
		}
	}
	m := &runScreen{board: newBoard(ctx)}
	m.run.ID = runID
	m.readRun()
	ctx.Push(m)
}

// readRun asks the engine, whose estimate moves with the clock, and which knows a run before any snapshot does.
func (m *runScreen) readRun() {
	for _, run := range m.ctx.Engine.Runs() {
		if run.ID == m.run.ID {
			m.run = run
		}
	}
	// A run that has ended watches no more, and would show its last pods on their way for ever.
	if now := m.ctx.Snapshot; !m.active() && now.Focus.Is(m.Cluster()) && now.Kube.Err == nil && now.Kube.Value != nil && now.Kube.Value.Complete {
		m.run.Kube = now.Kube.Value
	}
}

func (m *runScreen) Title() string          { return "progress" }
func (m *runScreen) Cluster() ops.ClusterID { return m.run.Plan.Change.Cluster }

func (m *runScreen) Actions() []screen.Bound {
	var mover widget.Mover = &m.log
	if m.choosing() {
		mover = m
	}
	return slices.Concat(runKeys.Bind(m), logKeys.Bind(&m.board), screen.Movement.Bind(mover))
}

// Move selects among the offers.
func (m *runScreen) Move(by int) { m.selected = max(min(m.selected+by, len(m.run.Offers)-1), 0) }

func (m *runScreen) Page() int { return len(m.run.Offers) }

func (m *runScreen) Refresh() {
	if m.readRun(); m.wantsRollback && !m.active() {
		m.wantsRollback = false
		if at := m.offer(ops.Rollback); at >= 0 {
			m.ctx.Review(m.run.Offers[at].Change)
		}
	}
}

func (m *runScreen) active() bool   { return m.run.State == ops.RunActive }
func (m *runScreen) choosing() bool { return len(m.run.Offers) > 0 && !m.logOnly }

// resumable reports whether akspool drives the run. Otherwise Azure does, and a pause would only stop akspool from watching.
func (m *runScreen) resumable() bool {
	return m.run.Plan.Intent != nil || len(m.run.Plan.Change.Nodes) > 0
}

// reversible reports whether the run is of a kind that can be rolled back, up to its point of no return.
func (m *runScreen) reversible() bool {
	in := m.run.Plan.Intent
	return in != nil && in.Direction != ops.Back && in.Goal != ops.RestartAutoscaler
}

func (m *runScreen) undoable() bool {
	back := m.run.Plan.WayBack
	return m.run.State == ops.RunDone && back != nil && !back.Change.Kind.OnRotation()
}

func (m *runScreen) whyNotPause() string {
	if m.run.Pausing {
		return "The run will pause at the next safe step."
	}
	return ""
}

func (m *runScreen) whyNotRollBack() string {
	switch {
	case m.run.CanRollBack:
		return ""
	case m.pastNoReturn():
		return "The original pool is gone, so there is nothing to roll back to."
	}
	return "Nothing has been written yet. Pause to stop here."
}

// pastNoReturn reports whether a run that cannot be rolled back has gone too far, rather than not begun.
func (m *runScreen) pastNoReturn() bool {
	return !slices.ContainsFunc(m.run.Steps, func(s ops.StepProgress) bool { return s.NoReturn && s.State == ops.RunPending }) ||
		slices.ContainsFunc(m.run.Steps, func(s ops.StepProgress) bool { return s.NoReturn && s.State != ops.RunPending })
}

func (m *runScreen) pauseForRollback() {
	m.wantsRollback = true
	m.ctx.Engine.Pause(m.run.ID)
}
