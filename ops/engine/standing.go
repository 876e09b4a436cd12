package engine

import (
	"context"
	"errors"

	"akspool/ops/rollout"
)

// Status reads from Azure where each member stands. The standings are in the order of the members.
func (e *Engine) Status(ctx context.Context, members []rollout.Member) ([]rollout.Standing, error) {
	return nil, errors.New("UNBUILT: standing")
}

// carryOn starts the run that takes a member from where it stands to its end, and returns the run's ID.
// Like Apply, it writes only what the member shows.
func (e *Engine) carryOn(ctx context.Context, m rollout.Member, typedName string) (string, error) {
	m.TypedName = typedName // UNBUILT: standing
	return e.Apply(ctx, m.Approval)
}
