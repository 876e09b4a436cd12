package link

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Labels that AKS sets: https://learn.microsoft.com/azure/aks/use-labels
const (
	aksPrefix = "kubernetes.azure.com/"
	PoolLabel = aksPrefix + "agentpool"
	ModeLabel = aksPrefix + "mode"
	spotLabel = aksPrefix + "scalesetpriority"
	// DiskZoneLabel is the topology key of the Azure Disk CSI driver.
	DiskZoneLabel = "topology.disk.csi.azure.com/zone"
)

// GPU is the resource that NVIDIA's device plugin advertises.
const GPU corev1.ResourceName = "nvidia.com/gpu"

func (m Machine) Joined(now time.Time) bool { return !m.NeverJoins && !now.Before(m.JoinsAt) }

func (m Machine) Ready(now time.Time) bool {
	return m.Joined(now) && !m.Deallocated && !now.Before(m.ReadyAt)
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
	size := cmp.Or(m.Size, p.Size)
	labels := c.nodeLabels(p, m, size)
	capacity, allocatable := resources(p, size)
	if size.GPUs > 0 && !now.Before(m.GPUsAt) {
		capacity[GPU] = *resource.NewQuantity(int64(size.GPUs), resource.DecimalSI)
		allocatable[GPU] = capacity[GPU]
	}
	return &corev1.Node{
		TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "Node"},
		ObjectMeta: metav1.ObjectMeta{Name: m.Name, Labels: labels},
		Spec:       corev1.NodeSpec{ProviderID: m.ProviderID, Taints: p.NodeTaints()},
		Status: corev1.NodeStatus{
			Capacity:    capacity,
			Allocatable: allocatable,
			Conditions:  []corev1.NodeCondition{readyCondition(m, now)},
			NodeInfo: corev1.NodeSystemInfo{
				KubeletVersion:  "v" + cmp.Or(m.Version, p.Version, c.Version),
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
	case m.Deallocated:
		ready.Status, ready.Reason, ready.Message = corev1.ConditionUnknown, "NodeStatusUnknown", "Kubelet stopped posting node status."
	default:
		ready.Status, ready.Reason, ready.Message = corev1.ConditionFalse, "KubeletNotReady", "container runtime network not ready"
	}
	return ready
}

func (c Cluster) nodeLabels(p Pool, m Machine, size Size) map[string]string {
	zone, diskZone := "0", ""
	if m.Zone != "" {
		zone = c.Region + "-" + m.Zone
		diskZone = zone
	}
	labels := map[string]string{
		"agentpool":                      p.Name,
		PoolLabel:                        p.Name,
		ModeLabel:                        either(p.System, "system", "user"),
		DiskZoneLabel:                    diskZone,
		aksPrefix + "cluster":            c.NodeResourceGroup[:min(len(c.NodeResourceGroup), 63)],
		aksPrefix + "role":               "agent",
		aksPrefix + "node-image-version": cmp.Or(m.Image, p.Image),
		aksPrefix + "nodepool-type":      p.Type,
		aksPrefix + "os-sku":             p.OSSKU,
		aksPrefix + "storageprofile":     either(p.EphemeralDisk, "ephemeral", "managed"),
		corev1.LabelHostname:             m.Name,
		corev1.LabelOSStable:             either(p.Windows, "windows", "linux"),
		corev1.LabelArchStable:           either(size.Arm64, "arm64", "amd64"),
		corev1.LabelInstanceTypeStable:   size.Name,
		corev1.LabelTopologyRegion:       c.Region,
		corev1.LabelTopologyZone:         zone,
	}
	if p.Spot {
		labels[spotLabel] = "spot"
	}
	if size.GPUs > 0 {
		labels[aksPrefix+"accelerator"] = "nvidia"
	}
	maps.Copy(labels, p.Labels)
	return labels
}

func either(condition bool, yes, no string) string {
	if condition {
		return yes
	}
	return no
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

// resources follows https://learn.microsoft.com/azure/aks/node-resource-reservations (AKS 1.29 and later).
func resources(p Pool, size Size) (capacity, allocatable corev1.ResourceList) {
	const evictionMiB, windowsMiB = 100, 2048
	maxPods, diskMiB := cmp.Or(p.MaxPods, 110), cmp.Or(p.DiskGiB, 128)<<10
	reservedMiB := min(20*maxPods+50, size.MemoryMiB/4) + evictionMiB
	if p.Windows {
		reservedMiB += windowsMiB
	}
	list := func(milliCPU, memoryMiB, diskMiB int) corev1.ResourceList {
		return corev1.ResourceList{
			corev1.ResourceCPU:              *resource.NewMilliQuantity(int64(milliCPU), resource.DecimalSI),
			corev1.ResourceMemory:           *resource.NewQuantity(int64(max(memoryMiB, 0))<<20, resource.BinarySI),
			corev1.ResourceEphemeralStorage: *resource.NewQuantity(int64(diskMiB)<<20, resource.BinarySI),
			corev1.ResourcePods:             *resource.NewQuantity(int64(maxPods), resource.DecimalSI),
		}
	}
	return list(size.VCPUs*1000, size.MemoryMiB, diskMiB),
		list(size.VCPUs*1000-reservedMilliCPU(size.VCPUs), size.MemoryMiB-reservedMiB, diskMiB*9/10)
}

// reservedMilliCPU gives the documented 60, 100, 140, 180, 260, 420 and 740 for 1 to 64 cores.
func reservedMilliCPU(cores int) int {
	switch {
	case cores <= 1:
		return 60
	case cores <= 4:
		return 60 + 20*cores
	default:
		return 100 + 10*cores
	}
}
