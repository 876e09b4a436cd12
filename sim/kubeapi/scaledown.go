package kubeapi

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"akspool/sim/link"
)

// The rules here are from cluster-autoscaler/FAQ.md of kubernetes/autoscaler, "How does scale-down work?".
const scaleDownDisabled = "cluster-autoscaler.kubernetes.io/scale-down-disabled"

var leavingTaint = corev1.Taint{Key: "ToBeDeletedByClusterAutoscaler", Effect: corev1.TaintEffectNoSchedule}

// scaleDown removes nodes that have long been idle: empty ones in bulk, others one at a time.
func (c *Cluster) scaleDown(managed []*pool) {
	due := c.idleNodes(managed)
	if len(due) == 0 || slices.ContainsFunc(c.allNodes(), func(n *node) bool { return n.leaving }) {
		return
	}
	if !c.elapsed(c.lastScaleUp, delayAfterAdd) {
		c.scanAt(c.lastScaleUp, delayAfterAdd)
		return
	}
	removed := 0
	for _, n := range due {
		if len(n.movablePods()) == 0 && n.pool.target() > n.pool.Min && removed < emptyBulkDelete {
			c.removeIdleNode(n, "ScaleDownEmpty")
			removed++
		}
	}
	if removed > 0 {
		return
	}
	for _, n := range due {
		if c.removable(n) {
			c.removeIdleNode(n, "ScaleDown")
			return
		}
		n.idleSince = time.Now()
		c.scanAt(n.idleSince, unneededTime)
	}
}

// idleNodes keeps each node's idle time, and lists those whose time is up, the newest first.
func (c *Cluster) idleNodes(managed []*pool) (due []*node) {
	for _, p := range c.pools {
		spare := slices.Contains(managed, p) && p.target() > p.Min
		for _, n := range slices.Backward(p.nodes) {
			switch {
			case !spare || !n.idle() || c.upcoming(n):
				n.idleSince = time.Time{}
			case n.idleSince.IsZero():
				n.idleSince = time.Now()
				c.scanAt(n.idleSince, unneededTime)
			case c.elapsed(n.idleSince, unneededTime):
				due = append(due, n)
			}
		}
	}
	return due
}

func (n *node) idle() bool {
	return n.ready && n.obj.Annotations[scaleDownDisabled] != "true" &&
		max(n.share(corev1.ResourceCPU), n.share(corev1.ResourceMemory), n.share(link.GPU)) < idleUtilisation
}

// movablePods are the pods that would have to move.
func (n *node) movablePods() []*pod {
	return slices.DeleteFunc(inOrder(n.pods), func(p *pod) bool { return p.daemon() || p.finished() })
}

// removable reports whether every pod of a node may move, and has somewhere to go.
func (c *Cluster) removable(n *node) bool {
	var moved []*pod
	n.leaving = true
	defer func() {
		n.leaving = false
		for _, p := range moved {
			if p.holding {
				c.unhold(p)
			}
			c.hold(p, n)
		}
	}()
	for _, p := range n.movablePods() {
		_, refused := c.mayEvict(p)
		unguardedAddOn := p.obj.Namespace == "kube-system" && len(c.budgetsOf(p.shape)) == 0
		if refused != nil || unguardedAddOn || p.owner == nil || p.hasEmptyDir() || p.obj.Annotations[safeToEvict] == "false" {
			return false
		}
		c.unhold(p)
		moved = append(moved, p)
		elsewhere := c.choose(p, c.neighboursOf(p.shape))
		if elsewhere == nil {
			return false
		}
		c.hold(p, elsewhere)
	}
	return true
}

func (c *Cluster) removeIdleNode(n *node, reason string) {
	poolName, name := n.pool.Name, n.machine.Name
	c.markLeaving(n, true)
	c.autoscalerEvent(n.obj, corev1.EventTypeNormal, "ScaleDown", "marked the node as toBeDeleted/unschedulable")
	c.statusEvent(corev1.EventTypeNormal, reason, "Scale-down: removing node "+name)
	drained := func(err error) {
		if err == nil {
			err = c.cfg.Azure.Remove(poolName, name)
		}
		if err != nil {
			c.do(func() { c.cancelRemoval(n, err) })
		}
	}
	c.continueDrain(&drain{
		Drain: link.Drain{Nodes: []string{name}, Timeout: maxEvictionTime, Done: drained},
		why:   rebalanced, by: "the cluster autoscaler", began: time.Now(),
	})
}

func (c *Cluster) cancelRemoval(n *node, err error) {
	n.idleSince = time.Time{}
	c.markLeaving(n, false)
	if n.obj != nil {
		c.autoscalerEvent(n.obj, corev1.EventTypeWarning, "ScaleDownFailed", "failed to delete the node: "+err.Error())
	}
}

func (c *Cluster) markLeaving(n *node, leaving bool) {
	n.leaving = leaving
	c.refreshNode(n, func(obj *corev1.Node) {
		obj.Spec.Taints = slices.DeleteFunc(obj.Spec.Taints, func(t corev1.Taint) bool { return t.Key == leavingTaint.Key })
		if leaving {
			obj.Spec.Taints = append(obj.Spec.Taints, leavingTaint)
		}
	})
}
