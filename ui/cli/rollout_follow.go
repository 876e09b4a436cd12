package cli

import (
	"context"
	"fmt"
	"slices"
	"time"

	"akspool/ops"
	"akspool/ops/approval"
	"akspool/ops/engine"
	"akspool/ops/errs"
	"akspool/ops/rollout"
	"akspool/ops/seq"
	"akspool/ops/txt"
	"akspool/ui/impact"
)

// rolloutEventJSON is a line of a rollout's output. The first has the plan, and the last the pools.
type rolloutEventJSON struct {
	rollout.Event
	Plan      *rolloutJSON `json:"plan,omitempty"`
	Error     *errs.Error  `json:"error,omitempty"`
	Pools     []poolJSON   `json:"pools,omitzero"`
	Unchanged bool         `json:"unchanged,omitempty"`
	// Next is the command line that goes on.
	Next       string `json:"next,omitempty"`
	ResourceID string `json:"clusterId,omitempty"`
}

// followRollout prints the events until the end, which it returns.
func (a *app) followRollout(ctx context.Context, e *engine.Engine, id string, p rollout.Plan, how applying) (rollout.Board, error) {
	pause := func() { e.PauseRollout(id) }
	defer context.AfterFunc(ctx, pause)()
	if p.Strategy == nil {
		return a.followSaved(e, id, p.Members[0], pause)
	}
	if !a.json() {
		a.out.line("")
	}
	var last rollout.Event
	outputLost, sources := a.pauseOnce("rollout", pause), a.out.sources(p)
	board := e.FollowRollout(id, func(event rollout.Event) {
		if event.Ends() && event.Pool == "" {
			last = event
			return
		}
		a.rolloutEvent(sources[rollout.Target{Cluster: event.ClusterID, Pool: event.Pool}], event)
		if outputLost(a.out.flush()); event.Kind == ops.EventWaiting && event.Pool == "" {
			a.askForApproval(ctx, e, id)
		}
	})
	return board, a.endRollout(board, last, how)
}

// followSaved prints what the change itself would have printed.
func (a *app) followSaved(e *engine.Engine, id string, m rollout.Member, pause func()) (rollout.Board, error) {
	log := a.newRunLog(m.Shown.Change, m.Basis.Rotation != approval.Rotation{}, pause)
	var last ops.Event
	board := e.FollowRollout(id, func(event rollout.Event) {
		if last = event.Event; event.Pool != "" || !last.Ends() {
			log.event(last)
		}
	})
	run := board.Rows[0].Run
	if run.ID == "" { // it was done already, or somebody else had it
		run, log.last = ops.Run{State: board.State, Err: board.Err}, last
	}
	return board, log.end(run)
}

// sources name the pools in the log. All have one width, unless a long name would leave no room for the messages.
func (p *printer) sources(plan rollout.Plan) map[rollout.Target]styled {
	const widest = 30
	targets, width := plan.Targets()[:len(plan.Members)], 0
	names := seq.Map(targets, plan.Targets().Name)
	for _, name := range names {
		width = min(widest, max(width, len(name)))
	}
	sources := map[rollout.Target]styled{}
	for i, target := range targets {
		sources[target] = p.paint(strong, fmt.Sprintf("%-*s  ", width, names[i]))
	}
	return sources
}

func (a *app) rolloutEvent(source styled, e rollout.Event) {
	switch {
	case a.json() && e.Pool == "":
		a.out.jsonLine(rolloutEventJSON{Event: e})
	case a.json():
		if e.Ends() { // so that only the last line is done, failed or paused
			e.Kind = "pool-" + e.Kind
		}
		a.out.jsonLine(rolloutEventJSON{Event: e, ResourceID: e.ClusterID.String()})
	case e.Kind == ops.EventDone:
		a.out.wrapped(clock(e.Event)+source, a.out.paint(good, "done: "), e.Message)
	case e.Ends():
		a.out.wrapped(clock(e.Event)+source, a.out.paint(bad, string(e.Kind)+": "), e.Message)
	case e.Pool != "" || e.Kind == ops.EventWarning:
		a.out.event(source, e.Event)
	case e.Kind == ops.EventStep:
		a.out.write(clock(e.Event), a.out.paint(strong, e.Message), "\n")
	default:
		a.out.wrapped(clock(e.Event), "", e.Message)
	}
}

