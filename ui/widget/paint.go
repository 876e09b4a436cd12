package widget

import (
	"strings"

	tea "charm.land/bubbletea/v2"

	"akspool/ui/theme"
)

// Frame is a screen as the terminal gets it.
type Frame struct {
	Content string
	Cursor  *tea.Cursor // nil unless some span asks for it
	Spins   bool        // the spinner shows, so the frame has to be painted again at its next tick
}

// Paint renders lines in a theme. It is the only way from text to the terminal, so all that arrives there has been cleaned.
func Paint(t *theme.Theme, lines []Line, spinnerSymbol string) Frame {
	var frame Frame
	var out strings.Builder
	for y, line := range lines {
		x := 0
		for _, s := range line {
			if s.style&theme.Cursor != 0 {
				frame.Cursor = tea.NewCursor(x, y)
			}
			if s.style.Role() == theme.Spinning && strings.Contains(s.text, theme.Working) {
				s.text, frame.Spins = strings.Replace(s.text, theme.Working, spinnerSymbol, 1), true
			}
			out.WriteString(t.Render(s.style, s.text))
			x += s.width
		}
		out.WriteByte('\n')
	}
	frame.Content = strings.TrimSuffix(out.String(), "\n")
	return frame
}
