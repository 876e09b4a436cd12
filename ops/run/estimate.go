package run

import (
	"time"

	"akspool/ops"
)

// estimate returns a run's progress and remaining time. Typical durations, except a soak's, are scaled by the pace of the
// finished steps.
func estimate(run ops.Run, current int, portion float64, now time.Time) (fraction float64, remaining time.Duration) {
	if run.State == ops.RunDone {
		return 1, 0
	}
	pace := paceOf(run.Steps)
	var done, total float64
	for i, step := range run.Steps {
		typical := float64(max(step.Estimate, ops.Duration(time.Second)))
		expected := typical * pace
		if step.Kind == ops.Soak {
			expected = typical
		}
		var share float64
		switch {
		case step.State == ops.RunDone, step.State == ops.RunSkipped:
			share = 1
		case i == current && portion > 0:
			share = min(portion, 0.95)
		case i == current:
			share = min(float64(now.Sub(step.Started))/expected, 0.9)
		}
		done, total = done+typical*share, total+typical
		remaining += time.Duration(expected * (1 - share))
	}
	if total == 0 {
		return 0, 0
	}
	return done / total, remaining
}

// paceOf returns the time that the finished steps took, divided by their typical time.
func paceOf(steps []ops.StepProgress) float64 {
	var took, typical time.Duration
	for _, step := range steps {
		// The duration of a short step depends mostly on the polling interval.
		if step.State == ops.RunDone && step.Kind != ops.Soak && step.Estimate > ops.EstimateUpdate {
			took, typical = took+step.Ended.Sub(step.Started), typical+time.Duration(step.Estimate)
		}
	}
	if took <= 0 {
		return 1
	}
	return float64(took) / float64(typical)
}
