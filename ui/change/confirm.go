package change

import (
	"strings"

	tea "charm.land/bubbletea/v2"

	"akspool/ops"
	"akspool/ops/seq"
	"akspool/ui/screen"
	"akspool/ui/theme"
	"akspool/ui/widget"
)

// confirmation has the operator type a name before a plan is applied.
type confirmation struct {
	screen.Base
	review *review
	input  *widget.Input
}

var confirmKeys = screen.Declare("Confirmation",
	screen.Action[*confirmation]{Name: "confirm", Keys: []string{"enter"}, Label: "apply", Help: "Apply the plan, once the name is typed.",
		Writes: true, Refusal: (*confirmation).whyNot, Run: func(c *confirmation) {
			c.review.ctx.Close(c)
			c.review.apply(strings.TrimSpace(c.input.Value()))
		}},
)

func (c *confirmation) Title() string           { return "confirm" }
func (c *confirmation) Actions() []screen.Bound { return confirmKeys.Bind(c) }
func (c *confirmation) Typing() bool            { return true }
func (c *confirmation) Floats() bool            { return true }
func (c *confirmation) Update(msg tea.Msg)      { c.input.Update(msg) }

func (c *confirmation) whyNot() string {
	if name := c.review.plan.TypeToConfirm; !strings.EqualFold(strings.TrimSpace(c.input.Value()), name) {
		return "Type " + name + " to confirm."
	}
	return ""
}

func (c *confirmation) View(width, _ int) []widget.Line {
	width = min(width-2, 76)
	inner, plan := width-4, c.review.plan
	body := append(widget.Wrap(theme.Bold, plan.Title, inner), c.review.target(inner), nil)
	deletions := seq.Filter(plan.Steps, func(step ops.Step) bool { return step.Kind == ops.DeletePool })
	deleted := seq.Distinct(seq.Map(deletions, func(step ops.Step) string { return step.Pool }))
	if len(deleted) > 0 {
		body = append(body, widget.Note(theme.Bad, theme.Alert, "This deletes the nodes of "+strings.Join(deleted, " and ")+".", inner)...)
	}
	mark := widget.Text(theme.Accent, "› ")
	if c.whyNot() == "" {
		mark = widget.Text(theme.Good, theme.Done+" ")
	}
	body = append(body,
		widget.Line{widget.S(theme.Plain, "Type "), widget.S(theme.Bold, plan.TypeToConfirm), widget.S(theme.Plain, " to confirm.")},
		widget.Concat(mark, c.input.View(inner-2, true)).Fit(inner).With(theme.Selected))
	return widget.Panel(theme.Bad, widget.Text(theme.Bad|theme.Bold, "Confirm"), body, width, len(body)+2)
}
