package rightsize

import (
	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/facts"
)

// Planner plans a change from the facts at hand.
type Planner func(ops.Change) (ops.Plan, error)

// Run searches for each pool of the request.
func Run(set *facts.Set, request Request, plan Planner) (Report, error) {
	return Report{Cluster: set.Cluster.ID}, errs.Errorf(errs.Refused, "right-sizing is not available in this build")
}
