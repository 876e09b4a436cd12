package widget

import (
	"slices"

	"akspool/ui/theme"
)

// Sparkline draws values over time as columns that rise from zero. It is written by hand because Bubbles has no chart.
type Sparkline struct {
	Values []int64 // a negative one is a gap
	// Top fills a column, unless a value is higher.
	Top int64
	// Level, unless it is zero, is drawn as a line behind the columns, and the columns above it get the style of a warning.
	Level int64
}

var blocks = []string{"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"}

// View is exactly width by height cells. A column shows the highest of its values, so that no peak is averaged away. Zero is
// the lowest block and a gap is a dot, which tells them apart without colour.
func (s Sparkline) View(width, height int) []Line {
	lines := make([]Line, max(height, 0))
	if len(s.Values) == 0 {
		s.Values = []int64{-1}
	}
	top := float64(max(s.Top, s.Level, slices.Max(s.Values), 1))
	eighths := func(value int64) int { return max(1, int(float64(value)/top*float64(height*len(blocks))+0.5)) }
	for x := range width {
		from := x * len(s.Values) / width
		value, style := slices.Max(s.Values[from:max(from+1, (x+1)*len(s.Values)/width)]), theme.Accent
		if s.Level > 0 && value > s.Level {
			style = theme.Warn
		}
		for y := range lines {
			below, cell := (height-1-y)*len(blocks), Space(1)
			switch filled := eighths(value) - below; {
			case value < 0 && below == 0:
				cell = S(theme.Faint, "·")
			case value >= 0 && filled > 0:
				cell = S(style, blocks[min(filled, len(blocks))-1])
			case s.Level > 0 && (eighths(s.Level)-1)/len(blocks) == height-1-y:
				cell = S(theme.Muted, "╌")
			}
			lines[y] = extend(lines[y], cell)
		}
	}
	return lines
}

// extend joins neighbours of one style, which would otherwise each be painted with their own escape sequences.
func extend(line Line, next Span) Line {
	if last := len(line) - 1; last >= 0 && line[last].traits == next.traits {
		line[last].text, line[last].width = line[last].text+next.text, line[last].width+next.width
		return line
	}
	return append(line, next)
}
