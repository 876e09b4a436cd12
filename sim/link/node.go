package link

import (
	"cmp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// ShutdownTaint is what the cloud controller puts on the node of a stopped or deallocated VM:
// https://github.com/Azure/AKS/issues/3313
var ShutdownTaint = corev1.Taint{Key: "node.cloudprovider.kubernetes.io/shutdown", Effect: corev1.TaintEffectNoSchedule}

func (m Machine) Joined(now time.Time) bool { return !m.NeverJoins && !now.Before(m.JoinsAt) }

func (m Machine) Ready(now time.Time) bool {
	return m.Joined(now) && !m.Deallocated && !m.Silent && !now.Before(m.ReadyAt)
}

// NextChange is when Node next gives another answer, or zero if it never will.
func (m Machine) NextChange(now time.Time) time.Time {
	var next time.Time
	for _, at := range []time.Time{m.JoinsAt, m.ReadyAt, m.GPUsAt} {
		if at.After(now) && (next.IsZero() || at.Before(next)) {
			next = at
		}
	}
	return next
}

// Node is the node that a machine registers, as it is at the given time. It lacks the taints that
// Kubernetes' own controllers add to a node that is cordoned or not Ready.
func (c Cluster) Node(p Pool, m Machine, now time.Time) *corev1.Node {
	p.Size, p.Version, p.Image = cmp.Or(m.Size, p.Size), cmp.Or(m.Version, p.Version, c.Version), cmp.Or(m.Image, p.Image)
	if m.OSSKU != "" {
		p.OSSKU, p.FIPS = m.OSSKU, m.FIPS
	}
	labels, taints := c.nodeLabels(p, m), p.NodeTaints()
	capacity, allocatable := resources(p)
	if p.Size.GPUs > 0 && !now.Before(m.GPUsAt) {
		gpu := corev1.ResourceName(p.Size.gpuVendor() + ".com/gpu")
		capacity[gpu] = *resource.NewQuantity(int64(p.Size.GPUs), resource.DecimalSI)
		allocatable[gpu] = capacity[gpu]
	}
	if m.Deallocated {
		taints = append(taints, ShutdownTaint)
	}
	return &corev1.Node{
		TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "Node"},
		ObjectMeta: metav1.ObjectMeta{Name: m.Name, Labels: labels},
		Spec:       corev1.NodeSpec{ProviderID: m.ProviderID, Taints: taints},
		Status: corev1.NodeStatus{
			Capacity:    capacity,
			Allocatable: allocatable,
			Conditions:  []corev1.NodeCondition{readyCondition(m, now)},
			NodeInfo: corev1.NodeSystemInfo{
				KubeletVersion:  "v" + p.Version,
				OperatingSystem: labels[corev1.LabelOSStable],
				Architecture:    labels[corev1.LabelArchStable],
				OSImage:         p.OSSKU,
			},
		},
	}
}

func readyCondition(m Machine, now time.Time) corev1.NodeCondition {
	ready := corev1.NodeCondition{Type: corev1.NodeReady, LastTransitionTime: metav1.NewTime(now)}
	switch {
	case m.Ready(now):
		ready.Status, ready.Reason, ready.Message = corev1.ConditionTrue, "KubeletReady", "kubelet is posting ready status"
	case m.Deallocated || m.Silent:
		ready.Status, ready.Reason, ready.Message = corev1.ConditionUnknown, "NodeStatusUnknown", "Kubelet stopped posting node status."
	default:
		ready.Status, ready.Reason, ready.Message = corev1.ConditionFalse, "KubeletNotReady", "container runtime network not ready"
	}
	return ready
}

// NodeTaints are the taints that the pool puts on its nodes. Spot nodes always have one:
// https://learn.microsoft.com/azure/aks/spot-node-pool
func (p Pool) NodeTaints() []corev1.Taint {
	var taints []corev1.Taint
	for _, text := range p.Taints {
		pair, effect, _ := strings.Cut(text, ":")
		key, value, _ := strings.Cut(pair, "=")
		taints = append(taints, corev1.Taint{Key: key, Value: value, Effect: corev1.TaintEffect(effect)})
	}
	spot := corev1.Taint{Key: spotLabel, Value: "spot", Effect: corev1.TaintEffectNoSchedule}
	if p.Spot && !slices.Contains(taints, spot) {
		taints = append(taints, spot)
	}
	return taints
}
