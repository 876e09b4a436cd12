package run

import (
	"cmp"
	"context"
	"errors"
	"time"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/once"
	"akspool/ops/pace"
	"akspool/ops/rotate"
	"akspool/ops/txt"
)

// sendTimeout limits a write. A pause does not cancel a write, because the operator should know whether it arrived.
const sendTimeout = 2 * time.Minute

// writeContext is the context for one write. Losing the Lease still ends it.
func (r *runner) writeContext() (context.Context, context.CancelFunc) {
	late := &errs.Error{Kind: errs.Transient, Message: "a write was not answered in time", Cause: context.DeadlineExceeded}
	return context.WithTimeoutCause(once.Provided(cmp.Or(r.held, context.Background()), r.checkWatch), sendTimeout, late)
}

// checkWatch prevents a write to Kubernetes if the Lease has expired or the watch has failed since it was decided.
func (r *runner) checkWatch() error {
	if r.kube != nil {
		if reading, _ := r.kube.View(); reading.Err != nil {
			return reading.Err
		}
	}
	return nil
}

// send makes a step's request once, based on the pool as it was last read. If that read is too old when the request is about
// to be sent, it sends nothing and fails with Conflict.
func (r *runner) send(step ops.Step) (ops.AzureOperation, error) {
	if stop := context.Cause(r.ctx); stop != nil {
		return nil, stop
	}
	pool, exists := r.cluster.Pool(step.Pool)
	if !exists && step.Kind != ops.CreatePool {
		return nil, errs.Errorf(errs.NotFound, "pool %s no longer exists", step.Pool)
	}
	ctx, cancel := r.writeContext()
	defer cancel()
	op, err := r.request(once.Provided(ctx, r.fresh.check), step, pool)
	r.wrote = r.wrote || !errors.Is(err, errOldRead)
	return op, err
}

func (r *runner) request(ctx context.Context, step ops.Step, pool ops.Pool) (ops.AzureOperation, error) {
	azure := r.opts.Azure
	switch step.Kind {
	case ops.CreatePool:
		return azure.CreatePool(ctx, ops.NewPool(r.cluster.ID, step.Pool, step.Spec))
	case ops.UpdatePool:
		return azure.UpdatePool(ctx, pool, step.Edits...)
	case ops.DeletePool:
		if in := r.plan.Intent; in != nil && in.Drain.IgnoreBudgets {
			return azure.DeletePoolIgnoringBudgets(ctx, pool)
		}
		return azure.DeletePool(ctx, pool)
	case ops.DeleteMachines:
		return azure.DeleteMachines(ctx, pool, step.Nodes)
	case ops.AbortOperation:
		return azure.Abort(ctx, pool)
	case ops.UpgradeImage:
		return azure.UpgradeImage(ctx, pool, step.Resource)
	default:
		return nil, errs.Errorf(errs.Invalid, "%s is not a write to Azure", step.Kind)
	}
}

// pollDelay starts short, for the many operations that take seconds, and grows, as all of a subscription's
// operations share two status requests a second.
// https://learn.microsoft.com/azure/aks/quotas-skus-regions#throttling-limits-on-aks-resource-provider-apis
func (r *runner) pollDelay(began time.Time) time.Duration {
	return cmp.Or(r.opts.Poll, min(max(time.Since(began)/16, 2*time.Second), 10*time.Second))
}

// awaitPoll sets a time limit only for an intent, which can be resumed. A large pool's upgrade can take days.
func (r *runner) awaitPoll(step ops.Step, began time.Time, retryAfter time.Duration) error {
	if r.plan.Intent != nil && time.Since(began) >= rotate.AzureTimeout {
		return errs.Errorf(errs.Remote, "waited %s for Azure's operation on pool %s", txt.Brief(rotate.AzureTimeout), step.Pool).
			WithFix("Let that operation end, or abort it.")
	}
	return r.sleep(cmp.Or(min(retryAfter, retryLimit), r.pollDelay(began)), nil)
}

// follow streams an operation's status to its end. An error means that it could not be followed, not that it failed.
func (r *runner) follow(step ops.Step, op ops.AzureOperation) (ops.OperationStatus, error) {
	r.waiting(ops.Waiting{})
	// The list shows the pool as busy at once, not at its next refresh.
	if err := r.readCluster(); err != nil {
		return ops.OperationStatus{}, err
	}
	if r.plan.Change.NoWait && step.Key == r.plan.Steps[len(r.plan.Steps)-1].Key {
		r.leftToAzure = true
		return ops.OperationStatus{}, errs.Errorf(errs.Paused, "the change continues in Azure")
	}
	for began := time.Now(); ; {
		status, err := retryRead(r, func() (ops.OperationStatus, error) {
			if err := r.opts.Limits.Wait(r.ctx, r.cluster.ID, pace.Requests{Status: 1, ARM: 1}); err != nil {
				return ops.OperationStatus{}, err
			}
			return op.Poll(r.ctx)
		})
		if errs.Is(err, errs.NotFound) || errs.Is(err, errs.Forbidden) {
			return r.followPool(step) // the status URL has expired, or the login may not read it
		}
		if err != nil || !status.State.Busy() && status.State != "" {
			return status, err
		}
		r.reportStatus(step, string(status.State))
		if err := r.awaitPoll(step, began, status.RetryAfter); err != nil {
			return status, err
		}
	}
}

// followPool follows an operation by the state of its pool.
func (r *runner) followPool(step ops.Step) (ops.OperationStatus, error) {
	for began := time.Now(); ; {
		if err := r.readCluster(); err != nil {
			return ops.OperationStatus{}, err
		}
		pool, exists := r.cluster.Pool(step.Pool)
		switch {
		case !exists && step.Kind == ops.DeletePool:
			return ops.OperationStatus{State: ops.Succeeded}, nil
		case !exists:
			return ops.OperationStatus{State: ops.Canceled, Err: errs.Errorf(errs.Remote, "pool %s was deleted meanwhile", step.Pool)}, nil
		case pool.State.Broken() && step.Kind != ops.AbortOperation:
			return ops.OperationStatus{State: pool.State, Err: cmp.Or(pool.LastError(), errs.Errorf(errs.Remote, "pool %s is %s", pool.Name, pool.State))}, nil
		case !pool.State.Busy():
			return ops.OperationStatus{State: ops.Succeeded}, nil
		}
		r.reportStatus(step, string(pool.State))
		if err := r.awaitPoll(step, began, 0); err != nil {
			return ops.OperationStatus{}, err
		}
	}
}

// failure is why an operation did not succeed, or nil.
func failure(status ops.OperationStatus) *errs.Error {
	if !status.State.Broken() {
		return nil
	}
	err := *cmp.Or(status.Err, errs.Errorf(errs.Remote, "the operation ended as %s", status.State))
	err.Kind = errs.Remote
	if status.State == ops.Canceled {
		err.Message = "the operation was canceled before it finished: " + err.Message
	}
	return &err
}
