package engine

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/hex"
	"strings"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/plan"
)

// Apply starts a plan and returns its run's ID. The run outlives ctx. Apply writes nothing and fails with Refused
// if the plan has blockers, the cluster is read-only, or protected and not named in Typed, or the pool has another
// run; and also if the pool has changed since the plan was made, in which case errors.As finds an *ops.StalePlan
// with the new plan.
func (e *Engine) Apply(ctx context.Context, shown ops.Plan) (string, error) {
	if err := cmp.Or(e.refusal(shown), e.unconfirmed(shown)); err != nil {
		return "", err
	}
	pool := strings.ToLower(shown.Change.Pool)
	if shown.Intent != nil {
		pool = shown.Intent.Pool
	}
	// An abort is the one change that is aimed at another run.
	if shown.Change.Kind == ops.Abort {
		pool += "/abort"
	}
	lock, err := e.lock(shown.Change.Cluster, pool)
	if err != nil {
		return "", err
	}
	r, err := e.prepare(ctx, shown)
	if err != nil {
		lock.release()
		return "", err
	}
	r.lock = lock
	e.runs.add(r.progress)
	e.runs.active.Go(r.run)
	return r.id, nil
}

func (e *Engine) refusal(p ops.Plan) error {
	if e.Access(p.Change.Cluster) == ReadOnly {
		return errs.Errorf(errs.Refused, "cluster %s is open read-only", p.Change.Cluster.Name).
			WithFix("Run it without --read-only; `akspool config` shows where the setting comes from.")
	}
	if blockers := p.Blockers(); len(blockers) > 0 {
		return errs.Errorf(errs.Refused, "the plan is blocked: %s", blockers[0].Message).WithFix("%s", blockers[0].Fix)
	}
	if len(p.Pending) > 0 {
		return errs.Errorf(errs.Refused, "the plan's checks have not finished")
	}
	return nil
}

// unconfirmed goes by the cluster's own name, which TypeToConfirm begins with, and so trusts nothing in the plan.
func (e *Engine) unconfirmed(p ops.Plan) error {
	cluster := p.Change.Cluster
	if named, _, _ := strings.Cut(p.Typed, "/"); e.Access(cluster) != Protected || strings.EqualFold(named, cluster.Name) {
		return nil
	}
	return errs.Errorf(errs.Refused, "cluster %s is protected, and the plan was not confirmed with its name", cluster.Name).WithFix("Nothing was written.")
}

// prepare plans again from a fresh read. It is that plan which runs, so a count that the autoscaler has moved
// is carried over.
func (e *Engine) prepare(ctx context.Context, shown ops.Plan) (*runner, error) {
	fresh, cluster, err := e.plan(ctx, shown.Change, nil)
	if err != nil {
		return nil, err
	}
	if plan.Differs(shown, fresh) {
		stale := errs.Errorf(errs.Refused, "pool %s has changed since the plan was made", shown.Change.Pool).
			WithFix("Nothing was written. Review the new plan.")
		stale.Cause = &ops.StalePlan{Fresh: fresh}
		return nil, stale
	}
	if err := e.refusal(fresh); err != nil {
		return nil, err
	}
	return newRunner(e, fresh, cluster), nil
}

func newID() string {
	var id [6]byte
	_, _ = rand.Read(id[:]) // documented never to fail
	return hex.EncodeToString(id[:])
}
