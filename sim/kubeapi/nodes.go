package kubeapi

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"akspool/sim/link"
)

// evictionDelay is the default toleration of a node that is not Ready:
// https://kubernetes.io/docs/concepts/scheduling-eviction/taint-and-toleration/#taint-based-evictions
const evictionDelay = 5 * time.Minute

type nodeIndex struct {
	pools        []*pool
	outside      []*node          // that belong to none of Azure's pools
	nodes        map[string]*node // every machine, registered or not
	edited       journal[*node]   // nodes whose labels, taints or state have changed
	changedNodes queue[*node]
	models       []model
}

type pool struct {
	link.Pool
	nodes []*node
	group
}

type node struct {
	pool         *pool
	machine      link.Machine
	rank         int          // in allNodes
	obj          *corev1.Node // nil until the machine joins
	own          *corev1.Node // the part of obj that comes from Azure
	overlay      *corev1.Node // waits for the machine to join
	given, first *corev1.Node // of a recorded node: the record, and what own would have been at the start
	faults       []corev1.NodeCondition

	ready, killed, gone bool
	outside             bool
	balanced            bool // it is in the load balancer
	downSince           time.Time
	taintsLift          time.Time // see SlowTaints
	idleSince           time.Time
	leaving             bool // the autoscaler is removing it

	pods        set[*pod]
	allocatable amounts
	requested   amounts
	ports       map[hostPort]int
	disks       int
}

func newNode(p *pool, m link.Machine) *node {
	return &node{pool: p, machine: m, pods: set[*pod]{}, requested: amounts{}, ports: map[hostPort]int{}}
}

func (c *Cluster) Sync(pools []link.Pool) {
	c.do(func() {
		served := c.hasSystemNode()
		c.syncPools(pools)
		if served && !c.hasSystemNode() {
			c.harm(link.NoSystemNode, c.cfg.Name, "no node of a System pool is Ready")
		}
		c.scanSoon()
	})
}

func (c *Cluster) hasSystemNode() bool {
	serves := func(n *node) bool { return n.pool.System && n.ready }
	return slices.ContainsFunc(c.outside, serves) || slices.ContainsFunc(c.pools, func(p *pool) bool { return slices.ContainsFunc(p.nodes, serves) })
}

func (c *Cluster) syncPools(pools []link.Pool) {
	listed := map[string]string{}
	for _, p := range pools {
		for _, m := range p.Machines {
			listed[m.Name] = m.ProviderID
		}
	}
	for _, n := range c.allNodes() {
		if id, ok := listed[n.machine.Name]; !n.outside && (!ok || id != n.machine.ProviderID) {
			c.unregister(n)
			delete(c.nodes, n.machine.Name)
		}
	}
	next := make([]*pool, len(pools))
	for i, given := range pools {
		next[i] = &pool{}
		if at := slices.IndexFunc(c.pools, func(p *pool) bool { return p.Name == given.Name }); at >= 0 {
			next[i] = c.pools[at]
		}
		c.syncPool(next[i], given)
	}
	c.pools = next
	for i, n := range c.allNodes() {
		n.rank = i
	}
	c.edited.reset()
	c.freedNodes.reset()
}

func (c *Cluster) syncPool(p *pool, given link.Pool) {
	p.Machines = given.Machines
	edited := !reflect.DeepEqual(p.Pool, given)
	p.Pool, p.nodes = given, nil
	if !given.Autoscale {
		p.group = group{} // Switching the autoscaler off is the documented way to clear its backoff.
	}
	for _, m := range given.Machines {
		n, known := c.nodes[m.Name]
		if !known {
			n = newNode(p, m)
			c.nodes[m.Name] = n
		}
		p.nodes = append(p.nodes, n)
		if !known || n.machine != m {
			if !n.machine.ReadyAt.Equal(m.ReadyAt) { // A reimage cures it.
				n.killed, n.faults = false, nil
			}
			if m.Deallocated && n.leaving {
				defer c.markLeaving(n, false)
			}
			n.machine = m
			c.followMachine(n)
		} else if edited {
			c.refreshNode(n, nil)
		}
	}
}

func (c *Cluster) allNodes() []*node {
	var all []*node
	for _, p := range c.pools {
		all = append(all, p.nodes...)
	}
	return append(all, c.outside...)
}

func (c *Cluster) followMachine(n *node) {
	c.refreshNode(n, nil)
	if m, next := n.machine, n.machine.NextChange(time.Now()); !next.IsZero() {
		c.at(next, func() {
			if n.machine == m {
				c.followMachine(n)
			}
		})
	}
}

// refreshNode applies an optional edit, and lays what Azure and the kubelet own over the result.
func (c *Cluster) refreshNode(n *node, edit func(*corev1.Node)) {
	now := time.Now()
	if n.gone || n.obj == nil && !n.machine.Joined(now) {
		return
	}
	machine := n.machine
	machine.Silent = machine.Silent || n.killed
	own := c.cfg.Node(n.pool.Pool, machine, now)
	n.keepGiven(own)
	c.followModel(n, own, now)
	n.overlayResources(own)
	next := c.register(n, own)
	own.Status.Conditions = c.conditionsOf(n, own.Status.Conditions[0], next)
	if edit != nil {
		edit(next)
	}
	applyAzureFields(next, n.own, own)
	c.keepLiftedTaints(n, next)
	old, wasReady := n.obj, n.ready
	n.own, n.ready = own, machine.Ready(now)
	if equality.Semantic.DeepEqual(old, next) {
		return
	}
	c.put(nodes, next)
	if old != nil {
		c.reportConditions(old, next)
	}
	n.obj, n.allocatable = next, amountsOf(next.Status.Allocatable)
	c.edited.add(n)
	c.mayHaveRoom(n)
	c.changedNodes.add(n)
	c.rebalance(n)
	c.wakeOperators(n)
	switch {
	case wasReady && !n.ready:
		c.nodeWentDown(n)
	case n.ready && !wasReady:
		c.nodeCameUp(n)
	}
	c.enforceTaints(n)
}

