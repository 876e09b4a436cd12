package rightsize

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"akspool/ops"
	"akspool/ops/facts"
	"akspool/ops/fit"
	"akspool/ops/props"
	"akspool/ops/txt"
)

// floor is the lowest count whatever the pods are: a node and its spare, and one in each zone that the pool has now.
// https://learn.microsoft.com/azure/aks/use-system-pools#system-and-user-node-pools
func (s *poolSearch) floor() int {
	const systemPods = 30
	floor := max(2, s.zones())
	if perNode := s.Pool.Spec.Int(props.MaxPods); s.Pool.System() && perNode > 0 {
		floor = max(floor, (systemPods+perNode-1)/perNode)
	}
	return floor
}

func (s *poolSearch) zones() int { return min(len(s.Pool.Zones()), s.Pool.Count) }

// least is the count below which placing the pods is not worth a try.
func (s *poolSearch) least(c *candidate) int {
	return max(s.floor(), c.packing.AtLeast+1, withSpare(s.peak, c.packing.Node.Allocatable))
}

// withSpare is the number of nodes that have so much CPU and memory when one of them is lost.
func withSpare(total, each ops.Resources) int {
	cpu, memory := total.ShareOf(each)
	return 1 + int(math.Ceil(min(max(cpu, memory), props.MaxPoolNodes)))
}

// binds is what rules out one node fewer.
func (s *poolSearch) binds(c *candidate) Limit {
	fewer := c.count - 1
	cpu, memory := s.peak.ShareOf(c.packing.Node.Allocatable)
	switch {
	case fewer == 1 && s.zones() < 2:
		return Minimum
	case fewer <= c.packing.AtLeast && fewer > 1:
		return limitOf(c.packing.Scarce)
	case fewer < withSpare(s.peak, c.packing.Node.Allocatable) && fewer > 1 && cpu >= memory:
		return PeakCPU
	case fewer < withSpare(s.peak, c.packing.Node.Allocatable) && fewer > 1:
		return PeakMemory
	case fewer < s.zones():
		return Zones
	case fewer < s.floor():
		return Minimum
	}
	v, fails := c.packing.WhyNot(fewer)
	if !fails || v.Cause == fit.Room { // the plan has refused it, if the search has not
		return limitOf(cmp.Or(v.Lacks, c.packing.Scarce))
	}
	return cmp.Or(map[fit.Cause]Limit{fit.Disks: Disks, fit.HostPort: HostPorts, fit.Affinity: Affinity, fit.AntiAffinity: AntiAffinity, fit.Spread: Spread}[v.Cause], Zones)
}

func limitOf(resource corev1.ResourceName) Limit {
	return cmp.Or(map[corev1.ResourceName]Limit{
		corev1.ResourceCPU: CPU, corev1.ResourceMemory: Memory, corev1.ResourcePods: PodCount, corev1.ResourceEphemeralStorage: Storage, fit.ResourceDisks: Disks, "": Minimum,
	}[resource], GPUs)
}

func (s *poolSearch) describeOwn() string {
	if s.own.count == 0 {
		return ""
	}
	more := ""
	if s.own.count > s.Pool.Count {
		more = fmt.Sprintf(", which is %d more than it has", s.own.count-s.Pool.Count)
	}
	return fmt.Sprintf("At today's size the pool needs %s%s (bound by %s).", txt.Plural(s.own.count, "node"), more, s.binds(s.own).Words())
}

// lacksQuota names a quota that is too small even for the slowest rotation, which holds one more node than it ends with.
// The plan decides the cases in between.
func (s *poolSearch) lacksQuota(c *candidate) string {
	if s.way(c) != ops.Rotate {
		return ""
	}
	for _, name := range c.Size.QuotaNames(c.Pool.Spot) {
		quota, listed := facts.Quotas.Get(s.set).Value.Find(name)
		needed := (c.count + 1) * c.Size.VCPUs
		if slices.Contains(s.own.Size.QuotaNames(s.Pool.Spot), name) {
			needed = max(c.Size.VCPUs, needed-s.Pool.Count*s.own.Size.VCPUs)
		}
		if listed && needed > quota.Free() {
			return fmt.Sprintf("the rotation needs at least %d vCPUs of the quota %s, which has %d free", needed, quota.Title(), quota.Free())
		}
	}
	return ""
}
