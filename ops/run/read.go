package run

import (
	"cmp"
	"context"
	"errors"
	"time"

	"akspool/ops"
	"akspool/ops/connect"
	"akspool/ops/errs"
	"akspool/ops/pace"
	"akspool/ops/txt"
)

// retryRead retries a read that fails with a transient error.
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

// readCluster makes one request, which does not count against the subscription's shared rate limit.
func (r *runner) readCluster() error {
	cluster, err := retryRead(r, func() (ops.Cluster, error) { return r.opts.Azure.Cluster(r.ctx, r.cluster.ID) })
	if err != nil {
		return err
	}
	if cluster.Partial { // a missing pool would look deleted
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

// readPools reads the pool resources themselves, which is required before a write or a final decision.
func (r *runner) readPools() error { return r.readPoolsBefore(0) }

// readPoolsBefore also waits for the turn of the requests that follow it, since a wait between them would age the read.
func (r *runner) readPoolsBefore(requests int) error {
	if err := r.opts.Limits.Wait(r.ctx, r.cluster.ID, pace.Requests{AKS: 2 + requests, ARM: 2 + requests}); err != nil { // the last page is empty
		return cmp.Or(context.Cause(r.ctx), err)
	}
	var began time.Time
	pools, err := retryRead(r, func() ([]ops.Pool, error) {
		began = time.Now()
		return r.opts.Azure.Pools(r.ctx, r.cluster.ID)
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
	r.opts.Observed(cluster)
}

func (r *runner) connect() (release func(), err error) {
	r.kube, err = retryRead(r, func() (kube connect.Kube, err error) {
		kube, release, err = r.opts.Connections.Open(r.ctx, r.cluster)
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

const (
	// freshRead is the usual limit on the age of the read that a write is based on. An ETag is not enough, because it does
	// not change with the autoscaler's count or the pods.
	freshRead = 2 * time.Second
	// oldestRead is the limit for a slow Azure or a large proof.
	oldestRead = 2 * time.Minute
)

// errOldRead is the cause of a Conflict for which nothing was sent.
var errOldRead = errors.New("the read is too old")

// freshness prevents a write that is based on an old read.
type freshness struct {
	began     time.Time     // of the last read of the pools; zero if they have since been replaced by the cluster's copy
	allowance time.Duration // zero for freshRead
}

// age also uses the wall clock, because the monotonic clock stops while a laptop sleeps.
func (f *freshness) age() time.Duration {
	return max(time.Since(f.began), time.Since(f.began.Round(0)))
}

// check fails if the read is too old. Each failure raises the limit by a step, because one delay does not show that all
// reads are slow. Faster reads lower it again.
func (f *freshness) check() error {
	age, allowed := f.age(), cmp.Or(f.allowance, freshRead)
	needed := max(freshRead, 2*min(age, oldestRead))
	if age <= allowed {
		f.allowance = min(needed, allowed)
		return nil
	}
	f.allowance = min(needed, 4*allowed, oldestRead)
	return &errs.Error{Kind: errs.Conflict, Message: "the data that was read is too old to base a write on", Cause: errOldRead,
		Fix: "Azure or Kubernetes answers too slowly, or this computer was asleep. Try again."}
}
