package kubeapi

import (
	"cmp"
	"errors"
	"iter"
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"akspool/sim/kubeapi/manifest"
)

// The ages of pods at the start.
const (
	runningAge = 26 * time.Hour
	pendingAge = 12 * time.Minute
)

type pod struct {
	obj      *corev1.Pod
	order    uint64
	shape    *shape
	owner    *workload
	podGroup *podGroup // when its controller is no workload
	revision string    // of the owner's template
	node     *node
	pinned   *node // the only node for a DaemonSet's pod
	disks    int
	starts   int
	holding  bool // its requests count against its node
	gone     bool

	stopped  cause // set once the account has seen it stop
	replaces *pod
}

func (p *pod) finished() bool {
	return p.obj.Status.Phase == corev1.PodSucceeded || p.obj.Status.Phase == corev1.PodFailed
}

func (p *pod) active() bool { return !p.gone && !p.finished() && p.obj.DeletionTimestamp == nil }

func (p *pod) ready() bool {
	return p.active() && slices.ContainsFunc(p.obj.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
	})
}

// daemon reports whether the pod belongs to its node, as those of DaemonSets and static pods do.
func (p *pod) daemon() bool {
	ref := metav1.GetControllerOfNoCopy(p.obj)
	return ref != nil && (ref.Kind == daemonSets.Kind || ref.Kind == nodes.Kind)
}

func (p *pod) bare() bool { return metav1.GetControllerOfNoCopy(p.obj) == nil }

func (p *pod) runsOnce() bool {
	return p.obj.Spec.RestartPolicy == corev1.RestartPolicyNever || p.obj.Spec.RestartPolicy == corev1.RestartPolicyOnFailure
}

func inOrder(pods set[*pod]) []*pod {
	return slices.SortedFunc(maps.Keys(pods), func(a, b *pod) int { return cmp.Compare(a.order, b.order) })
}

// podLabel keys the index of pods. With an empty name it stands for the whole namespace.
type podLabel struct{ namespace, name, value string }

type podIndex struct {
	pods     map[string]*pod
	labelled map[podLabel]set[*pod]
}

func (x *podIndex) index(p *pod, change func(map[podLabel]set[*pod], podLabel, *pod)) {
	change(x.labelled, podLabel{namespace: p.obj.Namespace}, p)
	for name, value := range p.obj.Labels {
		change(x.labelled, podLabel{p.obj.Namespace, name, value}, p)
	}
}

// matching gives the selected pods of a namespace, in no particular order.
func (x *podIndex) matching(namespace string, selector labels.Selector) iter.Seq[*pod] {
	candidates := x.labelled[podLabel{namespace: namespace}]
	requirements, _ := selector.Requirements()
	for _, r := range requirements {
		if values := r.ValuesUnsorted(); len(values) == 1 && (r.Operator() == selection.Equals || r.Operator() == selection.In) {
			if fewer := x.labelled[podLabel{namespace, r.Key(), values[0]}]; len(fewer) < len(candidates) {
				candidates = fewer
			}
		}
	}
	return func(yield func(*pod) bool) {
		for p := range candidates {
			if selector.Matches(labels.Set(p.obj.Labels)) && !yield(p) {
				return
			}
		}
	}
}

// addPod stores a new pod and queues it for the scheduler.
func (c *Cluster) addPod(p *pod) {
	p.order = c.next()
	p.obj.Status = corev1.PodStatus{Phase: corev1.PodPending}
	if p.obj.CreationTimestamp.IsZero() {
		p.obj.CreationTimestamp = c.stamp(pendingAge)
	}
	// https://kubernetes.io/docs/concepts/scheduling-eviction/pod-scheduling-readiness/
	gated := len(p.obj.Spec.SchedulingGates) > 0
	if gated {
		p.obj.Status.Conditions = []corev1.PodCondition{{
			Type: corev1.PodScheduled, Status: corev1.ConditionFalse, Reason: corev1.PodReasonSchedulingGated,
			Message: "Scheduling is blocked due to non-empty scheduling gates",
		}}
	}
	c.put(pods, p.obj)
	c.pods[keyOf(p.obj)] = p
	c.index(p, join)
	if p.owner != nil {
		p.owner.pods[p] = struct{}{}
	}
	c.joinPodGroup(p)
	if !gated && p.shape.waits != manifest.NoScheduler {
		c.arrivals = append(c.arrivals, p)
	}
	c.podChanged(p, false)
}

// editPod stores a changed copy. The copy is shallow, so edit must replace slices and maps, not modify them.
func (c *Cluster) editPod(p *pod, edit func(*corev1.Pod)) {
	wasReady, next := p.ready(), *p.obj
	c.countInBudgets(p, -1)
	edit(&next)
	p.obj = &next
	c.put(pods, p.obj)
	c.podChanged(p, wasReady)
}