func (a *app) askForApproval(ctx context.Context, e *engine.Engine, id string) {
	board, _ := seq.Find(e.Rollouts(), func(b rollout.Board) bool { return b.ID == id })
	if !board.AwaitsApproval || board.Pausing {
		return
	}
	next := seq.Filter(board.Rows, func(r rollout.Row) bool { return r.Wave == board.Wave && !r.LeftOut && r.State != rollout.Done })
	if a.agrees(ctx, fmt.Sprintf("Start wave %d, with %s in %s?", board.Wave, txt.Plural(len(next), "pool"), txt.Enumerate(clusterNamesOf(next), 3))) {
		e.ApproveWave(id, board.Wave)
	} else {
		e.PauseRollout(id)
	}
}

// endRollout prints the summary. An end other than done is returned as an error.
func (a *app) endRollout(b rollout.Board, last rollout.Event, how applying) error {
	ran := seq.Filter(b.Rows, func(r rollout.Row) bool { return r.Run.ID != "" })
	if len(b.Rows) == 0 {
		last.Message = "no pool needs the change"
	}
	next := stoppedRun{}
	if slices.ContainsFunc(b.Rows, func(r rollout.Row) bool { return !r.LeftOut && r.State != rollout.Done }) {
		next.goOnLabel, next.goOn = goOn(b, how)
	}
	if a.json() {
		line := rolloutEventJSON{Event: last, Error: b.Err, Pools: poolsJSON(b.Rows), Unchanged: b.State == ops.RunDone && len(ran) == 0}
		if next.goOn != "" {
			line.Next = next.goOn + a.out.scope
		}
		a.out.jsonLine(line)
	} else {
		a.out.summary(b, ran, last.Event)
	}
	if b.State == ops.RunDone {
		return nil
	}
	_ = a.out.flush() // for the order on a terminal
	if unfinished := seq.Filter(ran, func(r rollout.Row) bool { return r.Run.State != ops.RunDone }); len(unfinished) == 1 {
		next.offers = unfinished[0].Run.Offers
	}
	failure := stopped(ops.Run{State: b.State, Err: b.Err})
	failure.Cause = &next
	return failure
}

// refusalJSON ends the lines of a plan that has not started.
func (a *app) refusalJSON(b rollout.Board) {
	if a.json() {
		failed := ops.Event{Seq: 1, Time: time.Now(), Kind: ops.EventFailed, Message: b.Err.Error()}
		a.out.jsonLine(rolloutEventJSON{Event: rollout.Event{Event: failed}, Error: b.Err})
	}
}

func (p *printer) summary(b rollout.Board, ran []rollout.Row, last ops.Event) {
	targets, verdict := b.Plan.Targets(), p.paint(good, "Done: ")
	if len(ran) > 0 {
		p.heading("Summary")
		foldedTable(p, append(standingColumns(targets),
			column[rollout.Row]{"TOOK", func(r rollout.Row) string {
				if r.Run.ID == "" {
					return ""
				}
				return txt.Brief(r.Run.Ended.Sub(r.Run.Started))
			}},
			column[rollout.Row]{"WORKLOADS", func(r rollout.Row) string { return impact.Observed(r.Run).Tally() }},
			column[rollout.Row]{"ID", func(r rollout.Row) string { return r.Run.ID }},
		), b.Rows)
		p.line("")
	}
	for _, r := range ran {
		for _, row := range impact.Observed(r.Run).Worse() {
			verdict = p.paint(bad, "Finished, but ") // the message begins with the harm
			p.wrapped("", p.paint(bad, "Worse than planned: "), targets.Name(r.Target)+": "+fullStop(impact.Surprise(row)))
		}
	}
	if b.State == ops.RunDone {
		p.wrapped(clock(last), verdict, last.Message)
	}
	undoable := func(r rollout.Row) bool { return r.State == rollout.Done && r.Run.Plan.Change.Kind != ops.Reconcile }
	if done := seq.Filter(ran, undoable); len(done) > 0 {
		latest := done[len(done)-1]
		p.command("", "To undo a pool's change, give its ID. For "+targets.Name(latest.Target), "akspool undo "+latest.Run.ID)
	}
}
