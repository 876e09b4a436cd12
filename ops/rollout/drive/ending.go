package drive

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/rollout"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

// end reports the result, once no run is left.
func (d *driver) end() {
	state, outcome, err := ops.RunDone, d.outcome(), d.reasonForStopping()
	message := outcome
	if err != nil {
		if state, outcome, message = ops.RunFailed, err.Summary(), err.Error(); err.Kind == errs.Paused {
			state = ops.RunPaused
		}
	} else if !slices.ContainsFunc(d.schedule.Turns, rollout.Turn.Unfinished) {
		d.opts.Completed(d.plan)
	}
	d.opts.Log.Info("rollout", "id", d.id, "title", d.plan.Title, "state", state, "outcome", outcome)
	d.show(rollout.Decision{})
	d.update(func(b *rollout.Board) {
		b.State, b.Pausing, b.Ended, b.Outcome, b.Err = state, false, time.Now(), outcome, err
		d.say(ops.EventKind(state), message)
	})
}

// reasonForStopping puts a failure before a pause. It is nil if all in scope is done and well.
func (d *driver) reasonForStopping() *errs.Error {
	failed, hasFailed := seq.Find(d.halts, func(e *errs.Error) bool { return e.Kind != errs.Paused && e.Kind != errs.Refused })
	unfinished := slices.ContainsFunc(d.schedule.Turns, rollout.Turn.InScope)
	var err errs.Error
	switch {
	case hasFailed:
		err = *failed
	case unfinished && d.ctx.Err() != nil && (len(d.halts) == 0 || d.plan.Strategy != nil):
		err = *errs.Errorf(errs.Paused, "paused on request").WithFix("Operations that Azure has accepted continue. Apply the plan again to go on.")
	case len(d.halts) > 0:
		err = *d.halts[0]
	case d.ctx.Err() != nil && d.plan.Strategy != nil && !d.lookedLast:
		err = *errs.Errorf(errs.Paused, "paused on request, with every pool done, before the last look at the workloads").WithFix("`akspool why` shows their health.")
	default:
		return nil
	}
	if err.Fix = withoutUnwritten(err.Fix); err.Kind == errs.Refused && !d.wrote {
		err.Fix = nothingWritten(err.Fix)
	} else if err.Kind == errs.Refused {
		err.Kind = errs.Paused
	}
	if len(d.plan.Members) > 1 {
		err.Fix = txt.Sentences("So far, "+d.tally()+".", err.Fix)
	}
	return &err
}

// withoutUnwritten drops a member's claim that nothing was written, which need not be true of the rollout.
func withoutUnwritten(fix string) string {
	return strings.TrimSpace(strings.NewReplacer(unwritten+" ", "", unwritten, "", "Review the new plan.", "").Replace(fix))
}

func (d *driver) tally() string {
	var parts []string
	for _, state := range []rollout.State{rollout.Running, rollout.Paused, rollout.Failed, rollout.Stale} {
		if pools := seq.Filter(d.schedule.Turns, func(t rollout.Turn) bool { return t.State == state && !t.Excluded }); len(pools) > 0 {
			parts = append(parts, fmt.Sprintf("; %s: %s", state, rollout.Names(pools)))
		}
	}
	done := seq.Count(d.schedule.Turns, func(t rollout.Turn) bool { return t.State == rollout.Done })
	return fmt.Sprintf("%d of %s done%s", done, txt.Plural(len(d.schedule.Turns), "pool"), strings.Join(parts, ""))
}

func (d *driver) outcome() string {
	turns := d.schedule.Turns
	if d.plan.Strategy == nil && len(turns) == 1 && d.wrote {
		return turns[0].Detail
	}
	outcome := d.tally()
	if excluded := seq.Count(turns, func(t rollout.Turn) bool { return t.Excluded && t.State != rollout.Done }); excluded > 0 {
		outcome += fmt.Sprintf("; %d left out", excluded)
	}
	switch worse := seq.Filter(turns, func(t rollout.Turn) bool { return t.Worse != "" }); {
	case len(worse) > 0:
		return "worse than planned in " + rollout.Names(worse) + "; " + outcome
	case !d.wrote:
		return "nothing was left to write: " + outcome
	}
	return outcome
}

// cannotStart is the error for a member that was not started.
func cannotStart(p *rollout.Plan, t rollout.Target, cause error) *errs.Error {
	err := *errs.From(cause)
	err.Message = fmt.Sprintf("pool %s cannot start: %s", t, err.Message)
	if err.Kind == errs.Invalid || err.Kind == errs.NotFound { // it was valid when the plan was made
		err.Kind = errs.Refused
	}
	return err.WithFix("%s", txt.Sentences(withoutUnwritten(err.Fix), p.HowToGoOn(t, false), "Or plan again: "+p.Command))
}

// stoppedAt is the error for a member whose run has failed or paused.
func stoppedAt(p *rollout.Plan, t rollout.Target, run ops.Run) *errs.Error {
	err := *run.Err
	err.Message = fmt.Sprintf("pool %s has %s: %s", t, run.State, err.Message)
	if run.State == ops.RunFailed && err.Kind != errs.SignIn {
		err.Kind = errs.Remote
	}
	at := run.Current()
	held := at >= 0 && run.Steps[at].Kind == ops.Hold
	// A run's fix may end in a command, so it comes last.
	return err.WithFix("%s", txt.Sentences(p.HowToGoOn(t, held), err.Fix))
}
