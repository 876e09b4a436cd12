package check

import (
	"akspool/ops"
	"akspool/ops/txt"
)

// On a cluster with node auto-provisioning, a Pending pod can get a new node outside the pools. Whether it does depends on the
// NodePools' requirements and limits, which akspool does not read, so no finding is dropped for it.
// https://learn.microsoft.com/azure/aks/node-auto-provisioning

func (s *Subject) noteAutoProvisioning() {
	if s.Cluster.AutoProvisioning {
		s.Note("Node auto-provisioning is on, so pods may move to its nodes, outside the pools. The checks count those that exist now.")
	}
}

// withAutoProvisioning adds to a check's findings about pods that have no node.
func withAutoProvisioning(judge func(*Subject) []ops.Finding) func(*Subject) []ops.Finding {
	return func(s *Subject) []ops.Finding {
		findings := judge(s)
		for i, f := range findings {
			if s.Cluster.AutoProvisioning && f.Severity != ops.Unknown && len(f.Objects) > 0 {
				findings[i].Fix = txt.Sentences(f.Fix, "With node auto-provisioning, Azure may supply a node once the pods are Pending, if a NodePool matches them.")
			}
		}
		return findings
	}
}
