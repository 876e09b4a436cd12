package audit

import (
	"fmt"

	"akspool/ops"
	"akspool/ops/props"
	"akspool/ops/seq"
)

// Rules are in the order of the manual.
var Rules = []*Rule{
	{
		Name: "system-one-node", judge: singleSystemNode,
		Checks: "The System pools have one node in all, or the autoscaler may shrink them to one.",
		Source: "https://learn.microsoft.com/azure/aks/use-system-pools",
	},
}

func singleSystemNode(s *subject) []Finding {
	system := seq.Filter(s.Cluster.Pools, ops.Pool.System)
	if len(system) != 1 || system[0].Count != 1 || system[0].Range().On {
		return nil
	}
	p := system[0]
	grow := s.offer(ops.Scale, p, "Scale "+p.Name+" to 2 nodes")
	grow.Change.Edits = props.Edits{props.Set(props.Count, 2)}
	return []Finding{{
		Severity: High, Pool: p.Name, Brief: "one System node", Fix: "Give the pool at least two nodes.", Offers: []ops.Offer{grow},
		Message: fmt.Sprintf("System pool %s has one node. If it fails, the cluster has no DNS until the node is replaced.", p.Name),
	}}
}
