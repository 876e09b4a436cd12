package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/rotate"
	"akspool/ops/txt"
)

// retryLimit is how long throttling, server errors and a broken network are ridden out before a run stops.
const retryLimit = 10 * time.Minute

// runner carries out one plan.
type runner struct {
	*progress
	engine *Engine
	plan   ops.Plan
	lock   poolLock
	// ctx ends when the run has to stop. A runner is one call, run, so it is not passed to every method.
	ctx context.Context
	// held ends when the Lease is lost. It is nil without one.
	held context.Context

	cluster ops.Cluster
	readAt  time.Time
	fresh   freshness
	kube    Kube           // nil unless the run has connected
	memory  *rotate.Memory // nil unless the run drains
	wrote   bool           // a write may have arrived
	// lastRefusal is Azure's answer to a write that is waiting for another try.
	lastRefusal *errs.Error
}

func newRunner(e *Engine, plan ops.Plan, cluster ops.Cluster) *runner {
	ctx, cancel := context.WithCancelCause(context.Background())
	return &runner{progress: newProgress(plan, cancel, e.publish), engine: e, plan: plan, ctx: ctx,
		cluster: cluster, readAt: time.Now(), fresh: freshness{began: cluster.ReadAt}}
}

func (r *runner) run() {
	defer r.cancel(nil)
	r.record(r.snapshot())
	var ending result
	switch {
	case len(r.plan.Steps) == 0:
		ending = result{state: ops.RunDone, outcome: "nothing to do"}
	case r.plan.Intent != nil:
		ending = r.runIntent()
	case len(r.plan.Change.Nodes) > 0 && (r.plan.Change.DrainFirst || r.plan.Change.Replace):
		ending = r.runResizing()
	case len(r.plan.Change.Nodes) > 0:
		ending = r.runNodes()
	default:
		ending = r.runSteps()
	}
	// Whoever hears of the end may read the history or start the next run at once.
	final := r.snapshot()
	ending.applyTo(&final)
	r.record(final)
	r.lock.release()
	r.end(ending)
}

func (r *runner) record(run ops.Run) {
	r.engine.opts.Log.Info("run", "id", run.ID, "title", run.Plan.Title, "state", run.State, "outcome", run.Outcome)
	if err := history(r.engine.opts.StateDir).append(run); err != nil {
		r.logf(ops.EventWarning, "the history could not be written: %v", err)
	}
}

// poll is how often a gate is rechecked and a refused request repeated.
func (r *runner) poll() time.Duration { return cmp.Or(r.engine.opts.Poll, 5*time.Second) }

// sleep ends early when wake closes, and fails when the run has to stop.
func (r *runner) sleep(d time.Duration, wake <-chan struct{}) error {
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-r.ctx.Done():
	case <-timer.C:
	case <-wake:
	}
	return context.Cause(r.ctx)
}

// backOff waits before the next try at something that has been failing since the given time. It returns the
// failure if another try cannot help or would come too late.
func (r *runner) backOff(err error, since time.Time, kinds ...errs.Kind) error {
	if stop := context.Cause(r.ctx); stop != nil {
		return stop
	}
	failure := errs.From(err)
	left := retryLimit - time.Since(since)
	switch {
	case failure.Kind != errs.Transient && !slices.Contains(kinds, failure.Kind):
		return err
	case failure.RetryAfter > max(left, 0):
		return failure.WithFix("The server asks for a wait that would pass akspool's limit of %s. Try again in %s, after %s.",
			txt.Brief(retryLimit), txt.Brief(failure.RetryAfter), time.Now().Add(failure.RetryAfter).Format(time.TimeOnly))
	case left <= 0:
		return err
	}
	wait := min(max(failure.RetryAfter, r.poll(), time.Since(since)/4), left)
	r.waiting(ops.Waiting{For: "another try in " + txt.Brief(max(wait, time.Second)) + ", as " + failure.Message, Since: since, Until: since.Add(retryLimit)})
	return r.sleep(wait, nil)
}

// retryRead repeats a read through an outage.
func retryRead[T any](r *runner, read func() (T, error)) (T, error) {
	var since time.Time
	for {
		value, err := read()
		if err == nil {
			if !since.IsZero() {
				r.waiting(ops.Waiting{})
			}
			return value, nil
		}
		since = cmp.Or(since, time.Now())
		if err = r.backOff(err, since); err != nil {
			return value, err
		}
	}
}

// readCluster costs one request, and none of the subscription's shared allowance.
func (r *runner) readCluster() error {
	cluster, err := retryRead(r, func() (ops.Cluster, error) { return r.engine.opts.Azure.Cluster(r.ctx, r.cluster.ID) })
	if err != nil {
		return err
	}
	if cluster.Partial { // a pool that is left out would pass for deleted
		return r.readPools()
	}
	cluster.SubscriptionName = r.cluster.SubscriptionName
	r.observe(cluster)
	r.fresh.began = time.Time{}
	return nil
}

// refresh rereads the cluster if what is known of it is more than a poll old.
func (r *runner) refresh() error {
	if time.Since(r.readAt) < r.poll() {
		return nil
	}
	return r.readCluster()
}

// readPools reads the pool resources, on which a write or a verdict can rest.
func (r *runner) readPools() error {
	var began time.Time
	pools, err := retryRead(r, func() ([]ops.Pool, error) {
		began = time.Now()
		return r.engine.opts.Azure.Pools(r.ctx, r.cluster.ID)
	})
	if err == nil {
		cluster := r.cluster
		cluster.Pools, cluster.ReadAt, r.fresh.began = pools, began, began
		r.observe(cluster)
	}
	return err
}

func (r *runner) observe(cluster ops.Cluster) {
	r.cluster, r.readAt = cluster, time.Now()
	r.engine.touched(cluster)
}

func (r *runner) connect() (release func(), err error) {
	r.kube, err = retryRead(r, func() (kube Kube, err error) {
		kube, release, err = r.engine.connect(r.ctx, r.cluster)
		return kube, err
	})
	return release, err
}

// view is the complete state of Kubernetes, and a channel that closes when it changes.
func (r *runner) view() (*ops.Kube, <-chan struct{}, error) {
	for since := time.Now(); ; {
		reading, changed := r.kube.View()
		var err error
		switch {
		case reading.Known() && reading.Value.Complete:
			return reading.Value, changed, nil
		case reading.Err != nil:
			err = r.backOff(reading.Err, since)
		case time.Since(since) > retryLimit:
			err = errs.Errorf(errs.Transient, "the cluster's pods have not loaded in %s", txt.Brief(retryLimit))
		default:
			err = r.sleep(r.poll(), changed)
		}
		if err != nil {
			return nil, nil, err
		}
	}
}

// explain turns the reason that a run stopped into a sentence.
func (r *runner) explain(err error) *errs.Error {
	if stop := context.Cause(r.ctx); stop != nil {
		err = stop
	}
	if errors.Is(err, errPaused) {
		return errs.Errorf(errs.Paused, "paused on request")
	}
	return errs.From(err)
}

// offer is a change to the same pool as this run's.
func (r *runner) offer(kind ops.ChangeKind, format string, args ...any) ops.Offer {
	return ops.Offer{Label: fmt.Sprintf(format, args...), Change: ops.Change{Kind: kind, Cluster: r.cluster.ID, Pool: r.plan.Change.Pool}}
}
