package change

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"akspool/ui/screen"
	"akspool/ui/theme"
	"akspool/ui/widget"
)

// Question is what the operator has to confirm.
type Question struct {
	Verb  string // for the footer
	About func(width int) []widget.Line
	// Names are typed one after another. Without any, a key is enough.
	Names []string
	Then  func()
}

func Confirm(ctx *screen.Context, q Question) {
	ctx.Push(&confirmation{Question: q, ctx: ctx, input: widget.NewInput("")})
}

type confirmation struct {
	screen.Base
	ctx *screen.Context
	Question
	typed  int // of the names
	input  *widget.Input
	scroll widget.Scroll
}

var confirmKeys = screen.Declare("Confirmation",
	screen.Action[*confirmation]{Name: "confirm", Keys: []string{"enter"}, Label: "apply", Help: "Apply the plan, once the name is typed.",
		Writes: true, Refusal: (*confirmation).whyNot, Run: (*confirmation).next},
)

func (c *confirmation) Title() string      { return "confirm" }
func (c *confirmation) Typing() bool       { return true }
func (c *confirmation) Floats() bool       { return true }
func (c *confirmation) Applies() bool      { return true }
func (c *confirmation) Update(msg tea.Msg) { c.input.Update(msg) }

func (c *confirmation) Actions() []screen.Bound {
	actions := confirmKeys.Bind(c)
	if actions[0].Label = c.Verb; c.typed+1 < len(c.Names) {
		actions[0].Label = "next name"
	}
	return append(actions, screen.MovementWhileTyping(&c.scroll)...)
}

func (c *confirmation) whyNot() string {
	if len(c.Names) > 0 && !strings.EqualFold(strings.TrimSpace(c.input.Value()), c.Names[c.typed]) {
		return "Type " + c.Names[c.typed] + " to confirm."
	}
	return ""
}

func (c *confirmation) next() {
	if c.typed+1 < len(c.Names) {
		c.typed++
		c.input.SetValue("")
		return
	}
	c.ctx.Close(c)
	c.Then()
}

func (c *confirmation) View(width, height int) []widget.Line {
	width = min(width-2, 76)
	about, prompt := c.About(width-4), c.prompt(width-4)
	body := slices.Concat(c.scroll.View(about, width-4, min(len(about), height-2-len(prompt))), prompt)
	return widget.Panel(theme.Bad, widget.Text(theme.Bad|theme.Bold, "Confirm"), body, width, len(body)+2)
}

func (c *confirmation) prompt(width int) []widget.Line {
	order := func(verb, what string) widget.Line {
		return widget.Line{widget.S(theme.Plain, verb+" "), widget.S(theme.Bold, what), widget.S(theme.Plain, " to confirm.")}
	}
	if len(c.Names) == 0 {
		return []widget.Line{order("Press", c.ctx.KeyOf("confirm"))}
	}
	name := c.Names[c.typed]
	if strings.Contains(name, " ") {
		name = `"` + name + `"`
	}
	mark, ask := widget.Text(theme.Accent, "› "), order("Type", name)
	if c.whyNot() == "" {
		mark = widget.Text(theme.Good, theme.Done+" ")
	}
	if len(c.Names) > 1 {
		ask = widget.Spread(ask, widget.Line{widget.F(theme.Muted, "%d of %d", c.typed+1, len(c.Names))}, width)
	}
	return []widget.Line{ask, widget.Concat(mark, c.input.View(width-2, true)).Fit(width).With(theme.Selected)}
}
