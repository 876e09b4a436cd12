package tour

import (
	"fmt"
	"strings"

	"akspool/ui/theme"
	"akspool/ui/widget"
)

type caption struct {
	chapter int
	text    string
	key     string // the last that was pressed, or the text that was typed
}

// View is the box that says what the tour is doing.
func (t *Tour) View(width int) []widget.Line {
	style, text, offer := theme.Accent, t.caption.text, "any key takes over"
	title := fmt.Sprintf("Tour %d/%d · %s", t.caption.chapter+1, len(script), script[t.caption.chapter].title)
	var key widget.Line
	switch t.state {
	case playing:
		if t.caption.key != "" {
			key = widget.Text(theme.BadgeAccent, " "+t.caption.key+" ")
		}
	case cramped:
		style, text = theme.Warn, fmt.Sprintf("The tour waits until the terminal is at least %dx%d.", minWidth, minHeight)
	case lost:
		style, text = theme.Warn, "The tour has stopped, because the screen that it expected did not appear."
	case ended:
		style, title, text, offer = theme.Good, "End of the tour", "The tour has ended. The demo stays open, and the keys are yours.", ""
	}
	left, right := widget.Join(widget.Space(2), widget.Text(style|theme.Bold, title), key), widget.Text(theme.Muted, offer)
	rule := widget.Text(style, strings.Repeat("─", max(width-left.Width()-right.Width()-8, 0)))
	if offer != "" {
		left = widget.Join(widget.Space(1), left, rule, right)
	}
	body := widget.Wrap(theme.Bold, text, width-4)
	return widget.Panel(style, left, body, width, len(body)+2)
}
