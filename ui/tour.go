package ui

import (
	"strings"

	tea "charm.land/bubbletea/v2"

	"akspool/ops/seq"
	"akspool/ui/theme"
	"akspool/ui/tour"
	"akspool/ui/widget"
)

// playTour lets the tour act on the frame that has just been drawn.
func (m *Model) playTour() {
	if m.tour == nil || m.width == 0 {
		return
	}
	text := strings.Join(seq.Map(m.lines[:min(m.bodyEnd, len(m.lines))], widget.Line.String), "\n")
	press := func(key string) {
		m.ctx.Inputs++
		m.press(tea.KeyPressMsg{Code: rune(key[0]), Text: key}) // a message is known by its text
	}
	if m.tour.Play(tour.Terminal{
		Width: m.width, Height: m.height, Text: text, Actions: m.allActions(), Typing: m.ctx.Top().Typing(), Running: m.running() > 0, Press: press,
	}) {
		m.syncTopScreen()
		m.draw()
	}
}

// takeOver ends the tour at the operator's first input, and reports whether that uses the input up. The operator
// cannot know which screen it will meet, so it must not confirm a plan that the tour has opened.
func (m *Model) takeOver(input tea.Msg) bool {
	if m.tour == nil {
		return false
	}
	ended := m.tour.Ended()
	m.tour = nil
	if key, ok := input.(tea.KeyPressMsg); ok && key.String() == "ctrl+c" {
		m.ctx.Command(tea.Quit) // without a question, as what is running is the tour's
	} else if ended {
		return false
	}
	m.ctx.Toast(theme.Good, "You have taken over. "+m.ctx.KeyOf("back")+" goes back, and the footer shows the other keys.")
	return true
}
