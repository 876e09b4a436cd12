// Package manifest writes YAML for the simulator's Kubernetes objects. Results can be joined with +.
//
// A name is namespace/name, or just name in the default namespace. Pods are labelled app=name,
// and request 100m CPU and 128Mi unless an option says otherwise.
package manifest

import (
	"encoding/json"
	"fmt"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/intstr"

	"akspool/sim/link"
)

// Annotations that tell the simulator how a pod behaves. Durations are simulated time.
const (
	Startup  = "sim.akspool/startup"    // from placement to Ready; 10s by default
	Shutdown = "sim.akspool/shutdown"   // from eviction to gone, within the grace period; 5s by default
	RunsFor  = "sim.akspool/runs-for"   // from Ready to Succeeded; for ever by default
	Crashes  = "sim.akspool/crashes-on" // a selector of the nodes on which it never turns Ready; empty for all
	Scratch  = "sim.akspool/scratch"    // the emptyDir volumes that hold no data, with commas between
	Waits    = "sim.akspool/waits"      // the kubelet's reason for which it stays Pending on its node, or NoScheduler
)

// NoScheduler is the value of Waits for a pod that no scheduler looks at.
const NoScheduler = "NoScheduler"

// Annotations that take "true".
const (
	Unbound  = "sim.akspool/unbound"  // a claim gets no volume
	Starting = "sim.akspool/starting" // a pod of an exact cluster is not Ready only because it has just been made
	Hangs    = "sim.akspool/hangs"    // on its status ConfigMap: the autoscaler does nothing
)

// Load is an annotation of a workload that moves its replicas in a cycle, such as "4,8,6 every 10m".
const Load = "sim.akspool/load"

// DiskDriver is the CSI driver of Azure Disks.
const DiskDriver = "disk.csi.azure.com"

func Deployment(name string, replicas int, options ...Option) string {
	return document(appsv1.SchemeGroupVersion.WithKind("Deployment"), deployment(name, replicas, options))
}

// Fluctuating is a Deployment whose replicas follow a load, written as for the Load annotation.
func Fluctuating(name string, replicas int, load string, options ...Option) string {
	d := deployment(name, replicas, options)
	d.Annotations = map[string]string{Load: load}
	return document(appsv1.SchemeGroupVersion.WithKind("Deployment"), d)
}

func deployment(name string, replicas int, options []Option) *appsv1.Deployment {
	return &appsv1.Deployment{ObjectMeta: meta(name), Spec: appsv1.DeploymentSpec{
		Replicas: new(int32(replicas)), Selector: selector(name), Template: template(name, options),
	}}
}

// StatefulSet has one pod for each zone given, such as "westeurope-1", with a disk in that zone.
// An empty zone stands for a zone-redundant disk.
func StatefulSet(name string, zones []string, options ...Option) string {
	claim := corev1.PersistentVolumeClaim{ObjectMeta: metav1.ObjectMeta{Name: "data"}, Spec: corev1.PersistentVolumeClaimSpec{
		AccessModes: []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
		Resources:   corev1.VolumeResourceRequirements{Requests: corev1.ResourceList{corev1.ResourceStorage: resource.MustParse("128Gi")}},
	}}
	sts := &appsv1.StatefulSet{ObjectMeta: meta(name), Spec: appsv1.StatefulSetSpec{
		Replicas: new(int32(len(zones))), Selector: selector(name), Template: template(name, options),
		VolumeClaimTemplates: []corev1.PersistentVolumeClaim{claim},
	}}
	text := document(appsv1.SchemeGroupVersion.WithKind("StatefulSet"), sts)
	for i, zone := range zones {
		claim.Namespace, claim.Name = sts.Namespace, fmt.Sprintf("data-%s-%d", sts.Name, i)
		claim.Spec.VolumeName = "pvc-" + claim.Namespace + "-" + claim.Name
		text += document(corev1.SchemeGroupVersion.WithKind("PersistentVolumeClaim"), &claim) +
			document(corev1.SchemeGroupVersion.WithKind("PersistentVolume"), Disk(claim.Spec.VolumeName, &claim, zone))
	}
	return text
}

// Disk is the volume that the Azure Disk driver makes for a claim, tied to the zone if there is one.
func Disk(name string, claim *corev1.PersistentVolumeClaim, zone string) *corev1.PersistentVolume {
	v := &corev1.PersistentVolume{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: corev1.PersistentVolumeSpec{
		Capacity: claim.Spec.Resources.Requests, AccessModes: claim.Spec.AccessModes,
		ClaimRef:               &corev1.ObjectReference{Kind: "PersistentVolumeClaim", Namespace: claim.Namespace, Name: claim.Name},
		PersistentVolumeSource: corev1.PersistentVolumeSource{CSI: &corev1.CSIPersistentVolumeSource{Driver: DiskDriver, VolumeHandle: name}},
	}}
	if zone != "" {
		in := corev1.NodeSelectorRequirement{Key: link.DiskZoneLabel, Operator: corev1.NodeSelectorOpIn, Values: []string{zone}}
		v.Spec.NodeAffinity = &corev1.VolumeNodeAffinity{Required: &corev1.NodeSelector{
			NodeSelectorTerms: []corev1.NodeSelectorTerm{{MatchExpressions: []corev1.NodeSelectorRequirement{in}}},
		}}
	}
	return v
}

