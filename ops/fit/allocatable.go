package fit

import (
	"cmp"
	"maps"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/version"

	"akspool/ops"
	"akspool/ops/props"
)

const (
	mebibyte = 1 << 20
	gibibyte = 1 << 30
)

// What AKS keeps back on each node: https://learn.microsoft.com/azure/aks/node-resource-reservations

func allocatableCPU(cores int) int64 {
	reserved := 140 + 10*(cores-4)
	if cores < 4 {
		reserved = 60 + 40*min(cores-1, 1) + 20*max(cores-2, 0)
	}
	return int64(1000*cores - reserved)
}

func allocatableMemory(total int64, maxPods int, kubernetes string, windows bool) int64 {
	reserved := min(int64(20*maxPods+50)*mebibyte, total/4) + 100*mebibyte
	if v, err := version.ParseGeneric(kubernetes); err == nil && v.LessThan(version.MajorMinor(1, 29)) {
		tier := func(fromGiB, toGiB, percent int64) int64 {
			return max(0, min(total, toGiB*gibibyte)-fromGiB*gibibyte) * percent / 100
		}
		reserved = 750*mebibyte + tier(0, 4, 25) + tier(4, 8, 20) + tier(8, 16, 10) + tier(16, 128, 6) + tier(128, 1<<20, 2)
	}
	if windows {
		reserved += 2 * gibibyte
	}
	// The kernel reports less than the size's nominal memory. This covers published nodes of 4 to 32 GiB, such as that of
	// https://github.com/Azure/AKS/issues/3525
	unreported := 100*mebibyte + total/50
	return max(0, total-reserved-unreported)
}

// allocatableStorage allows for the file system's own 3% and the kubelet's eviction threshold of 10%.
func allocatableStorage(diskGiB int) int64 { return int64(cmp.Or(diskGiB, 128)) * gibibyte * 87 / 100 }

// maxPods is the pool's, or AKS's default for the network.
// https://learn.microsoft.com/azure/aks/concepts-network-ip-address-planning#maximum-pods-per-node
func maxPods(c ops.Cluster, pool ops.Pool) int {
	switch {
	case pool.Spec.Int(props.MaxPods) > 0:
		return pool.Spec.Int(props.MaxPods)
	case c.Network.Overlay:
		return 250
	case c.Network.Plugin == "azure" && pool.Spec.Text(props.PodSubnet) == "":
		return 30
	}
	return 110
}

// allocatable takes each value from a live node that has the same settings, and otherwise from AKS's documentation.
func (b Blueprint) allocatable(c ops.Cluster, live *ops.Node) ops.Resources {
	r := ops.Resources{
		MilliCPU: allocatableCPU(cmp.Or(b.Size.UsableVCPUs, b.Size.VCPUs, 1)),
		Memory:   allocatableMemory(int64(b.Size.MemoryGiB*gibibyte), maxPods(c, b.Pool), cmp.Or(b.Pool.TargetVersion(), c.Version), b.Pool.Windows()),
		Storage:  allocatableStorage(b.Pool.Spec.Int(props.DiskSize)),
		Extended: map[corev1.ResourceName]int64{},
	}
	gpus, gpu := gpusOf(b.Pool, b.Size), gpuResource(b.sizeName())
	if live == nil {
		if b.Size.Name == "" { // nothing is known of the size, so it is not held against any pod
			r.MilliCPU, r.Memory, gpus = 1<<30, 1<<50, 1<<10
		}
		r.Extended[gpu] = gpus
		return r
	}
	like, _ := c.Pool(live.Pool)
	sameSize := b.sameSize(live) || b.Size.Name == ""
	if sameSize && (live.MaxPods == maxPods(c, b.Pool) || b.Size.Name == "") {
		r.MilliCPU, r.Memory = live.Allocatable.MilliCPU, live.Allocatable.Memory
	}
	if like.Spec.Int(props.DiskSize) == b.Pool.Spec.Int(props.DiskSize) && live.Allocatable.Storage > 0 {
		r.Storage = live.Allocatable.Storage
	}
	// Device plugins and operators will advertise on the new nodes what they do on the old.
	maps.Copy(r.Extended, live.Allocatable.Extended)
	if sameSize && like.Spec.Text(props.GPUInstance) == b.Pool.Spec.Text(props.GPUInstance) && OffersGPU(live) {
		return r
	}
	if gpuResource(live.Labels[corev1.LabelInstanceTypeStable]) != gpu {
		maps.DeleteFunc(r.Extended, func(name corev1.ResourceName, _ int64) bool { return isGPU(name) })
	}
	likeGPUs := gpusOf(like, b.LikeSize)
	for name, amount := range r.Extended {
		if isGPU(name) && (likeGPUs > 0 || !sameSize && b.Size.GPUs == 0) {
			r.Extended[name] = amount * gpus / max(1, likeGPUs)
		}
	}
	r.Extended[gpu] = max(r.Extended[gpu]*min(likeGPUs, 1), gpus)
	return r
}
