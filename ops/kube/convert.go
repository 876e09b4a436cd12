package kube

import (
	"encoding/json"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"

	"akspool/ops"
	"akspool/ops/txt"
)

// https://learn.microsoft.com/azure/aks/use-labels
const (
	poolLabel  = "kubernetes.azure.com/agentpool"
	imageLabel = "kubernetes.azure.com/node-image-version"
)

const (
	deployment  = "Deployment"
	replicaSet  = "ReplicaSet"
	statefulSet = "StatefulSet"
	daemonSet   = "DaemonSet"
	cronJob     = "CronJob"
)

// converter turns Kubernetes objects into the smaller types that akspool reads. A result never points into its object,
// because that would keep the object's whole page in memory.
type converter struct {
	shapes shared[*ops.PodShape]
	labels shared[map[string]string]
}

func (*converter) node(n *corev1.Node) *ops.Node {
	out := &ops.Node{
		Name: n.Name, Pool: n.Labels[poolLabel], NodePool: n.Labels[ops.NodePoolLabel], Zone: n.Labels[corev1.LabelTopologyZone],
		ProviderID: n.Spec.ProviderID, ResourceVersion: n.ResourceVersion,
		Version: txt.Clean(n.Status.NodeInfo.KubeletVersion), Image: n.Labels[imageLabel],
		Created: n.CreationTimestamp.Time, Cordoned: n.Spec.Unschedulable, Labels: n.Labels, Taints: n.Spec.Taints,
		Allocatable: resources(n.Status.Allocatable), MaxPods: int(n.Status.Allocatable.Pods().Value()),
		DrainAnnotation: parseDrainAnnotation(n.Annotations[ops.DrainAnnotationKey]),
	}
	for _, condition := range n.Status.Conditions {
		out.Conditions = append(out.Conditions, ops.Condition{
			Type: txt.Clean(string(condition.Type)), Status: txt.Clean(string(condition.Status)),
			Reason: txt.Clean(condition.Reason), Message: txt.Clean(condition.Message), Since: condition.LastTransitionTime.Time,
		})
		if condition.Type == corev1.NodeReady {
			out.Ready = condition.Status == corev1.ConditionTrue
			if condition.Status == corev1.ConditionFalse {
				out.UnreadySince = condition.LastTransitionTime.Time
			}
		}
	}
	out.Deallocated = !out.Ready && slices.ContainsFunc(n.Spec.Taints, func(t corev1.Taint) bool { return t.Key == ops.ShutdownTaint })
	return out
}

// parseDrainAnnotation is nil for an annotation that akspool cannot have written.
func parseDrainAnnotation(text string) *ops.DrainAnnotation {
	var mark *ops.DrainAnnotation
	if text == "" || json.Unmarshal([]byte(text), &mark) != nil || mark == nil {
		return nil
	}
	mark.Owner = txt.Clean(mark.Owner)
	for i, w := range mark.Workloads {
		mark.Workloads[i].WorkloadID = ops.WorkloadID{Kind: txt.Clean(w.Kind), Namespace: txt.Clean(w.Namespace), Name: txt.Clean(w.Name)}
	}
	return mark
}

func resources(list corev1.ResourceList) (r ops.Resources) {
	for name, amount := range list {
		switch {
		case name == corev1.ResourceCPU:
			r.MilliCPU = amount.MilliValue()
		case name == corev1.ResourceMemory:
			r.Memory = amount.Value()
		case name == corev1.ResourceEphemeralStorage:
			r.Storage = amount.Value()
		case name != corev1.ResourcePods && !amount.IsZero():
			if r.Extended == nil {
				r.Extended = map[corev1.ResourceName]int64{}
			}
			r.Extended[name] = amount.Value()
		}
	}
	return r
}

func (c *converter) workload(kind string, meta *metav1.ObjectMeta, wanted, available int32, template *corev1.PodTemplateSpec) *ops.Workload {
	id := ops.WorkloadID{Kind: kind, Namespace: meta.Namespace, Name: meta.Name}
	sample := &ops.Pod{
		Namespace: id.Namespace, Name: id.Name, Owner: id, Node: template.Spec.NodeName,
		Labels: c.shareLabels(template.Labels), Claims: claimsOf(&template.Spec), PodShape: c.shape(&corev1.Pod{ObjectMeta: template.ObjectMeta, Spec: template.Spec}),
	}
	return &ops.Workload{ID: id, Wanted: int(wanted), Available: int(available), Template: sample}
}

func (c *converter) deployment(d *appsv1.Deployment) *ops.Workload {
	return c.workload(deployment, &d.ObjectMeta, ptr.Deref(d.Spec.Replicas, 1), d.Status.AvailableReplicas, &d.Spec.Template)
}

