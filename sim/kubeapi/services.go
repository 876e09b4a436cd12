package kubeapi

import (
	"cmp"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"akspool/sim/link"
)

// balancer is a Service of type LoadBalancer. Any node in the load balancer serves it, or under the Local policy
// only one with a Ready pod of the Service:
// https://kubernetes.io/docs/tasks/access-application-cluster/create-external-load-balancer/#preserving-the-client-source-ip
type balancer struct {
	namespace, key string
	selector       labels.Selector
	local          bool
}

type balancerIndex struct {
	balancers     map[string]*balancer
	balancerEpoch uint64
	balancedNodes int
}

func (c *Cluster) applyService(obj *corev1.Service) {
	spec := &obj.Spec
	spec.Type = cmp.Or(spec.Type, corev1.ServiceTypeClusterIP)
	c.forgetService(obj)
	if spec.Type == corev1.ServiceTypeLoadBalancer {
		spec.ExternalTrafficPolicy = cmp.Or(spec.ExternalTrafficPolicy, corev1.ServiceExternalTrafficPolicyCluster)
		b := &balancer{obj.Namespace, keyOf(obj), labels.Nothing(), spec.ExternalTrafficPolicy == corev1.ServiceExternalTrafficPolicyLocal}
		if len(spec.Selector) > 0 {
			b.selector = labels.SelectorFromSet(spec.Selector)
		}
		c.balancers[b.key] = b
	}
	c.put(services, obj)
}

func (c *Cluster) forgetService(obj object) {
	delete(c.balancers, keyOf(obj))
	c.balancerEpoch++
}

func (c *Cluster) balancersWhere(wanted func(*balancer) bool) []*balancer {
	found := slices.DeleteFunc(slices.Collect(maps.Values(c.balancers)), func(b *balancer) bool { return !wanted(b) })
	slices.SortFunc(found, func(a, b *balancer) int { return cmp.Compare(a.key, b.key) })
	return found
}

// localBalancersOf lists the Services that reach a shape's pods only through their own nodes.
func (c *Cluster) localBalancersOf(s *shape) []*balancer {
	if s.balancerEpoch != c.balancerEpoch {
		s.balancerEpoch = c.balancerEpoch
		s.balancers = c.balancersWhere(func(b *balancer) bool { return b.local && b.namespace == s.namespace && b.selector.Matches(s.labels) })
	}
	return s.balancers
}

func (p *pod) serving() bool { return p.ready() && p.node.balanced }

// hasOther reports whether the Service has such a pod besides p.
func (c *Cluster) hasOther(b *balancer, p *pod, such func(*pod) bool) bool {
	for other := range c.matching(b.namespace, b.selector) {
		if other != p && such(other) {
			return true
		}
	}
	return false
}

// accountEndpoint records the Services that are cut off with a pod that is about to stop. Nothing can keep
// a Service with a single pod up while that restarts.
func (c *Cluster) accountEndpoint(p *pod, detail string) {
	if !p.serving() {
		return
	}
	for _, b := range c.localBalancersOf(p.shape) {
		if !c.hasOther(b, p, (*pod).serving) && (p.replicated() || c.hasOther(b, p, (*pod).active)) {
			c.harm(link.ServiceUnreachable, b.key, keyOf(p.obj)+": "+detail)
		}
	}
}

// rebalance follows a node into or out of the load balancer, before its pods feel the change. The label counts
// whatever its value:
// https://kubernetes.io/docs/reference/labels-annotations-taints/#node-kubernetes-io-exclude-from-external-load-balancers
func (c *Cluster) rebalance(n *node) {
	was := n.balanced
	n.balanced = n.ready && !n.gone && !labels.Set(n.obj.Labels).Has(corev1.LabelNodeExcludeBalancers)
	switch {
	case n.balanced && !was:
		c.balancedNodes++
	case was && !n.balanced:
		c.balancedNodes--
		// An accident and the autoscaler are nobody's fault.
		if !c.booting && !n.killed && !n.leaving {
			c.accountUnbalanced(n)
		}
	}
}

func (c *Cluster) accountUnbalanced(n *node) {
	var cut queue[*balancer]
	if c.balancedNodes == 0 {
		for _, b := range c.balancersWhere(func(b *balancer) bool { return !b.local }) {
			cut.add(b)
		}
	}
	for _, p := range inOrder(n.pods) {
		for _, b := range c.localBalancersOf(p.shape) {
			if p.ready() && !c.hasOther(b, p, (*pod).serving) {
				cut.add(b)
			}
		}
	}
	how := "excluded from the load balancer"
	if n.gone {
		how = "removed"
	} else if !n.ready {
		how = "stopped"
	}
	cut.drain(func(b *balancer) { c.harm(link.ServiceUnreachable, b.key, "node "+n.machine.Name+" was "+how) })
}
