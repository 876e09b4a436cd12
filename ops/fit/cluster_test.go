package fit_test

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"akspool/ops"
	"akspool/ops/props"
)

const (
	host = corev1.LabelHostname
	zone = corev1.LabelTopologyZone
	gib  = 1 << 30
)

// node has 4 vCPUs and 16 GiB for pods. Its pool is its name without the last character.
func node(name, inZone string, pods ...*ops.Pod) *ops.Node {
	pool := name[:len(name)-1]
	return &ops.Node{
		Name: name, Pool: pool, Ready: true, MaxPods: 30, Pods: pods,
		Allocatable: ops.Resources{MilliCPU: 4000, Memory: 16 * gib, Storage: 100 * gib},
		Labels:      map[string]string{host: name, zone: "westeurope-" + inZone, "agentpool": pool},
	}
}

func changed(n *ops.Node, change func(*ops.Node)) *ops.Node {
	change(n)
	return n
}

func replicas(app string, count int, shape ops.PodShape) []*ops.Pod {
	pods := make([]*ops.Pod, count)
	labels := map[string]string{"app": app}
	for i := range pods {
		pods[i] = &ops.Pod{
			Namespace: "shop", Name: fmt.Sprintf("%s-%d", app, i), Owner: ops.WorkloadID{Kind: "Deployment", Namespace: "shop", Name: app},
			Labels: labels, PodShape: &shape,
		}
	}
	return pods
}

func cpu(milli int64) ops.PodShape { return ops.PodShape{Requests: ops.Resources{MilliCPU: milli}} }

func ofApp(app string) *metav1.LabelSelector {
	return &metav1.LabelSelector{MatchLabels: map[string]string{"app": app}}
}

func term(app, key string) corev1.PodAffinityTerm {
	return corev1.PodAffinityTerm{LabelSelector: ofApp(app), TopologyKey: key}
}

func near(terms ...corev1.PodAffinityTerm) *corev1.Affinity {
	return &corev1.Affinity{PodAffinity: &corev1.PodAffinity{RequiredDuringSchedulingIgnoredDuringExecution: terms}}
}

func apart(terms ...corev1.PodAffinityTerm) *corev1.Affinity {
	return &corev1.Affinity{PodAntiAffinity: &corev1.PodAntiAffinity{RequiredDuringSchedulingIgnoredDuringExecution: terms}}
}

func spread(app, key string, changes ...func(*corev1.TopologySpreadConstraint)) []corev1.TopologySpreadConstraint {
	c := corev1.TopologySpreadConstraint{MaxSkew: 1, TopologyKey: key, WhenUnsatisfiable: corev1.DoNotSchedule, LabelSelector: ofApp(app)}
	for _, change := range changes {
		change(&c)
	}
	return []corev1.TopologySpreadConstraint{c}
}

func nodesWith(key, value string) *corev1.NodeSelector {
	return &corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{{
		MatchExpressions: []corev1.NodeSelectorRequirement{{Key: key, Operator: corev1.NodeSelectorOpIn, Values: []string{value}}},
	}}}
}

func daemonSets(shapes map[string]ops.PodShape) map[ops.WorkloadID]*ops.Workload {
	workloads := map[ops.WorkloadID]*ops.Workload{}
	for name, shape := range shapes {
		id := ops.WorkloadID{Kind: "DaemonSet", Namespace: "kube-system", Name: name}
		workloads[id] = &ops.Workload{ID: id, Template: &ops.Pod{PodShape: &shape}}
	}
	return workloads
}

var (
	d2 = ops.Size{Name: "Standard_D2s_v5", UsableVCPUs: 2, MemoryGiB: 8, MaxDataDisks: 4}
	d4 = ops.Size{Name: "Standard_D4s_v5", UsableVCPUs: 4, MemoryGiB: 16, MaxDataDisks: 8}
	d8 = ops.Size{Name: "Standard_D8s_v5", UsableVCPUs: 8, MemoryGiB: 32, MaxDataDisks: 16}

	cluster = ops.Cluster{Location: "westeurope", Version: "1.33.5"}
)

func pool(name string, edits ...props.Edit) ops.Pool {
	return ops.NewPool(ops.ClusterID{}, name, props.Spec(`{"maxPods":30}`).With(edits...))
}
