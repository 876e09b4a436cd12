package browse

import (
	"maps"
	"slices"

	"akspool/ops"
	"akspool/ops/seq"
	"akspool/ops/txt"
	"akspool/ui/theme"
	"akspool/ui/widget"
)

func addRequests(fs *widget.Facts, requested, allocatable ops.Resources) {
	fs.Add("CPU requested", txt.Cores(requested.MilliCPU)+" of "+txt.Cores(allocatable.MilliCPU))
	fs.Add("Memory requested", txt.Bytes(requested.Memory)+" of "+txt.Bytes(allocatable.Memory))
}

// panel is a detail pane.
func panel(title widget.Line, body []widget.Line, width, height int) []widget.Line {
	return widget.Panel(theme.Faint, title, body, width, height)
}

// twoPanes is the width from which a detail pane has a table beside it.
const twoPanes = 130

// preview is a pane with a table that is only looked at. The foot shows if the table leaves room for it.
func preview[T any](title widget.Line, columns []widget.Column[T], rows []T, width, height int, foot ...widget.Line) []widget.Line {
	body := widget.StaticTable(columns, rows, width-1, min(height-2, len(rows)+1))
	for i, line := range body {
		body[i] = line.Cut(2, width-2) // the panel has its own margin
	}
	if hidden := len(rows) - (height - 4); hidden > 1 && len(body) > 1 {
		body[len(body)-1] = widget.Line{widget.F(theme.Muted, "and %d more", hidden)}
	}
	if above := height - 2 - len(foot); above >= len(body) {
		body = append(widget.Tall(body, above), foot...)
	}
	return panel(title, body, width, height)
}

func pairs(m map[string]string) []string {
	return seq.Map(slices.Sorted(maps.Keys(m)), func(key string) string { return key + "=" + m[key] })
}
