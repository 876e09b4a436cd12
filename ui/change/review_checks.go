package change

import (
	"slices"
	"strings"

	"akspool/ops"
	"akspool/ui/screen"
	"akspool/ui/theme"
	"akspool/ui/widget"
)

var severityMarks = map[ops.Severity]theme.Mark{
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
			add(findingLines(t.finding, width), t.choices)
		}
	}
	lines = append(lines, checkNames(theme.Spinning, theme.Working+" checking ", r.plan.Pending, width)...)
	lines = append(lines, checkNames(theme.Good, theme.Done+" passed ", r.plan.Passed, width)...)
	if offers := r.furtherOffers(); len(offers) > 0 {
		add([]widget.Line{nil, widget.Heading("Other ways", width)}, offers)
	}
	return lines
}

// foldUnknown makes one finding of those that lack the same data, so that its reason is given once.
func foldUnknown(findings []ops.Finding) []ops.Finding {
	plain := func(f ops.Finding) bool { return f.Severity == ops.Unknown && len(f.Offers) == 0 }
	var folded []ops.Finding
	for _, f := range findings {
		at := slices.IndexFunc(folded, func(g ops.Finding) bool { return plain(f) && plain(g) && f.Message == g.Message && f.Fix == g.Fix })
		if at < 0 {
			folded = append(folded, f)
		} else {
			folded[at].Check += ", " + f.Check
		}
	}
	return folded
}

func findingLines(f ops.Finding, width int) []widget.Line {
	mark, grade := severityMarks[f.Severity], screen.Grade(f)
	lines := widget.Note(mark.Style|theme.Bold, mark.Symbol, string(f.Check), width-len(grade)-1)
	lines[len(lines)-1] = append(lines[len(lines)-1], widget.S(mark.Style, " "+grade))
	lines = append(lines, widget.Paragraph(theme.Plain, phrase(screen.Abridged(f)), width)...)
	if f.Fix != "" {
		lines = append(lines, widget.Paragraph(theme.Muted, f.Fix, width)...)
	}
	return lines
}

// phrase ends a message, but gives it no capital: it may begin with an object's name.
func phrase(message string) string { return strings.TrimRight(message, ". ") + "." }

func checkNames(style theme.Style, label string, checks []ops.Check, width int) []widget.Line {
	if len(checks) == 0 {
		return nil
	}
	return widget.Hang(widget.Text(style, label+" "), theme.Muted, screen.CheckNames(checks, "  "), width)
}
