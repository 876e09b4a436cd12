package diagnose

import (
	"fmt"
	"slices"
	"time"

	"akspool/ops"
	"akspool/ops/facts"
	"akspool/ops/fit"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

// glance finds the symptoms whose causes Run would look for. It needs only the nodes and the Pending pods.
type glance struct {
	ops.Signs
	*inquiry
	growth map[string]Growth
}

// SignsOf a cluster. growth is by pool, and may be empty.
func SignsOf(c ops.Cluster, k *ops.Kube, growth map[string]Growth, now time.Time) *ops.Signs {
	r := &glance{Signs: ops.Signs{Pools: map[string]ops.Tally{}}, growth: growth, inquiry: &inquiry{
		Set: &facts.Set{Cluster: c, Now: now}, Kube: ops.Reading[*ops.Kube]{Value: k, At: now}, nodeNamed: map[string]*ops.Node{},
	}}
	for _, n := range k.Nodes {
		r.nodeNamed[n.Name] = n
	}
	r.unplacedPods()
	for _, p := range c.Pools {
		r.pool(p)
	}
	outside := ops.Running(k.OutsidePools(c))
	if down := seq.Count(outside, func(n *ops.Node) bool { return !n.Ready && !(poolInquiry{inquiry: r.inquiry}).changing(n) }); down > 0 {
		r.fault("", ops.Degraded, "%s not Ready", txt.Plural(down, "node"))
	}
	r.ailments("", outside)
	r.otherPendingPods()
	r.Ready = ops.UsageOf(k.Nodes).Ready
	// An eviction of a Spot node leaves nothing but events behind.
	r.Doubtful = r.Doubtful || len(r.Faults)+r.Pending > 0 || slices.ContainsFunc(c.Pools, func(p ops.Pool) bool { return p.Spot && !p.Stopped }) ||
		slices.ContainsFunc(k.Nodes, func(n *ops.Node) bool { return !n.Ready && !n.Deallocated || fit.WithholdsGPU(n) })
	return new(r.Signs) // a copy, so that the pods are not kept
}

func (r *glance) fault(pool string, level ops.Level, format string, args ...any) {
	r.Faults = append(r.Faults, ops.Fault{Pool: pool, Health: ops.Health{Level: level, Reason: fmt.Sprintf(format, args...)}})
}

// unplacedPods blames the pools that could run a pod, and System pools only if there is no other.
func (r *glance) unplacedPods() {
	unplaced := seq.Filter(r.Kube.Value.Unbound, func(p *ops.Pod) bool { return p.Unschedulable != "" && !p.Terminating })
	r.Pending = len(unplaced)
	waiting, levels := map[string]int{}, map[string]ops.Level{}
	for _, pods := range seq.Group(seq.Filter(unplaced, (*ops.Pod).Moves), func(p *ops.Pod) *ops.PodShape { return p.PodShape }) {
		pools := seq.Filter(r.Cluster.Pools, func(p ops.Pool) bool {
			return !claimRefusal.MatchString(pods[0].Unschedulable) && fit.WhyNot(r.Kube.Value, r.Cluster, p, ops.Size{}, pods[0]) == ""
		})
		for _, p := range pools {
			r.Pools[p.Name] = ops.Tally{Pending: r.Pools[p.Name].Pending + len(pods)}
		}
		if user := seq.Filter(pools, func(p ops.Pool) bool { return !p.System() }); len(user) > 0 {
			pools = user
		}
		level := r.levelOf(pods, pools)
		if level == ops.Healthy { // a pool whose attempts fail is still at fault
			pools = seq.Filter(pools, func(p ops.Pool) bool { return r.mayGrow(p) || r.growth[p.Name].Held })
		}
		names := seq.Map(pools, func(p ops.Pool) string { return p.Name })
		if len(names) == 0 {
			names = []string{""}
		}
		for _, name := range names {
			waiting[name] += len(pods)
			levels[name] = max(levels[name], level)
		}
	}
	for _, p := range append(slices.Clone(r.Cluster.Pools), ops.Pool{}) {
		switch n, level := waiting[p.Name], levels[p.Name]; {
		case n == 0:
		case level == ops.Healthy && p.Name == "":
		case level == ops.Healthy && r.mayGrow(p):
			r.fault(p.Name, level, "growing, %d Pending", n)
		case p.Name != "" && !r.mayGrow(p):
			r.fault(p.Name, max(level, ops.Degraded), "cannot grow, %d Pending", n)
		default:
			r.fault(p.Name, level, "%s Pending", txt.Plural(n, "pod"))
		}
	}
}

// levelOf judges some alike pods that the pools could run. Waiting for a node that is on its way is no fault.
func (r *glance) levelOf(pods []*ops.Pod, pools []ops.Pool) ops.Level {
	waited, hopeful := r.waited(demand{pods: pods}), seq.Filter(pools, r.mayGrow)
	switch {
	case waited < grace && claimRefusal.MatchString(pods[0].Unschedulable):
		return ops.Healthy
	case waited > joinTime, pods[0].Priority < lowestPriority, claimRefusal.MatchString(pods[0].Unschedulable):
		return ops.Failing
	case slices.ContainsFunc(hopeful, func(p ops.Pool) bool { return r.growing(p) || waited < grace && r.growth[p.Name].Awaiting }):
		return ops.Healthy
	case len(hopeful) > 0 || r.Cluster.AutoProvisioning:
		return ops.Degraded
	}
	return ops.Failing
}

// growing reports whether nodes are on their way.
func (r *glance) growing(p ops.Pool) bool {
	return (p.State.Busy() || r.growth[p.Name].Awaiting) && r.Kube.Value.UsageOf(p.Name).Ready < p.Count || r.growth[p.Name].Adding
}

// mayGrow reports whether more nodes can come without the operator's help.
func (r *glance) mayGrow(p ops.Pool) bool {
	if p.Stopped || p.State.Broken() || r.growth[p.Name].Held {
		return false
	}
	return p.State.Busy() || p.Claimed || p.Range().On && p.Count < p.Range().Max ||
		r.growth[p.Name].Awaiting && r.Kube.Value.UsageOf(p.Name).Ready < p.Count
}

func (r *glance) pool(p ops.Pool) {
	s := poolInquiry{inquiry: r.inquiry, pool: p}
	nodes := s.nodes()
	ready := ops.UsageOf(nodes).Ready
	r.Pools[p.Name] = ops.Tally{Ready: ready, Pending: r.Pools[p.Name].Pending}
	if p.Stopped {
		return
	}
	r.Doubtful = r.Doubtful || ready != p.Count
	if held := s.heldUpgrade(); held != nil {
		r.fault(p.Name, ops.Degraded, "%s", held.Brief)
	}
	lacking := seq.Count(nodes, func(n *ops.Node) bool { return !n.Ready && !s.changing(n) })
	if !r.growth[p.Name].Awaiting && !p.State.Busy() && !r.Cluster.State.Busy() {
		lacking += max(0, p.Count-len(nodes))
	}
	switch {
	case lacking == 0 || ready >= p.Count: // a node beyond the count is on its way out
	case ready == 0:
		r.fault(p.Name, ops.Failing, "no node Ready")
	default:
		r.fault(p.Name, ops.Degraded, "%d of %d nodes Ready", ready, p.Count)
	}
	r.ailments(p.Name, nodes)
}

// ailments reports what is wrong with nodes that are Ready.
func (r *glance) ailments(pool string, nodes []*ops.Node) {
	ailing := seq.Filter(nodes, func(n *ops.Node) bool { return n.Ready && len(n.Faults()) > 0 })
	ailment := func(n *ops.Node) string {
		if problems := problemsOf(n); len(problems) > 0 {
			return problems[0].Type
		}
		return r.scheduledEvent(n) + " scheduled"
	}
	for _, alike := range seq.Group(ailing, ailment) {
		level := ops.Degraded
		if len(problemsOf(alike[0])) == 0 && r.scheduledEvent(alike[0]) == freeze {
			level = ops.Healthy
		}
		r.fault(pool, level, "%s on %s", ailment(alike[0]), txt.Plural(len(alike), "node"))
	}
	if missing := fit.MissingGPUs(r.Kube.Value, nodes); len(missing) > 0 {
		r.fault(pool, ops.Degraded, "no GPU on %s", txt.Plural(len(missing), "node"))
	}
}

// otherPendingPods reports those for which a new node would do nothing.
func (r *glance) otherPendingPods() {
	others := seq.Filter(pendingPods(r.Kube.Value), func(p *ops.Pod) bool {
		n := r.nodeOf(p)
		return (p.Unschedulable == "" || !p.Moves()) && (n == nil || n.Ready) && r.waitOf(p, nil).id != ""
	})
	r.Doubtful = r.Doubtful || len(others) > 0
	for _, pods := range seq.Group(others, func(p *ops.Pod) wait { return r.waitOf(p, nil) }) {
		w := r.waitOf(pods[0], nil)
		if f := (finding{Cause: Cause{ID: w.id, Severity: w.severity}}).graded(); f.Severity > ops.Healthy {
			r.fault(w.pool, f.Severity, "%s not starting", txt.Plural(len(pods), "pod"))
		}
	}
}
