package progress

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"akspool/ops"
	"akspool/ops/seq"
	"akspool/ops/txt"
	"akspool/ui/theme"
	"akspool/ui/widget"
)

// A pod is one cell. Its shape tells its state without colour.
const (
	podReady    = "▪"
	podStarting = "▫"
	podLeaving  = "›"
)

// nodeLines are at most height lines: the two pools of a move side by side, or the one pool that changes.
func nodeLines(run ops.Run, width, height int) []widget.Line {
	switch {
	case run.Kube == nil || height < 3 || run.From == "" && run.To == "":
		return nil
	case run.From == "" || run.To == "" || run.From == run.To:
		pool := cmp.Or(run.From, run.To)
		return panel(run, pool, width, min(height, max(len(run.Kube.NodesOf(pool)), 1)+2))
	}
	between := 5
	if width >= twoColumns {
		between = 40
	}
	side := (width - between) / 2
	rows := max(len(run.Kube.NodesOf(run.From)), len(run.Kube.NodesOf(run.To)), 3)
	height = min(height, rows+2)
	from, to := panel(run, run.From, side, height), panel(run, run.To, width-side-between, height)
	return widget.Beside(widget.Beside(from, side, transit(run, between, height)), side+between, to)
}

func panel(run ops.Run, pool string, width, height int) []widget.Line {
	nodes := run.Kube.NodesOf(pool)
	pods := 0
	for _, n := range nodes {
		pods += len(moving(n))
	}
	title := widget.Line{widget.S(theme.Bold, pool), widget.Dot, widget.S(theme.Muted, txt.Plural(len(ops.Running(nodes)), "node")), widget.Dot, widget.S(theme.Muted, txt.Plural(pods, "pod"))}
	border := theme.Faint
	if pool == run.To && run.From != "" {
		border = theme.Accent
	}
	if len(nodes) == 0 {
		return widget.Panel(border, title, widget.Centre([]widget.Line{widget.Text(theme.Muted, "no nodes")}, width-4, height-2), width, height)
	}
	shown, rest := nodesThatFit(nodeStatuses(run, nodes), height-2)
	names := 0
	name := func(n nodeStatus) string {
		if width < 60 {
			return shortName(n.Name)
		}
		return n.Name
	}
	for _, n := range shown {
		names = max(names, len(name(n)))
	}
	body := seq.Map(shown, func(n nodeStatus) widget.Line {
		return nodeLine(n, widget.Text(theme.Plain, name(n)).Fit(min(names, width/2)+1), width-4)
	})
	if rest != "" {
		body = append(body, widget.Text(theme.Muted, rest))
	}
	return widget.Panel(border, title, body, width, height)
}

// nodesThatFit prefers the nodes that are being worked on, sorts them by name, and counts the others by state.
func nodesThatFit(nodes []nodeStatus, room int) (shown []nodeStatus, rest string) {
	if len(nodes) <= room {
		return nodes, ""
	}
	slices.SortStableFunc(nodes, func(a, b nodeStatus) int { return displayOrder[b.word] - displayOrder[a.word] })
	room = max(room-1, 0)
	groups := seq.Group(nodes[room:], func(n nodeStatus) string { return n.word })
	words := seq.Map(groups, func(group []nodeStatus) string { return fmt.Sprint(len(group), " ", group[0].word) })
	shown = nodes[:room]
	slices.SortFunc(shown, func(a, b nodeStatus) int { return cmp.Compare(a.Name, b.Name) })
	return shown, "+ " + strings.Join(words, ", ")
}

// shortName is the part that tells a pool's nodes apart: vmss000003 of aks-apps-12345678-vmss000003.
// A name of any other form stays as it is.
func shortName(name string) string {
	if !strings.HasPrefix(name, "aks-") || strings.Contains(name, "/") {
		return name
	}
	return name[strings.LastIndex(name, "-")+1:]
}

func nodeLine(n nodeStatus, label widget.Line, width int) widget.Line {
	left, right := widget.Concat(widget.Text(n.style, n.symbol+" "), label), widget.Text(n.style, n.word).Right(max(9, len(n.word)+1))
	if n.budget != nil {
		words := map[string]string{held: " held by ", queued: " queued for "}[n.word]
		if named := widget.Text(n.style, words+n.budget.String()); left.Width()+named.Width()+4 <= width {
			right = named
		}
	}
	return widget.Concat(left, podCells(moving(n.Node), width-left.Width()-right.Width()), right)
}

// moving are the pods that a drain has to move.
func moving(n *ops.Node) []*ops.Pod { return seq.Filter(n.Pods, (*ops.Pod).Moves) }

// podCells draws a cell for each pod, and their number if they do not all fit.
func podCells(pods []*ops.Pod, width int) widget.Line {
	leaving := seq.Count(pods, func(p *ops.Pod) bool { return p.Terminating })
	starting := seq.Count(pods, func(p *ops.Pod) bool { return !p.Terminating && !p.Ready })
	ready := len(pods) - leaving - starting
	var count widget.Line
	if len(pods) > width {
		count = widget.Line{widget.F(theme.Muted, " %d", len(pods))}
		room := max(width-count.Width(), 0)
		share := func(n int) int { return (n*room + len(pods) - 1) / len(pods) }
		starting, leaving = share(starting), share(leaving)
		ready = max(room-starting-leaving, 0)
	}
	cells := widget.Line{widget.Repeat(theme.Accent, podReady, ready), widget.Repeat(theme.Busy, podStarting, starting), widget.Repeat(theme.Warn, podLeaving, leaving)}
	return widget.Concat(cells, count).Fit(width)
}
