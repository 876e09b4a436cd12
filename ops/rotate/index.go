package rotate

import (
	"maps"
	"slices"
	"time"

	"akspool/ops"
	"akspool/ops/fit"
	"akspool/ops/seq"
)

// clusterIndex counts a view of Kubernetes by node and by workload. Views share the nodes that have not changed, so
// only changed nodes are counted again. Otherwise a drain would cost the square of the cluster's size.
type clusterIndex struct {
	kube  *ops.Kube
	now   time.Time
	scope scope

	nodes     []*node // as in the view
	pools     map[string][]*node
	outgoing  []*node
	unbound   node // holds the pods that have no node
	workloads map[ops.WorkloadID]*workload
	// belowBaseline holds every workload that is below its baseline, and some that no longer are.
	belowBaseline map[*workload]bool
	touched       []*workload
	// annotated holds the nodes that have had this drain's annotation, each with the version that akspool last
	// replaced.
	annotated map[nodeID]string
	// These count the pods that have wide anti-affinity, and the outgoing pods that need ops.AvoidTaint.
	wideAntiAffinity, needAvoidTaint int

	budgets       []*ops.Budget
	budgetVersion int // of the budgets' names and selectors
}

// scope is the nodes that are to be emptied, and by whom.
type scope struct {
	owner, pool string
	names       []string // nil for the whole pool
}

type node struct {
	*ops.Node
	outgoing, begun bool
	// These are copies from Node, because every decision reads them for every node, which would be most of its cost.
	cordoned, avoided, usable, leftBalancer, hadWorkloads bool

	pods []*pod
	// On an outgoing node, these are the pods that still have to leave, and those that have come back.
	toEvict, returned []*pod
	runsReadyPod      bool // it has a Ready pod of a kind that drains move
	// daemons lists the DaemonSets that have no Ready pod on the node. It is valid only if daemonsKnown is set.
	daemons      []ops.WorkloadID
	daemonsKnown bool
}

// nodeID tells a node from an earlier one of its name.
type nodeID struct {
	name    string
	created int64
}

func idOf(n *ops.Node) nodeID { return nodeID{n.Name, n.Created.Unix()} }

type pod struct {
	*ops.Pod
	node          *node
	workload      *workload
	returned      bool
	budgets       []int // positions in clusterIndex.budgets, valid for budgetVersion
	budgetVersion int
}

// workload counts the pods of one owner, or one bare pod.
type workload struct {
	id                                                         ops.WorkloadID
	pods, ready, starting, terminating, failing, unschedulable int
	// Of the Ready pods: those in the load balancer, and those waiting for eviction on a node that has left it.
	inBalancer, outOfBalancer int

	baselines         map[int]int // how many annotations record each availability
	broken            int         // how many record that it was broken
	changed, youngest time.Time   // when its pods last changed, and when the newest was made
	lastMatched       *pod        // the last whose budgets were looked up
	impactCounts
}

func (c *clusterIndex) update(k *ops.Kube, s scope, now time.Time) {
	if c.workloads == nil {
		c.workloads, c.belowBaseline, c.unbound.Node = map[ops.WorkloadID]*workload{}, map[*workload]bool{}, &ops.Node{}
	}
	refocused := s.owner != c.scope.owner || s.pool != c.scope.pool || !slices.Equal(s.names, c.scope.names)
	c.kube, c.scope, c.now = k, s, now
	if refocused || c.annotated == nil {
		c.annotated = map[nodeID]string{}
	}
	if refocused || !c.recountInPlace() {
		c.reindex(refocused)
	}
	if !slices.Equal(c.unbound.Pods, k.Unbound) {
		c.recount(&c.unbound, &ops.Node{Pods: k.Unbound})
	}
	c.updateBudgets()
	for _, w := range c.touched {
		w.taken = 0
		w.observe(w.ready)
	}
	c.touched = c.touched[:0]
}

// recountInPlace is false if nodes have come or gone.
func (c *clusterIndex) recountInPlace() bool {
	if len(c.nodes) != len(c.kube.Nodes) {
		return false
	}
	for i, fresh := range c.kube.Nodes {
		if n := c.nodes[i]; n.Node != fresh {
			if n.Name != fresh.Name || n.Pool != fresh.Pool {
				return false
			}
			c.recount(n, fresh)
		}
	}
	return true
}

func (c *clusterIndex) reindex(all bool) {
	known := make(map[string]*node, len(c.nodes))
	for _, n := range c.nodes {
		known[n.Name] = n
	}
	c.nodes, c.pools, c.outgoing = make([]*node, len(c.kube.Nodes)), map[string][]*node{}, nil
	for i, fresh := range c.kube.Nodes {
		n := known[fresh.Name]
		if delete(known, fresh.Name); n == nil {
			n = &node{Node: &ops.Node{}}
		}
		if n.Node != fresh || all {
			c.recount(n, fresh)
		}
		if c.nodes[i], c.pools[n.Pool] = n, append(c.pools[n.Pool], n); n.outgoing {
			c.outgoing = append(c.outgoing, n)
		}
	}
	for _, gone := range known {
		c.recount(gone, &ops.Node{})
	}
}

