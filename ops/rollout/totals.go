package rollout

import (
	"cmp"
	"slices"

	"akspool/ops"
	"akspool/ops/seq"
)

// Totals are the last line of the preview.
type Totals struct {
	// Cost adds up the members whose prices are known, and Unpriced counts the others.
	Cost     ops.Cost `json:"cost"`
	Unpriced int      `json:"unpriced"`
	// Estimate is the time from the first start to the last end, with soaks, and without approvals and windows.
	Estimate ops.Duration `json:"estimate"`
}

func (p Plan) Totals() Totals {
	priced := seq.Filter(p.Members, func(m Member) bool { return m.Shown.Cost.From.Known && m.Shown.Cost.To.Known })
	t := Totals{Unpriced: len(p.Members) - len(priced)}
	for i, m := range priced {
		c, sum := m.Shown.Cost, t.Cost
		if i > 0 {
			c.From, c.To, c.OneOff, c.OverlapHourly = c.From.Plus(sum.From), c.To.Plus(sum.To), c.OneOff.Plus(sum.OneOff), c.OverlapHourly.Plus(sum.OverlapHourly)
			c.Before, c.After, c.Reason = c.Before.Plus(sum.Before), c.After.Plus(sum.After), cmp.Or(sum.Reason, c.Reason)
		}
		t.Cost = c
	}
	if len(priced) == 0 && len(p.Members) > 0 {
		t.Cost.PriceTerms, t.Cost.Reason = p.Members[0].Shown.Cost.PriceTerms, p.Members[0].Shown.Cost.Reason
	}
	strategy := cmp.Or(p.Strategy, &Strategy{})
	for i, wave := range seq.Group(p.Members, func(m Member) int { return m.Wave }) {
		if t.Estimate += estimate(wave, strategy.MaxParallel); i > 0 {
			t.Estimate += strategy.Soak
		}
	}
	return t
}

// estimate gives each cluster of a wave to the lane that is free first, the longest cluster first as the schedule does.
func estimate(wave []Member, parallel int) ops.Duration {
	lanes := make([]ops.Duration, max(1, min(parallel, len(wave))))
	work := seq.Map(seq.Group(wave, func(m Member) string { return m.Target().Cluster.Key() }), func(turns []Member) ops.Duration {
		return seq.Sum(turns, func(m Member) ops.Duration { return m.Shown.Estimate() })
	})
	for _, took := range slices.Backward(slices.Sorted(slices.Values(work))) {
		lanes[slices.Index(lanes, slices.Min(lanes))] += took
	}
	return slices.Max(lanes)
}

// Ahead is the part of the plan that applying would carry out: without the members that are done or left out.
func (b Board) Ahead() Plan {
	ahead := *b.Plan
	ahead.Members = nil
	for i, row := range b.Rows {
		if !row.LeftOut && row.State != Done {
			ahead.Members = append(ahead.Members, b.Plan.Members[i])
		}
	}
	return ahead
}
