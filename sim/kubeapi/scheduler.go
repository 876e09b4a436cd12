package kubeapi

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1helper "k8s.io/component-helpers/scheduling/corev1"
)

// nodesToScore ends the search in a large cluster early, as percentageOfNodesToScore does:
// https://kubernetes.io/docs/concepts/scheduling-eviction/scheduler-perf-tuning/
const nodesToScore = 24

type scheduler struct {
	arrivals   []*pod
	waiting    []*pod         // fit nowhere at the last try
	retry      bool           // something has changed that may make room for them
	freedNodes journal[*node] // the nodes on which it may have
	moved      journal[*pod]  // pods that have taken or left a node, or begun to leave
	classes    map[string]*class
	repellers  map[*shape]set[*pod] // placed pods with anti-affinity
}

// schedule places pods by priority, then age. It does not preempt.
func (c *Cluster) schedule() {
	queue := c.arrivals
	if c.retry {
		queue, c.waiting = append(c.waiting, queue...), nil
	}
	c.arrivals, c.retry = nil, false
	slices.SortStableFunc(queue, func(a, b *pod) int { return cmp.Compare(priorityOf(b), priorityOf(a)) })
	var last *shape
	var failure string
	for _, p := range queue {
		if !p.active() || p.node != nil {
			continue
		}
		if p.shape != last {
			last, failure = p.shape, ""
		}
		near := c.neighboursOf(p.shape)
		if failure == "" && p.pinned == nil {
			failure = c.cachedFailure(p, near)
		}
		if failure == "" || p.pinned != nil {
			if n := c.choose(p, near); n != nil {
				c.bind(p, n)
				continue
			}
			if failure = c.explain(p, near); p.pinned == nil && len(near.tallies()) == 0 && len(p.shape.claims) == 0 {
				p.shape.stuck = stuck{failure, c.freedNodes.end()}
			}
		}
		c.leavePending(p, failure)
	}
}

// stuck is the last failure of a shape whose fit on a node depends on that node alone.
type stuck struct {
	failure string
	read    int // of the journal of roomier nodes
}

// cachedFailure tries only the nodes that have changed since the last failure. The counts in its
// message are brought up to date once that is a thirtieth of the cluster.
func (c *Cluster) cachedFailure(p *pod, near *neighbours) string {
	changed, ok := c.freedNodes.since(p.shape.stuck.read)
	fits := func(n *node) bool {
		return n.obj != nil && p.shape.class.refusal(n.obj) == "" && n.refusal(p, storage{}, near) == ""
	}
	if !ok || len(changed) > len(c.nodes)/30 || slices.ContainsFunc(changed, fits) {
		return ""
	}
	return p.shape.stuck.failure
}

func (c *Cluster) mayHaveRoom(n *node) {
	c.freedNodes.add(n)
	c.retry = true
}

// priorityOf puts DaemonSets first, which stands in for the preemption that gets them onto a new node.
func priorityOf(p *pod) int64 {
	if p.pinned != nil {
		return 1 << 32
	}
	return int64(corev1helper.PodPriority(p.obj))
}

func (c *Cluster) choose(p *pod, near *neighbours) *node {
	needs, cl := c.storageOf(p), c.refreshed(p.shape.class)
	switch n := p.pinned; {
	case needs.missing != "", n != nil && (n.obj == nil || cl.refusal(n.obj) != ""):
		return nil
	case n != nil:
		return cl.best([]*node{n}, p, needs, near)
	}
	if n := cl.best(cl.preferred, p, needs, near); n != nil {
		return n
	}
	return cl.best(cl.fallback, p, needs, near)
}

func (cl *class) best(candidates []*node, p *pod, needs storage, near *neighbours) *node {
	var best *node
	var lowest float64
	seen := 0
	for found := 0; seen < len(candidates) && found < nodesToScore; seen++ {
		n := candidates[(cl.cursor+seen)%len(candidates)]
		if n.leaving || n.refusal(p, needs, near) != "" {
			continue
		}
		found++
		if cost := n.cost(p); best == nil || cost < lowest {
			best, lowest = n, cost
		}
	}
	if seen < len(candidates) {
		cl.cursor = (cl.cursor + seen + 1) % len(candidates)
	}
	return best
}

// refusal gives the scheduler's words for why a pod does not fit an eligible node, or nothing.
func (n *node) refusal(p *pod, needs storage, near *neighbours) string {
	if slices.ContainsFunc(p.shape.ports, func(port hostPort) bool { return n.ports[port] > 0 }) {
		return "node(s) didn't have free ports for the requested pod ports"
	}
	var short []string
	for _, r := range p.shape.requests {
		switch {
		case n.requested[r.name]+r.amount <= n.allocatable[r.name]:
		case r.name == corev1.ResourcePods:
			short = append(short, "Too many pods")
		default:
			short = append(short, "Insufficient "+string(r.name))
		}
	}
	if short != nil {
		return strings.Join(short, reasonSeparator)
	}
	return cmp.Or(needs.refusal(n), near.refusal(n))
}

const reasonSeparator = ", "

