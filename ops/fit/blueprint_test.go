package fit_test

import (
	"testing"

	corev1 "k8s.io/api/core/v1"

	"akspool/ops"
	"akspool/ops/fit"
	"akspool/ops/props"
)

// The figures are those of https://learn.microsoft.com/azure/aks/node-resource-reservations
func TestAllocatable(t *testing.T) {
	predict := func(size ops.Size, edits ...props.Edit) ops.Resources {
		return fit.Nodes(&ops.Kube{}, cluster, pool("apps", edits...), size, 1)[0].Allocatable
	}
	for cores, reserved := range map[int]int64{1: 60, 2: 100, 4: 140, 8: 180, 16: 260, 32: 420, 64: 740} {
		if got := predict(ops.Size{Name: "any", UsableVCPUs: cores}).MilliCPU; got != int64(cores)*1000-reserved {
			t.Errorf("%d cores leave %dm", cores, got)
		}
	}
	// The kernel's share is 100 MiB and 2%.
	if got := predict(ops.Size{Name: "any", MemoryGiB: 8}, props.Set(props.OSType, "Windows")).Memory >> 20; got != 8192-650-100-2048-264 {
		t.Errorf("8 GiB leave %d MiB on Windows", got)
	}
}

// A prediction above a real node's figure would pass pods that do not fit, and one far below it would raise false blockers.
func TestAllocatableMemoryIsJustBelowThatOfPublishedNodes(t *testing.T) {
	for _, c := range []struct {
		gib     float64
		version string
		realMiB int64
	}{{4, "1.28.9", 2157}, {8, "1.33.5", 5791}, {32, "1.33.5", 29740}} {
		p := pool("apps", props.Set(props.MaxPods, 110), props.Set(props.Version, c.version))
		got := fit.Nodes(&ops.Kube{}, cluster, p, ops.Size{Name: "any", MemoryGiB: c.gib}, 1)[0].Allocatable.Memory >> 20
		if got > c.realMiB || got < c.realMiB*99/100 {
			t.Errorf("%v GiB leave %d MiB, and a real node has %d", c.gib, got, c.realMiB)
		}
	}
}

func TestNewNodesTakeAfterLiveOnes(t *testing.T) {
	const gpu, kvm = "nvidia.com/gpu", "devices.kubevirt.io/kvm"
	nc24, nc48 := ops.Size{Name: "NC24", UsableVCPUs: 24, MemoryGiB: 220, GPUs: 1}, ops.Size{Name: "NC48", UsableVCPUs: 48, MemoryGiB: 440, GPUs: 2}
	k := &ops.Kube{Nodes: []*ops.Node{changed(node("gpu1", "1"), func(n *ops.Node) {
		n.Labels[corev1.LabelInstanceTypeStable], n.Labels["license"], n.Labels["nvidia.com/gpu.present"] = "NC24", "cad", "true"
		n.Allocatable.Extended = map[corev1.ResourceName]int64{gpu: 4, kvm: 1000} // one GPU, time-sliced
	})}}
	predict := func(size ops.Size) *ops.Node {
		return fit.Blueprint{Pool: pool("tmp", props.Set(props.Priority, "Spot")), Size: size, Like: "gpu", LikeSize: nc24}.Nodes(k, cluster, 1)[0]
	}
	same, larger, plain := predict(nc24), predict(nc48), predict(d8)
	if same.Allocatable.MilliCPU != 4000 || larger.Allocatable.MilliCPU != 47420 {
		t.Errorf("CPU: %d at the live size, %d at another", same.Allocatable.MilliCPU, larger.Allocatable.MilliCPU)
	}
	if same.Allocatable.Extended[gpu] != 4 || larger.Allocatable.Extended[gpu] != 8 || plain.Allocatable.Extended[gpu] != 0 || plain.Allocatable.Extended[kvm] != 1000 {
		t.Errorf("extended resources: %v, %v, %v", same.Allocatable.Extended, larger.Allocatable.Extended, plain.Allocatable.Extended)
	}
	if larger.Labels["nvidia.com/gpu.present"] == "" || plain.Labels["nvidia.com/gpu.present"] != "" || same.Labels["license"] != "" || same.Labels["agentpool"] != "tmp" {
		t.Errorf("labels: %v, and without a GPU %v", larger.Labels, plain.Labels)
	}
	if len(same.Taints) != 1 || same.Taints[0].ToString() != ops.SpotTaint || same.Labels[ops.SpotLabel] != "spot" {
		t.Errorf("a spot node has %v and %v", same.Taints, same.Labels)
	}
}

func TestDemand(t *testing.T) {
	for _, c := range []struct {
		name  string
		pods  []*ops.Pod
		nodes [3]int // of 2, 4 and 8 vCPUs
	}{
		{"no pods", nil, [3]int{1, 1, 1}},
		{"by CPU", replicas("web", 12, cpu(1000)), [3]int{12, 4, 2}},
		{"by max pods", replicas("web", 60, cpu(1)), [3]int{3, 3, 3}},
		{"too large for a size", replicas("web", 2, cpu(3800)), [3]int{0, 0, 1}},
		{"one to a node", replicas("web", 9, ops.PodShape{Affinity: apart(term("web", host))}), [3]int{9, 9, 9}},
		{"bound to a size", replicas("web", 1, ops.PodShape{NodeSelector: map[string]string{corev1.LabelInstanceTypeStable: d4.Name}}), [3]int{0, 1, 0}},
	} {
		k := &ops.Kube{Nodes: []*ops.Node{node("apps1", "1", c.pods...), node("other1", "1")}, Workloads: daemonSets(map[string]ops.PodShape{"logs": cpu(100)})}
		demand := fit.DemandOf(k, cluster, "apps")
		if got := [3]int{demand.Nodes(pool("apps"), d2), demand.Nodes(pool("apps"), d4), demand.Nodes(pool("apps"), d8)}; got != c.nodes {
			t.Errorf("%s: got %v, want %v", c.name, got, c.nodes)
		}
	}
}
