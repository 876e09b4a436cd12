// Package help shows actions: as the help screen and as a menu.
package help

import (
	"slices"
	"strings"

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
	sections := append(p.sections(measure), legend(measure))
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

func (p *page) sections(width int) [][]widget.Line {
	var sections [][]widget.Line
	var groups []string
	for _, a := range p.actions {
		at := slices.Index(groups, a.Group)
		if at < 0 {
			at, groups = len(groups), append(groups, a.Group)
			sections = append(sections, []widget.Line{widget.Heading(a.Group, width)})
		}
		sections[at] = append(sections[at], entry(widget.Text(theme.Accent|theme.Bold, strings.Join(a.Keys, " ")), a.Help, width)...)
		if a.Refusal != "" {
			sections[at] = append(sections[at], widget.Indent(keyWidth, widget.Wrap(theme.Muted, "Not now: "+a.Refusal, width-keyWidth))...)
		}
	}
	for i := range sections {
		sections[i] = append(sections[i], nil)
	}
	return sections
}

const keyWidth = 12

func entry(key widget.Line, text string, width int) []widget.Line {
	return widget.Hang(key.Indent(1).Fit(max(keyWidth, key.Width()+2)), theme.Plain, text, width)
}

func legend(width int) []widget.Line {
	return slices.Concat(
		[]widget.Line{widget.Heading("Symbols", width)},
		entry(widget.Text(theme.Good, theme.OK), "Running, and no operation is under way.", width),
		entry(widget.Text(theme.Busy, theme.Working), "An operation is under way.", width),
		entry(widget.Text(theme.Warn, theme.Alert), "Needs attention.", width),
		entry(widget.Text(theme.Bad, theme.Cross), "Failed or canceled.", width),
		entry(widget.Text(theme.Muted, theme.Halted), "Stopped or paused.", width),
		entry(widget.Text(theme.Muted, theme.UnknownSym), "Unknown: Kubernetes cannot be read.", width),
		entry(widget.Gauge(theme.Accent, 3, 0, 7, 8), "The count within the autoscaler's range.", width),
	)
}

func keysOf(ctx *screen.Context, k screen.Key) string { return strings.Join(ctx.Bindings.Of(k), " ") }
