package kubeapi

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"
)

type budget struct {
	obj      *policyv1.PodDisruptionBudget
	selector labels.Selector
	deleted  bool
	given    *policyv1.PodDisruptionBudgetStatus // see keepAsGiven

	selected, healthy int
	owners            map[*workload]int // of the selected pods
	podGroups         map[*podGroup]int
}

// count adds (sign 1) or takes away (sign -1) a selected pod.
func (b *budget) count(p *pod, sign int) {
	b.selected += sign
	if p.ready() {
		b.healthy += sign
	}
	if p.owner != nil {
		adjust(b.owners, p.owner, sign)
	} else if p.operated() {
		adjust(b.podGroups, p.podGroup, sign)
	}
}

type budgetIndex struct {
	budgets       map[string][]*budget // by namespace
	budgetEpoch   uint64
	staleBudgets  queue[*budget]
	budgetsPaused bool
}

func (c *Cluster) applyBudget(obj *policyv1.PodDisruptionBudget) error {
	selector, err := metav1.LabelSelectorAsSelector(obj.Spec.Selector)
	if err != nil {
		return err
	}
	if obj.Spec.MinAvailable != nil && obj.Spec.MaxUnavailable != nil {
		return errors.New("minAvailable and maxUnavailable cannot be both set")
	}
	if _, err := intstr.GetScaledValueFromIntOrPercent(cmp.Or(obj.Spec.MinAvailable, obj.Spec.MaxUnavailable, &intstr.IntOrString{}), 1, true); err != nil {
		return err
	}
	given := obj.Status
	obj.Status = policyv1.PodDisruptionBudgetStatus{}
	if old, ok := c.get(budgets, keyOf(obj)).(*policyv1.PodDisruptionBudget); ok {
		obj.Status = old.Status
		c.forgetBudget(old)
	}
	c.advanceGeneration(budgets, obj)
	c.put(budgets, obj)
	b := &budget{obj: obj, selector: selector, owners: map[*workload]int{}, podGroups: map[*podGroup]int{}}
	if c.restoring() && given.ObservedGeneration > 0 {
		b.given = &given
	}
	for p := range c.matching(obj.Namespace, selector) {
		b.count(p, 1)
	}
	c.budgets[obj.Namespace] = append(c.budgets[obj.Namespace], b)
	c.budgetEpoch++
	c.staleBudgets.add(b)
	return nil
}

func (c *Cluster) forgetBudget(obj object) {
	c.budgetEpoch++
	c.budgets[obj.GetNamespace()] = slices.DeleteFunc(c.budgets[obj.GetNamespace()], func(b *budget) bool {
		b.deleted = b.obj.Name == obj.GetName()
		return b.deleted
	})
}

func (c *Cluster) budgetsOf(s *shape) []*budget {
	if s.budgetEpoch != c.budgetEpoch {
		s.budgets, s.budgetEpoch = nil, c.budgetEpoch
		for _, b := range c.budgets[s.namespace] {
			if b.selector.Matches(s.labels) {
				s.budgets = append(s.budgets, b)
			}
		}
	}
	return s.budgets
}

// status follows pkg/controller/disruption of kubernetes/kubernetes.
func (b *budget) status() policyv1.PodDisruptionBudgetStatus {
	if b.given != nil {
		return b.givenStatus()
	}
	scale, scalable := 0, true
	for w := range b.owners {
		scale += w.wanted()
		scalable = scalable && w.kind != daemonSets && w.kind != jobs
	}
	for f := range b.podGroups { // An operator's resource is taken to have a scale subresource.
		scale += f.size
	}
	spec, expected, desired := b.obj.Spec, scale, 0
	switch {
	case spec.MaxUnavailable != nil:
		unavailable, _ := intstr.GetScaledValueFromIntOrPercent(spec.MaxUnavailable, scale, true)
		desired = max(0, scale-unavailable)
	case spec.MinAvailable == nil:
		expected = 0
	case spec.MinAvailable.Type == intstr.Int:
		expected, desired, scalable = b.selected, spec.MinAvailable.IntValue(), true
	default:
		desired, _ = intstr.GetScaledValueFromIntOrPercent(spec.MinAvailable, scale, true)
	}
	status := policyv1.PodDisruptionBudgetStatus{
		ObservedGeneration: b.obj.Generation, ExpectedPods: int32(expected), DesiredHealthy: int32(desired), CurrentHealthy: int32(b.healthy),
	}
	if expected > 0 && scalable {
		status.DisruptionsAllowed = int32(max(0, b.healthy-desired))
	}
	return status
}

func (c *Cluster) updateBudget(b *budget) {
	if !b.deleted {
		c.setBudgetStatus(b, b.status())
	}
}

func (c *Cluster) setBudgetStatus(b *budget, status policyv1.PodDisruptionBudgetStatus) {
	if !reflect.DeepEqual(status, b.obj.Status) {
		next := *b.obj
		next.Status = status
		b.obj = &next
		c.put(budgets, b.obj)
	}
}

// mayEvict gives the eviction subresource's verdict, and the budget that an eviction would spend:
// https://kubernetes.io/docs/concepts/scheduling-eviction/api-eviction/. The wording is kube-apiserver 1.34's.
func (c *Cluster) mayEvict(p *pod) (*budget, error) {
	covering := c.budgetsOf(p.shape)
	if !p.active() || p.obj.Status.Phase == corev1.PodPending || len(covering) == 0 {
		return nil, nil
	}
	if len(covering) > 1 {
		return nil, &apierrors.StatusError{ErrStatus: metav1.Status{
			Status: metav1.StatusFailure, Code: http.StatusInternalServerError,
			Message: "This pod has more than one PodDisruptionBudget, which the eviction subresource does not support.",
		}}
	}
	b := covering[0]
	status, always := b.obj.Status, ptr.Deref(b.obj.Spec.UnhealthyPodEvictionPolicy, "") == policyv1.AlwaysAllow
	switch {
	case !p.ready() && (always || status.CurrentHealthy >= status.DesiredHealthy && status.DesiredHealthy > 0):
		return nil, nil
	case status.ObservedGeneration < b.obj.Generation:
		return nil, budgetRefusal(10, "The disruption budget %s is still being processed by the server.", b.obj.Name)
	case status.DisruptionsAllowed == 0:
		return nil, budgetRefusal(0, "The disruption budget %s needs %d healthy pods and has %d currently", b.obj.Name, status.DesiredHealthy, status.CurrentHealthy)
	}
	return b, nil
}

func budgetRefusal(retryAfter int, format string, args ...any) error {
	err := apierrors.NewTooManyRequests("Cannot evict pod as it would violate the pod's disruption budget.", retryAfter)
	err.ErrStatus.Details.Causes = []metav1.StatusCause{{Type: policyv1.DisruptionBudgetCause, Message: fmt.Sprintf(format, args...)}}
	return err
}

func (c *Cluster) evict(p *pod, why cause, by string) error {
	b, err := c.mayEvict(p)
	if err != nil {
		return err
	}
	if b != nil {
		status := b.obj.Status
		status.DisruptionsAllowed--
		c.setBudgetStatus(b, status)
	}
	if p.active() {
		c.logMove(Evicted, p)
		c.accountStop(p, why, "evicted by "+by)
	}
	c.terminate(p)
	return nil
}
