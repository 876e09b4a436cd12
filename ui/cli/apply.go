package cli

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"akspool/ops"
	"akspool/ops/approval"
	"akspool/ops/engine"
	"akspool/ops/errs"
	"akspool/ops/export"
	"akspool/ops/txt"
	"akspool/ui/screen"
)

// carryOut plans a change, shows the plan, gets consent and applies it.
func (a *app) carryOut(ctx context.Context, e *engine.Engine, change ops.Change, how consent) error {
	if a.rehearsing.on() {
		return a.rehearseChange(ctx, e, change)
	}
	shown, err := e.Plan(ctx, change, nil)
	if ctx.Err() != nil {
		return errInterrupted
	}
	if err != nil {
		return err
	}
	if how.out != "" {
		return a.saveChange(shown.ForAnyLogin(), how)
	}
	if how.dryRun || how.export != "" {
		a.preview(shown, how.export)
		return a.blocked(shown)
	}
	for {
		a.announce(shown, !how.yes && a.Interactive)
		if err := a.blocked(shown); err != nil {
			return err
		}
		if len(shown.Steps) == 0 {
			if a.json() {
				done := ops.Event{Seq: 1, Time: time.Now(), Kind: ops.EventDone, Message: "Nothing to do."}
				a.out.jsonLine(eventJSON{Event: done, Unchanged: true, Impact: []ops.ObservedImpact{}})
			}
			return nil
		}
		if err := a.printed(); err != nil {
			return err
		}
		var typed string
		// Do not ask on a read-only cluster: the engine refuses the change.
		if access := e.Access(change.Cluster); access != engine.ReadOnly {
			if err := a.confirm(ctx, questionOf(shown, access == engine.Protected), how); err != nil {
				return err
			}
			if access == engine.Protected {
				typed = shown.Change.Cluster.Name
			}
		}
		id, err := e.Apply(ctx, approval.Of(shown, typed))
		stale, isStale := errors.AsType[*approval.Stale](err)
		switch {
		case err == nil:
			return a.follow(ctx, e, id, shown)
		case ctx.Err() != nil:
			return errInterrupted
		case !isStale:
			return err
		case how.yes:
			a.announce(stale.Fresh, false)
			return err
		}
		a.warn(err.Error())
		shown = stale.Fresh
	}
}

// printed refuses to apply a plan that nobody could see.
func (a *app) printed() error {
	if err := a.out.flush(); err != nil {
		return errs.Errorf(errs.Refused, "the plan could not be printed: %v", err)
	}
	return nil
}

var errInterrupted = errs.Errorf(errs.Refused, "interrupted before anything was written")

var exporters = map[string]func(ops.Plan) string{"az": export.Az, "terraform": export.Terraform}

func (a *app) preview(p ops.Plan, format string) {
	switch exporter := exporters[format]; {
	case a.json() && exporter != nil:
		a.out.json(planJSON{p, exporter(p)})
	case a.json():
		a.out.json(planJSON{Plan: p})
	case exporter != nil:
		a.out.text(exporter(p))
		a.err.findings(p)
		_ = a.err.flush() // the export is what was asked for
	default:
		a.out.plan(p)
	}
}

type planJSON struct {
	ops.Plan
	Export string `json:"export,omitempty"`
}

// eventJSON is a line of an applied change's output. The first has the plan, and the last the impact and what can be done next.
type eventJSON struct {
	ops.Event
	Plan   *ops.Plan   `json:"plan,omitempty"`
	Error  *errs.Error `json:"error,omitempty"`
	Offers []ops.Offer `json:"offers,omitempty"`
	// Unchanged marks the end of a change that had nothing to do.
	Unchanged bool `json:"unchanged,omitempty"`

	Impact []ops.ObservedImpact `json:"impact,omitzero"`
}

// announce prints the plan that is about to be applied. Before a prompt, it also prints it to the terminal if the output is
// redirected.
func (a *app) announce(p ops.Plan, asking bool) {
	if a.json() {
		a.out.jsonLine(eventJSON{Event: ops.Event{Time: time.Now(), Kind: "plan", Message: p.Title}, Plan: &p})
	} else {
		a.out.plan(p)
	}
	if asking && a.askedElsewhere() {
		a.err.plan(p)
	}
}

// askedElsewhere reports whether somebody at the terminal has not seen the text of the output.
func (a *app) askedElsewhere() bool { return a.json() || !a.out.terminal && a.err.terminal }

