package widget

import (
	"math"
	"slices"

	"akspool/ui/theme"
)

// Facts are labelled values, such as those of a detail pane.
type Facts []fact

// fact is one value. Further values of the same label have none.
type fact struct{ label, value string }

// Add gives each value a line. It passes over a fact that has no value.
func (fs *Facts) Add(label string, values ...string) {
	for _, value := range values {
		if value != "" {
			*fs, label = append(*fs, fact{label, value}), ""
		}
	}
}

// Lines wraps the values beside their labels.
func (fs Facts) Lines(width int) []Line {
	labels := 0
	for _, f := range fs {
		labels = max(labels, len(f.label)+2)
	}
	var lines []Line
	for _, f := range fs {
		lines = append(lines, Hang(Text(theme.Muted, f.label).Fit(labels), theme.Plain, f.value, width)...)
	}
	return lines
}

// Grid flows the facts into as many columns as it takes and the width allows, and clips the values.
func (fs Facts) Grid(width, height int) []Line {
	const leastColumn, gap = 36, 2
	lines := fs.Lines(math.MaxInt32)
	if height <= 0 || len(lines) == 0 {
		return nil
	}
	columns := max(min((len(lines)+height-1)/height, width/leastColumn), 1)
	height = min(height, (len(lines)+columns-1)/columns)
	var grid []Line
	for i, column := range slices.Collect(slices.Chunk(lines[:min(len(lines), columns*height)], height)) {
		grid = Beside(grid, i*(width/columns), fit(column, width/columns-min(gap, gap*(columns-1-i))))
	}
	return grid
}
