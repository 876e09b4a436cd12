package widget

import "akspool/ui/theme"

// Flow shows as many of the first facts as fit, and cuts none. If room is short, two that are narrow share a line. left is
// the number that did not fit.
func (fs Facts) Flow(width, height int) (lines []Line, left int) {
	if lines = fs.Lines(width); len(lines) <= height {
		return lines, 0
	}
	labels, half := 0, width/2
	for _, f := range fs[:min(len(fs), 2*max(height, 0))] {
		labels = max(labels, len(f.label)+2)
	}
	draw := func(f fact) []Line {
		return Hang(Text(theme.Muted, f.label).Fit(max(labels, len(f.label)+2)), theme.Plain, f.value, width)
	}
	// A value without a label has to stay below the one that it continues.
	narrow := func(i int) bool {
		return i < len(fs) && fs[i].label != "" && (i+1 == len(fs) || fs[i+1].label != "") && len(draw(fs[i])) == 1 && draw(fs[i])[0].Width() <= half-2
	}
	lines = nil
	for i := 0; i < len(fs); {
		next, taken := draw(fs[i]), 1
		if narrow(i) && narrow(i+1) {
			next, taken = []Line{Concat(next[0].Fit(half), draw(fs[i+1])[0])}, 2
		}
		if len(lines)+len(next) > height {
			return lines, len(fs) - i
		}
		lines, i = append(lines, next...), i+taken
	}
	return lines, 0
}