// follow prints a run's events until it ends.
func (a *app) follow(ctx context.Context, e *engine.Engine, id string, p ops.Plan) error {
	pause := func() { e.Pause(id) }
	defer context.AfterFunc(ctx, pause)()
	log := a.newRunLog(p.Change, p.Intent != nil, pause)
	return log.end(e.Follow(id, log.event))
}

// runLog prints the events of one change. If they cannot be written, a resumable run pauses, and any other run finishes.
type runLog struct {
	*app
	change     ops.Change
	fromTags   bool // it is run from a pool's tags
	outputLost func(error)
	steps      int
	last       ops.Event
}

func (a *app) newRunLog(change ops.Change, fromTags bool, pause func()) *runLog {
	if !a.json() {
		a.out.line("")
	}
	return &runLog{app: a, change: change, fromTags: fromTags, outputLost: a.pauseOnce("run", pause)}
}

// pauseOnce returns what to call with the result of each flush of the output.
func (a *app) pauseOnce(what string, pause func()) func(error) {
	pausing := false
	return func(err error) {
		if err != nil && !pausing {
			pausing = true
			a.warn("the output cannot be written, so the " + what + " pauses: " + fullStop(err.Error()))
			pause()
		}
	}
}

func (l *runLog) event(event ops.Event) {
	switch {
	case event.Ends():
		l.last = event
	case l.json():
		l.out.jsonLine(eventJSON{Event: event})
	default:
		l.out.event("", event)
	}
	if event.Kind == ops.EventStep {
		l.steps++
	}
	// A new run cannot be resumed until its first step is done.
	if err := l.out.flush(); l.change.Kind == ops.Resume || l.steps > 1 && (l.fromTags || len(l.change.Nodes) > 0) {
		l.outputLost(err)
	}
}

func (l *runLog) end(run ops.Run) error {
	if l.json() {
		l.out.jsonLine(eventJSON{Event: l.last, Error: run.Err, Offers: run.Offers, Unchanged: run.State == ops.RunDone && len(run.Plan.Steps) == 0, Impact: array(run.Impact)})
	} else {
		l.out.ending(run, l.last)
	}
	if run.State != ops.RunDone {
		return stopped(run)
	}
	return nil
}

// stoppedRun carries the offers for recovering from a run that did not finish.
type stoppedRun struct {
	offers []ops.Offer
	// goOn is the command line that continues a rollout.
	goOnLabel, goOn string
}

func (*stoppedRun) Error() string { return "the run stopped" }

func stopped(run ops.Run) *errs.Error {
	failure := *cmp.Or(run.Err, errs.Errorf(errs.Remote, "the run %s", run.State))
	switch {
	case run.State == ops.RunPaused:
		failure.Kind = errs.Paused
	case failure.Kind != errs.Refused:
		failure.Kind = errs.Remote
	}
	failure.Cause = &stoppedRun{offers: run.Offers}
	return &failure
}

// blocked returns the error for a plan that has blockers, with a command that gives all the missing consents.
func (a *app) blocked(p ops.Plan) error {
	blockers := p.Blockers()
	if len(blockers) == 0 {
		return nil
	}
	first := blockers[0]
	if effect, cause := screen.Unread(first.Message); cause != "" && !a.json() { // such an error is long, and has just been printed
		first.Message, first.Fix = effect, "The plan gives the cause and the fix."
	}
	refusal := errs.Errorf(errs.Refused, "the plan is blocked by %s: %s", first.Check, first.Message)
	refusal.Fix = txt.Sentences(first.Fix, "Nothing was written.")
	if len(blockers) > 1 {
		refusal = refusal.WithFix("The plan has %s. Nothing was written.", txt.Plural(len(blockers), "blocker"))
	}
	if missing := p.MissingConsents(); len(missing) > 0 {
		offer := ops.Offer{Label: "To give every consent that the blockers need", Change: p.Change}
		offer.Change.Accept = p.NamedConsents().With(missing...)
		if at := slices.IndexFunc(blockers, func(f ops.Finding) bool { return len(f.Accept) == 0 }); at >= 0 {
			offer.Label = "No consent overrides " + string(blockers[at].Check) + ". After you fix it, to consent to the rest"
		}
		refusal.Cause = &stoppedRun{offers: []ops.Offer{offer}}
	}
	return refusal
}
