// Package help shows actions as the help screen and as a menu. It is written by hand because bubbles/help cannot say
// why a key is unavailable.
package help

import (
	"slices"
	"strings"

	"akspool/ops/seq"
	"akspool/ui/screen"
	"akspool/ui/theme"
	"akspool/ui/widget"
)

// Toggle opens the help for a screen's actions, or closes it if it is open.
func Toggle(ctx *screen.Context, actions []screen.Bound) {
	if _, open := ctx.Top().(*page); open {
		ctx.Pop()
		return
	}
	for i, a := range actions {
		actions[i].Refusal = ctx.Reword(a.Refusal)
	}
	ctx.Push(&page{actions: actions})
}

type page struct {
	screen.Base
	actions []screen.Bound
	scroll  widget.Scroll
}

func (*page) Title() string             { return "help" }
func (p *page) Actions() []screen.Bound { return screen.Movement.Bind(&p.scroll) }

func (p *page) View(width, height int) []widget.Line {
	columns := 1
	if width >= 140 {
		columns = 2
	}
	measure := min((width-1)/columns-3, 96)
	groups := seq.Group(p.actions, func(a screen.Bound) string { return a.Group })
	sections := append(seq.Map(groups, func(group []screen.Bound) []widget.Line { return section(group, measure) }), legend(measure))
	lines := slices.Concat(sections...)
	if columns == 2 {
		var left []widget.Line
		for ; len(left)+len(sections[0])/2 <= len(lines)/2; sections = sections[1:] {
			left = append(left, sections[0]...)
		}
		lines = widget.Beside(left, measure+4, slices.Concat(sections...))
	}
	return p.scroll.View(widget.Indent(1, lines), width, height)
}

func section(actions []screen.Bound, width int) []widget.Line {
	lines := []widget.Line{widget.Heading(actions[0].Group, width)}
	for _, a := range actions {
		lines = append(lines, entry(widget.Text(theme.Accent|theme.Bold, strings.Join(a.Keys, " ")), a.Help, width)...)
		if a.Refusal != "" {
			lines = append(lines, widget.Indent(keyWidth, widget.Wrap(theme.Muted, "Unavailable: "+strings.TrimSuffix(a.Refusal, ".")+".", width-keyWidth))...)
		}
	}
	return append(lines, nil)
}

const keyWidth = 12

func entry(key widget.Line, text string, width int) []widget.Line {
	return widget.Hang(key.Indent(1).Fit(max(keyWidth, key.Width()+2)), theme.Plain, text, width)
}

func legend(width int) []widget.Line {
	return slices.Concat(
		[]widget.Line{widget.Heading("Symbols", width)},
		entry(widget.Text(theme.Good, theme.OK), "It is healthy, or its last operation succeeded.", width),
		entry(widget.Text(theme.Busy, theme.Working), "An operation is in progress.", width),
		entry(widget.Text(theme.Warn, theme.Alert), "It is degraded, or needs your attention.", width),
		entry(widget.Text(theme.Bad, theme.Cross), "It is failing, or its last operation failed or was canceled.", width),
		entry(widget.Text(theme.Muted, theme.Halted), "It is stopped or paused.", width),
		entry(widget.Text(theme.Muted, theme.UnknownSym), "It is unknown, because akspool has not been able to read it.", width),
		entry(widget.Gauge(theme.Accent, 3, 0, 7, 8), "The dot is the node count, between the autoscaler's minimum and maximum.", width),
	)
}
