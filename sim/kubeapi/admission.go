package kubeapi

import (
	"errors"
	"maps"
	"net/http"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"akspool/sim/link"
)

// Enforce replaces AKS's admission rules, as a change to the cluster's settings does.
func (c *Cluster) Enforce(rules link.Admission) { c.do(func() { c.cfg.Admission = rules }) }

// admitNodeEdit is the rule of Deployment Safeguards, which compares only labels and taints. It is called under the lock.
// https://github.com/Azure/azure-policy/blob/master/samples/KubernetesService/restricted-node-edits/template.yaml
func (c *Cluster) admitNodeEdit(old, edited *corev1.Node) error {
	sameTaint := func(a, b corev1.Taint) bool { return a.ToString() == b.ToString() }
	if !c.cfg.Admission.NodeEdits || maps.Equal(old.Labels, edited.Labels) && slices.EqualFunc(old.Spec.Taints, edited.Spec.Taints, sameTaint) {
		return nil
	}
	return &apierrors.StatusError{ErrStatus: metav1.Status{
		Status: metav1.StatusFailure, Code: http.StatusForbidden, Reason: metav1.StatusReasonForbidden,
		Message: `admission webhook "validation.gatekeeper.sh" denied the request: [azurepolicy-k8sazurev1restrictednodeedits-0123456789abcdef0123] ` +
			"Tainting or labelling individual nodes is not recommended. Please use AZ cli to taint/label nodepools instead",
	}}
}

// admitSystemWrite protects kube-system from everybody, although an access review allows the write.
// https://learn.microsoft.com/azure/aks/automatic/aks-automatic-managed-system-node-pools-about
func (c *Cluster) admitSystemWrite(r call) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	denied := c.cfg.Admission.SystemWrites
	if r.subresource == "eviction" {
		denied = c.cfg.Admission.SystemEvictions
	}
	if !denied || r.namespace != metav1.NamespaceSystem || r.Method == http.MethodGet {
		return nil
	}
	return apierrors.NewForbidden(r.kind.resource(), r.name, errors.New("ValidatingAdmissionPolicy 'aks-managed-protect-system-namespaces' with binding "+
		"'aks-managed-protect-system-namespaces-binding' denied request: Modification of resources in managed system namespaces is not allowed"))
}
