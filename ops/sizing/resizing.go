package sizing

import (
	"cmp"
	"strings"
	"time"

	"akspool/ops"
	"akspool/ops/lifecycle"
	"akspool/ops/props"
)

// Allow lets in sizes that need the operator's judgement.
type Allow struct {
	OtherArchitecture bool // amd64 or Arm64
	Burstable         bool
	Retiring          bool
	OtherPriority     bool // Spot or regular
	OtherGPU          bool // another model of GPU, or a smaller part of one
}

// ObjectionAtAnyCount is Objection for a pool whose count can change too, so that its nodes may be smaller or far larger.
// https://learn.microsoft.com/azure/aks/quotas-skus-regions#restricted-vm-sizes
func (n Need) ObjectionAtAnyCount(s ops.Size, allow Allow, now time.Time) string {
	is := parse(s.Name)
	switch kind := n.kindObjection(s, allow, min(n.Size.GPUs, 1)); {
	case kind != "":
		return kind
	case is.class == "":
		return "akspool does not know what it is built for"
	case lifecycle.OfSize(s.Name).Retired(now):
		return "its series is retired"
	case s.UsableVCPUs < 2 || s.MemoryGiB < 2:
		return "it is too small for a node"
	case n.Pool.System() && (s.UsableVCPUs < 4 || s.MemoryGiB < 4 || is.class == "b"):
		return "it does not meet the requirements of a System pool"
	case n.Pool.Windows() && s.Arm64:
		return "AKS does not run Windows on Arm64"
	case s.GPUs > 0 && is.splitsGPUs() && !allow.OtherGPU && s.VCPUs*n.Size.GPUs < n.Size.VCPUs*s.GPUs:
		return "it has a smaller part of a GPU"
	}
	// A local disk shrinks with the size. It must not where it is what the size was chosen for, or holds the pods' files.
	local := min(n.Size.LocalGiB, 1)
	if is.purpose() == "l" || n.Pool.Spec.Text(props.KubeletDisk) == "Temporary" {
		local = n.Size.LocalGiB
	}
	return cmp.Or(n.diskObjection(s, local), n.settingsObjection(s))
}

// ObjectionToKeeping says why a pool's own size is not recommended, even at a lower count.
func ObjectionToKeeping(s ops.Size, allow Allow) string {
	s.Restricted = false // no new node is needed
	return Need{Size: s}.kindObjection(s, allow, 0)
}

// splitsGPUs reports whether the smaller sizes of the series have a part of a GPU, which the catalogue counts as one.
// https://learn.microsoft.com/azure/virtual-machines/sizes/gpu-accelerated/nvadsa10v5-series
func (n name) splitsGPUs() bool {
	return n.class == "nv" || n.class == "ng" || strings.Contains(n.gpu, "rtx")
}
