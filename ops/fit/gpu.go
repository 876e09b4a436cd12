package fit

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"akspool/ops"
	"akspool/ops/props"
	"akspool/ops/seq"
)

// gpusOf is how many GPUs a node advertises. https://learn.microsoft.com/azure/aks/gpu-multi-instance
func gpusOf(pool ops.Pool, size ops.Size) int64 {
	instances := map[string]int{"MIG1g": 7, "MIG2g": 3, "MIG3g": 2}[pool.Spec.Text(props.GPUInstance)]
	return int64(size.GPUs * max(1, instances))
}

// https://learn.microsoft.com/azure/virtual-machines/sizes/overview#gpu-accelerated
var (
	gpuSize = regexp.MustCompile(`(?i)^Standard_N[CDGV]`)
	amdSize = regexp.MustCompile(`(?i)MI\d{3}|V620|V710|NV\d+as_v4`)
)

func gpuVendor(size string) string {
	if amdSize.MatchString(size) {
		return "amd"
	}
	return "nvidia"
}

// gpuResource is the name under which the vendor's device plugin offers the size's GPUs by default.
func gpuResource(size string) corev1.ResourceName {
	return corev1.ResourceName(gpuVendor(size) + ".com/gpu")
}

// isGPU also knows partitions such as nvidia.com/mig-1g.10gb, the names of GPU-sharing schedulers, and that of Windows.
func isGPU(name corev1.ResourceName) bool {
	text := string(name)
	return strings.HasPrefix(text, "nvidia.com/") || strings.HasPrefix(text, "amd.com/") || strings.Contains(text, "gpu") || text == "microsoft.com/directx"
}

// gpuIn is the first GPU resource among these, or empty.
func gpuIn(r ops.Resources) (first corev1.ResourceName) {
	for name, amount := range r.Extended {
		if amount > 0 && isGPU(name) && (first == "" || name < first) {
			first = name
		}
	}
	return first
}

// OffersGPU reports whether pods can request a GPU of the node, under any name.
func OffersGPU(n *ops.Node) bool { return gpuIn(n.Allocatable) != "" }

// WithholdsGPU reports whether a Ready node has a GPU and does not offer it.
func WithholdsGPU(n *ops.Node) bool { return n.Ready && hasGPU(n) && !OffersGPU(n) }

func hasGPU(n *ops.Node) bool {
	return n.Labels[acceleratorLabels[0]] != "" || gpuSize.MatchString(n.Labels[corev1.LabelInstanceTypeStable])
}

// MissingGPU is a Ready node that has a GPU and does not offer it, although it is meant to.
type MissingGPU struct {
	Node *ops.Node
	// Plugin says what shows that a device plugin is meant to run there. It is empty if only Wanted does.
	Plugin string
	// Wanted are the Pending pods that would run there if it offered its GPU.
	Wanted []*ops.Pod
}

func (m MissingGPU) Name() string { return m.Node.Name }

// MissingGPUs finds such nodes among the given ones. AKS does not install a device plugin by default, and pods can reach a GPU
// without one, so a node that nothing expects a GPU of is not among them. replaced are the pools whose place the nodes take.
// https://learn.microsoft.com/azure/aks/use-nvidia-gpu
func MissingGPUs(k *ops.Kube, nodes []*ops.Node, replaced ...string) []MissingGPU {
	bare := seq.Filter(nodes, WithholdsGPU)
	if len(bare) == 0 {
		return nil
	}
	offering := seq.Filter(k.Nodes, OffersGPU)
	pending := seq.Filter(k.Unbound, func(p *ops.Pod) bool { return p.Unschedulable != "" && !p.Terminating && gpuIn(p.Requests) != "" })
	plugins := daemons(seq.Filter(daemonsOf(k), func(d daemon) bool { return devicePlugin.MatchString(d.pod.Owner.String()) }))
	var missing []MissingGPU
	for _, n := range bare {
		m := MissingGPU{Node: n, Wanted: seq.Filter(pending, func(p *ops.Pod) bool { return wantsGPUOf(p, n) })}
		if peer, found := seq.Find(offering, func(o *ops.Node) bool { return o.Group() == n.Group() || slices.Contains(replaced, o.Pool) }); found {
			m.Plugin = fmt.Sprintf("node %s of pool %s offers %s", peer.Name, peer.Group(), gpuIn(peer.Allocatable))
		} else if due := plugins.podsOn(n); len(due) > 0 {
			m.Plugin = fmt.Sprintf("DaemonSet %s is meant to run there", due[0].Owner)
		}
		if m.Plugin != "" || len(m.Wanted) > 0 {
			missing = append(missing, m)
		}
	}
	return missing
}

// devicePlugin matches the names that NVIDIA, AMD and their operators give their DaemonSets.
var devicePlugin = regexp.MustCompile(`(?i)(nvidia|nvdp|amd|gpu)[^/]*-device-plugin`)

func wantsGPUOf(p *ops.Pod, n *ops.Node) bool {
	vendor, _, _ := strings.Cut(string(gpuIn(p.Requests)), ".")
	otherVendor := slices.Contains([]string{"nvidia", "amd"}, vendor) && vendor != gpuVendor(n.Labels[corev1.LabelInstanceTypeStable])
	return !otherVendor && Admits(n, p.PodShape) && p.Requests.CPUAndMemoryWithin(n.Allocatable)
}
