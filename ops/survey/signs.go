package survey

import (
	"fmt"
	"slices"
	"time"

	"akspool/ops"
	"akspool/ops/diagnose"
	"akspool/ops/fit"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

const (
	// joinTime is the autoscaler's default limit for a new machine to become a Ready node.
	joinTime = 15 * time.Minute
	// startTime is longer than a pod usually takes to pull its images and attach its disks.
	startTime = 5 * time.Minute
)

// reading is one cluster's data while it is turned into signs.
type reading struct {
	ops.Signs
	cluster ops.Cluster
	kube    *ops.Kube
	growth  map[string]diagnose.Growth
	now     time.Time
}

// signsIn needs only the nodes and the Pending pods of k. growth is by pool, and may be empty.
func signsIn(c ops.Cluster, k *ops.Kube, growth map[string]diagnose.Growth, now time.Time) *ops.Signs {
	r := &reading{Signs: ops.Signs{Pools: map[string]ops.Tally{}}, cluster: c, kube: k, growth: growth, now: now}
	r.unplacedPods()
	for _, p := range c.Pools {
		r.pool(p)
	}
	r.nodes("", k.OutsidePools(c), false)
	r.unstartedPods()
	r.Ready = ops.UsageOf(k.Nodes).Ready
	r.Doubtful = r.Doubtful || len(r.Faults) > 0 || slices.ContainsFunc(k.Nodes, fit.WithholdsGPU)
	return &r.Signs
}

// needsStatus reports whether the autoscaler's status could change the signs.
func needsStatus(c ops.Cluster, k *ops.Kube) bool {
	return slices.ContainsFunc(c.Pools, func(p ops.Pool) bool {
		return p.Range().On && (len(k.Unbound) > 0 || k.UsageOf(p.Name).Ready < p.Count)
	})
}

func (r *reading) fault(pool string, level ops.Level, format string, args ...any) {
	r.Faults = append(r.Faults, ops.Fault{Pool: pool, Health: ops.Health{Level: level, Reason: fmt.Sprintf(format, args...)}})
}

// unplacedPods blames the pools that could run a pod, and System pools only if there is no other.
func (r *reading) unplacedPods() {
	unplaced := seq.Filter(r.kube.Unbound, func(p *ops.Pod) bool { return p.Unschedulable != "" && !p.Terminating })
	r.Pending = len(unplaced)
	waiting, levels := map[string]int{}, map[string]ops.Level{}
	for _, pods := range seq.Group(seq.Filter(unplaced, (*ops.Pod).Moves), func(p *ops.Pod) *ops.PodShape { return p.PodShape }) {
		pools := seq.Filter(r.cluster.Pools, func(p ops.Pool) bool { return fit.WhyNot(r.kube, r.cluster, p, ops.Size{}, pods[0]) == "" })
		for _, p := range pools {
			r.Pools[p.Name] = ops.Tally{Pending: r.Pools[p.Name].Pending + len(pods)}
		}
		if user := seq.Filter(pools, func(p ops.Pool) bool { return !p.System() }); len(user) > 0 {
			pools = user
		}
		level := r.levelOf(pods, pools)
		names := seq.Map(pools, func(p ops.Pool) string { return p.Name })
		if len(names) == 0 {
			names = []string{""}
		}
		for _, name := range names {
			waiting[name] += len(pods)
			levels[name] = max(levels[name], level)
		}
	}
	for _, p := range append(slices.Clone(r.cluster.Pools), ops.Pool{}) {
		switch n, level := waiting[p.Name], levels[p.Name]; {
		case n == 0:
		case level == ops.Healthy:
			r.fault(p.Name, level, "growing, %d Pending", n)
		case level == ops.Failing && p.Name != "" && !r.mayGrow(p):
			r.fault(p.Name, level, "cannot grow, %d Pending", n)
		default:
			r.fault(p.Name, level, "%s Pending", txt.Plural(n, "pod"))
		}
	}
}

// levelOf judges some alike pods that the pools could run. Waiting for a node that is on its way is no fault.
func (r *reading) levelOf(pods []*ops.Pod, pools []ops.Pool) ops.Level {
	overdue := slices.ContainsFunc(pods, func(p *ops.Pod) bool { return r.now.Sub(p.Created) > joinTime })
	growing := seq.Filter(pools, r.mayGrow)
	switch {
	case !overdue && slices.ContainsFunc(growing, func(p ops.Pool) bool { return r.growth[p.Name].Awaiting || p.State.Busy() }):
		return ops.Healthy
	case !overdue && (len(growing) > 0 || r.cluster.AutoProvisioning), pods[0].Priority < 0: // such a pod usually only holds room for others
		return ops.Degraded
	}
	return ops.Failing
}

// mayGrow reports whether more nodes can come without the operator's help.
func (r *reading) mayGrow(p ops.Pool) bool {
	if p.Stopped || p.State.Broken() || r.growth[p.Name].Held {
		return false
	}
	return p.State.Busy() || p.Claimed || p.Range().On && p.Count < p.Range().Max ||
		r.growth[p.Name].Awaiting && r.kube.UsageOf(p.Name).Ready < p.Count
}

func (r *reading) pool(p ops.Pool) {
	nodes := r.kube.NodesOf(p.Name)
	if p.Deallocates() {
		nodes = ops.Running(nodes)
	}
	ready := ops.UsageOf(nodes).Ready
	r.Pools[p.Name] = ops.Tally{Ready: ready, Pending: r.Pools[p.Name].Pending}
	if p.Stopped {
		return
	}
	r.Doubtful = r.Doubtful || ready != p.Count
	// Nodes come and go while Azure works on a pool, and one beyond the count is on its way out.
	changing := p.State.Busy() || r.cluster.State.Busy()
	lacking := p.Count - ready - seq.Count(nodes, r.starting)
	if r.growth[p.Name].Awaiting {
		lacking -= max(0, p.Count-len(nodes))
	}
	switch {
	case changing || lacking <= 0:
	case ready == 0:
		r.fault(p.Name, ops.Failing, "no node Ready")
	default:
		r.fault(p.Name, ops.Degraded, "%d of %d nodes Ready", ready, p.Count)
	}
	r.nodes(p.Name, nodes, true)
}

func (r *reading) starting(n *ops.Node) bool { return !n.Ready && r.now.Sub(n.Created) < joinTime }

// nodes reports what is wrong with some nodes. Those that are not Ready may have been counted already.
func (r *reading) nodes(pool string, nodes []*ops.Node, counted bool) {
	if unready := seq.Count(ops.Running(nodes), func(n *ops.Node) bool { return !n.Ready && !r.starting(n) }); unready > 0 && !counted {
		r.fault(pool, ops.Degraded, "%s not Ready", txt.Plural(unready, "node"))
	}
	var ailments []string
	for _, n := range seq.Filter(nodes, func(n *ops.Node) bool { return n.Ready }) {
		if bad, found := seq.Find(n.Conditions, ops.Condition.Bad); found {
			ailments = append(ailments, bad.Type)
		}
	}
	for _, alike := range seq.Group(ailments, func(kind string) string { return kind }) {
		r.fault(pool, ops.Degraded, "%s on %s", alike[0], txt.Plural(len(alike), "node"))
	}
	if missing := seq.Count(fit.MissingGPUs(r.kube, nodes), func(m fit.MissingGPU) bool { return r.now.Sub(m.Node.Created) > joinTime }); missing > 0 {
		r.fault(pool, ops.Degraded, "no GPU on %s", txt.Plural(missing, "node"))
	}
}

// unstartedPods counts the other pods that have been Pending for long. No pool is to blame for them.
func (r *reading) unstartedPods() {
	late := 0
	for p := range r.kube.Pods {
		if p.Running || p.Terminating {
			continue
		}
		r.Doubtful = true
		if r.now.Sub(p.Created) > startTime && (p.Node != "" || p.Unschedulable != "" && !p.Moves()) {
			late++
		}
	}
	if late > 0 {
		r.fault("", ops.Degraded, "%s not starting", txt.Plural(late, "pod"))
	}
}
