package widget

import (
	"charm.land/bubbles/v2/progress"

	"akspool/ui/theme"
)

// Bar shows a fraction from 0 to 1. It is empty only at 0 and full only at 1.
func Bar(style theme.Style, fraction float64, width int) Line {
	if cell := 1 / float64(width); fraction > 0 && fraction < 1 {
		fraction = min(max(fraction, cell), 1-cell)
	}
	c := newCodec()
	bar := progress.New(progress.WithWidth(width), progress.WithoutPercentage(), progress.WithFillCharacters('━', '─'))
	bar.FullColor, bar.EmptyColor = c.colour(traits{style: style}), c.colour(traits{style: theme.Faint})
	return c.decode(bar.ViewAs(fraction))[0]
}

// Gauge shows where a value stands between two bounds, as a knob on a track. It is drawn by hand because
// bubbles/progress has no knob, and an empty bar would hide a count at its minimum.
func Gauge(style theme.Style, value, low, high, width int) Line {
	at := 0
	switch {
	case value >= high:
		at = width - 1
	case value > low:
		at = min(max((value-low)*(width-1)/(high-low), 1), width-2)
	}
	return Line{Repeat(style, "━", at), S(style, "●"), Repeat(theme.Faint, "─", width-at-1)}
}
