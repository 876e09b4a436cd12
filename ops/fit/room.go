package fit

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"akspool/ops"
)

// Unplaced is Place for a running drain, which asks only which pods fit in no order of scheduling.
func Unplaced(k *ops.Kube, pods []*ops.Pod, closed []string, added []*ops.Node) []Verdict {
	if len(newModel(k, pods, closed, added, everyPod).try(hardestFirst, false)) == 0 {
		return nil
	}
	return Place(k, pods, closed, added).Unplaced
}

// FitOn reports whether the pods fit on a few of the cluster's nodes, which is far cheaper than trying all. The caller
// must know that no pod on another node has wide anti-affinity. False says nothing about the other nodes.
func FitOn(k *ops.Kube, pods []*ops.Pod, nodes []*ops.Node) bool {
	looksAfar := func(p *ops.Pod) bool {
		return HasWideAntiAffinity(p) || len(affinityTerms(p)) > 0 || slices.ContainsFunc(p.Spread, isHard)
	}
	return !slices.ContainsFunc(pods, looksAfar) && len(newModel(withNodes(k, nodes), pods, nil, nil, everyPod).try(hardestFirst, false)) == 0
}

// HasWideAntiAffinity reports whether the pod keeps others off more nodes than its own.
func HasWideAntiAffinity(p *ops.Pod) bool {
	return slices.ContainsFunc(antiAffinityTerms(p), func(t corev1.PodAffinityTerm) bool { return t.TopologyKey != corev1.LabelHostname })
}

// WithDiskLimits adds to live nodes what only the catalogue of sizes knows.
func WithDiskLimits(nodes []*ops.Node, sizes ops.Sizes) []*ops.Node {
	limits := map[string]int{}
	nodes = slices.Clone(nodes)
	for i, n := range nodes {
		name := n.Labels[corev1.LabelInstanceTypeStable]
		if _, seen := limits[name]; !seen {
			size, _ := sizes.Find(name)
			limits[name] = size.MaxDataDisks
		}
		if n.MaxDisks == 0 {
			nodes[i] = new(*n)
			nodes[i].MaxDisks = limits[name]
		}
	}
	return nodes
}
