package progress

import (
	"akspool/ops"
	"akspool/ops/seq"
	"akspool/ops/txt"
	"akspool/ui/theme"
	"akspool/ui/widget"
)

// transit is the space between the two pools: an arrow, with the pods that are on their way.
func transit(run ops.Run, width, height int) []widget.Line {
	pods := inFlight(run)
	arrow := widget.Line{widget.Space(1), widget.Repeat(theme.Faint, "─", width-3), widget.S(theme.Faint, "▸")}
	if len(pods) > 0 {
		arrow = widget.Line{widget.Space(1), widget.Repeat(theme.Busy, "━", width-3), widget.S(theme.Busy, "▶")}
	}
	lines := []widget.Line{nil, arrow}
	if width < 20 {
		if len(pods) > 0 {
			lines = append(lines, widget.Line{widget.F(theme.Busy, "%3d", moves(pods))})
		}
		return widget.Tall(lines, height)
	}
	if len(pods) > 0 {
		lines[0] = widget.Centre([]widget.Line{widget.Text(theme.Busy, txt.Plural(moves(pods), "pod")+" on the way")}, width, 1)[0]
	}
	for _, p := range pods[:min(len(pods), height)] {
		cell := widget.S(theme.Busy, "  "+podStarting+" ")
		if p.Terminating {
			cell = widget.S(theme.Warn, "  "+podLeaving+" ")
		}
		lines = append(lines, widget.Line{cell, widget.S(theme.Muted, p.String())}.Clip(width-2))
	}
	return widget.Tall(lines, height)
}

// moves counts a leaving pod and its starting replacement as one.
func moves(pods []*ops.Pod) int {
	count := 0
	for _, owned := range seq.Group(pods, func(p *ops.Pod) ops.WorkloadID { return p.Owner }) {
		leaving := seq.Count(owned, func(p *ops.Pod) bool { return p.Terminating })
		count += max(leaving, len(owned)-leaving)
	}
	return count
}

// inFlight are the pods that are leaving the old pool, and those that are starting on the new one.
func inFlight(run ops.Run) []*ops.Pod {
	var pods []*ops.Pod
	for _, n := range run.Kube.Nodes {
		pods = append(pods, seq.Filter(n.Pods, func(p *ops.Pod) bool {
			return (n.Pool == run.From && p.Terminating || n.Pool == run.To && !p.Ready) && p.Moves()
		})...)
	}
	return pods
}
