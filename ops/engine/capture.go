package engine

import (
	"context"

	"akspool/ops"
	"akspool/ops/capture"
	"akspool/ops/errs"
	"akspool/ops/facts"
	"akspool/ops/gather"
	"akspool/ops/pace"
)

// Capture copies a cluster as a scenario for the simulator. It only reads. A source that fails is a gap in the copy, and no error.
func (e *Engine) Capture(ctx context.Context, id ops.ClusterID, opts capture.Options) (capture.Copy, error) {
	if err := e.limits.Wait(ctx, id, pace.Requests{AKS: 2, ARM: 3}); err != nil {
		return capture.Copy{}, err
	}
	cluster, err := e.readWithPools(ctx, id)
	if err != nil {
		return capture.Copy{}, err
	}
	if cluster.Stopped {
		return capture.Copy{}, errs.Errorf(errs.Refused, "cluster %s is stopped, so it has no nodes or pods to copy", id.Name).WithFix("Start it with `az aks start`.")
	}
	set, err := gather.Evaluate(ctx, pacedReads{e}, facts.Request{Cluster: cluster, ReadOnly: true}, func(set *facts.Set) (*facts.Set, error) {
		capture.Ask(set, opts)
		return set, nil
	}, nil)
	if err != nil {
		return capture.Copy{}, err
	}
	return capture.Make(set, opts), nil
}