// DaemonSet is a DaemonSet that tolerates every taint, as AKS's own do.
func DaemonSet(name string, options ...Option) string {
	return document(appsv1.SchemeGroupVersion.WithKind("DaemonSet"), &appsv1.DaemonSet{ObjectMeta: meta(name), Spec: appsv1.DaemonSetSpec{
		Selector: selector(name), Template: template(name, append([]Option{Tolerates("")}, options...)),
	}})
}

// Job is a Job of one pod.
func Job(name string, options ...Option) string {
	return document(batchv1.SchemeGroupVersion.WithKind("Job"), &batchv1.Job{ObjectMeta: meta(name), Spec: jobSpec(name, options)})
}

// CronJob is a nightly CronJob. The simulator never starts it.
func CronJob(name string, options ...Option) string {
	return document(batchv1.SchemeGroupVersion.WithKind("CronJob"), &batchv1.CronJob{ObjectMeta: meta(name), Spec: batchv1.CronJobSpec{
		Schedule: "0 2 * * *", JobTemplate: batchv1.JobTemplateSpec{Spec: jobSpec(name, options)},
	}})
}

func jobSpec(name string, options []Option) batchv1.JobSpec {
	return batchv1.JobSpec{Template: template(name, append([]Option{Restarts(corev1.RestartPolicyNever)}, options...))}
}

// Pod is a bare pod.
func Pod(name string, options ...Option) string {
	t, m := template(name, options), meta(name)
	m.Labels, m.Annotations, m.OwnerReferences = t.Labels, t.Annotations, t.OwnerReferences
	return document(corev1.SchemeGroupVersion.WithKind("Pod"), &corev1.Pod{ObjectMeta: m, Spec: t.Spec})
}

// LoadBalancer is a Service for the workload of the same name.
func LoadBalancer(name string, policy corev1.ServiceExternalTrafficPolicy) string {
	return document(corev1.SchemeGroupVersion.WithKind("Service"), &corev1.Service{ObjectMeta: meta(name), Spec: corev1.ServiceSpec{
		Type: corev1.ServiceTypeLoadBalancer, ExternalTrafficPolicy: policy, Selector: selector(name).MatchLabels, Ports: []corev1.ServicePort{{Port: 443}},
	}})
}

// MinAvailable is a budget for the workload of the same name.
func MinAvailable(name string, pods int) string {
	return budget(name, policyv1.PodDisruptionBudgetSpec{MinAvailable: new(intstr.FromInt(pods))})
}

// MaxUnavailable is a budget for the workload of the same name.
func MaxUnavailable(name string, pods int) string {
	return budget(name, policyv1.PodDisruptionBudgetSpec{MaxUnavailable: new(intstr.FromInt(pods))})
}

func budget(name string, spec policyv1.PodDisruptionBudgetSpec) string {
	spec.Selector = selector(name)
	return document(policyv1.SchemeGroupVersion.WithKind("PodDisruptionBudget"), &policyv1.PodDisruptionBudget{ObjectMeta: meta(name), Spec: spec})
}

func meta(name string) metav1.ObjectMeta {
	if namespace, name, ok := strings.Cut(name, "/"); ok {
		return metav1.ObjectMeta{Namespace: namespace, Name: name}
	}
	return metav1.ObjectMeta{Namespace: corev1.NamespaceDefault, Name: name}
}

func selector(name string) *metav1.LabelSelector {
	return &metav1.LabelSelector{MatchLabels: map[string]string{"app": meta(name).Name}}
}

func template(name string, options []Option) corev1.PodTemplateSpec {
	app := meta(name).Name
	t := corev1.PodTemplateSpec{
		ObjectMeta: metav1.ObjectMeta{Labels: selector(name).MatchLabels, Annotations: map[string]string{}},
		Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: app, Image: "registry.example/" + app + ":1.0"}}},
	}
	for _, option := range append([]Option{Requests("100m", "128Mi")}, options...) {
		option(&t)
	}
	return t
}

// document writes YAML's JSON subset, which loads several times faster than its block style.
func document(kind schema.GroupVersionKind, obj runtime.Object) string {
	obj.GetObjectKind().SetGroupVersionKind(kind)
	text, _ := json.Marshal(obj) // API types always encode.
	return "\n---\n" + string(text) + "\n"
}
