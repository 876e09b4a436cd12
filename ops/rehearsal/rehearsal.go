// Package rehearsal runs a change on a copy of its cluster, and says what it did there.
package rehearsal

import (
	"cmp"
	"context"
	"time"

	"akspool/ops"
	"akspool/ops/capture"
	"akspool/ops/engine"
	"akspool/ops/errs"
	"akspool/ops/seq"
)

// Script is all that a rehearsal knows of the real cluster. It is data, so whatever plays it cannot reach that cluster.
type Script struct {
	Plan ops.Plan // as it was made on the real cluster
	Copy capture.Copy

	refusal       *errs.Error // why the real run would not start
	missingRights []string
}

// Prepare plans a change and takes a snapshot of its cluster. It only reads.
func Prepare(ctx context.Context, e *engine.Engine, change ops.Change) (Script, error) {
	plan, err := e.PlanWithoutDryRun(ctx, change)
	if err != nil || blocked(plan.ForAnyLogin()) != nil {
		return Script{Plan: plan, refusal: blocked(plan)}, err
	}
	if plan.RunElsewhere != "" { // the real run would find the Lease renewed, which nobody does on a copy
		return Script{Plan: plan, refusal: errs.Errorf(errs.Refused, "%s", plan.RunElsewhere).WithFix("Wait for that run to end, or pause it where it is running.")}, nil
	}
	// People rehearse before they activate the role for the real run, or hand the change to someone who has it.
	missing := seq.Map(plan.Blockers(), func(f ops.Finding) string { return f.Message })
	return Script{Plan: plan.ForAnyLogin(), missingRights: missing}.withCopy(ctx, e)
}

func (s Script) withCopy(ctx context.Context, e *engine.Engine) (_ Script, err error) {
	s.Copy, err = e.Capture(ctx, s.Plan.Change.Cluster, capture.Options{Rehearsed: &s.Plan})
	return s, err
}

// Simulator runs copies of clusters.
type Simulator struct {
	Open func(capture.Copy) (Stage, error)
	// Clock is VirtualTime. A test that is in virtual time itself has to call that from outside.
	Clock func(start time.Time, play func(show func(Frame)), watch func(Frame)) error
}

// Stage is one running copy.
type Stage interface {
	// Engine reaches the copy and nothing else.
	Engine() *engine.Engine
	// Strike lets an accident happen, and says what it did, as in "zone 1 was lost, with 3 nodes".
	Strike(Accident) (string, error)
	Footprint() (nodes int, quotas []Quota)
	// Workloads are the simulator's own account since the start, without the DaemonSets.
	Workloads() []Workload
	Harm() []Harm
	Close()
}

// Frame is a rehearsal's run at one moment of the simulated time.
type Frame struct {
	Run    ops.Run
	Now    time.Time
	Struck string // what the accident did, once it has happened
}

// Play rehearses the script. If watch is not nil, it gets a frame for every Tick of the run, and the simulated time
// waits for it. A change that is refused, pauses or fails is a result and no error.
func (s Script) Play(ctx context.Context, simulator Simulator, whatIf WhatIf, watch func(Frame)) (Result, error) {
	if s.refusal != nil {
		return refused(s.Plan, s.refusal), nil
	}
	if whatIf.Kind != "" && s.Copy.LacksWorkloads {
		return Result{}, errs.Invalidf("`akspool doctor` shows what cannot be read.", "%s cannot be rehearsed: the workloads of cluster %s could not be read",
			whatIf.Kind, s.Copy.Real.Name).Because(ErrNothingToStrike)
	}
	p := &performance{script: s, whatIf: whatIf, show: func(Frame) {}}
	defer context.AfterFunc(ctx, func() { p.cancelled.Store(true) })()
	var result Result
	var err error
	bug := simulator.Clock(time.Now(), func(show func(Frame)) {
		if watch != nil {
			p.show = show
		}
		result, err = p.play(simulator)
	}, watch)
	return result, cmp.Or(bug, err)
}

// blocked is nil for a plan without blockers.
func blocked(p ops.Plan) *errs.Error {
	if len(p.Blockers()) == 0 {
		return nil
	}
	first := p.Blockers()[0]
	return errs.Errorf(errs.Refused, "the plan is blocked by %s: %s", first.Check, first.Message).WithFix("%s", first.Fix)
}