func (c *converter) statefulSet(s *appsv1.StatefulSet) *ops.Workload {
	return c.workload(statefulSet, &s.ObjectMeta, ptr.Deref(s.Spec.Replicas, 1), s.Status.AvailableReplicas, &s.Spec.Template)
}

func (c *converter) daemonSet(d *appsv1.DaemonSet) *ops.Workload {
	return c.workload(daemonSet, &d.ObjectMeta, d.Status.DesiredNumberScheduled, d.Status.NumberAvailable, &d.Spec.Template)
}

func (c *converter) cronJob(j *batchv1.CronJob) *ops.Workload {
	return c.workload(cronJob, &j.ObjectMeta, 0, 0, &j.Spec.JobTemplate.Spec.Template)
}

// replicas is a ReplicaSet: part of a Deployment, or else a workload of its own.
type replicas struct {
	deployment string
	standalone *ops.Workload
}

func (c *converter) replicaSet(r *appsv1.ReplicaSet) replicas {
	if owner := controllerOf(r); owner.Kind == deployment {
		return replicas{deployment: owner.Name}
	}
	return replicas{standalone: c.workload(replicaSet, &r.ObjectMeta, ptr.Deref(r.Spec.Replicas, 1), r.Status.AvailableReplicas, &r.Spec.Template)}
}

// controllerOf tells an operator's kind from the built-in one of the same name, such as OpenKruise's StatefulSet,
// whose absence from the watched workloads would read as deletion.
func controllerOf(obj metav1.Object) ops.WorkloadID {
	ref := metav1.GetControllerOfNoCopy(obj)
	if ref == nil {
		return ops.WorkloadID{}
	}
	kind := ref.Kind
	if group, _, ok := strings.Cut(ref.APIVersion, "/"); ok && group != apps.Group && (kind == deployment || kind == replicaSet || kind == statefulSet) {
		kind += "." + group
	}
	return ops.WorkloadID{Kind: txt.Clean(kind), Namespace: obj.GetNamespace(), Name: txt.Clean(ref.Name)}
}

// service is nil unless it is a load balancer for pods.
func (*converter) service(s *corev1.Service) *ops.Balancer {
	if s.Spec.Type != corev1.ServiceTypeLoadBalancer || len(s.Spec.Selector) == 0 {
		return nil
	}
	return &ops.Balancer{Namespace: s.Namespace, Name: s.Name, Selector: labels.SelectorFromSet(s.Spec.Selector)}
}

func (*converter) budget(b *policyv1.PodDisruptionBudget) *ops.Budget {
	out := &ops.Budget{
		Namespace: b.Namespace, Name: b.Name, Rule: "no rule", Allowed: int(b.Status.DisruptionsAllowed),
		Healthy: int(b.Status.CurrentHealthy), Required: int(b.Status.DesiredHealthy), Expected: int(b.Status.ExpectedPods),
		// Zalando's Postgres operator sets no owner on its budgets, only this label.
		Operated: len(b.OwnerReferences) > 0 || b.Labels["application"] == "spilo",
		OfAKS: b.Labels["kubernetes.azure.com/managedby"] == "aks" || b.Labels["addonmanager.kubernetes.io/mode"] != "" ||
			ops.IsAddOnBudget(b.Namespace, b.Name),
	}
	var err error
	if out.Selector, err = metav1.LabelSelectorAsSelector(b.Spec.Selector); err != nil {
		out.Selector = labels.Nothing() // as the Eviction API has it
	}
	switch {
	case b.Spec.MinAvailable != nil:
		out.Rule = "minAvailable " + b.Spec.MinAvailable.String()
	case b.Spec.MaxUnavailable != nil:
		out.Rule = "maxUnavailable " + b.Spec.MaxUnavailable.String()
	}
	if b.Status.ObservedGeneration < b.Generation {
		out.Allowed = 0 // until its controller has seen an edit, a budget allows nothing
	}
	return out
}

// claim is a stored claim, without what its volume adds.
type claim struct {
	volume, class string
	hasNode       bool
}

func (*converter) claim(c *corev1.PersistentVolumeClaim) claim {
	return claim{c.Spec.VolumeName, txt.Clean(ptr.Deref(c.Spec.StorageClassName, "")), c.Annotations["volume.kubernetes.io/selected-node"] != ""}
}

func (*converter) volume(v *corev1.PersistentVolume) ops.Claim {
	claim := ops.Claim{AzureDisk: v.Spec.AzureDisk != nil || v.Spec.CSI != nil && v.Spec.CSI.Driver == "disk.csi.azure.com"}
	if v.Spec.NodeAffinity != nil {
		claim.NodeAffinity = v.Spec.NodeAffinity.Required
	}
	return claim
}

func (*converter) namespace(n *corev1.Namespace) map[string]string { return n.Labels }
