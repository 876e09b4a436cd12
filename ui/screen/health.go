package screen

import (
	"akspool/ops"
	"akspool/ops/seq"
	"akspool/ui/theme"
	"akspool/ui/widget"
)

// Health is a level as a symbol and a word, followed by its reason.
func Health(h ops.Health) widget.Line {
	if h == ops.NotLookedAt {
		return widget.Text(theme.Muted, "… "+h.Reason)
	}
	mark := theme.HealthMarks[h.Level]
	line := widget.Text(mark.Style, mark.Symbol+" "+capital(h.Level.String()))
	switch {
	case h.Reason == "":
		return line
	case h.Level < ops.Degraded:
		return append(line, widget.S(theme.Muted, "  "+h.Reason))
	}
	return append(line, widget.S(theme.Plain, "  "+h.Reason))
}

// Levels counts those that are not healthy, the worst first.
func Levels(levels []ops.Level) widget.Line {
	var counts []widget.Line
	for level := ops.Failing; level > ops.Healthy; level-- {
		if n := seq.Count(levels, func(l ops.Level) bool { return l == level }); n > 0 {
			mark := theme.HealthMarks[level]
			counts = append(counts, widget.Line{widget.F(mark.Style, "%s %d %s", mark.Symbol, n, level)})
		}
	}
	return widget.Join(widget.Space(2), counts...)
}
