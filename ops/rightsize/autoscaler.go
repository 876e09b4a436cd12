package rightsize

import (
	"math"

	"akspool/ops"
	"akspool/ops/props"
	"akspool/ops/txt"
)

// scaleDownThreshold is the share of a node that has to be requested for the autoscaler to keep it, by default.
// https://learn.microsoft.com/azure/aks/cluster-autoscaler#cluster-autoscaler-profile-settings
const scaleDownThreshold = 0.5

// setBaseline leaves out of every saving the nodes of an autoscaled pool that its pods do not need. The autoscaler removes
// them by itself, or else adds them again with the next load, so only what the size or the minimum saves will last.
func (s *poolSearch) setBaseline() {
	s.baseline = s.Pool.Count
	if !s.Pool.Autoscaler.On || s.own.count == 0 {
		return
	}
	cpu, memory := s.Requests.ShareOf(s.own.packing.Node.Allocatable)
	settled := max(s.own.packing.Nodes(), int(max(cpu, memory)/scaleDownThreshold))
	if s.baseline = min(s.Pool.Count, max(s.Pool.Autoscaler.Min, min(settled, s.own.count))); s.baseline < s.Pool.Count {
		s.note("The pool could run on %s of today's size within the autoscaler's range, so savings are measured from there and not from today's %d",
			txt.Plural(s.baseline, "node"), s.Pool.Count)
	}
}

// bounds converts the autoscaler's range. The minimum holds as many of these pods as it did, and is not above the count.
// The maximum does that too, and also keeps its vCPUs, memory and GPUs, because the pods of a busier time may differ.
func (s *poolSearch) bounds(c *candidate) ops.Autoscaler {
	was, old, size := s.Pool.Autoscaler, s.own.Size, c.Size
	if !was.On {
		return ops.Autoscaler{}
	}
	forPods := 1.0 // new nodes for each old one
	if s.own.packing.Load > 0 {
		forPods = c.packing.Load / s.own.packing.Load
	}
	// Larger nodes do nothing for pods that need their nodes for another reason, such as anti-affinity.
	forPods = max(forPods, min(1, float64(c.count)/float64(max(1, s.own.count))))
	forAny := max(forPods, float64(old.UsableVCPUs)/float64(size.UsableVCPUs), old.MemoryGiB/size.MemoryGiB, float64(old.GPUs)/float64(max(1, size.GPUs)))
	least := max(int(math.Round(float64(was.Min)*forPods)), min(was.Min, s.floor()))
	most := min(int(math.Ceil(float64(was.Max)*forAny-1e-9)), props.MaxPoolNodes)
	return ops.Autoscaler{On: true, Min: min(c.count, least), Max: max(c.count, most)}
}