// cost prefers, like the default scoring plugins, fewer siblings, then emptier nodes.
func (n *node) cost(p *pod) float64 {
	cost := n.share(corev1.ResourceCPU) + n.share(corev1.ResourceMemory) + n.share(corev1.ResourcePods)/10
	if p.owner != nil {
		cost += 2 * float64(p.owner.onNode[n])
	}
	return cost
}

func (n *node) share(name corev1.ResourceName) float64 {
	return float64(n.requested[name]) / float64(max(n.allocatable[name], 1))
}

// reserve adds (sign 1) or takes away (sign -1) what a pod takes from a node.
func (n *node) reserve(s *shape, disks, sign int) {
	for _, r := range s.requests {
		n.requested[r.name] += int64(sign) * r.amount
	}
	for _, port := range s.ports {
		n.ports[port] += sign
	}
	n.disks += sign * disks
}

// hold and unhold change only the scheduler's counts, so the autoscaler can try placements with them.
func (c *Cluster) hold(p *pod, n *node) {
	p.node, p.holding, p.disks = n, true, c.storageOf(p).disks
	n.reserve(p.shape, p.disks, 1)
	c.moved.add(p)
	if p.owner != nil {
		p.owner.onNode[n]++
	}
	if len(p.shape.repelled) > 0 {
		join(c.repellers, p.shape, p)
	}
}

func (c *Cluster) unhold(p *pod) {
	p.holding = false
	c.moved.add(p)
	p.node.reserve(p.shape, p.disks, -1)
	if p.owner != nil {
		adjust(p.owner.onNode, p.node, -1)
	}
	leave(c.repellers, p.shape, p)
}

func (c *Cluster) release(p *pod) {
	if p.holding {
		c.unhold(p)
		c.mayHaveRoom(p.node)
	}
}

func (c *Cluster) bind(p *pod, n *node) {
	c.provision(p, n)
	c.hold(p, n)
	n.pods[p], p.replaces = struct{}{}, nil
	c.editPod(p, func(obj *corev1.Pod) {
		now := c.stamp(runningAge)
		if p.shape.waits != "" {
			now = c.stamp(pendingAge)
		}
		if now.Before(&n.obj.CreationTimestamp) {
			now = n.obj.CreationTimestamp
		}
		if now.Before(&obj.CreationTimestamp) {
			obj.CreationTimestamp = now
		}
		obj.Spec.NodeName, obj.Status.StartTime = n.obj.Name, &now
		obj.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodScheduled, Status: corev1.ConditionTrue, LastTransitionTime: now}}
	})
	c.logMove(Placed, p)
	// This pod may be what another one's affinity or spread was waiting for.
	c.retry = c.retry || slices.ContainsFunc(c.waiting, func(w *pod) bool { return len(w.shape.attracted)+len(w.shape.spread) > 0 })
	c.start(p)
}

// explain words a failure as kube-scheduler 1.34 does.
func (c *Cluster) explain(p *pod, near *neighbours) string {
	total := len(c.tables[nodes].objects)
	if total == 0 {
		return "no nodes available to schedule pods"
	}
	needs, counts := c.storageOf(p), map[string]int{}
	for _, n := range c.nodes {
		if n.obj == nil {
			continue
		}
		refusal := "node(s) didn't satisfy plugin(s) [NodeAffinity]"
		if p.pinned == nil || p.pinned == n {
			refusal = cmp.Or(p.shape.class.refusal(n.obj), n.refusal(p, needs, near))
		}
		countReasons(counts, refusal)
	}
	return fmt.Sprintf("0/%[1]d nodes are available: %[2]s. no new claims to deallocate, preemption: 0/%[1]d nodes are available: %[1]d Preemption is not helpful for scheduling.",
		total, cmp.Or(needs.missing, listReasons(counts)))
}

func countReasons(counts map[string]int, refusal string) {
	for reason := range strings.SplitSeq(refusal, reasonSeparator) {
		counts[reason]++
	}
}

func listReasons(counts map[string]int) string {
	var reasons []string
	for reason, count := range counts {
		if reason != "" {
			reasons = append(reasons, fmt.Sprintf("%d %s", count, reason))
		}
	}
	slices.Sort(reasons)
	return strings.Join(reasons, reasonSeparator)
}

func (c *Cluster) leavePending(p *pod, message string) {
	c.waiting = append(c.waiting, p)
	c.accountStranded(p, message)
	if was := p.obj.Status.Conditions; len(was) > 0 && was[0].Message == message {
		return
	}
	c.editPod(p, func(obj *corev1.Pod) {
		obj.Status.Conditions = []corev1.PodCondition{{
			Type: corev1.PodScheduled, Status: corev1.ConditionFalse, Reason: corev1.PodReasonUnschedulable,
			Message: message, LastTransitionTime: obj.CreationTimestamp,
		}}
	})
	// The scheduler's events have an eventTime, and neither timestamps nor a count.
	c.emit(p.obj, &corev1.Event{
		Type: corev1.EventTypeWarning, Reason: "FailedScheduling", Message: message, Action: "Scheduling",
		EventTime: metav1.NowMicro(), ReportingController: corev1.DefaultSchedulerName,
	})
}
