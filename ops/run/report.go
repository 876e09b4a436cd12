package run

import (
	"akspool/ops"
	"akspool/ops/seq"
)

// describe is the run as other operators see it on its Lease. It is called on the goroutine that renews the Lease.
func (p *progress) describe(rotation string) *ops.Report {
	run := p.snapshot()
	p.mu.Lock()
	defer p.mu.Unlock()
	return &ops.Report{
		Rotation: rotation, By: run.By, Fraction: run.Fraction, Advanced: p.advanced, Waiting: run.Waiting, Stopped: p.stopReason,
		Steps: seq.Map(run.Steps, func(s ops.StepProgress) ops.ReportedStep {
			return ops.ReportedStep{Title: s.Title, State: s.State, Started: s.Started, Ended: s.Ended, Detail: s.Detail, NoReturn: s.NoReturn}
		}),
	}
}
