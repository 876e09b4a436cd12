// Package rehearsal runs a change on a copy of its cluster, and says what it did there.
package rehearsal

import (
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
	// People rehearse before they activate the role for the real run, or hand the change to someone who has it.
	missing := seq.Map(plan.Blockers(), func(f ops.Finding) string { return f.Message })
	return Script{Plan: plan.ForAnyLogin(), missingRights: missing}.withCopy(ctx, e)
}

func (s Script) withCopy(ctx context.Context, e *engine.Engine) (_ Script, err error) {
	s.Copy, err = e.Capture(ctx, s.Plan.Change.Cluster, capture.Options{})
	return s, err
}

// Simulator runs copies of clusters.
type Simulator struct {
	Open func(capture.Copy) (Stage, error)
	// Clock calls play, within which all time is simulated. It is VirtualTime, except in a test that is in such time already.
	Clock func(play func()) error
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
	// Channels and timers belong to the clock under which they were made, so only plain values and these frames cross over.
	frames := make(chan Frame)
	p := &performance{script: s, whatIf: whatIf, cancelled: ctx.Err}
	if watch != nil {
		p.frames = frames
	}
	var result Result
	var err error
	go func() {
		defer close(frames)
		if bug := simulator.Clock(func() { result, err = p.play(simulator) }); bug != nil {
			err = bug
		}
	}()
	for frame := range frames {
		watch(frame)
	}
	return result, err
}

// blocked is nil for a plan without blockers.
func blocked(p ops.Plan) *errs.Error {
	if len(p.Blockers()) == 0 {
		return nil
	}
	first := p.Blockers()[0]
	return errs.Errorf(errs.Refused, "the plan is blocked by %s: %s", first.Check, first.Message).WithFix("%s", first.Fix)
}
