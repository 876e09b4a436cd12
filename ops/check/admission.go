package check

import (
	"slices"

	"akspool/ops"
	"akspool/ops/facts"
	"akspool/ops/seq"
)

// drainedNodes are those that akspool is going to drain, as far as they exist.
func (s *Subject) drainedNodes() []*ops.Node {
	nodes := slices.Clone(s.Nodes)
	for _, m := range s.Moves {
		nodes = append(nodes, s.Kube().NodesOf(m.From.Name)...)
	}
	return nodes
}

// judgeAdmission tries one node. It prefers one with a pod of kube-system, whose eviction AKS may deny too.
func judgeAdmission(s *Subject) []ops.Finding {
	nodes := s.drainedNodes()
	if len(nodes) == 0 {
		return nil
	}
	node, found := seq.Find(nodes, func(n *ops.Node) bool { return n.SystemPod() != nil })
	if !found {
		node = nodes[0]
	}
	answers := facts.Admission.At(s.Facts, node.Name).Value
	switch {
	case answers.Cordon != "":
		return []ops.Finding{Blocker(ops.AdmissionFix, "this change drains nodes, and the cluster denies a cordon of %s: %s", node.Name, answers.Cordon)}
	case answers.SystemEviction != "":
		return []ops.Finding{Blocker("Have AKS move the pod, with `akspool scale` or `akspool upgrade`, or use --no-drain, which may kill pods.",
			"pod %s has to move, and the cluster denies its eviction: %s", answers.SystemPod, answers.SystemEviction)}
	case answers.Label != "" && (s.Intent != nil || s.Plan.Has(ops.DeleteMachines)):
		return []ops.Finding{warning("Make sure that clients retry, or ask for an exemption from that admission rule.",
			"the nodes stay in the load balancer until they are deleted, which may break connections through them, because the cluster denies the label that takes them out: %s", answers.Label)}
	}
	return nil
}
