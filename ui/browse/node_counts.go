package browse

import (
	"cmp"
	"maps"
	"slices"

	"akspool/ops"
	"akspool/ops/seq"
	"akspool/ui/theme"
	"akspool/ui/widget"
)

// nodeCount is how many of the fleet's nodes have some value.
type nodeCount struct {
	value string
	nodes int
}

// countNodes counts the fleet's nodes by VM size and by Kubernetes version, the commonest first.
func countNodes(fleet *ops.Fleet) (sizes, versions []nodeCount) {
	bySize, byVersion := map[string]int{}, map[string]int{}
	for _, c := range fleet.Clusters {
		for i := range c.Pools {
			p := &c.Pools[i]
			if byVersion[p.Version] += p.Count; p.Type != ops.VirtualMachines {
				bySize[p.Size] += p.Count
				continue
			}
			for _, part := range p.Sizes() {
				bySize[part.Size] += part.Count
			}
		}
	}
	return ranked(bySize), ranked(byVersion)
}

func ranked(nodes map[string]int) []nodeCount {
	maps.DeleteFunc(nodes, func(_ string, n int) bool { return n == 0 })
	values := slices.SortedFunc(maps.Keys(nodes), func(a, b string) int { return cmp.Or(nodes[b]-nodes[a], cmp.Compare(a, b)) })
	return seq.Map(values, func(value string) nodeCount { return nodeCount{value, nodes[value]} })
}

func chart(title, heading string, counts []nodeCount, width, height int) []widget.Line {
	return preview(muted(title), []widget.Column[nodeCount]{
		{Title: heading, Cell: func(t nodeCount) widget.Line { return widget.Text(theme.Plain, t.value) }},
		{Title: "NODES", Right: true, Cell: func(t nodeCount) widget.Line { return widget.Line{widget.F(theme.Plain, "%d", t.nodes)} }},
		{Min: 4, Cell: func(t nodeCount) widget.Line {
			return widget.Line{widget.Repeat(theme.Accent, "━", max(t.nodes*(width/2-4)/counts[0].nodes, 1))}
		}},
	}, counts, width, height)
}
