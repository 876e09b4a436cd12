package browse

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"akspool/ops"
	"akspool/ops/fit"
	"akspool/ops/seq"
	"akspool/ops/txt"
	"akspool/ui/list"
	"akspool/ui/theme"
	"akspool/ui/widget"
)

// nodeRow is a node, or a machine that has none: then only the Name is set, and its resource ID as the ProviderID.
type nodeRow struct {
	*ops.Node
	joined, noGPU bool
}

func joinedRows(k *ops.Kube, nodes []*ops.Node) []nodeRow {
	rows := seq.Map(nodes, func(n *ops.Node) nodeRow { return nodeRow{Node: n, joined: true} })
	for _, m := range fit.MissingGPUs(k, nodes) {
		rows[slices.Index(nodes, m.Node)].noGPU = true
	}
	return rows
}

func nodeRows(k *ops.Kube, pool string, machines []ops.Machine) []nodeRow {
	var nodes []*ops.Node
	if k != nil {
		nodes = k.NodesOf(pool)
	}
	names := map[string]*ops.Node{}
	for _, n := range nodes {
		names[n.Name] = n
	}
	unjoined := seq.Filter(machines, func(m ops.Machine) bool {
		n := names[m.Name]
		return (n == nil || !m.Is(n)) && !slices.ContainsFunc(nodes, m.Is)
	})
	return append(seq.Map(unjoined, func(m ops.Machine) nodeRow { return nodeRow{Node: &ops.Node{Name: m.Name, ProviderID: m.ResourceID}} }),
		joinedRows(k, nodes)...)
}

func nodeStateCell(r nodeRow, kube *ops.Kube) widget.Line {
	switch {
	case kube == nil:
		return muted(theme.UnknownSym + " Unknown")
	case !r.joined:
		return widget.Text(theme.Bad, theme.Cross+" Not joined")
	case r.Deallocated:
		return muted(theme.Halted + " " + r.Status())
	case r.noGPU:
		return widget.Text(theme.Warn, theme.Alert+" "+r.Status()+", no GPU")
	case !r.Ready:
		return widget.Text(theme.Bad, theme.Cross+" "+r.Status())
	case len(r.Troubles()) > 0:
		return widget.Text(theme.Warn, theme.Alert+" "+txt.Enumerate(r.Troubles(), 1)+strings.TrimPrefix(r.Status(), "Ready"))
	case r.Cordoned:
		return widget.Text(theme.Warn, theme.Halted+" "+r.Status())
	}
	return widget.Text(theme.Good, theme.OK+" "+r.Status())
}

func nodeColumns(kube *ops.Reading[*ops.Kube], bar int) []widget.Column[nodeRow] {
	// A number that depends on the pods is not shown until all are known.
	ofPods := func(c widget.Column[nodeRow]) widget.Column[nodeRow] {
		cell := c.Cell
		c.Cell = func(r nodeRow) widget.Line {
			switch {
			case !r.joined:
				return nil
			case !kube.Value.Complete:
				return loading
			}
			return cell(r)
		}
		return c
	}
	requests := func(title string, drop int, pick func(cpu, memory float64) float64) widget.Column[nodeRow] {
		share := func(r nodeRow) float64 { return pick(r.Requested.ShareOf(r.Allocatable)) }
		return ofPods(widget.Column[nodeRow]{Title: title, Drop: drop, Compare: list.By(share),
			Cell: func(r nodeRow) widget.Line { return shareCell(share(r), bar) }})
	}
	state := func(r nodeRow) widget.Line { return nodeStateCell(r, kube.Value) }
	return []widget.Column[nodeRow]{
		list.TextColumn("NODE", theme.Plain, 0, 0, func(r nodeRow) string { return r.Name }),
		{Title: "STATE", Min: 20, Cell: state, Compare: list.By(func(r nodeRow) string { return r.Status() + strings.Join(r.Troubles(), "") })},
		list.TextColumn("ZONE", theme.Muted, 0, 4, func(r nodeRow) string { return r.Zone }),
		ofPods(list.NumberColumn("PODS", 3, func(r nodeRow) int { return len(r.Pods) })),
		requests("CPU REQUESTED", 1, func(cpu, _ float64) float64 { return cpu }),
		requests("MEM REQUESTED", 2, func(_, memory float64) float64 { return memory }),
		list.TextColumn("VERSION", theme.Muted, 0, 6, func(r nodeRow) string { return r.Version }),
		list.TextColumn("IMAGE", theme.Muted, 0, 7, func(r nodeRow) string { return r.Image }),
		ageColumn(5, func(r nodeRow) time.Time { return r.Created }),
	}
}

func nodeFacts(n *ops.Node) widget.Facts {
	var fs widget.Facts
	addRequests(&fs, n.Requested, n.Allocatable)
	fs.Add("Max pods", strconv.Itoa(n.MaxPods))
	for _, name := range slices.Sorted(maps.Keys(n.Allocatable.Extended)) {
		if strings.Contains(string(name), "/") {
			fs.Add(string(name), fmt.Sprintf("%d of %d", n.Requested.Extended[name], n.Allocatable.Extended[name]))
		}
	}
	fs.Add("Zone", n.Zone)
	fs.Add("Version", n.Version)
	fs.Add("Image", n.Image)
	if n.DrainAnnotation != nil && n.DrainAnnotation.Cordoned {
		fs.Add("Cordoned by", "akspool")
	}
	for i, t := range n.Taints {
		fs.Add(choose(i == 0, "Taints", ""), t.ToString())
	}
	fs.Add("Labels", pairs(n.Labels)...)
	return fs
}
