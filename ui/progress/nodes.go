package progress

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"akspool/ops"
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
		return poolPanel(run, cmp.Or(run.From, run.To), min(width, 100), height)
	}
	bridge := 5
	if width >= twoColumns {
		bridge = 40
	}
	side := (width - bridge) / 2
	rows := max(len(run.Kube.NodesOf(run.From)), len(run.Kube.NodesOf(run.To)), 3)
	height = min(height, rows+2)
	from, to := panel(run, run.From, side, height), panel(run, run.To, width-side-bridge, height)
	return widget.Beside(widget.Beside(from, side, crossing(run, bridge, height)), side+bridge, to)
}

func poolPanel(run ops.Run, pool string, width, height int) []widget.Line {
	return panel(run, pool, width, min(height, max(len(run.Kube.NodesOf(pool)), 1)+2))
}

func panel(run ops.Run, pool string, width, height int) []widget.Line {
	nodes := run.Kube.NodesOf(pool)
	pods, fullest := 0, 0
	for _, n := range nodes {
		pods, fullest = pods+len(moving(n)), max(fullest, len(moving(n)))
	}
	title := widget.Line{widget.S(theme.Bold, pool), widget.Dot, widget.S(theme.Muted, txt.Plural(len(nodes), "node")), widget.Dot, widget.S(theme.Muted, txt.Plural(pods, "pod"))}
	border := theme.Faint
	if pool == run.To && run.From != "" {
		border = theme.Accent
	}
	if len(nodes) == 0 {
		return widget.Panel(border, title, widget.Centre([]widget.Line{widget.Text(theme.Muted, "no nodes")}, width-4, height-2), width, height)
	}
	shown, rest := window(standings(run, nodes), height-2)
	names := 0
	name := func(n standing) string {
		if width < 60 {
			return shortName(n.Name)
		}
		return n.Name
	}
	for _, n := range shown {
		names = max(names, len(name(n)))
	}
	var body []widget.Line
	for _, n := range shown {
		label := widget.Text(theme.Plain, name(n)).Fit(min(names, width/2) + 1)
		body = append(body, nodeLine(n, label, width-4))
	}
	if rest != "" {
		body = append(body, widget.Text(theme.Muted, rest))
	}
	return widget.Panel(border, title, body, width, height)
}

// window is the nodes that fit, in their order, and a count by state of the others. Those at work come first.
func window(nodes []standing, room int) (shown []standing, rest string) {
	if len(nodes) <= room {
		return nodes, ""
	}
	slices.SortStableFunc(nodes, func(a, b standing) int { return urgencies[b.word] - urgencies[a.word] })
	room = max(room-1, 0)
	var words []string
	counts := map[string]int{}
	for _, n := range nodes[room:] {
		if counts[n.word]++; counts[n.word] == 1 {
			words = append(words, n.word)
		}
	}
	for i, word := range words {
		words[i] = fmt.Sprint(counts[word], " ", word)
	}
	shown = nodes[:room]
	slices.SortFunc(shown, func(a, b standing) int { return cmp.Compare(a.Name, b.Name) })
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

func nodeLine(n standing, label widget.Line, width int) widget.Line {
	left, right := widget.Concat(widget.Text(n.style, n.symbol+" "), label), widget.Text(n.style, n.word).Right(9)
	if n.budget != nil {
		words := map[string]string{held: " held by ", queued: " queued for "}[n.word]
		if named := widget.Text(n.style, words+n.budget.String()); left.Width()+named.Width()+4 <= width {
			right = named
		}
	}
	return widget.Concat(left, podCells(moving(n.Node), width-left.Width()-right.Width()), right)
}

// moving are the pods that a drain has to move.
func moving(n *ops.Node) []*ops.Pod {
	return slices.DeleteFunc(slices.Clone(n.Pods), func(p *ops.Pod) bool { return !p.Moves() })
}

// podCells draws a cell for each pod, and their number if they do not all fit.
func podCells(pods []*ops.Pod, width int) widget.Line {
	var ready, starting, leaving int
	for _, p := range pods {
		switch {
		case p.Terminating:
			leaving++
		case p.Ready:
			ready++
		default:
			starting++
		}
	}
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
