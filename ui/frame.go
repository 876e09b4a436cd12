package ui

import (
	"fmt"
	"slices"

	tea "charm.land/bubbletea/v2"

	"akspool/ops/seq"
	"akspool/ui/screen"
	"akspool/ui/theme"
	"akspool/ui/widget"
)

func (m *Model) tooSmall() bool { return m.width < screen.MinWidth || m.height < screen.MinHeight }

func (m *Model) draw() {
	m.lines = seq.Map(m.frame(), func(line widget.Line) widget.Line { return line.Clip(m.width) })
	frame := widget.Paint(m.theme, m.lines, m.spinner.View())
	if frame.Spins && !m.spinning {
		m.ctx.Command(m.spinner.Tick)
	}
	m.spinning = frame.Spins
	m.view = tea.View{Content: frame.Content, Cursor: frame.Cursor, AltScreen: true, WindowTitle: "akspool"}
	if !m.opts.NoMouse {
		m.view.MouseMode = tea.MouseModeCellMotion
	}
}

func (m *Model) frame() []widget.Line {
	if m.tooSmall() {
		lines := widget.Wrap(theme.Warn|theme.Bold, "Terminal too small", m.width)
		advice := fmt.Sprintf("%dx%d, needs %dx%d", m.width, m.height, screen.MinWidth, screen.MinHeight)
		if _, asking := m.ctx.Top().(*quitDialog); asking {
			advice = "Operations are running. ctrl+c quits."
		}
		return widget.Centre(append(lines, widget.Wrap(theme.Muted, advice, m.width)...), m.width, m.height)
	}
	rule := widget.Rule(m.width)
	above, below := []widget.Line{m.header(), rule}, []widget.Line{rule, m.footer()}
	if m.tour != nil {
		below = append(m.tour.View(m.width), m.footer())
	}
	m.bodyEnd = m.height - len(below)
	return slices.Concat(above, m.withToast(m.body(m.ctx.Stack(), m.bodyEnd-len(above))), below)
}

func (m *Model) body(stack []screen.Screen, height int) []widget.Line {
	top := stack[len(stack)-1]
	lines := top.View(m.width, height)
	if top.Floats() && len(stack) > 1 {
		return widget.Float(m.body(stack[:len(stack)-1], height), lines, m.width)
	}
	return widget.Tall(lines, height)
}

func (m *Model) withToast(body []widget.Line) []widget.Line {
	toast, showing := m.ctx.Toasting()
	if !showing {
		return body
	}
	symbol := map[theme.Style]string{theme.Good: theme.Done, theme.Warn: theme.Alert, theme.Bad: theme.Cross}[toast.Style]
	var prefix widget.Line
	if symbol != "" {
		prefix = widget.Text(toast.Style, symbol+" ")
	}
	text := widget.Hang(prefix, theme.Plain, toast.Text, m.width-4)
	box := widget.Panel(toast.Style, nil, text, m.width, min(len(text)+2, len(body)))
	copy(body[len(body)-len(box):], box)
	return body
}

// footer lists the labelled actions in order, for as long as they fit. Those for esc and help always show.
func (m *Model) footer() widget.Line {
	var own, pinned []widget.Line
	for _, a := range m.actions() {
		switch {
		case a.Label == "" || slices.Contains([]string{"quit", "incidents", "palette"}, a.Name) && len(m.ctx.Stack()) > 1:
		case a.Name == "help" || a.Keys[0] == "esc":
			pinned = append(pinned, m.hint(a))
		default:
			own = append(own, m.hint(a))
		}
	}
	gap := widget.Space(2)
	right := widget.Join(gap, pinned...)
	for len(own) > 0 && widget.Join(gap, own...).Width()+right.Width()+4 > m.width {
		own = own[:len(own)-1]
	}
	return widget.Spread(widget.Join(gap, own...), right, m.width-2).Indent(1)
}

func (m *Model) hint(a screen.Bound) widget.Line {
	line := widget.Hint(a.Keys[0], a.Label)
	if a.Refusal != "" {
		line = line.As(theme.Faint)
	}
	return line.OnClick(func() { m.doNamed(a.Name) })
}
