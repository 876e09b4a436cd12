package widget

import (
	"strings"

	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"

	"akspool/ui/theme"
)

// Input is one line of text that is being edited.
type Input struct {
	Placeholder string
	editor      textinput.Model
}

// NewInput makes an input with the cursor after its value.
func NewInput(value string) *Input {
	in := &Input{editor: textinput.New()}
	in.editor.SetVirtualCursor(false)
	in.editor.Focus()
	in.SetValue(value)
	return in
}

func (in *Input) Value() string { return in.editor.Value() }

func (in *Input) SetValue(value string) {
	in.editor.SetValue(value)
	in.editor.CursorEnd()
}

// Update takes a key or a paste, and reports whether the text changed.
func (in *Input) Update(msg tea.Msg) bool {
	if paste, ok := msg.(tea.PasteMsg); ok {
		msg = tea.PasteMsg{Content: strings.TrimSpace(paste.Content)} // a copied line comes with its line break
	}
	before := in.Value()
	in.editor, _ = in.editor.Update(msg)
	return in.Value() != before
}

// View is at most width cells. A focused input holds the terminal's cursor, and scrolls to keep it in sight.
func (in *Input) View(width int, focused bool) Line {
	text, style := []rune(in.Value()), theme.Plain
	if len(text) == 0 {
		text, style = []rune(in.Placeholder), theme.Muted
	}
	if !focused {
		return Text(style, string(text)).Clip(width)
	}
	at := in.editor.Position()
	before := S(style, string(text[:at]))
	start := max(before.width-width+1, 0)
	return Line{before, S(style|theme.Cursor, string(text[at:])+" ")}.Cut(start, start+width)
}