func (c *Cluster) removePod(p *pod) {
	if p.gone {
		return
	}
	wasReady := p.ready()
	c.countInBudgets(p, -1)
	p.gone = true
	c.release(p)
	if p.node != nil {
		delete(p.node.pods, p)
	}
	if p.owner != nil {
		delete(p.owner.pods, p)
	}
	if p.podGroup != nil {
		c.leavePodGroup(p)
	}
	if p.pinned != nil {
		c.changedNodes.add(p.pinned)
	}
	c.index(p, leave)
	delete(c.pods, keyOf(p.obj))
	c.erase(pods, keyOf(p.obj))
	c.podChanged(p, wasReady)
}

func (c *Cluster) countInBudgets(p *pod, sign int) {
	if p.gone {
		return
	}
	for _, b := range c.budgetsOf(p.shape) {
		b.count(p, sign)
		c.staleBudgets.add(b)
	}
}

// podChanged updates the counts of a pod's budgets and controller.
func (c *Cluster) podChanged(p *pod, wasReady bool) {
	c.countInBudgets(p, 1)
	if p.owner != nil {
		p.owner.classify(p)
		c.changedWorkloads.add(p.owner)
		if p.ready() != wasReady {
			c.readinessChanged(p.owner, p)
		}
	}
	if p.operated() {
		c.changedGroups.add(p.podGroup)
	}
	switch _, a := p.availability(); {
	case a == nil || p.ready() == wasReady:
	case wasReady:
		a.countReady(-1)
	default:
		a.countReady(1)
	}
}

// reshape gives a pod other labels and annotations.
func (c *Cluster) reshape(p *pod, s *shape, annotations map[string]string) {
	holding := p.holding
	if holding {
		c.unhold(p)
	}
	c.countInBudgets(p, -1)
	c.index(p, leave)
	p.shape = s
	c.countInBudgets(p, 1)
	c.editPod(p, func(obj *corev1.Pod) { obj.Labels, obj.Annotations = s.labels, annotations })
	c.index(p, join)
	if holding {
		c.hold(p, p.node)
	}
	c.retry = true
}

// updatePod takes new labels and annotations, which is all that an operator changes on a running pod.
func (c *Cluster) updatePod(p *pod, edited *corev1.Pod) (object, error) {
	if !equality.Semantic.DeepEqual(edited.Spec, p.obj.Spec) {
		fault := field.Forbidden(field.NewPath("spec"), "the simulator lets only a pod's labels and annotations change")
		return nil, apierrors.NewInvalid(pods.GroupKind(), edited.Name, field.ErrorList{fault})
	}
	s := p.shape.relabelled(edited.Labels)
	if err := s.readBehaviour(edited.Annotations, &edited.Spec); err != nil {
		return nil, err
	}
	if s.operator.simulated() && p.podGroup == nil {
		return nil, errNotOperated
	}
	c.reshape(p, s, edited.Annotations)
	return p.obj, nil
}

// applyPod adds a pod from a manifest. One from a dump joins its controller, if that is known.
func (c *Cluster) applyPod(obj *corev1.Pod) error {
	if c.pods[keyOf(obj)] != nil {
		return errors.New("a pod cannot be changed; delete it first")
	}
	if c.restoring() {
		return c.restorePod(obj)
	}
	n, err := c.findNode(obj.Spec.NodeName)
	if err != nil && strings.Contains(obj.Spec.NodeName, "/") {
		return err
	}
	p, given := &pod{obj: obj}, obj.Status
	obj.Spec.NodeName, obj.DeletionTimestamp = "", nil
	c.adopt(p)
	if p.owner != nil && p.owner.kind == daemonSets {
		return nil // The DaemonSet makes its own, for the nodes that exist here.
	}
	if p.shape, err = c.newShape(obj.ObjectMeta, &obj.Spec); err != nil {
		return err
	}
	p.shape.waits = cmp.Or(p.shape.waits, lastingWait(given))
	if p.operated() && (p.bare() || p.daemon() || p.owner != nil) {
		return errNotOperated
	}
	c.addPod(p)
	if p.podGroup != nil && !c.booting {
		p.podGroup.clientManaged = true
	}
	if n != nil && n.obj != nil {
		c.bind(p, n)
	}
	if given.Phase == corev1.PodSucceeded || given.Phase == corev1.PodFailed {
		c.editPod(p, func(obj *corev1.Pod) { obj.Status = given })
		c.release(p)
		if p.owner != nil {
			p.owner.countEnded(given.Phase)
		}
	}
	return nil
}
