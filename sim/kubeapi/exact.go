package kubeapi

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"

	"akspool/sim/kubeapi/manifest"
)

// An exact cluster starts as its objects say, even where the simulator's controllers would have done otherwise, because
// the real ones had reasons that the objects do not show.

// restoring reports whether objects are being taken as they are.
func (c *Cluster) restoring() bool { return c.booting && c.cfg.Exact != nil }

// restorePod adds a pod with its node and its status.
func (c *Cluster) restorePod(obj *corev1.Pod) (err error) {
	p, given, leaving, n := &pod{obj: obj}, obj.Status, obj.DeletionTimestamp, c.nodes[obj.Spec.NodeName]
	created, own := obj.CreationTimestamp, obj.Labels
	obj.Spec.NodeName, obj.DeletionTimestamp = "", nil
	c.adopt(p)
	obj.Labels = own
	if p.shape, err = c.newShape(obj.ObjectMeta, &obj.Spec); err != nil {
		return err
	}
	if p.operated() && (p.bare() || p.daemon() || p.owner != nil) {
		return errNotOperated
	}
	if w := p.owner; w != nil && w.kind == daemonSets {
		if p.pinned = cmp.Or(n, c.nodes[namedNode(obj.Spec.Affinity)]); p.pinned == nil {
			return nil
		}
		if leaving == nil || w.daemons[p.pinned] == nil {
			w.daemons[p.pinned] = p
		}
	} else if w != nil {
		p.pinned = w.pinned
	}
	c.addPod(p)
	if n != nil && n.obj != nil {
		c.bind(p, n)
	}
	if given.Phase != "" {
		c.editPod(p, func(obj *corev1.Pod) {
			given.StartTime = cmp.Or(given.StartTime, obj.Status.StartTime)
			obj.Status, obj.CreationTimestamp = given, cmp.Or(created, obj.CreationTimestamp)
		})
	}
	switch {
	case leaving != nil && len(obj.Finalizers) > 0:
		c.editPod(p, func(obj *corev1.Pod) { obj.DeletionTimestamp = leaving })
	case leaving != nil:
		c.terminate(p)
	case p.node != nil && obj.Annotations[manifest.Starting] == "true":
		c.after(p.shape.startup, func() { c.run(p) })
	}
	return nil
}

// namedNode is the node for which a DaemonSet's controller has made a pod.
func namedNode(a *corev1.Affinity) string {
	if a == nil || a.NodeAffinity == nil || a.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution == nil {
		return ""
	}
	for _, term := range a.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution.NodeSelectorTerms {
		if len(term.MatchFields) > 0 && len(term.MatchFields[0].Values) > 0 {
			return term.MatchFields[0].Values[0]
		}
	}
	return ""
}

// givenPods are those that a workload started with. It keeps to them until its specification changes.
type givenPods struct {
	generation int64
	names      []string
	without    set[*node] // the nodes on which a DaemonSet lacked its pod
}

func (w *workload) asGiven() bool { return w.given.generation == w.obj.GetGeneration() }

// kept is the number of pods that the controller maintains.
func (w *workload) kept() int {
	if w.asGiven() && !w.deleted && w.kind != jobs {
		return len(w.given.names)
	}
	return w.wanted()
}

// keepAsGiven runs once all objects are loaded, and before any controller has.
func (c *Cluster) keepAsGiven() {
	for _, w := range c.workloads {
		w.given = givenPods{generation: w.obj.GetGeneration(), without: set[*node]{}}
		for _, p := range inOrder(w.pods) {
			if p.active() || w.kind == statefulSets {
				w.given.names = append(w.given.names, p.obj.Name)
			}
		}
		// Ordinals are in numeric order.
		slices.SortFunc(w.given.names, func(a, b string) int { return cmp.Or(len(a)-len(b), strings.Compare(a, b)) })
	}
	// A pod that the real scheduler refused, and this one would place, has a constraint that is not simulated.
	c.arrivals = slices.DeleteFunc(c.arrivals, func(p *pod) bool {
		refused := slices.ContainsFunc(p.obj.Status.Conditions, func(c corev1.PodCondition) bool { return c.Reason == corev1.PodReasonUnschedulable })
		return p.node == nil && refused && c.choose(p, c.neighboursOf(p.shape)) != nil
	})
	for _, all := range c.budgets {
		for _, b := range all {
			b.keepAsGiven()
		}
	}
	for _, denied := range c.cfg.Exact.Denied {
		verb, resource, _ := strings.Cut(denied, " ")
		c.denied[right{verb, resource}] = true
	}
}

// keepAsGiven keeps the recorded counts if they cannot be worked out, as with an operator's resource or finished pods.
func (b *budget) keepAsGiven() {
	given := b.given
	b.given = nil
	if now := b.status(); given != nil && (now.ExpectedPods != given.ExpectedPods || now.DesiredHealthy != given.DesiredHealthy) {
		b.given = given
	}
}

func (b *budget) givenStatus() policyv1.PodDisruptionBudgetStatus {
	status := *b.given
	status.ObservedGeneration = b.obj.Generation
	if status.ExpectedPods > 0 { // otherwise the real controller has failed to count
		status.CurrentHealthy = int32(b.healthy)
		status.DisruptionsAllowed = max(0, status.CurrentHealthy-status.DesiredHealthy)
	}
	return status
}

// resemble makes a replacement like the pod that was lost, which has what webhooks and admission added to the template.
func (p *pod) resemble(lost *pod) {
	if !p.owner.asGiven() {
		return
	}
	p.obj.Labels, p.obj.Annotations, p.obj.Spec, p.shape = lost.obj.Labels, lost.obj.Annotations, lost.obj.Spec, lost.shape
	p.obj.Spec.NodeName = ""
}
