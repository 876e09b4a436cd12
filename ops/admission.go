package ops

import (
	"errors"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"akspool/ops/seq"
)

// ErrAdmission is the cause of an error by which an admission webhook or policy denied a write to Kubernetes.
var ErrAdmission = errors.New("denied by admission control")

// AdmissionFix is what to do about such a denial.
const AdmissionFix = "Ask the cluster's administrator to exempt you from that admission rule."

// Admission is what admission control answered to dry runs of a drain's writes. An empty text means that it allows the write.
type Admission struct {
	Cordon, Label string
	// SystemEviction is the answer to evicting SystemPod, a pod of kube-system.
	SystemEviction, SystemPod string
}

// MayRestrictDrains reports whether AKS may enforce Deployment Safeguards, or protect kube-system.
// https://learn.microsoft.com/azure/aks/deployment-safeguards
func (c Cluster) MayRestrictDrains() bool { return c.Automatic || c.HostedSystem || c.PolicyAddon }

// LeaseNamespace depends on the cluster alone, so that all operators choose the same. AKS Automatic denies writes in kube-system.
// https://learn.microsoft.com/azure/aks/automatic/aks-automatic-managed-system-node-pools-about
func (c Cluster) LeaseNamespace() string {
	if c.Automatic || c.HostedSystem {
		return corev1.NamespaceDefault
	}
	return metav1.NamespaceSystem
}

// SystemPod is a pod of kube-system that a drain of the node would evict, or nil.
func (n *Node) SystemPod() *Pod {
	pod, _ := seq.Find(n.Pods, func(p *Pod) bool { return p.Namespace == metav1.NamespaceSystem && p.Moves() && !p.Terminating })
	return pod
}

// EditsLabels reports whether the change sets or removes akspool's label or taint.
func (c NodeChange) EditsLabels() bool {
	return c.Excluded != c.Node.Excluded() || c.Avoided != c.Node.Avoided()
}

// KeepingLabels is the change without its edits of the label and the taint.
func (c NodeChange) KeepingLabels() NodeChange {
	if c.DrainAnnotation != nil && c.Excluded != c.Node.Excluded() {
		mark := *c.DrainAnnotation
		mark.Excluded, c.DrainAnnotation = c.Node.Excluded(), &mark
	}
	c.Excluded, c.Avoided = c.Node.Excluded(), c.Node.Avoided()
	return c
}
