package rollout

import "akspool/ops"

// Totals are the last line of the preview.
type Totals struct {
	// Cost adds up the members whose prices are known, and Unpriced counts the others.
	Cost     ops.Cost `json:"cost"`
	Unpriced int      `json:"unpriced"`
	// Estimate is the time from the first start to the last end, with soaks, and without approvals and windows.
	Estimate ops.Duration `json:"estimate"`
}

func (p Plan) Totals() Totals { return Totals{} } // UNBUILT: planner
