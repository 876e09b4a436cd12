package manifest

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"akspool/sim/link"
)

// AutoProvisionedNode is a Standard_D4s_v5 that node auto-provisioning has made for a NodePool.
func AutoProvisionedNode(name, nodePool string) string {
	return node(name, func(n *corev1.Node) { n.Labels = map[string]string{link.NodePoolLabel: nodePool} })
}

// HostedNode is a node of the system pool that AKS Automatic hosts.
func HostedNode(name string) string {
	return node(name, func(n *corev1.Node) {
		n.Labels = map[string]string{link.PoolLabel: "hostedpool"}
		n.Spec.Taints = []corev1.Taint{{Key: "CriticalAddonsOnly", Value: "true", Effect: corev1.TaintEffectNoSchedule}}
	})
}

// EvictedNode is a spot node, named as POOL/INDEX, that Azure has deallocated and that its pool still counts.
func EvictedNode(name string) string {
	return node(name, func(n *corev1.Node) {
		n.Spec.Taints = []corev1.Taint{link.ShutdownTaint}
		n.Status.Conditions = []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionUnknown}}
	})
}

// NodeOffering sets extended resources of a node that is named as POOL/INDEX. Zero takes one away.
func NodeOffering(name string, amounts map[corev1.ResourceName]int64) string {
	return node(name, func(n *corev1.Node) {
		n.Status.Allocatable = corev1.ResourceList{}
		for what, amount := range amounts {
			n.Status.Allocatable[what] = *resource.NewQuantity(amount, resource.DecimalSI)
		}
	})
}

// NodeCondition sets a condition of a node that is named as POOL/INDEX. The status is True, False or Unknown.
func NodeCondition(name, condition, status, reason, message string) string {
	return node(name, func(n *corev1.Node) {
		n.Status.Conditions = []corev1.NodeCondition{{
			Type: corev1.NodeConditionType(condition), Status: corev1.ConditionStatus(status), Reason: reason, Message: message,
		}}
	})
}

// Warning is an event about an object. A node is named as POOL/INDEX.
func Warning(kind, name, reason, message string) string {
	about := corev1.ObjectReference{Kind: kind, Name: name}
	if kind != "Node" {
		about.Namespace, about.Name = meta(name).Namespace, meta(name).Name
	}
	return document(corev1.SchemeGroupVersion.WithKind("Event"), &corev1.Event{
		ObjectMeta: metav1.ObjectMeta{Namespace: about.Namespace, GenerateName: "event."}, InvolvedObject: about,
		Type: corev1.EventTypeWarning, Reason: reason, Message: message,
	})
}

func node(name string, edit func(*corev1.Node)) string {
	n := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: name}}
	edit(n)
	return document(corev1.SchemeGroupVersion.WithKind("Node"), n)
}

// NodePool is a Karpenter NodePool with a limit in vCPUs.
func NodePool(name string, vcpus int) string {
	return fmt.Sprintf("\n---\n{apiVersion: karpenter.sh/v1, kind: NodePool, metadata: {name: %s}, spec: {limits: {cpu: %d}}}\n", name, vcpus)
}
