package widget_test

import (
	"slices"
	"strings"
	"testing"

	"akspool/ops/seq"
	"akspool/ui/widget"
)

func TestSparkline(t *testing.T) {
	spike := slices.Repeat([]int64{0}, 100)
	spike[99] = 8
	for why, c := range map[string]struct {
		widget.Sparkline
		want string
	}{
		"a gap is not zero":          {widget.Sparkline{Values: []int64{-1, 0, 4, 8}}, "·▁▄█"},
		"a peak is not averaged":     {widget.Sparkline{Values: spike}, "▁▁█"},
		"data hides a gap beside it": {widget.Sparkline{Values: []int64{-1, -1, -1, 2}, Top: 8}, "·▂"},
		"few values are stretched":   {widget.Sparkline{Values: []int64{2, 8}}, "▂▂██"},
		"a value may exceed the top": {widget.Sparkline{Values: []int64{8, 16}, Top: 8}, "▄█"},
		"no values":                  {widget.Sparkline{}, "··"},
		"a level behind the columns": {widget.Sparkline{Values: []int64{-1, 4, 20}, Top: 24, Levels: []widget.Level{{12, widget.S(0, "╌")}}}, "  ▄\n╌╌█\n·▄█"},
	} {
		rows := strings.Split(c.want, "\n")
		if got := seq.Map(c.View(len([]rune(rows[0])), len(rows)), widget.Line.String); !slices.Equal(got, rows) {
			t.Errorf("%s: got %q, want %q", why, got, rows)
		}
	}
}
