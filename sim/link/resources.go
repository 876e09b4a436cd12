package link

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

// GPU is the resource that NVIDIA's device plugin advertises.
const GPU corev1.ResourceName = "nvidia.com/gpu"

// resources follows https://learn.microsoft.com/azure/aks/node-resource-reservations
func resources(p Pool) (capacity, allocatable corev1.ResourceList) {
	maxPods, diskMiB := cmp.Or(p.MaxPods, 110), cmp.Or(p.DiskGiB, 128)<<10
	list := func(milliCPU, memoryMiB, diskMiB int) corev1.ResourceList {
		return corev1.ResourceList{
			corev1.ResourceCPU:              *resource.NewMilliQuantity(int64(milliCPU), resource.DecimalSI),
			corev1.ResourceMemory:           *resource.NewQuantity(int64(max(memoryMiB, 0))<<20, resource.BinarySI),
			corev1.ResourceEphemeralStorage: *resource.NewQuantity(int64(diskMiB)<<20, resource.BinarySI),
			corev1.ResourcePods:             *resource.NewQuantity(int64(maxPods), resource.DecimalSI),
		}
	}
	cores, memoryMiB := p.Size.VCPUs, p.Size.MemoryMiB-kernelMiB(p.Size.MemoryMiB)
	return list(cores*1000, memoryMiB, diskMiB), list(cores*1000-reservedMilliCPU(cores), memoryMiB-reservedMiB(p, maxPods), diskMiB*9/10)
}

// kernelMiB is the part of a size's nominal memory that a node does not report as capacity. Real nodes of 4, 8 and 32 GiB
// report 3,931, 7,939 and 32,090 MiB, and this draws straight lines through those. See https://github.com/Azure/AKS/issues/3525
func kernelMiB(nominal int) int {
	if nominal <= 8192 {
		return 165 + (nominal-4096)*(253-165)/4096
	}
	return 253 + (nominal-8192)*(678-253)/(32768-8192)
}

// reservedMiB is what AKS keeps back, with the eviction threshold. It goes by the nominal memory.
func reservedMiB(p Pool, maxPods int) int {
	reserved := min(20*maxPods+50, p.Size.MemoryMiB/4) + 100
	if p.before(29) {
		reserved = 750
		left := p.Size.MemoryMiB
		for _, tier := range []struct{ gib, percent int }{{4, 25}, {4, 20}, {8, 10}, {112, 6}, {1 << 20, 2}} {
			part := min(left, tier.gib<<10)
			reserved, left = reserved+part*tier.percent/100, left-part
		}
	}
	if p.Windows {
		reserved += 2048
	}
	return reserved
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
