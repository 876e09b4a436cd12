package engine

import (
	"context"
	"time"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/watch"
)

// leasePatience keeps a cluster that cannot be reached from holding up a list.
const leasePatience = 3 * time.Second

// Runner says who is running a rotation, if anyone. It reads the Lease alone, and none of the cluster's pods.
func (e *Engine) Runner(ctx context.Context, cluster ops.Cluster, r ops.Rotation) ops.Reading[ops.Runner] {
	return reading(watch.Within(ctx, leasePatience, "the Lease", func(ctx context.Context) (ops.Runner, error) { return e.runner(ctx, cluster, r) }))
}

func (e *Engine) runner(ctx context.Context, cluster ops.Cluster, r ops.Rotation) (ops.Runner, error) {
	switch {
	case r.Drain.None || r.Goal == ops.RestartAutoscaler:
		return ops.Runner{}, errs.Errorf(errs.Remote, "the %s does not use Kubernetes, so its runner holds no Lease", r.Goal.Noun())
	case cluster.Stopped:
		return ops.Runner{}, errs.Errorf(errs.Remote, "cluster %s is stopped", cluster.ID.Name)
	}
	runner, err := e.opts.ReadLease(ctx, cluster, leaseName(r.Pool))
	if runner.Live() && e.diedHere(runner, cluster.ID, r.Pool) {
		return ops.Runner{}, nil
	}
	return runner, err
}

// runners gives a diagnosis, which waits for more than this, its usual patience.
func (g *gathering) runners() {
	cluster := g.facts.Cluster
	g.facts.Runners = map[string]ops.Reading[ops.Runner]{}
	for _, r := range cluster.Rotations() {
		fetch(g, "the Lease", func(found ops.Reading[ops.Runner]) { g.facts.Runners[r.Pool] = found },
			func(ctx context.Context) (ops.Runner, error) { return g.engine.runner(ctx, cluster, r) })
	}
}
