package run

import (
	"context"
	"fmt"
	"os"
	"time"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/facts"
)

func leaseName(pool string) string { return "akspool-" + pool }

func (r *runner) lease(pool string) (_ func(), err error) {
	var release func()
	host, _ := os.Hostname() // only there to help the next operator find this one
	holder := fmt.Sprintf("%s/%d/%s", host, os.Getpid(), r.id)
	r.held, err = retryRead(r, func() (held context.Context, err error) {
		held, release, err = r.kube.Lease(r.ctx, leaseName(pool), holder, r.lock.lastHolder(), func(other string) {
			r.waiting(ops.Waiting{For: "the Lease of " + other + " to run out, which takes under a minute", Since: time.Now()})
		})
		return held, err
	})
	if err != nil {
		r.held = nil
		return nil, err
	}
	r.lock.noteHolder(holder)
	r.waiting(ops.Waiting{})
	stopWatching := context.AfterFunc(r.held, func() { r.cancel(context.Cause(r.held)) })
	return func() {
		stopWatching()
		release()
	}, nil
}

// ReadRunner is the reader of facts.Lease. It reads the Lease alone, and none of the cluster's pods.
func (rs *Runs) ReadRunner(ctx context.Context, r facts.Request) (ops.Runner, error) {
	switch rotation, _ := r.Cluster.RotationOf(r.Key); {
	case rotation.Drain.None || rotation.Goal == ops.RestartAutoscaler:
		return ops.Runner{}, errs.Errorf(errs.Remote, "the %s does not use Kubernetes, so its runner holds no Lease", rotation.Goal.Noun())
	case r.Cluster.Stopped:
		return ops.Runner{}, errs.Errorf(errs.Remote, "cluster %s is stopped", r.Cluster.ID.Name)
	}
	runner, err := rs.ReadLease(ctx, r.Cluster, leaseName(r.Key))
	if runner.Live() && rs.diedHere(runner, r.Cluster.ID, r.Key) {
		return ops.Runner{}, nil
	}
	return runner, err
}
