package run

import (
	"cmp"
	"fmt"
	"time"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/rotate"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

// nodes are a pool's nodes, if Kubernetes can be read just now.
func (r *runner) nodes(pool string) (nodes []*ops.Node, changed <-chan struct{}, known bool) {
	if r.kube == nil {
		return nil, nil, false
	}
	reading, changed := r.kube.View()
	if !reading.Known() || !reading.Value.Complete {
		return nil, changed, false
	}
	r.update(func(run *ops.Run) { run.Kube, run.To = reading.Value, pool })
	return reading.Value.NodesOf(pool), changed, true
}

func isReady(n *ops.Node) bool { return n.Ready }

// reportStatus shows Azure's own text, and for an upgrade how many nodes are through it.
func (r *runner) reportStatus(step ops.Step, status string) {
	if r.plan.Intent != nil || len(r.plan.Change.Nodes) > 0 {
		r.showNodes()
		r.report(status, 0, 0)
		return
	}
	nodes, _, known := r.nodes(step.Pool)
	pool, exists := r.cluster.Pool(step.Pool)
	if !known || !exists || !r.plan.Upgrades() {
		r.report(status, 0, 0)
		return
	}
	upgraded := min(pool.Count, seq.Count(nodes, r.plan.Upgraded))
	r.report(fmt.Sprintf("%s; %d of %s upgraded", status, upgraded, txt.Plural(pool.Count, "node")), upgraded, pool.Count)
}

// awaitNodes waits until the nodes that Azure has delivered are Ready.
func (r *runner) awaitNodes(step ops.Step) error {
	limit := cmp.Or(time.Duration(r.plan.Change.Drain.Timeout), rotate.DefaultTimeout)
	for since := time.Now(); r.kube != nil; {
		pool, _ := r.cluster.Pool(step.Pool)
		want := max(pool.Count, pool.Autoscaler.Min)
		nodes, changed, known := r.nodes(step.Pool)
		ready := seq.Count(nodes, isReady)
		switch {
		case known && ready >= want:
			return r.readCluster()
		case !known && time.Since(since) > time.Minute:
			r.logf(ops.EventWarning, "Kubernetes cannot be read, so whether the nodes are Ready is unknown")
			return nil
		case time.Since(since) > limit:
			return errs.Errorf(errs.Remote, "Azure is done, but the nodes are not all Ready after %s", txt.Brief(limit)).
				WithFix("See `akspool why`.")
		case known:
			r.report(fmt.Sprintf("%d of %d Ready", ready, want), ready, want)
		}
		if err := cmp.Or(r.sleep(r.poll(), changed), r.refresh()); err != nil {
			return err
		}
	}
	return nil
}
