package engine

import (
	"context"
	"strings"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/rollout"
	"akspool/ops/rollout/drive"
	"akspool/ops/run"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

func (e *Engine) newRollouts() *drive.Rollouts {
	return &drive.Rollouts{Options: drive.Options{
		Status: e.Status, CheckAccess: e.checkRolloutAccess, Replan: e.replan, CheckOwnPod: e.checkOwnPod, CarryOn: e.carryOn, Runs: e.runs,
		Cluster: e.readWhole, NextOpening: e.nextOpening, Connections: e.connections, Limits: e.limits,
		Operator: run.Operator, Poll: e.opts.Poll, Log: e.opts.Log, Changed: e.publish, Completed: e.forgetRollout,
	}}
}

// CheckRollout is all that StartRollout checks before it starts, and writes nothing. Its rows say where each member stands,
// and are there beside an error too, once Azure has been read.
func (e *Engine) CheckRollout(ctx context.Context, p rollout.Plan, o rollout.Options) ([]rollout.Row, error) {
	return e.rollouts.Check(ctx, p, o)
}

// StartRollout checks a whole plan against fresh reads, and starts it. It returns the ID of its board, which outlives ctx.
// If it fails, nothing has been written.
func (e *Engine) StartRollout(ctx context.Context, p rollout.Plan, o rollout.Options) (string, error) {
	return e.rollouts.Start(ctx, p, o)
}

// Rollouts are those of this process, oldest first. A snapshot follows every change of one.
func (e *Engine) Rollouts() []rollout.Board { return e.rollouts.List() }

// FollowRollout calls each with the events of a rollout, in order, and returns its board once it has ended.
func (e *Engine) FollowRollout(id string, each func(rollout.Event)) rollout.Board {
	return e.rollouts.Follow(id, each)
}

// ApproveWave lets a wave start that waits for an operator.
func (e *Engine) ApproveWave(id string, wave int) { e.rollouts.Approve(id, wave) }

// PauseRollout starts nothing new, and asks the runs to stop at a safe step.
func (e *Engine) PauseRollout(id string) { e.rollouts.Pause(id) }

// checkRolloutAccess is checkAccess for many clusters, and names all that it refuses.
func (e *Engine) checkRolloutAccess(clusters []ops.ClusterID, o rollout.Options) error {
	name := func(id ops.ClusterID) string { return id.Name }
	subject := func(ids []ops.ClusterID) string {
		if len(ids) == 1 {
			return "cluster " + ids[0].Name + " is"
		}
		return "clusters " + txt.Enumerate(seq.Map(ids, name), len(ids)) + " are"
	}
	var reasons, fixes []string
	if readOnly := seq.Filter(clusters, func(id ops.ClusterID) bool { return e.Access(id) == ReadOnly }); len(readOnly) > 0 {
		reasons, fixes = append(reasons, subject(readOnly)+" read-only"), append(fixes, errs.From(e.checkAccess(readOnly[0], "")).Fix)
	}
	if unconfirmed := seq.Filter(clusters, func(id ops.ClusterID) bool { return e.Access(id) == Protected && !o.Confirms(id) }); len(unconfirmed) > 0 {
		reasons = append(reasons, subject(unconfirmed)+" protected, and not confirmed by name")
		fixes = append(fixes, "Add --confirm "+strings.Join(seq.Distinct(seq.Map(unconfirmed, name)), " --confirm ")+".")
	}
	if reasons == nil {
		return nil
	}
	return errs.Errorf(errs.Refused, "%s", strings.Join(reasons, "; ")).WithFix("%s", txt.Sentences(fixes...))
}

// replan reports why a member that has not begun would be refused now.
func (e *Engine) replan(ctx context.Context, m rollout.Member) error {
	_, _, err := e.prepare(ctx, m)
	return err
}
