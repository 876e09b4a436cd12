package rehearsal

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"akspool/ops"
	"akspool/ops/approval"
	"akspool/ops/errs"
	"akspool/ops/txt"
)

const (
	// Tick is the simulated time between two looks at the copy. Every VM lives for many of them, so no peak is missed.
	Tick = 5 * time.Second
	// Aftermath is how long the workloads get to recover, once the run has ended and the accident has happened.
	Aftermath = 30 * time.Minute
	// longest ends a rehearsal that waits for something that never happens on the copy.
	longest = 7 * 24 * time.Hour
)

// performance is one playing of a script. It runs in simulated time, where a wait on the caller's context would stop the clock.
type performance struct {
	script    Script
	whatIf    WhatIf
	cancelled atomic.Bool
	show      func(Frame)

	stage   Stage
	started time.Time
	before  map[workloadID]Workload
	result  Result
}

func (p *performance) play(simulator Simulator) (_ Result, err error) {
	if p.stage, err = simulator.Open(p.script.Copy); err != nil {
		return Result{}, err
	}
	defer p.stage.Close()
	p.started, p.before = time.Now(), byID(p.stage.Workloads())
	p.result = Result{Plan: p.script.Plan, MissingRights: p.script.missingRights, ImpactUnknown: p.script.Copy.LacksWorkloads}
	p.measure()
	run := ops.Run{State: ops.RunDone, Outcome: "there is nothing to do"}
	if len(p.script.Plan.Steps) > 0 {
		id, err := p.start()
		if errs.Is(err, errs.Refused) {
			return p.conclude(refusedRun(err)), nil
		}
		if err == nil {
			run, err = p.follow(id)
		}
		if err != nil {
			return Result{}, err
		}
	}
	if err := p.strike(); err != nil {
		return Result{}, err
	}
	for deadline := time.Now().Add(Aftermath); !p.recovered() && time.Now().Before(deadline); {
		if err := p.tick(); err != nil {
			return Result{}, err
		}
	}
	return p.conclude(run), nil
}

// start plans the change on the copy, and applies that plan as an operator would.
func (p *performance) start() (string, error) {
	e, change := p.stage.Engine(), p.script.Plan.Change
	change.NoWait = false // what Azure goes on to do is what is asked about
	change.Undoes = nil   // the real plan has checked for the changes of others, and the copy has no tag values to compare
	plan, err := e.Plan(context.Background(), change, nil)
	if err != nil {
		failure := *errs.From(err)
		failure.Message = "the change cannot be planned on the copy: " + failure.Message
		return "", &failure
	}
	if refusal := blocked(plan); refusal != nil {
		refusal.Message = "on the copy, though not on the real cluster, " + refusal.Message
		return "", refusal
	}
	if here, real := len(plan.Steps), len(p.script.Plan.Steps); here != real && !p.script.Plan.Change.NoWait {
		p.result.Unknown = []string{fmt.Sprintf("The plan has %s on the copy and %d on the real cluster, so the copy lacks something that it rests on.", txt.Plural(here, "step"), real)}
	}
	return e.Apply(context.Background(), approval.Of(plan, ""))
}

func (p *performance) follow(id string) (ops.Run, error) {
	for {
		runs := p.stage.Engine().Runs()
		run := runs[slices.IndexFunc(runs, func(r ops.Run) bool { return r.ID == id })]
		if last := len(run.Events) - 1; run.State != ops.RunActive && last >= 0 { // its advice is about the copy
			run.Events = slices.Clone(run.Events)
			run.Events[last].Message = run.Outcome
		}
		p.show(Frame{run, time.Now(), p.result.WhatIf})
		if run.State != ops.RunActive {
			return run, nil
		}
		if run.Fraction >= 0.5 && !p.whatIf.After {
			if err := p.strike(); err != nil {
				return run, err
			}
		}
		if err := p.tick(); err != nil {
			return run, err
		}
	}
}

func (p *performance) tick() error {
	time.Sleep(Tick)
	p.measure()
	if time.Since(p.started) > longest {
		return errs.Errorf(errs.Remote, "the rehearsal had not ended after %s of simulated time", txt.Brief(longest)).
			WithFix("Rehearse with a larger --batch, or with a shorter --soak or --drain-timeout.")
	}
	if p.cancelled.Load() {
		return context.Canceled
	}
	return nil
}

// strike lets the accident happen, unless there is none or it has happened.
func (p *performance) strike() error {
	if p.whatIf.Kind == "" || p.result.WhatIf != "" {
		return nil
	}
	struck, err := p.stage.Strike(p.whatIf.Accident)
	if err != nil {
		return errs.Invalidf("Ask another question.", "%s cannot be rehearsed: %v", p.whatIf.Kind, err).Because(ErrNothingToStrike)
	}
	p.result.WhatIf, p.result.WhatIfSeconds = struck, seconds(time.Since(p.started))
	return nil
}

func (p *performance) measure() { p.result.observe(p.stage.Footprint()) }

func (p *performance) recovered() bool {
	return !slices.ContainsFunc(p.stage.Workloads(), func(w Workload) bool { return w.short(p.before[w.id()]) })
}

func (p *performance) conclude(run ops.Run) Result {
	r := p.result
	r.end(run)
	r.Impact = impactOf(run, p.script.Plan, p.before, p.stage.Workloads(), r.WhatIf != "")
	r.Harm = append([]Harm{}, p.stage.Harm()...)
	for i, h := range r.Harm {
		r.Harm[i].Seconds = seconds(h.Time.Sub(p.started))
	}
	r.Unknown = append(r.Unknown, unknowns(p.script, p.whatIf)...)
	return r
}

func seconds(d time.Duration) int { return int(d.Round(time.Second) / time.Second) }
