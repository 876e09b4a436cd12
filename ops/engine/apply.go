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
	return e.startRun(a, func() (ops.Plan, ops.Cluster, error) {
		fresh, cluster, err := e.plan(ctx, a.Shown.Change, planning{})
		if err == nil {
			err = cmp.Or(a.Covers(fresh), checkApplicable(fresh, fresh.Pending))
		}
		return fresh, cluster, err
	})
}

// startRun is the only way to a run. It calls planAgain with the pool's lock held.
func (e *Engine) startRun(a approval.Approval, planAgain func() (ops.Plan, ops.Cluster, error)) (string, error) {
	if a.Version != approval.Version {
		return "", errs.Errorf(errs.Refused, "the approval has version %d, and this akspool reads version %d", a.Version, approval.Version).WithFix("Plan the change again.")
	}
	change := a.Shown.Change
	if err := cmp.Or(e.checkAccess(change.Cluster, a.TypedName), checkApplicable(a.Shown, a.Unchecked)); err != nil {
		return "", err
	}
	lock := strings.ToLower(change.Pool)
	if a.Shown.Has(ops.AbortOperation) {
		lock += "/abort" // it must run beside the run that holds the pool's lock
	}
	return e.runs.Start(change.Cluster, lock, planAgain)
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

// Pause asks a run to stop at a safe step. An operation that Azure has accepted continues in Azure.
func (e *Engine) Pause(id string) { e.runs.Pause(id) }

func (e *Engine) Runs() []ops.Run { return e.runs.List() }

// History reads the local history, newest first.
func (e *Engine) History(q journal.Query) ([]journal.Record, error) {
	return journal.Journal(e.opts.StateDir).Read(q)
}

// Access is what the operator may do to a cluster.
type Access int

const (
	Writable Access = iota
	Protected
	ReadOnly
)

// Access applies --read-only and the configured patterns.
func (e *Engine) Access(id ops.ClusterID) Access {
	switch {
	case e.opts.ReadOnly || id.Matches(e.opts.ReadOnlyClusters):
		return ReadOnly
	case id.Matches(e.opts.ProtectedClusters):
		return Protected
	}
	return Writable
}

// checkAccess compares the typed name with the cluster's own name. It does not trust the plan's TypeToConfirm.
func (e *Engine) checkAccess(id ops.ClusterID, typedName string) error {
	switch typedCluster, _, _ := strings.Cut(typedName, "/"); {
	case e.Access(id) == ReadOnly:
		return errs.Errorf(errs.Refused, "cluster %s is read-only", id.Name).
			WithFix("The cause is --read-only, or clusters.readOnly in the configuration. `akspool config` shows which.")
	case e.Access(id) == Protected && !strings.EqualFold(typedCluster, id.Name):
		return errs.Errorf(errs.Refused, "cluster %s is protected, and the plan was not confirmed with its name", id.Name).WithFix("Nothing was written.")
	}
	return nil
}
