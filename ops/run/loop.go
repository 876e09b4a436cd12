package run

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/facts"
	"akspool/ops/rotate"
	"akspool/ops/txt"
)

// loop reads the state, asks package rotate for the next safe action and performs it, until the run ends or is blocked.
type loop struct {
	*runner
	next   func(rotate.Observed) rotate.Decision
	intent *ops.Intent // nil for a change to named nodes

	seen    rotate.Observed
	changed <-chan struct{} // closes when Kubernetes has changed since seen
	// confirmed means that the pools were read for this very decision.
	confirmed bool

	clock        stopwatch
	repeats      repeats
	failingSince time.Time // when the writes began to fail
	// failed is the error of the last write, if its operation failed. The next decision shows whether that matters.
	failed    *errs.Error
	failedKey string
	needs     ops.Consents // the consents that the blocking decision needs
	// refusedPool is Azure's answer if it has refused to create a pool, and withdrawn means that the claim was then undone.
	refusedPool error
	withdrawn   bool
}

func (l *loop) runToEnd() error {
	for {
		d, err := l.decide()
		if err != nil {
			return err
		}
		if d.Verb == rotate.Done {
			return nil
		}
		if err := l.reasonToStop(d); err != nil {
			return err
		}
		if err := l.act(d); err != nil {
			return err
		}
	}
}

// decide confirms, by a fresh read of the pools, every decision that writes to Azure or ends the run.
func (l *loop) decide() (rotate.Decision, error) {
	l.seen.Proof = nil
	if err := cmp.Or(context.Cause(l.ctx), l.refresh()); err != nil {
		return rotate.Decision{}, err
	}
	for {
		var err error
		if l.kube != nil {
			asked := time.Now()
			if l.seen.Kube, l.changed, err = l.view(); err != nil {
				return rotate.Decision{}, err
			}
			if time.Since(asked) > freshRead {
				l.confirmed, l.seen.Proof = false, nil
			}
		}
		l.seen.Now, l.seen.Cluster = time.Now(), l.cluster
		d := l.next(l.seen)
		switch {
		case d.Verb == rotate.Verify:
			err = l.prove(d.Step.Pool)
		case !l.confirmed && (d.Verb == rotate.Write || d.Verb == rotate.Done || d.Verb == rotate.Blocked):
			err, l.confirmed = l.readPools(), true
		default:
			l.confirmed = false
			l.show(d)
			return d, nil
		}
		if err != nil {
			return d, err
		}
	}
}

func (l *loop) prove(pool string) error {
	if err := l.readPoolsBefore(3); err != nil { // two pages of machines, and the deletion
		return err
	}
	var proof rotate.Proof
	var err error
	proof.Machines, err = retryRead(l.runner, func() ([]ops.Machine, error) {
		return l.opts.Azure.Machines(l.ctx, facts.Request{Cluster: l.cluster, Key: pool})
	})
	if err == nil && l.kube != nil {
		proof.Nodes, err = retryRead(l.runner, func() ([]*ops.Node, error) { return l.kube.ReadNodes(l.ctx, pool) })
	}
	l.seen.Proof, l.confirmed = &proof, true
	return err
}

func (l *loop) show(d rotate.Decision) {
	l.update(func(run *ops.Run) {
		run.Kube = l.seen.Kube
		if d.From != "" {
			run.From, run.To = d.From, d.To
		}
	})
}

// reasonToStop returns why the run must stop at this decision, or nil. A timeout pauses the run and never forces a step.
func (l *loop) reasonToStop(d rotate.Decision) error {
	l.clock.enter(d.Stage)
	switch {
	case l.failed != nil && (d.Verb == rotate.Blocked || d.Verb == rotate.Write && d.Step.Key == l.failedKey):
		return l.failed
	case d.Verb == rotate.Blocked:
		l.needs = d.Needs
		return errs.Errorf(errs.Remote, "%s", d.Reason).WithFix("%s", d.Remedy).Because(d.Cause)
	case d.Timeout > 0 && time.Since(l.clock.since) >= d.Timeout:
		l.needs = d.Needs
		return errs.Errorf(errs.Remote, "waited %s for %s", txt.Brief(d.Timeout), d.Reason).WithFix("%s", d.Remedy)
	case l.failed != nil && d.Verb != rotate.Wait:
		l.logf(ops.EventWarning, "the write took effect, although its operation failed: %s", l.failed.Summary())
		l.failed = nil
	}
	return nil
}

func (l *loop) act(d rotate.Decision) error {
	l.enter(d.Step, d.Verb != rotate.Wait)
	if d.Total > 0 && d.Step.Kind == ops.EvictPods {
		l.report(fmt.Sprintf("%d of %s drained", d.Finished, txt.Plural(d.Total, "node")), d.Finished, d.Total)
	}
	if d.Warning != "" {
		l.logf(ops.EventWarning, "%s", d.Warning)
	}
	var err error
	switch d.Verb {
	case rotate.Write:
		err = l.write(d)
	case rotate.ChangeNodes:
		err = l.changeNodes(d.Changes)
	case rotate.Evict:
		err = l.evict(d)
	default:
		if !d.Until.IsZero() {
			clear(l.clock.spent) // the brief waits of a long soak do not add up
		}
		return l.wait(d, d.Reason, l.changed)
	}
	if err == nil {
		l.failingSince = time.Time{}
		return l.repeats.note(d, l.seen.Kube)
	}
	// The next observation shows why the write failed, and whether it arrived anyway.
	if l.failingSince.IsZero() {
		if l.failingSince = time.Now(); errs.Is(err, errs.Conflict) {
			return nil
		}
	}
	return l.backOff(err, l.failingSince, errs.Conflict)
}

func (l *loop) wait(d rotate.Decision, reason string, wake <-chan struct{}) error {
	until := d.Until
	if d.Timeout > 0 {
		until = l.clock.since.Add(d.Timeout)
	}
	l.waiting(ops.Waiting{For: reason, Since: l.clock.since, Until: until})
	if until.IsZero() {
		return l.sleep(l.poll(), wake)
	}
	return l.sleep(min(l.poll(), time.Until(until)), wake)
}

func (l *loop) write(d rotate.Decision) error {
	if d.Last {
		l.seen.Phase = rotate.Finishing
	}
	sent := time.Now()
	op, err := l.send(d.Step)
	if pool, _ := l.cluster.Pool(d.Step.Pool); d.StoresIntent && (err == nil || mayHaveArrived(err)) {
		l.seen.Attempt = rotate.Attempt{Accepted: err == nil, Unheard: sent, ETag: pool.ETag}
	}
	if err != nil {
		if l.readAt = (time.Time{}); d.Step.Kind == ops.CreatePool && refusedOutright(err) {
			l.refusedPool = err
		}
		return err
	}
	if !d.Step.Bookkeeping {
		l.seen.Retry = false
	}
	if d.Step.NoReturn {
		l.update(func(run *ops.Run) { run.CanRollBack = false })
	}
	status, err := l.follow(d.Step, op)
	if err == nil {
		err = l.readPools()
	}
	if err != nil {
		return err
	}
	l.clock = stopwatch{}
	l.report("", 0, 0) // Azure's last status no longer holds
	l.confirmed, l.failed, l.failedKey = true, failure(status), d.Step.Key
	if d.Step.Kind == ops.CreatePool && status.State == ops.Failed {
		l.refusedPool = l.failed // the operation may have left no pool
	}
	if status.State == ops.Canceled {
		return l.failed // someone wants this to stop
	}
	return nil
}
