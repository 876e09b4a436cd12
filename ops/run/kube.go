package run

import (
	"context"
	"errors"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/rotate"
)

// parallelWrites keeps a big pool's cordon short without flooding its API server. Each write spends most of its
// time waiting for the view that shows it, so more at once also means fewer views.
const parallelWrites = 32

func writeInParallel[T any](l *loop, items []T, write func(context.Context, T) error) error {
	l.wrote = true
	var group errgroup.Group
	group.SetLimit(parallelWrites)
	for _, item := range items {
		group.Go(func() (err error) {
			defer errs.Recover(l.opts.Log, &err)
			if stop := context.Cause(l.ctx); stop != nil {
				return stop
			}
			ctx, cancel := l.writeContext()
			defer cancel()
			return write(ctx, item)
		})
	}
	return group.Wait()
}

func (l *loop) changeNodes(changes []ops.NodeChange) error {
	l.waiting(ops.Waiting{})
	var remembering sync.Mutex
	fixed := l.seen.FixedLabels
	return writeInParallel(l, changes, func(ctx context.Context, change ops.NodeChange) error {
		asked := change
		if fixed {
			change = change.KeepingLabels()
		}
		err := l.kube.ChangeNode(ctx, change)
		remembering.Lock()
		defer remembering.Unlock()
		switch {
		case errors.Is(err, ops.ErrAdmission) && change.EditsLabels():
			l.fixLabels(err)
			return nil // the next decision repeats the change without them
		case err != nil:
			return err
		case change.Excluded && !asked.Excluded:
			l.logf(ops.EventWarning, "node %s stays out of the load balancer until someone removes its label %s", change.Node.Name, ops.ExcludeLabel)
		}
		l.seen.Memory.Changed(change)
		return nil
	})
}

func (l *loop) fixLabels(denial error) {
	if !l.seen.FixedLabels {
		l.seen.FixedLabels = true
		l.logf(ops.EventWarning, "the cluster denies changes to the labels and taints of nodes, so akspool continues without them, "+
			"and nodes stay in the load balancer until they are deleted: %s", errs.From(denial).Message)
	}
}

// evict does not fail when a budget refuses an eviction. It records the refusal, and later decisions retry.
func (l *loop) evict(d rotate.Decision) error {
	var remembering sync.Mutex
	return writeInParallel(l, d.Pods, func(ctx context.Context, pod *ops.Pod) error {
		err, verb := l.kube.Evict(ctx, pod), "evicted"
		if d.Bypass && errs.Is(err, errs.BudgetDenied) {
			err, verb = l.kube.DeletePod(ctx, pod), "bypassed its budget and deleted"
		}
		remembering.Lock()
		defer remembering.Unlock()
		switch {
		case errs.Is(err, errs.BudgetDenied):
			l.seen.Memory.Refused(pod, errs.From(err).Message, time.Now(), l.poll())
		case err != nil:
			return err
		default:
			l.seen.Memory.Evicted(pod)
			l.waiting(ops.Waiting{})
			l.logf(ops.EventProgress, "%s pod %s from %s", verb, pod, pod.Node)
		}
		return nil
	})
}

// showNodes keeps the nodes on screen live while Azure is being followed.
func (r *runner) showNodes() {
	if r.kube == nil {
		return
	}
	if reading, _ := r.kube.View(); reading.Known() && reading.Value.Complete {
		r.update(func(run *ops.Run) { run.Kube = reading.Value })
		if r.memory != nil {
			r.memory.Watch(reading.Value, time.Now())
		}
	}
}
