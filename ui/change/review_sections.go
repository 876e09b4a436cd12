package change

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"akspool/ops"
	"akspool/ops/props"
	"akspool/ui/impact"
	"akspool/ui/theme"
	"akspool/ui/widget"
)

func (r *review) changes(width int) []widget.Line {
	if len(r.plan.Diffs) == 0 {
		return nil
	}
	lines, labels := []widget.Line{widget.Heading("Changes", width)}, 0
	for _, d := range r.plan.Diffs {
		labels = max(labels, len(cmp.Or(d.Label, d.Field))+4)
	}
	for _, d := range r.plan.Diffs {
		label := widget.Text(theme.Muted, "  "+cmp.Or(d.Label, d.Field)).Fit(labels)
		lines = append(lines, widget.Beside([]widget.Line{label}, labels, r.diffLines(d.InWords(), width-labels))...)
	}
	return lines
}

// diffLines never cut a value: what does not fit on one line gets a line, or more, for the old and for the new.
func (r *review) diffLines(d props.Diff, width int) []widget.Line {
	field := props.FieldAt(d.Field)
	if r.plan.From == nil {
		return widget.Wrap(theme.Bold, orNone(d.To), width)
	}
	line := widget.Line{widget.S(theme.Plain, orNone(d.From)), widget.S(theme.Accent, " → "), widget.S(theme.Bold, orNone(d.To))}
	if line.Width() <= width {
		return []widget.Line{line}
	}
	from, to := []string{d.From}, []string{d.To}
	if field != nil && r.plan.To != nil && (field.Kind == props.ListField || field.Kind == props.PairsField) {
		from, to = field.Items(r.plan.From.Spec), field.Items(r.plan.To.Spec)
	}
	var lines []widget.Line
	for _, item := range from {
		if item != "" && !slices.Contains(to, item) {
			lines = append(lines, widget.Hang(widget.Text(theme.Bad, "- "), theme.Bad, item, width)...)
		}
	}
	for _, item := range to {
		if slices.Contains(from, item) {
			lines = append(lines, widget.Paragraph(theme.Muted, item, width)...)
		} else if item != "" {
			lines = append(lines, widget.Hang(widget.Text(theme.Good, "+ "), theme.Good, item, width)...)
		}
	}
	return lines
}

func (r *review) impact(width, height int) []widget.Line {
	const frame = 3 // the heading, the columns' titles and the count of the rest
	report := impact.Planned(*r.plan)
	kept, rest := report.Abridged()
	if height-frame > len(kept.Rows) {
		kept, rest = report.Cut(height - frame)
	}
	return kept.Lines(rest, r.ctx.KeyOf("impact"), width)
}

func (r *review) steps(width int) []widget.Line {
	if len(r.plan.Steps) == 0 {
		return nil
	}
	lines, crossed := []widget.Line{widget.Heading("Steps", width)}, false
	for i, step := range r.plan.Steps {
		if step.NoReturn && !crossed {
			crossed = true
			warning := widget.Text(theme.Bad, "     ▼ point of no return ")
			lines = append(lines, append(warning, widget.Repeat(theme.Bad, "╌", width-warning.Width())))
		}
		var estimate, tag widget.Line
		if step.Estimate > 0 {
			estimate = widget.Text(theme.Muted, rounded(step.Estimate))
		}
		if step.Disrupts && !r.plan.NoPodToMove {
			tag = widget.Text(theme.Warn, " "+theme.Alert+" disrupts pods")
		}
		right := widget.Concat(tag, estimate.Right(6))
		title := widget.Hang(widget.Line{widget.F(theme.Muted, "%3d  ", i+1)}, theme.Plain, r.ctx.Reword(step.Title), width-right.Width())
		lines = append(lines, widget.Beside(title, width-right.Width(), []widget.Line{right})...)
	}
	return lines
}

// capacity is a small table, with a bar of vCPUs, or of nodes if the size is unknown. A plan that changes no capacity has none.
func (r *review) capacity(width int) []widget.Line {
	p := r.plan
	if len(p.Steps) == 0 || p.Before == p.Peak && p.Peak == p.After {
		return nil
	}
	weigh := func(f ops.Footprint) float64 {
		if p.Before.SizeKnown && p.Peak.SizeKnown && p.After.SizeKnown {
			return float64(f.VCPUs)
		}
		return float64(f.Nodes)
	}
	cells := func(style theme.Style, label, nodes, vcpus, memory string) widget.Line {
		return widget.Line{widget.F(theme.Muted, "  %-7s", label), widget.F(style, "%6s%8s%12s   ", nodes, vcpus, memory)}
	}
	lines := []widget.Line{widget.Heading("Capacity", width), cells(theme.Muted, "", "nodes", "vCPUs", "memory")}
	for i, f := range []ops.Footprint{p.Before, p.Peak, p.After} {
		vcpus, memory := theme.UnknownSym, theme.UnknownSym
		if f.SizeKnown || f.Nodes == 0 {
			vcpus, memory = strconv.Itoa(f.VCPUs), fmt.Sprintf("%.0f GiB", f.MemoryGiB)
		}
		line := cells(theme.Plain, []string{"before", "peak", "after"}[i], strconv.Itoa(f.Nodes), vcpus, memory)
		share := weigh(f) / max(weigh(p.Before), weigh(p.Peak), weigh(p.After), 1)
		lines = append(lines, widget.Concat(line, widget.Bar([]theme.Style{theme.Muted, theme.Busy, theme.Accent}[i], share, width-line.Width())))
	}
	return lines
}

func (r *review) notes(width int) []widget.Line {
	var notes, back []widget.Line
	if len(r.plan.Notes) > 0 {
		notes = append(notes, widget.Heading("Notes", width))
	}
	for _, note := range r.plan.Notes {
		notes = append(notes, widget.Hang(widget.Text(theme.Muted, "· "), theme.Plain, r.ctx.Reword(note), width)...)
	}
	if way := r.plan.WayBack; way != nil {
		back = slices.Concat([]widget.Line{widget.Heading("The way back", width)},
			widget.Paragraph(theme.Plain, way.Label, width), widget.Paragraph(theme.Muted, r.ctx.Reword("Use `"+way.Change.Command()+"`."), width))
	}
	return sections(notes, back)
}
