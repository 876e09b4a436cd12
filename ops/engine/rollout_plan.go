package engine

import (
	"context"
	"errors"

	"akspool/ops/rollout"
)

// PlanRollout plans a change of every selected pool. If progress is not nil, it is told how many pools are planned.
func (e *Engine) PlanRollout(ctx context.Context, request rollout.Request, progress func(done, total int)) (rollout.Plan, error) {
	return rollout.Plan{}, errors.New("UNBUILT: planner")
}
