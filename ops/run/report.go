package run

import (
	"cmp"
	"os"
	"os/user"
	"sync"

	"akspool/ops"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

// Operator is the person at this computer, as user@host. It only helps colleagues to find them, and proves nothing.
var Operator = sync.OnceValue(func() string {
	name := "unknown"
	if current, err := user.Current(); err == nil {
		name = current.Username
	}
	host, _ := os.Hostname() // it may stay unknown
	return txt.Clean(name + "@" + cmp.Or(host, "unknown"))
})

// describe is the run as other operators see it on its Lease. It is called on the goroutine that renews the Lease.
func (p *progress) describe(rotation string) *ops.Report {
	run := p.snapshot()
	p.feed.Lock()
	defer p.feed.Unlock()
	return &ops.Report{
		Rotation: rotation, By: run.By, Fraction: run.Fraction, Advanced: p.advanced, Waiting: run.Waiting, Stopped: p.stopReason,
		Steps: seq.Map(run.Steps, func(s ops.StepProgress) ops.ReportedStep {
			return ops.ReportedStep{Title: s.Title, State: s.State, Started: s.Started, Ended: s.Ended, Detail: s.Detail, NoReturn: s.NoReturn}
		}),
	}
}
