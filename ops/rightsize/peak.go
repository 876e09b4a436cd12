package rightsize

import (
	"time"

	"akspool/ops"
	"akspool/ops/facts"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

// findPeak takes the highest use that is known. A single sample says nothing of other hours, so it can only raise the need.
func (s *poolSearch) findPeak() {
	s.peak = s.highestUse(s.systemUse())
	history := s.History.Value
	const risk = "so a pool that is busier at other times may need more than is shown"
	switch covered := history.Covered(); {
	case s.History.Err != nil:
		s.note("There is no usage history, %s. It could not be read: %s", risk, s.History.Err)
	case covered == 0:
		s.note("There is no usage history of this pool yet, %s", risk)
	case history.Partial:
		s.note("The usage history leaves out some nodes, %s", risk)
	case covered < ops.UsagePeriod-24*time.Hour:
		s.note("The usage history covers only %s, %s", txt.Brief(covered), risk)
	}
}

// highestUse leaves out so much for each node that the pool had at the time.
func (s *poolSearch) highestUse(perNode ops.Resources) ops.Resources {
	history, nodesNow := s.History.Value, int64(seq.Count(s.kube.NodesOf(s.Pool.Name), func(n *ops.Node) bool { return n.Ready }))
	highest := func(past ops.Series, now, each int64) int64 {
		peak := max(0, now-nodesNow*each)
		for i, used := range past {
			if used != ops.Gap {
				peak = max(peak, used-history.Nodes[i]*each)
			}
		}
		return peak
	}
	return ops.Resources{
		MilliCPU: highest(history.MilliCPU, s.Sample.Value.MilliCPU, perNode.MilliCPU),
		Memory:   highest(history.Memory, s.Sample.Value.Memory, perNode.Memory),
	}
}

// systemUse is the least that a node uses outside its pods now, or zero if that is not known. It goes with the node, and a
// new node has a reservation for its own.
func (s *poolSearch) systemUse() (least ops.Resources) {
	nodes, pods, first := facts.NodeUsage.Get(s.set).Value, facts.PodUsage.Get(s.set), true
	for _, n := range s.kube.NodesOf(s.Pool.Name) {
		rest, measured := nodes[n.Name]
		for _, p := range n.Pods {
			used, known := pods.Value[p.String()]
			rest.MilliCPU, rest.Memory, measured = max(0, rest.MilliCPU-used.MilliCPU), max(0, rest.Memory-used.Memory), measured && known
		}
		if !measured || !pods.Known() {
			continue
		}
		if first {
			least, first = rest, false
		}
		least.MilliCPU, least.Memory = min(least.MilliCPU, rest.MilliCPU), min(least.Memory, rest.Memory)
	}
	return least
}
