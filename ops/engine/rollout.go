package engine

import (
	"context"
	"errors"

	"akspool/ops/rollout"
)

// StartRollout checks a whole plan against fresh reads, and starts it. It returns the ID of its board, which outlives ctx.
// If it fails, nothing has been written.
func (e *Engine) StartRollout(ctx context.Context, p rollout.Plan, o rollout.Options) (string, error) {
	return "", errors.New("UNBUILT: runner")
}

// Rollouts are those of this process, oldest first. A snapshot follows every change of one.
func (e *Engine) Rollouts() []rollout.Board { return nil }

// FollowRollout calls each with the events of a rollout, in order, and returns its board once it has ended.
func (e *Engine) FollowRollout(id string, each func(rollout.Event)) rollout.Board {
	return rollout.Board{}
}

// ApproveWave lets a wave start that waits for an operator.
func (e *Engine) ApproveWave(id string, wave int) {}

// PauseRollout starts nothing new, and asks the runs to stop at a safe step.
func (e *Engine) PauseRollout(id string) {}
