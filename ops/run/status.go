package run

import (
	"fmt"
	"slices"

	"akspool/ops"
	"akspool/ops/fit"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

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
		text += ", " + r.describeNodes(pool, nodes)
	}
	if pool.Range().On {
		text += ", autoscaler " + pool.Range().String()
	}
	return text
}

func (r *runner) describeNodes(pool ops.Pool, nodes []*ops.Node) string {
	usage, withoutGPU := ops.UsageOf(nodes), len(r.missingGPUs(nodes))
	if usage.Ready > pool.Count && r.plan.From != nil && pool.Count < r.plan.From.Count {
		return fmt.Sprintf("and Kubernetes still lists %d more", usage.Ready-pool.Count)
	}
	text := fmt.Sprintf("%d Ready", usage.Ready-withoutGPU)
	if withoutGPU > 0 {
		text += fmt.Sprintf(", %d offering no GPU", withoutGPU)
	}
	if usage.Deallocated > 0 {
		text += fmt.Sprintf(", %d deallocated", usage.Deallocated)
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

// reportStatus shows Azure's own text, and for an upgrade how many nodes are upgraded and what holds up the next.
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
	down := ops.NodeNames(seq.Filter(ops.Running(nodes), func(n *ops.Node) bool { return !n.Ready }))
	r.update(func(run *ops.Run) { run.Restarted = seq.Distinct(slices.Concat(run.Restarted, down)) })
	r.hadGPUs = r.hadGPUs || slices.ContainsFunc(nodes, fit.OffersGPU)
	run, surge := r.snapshot(), pool.SurgeNodes(nodes)
	upgraded := seq.Count(nodes, func(n *ops.Node) bool { return run.Upgraded(n) && !slices.Contains(surge, n) })
	r.report(fmt.Sprintf("%s; %d of %s upgraded", status, upgraded, txt.Plural(pool.Count, "node")), upgraded, pool.Count)
	var at string
	if current := r.shownKube().UpgradeAt(pool.Name); len(current) > 0 {
		at = current[0].String()
	}
	r.waitingFor(at)
}

// shownKube is the cluster as nodes last saw it.
func (r *runner) shownKube() *ops.Kube { return r.snapshot().Kube }