func (c *clusterIndex) recount(n *node, fresh *ops.Node) {
	before := n.pods
	for _, p := range before {
		if !slices.Contains(fresh.Pods, p.Pod) {
			c.noteChange(p)
			stays := slices.ContainsFunc(fresh.Pods, func(q *ops.Pod) bool { return q.UID == p.UID && !q.Terminating })
			// The pod's operator has moved it, or it has ended with its machine. A pod that runs once may just have
			// finished.
			finished := (p.RunOnce || p.OfJob()) && fresh.Name != ""
			if n.begun && !p.Terminating && !stays && !finished && !p.NodeBound && !p.PerNode && !p.Mirror {
				p.workload.noteMove(p.Pod, c.baseline(p.workload).Available)
			}
		}
	}
	c.count(n, -1)
	n.daemonsKnown = n.daemonsKnown && n.ResourceVersion == fresh.ResourceVersion
	n.Node, n.pods, n.toEvict, n.returned, n.runsReadyPod = fresh, make([]*pod, len(fresh.Pods)), nil, nil, false
	n.outgoing = slices.Contains(c.scope.names, n.Name) || c.scope.names == nil && n.Pool != "" && n.Pool == c.scope.pool
	n.begun = n.outgoing && n.DrainAnnotation != nil && n.DrainAnnotation.Owner == c.scope.owner && !n.DrainAnnotation.Began.IsZero()
	if n.DrainAnnotation != nil && n.DrainAnnotation.Owner == c.scope.owner && n.Cordoned {
		c.annotated[idOf(fresh)] = ""
	}
	n.cordoned, n.avoided, n.usable = n.Cordoned, n.Avoided(), n.Ready && !hasStartupTaint(fresh)
	n.leftBalancer, n.hadWorkloads = n.begun && n.DrainAnnotation.Excluded, n.begun && len(n.DrainAnnotation.Workloads) > 0
	for i, seen := range fresh.Pods {
		if at := slices.IndexFunc(before, func(p *pod) bool { return p.Pod == seen }); at >= 0 {
			n.pods[i] = before[at]
		} else {
			n.pods[i] = &pod{Pod: seen, node: n, workload: c.workload(seen.Workload())}
			c.noteChange(n.pods[i])
		}
		p := n.pods[i]
		n.runsReadyPod = n.runsReadyPod || p.Ready && p.Replaced()
		if p.returned = n.begun && returned(c.kube, p.Pod, n.DrainAnnotation); p.returned {
			n.returned = append(n.returned, p)
		} else if n.outgoing && p.Moves() {
			n.toEvict = append(n.toEvict, p)
		}
	}
	c.count(n, 1)
}

func (c *clusterIndex) workload(id ops.WorkloadID) *workload {
	if c.workloads[id] == nil {
		c.workloads[id] = &workload{id: id, baselines: map[int]int{}}
	}
	return c.workloads[id]
}

func (c *clusterIndex) noteChange(p *pod) {
	w := p.workload
	w.changed, c.touched = c.now, append(c.touched, w)
	if p.Created.After(w.youngest) {
		w.youngest = p.Created
	}
	p.node.daemonsKnown = p.node.daemonsKnown && p.Moves()
}

// count adds a node's pods and its annotation to their workloads' counts. A sign of -1 subtracts them.
func (c *clusterIndex) count(n *node, sign int) {
	excluded := n.Excluded()
	for _, p := range n.pods {
		w := p.workload
		w.pods += sign
		switch {
		case p.Terminating:
			w.terminating += sign
		case p.Failing:
			w.failing += sign
		case p.Unschedulable != "":
			w.unschedulable += sign
		case !p.Ready:
			w.starting += sign
		case !excluded:
			w.ready, w.inBalancer = w.ready+sign, w.inBalancer+sign
		case n.leftBalancer && !p.returned:
			w.ready, w.outOfBalancer = w.ready+sign, w.outOfBalancer+sign
		default:
			w.ready += sign
		}
		if len(w.baselines) > 0 {
			c.belowBaseline[w] = true
		}
		if fit.HasWideAntiAffinity(p.Pod) {
			c.wideAntiAffinity += sign
		}
		if n.outgoing && needsAvoidTaint(p.Pod) {
			c.needAvoidTaint += sign
		}
	}
	if !n.begun {
		return
	}
	for _, was := range n.DrainAnnotation.Workloads {
		w := c.workload(was.WorkloadID)
		if w.baselines[was.Available] += sign; w.baselines[was.Available] == 0 {
			delete(w.baselines, was.Available)
		}
		if c.belowBaseline[w] = true; was.Broken {
			w.broken += sign
		}
	}
}

func (c *clusterIndex) updateBudgets() {
	same := func(a, b *ops.Budget) bool {
		return a == b || a.Namespace == b.Namespace && a.Name == b.Name && a.Selector.String() == b.Selector.String()
	}
	if c.budgetVersion == 0 || !slices.EqualFunc(c.budgets, c.kube.Budgets, same) {
		c.budgetVersion++
	}
	c.budgets = c.kube.Budgets
}

// budgetsOf are the positions of the budgets that cover a pod.
func (c *clusterIndex) budgetsOf(p *pod) []int {
	switch sibling := p.workload.lastMatched; {
	case p.budgetVersion == c.budgetVersion:
		return p.budgets
	case sibling != nil && sibling.budgetVersion == c.budgetVersion && maps.Equal(sibling.Labels, p.Labels):
		p.budgets = sibling.budgets
	default:
		p.budgets = nil
		for i, b := range c.budgets {
			if b.Covers(p.Pod) {
				p.budgets = append(p.budgets, i)
			}
		}
	}
	p.budgetVersion, p.workload.lastMatched = c.budgetVersion, p
	return p.budgets
}

func names(nodes []*node) []string { return seq.Map(nodes, func(n *node) string { return n.Name }) }

func opsPods(pods []*pod) []*ops.Pod { return seq.Map(pods, func(p *pod) *ops.Pod { return p.Pod }) }
