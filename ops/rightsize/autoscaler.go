package rightsize

import (
	"fmt"
	"math"

	"akspool/ops"
	"akspool/ops/check"
	"akspool/ops/props"
	"akspool/ops/txt"
)

// scaleDownThreshold is the share of a node that has to be requested for the autoscaler to keep it, by default.
// https://learn.microsoft.com/azure/aks/cluster-autoscaler#cluster-autoscaler-profile-settings
const scaleDownThreshold = 0.5

// settled is the count of today's size down to which the autoscaler removes nodes, if its minimum lets it.
func (s *poolSearch) settled() int {
	cpu, memory := s.Requests.ShareOf(s.own.packing.Node.Allocatable)
	return max(s.own.packing.Nodes(), int(max(cpu, memory)/scaleDownThreshold))
}

// setBaseline keeps an option from being offered for a saving that the autoscaler makes by itself.
func (s *poolSearch) setBaseline() {
	s.baseline = s.Pool.Count
	if !s.Pool.Autoscaler.On || s.own.count == 0 {
		return
	}
	if s.baseline = min(s.Pool.Count, max(s.Pool.Autoscaler.Min, min(s.settled(), s.own.count))); s.baseline < s.Pool.Count {
		s.note("The pods could run on %s of today's size within the autoscaler's range, which would save %s a month. Only a layout that is cheaper still is offered",
			txt.Plural(s.baseline, "node"), s.money(s.ownAt(s.Pool.Count-s.baseline).cost()))
	}
}

// setRange converts the autoscaler's range for a rotation. The minimum holds as many of these pods as it did, and is not
// above the count. The maximum does that too, and also keeps its vCPUs, memory and GPUs, because the pods of a busier time
// may differ. But it never costs more than today's, and is never out of reach.
func (s *poolSearch) setRange(o *Option, c *candidate) *refusal {
	was, old, size, forPods := s.Pool.Autoscaler, s.own.Size, c.Size, s.nodesForOne(c)
	equalTo := func(oldNodes int) int { return int(math.Round(float64(oldNodes) * forPods)) }
	forAny := max(float64(old.UsableVCPUs)/float64(size.UsableVCPUs), old.MemoryGiB/size.MemoryGiB, float64(old.GPUs)/float64(max(1, size.GPUs)))
	const slack = 1e-9 // for rounding errors
	wanted := max(equalTo(was.Max), int(math.Ceil(float64(was.Max)*forAny-slack)))
	affordable := int(float64(was.Max)*min(s.own.vm/c.vm, (s.own.vm+s.own.disk)/(c.vm+c.disk)) + slack)
	least, most := min(c.count, max(equalTo(was.Min), min(was.Min, s.floor()))), max(c.count, min(wanted, affordable, props.MaxPoolNodes))

	edits := &o.Offer.Change.Edits
	most, limit := check.ReachableMaximum(s.set, s.Pool.With(*edits...).With(props.Set(props.MaxCount, most)))
	o.Autoscaler, *edits = ops.Autoscaler{On: true, Min: least, Max: most}, append(*edits, props.Set(props.MinCount, least), props.Set(props.MaxCount, most))

	why := "a higher one would cost more than today's"
	if limit != "" {
		why = limit + " leaves no room for more"
	} else if most == props.MaxPoolNodes {
		why = "no pool may have more nodes"
	}
	past, _ := s.History.Value.Peak(s.History.Value.Nodes)
	if reached := min(int(past.Value), was.Max); reached > s.Pool.Count && most < equalTo(reached) {
		return &refusal{ofSize, fmt.Sprintf("the pool has grown to %d nodes in the last seven days, which is %d of that size. Its maximum would be %d, because %s",
			reached, equalTo(reached), most, why)}
	}
	if most < equalTo(was.Max) {
		o.note("The new maximum of %d holds %s as many of these pods as today's of %d, because %s", most, txt.Percent(float64(most)/float64(equalTo(was.Max))), was.Max, why)
	}
	return nil
}

// nodesForOne is how many of the candidate's nodes hold as many of these pods as one of today's.
func (s *poolSearch) nodesForOne(c *candidate) float64 {
	ratio := 1.0
	if s.own.packing.Load > 0 {
		ratio = c.packing.Load / s.own.packing.Load
	}
	// Larger nodes do nothing for pods that need their nodes for another reason, such as anti-affinity.
	return max(ratio, min(1, float64(c.count)/float64(max(1, s.own.count))))
}