// register gives a copy of the node to modify, which is new if the machine has just joined.
func (c *Cluster) register(n *node, own *corev1.Node) *corev1.Node {
	if n.obj != nil {
		return n.obj.DeepCopy()
	}
	fresh := own.DeepCopy()
	fresh.CreationTimestamp = c.stamp(startingAge)
	if joined := cmp.Or(n.machine.JoinsAt, n.machine.Created); !joined.IsZero() {
		fresh.CreationTimestamp = metav1.NewTime(joined)
	}
	n.own = own
	if n.overlay != nil {
		mergeNode(fresh, n.overlay)
	}
	return fresh
}

// applyAzureFields replaces what the node had from Azure, and keeps what people have set on it.
func applyAzureFields(obj, was, own *corev1.Node) {
	for name := range was.Labels {
		delete(obj.Labels, name)
	}
	obj.Labels = labels.Merge(obj.Labels, own.Labels)
	obj.Spec.ProviderID, obj.Status = own.Spec.ProviderID, own.Status
	following := conditionTaints(obj)
	byHand := slices.DeleteFunc(obj.Spec.Taints, func(t corev1.Taint) bool {
		return hasTaint(was.Spec.Taints, t) || hasTaint(own.Spec.Taints, t) || followsCondition(t)
	})
	obj.Spec.Taints = slices.Concat(own.Spec.Taints, byHand, following)
}

func followsCondition(t corev1.Taint) bool {
	return t.Key == corev1.TaintNodeUnschedulable || t.Key == corev1.TaintNodeNotReady || t.Key == corev1.TaintNodeUnreachable ||
		slices.Contains(slices.Collect(maps.Values(pressureTaints)), t.Key)
}

func (c *Cluster) keepLiftedTaints(n *node, next *corev1.Node) {
	if c.taintLag == 0 || n.obj == nil {
		return
	}
	lifted := slices.DeleteFunc(slices.Clone(n.obj.Spec.Taints), func(t corev1.Taint) bool {
		return !followsCondition(t) || t.Effect != corev1.TaintEffectNoSchedule || hasTaint(next.Spec.Taints, t)
	})
	if len(lifted) > 0 && n.taintsLift.IsZero() {
		n.taintsLift = time.Now().Add(c.cfg.Scale(c.taintLag))
		c.at(n.taintsLift, func() { c.refreshNode(n, nil) })
	}
	if time.Now().Before(n.taintsLift) {
		next.Spec.Taints = append(next.Spec.Taints, lifted...)
	} else {
		n.taintsLift = time.Time{}
	}
}

// conditionTaints are those of the node lifecycle controller.
func conditionTaints(obj *corev1.Node) []corev1.Taint {
	var taints []corev1.Taint
	if obj.Spec.Unschedulable {
		taints = append(taints, cordonSince(obj, metav1.Now().Rfc3339Copy()))
	}
	for _, condition := range obj.Status.Conditions {
		if key := pressureTaints[condition.Type]; key != "" && faulty(condition) {
			taints = append(taints, corev1.Taint{Key: key, Effect: corev1.TaintEffectNoSchedule})
		}
	}
	down := corev1.TaintNodeNotReady
	switch obj.Status.Conditions[0].Status {
	case corev1.ConditionTrue:
		return taints
	case corev1.ConditionUnknown:
		down = corev1.TaintNodeUnreachable
	}
	return append(taints, corev1.Taint{Key: down, Effect: corev1.TaintEffectNoSchedule}, corev1.Taint{Key: down, Effect: corev1.TaintEffectNoExecute})
}

var cordonTaint = corev1.Taint{Key: corev1.TaintNodeUnschedulable, Effect: corev1.TaintEffectNoSchedule}

// cordonSince is the cordon's taint with the time that it has on the node, or else the given one. The controller dates its taints:
// https://github.com/kubernetes/kubernetes/blob/046d201c45cebd19eb1fc4612426761c64802825/pkg/controller/util/node/controller_utils.go
func cordonSince(obj *corev1.Node, since metav1.Time) corev1.Taint {
	for _, t := range obj.Spec.Taints {
		if t.MatchTaint(&cordonTaint) && t.TimeAdded != nil {
			return t
		}
	}
	taint := cordonTaint
	taint.TimeAdded = &since
	return taint
}

func hasTaint(taints []corev1.Taint, taint corev1.Taint) bool {
	return slices.ContainsFunc(taints, func(t corev1.Taint) bool { return t.MatchTaint(&taint) })
}

// unregister removes a node, and its pods with it, as the pod garbage collector does.
func (c *Cluster) unregister(n *node) {
	n.gone = true
	c.rebalance(n)
	for _, p := range inOrder(n.pods) {
		if n.ready {
			c.accountStop(p, killed, "node "+n.machine.Name+" was removed")
		}
		c.removePod(p)
	}
	c.erase(nodes, n.machine.Name)
	n.obj, n.ready = nil, false
	c.edited.add(n)
	c.mayHaveRoom(n)
	c.changedNodes.add(n)
}
