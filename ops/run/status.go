package run

import (
	"cmp"
	"fmt"
	"time"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/facts"
	"akspool/ops/rotate"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

// awaitMachines gives Kubernetes a moment to show the machines that came or went, so that the outcome counts them.
func (r *runner) awaitMachines(pool string) {
	if r.kube == nil {
		return
	}
	machines, err := r.opts.Azure.Machines(r.ctx, facts.Request{Cluster: r.cluster, Key: pool})
	for deadline := time.Now().Add(max(12*r.poll(), 2*time.Second)); err == nil && time.Now().Before(deadline); {
		nodes, changed, known := r.nodes(pool)
		if !known || seq.Count(nodes, isReady) == len(machines) {
			return
		}
		err = r.sleep(r.poll(), changed)
	}
}

// describePool says what the pool is now, as read and not as asked for.
func (r *runner) describePool() string {
	pool, exists := r.cluster.Pool(r.plan.Change.Pool)
	if !exists {
		return fmt.Sprintf("pool %s does not exist", r.plan.Change.Pool)
	}
	if pool.Stopped {
		return fmt.Sprintf("pool %s is stopped", pool.Name)
	}
	text := fmt.Sprintf("pool %s is %s: %s requested", pool.Name, pool.State, txt.Plural(pool.Count, "node"))
	if nodes, _, known := r.nodes(pool.Name); known {
		text += fmt.Sprintf(", %d Ready", seq.Count(nodes, isReady))
	}
	if pool.Autoscaler.On {
		text += ", autoscaler " + pool.Autoscaler.String()
	}
	return text
}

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

// reportStatus shows Azure's own text, and for an upgrade how many nodes are upgraded.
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
