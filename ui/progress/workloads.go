package progress

import (
	"cmp"
	"slices"

	"akspool/ops"
	"akspool/ops/props"
	"akspool/ops/seq"
	"akspool/ui/theme"
	"akspool/ui/widget"
)

// placement is where a workload's pods are.
type placement struct {
	pod               *ops.Pod // any of them
	from, to, pending int
	short             bool // fewer are available than it wants
}

// placements are the workloads on the run's pools: first those that lack pods, then those that have yet to move.
func placements(run ops.Run) []*placement {
	byWorkload := map[ops.WorkloadID]*placement{}
	var all []*placement
	for _, n := range run.Kube.Nodes {
		if n.Pool == "" || n.Pool != run.From && n.Pool != run.To {
			continue
		}
		for _, p := range moving(n) {
			at := byWorkload[p.Workload()]
			if at == nil {
				w := run.Kube.Workloads[p.Owner]
				at = &placement{pod: p, short: w != nil && !p.OfJob() && w.Available < w.Wanted}
				byWorkload[p.Workload()], all = at, append(all, at)
			}
			if n.Pool == run.From {
				at.from++
			} else {
				at.to++
			}
		}
	}
	for _, p := range run.Kube.Unbound {
		if at := byWorkload[p.Workload()]; at != nil {
			at.pending++
		}
	}
	rank := func(p *placement) int { return slices.Index([]bool{p.short, p.from > 0, true}, true) }
	slices.SortFunc(all, func(a, b *placement) int {
		return cmp.Or(rank(a)-rank(b), cmp.Compare(a.pod.Workload().String(), b.pod.Workload().String()))
	})
	return all
}

func placementColumns(run ops.Run) []widget.Column[*placement] {
	type column = widget.Column[*placement]
	pods := func(title string, style theme.Style, count func(*placement) int) column {
		return column{Title: title, Right: true, Cell: func(p *placement) widget.Line {
			if count(p) == 0 {
				return nil
			}
			return widget.Line{widget.F(style, "%d", count(p))}
		}}
	}
	return []column{
		{Title: "WORKLOAD", Min: 20, Cell: func(p *placement) widget.Line { return widget.Text(theme.Plain, p.pod.Workload().String()) }},
		pods("ON "+run.From, theme.Plain, func(p *placement) int { return p.from }),
		pods("ON "+run.To, theme.Accent, func(p *placement) int { return p.to }),
		pods("PENDING", theme.Warn, func(p *placement) int { return p.pending }),
		{Title: "AVAILABLE", Right: true, Cell: func(p *placement) widget.Line {
			switch w := run.Kube.Workloads[p.pod.Owner]; {
			case w == nil || p.pod.OfJob():
				return nil
			case p.short:
				return widget.Line{widget.F(theme.Warn, "%s %d/%d", theme.Alert, w.Available, w.Wanted)}
			default:
				return widget.Line{widget.F(theme.Muted, "%d/%d", w.Available, w.Wanted)}
			}
		}},
		{Title: "BUDGET", Drop: 1, Cell: func(p *placement) widget.Line {
			return widget.Join(widget.Dot, seq.Map(run.Kube.BudgetsOf(p.pod), func(b *ops.Budget) widget.Line {
				return widget.Line{widget.F(theme.Muted, "allows %d", b.Allowed)}
			})...)
		}},
	}
}

// workloadLines are at most height lines. What is kept of a run that has ended has no workloads.
func workloadLines(run ops.Run, width, height int) []widget.Line {
	if height < 4 || run.Kube == nil || run.Kube.Workloads == nil {
		return nil
	}
	rows := placements(run)
	if len(rows) == 0 {
		return nil
	}
	shown := rows[:min(len(rows), height-2)]
	heading := widget.CountedHeading("Workloads", width, len(shown), len(rows))
	return append([]widget.Line{heading}, widget.StaticTable(placementColumns(run), shown, width, len(shown)+1)...)
}

// changeLines are at most height lines.
func changeLines(run ops.Run, width, height int) []widget.Line {
	diffs := run.Plan.Diffs
	if height < 2 || len(diffs) == 0 {
		return nil
	}
	shown := diffs[:min(len(diffs), height-1)]
	lines := []widget.Line{widget.CountedHeading("Change", width, len(shown), len(diffs))}
	for _, text := range seq.Map(shown, props.Diff.String) {
		lines = append(lines, widget.Text(theme.Plain, text).Indent(2).Clip(width))
	}
	return lines
}
