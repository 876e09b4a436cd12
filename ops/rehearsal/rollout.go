package rehearsal

import (
	"context"
	"slices"
	"time"

	"akspool/ops"
	"akspool/ops/engine"
	"akspool/ops/errs"
	"akspool/ops/rollout"
	"akspool/ops/seq"
)

// PrepareMember is Prepare for what is left to do of a saved plan, or of one pool of a rollout.
func PrepareMember(ctx context.Context, e *engine.Engine, m rollout.Member) (Script, error) {
	course, err := e.Course(ctx, m)
	switch {
	case course.State == rollout.Done:
		return Script{Plan: ops.Plan{Change: m.Shown.Change, Title: m.Shown.Title}}.withCopy(ctx, e)
	case errs.Is(err, errs.Refused), errs.Is(err, errs.Paused), errs.Is(err, errs.Conflict):
		return Script{Plan: m.Shown, refusal: errs.From(err)}, nil
	case err != nil:
		return Script{}, err
	}
	s, err := Prepare(ctx, e, course.Next)
	if err == nil && s.refusal == nil {
		s.refusal = errs.From(course.Covers(s.Plan))
	}
	return s, err
}

// Pool is the rehearsal of one member of a rollout.
type Pool struct {
	Cluster string `json:"cluster"`
	Pool    string `json:"pool"`
	Wave    int    `json:"wave"`
	Result
}

// Rollout is what the pools of a rollout did, each on a copy of its own.
type Rollout struct {
	Outcome Outcome     `json:"outcome"` // of the first pool that is not done, where the real rollout would stop
	Error   *errs.Error `json:"error,omitempty"`
	// Seconds is the time of the whole rollout, with its soaks, if each pool takes as long as it did here.
	Seconds int                  `json:"seconds"`
	Harm    []Harm               `json:"harm"`
	Impact  []ops.ObservedImpact `json:"impact"`
	Unknown []string             `json:"unknown"`
	Pools   []Pool               `json:"pools"`
}

// Combine takes a result for each member of the plan, in the same order.
func Combine(plan rollout.Plan, results []Result) Rollout {
	r := Rollout{Outcome: Done, Harm: []Harm{}, Impact: []ops.ObservedImpact{}, Pools: []Pool{}, Unknown: []string{
		"Each pool was rehearsed alone on a copy of its cluster. Health gates, windows and approvals were not rehearsed.",
	}}
	plan.Members = slices.Clone(plan.Members)
	for i, result := range results {
		m := &plan.Members[i]
		r.Pools = append(r.Pools, Pool{plan.Targets().ClusterName(m.Target().Cluster), m.Target().Pool, m.Wave, result})
		r.Harm, r.Impact = append(r.Harm, result.Harm...), append(r.Impact, result.Impact...)
		r.Unknown = append(r.Unknown, seq.Filter(result.Unknown, func(s string) bool { return !slices.Contains(r.Unknown, s) })...)
		if r.Outcome == Done {
			r.Outcome, r.Error = result.Outcome, result.Error
		}
		m.Shown.LeaseWait, m.Shown.Steps = 0, []ops.Step{{Estimate: ops.Duration(result.Took())}}
	}
	r.Seconds = seconds(time.Duration(plan.Totals().Estimate))
	return r
}
