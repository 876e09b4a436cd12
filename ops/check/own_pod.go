package check

import (
	"cmp"
	"slices"
	"strings"

	"akspool/ops"
	"akspool/ops/facts"
	"akspool/ops/fit"
	"akspool/ops/rotate"
)

// OwnPod keeps akspool from ending its own pod in the middle of a change.
const OwnPod ops.Check = "own-pod"

func mayEndOwnPod(s *Subject) bool {
	return s.Facts.Self != ops.Self{} && s.From != nil && (s.evicts() || s.Effects.RemovesNodes || len(s.evictingTaints()) > 0)
}

func judgeOwnPod(s *Subject) []ops.Finding {
	pod, node := FindSelf(s.Facts, !s.WithoutKube)
	const fix = "Run akspool on a pool that is not changed, with a node affinity as in examples/job.yaml, or outside the cluster."
	switch {
	case node == nil:
		return nil
	case (s.evicts() || s.Effects.RemovesNodes) && s.mayEmpty(node):
		return []ops.Finding{Blocker(fix, "akspool itself runs on node %s of pool %s, so the change could end it halfway", node.Name, node.Pool)}
	case node.Pool == s.From.Name:
		if taint, evicts := fit.Untolerated(cmp.Or(pod, &ops.Pod{PodShape: &ops.PodShape{}}).PodShape, s.evictingTaints()); evicts {
			return []ops.Finding{Blocker(fix, "akspool itself runs on node %s of pool %s, and the taint %s would evict it", node.Name, node.Pool, taint.ToString())}
		}
	}
	return nil
}

// FindSelf is Self.In for the set's cluster. If the node's name is known, Azure's list of machines can stand in for Kubernetes.
func FindSelf(set *facts.Set, preferKube bool) (*ops.Pod, *ops.Node) {
	self := set.Self
	var kube *ops.Kube
	readKube := func() { kube = facts.Kubernetes.Get(set).Value }
	if self.Pool() == "" {
		readKube()
	} else if preferKube && set.Optional(readKube) {
		return nil, nil // it is loading
	}
	if kube != nil {
		return self.In(kube)
	}
	pool, named := set.Cluster.Pool(self.Pool())
	if named && slices.ContainsFunc(facts.Machines.At(set, pool.Name).Value, func(m ops.Machine) bool { return strings.EqualFold(m.Name, self.Node) }) {
		return nil, &ops.Node{Name: self.Node, Pool: pool.Name}
	}
	return nil, nil
}

// mayEmpty reports whether a node is among the outgoing ones. Unlike outgoing, it does without Kubernetes.
func (s *Subject) mayEmpty(n *ops.Node) bool {
	switch {
	case len(s.Change.Nodes) > 0 || s.Nodes != nil:
		return slices.Contains(slices.Concat(s.Change.Nodes, ops.NodeNames(s.Nodes)), n.Name)
	case len(s.Moves) > 0:
		return slices.ContainsFunc(s.Moves, func(m rotate.Move) bool { return m.From.Name == n.Pool })
	}
	return n.Pool == s.From.Name
}
