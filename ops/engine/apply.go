package engine

import (
	"cmp"
	"context"
	"strings"

	"akspool/ops"
	"akspool/ops/approval"
	"akspool/ops/errs"
	"akspool/ops/journal"
)

// Apply plans an approved change again, from a fresh read, and starts that plan. It returns the ID of the run, which
// outlives ctx. It writes nothing and fails with Refused if the plan has blockers, the cluster is read-only, the
// cluster is protected and its name was not typed, the pool has another run, or the approval does not cover the new plan.
func (e *Engine) Apply(ctx context.Context, a approval.Approval) (string, error) {
	change := a.Shown.Change
	if err := cmp.Or(e.checkAccess(change.Cluster, a.TypedName), checkApplicable(a.Shown, a.Unchecked)); err != nil {
		return "", err
	}
	lock := strings.ToLower(change.Pool)
	if a.Shown.Has(ops.AbortOperation) {
		lock += "/abort" // it is aimed at the run that holds the pool's lock
	}
	return e.runs.Start(change.Cluster, lock, func() (ops.Plan, ops.Cluster, error) {
		fresh, cluster, err := e.plan(ctx, change, nil)
		if err == nil {
			err = cmp.Or(a.Covers(fresh), checkApplicable(fresh, fresh.Pending))
		}
		return fresh, cluster, err
	})
}

func checkApplicable(p ops.Plan, unchecked []ops.Check) error {
	if blockers := p.Blockers(); len(blockers) > 0 {
		return errs.Errorf(errs.Refused, "the plan is blocked: %s", blockers[0].Message).WithFix("%s", blockers[0].Fix)
	}
	if len(unchecked) > 0 {
		return errs.Errorf(errs.Refused, "the plan's checks have not finished")
	}
	return nil
}

// Follow calls each with the events of a run, in order, and returns the run once it has ended.
func (e *Engine) Follow(id string, each func(ops.Event)) ops.Run { return e.runs.Follow(id, each) }

// Pause asks a run to stop at a safe step. An operation that Azure has accepted goes on there.
func (e *Engine) Pause(id string) { e.runs.Pause(id) }

// Runs are the runs of this process, oldest first.
func (e *Engine) Runs() []ops.Run { return e.runs.List() }

// History reads the local history, newest first.
func (e *Engine) History(q journal.Query) ([]journal.Record, error) {
	return journal.Journal(e.opts.StateDir).Read(q)
}
