package browse

import (
	"maps"
	"slices"

	"akspool/ops"
	"akspool/ui/screen"
	"akspool/ui/theme"
	"akspool/ui/widget"
)

// fact is a labelled value in a detail pane. Each value gets a line.
type fact struct {
	label  string
	values []string
}

type facts []fact

// add passes over a fact that has no value.
func (fs *facts) add(label string, values ...string) {
	if len(values) > 0 && values[0] != "" {
		*fs = append(*fs, fact{label, values})
	}
}

func (fs *facts) addRequests(requested, room ops.Resources) {
	fs.add("CPU requested", cores(requested.MilliCPU)+" of "+cores(room.MilliCPU))
	fs.add("Memory requested", bytesize(requested.Memory)+" of "+bytesize(room.Memory))
}

func (fs facts) labelWidth() int {
	width := 0
	for _, f := range fs {
		width = max(width, len(f.label))
	}
	return width + 2
}

// lines wraps the values, or with a width of 0 leaves them whole.
func (fs facts) lines(width int) []widget.Line {
	var lines []widget.Line
	labelWidth := fs.labelWidth()
	for _, f := range fs {
		label := muted(f.label).Fit(labelWidth)
		for _, value := range f.values {
			if width == 0 {
				lines = append(lines, append(label[:len(label):len(label)], widget.S(theme.Plain, value)))
			} else {
				lines = append(lines, widget.Hang(label, theme.Plain, value, width)...)
			}
			label = widget.Line{widget.Space(labelWidth)}
		}
	}
	return lines
}

// grid flows the facts into as many columns as it takes and the width allows.
func (fs facts) grid(width, height int) []widget.Line {
	const leastColumn = 36
	lines := fs.lines(0)
	if height <= 0 || len(lines) == 0 {
		return nil
	}
	columns := max(min((len(lines)+height-1)/height, width/leastColumn), 1)
	height = min(height, (len(lines)+columns-1)/columns)
	var grid []widget.Line
	for i, column := range slices.Collect(slices.Chunk(lines[:min(len(lines), columns*height)], height)) {
		for y := range column {
			column[y] = column[y].Clip(width/columns - min(2, 2*(columns-1-i)))
		}
		grid = widget.Beside(grid, i*(width/columns), column)
	}
	return grid
}

// panel is a detail pane.
func panel(title widget.Line, body []widget.Line, width, height int) []widget.Line {
	return widget.Panel(theme.Faint, title, body, width, height)
}

// twoPanes is the width from which a detail pane has a table beside it.
const twoPanes = 130

// preview is a pane with a table that is only looked at.
func preview[T any](title widget.Line, columns []widget.Column[T], rows []T, width, height int) []widget.Line {
	table := widget.Table[T]{Columns: columns, Passive: true}
	table.SetRows(rows)
	body := table.View(width-1, min(height-2, len(rows)+1))
	for i, line := range body {
		body[i] = line.Cut(2, width-2) // the panel has its own margin
	}
	if hidden := len(rows) - (height - 4); hidden > 1 && len(body) > 1 {
		body[len(body)-1] = widget.Line{widget.F(theme.Muted, "and %d more", hidden)}
	}
	return panel(title, body, width, height)
}

// details is a resource's facts in full.
type details struct {
	screen.Base
	of     screen.Screen // the list that lines reads, kept up to date meanwhile
	title  string
	lines  func(width int) []widget.Line
	scroll widget.Scroll
}

func (d *details) Title() string           { return d.title }
func (d *details) Actions() []screen.Bound { return screen.Movement.Bind(&d.scroll) }
func (d *details) Refresh()                { d.of.Refresh() }

func (d *details) View(width, height int) []widget.Line {
	return d.scroll.View(widget.Indent(2, d.lines(width-4)), width, height)
}

func pairs(m map[string]string) []string {
	var items []string
	for _, key := range slices.Sorted(maps.Keys(m)) {
		items = append(items, key+"="+m[key])
	}
	return items
}
