package run

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/facts"
	"akspool/ops/gather"
	"akspool/ops/props"
)

// sendWithRetry sends a step until Azure accepts it, and follows the operation. Each attempt is based on a new read, which
// also shows whether an earlier attempt arrived after all.
func (r *runner) sendWithRetry(step ops.Step) (ops.OperationStatus, error) {
	d := writeAttempts{runner: r, step: step}
	d.before, d.existed = r.cluster.Pool(step.Pool)
	var since time.Time
	for old := r.fresh.age() > freshRead; ; old = true { // a plan's checks can take long
		if old {
			if status, settled, err := d.checkOutcome(); settled || err != nil {
				return status, err
			}
		}
		op, refusal := d.try()
		switch {
		case refusal == nil:
			return r.follow(step, op)
		case step.Kind == ops.AbortOperation && errs.Is(refusal, errs.Conflict) && !errors.Is(refusal, errOldRead):
			return r.followPool(step) // it had ended already, and a second abort could hit another operation
		}
		since = cmp.Or(since, time.Now())
		if err := r.backOff(refusal, since, errs.Conflict); err != nil {
			r.lastRefusal = errs.From(refusal)
			return ops.OperationStatus{}, err
		}
	}
}

// writeAttempts is the state of the attempts to send one step.
type writeAttempts struct {
	*runner
	step           ops.Step
	before         ops.Pool
	existed        bool
	mayHaveArrived bool // a try may have arrived
}

func (d *writeAttempts) try() (ops.AzureOperation, error) {
	if pool, _ := d.cluster.Pool(d.step.Pool); d.step.NeedsEmptyPool && pool.Count > 0 {
		if err := d.proveEmpty(); err != nil {
			return nil, err
		}
	}
	op, err := d.send(d.step)
	d.mayHaveArrived = d.mayHaveArrived || mayHaveArrived(err)
	return op, err
}

// mayHaveArrived reports whether a write that failed may still have arrived.
func mayHaveArrived(err error) bool {
	return errs.Is(err, errs.Transient) && errs.From(err).RetryAfter == 0
}

// proveEmpty runs before a stop, which kills pods without evicting them. It has the run wait for terminating pods.
func (d *writeAttempts) proveEmpty() error {
	const anyway = "To stop it anyway, use --no-drain."
	if d.kube == nil {
		return errs.Errorf(errs.Refused, "Kubernetes cannot be read, so it is not known which pods stopping %s would kill", d.step.Pool).WithFix(anyway)
	}
	nodes, err := d.kube.ReadNodes(d.ctx, d.step.Pool)
	for _, n := range nodes {
		for _, p := range n.Pods {
			switch {
			case p.Moves() && p.Terminating:
				err = errs.Errorf(errs.Conflict, "pod %s is still terminating on node %s", p, n.Name).WithFix("Wait for it to terminate. " + anyway)
			case p.Moves():
				return errs.Errorf(errs.Refused, "pool %s was not stopped, because that would kill pod %s on node %s", d.step.Pool, p, n.Name).
					WithFix("Drain its nodes, then stop it. " + anyway)
			}
		}
	}
	return err
}

// checkOutcome reads the pool. settled is false only if the pool is as the plan saw it, so that the write can be retried.
func (d *writeAttempts) checkOutcome() (status ops.OperationStatus, settled bool, err error) {
	if err := d.readPools(); err != nil {
		return status, false, err
	}
	now, exists := d.cluster.Pool(d.step.Pool)
	moved := now.State != d.before.State
	// The image changes only at the end of an upgrade, so until then any running operation may be this one.
	mayShow := d.step.Kind == ops.UpgradeImage && moved && (d.mayHaveArrived || sameSettings(d.before, now))
	switch {
	case exists && (mayShow || d.writeIsVisible(now)):
	case exists != d.existed || moved && now.State.Busy() || !sameSettings(d.before, now):
		return status, true, d.changedByOthersError()
	default:
		return status, false, nil
	}
	d.waiting(ops.Waiting{})
	if status, err = d.followPool(d.step); err != nil || status.State.Broken() {
		return status, true, err
	}
	if err = d.readPools(); err != nil {
		return status, true, err
	}
	if now, exists = d.cluster.Pool(d.step.Pool); !exists || !d.writeIsVisible(now) {
		err = d.changedByOthersError()
	}
	return status, true, err
}

func (d *writeAttempts) changedByOthersError() error {
	if d.mayHaveArrived {
		return errs.Errorf(errs.Remote, "someone else changed pool %s meanwhile, and it does not show this change", d.step.Pool).WithFix("Plan it again.")
	}
	return errs.Errorf(errs.Refused, "someone else changed pool %s first, so this change was not made", d.step.Pool).WithFix("Plan it again.")
}

// writeIsVisible reports whether the pool has all that the step asks for, or has taken it as its target.
func (d *writeAttempts) writeIsVisible(now ops.Pool) bool {
	step, before := d.step, d.before
	switch {
	case step.Kind == ops.CreatePool:
		return created(now, step.Spec.Writable())
	case step.Kind == ops.AbortOperation:
		return !now.State.Busy() || now.State == "Canceling"
	case now.State.Broken() && before.State.Broken() && sameSettings(before, now):
		return false // it had already failed with these settings
	case step.Kind == ops.UpgradeImage:
		return d.hasWantedImage(now)
	case len(step.Edits) == 0:
		return sameSettings(before, now)
	}
	want := before.With(step.Edits...)
	counts := step.Edits.Has(props.Count) || step.Edits.Has(props.VMScale)
	return (!counts || now.Autoscaler.On == want.Autoscaler.On) &&
		!slices.ContainsFunc(props.Fields, func(f *props.Field) bool { return step.Edits.Has(f) && !f.Same(now.Spec, want.Spec) })
}

func (d *writeAttempts) hasWantedImage(now ops.Pool) bool {
	var wanted string
	if d.step.Resource == "" {
		wanted = gather.Read(d.ctx, d.opts.Facts, facts.Upgrades, facts.Request{Cluster: d.cluster, Key: now.Name}).Value.LatestImage
	} else if snapshot := gather.Read(d.ctx, d.opts.Facts, facts.PoolSnapshot, facts.Request{Cluster: d.cluster, Key: d.step.Resource}).Value; snapshot != nil {
		wanted = snapshot.Image
	}
	if wanted == "" {
		return now.NodeImage() != d.before.NodeImage()
	}
	return now.NodeImage() == wanted
}

// created allows for what others add: the autoscaler's count, a spot pool's label and taint, and a policy's tags.
func created(now ops.Pool, asked props.Spec) bool {
	return !slices.ContainsFunc(props.Fields, func(f *props.Field) bool {
		switch {
		case !asked.Has(f), f == props.Count && now.Autoscaler.On && asked.Bool(props.Autoscale):
			return false
		case f == props.Tags, now.Spot && (f == props.Labels || f == props.Taints):
			has := f.Items(now.Spec)
			return slices.ContainsFunc(f.Items(asked), func(item string) bool { return !slices.Contains(has, item) })
		}
		return !f.Same(now.Spec, asked)
	})
}

// sameSettings reports whether a conflict left the pool as the plan saw it.
func sameSettings(before, now ops.Pool) bool {
	settings := func(p ops.Pool) props.Spec {
		if p.Autoscaler.On {
			return p.Spec.Writable().With(props.Unset(props.Count))
		}
		return p.Spec.Writable()
	}
	return settings(before) == settings(now)
}
