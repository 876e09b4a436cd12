package widget

import (
	"slices"

	"charm.land/lipgloss/v2"

	"akspool/ops/seq"
	"akspool/ui/theme"
)

func Indent(cells int, lines []Line) []Line {
	return seq.Map(lines, func(line Line) Line { return line.Indent(cells) })
}

// Tall cuts or pads lines to exactly this height.
func Tall(lines []Line, height int) []Line {
	sized := make([]Line, max(height, 0))
	copy(sized, lines)
	return sized
}

func fit(lines []Line, width int) []Line {
	return seq.Map(lines, func(line Line) Line { return line.Fit(width) })
}

// Beside puts one block to the right of another, which is given a width.
func Beside(left []Line, leftWidth int, right []Line) []Line {
	if leftWidth == 0 {
		return right
	}
	c, height := newCodec(), max(len(left), len(right))
	return c.decode(lipgloss.JoinHorizontal(lipgloss.Top, c.encode(fit(Tall(left, height), leftWidth)), c.encode(right)))[:height]
}

// Panel draws a rounded border around a body, which has width-4 by height-2 cells.
func Panel(border theme.Style, title Line, body []Line, width, height int) []Line {
	c, edge := newCodec(), lipgloss.RoundedBorder()
	style := lipgloss.NewStyle().Border(edge).BorderTop(false).BorderForeground(c.colour(traits{style: border})).Padding(0, 1)
	// Lip Gloss has no titles in borders, so the top edge is put together here.
	if title = title.Clip(width - 6); len(title) > 0 {
		title = append(title.Indent(1), Space(1))
	}
	top := Concat(Text(border, edge.TopLeft+edge.Top), title, Line{Repeat(border, edge.Top, width-title.Width()-3), S(border, edge.TopRight)})
	return append([]Line{top}, c.decode(style.Render(c.encode(fit(Tall(body, max(height-2, 1)), width-4))))...)
}

// Centre puts lines in the middle of a space.
func Centre(lines []Line, width, height int) []Line {
	c := newCodec()
	return Tall(c.decode(lipgloss.Place(width, height, lipgloss.Center, lipgloss.Center, c.encode(lines))), height)
}

// Notice fills a space with a headline and advice: an empty, loading or error state.
func Notice(style theme.Style, headline, advice string, width, height int) []Line {
	measure := min(width-4, 72)
	lines := Wrap(style|theme.Bold, headline, measure)
	if advice != "" {
		lines = slices.Concat(lines, []Line{nil}, Wrap(theme.Muted, advice, measure))
	}
	return Centre(lines, width, height)
}

// Loading is the Notice of something that is being read.
func Loading(what, advice string, width, height int) []Line {
	return Notice(theme.Spinning, theme.Working+" "+what, advice, width, height)
}

// Float lays a box a little above the middle of a background, which is dimmed and ignores clicks.
func Float(background, box []Line, width int) []Line {
	c := newCodec()
	dimmed := lipgloss.NewLayer(c.encode(seq.Map(background, func(line Line) Line { return line.As(theme.Faint) })))
	front := lipgloss.NewLayer(lipgloss.NewStyle().Padding(0, 1).Render(c.encode(box)))
	front.X((width - front.Width()) / 2).Y(max(len(background)-len(box), 0) * 2 / 5).Z(1)
	return Tall(c.decode(lipgloss.NewCompositor(dimmed, front).Render()), len(background))
}
