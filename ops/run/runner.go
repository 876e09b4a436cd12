package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"al.essio.dev/pkg/shellescape"

	"akspool/ops"
	"akspool/ops/connect"
	"akspool/ops/errs"
	"akspool/ops/journal"
	"akspool/ops/props"
	"akspool/ops/rotate"
	"akspool/ops/txt"
)

// retryLimit is how long a run retries after throttling, server errors and network failures before it stops.
const retryLimit = 10 * time.Minute

// runner carries out one plan.
type runner struct {
	*progress
	opts *Options
	plan ops.Plan
	lock poolLock
	// ctx ends when the run has to stop. A runner is one call, run, so it is not passed to every method.
	ctx context.Context
	// held ends when the Lease is lost. It is nil without one.
	held context.Context

	cluster ops.Cluster
	readAt  time.Time
	fresh   freshness
	kube    connect.Kube   // nil unless the run has connected
	memory  *rotate.Memory // nil unless the run drains
	wrote   bool           // a write may have arrived
	hadGPUs bool           // a node of the pool has offered a GPU during an upgrade
	// leftToAzure is set once Azure has accepted the last write of a change that is not waited for.
	leftToAzure bool
	// lastRefusal is Azure's answer to a write that is waiting for another try.
	lastRefusal *errs.Error
}

func newRunner(opts *Options, plan ops.Plan, cluster ops.Cluster, lock poolLock) *runner {
	ctx, cancel := context.WithCancelCause(context.Background())
	return &runner{progress: newProgress(plan, cancel, opts.Changed), opts: opts, plan: plan, lock: lock, ctx: ctx,
		cluster: cluster, readAt: time.Now(), fresh: freshness{began: cluster.ReadAt}}
}

func (r *runner) run() {
	defer r.cancel(nil)
	r.record(r.snapshot(), "")
	ending, bug := r.carryOut()
	if bug != nil {
		ending = r.afterBug(bug)
	} else if r.leftToAzure {
		wait := fmt.Sprintf("akspool wait %s %s", shellescape.Quote(r.cluster.ID.Short()), r.plan.Change.Pool)
		if r.plan.To == nil {
			wait += " --deleted"
		}
		ending = result{state: ops.RunDone, outcome: r.withWorseImpact("the change continues in Azure, and `" + wait + "` waits for its end")}
	}
	// A caller may read the history or start the next run as soon as it sees the end, so report that last.
	final := r.snapshot()
	ending.applyTo(&final)
	r.record(final, r.resultingPool())
	r.lock.release()
	r.end(ending)
}

func (r *runner) carryOut() (_ result, bug error) {
	defer errs.Recover(r.opts.Log, &bug)
	switch change := r.plan.Change; {
	case len(r.plan.Steps) == 0:
		return result{state: ops.RunDone, outcome: journal.NothingToDo}, nil
	case change.Snapshot != "":
		return r.runSnapshot(r.plan.Steps[0]), nil
	case r.plan.Intent != nil:
		return r.runIntent(), nil
	case len(change.Nodes) > 0 && (change.DrainFirst || change.Replace):
		return r.runResizing(), nil
	case len(change.Nodes) > 0:
		return r.runNodes(), nil
	}
	return r.runSteps(), nil
}

// afterBug is the result of a run that panicked outside a loop. A loop recovers from its own panics.
func (r *runner) afterBug(bug error) result {
	again := ops.Offer{Label: "Continue", Change: r.plan.Change}
	again.Change.Accept = r.plan.NamedConsents()
	if r.plan.Intent != nil {
		again = r.offer(ops.Resume, "Resume")
	}
	err := errs.From(bug)
	err.Kind, err.Fix = errs.Paused, txt.Sentences(err.Fix, "Azure may still be working on the last step.", again.Label+" with: "+again.Change.Command())
	return result{state: ops.RunPaused, err: err, offers: []ops.Offer{again}}
}

// resultingPool is the pool as it was last read, under the name that the plan gives it at the end if that exists yet.
func (r *runner) resultingPool() props.Spec {
	pool, _ := r.cluster.Pool(r.plan.Change.Pool)
	if r.plan.To == nil {
		return pool.Spec
	}
	renamed, _ := r.cluster.Pool(r.plan.To.Name)
	return cmp.Or(renamed.Spec, pool.Spec)
}

func (r *runner) record(run ops.Run, after props.Spec) {
	r.opts.Log.Info("run", "id", run.ID, "title", run.Plan.Title, "state", run.State, "outcome", run.Outcome)
	if err := journal.Journal(r.opts.StateDir).Append(run, after); err != nil {
		r.logf(ops.EventWarning, "the history could not be written: %v", err)
	}
}

// poll is how often a gate is rechecked and a refused request repeated.
func (r *runner) poll() time.Duration { return cmp.Or(r.opts.Poll, 5*time.Second) }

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
		return failure.WithFix("The server asks for a wait that would exceed akspool's limit of %s. Try again in %s, after %s.",
			txt.Brief(retryLimit), txt.Brief(failure.RetryAfter), time.Now().Add(failure.RetryAfter).Format(time.TimeOnly))
	case left <= 0:
		return err
	}
	wait := min(max(failure.RetryAfter, r.poll(), time.Since(since)/4), left)
	r.waiting(ops.Waiting{For: "a retry in " + txt.Brief(max(wait, time.Second)) + ", because " + failure.Message, Since: since, Until: since.Add(retryLimit)})
	return r.sleep(wait, nil)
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
