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

// Place is a member of a rollout.
type Place struct {
	Cluster string `json:"cluster"`
	Pool    string `json:"pool"`
	Wave    int    `json:"wave"`
}

// Pool is the rehearsal of one member.
type Pool struct {
	Place
	Result
}

type PlacedHarm struct {
	Place
	Harm
}

type PlacedImpact struct {
	Place
	ops.ObservedImpact
}

// Rollout is what the pools of a rollout did, each on a copy of its own.
type Rollout struct {
	Outcome Outcome     `json:"outcome"` // of the first pool that is not done, where the real rollout would stop
	Error   *errs.Error `json:"error,omitempty"`
	// Seconds is the time of the whole rollout, with its soaks, if each pool takes as long as it did here.
	Seconds       int            `json:"seconds"`
	Harm          []PlacedHarm   `json:"harm"`
	Impact        []PlacedImpact `json:"impact"`
	ImpactUnknown bool           `json:"impactUnknown"` // of any pool
	Unknown       []string       `json:"unknown"`
	Pools         []Pool         `json:"pools"`
}

// Combine takes a result for each member of the plan, in the same order.
func Combine(plan rollout.Plan, results []Result) Rollout {
	r := Rollout{Outcome: Done, Harm: []PlacedHarm{}, Impact: []PlacedImpact{}, Pools: []Pool{}, Unknown: []string{
		"Each pool was rehearsed alone on a copy of its cluster. Health gates, windows and approvals were not rehearsed.",
	}}
	plan.Members = slices.Clone(plan.Members)
	for i, result := range results {
		m := &plan.Members[i]
		place := Place{plan.Targets().ClusterName(m.Target().Cluster), m.Target().Pool, m.Wave}
		r.Pools, r.ImpactUnknown = append(r.Pools, Pool{place, result}), r.ImpactUnknown || result.ImpactUnknown
		r.Harm = append(r.Harm, seq.Map(result.Harm, func(h Harm) PlacedHarm { return PlacedHarm{place, h} })...)
		r.Impact = append(r.Impact, seq.Map(result.Impact, func(i ops.ObservedImpact) PlacedImpact { return PlacedImpact{place, i} })...)
		r.Unknown = append(r.Unknown, seq.Filter(result.Unknown, func(s string) bool { return !slices.Contains(r.Unknown, s) })...)
		if r.Outcome == Done {
			r.Outcome, r.Error = result.Outcome, result.Error
		}
		m.Shown.LeaseWait, m.Shown.Steps = 0, []ops.Step{{Estimate: ops.Duration(result.Took())}}
	}
	r.Seconds = seconds(time.Duration(plan.Totals().Estimate))
	return r
}
