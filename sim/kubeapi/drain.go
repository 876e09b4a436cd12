package kubeapi

import (
	"cmp"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"akspool/sim/link"
)

// drainRetry is how often kubectl drain tries a refused eviction again.
const drainRetry = 5 * time.Second

type drain struct {
	link.Drain
	why      cause
	by       string
	began    time.Time
	cordoned []*node
	over     bool
}

// Drain implements link.Kubernetes: https://learn.microsoft.com/azure/aks/scale-cluster
func (c *Cluster) Drain(request link.Drain) (cancel func()) {
	d := &drain{Drain: request, why: evicted, by: "AKS"}
	c.do(func() { c.beginDrain(d) })
	return func() { c.do(func() { c.abandonDrain(d) }) }
}

func (c *Cluster) beginDrain(d *drain) {
	d.began = time.Now()
	for _, name := range d.Nodes {
		if n := c.nodes[name]; n != nil && n.obj != nil && !n.obj.Spec.Unschedulable {
			d.cordoned = append(d.cordoned, n)
			c.cordon(n, true)
		}
	}
	c.continueDrain(d)
}

func (c *Cluster) cordon(n *node, on bool) {
	c.refreshNode(n, func(obj *corev1.Node) { obj.Spec.Unschedulable = on })
}

func (c *Cluster) abandonDrain(d *drain) {
	for _, n := range d.cordoned {
		c.cordon(n, false)
	}
	d.over, d.cordoned = true, nil
}

func (c *Cluster) continueDrain(d *drain) {
	if d.over {
		return
	}
	var obstacle error
	for _, name := range d.Nodes {
		if n := c.nodes[name]; n != nil {
			obstacle = cmp.Or(obstacle, c.emptyNode(d, n))
		}
	}
	if obstacle != nil && (d.Timeout == 0 || !c.elapsed(d.began, d.Timeout)) {
		c.after(drainRetry, func() { c.continueDrain(d) })
		return
	}
	d.over = true
	if obstacle != nil {
		c.abandonDrain(d)
	}
	if d.Done != nil {
		c.callUnlocked(func() { d.Done(obstacle) })
	}
}

// emptyNode evicts what it can, and says what is left.
func (c *Cluster) emptyNode(d *drain, n *node) error {
	var refused, slow error
	for _, p := range inOrder(n.pods) {
		if p.daemon() {
			continue
		}
		err := c.admitEviction(p, false)
		if err == nil {
			err = c.evict(p, d.why, d.by)
		}
		if cause, ok := apierrors.StatusCause(err, policyv1.DisruptionBudgetCause); ok {
			err = fmt.Errorf("%w %s", err, cause.Message)
		}
		if err != nil {
			refused = cmp.Or(refused, fmt.Errorf("drain of node %s failed when evicting pod %s: %w", n.machine.Name, keyOf(p.obj), err))
		}
		if !p.gone && n.ready {
			slow = fmt.Errorf("pod %s on node %s has not shut down", keyOf(p.obj), n.machine.Name)
		}
	}
	return cmp.Or(refused, slow)
}

// deletePod deletes a pod around the Eviction API.
func (c *Cluster) deletePod(p *pod, force bool, by string) {
	if p.node != nil && p.node.ready && (force || p.active()) {
		c.accountStop(p, killed, "deleted by "+by)
	}
	if force {
		c.removePod(p)
	} else {
		c.terminate(p)
	}
}
