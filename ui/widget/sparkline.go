package widget

import (
	"slices"

	"akspool/ops/seq"
	"akspool/ui/theme"
)

// Sparkline draws values over time as columns that rise from zero. It is written by hand because Bubbles has no chart.
type Sparkline struct {
	Values []int64 // a negative one is a gap
	// Top fills a column, unless a value is higher.
	Top int64
	// Levels are lines behind the columns. Of those that share a row, the first shows.
	Levels []Level
}

// Level is a value that a Sparkline is compared with. It must not be above the Sparkline's Top.
type Level struct {
	Value  int64
	Symbol Span // one cell wide
}

var blocks = []string{"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"}

// View is exactly width by height cells. A column shows the highest of its values, so that no peak is averaged away. Zero is
// the lowest block and a gap is a dot, which tells them apart without colour.
func (s Sparkline) View(width, height int) []Line {
	lines := make([]Line, max(height, 0))
	if len(s.Values) == 0 {
		s.Values = []int64{-1}
	}
	top := float64(max(s.Top, slices.Max(s.Values), 1))
	eighths := func(value int64) int { return max(1, int(float64(value)/top*float64(height*len(blocks))+0.5)) }
	for y := range lines {
		below, behind := (height-1-y)*len(blocks), Space(1)
		if level, found := seq.Find(s.Levels, func(l Level) bool { return (eighths(l.Value)-1)/len(blocks) == height-1-y }); found {
			behind = level.Symbol
		}
		for x := range width {
			from, cell := x*len(s.Values)/width, behind
			value := slices.Max(s.Values[from:max(from+1, (x+1)*len(s.Values)/width)])
			if filled := eighths(value) - below; value >= 0 && filled > 0 {
				cell = S(theme.Accent, blocks[min(filled, len(blocks))-1])
			} else if value < 0 && below == 0 {
				cell = S(theme.Faint, "·")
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
