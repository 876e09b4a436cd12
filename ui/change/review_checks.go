package change

import (
	"slices"
	"strings"

	"akspool/ops"
	"akspool/ops/check"
	"akspool/ops/seq"
	"akspool/ops/txt"
	"akspool/ui/screen"
	"akspool/ui/theme"
	"akspool/ui/widget"
)

// SeverityMarks are for the findings of checks.
var SeverityMarks = map[ops.Severity]theme.Mark{
	ops.Blocker: {Symbol: theme.Cross, Style: theme.Bad},
	ops.Warning: {Symbol: theme.Alert, Style: theme.Warn},
	ops.Unknown: {Symbol: theme.UnknownSym, Style: theme.Muted},
}

// checks also hold the plan's offers, which are selected as the choices of a finding are.
func (r *review) checks(width int) []widget.Line {
	var lines []widget.Line
	add := func(about []widget.Line, choices []choice) {
		if slices.ContainsFunc(choices, func(c choice) bool { return c.id == r.selected }) {
			about[0] = about[0].With(theme.InView) // a consent makes sense only beside its finding
		}
		lines = append(lines, about...)
		for _, c := range choices {
			lines = append(lines, r.choiceLines(c, width)...)
		}
	}
	topics := r.topics()
	if len(topics)+len(r.plan.Pending)+len(r.plan.Passed) > 0 {
		lines = append(lines, widget.Heading("Checks", width))
	}
	for i, t := range topics {
		if i > 0 && topics[i-1].finding.Fix == t.finding.Fix {
			t.finding.Fix = ""
		}
		if t.finding.Check == "" {
			add([]widget.Line{widget.Text(theme.Warn|theme.Bold, theme.Alert+" also accepted")}, t.choices)
		} else {
			add(r.findingLines(t.finding, width), t.choices)
		}
	}
	if len(r.plan.Pending) > 0 {
		lines = append(lines, widget.Hang(widget.Text(theme.Spinning, theme.Working+" checking  "), theme.Muted, screen.CheckNames(r.plan.Pending, "  "), width)...)
	}
	lines = append(lines, r.passed(width)...)
	if offers := r.furtherOffers(); len(offers) > 0 {
		add([]widget.Line{nil, widget.Heading("Other ways", width)}, offers)
	}
	return lines
}

func (r *review) findingLines(f ops.Finding, width int) []widget.Line {
	mark, grade := SeverityMarks[f.Severity], screen.Grade(f)
	lines := widget.Note(mark.Style|theme.Bold, mark.Symbol, string(f.Check), width-len(grade)-1)
	lines[len(lines)-1] = append(lines[len(lines)-1], widget.S(mark.Style, " "+grade))
	lines = append(lines, widget.Paragraph(theme.Plain, phrase(r.ctx.Reword(screen.Abridged(f))), width)...)
	if f.Fix != "" {
		lines = append(lines, widget.Paragraph(theme.Muted, r.ctx.Reword(f.Fix), width)...)
	}
	return lines
}

// phrase ends a message, but gives it no capital: it may begin with an object's name.
func phrase(message string) string { return strings.TrimRight(message, ". ") + "." }

// passed counts the checks that passed and, on request, says what each has verified. Those with figures come first.
func (r *review) passed(width int) []widget.Line {
	if len(r.plan.Passed) == 0 {
		return nil
	}
	count := func(hint string) widget.Line {
		return widget.Join(widget.Dot, widget.Text(theme.Good, theme.Done+" "+txt.Plural(len(r.plan.Passed), "check")+" passed"),
			widget.Hint(r.ctx.KeyOf("passed"), hint)).OnClick(r.togglePassed)
	}
	if !r.showsPassed {
		return []widget.Line{count("shows them")}
	}
	var counted, others []widget.Line
	for _, name := range r.plan.Passed {
		say := func(sentence string) []widget.Line {
			return widget.Hang(widget.Text(theme.Good, theme.Done+" "), theme.Plain, string(name)+": "+r.ctx.Reword(sentence), width-2)
		}
		figures := seq.Filter(r.plan.Figures, func(f ops.Figure) bool { return f.Check == name })
		for _, figure := range figures {
			counted = append(counted, say(figure.Message)...)
		}
		if len(figures) == 0 {
			others = append(others, say(check.Verified(name))...)
		}
	}
	lines := append([]widget.Line{count("hides them")}, widget.Indent(2, append(counted, others...))...)
	if r.selected == "" { // bring as many into view as fit below the count
		for _, at := range []int{0, min(len(lines)-1, max(0, r.scroll.Page()-3))} {
			lines[at] = lines[at].With(theme.InView)
		}
	}
	return lines
}

func (r *review) togglePassed() {
	r.showsPassed, r.selected = !r.showsPassed, ""
	r.scroll.Reveal()
}
