package browse

import (
	"cmp"
	"maps"
	"slices"

	"akspool/ops"
	"akspool/ui/theme"
	"akspool/ui/widget"
)

// tally is how many of the fleet's nodes have some value.
type tally struct {
	value string
	nodes int
}

// census counts the fleet's nodes by VM size and by Kubernetes version, the commonest first.
func census(fleet *ops.Fleet) (sizes, versions []tally) {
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

func ranked(nodes map[string]int) []tally {
	var tallies []tally
	for _, value := range slices.Sorted(maps.Keys(nodes)) {
		if nodes[value] > 0 {
			tallies = append(tallies, tally{value, nodes[value]})
		}
	}
	slices.SortStableFunc(tallies, func(a, b tally) int { return cmp.Compare(b.nodes, a.nodes) })
	return tallies
}

func chart(title, heading string, tallies []tally, width, height int) []widget.Line {
	return preview(muted(title), []widget.Column[tally]{
		{Title: heading, Cell: func(t tally) widget.Line { return widget.Text(theme.Plain, t.value) }},
		{Title: "NODES", Right: true, Cell: func(t tally) widget.Line { return widget.Line{widget.F(theme.Plain, "%d", t.nodes)} }},
		{Min: 4, Cell: func(t tally) widget.Line {
			return widget.Line{widget.Repeat(theme.Accent, "━", max(t.nodes*(width/2-4)/tallies[0].nodes, 1))}
		}},
	}, tallies, width, height)
}
