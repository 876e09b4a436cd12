package widget

import (
	"charm.land/bubbles/v2/viewport"

	"akspool/ops/seq"
	"akspool/ui/theme"
)

// Mover is what the movement keys and the mouse wheel act on.
type Mover interface {
	// Move goes down by so many lines, or up, and stops at the ends.
	Move(lines int)
	// Page is the number of lines that show at once.
	Page() int
}

// Scroll is a window on lines that may not fit. The zero value is at the top.
type Scroll struct {
	// Follow keeps the last line in view as lines are added, unless the operator has scrolled away from it.
	Follow bool

	viewport viewport.Model
	reveal   bool
}

func (s *Scroll) Move(lines int) { s.viewport.SetYOffset(s.viewport.YOffset() + lines) }

func (s *Scroll) Page() int { return s.viewport.Height() }

// Shows reports whether a line is in the window.
func (s *Scroll) Shows(line int) bool {
	return line >= s.viewport.YOffset() && line < s.viewport.YOffset()+s.Page()
}

// Reveal makes the next View scroll to the lines that have theme.InView, with one more line on either side.
func (s *Scroll) Reveal() { s.reveal = true }

// View is exactly height lines. When there are more, a scroll bar takes the last column: wrap to width-2.
func (s *Scroll) View(lines []Line, width, height int) []Line {
	c, v := newCodec(), &s.viewport
	following := s.Follow && v.AtBottom()
	if len(lines) > height {
		width--
	}
	v.SetWidth(width)
	v.SetHeight(max(height, 0))
	v.SetContent(c.encode(seq.Map(lines, func(line Line) Line { return line.Clip(width) })))
	if following {
		v.GotoBottom()
	}
	for y, line := range lines {
		if s.reveal && line.Has(theme.InView) {
			v.SetYOffset(max(min(v.YOffset(), y-1), y+2-height))
		}
	}
	s.reveal = false
	return withScrollBar(Tall(c.decode(v.View()), height), v.YOffset(), len(lines), width, s.Move)
}

// withScrollBar adds a bar to the right of a window of some width. It is drawn by hand because the viewport has none.
// A click above or below its thumb moves by a page.
func withScrollBar(window []Line, top, total, width int, move func(lines int)) []Line {
	height := len(window)
	if total <= height {
		return window
	}
	size := max(height*height/total, 1)
	start := top * (height - size) / (total - height)
	track, page := Text(theme.Faint, "│"), max(height-1, 1)
	above, thumb, below := track.OnClick(func() { move(-page) }), Text(theme.Muted, "┃"), track.OnClick(func() { move(page) })
	for y, line := range window {
		part := thumb
		if y < start {
			part = above
		} else if y >= start+size {
			part = below
		}
		window[y] = Concat(line.Fit(width), part)
	}
	return window
}
