package run

import (
	"slices"

	"al.essio.dev/pkg/shellescape"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/rotate"
	"akspool/ops/txt"
)

// runSteps carries out a plan that is a fixed list of writes.
func (r *runner) runSteps() result {
	if slices.ContainsFunc(r.plan.Steps, func(s ops.Step) bool { return s.Kind == ops.AwaitNodes || s.Disrupts }) && !r.plan.Change.Drain.None {
		defer r.watchNodes()()
	}
	for i, step := range r.plan.Steps {
		r.enter(step, true)
		var err error
		if step.Kind == ops.AwaitNodes {
			err = r.awaitNodes(step)
		} else {
			err = r.writeStep(step, i == 0)
		}
		if err != nil {
			return r.stopped(err)
		}
	}
	if pool, _ := r.cluster.Pool(r.plan.Change.Pool); r.hadGPUs {
		if err := r.awaitGPUs(pool, rotate.DefaultTimeout); err != nil {
			return r.stopped(err)
		}
	}
	return result{state: ops.RunDone, outcome: r.describePool()}
}

// watchNodes connects if it can. These changes need Azure alone: Kubernetes only adds to their progress.
func (r *runner) watchNodes() (release func()) {
	kube, release, err := r.opts.Connections.Open(r.ctx, r.cluster)
	if err != nil {
		r.logf(ops.EventWarning, "nodes will not be shown: %s", errs.From(err).Error())
		return func() {}
	}
	r.kube = kube
	return release
}

// writeStep sends a step and follows it. The first step uses the read that its plan was made from.
func (r *runner) writeStep(step ops.Step, first bool) error {
	if !first {
		if err := r.readPools(); err != nil {
			return err
		}
	}
	status, err := r.sendWithRetry(step)
	if err != nil {
		return err
	}
	if err := r.readPools(); err != nil {
		return err
	}
	failed := failure(status)
	switch {
	case failed == nil:
		if nodes, _, _ := r.nodes(step.Pool); step.Disrupts && r.plan.To.Count < r.plan.From.Count && ops.UsageOf(nodes).Ready > r.plan.To.Count {
			r.awaitMachines(step.Pool)
		}
		return nil
	case status.State == ops.Failed && step.Twice:
		step.Twice = false
		return r.writeStep(step, true)
	case status.State == ops.Failed:
		r.awaitMachines(step.Pool)
	}
	return failed
}

// stopped is the result of a list of steps that did not reach its end.
func (r *runner) stopped(cause error) result {
	err := *r.explain(cause)
	pool, exists := r.cluster.Pool(r.plan.Change.Pool)
	switch {
	case err.Kind == errs.Paused && !r.wrote:
		return result{state: ops.RunFailed, err: errs.Errorf(errs.Refused, "stopped before anything was written")}
	case err.Kind == errs.Paused && r.lastRefusal != nil:
		return result{state: ops.RunFailed, err: errs.Errorf(errs.Remote, "stopped while Azure was rejecting the change: %s", r.lastRefusal.Message).
			WithFix("`akspool pools` shows the pool's current state.")}
	case err.Kind == errs.Paused:
		return result{state: ops.RunPaused, err: errs.Errorf(errs.Paused, "no longer following the change, which continues in Azure").
			WithFix("`akspool pools` shows how it ends.")}
	case exists && pool.State.Busy() && (err.Kind == errs.SignIn || err.Kind == errs.Transient):
		err.Message += "; Azure may still be working on the change"
	case exists && pool.State.Broken() && err.Kind == errs.Remote:
		err.Message = r.describePool() + ". " + err.Message
		if text := err.Code + " " + err.Message; ops.QuotaError.MatchString(text) || ops.CapacityError.MatchString(text) {
			why := shellescape.QuoteCommand([]string{"akspool", "why", r.cluster.ID.Short(), pool.Name})
			err.Fix = txt.Sentences(err.Fix, "`"+why+"` offers sizes that have quota.")
		}
		return result{state: ops.RunFailed, err: &err, offers: r.brokenPoolOptions()}
	}
	return result{state: ops.RunFailed, err: &err}
}

// brokenPoolOptions returns the offers for a pool that is Failed or Canceled.
func (r *runner) brokenPoolOptions() []ops.Offer {
	if r.plan.Upgrades() {
		offers := []ops.Offer{r.offer(ops.Reconcile, "Finish it, once the cause is fixed")}
		if back := r.plan.WayBack; back != nil && back.Change.Kind == ops.RollbackUpgrade {
			offers = append(offers, *back)
		}
		return offers
	}
	return []ops.Offer{r.offer(ops.Settle, "Settle at the node count that it reached"), r.offer(ops.Reconcile, "Try again")}
}
