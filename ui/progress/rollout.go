package progress

import (
	"time"

	"akspool/ops"
	"akspool/ops/rollout"
	"akspool/ops/txt"
)

// OfRollout is a whole rollout as one run, for whatever shows runs.
func OfRollout(b rollout.Board) ops.Run {
	run := ops.Run{ID: b.ID, State: b.State, Pausing: b.Pausing, Started: b.Started, Ended: b.Ended, Waiting: b.Waiting, Outcome: b.Outcome, Err: b.Err}
	run.Plan.Title, run.Plan.Change.Cluster.Name = b.Plan.Title, txt.Plural(len(b.Plan.Clusters()), "cluster")
	for _, row := range b.Rows {
		if row.Run.WorseThanPlanned() {
			run.Impact = row.Run.Impact
		}
		if row.State == rollout.Running {
			run.Steps = []ops.StepProgress{{State: ops.RunActive, Step: ops.Step{Title: "Changing " + row.String()}}}
		}
	}
	run.Fraction, run.Remaining = Share(b), timeLeft(b)
	return run
}

// Share is how far a rollout has come. Each pool weighs as much as its estimate.
func Share(b rollout.Board) float64 {
	var done, all float64
	for i, row := range b.Rows {
		if weight := max(float64(b.Plan.Members[i].Shown.Estimate()), 1); !row.LeftOut {
			done, all = done+weight*FractionOf(row), all+weight
		}
	}
	return done / max(all, 1)
}

// FractionOf is how far a pool of a rollout has come, as far as this process knows.
func FractionOf(row rollout.Row) float64 {
	if row.State == rollout.Done {
		return 1
	}
	return row.Run.Fraction
}

// timeLeft is the estimate of a plan that has only the work which is left.
func timeLeft(b rollout.Board) time.Duration {
	ahead, pace := rollout.Plan{Strategy: b.Plan.Strategy}, paceOf(b)
	for i, row := range b.Rows {
		m := b.Plan.Members[i]
		left := ops.Duration(pace * float64(m.Shown.Estimate()))
		if row.Run.State == ops.RunActive {
			left = ops.Duration(row.Run.Remaining)
		}
		if m.Shown.Steps = []ops.Step{{Estimate: left}}; !row.LeftOut && row.State != rollout.Done {
			ahead.Members = append(ahead.Members, m)
		}
	}
	return time.Duration(ahead.Totals().Estimate) + max(time.Until(b.Waiting.Until), 0)
}

// paceOf is how long the finished runs have taken, for each unit of their estimates.
func paceOf(b rollout.Board) float64 {
	took, estimated := 1.0, 1.0
	for _, row := range b.Rows {
		if row.Run.State == ops.RunDone {
			took, estimated = took+float64(row.Run.Ended.Sub(row.Run.Started)), estimated+float64(row.Run.Plan.Estimate())
		}
	}
	return took / estimated
}
