package cli

import (
	"context"
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"akspool/ops"
	"akspool/ops/engine"
	"akspool/ops/errs"
	"akspool/ops/rehearsal"
	"akspool/ops/rollout"
	"akspool/ops/txt"
	"akspool/ui/impact"
	"akspool/ui/rehearse"
	"akspool/ui/theme"
)

// rehearsing holds the flags that send a change to a copy of its cluster.
type rehearsing struct {
	asked    bool
	accident rehearsal.Accident
	at       string
}

func (r rehearsing) on() bool { return r.asked || r.accident.Kind != "" }

func (r rehearsing) whatIf() rehearsal.WhatIf {
	return rehearsal.WhatIf{Accident: r.accident, After: r.at == "after"}
}

// rehearsalFlags comes after the flags that it cannot be combined with.
func (a *app) rehearsalFlags(command *cobra.Command) {
	r, flags := &a.rehearsing, command.Flags()
	flags.BoolVar(&r.asked, "rehearse", false, "run the change on a simulated copy of the cluster, and write nothing to the real one")
	parsedFlag(flags, &r.accident, rehearsal.ParseAccident, "what-if", "rehearse with this `ACCIDENT`: zone-lost, zone-lost=ZONE, spot-evicted or load-doubled")
	completeFlag(command, "what-if", []string{string(rehearsal.ZoneLost), string(rehearsal.SpotEvicted), string(rehearsal.LoadDoubled)})
	choiceFlag(command, flags, &r.at, "what-if-at", "", "let the accident happen at this `TIME`: halfway through the change (the default), or after it", "halfway", "after")
	command.Args = cobra.MatchAll(command.Args, func(*cobra.Command, []string) error {
		if r.at != "" && r.accident.Kind == "" {
			return errors.New("--what-if-at needs --what-if")
		}
		for _, other := range []string{"dry-run", "out", "export", "report"} {
			if r.on() && flags.Changed(other) {
				return errors.New("a rehearsal cannot be combined with --" + other)
			}
		}
		return nil
	})
}

func (a *app) rehearseChange(ctx context.Context, e *engine.Engine, change ops.Change) error {
	script, err := rehearsal.Prepare(ctx, e, change)
	if err != nil {
		return err
	}
	return a.rehearse(ctx, script)
}

// rehearse prints the plan, plays it, and ends as the real run would.
func (a *app) rehearse(ctx context.Context, script rehearsal.Script) error {
	if !a.json() {
		a.out.plan(script.Plan)
		_ = a.out.flush() // Run reports a failure
	}
	result, err := script.Play(ctx, a.Simulator.Rehearsals, a.rehearsing.whatIf(), nil)
	if err != nil {
		return err
	}
	if a.json() {
		a.out.json(result)
	} else {
		a.out.heading("Rehearsal on a simulated copy")
		a.out.rehearsal(result)
		a.out.unknowns(result.Unknown)
	}
	if len(result.Plan.Blockers()) > 0 {
		a.err.scope += " --rehearse" // the command that gives the consents must not apply the change
		return a.blocked(result.Plan)
	}
	return endOfRehearsal("the run", result)
}

func endOfRehearsal(what string, r rehearsal.Result) error {
	if r.Outcome == rehearsal.Done {
		return nil
	}
	kind := map[rehearsal.Outcome]errs.Kind{rehearsal.Refused: errs.Refused, rehearsal.Paused: errs.Paused, rehearsal.Failed: errs.Remote}[r.Outcome]
	verb := map[rehearsal.Outcome]string{rehearsal.Refused: "was refused", rehearsal.Paused: "paused", rehearsal.Failed: "failed"}[r.Outcome]
	return errs.Errorf(kind, "in the rehearsal, %s %s: %s", what, verb, strings.TrimPrefix(r.Error.Message, "paused ")).WithFix("Nothing was written to the real cluster.")
}

// rehearsePlan rehearses each pool that applying a saved plan or a rollout would change.
func (a *app) rehearsePlan(ctx context.Context, e *engine.Engine, p rollout.Plan, how applying) error {
	schedule, err := rollout.NewSchedule(&p, how.Options)
	if errs.Is(err, errs.Refused) {
		a.blockedRollout(p, how, errs.From(err))
	}
	if err != nil {
		return err
	}
	if p.Strategy == nil {
		script, err := rehearsal.PrepareMember(ctx, e, p.Agreed(p.Members[0]))
		if err != nil {
			return err
		}
		return a.rehearse(ctx, script)
	}
	ahead := p
	ahead.Members = nil
	var results []rehearsal.Result
	for _, i := range schedule.Where(rollout.Turn.InScope) {
		m := p.Agreed(p.Members[i])
		result, err := a.rehearseMember(ctx, e, m)
		if err != nil {
			return err
		}
		ahead.Members, results = append(ahead.Members, m), append(results, result)
		if !a.json() {
			a.out.heading("Wave " + strconv.Itoa(m.Wave) + ", " + p.Targets().Name(m.Target()) + ": " + result.Plan.Title)
			a.out.rehearsal(result)
			_ = a.out.flush() // Run reports a failure
		}
	}
	return a.endRehearsals(rehearsal.Combine(ahead, results))
}

func (a *app) blockedRollout(p rollout.Plan, how applying, refusal *errs.Error) {
	if !a.json() {
		a.out.rollout(boardOf(p, how))
		return
	}
	whole := rehearsal.Combine(p, nil)
	whole.Outcome, whole.Error, whole.Seconds = rehearsal.Refused, refusal, 0
	a.out.json(whole)
}

// rehearseMember goes without an accident that finds nothing to strike in this cluster, as it may in the others.
func (a *app) rehearseMember(ctx context.Context, e *engine.Engine, m rollout.Member) (rehearsal.Result, error) {
	script, err := rehearsal.PrepareMember(ctx, e, m)
	if err != nil {
		return rehearsal.Result{}, err
	}
	result, err := script.Play(ctx, a.Simulator.Rehearsals, a.rehearsing.whatIf(), nil)
	if errors.Is(err, rehearsal.ErrNothingToStrike) {
		a.warn(errs.From(err).Message + ", so " + m.Target().Pool + " is rehearsed without it.")
		return script.Play(ctx, a.Simulator.Rehearsals, rehearsal.WhatIf{}, nil)
	}
	return result, err
}

func (a *app) endRehearsals(whole rehearsal.Rollout) error {
	if a.json() {
		a.out.json(whole)
	} else {
		a.out.unknowns(whole.Unknown)
	}
	for _, pool := range whole.Pools {
		if err := endOfRehearsal("the change of "+pool.Cluster+"/"+pool.Pool, pool.Result); err != nil {
			return err
		}
	}
	if !a.json() {
		a.out.write("\n", a.out.paint(good, "Rehearsed: "))
		a.out.line("the rollout of %s would take %s. Nothing was written.", txt.Plural(len(whole.Pools), "pool"), txt.Brief(time.Duration(whole.Seconds)*time.Second))
	}
	return nil
}

func (p *printer) rehearsal(r rehearsal.Result) {
	mark, verdict := rehearse.Verdict(r)
	style := bad
	if mark.Style == theme.Good {
		style = good
	}
	p.wrapped("  ", p.paint(style, "Result      "), verdict)
	if rehearse.Facts(r, p.fact); r.Nodes != nil {
		p.impact(impact.Rehearsed(r.Impact))
	}
}

func (p *printer) unknowns(sentences []string) {
	if len(sentences) > 0 {
		p.heading(rehearse.UnknownTitle)
		p.bullets("  ", sentences)
	}
}
