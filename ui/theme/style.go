// Package theme gives meaning to colour. Screens name what a piece of text is, and the theme in force
// decides how that looks. No state is told by colour alone: each has a word or a symbol too.
package theme

import "akspool/ops"

// Style is one role, to which any of the modifiers can be added with |.
type Style uint8

// The roles.
const (
	Plain  Style = iota
	Muted        // secondary text
	Faint        // rules, borders and the empty part of a gauge
	Accent       // keys, titles and whatever has the focus
	Good
	Warn
	Bad
	Busy     // work in progress
	Spinning // Busy, for work that akspool itself is doing: a Working symbol in this role turns
	BadgeAccent
	BadgeWarn
	BadgeBad
)

// The modifiers.
const (
	Bold     Style = 1 << 4
	Selected Style = 1 << 5 // the background of the selected row, or of a text field
	Cursor   Style = 1 << 6 // the terminal's cursor stands at the start of this text
	InView   Style = 1 << 7 // Scroll.Reveal scrolls to this text
)

// Role is the style without its modifiers.
func (s Style) Role() Style { return s & (Bold - 1) }

// The symbols that go with the roles.
const (
	Marker     = "▌" // the selected row
	OK         = "●"
	Done       = "✓"
	Cross      = "✗"
	Alert      = "▲"
	Working    = "◐"
	Idle       = "○"
	Halted     = "■"
	UnknownSym = "?"
)

// OfResult gives the symbol, style and word for a run's state. A run that did unplanned harm is never just "done".
func OfResult(run ops.Run) (symbol string, style Style, word string) {
	if run.State == ops.RunDone && run.WorseThanPlanned() {
		return Alert, Bad, "worse than planned"
	}
	symbol, style = OfRun(run.State)
	return symbol, style, string(run.State)
}

// OfRun is the symbol and the style of a run's or a step's state.
func OfRun(state ops.RunState) (string, Style) {
	switch state {
	case ops.RunActive:
		return Working, Spinning
	case ops.RunDone:
		return Done, Good
	case ops.RunFailed:
		return Cross, Bad
	case ops.RunPaused:
		return Halted, Warn
	default:
		return Idle, Muted
	}
}
