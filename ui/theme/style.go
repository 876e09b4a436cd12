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

// Mark is the symbol and the style that go with some state.
type Mark struct {
	Symbol string
	Style  Style
}

// HealthMarks are for the levels of health.
var HealthMarks = map[ops.Level]Mark{
	ops.Healthy: {OK, Good}, ops.HealthUnknown: {UnknownSym, Muted}, ops.Degraded: {Alert, Warn}, ops.Failing: {Cross, Bad},
}

// RunMarks are for the states of a run or a step.
var RunMarks = map[ops.RunState]Mark{
	ops.RunPending: {Idle, Muted}, ops.RunSkipped: {Idle, Muted}, ops.RunActive: {Working, Spinning},
	ops.RunDone: {Done, Good}, ops.RunFailed: {Cross, Bad}, ops.RunPaused: {Halted, Warn},
}

// OfResult gives the mark and the word for a run's state. A run that did unplanned harm is never just "done".
func OfResult(run ops.Run) (mark Mark, word string) {
	if run.State == ops.RunDone && run.WorseThanPlanned() {
		return Mark{Alert, Bad}, "worse than planned"
	}
	return RunMarks[run.State], string(run.State)
}
