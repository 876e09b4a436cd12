package rollout

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"akspool/ops"
	"akspool/ops/props"
	"akspool/ops/rollout"
	"akspool/ops/seq"
	"akspool/ops/txt"
	"akspool/ui/change"
	"akspool/ui/impact"
	"akspool/ui/list"
	"akspool/ui/screen"
	"akspool/ui/theme"
	"akspool/ui/widget"
)

var verdictMarks = map[rollout.Verdict]theme.Mark{
	rollout.Ready: theme.RunMarks[ops.RunDone], rollout.Blocked: change.SeverityMarks[ops.Blocker],
	rollout.Warned: change.SeverityMarks[ops.Warning], rollout.Unchecked: change.SeverityMarks[ops.Unknown],
}

// verdict is what the checks say of a pool, or in a saved plan where the pool stands.
func (p *preview) verdict(r *row) (theme.Mark, string) {
	switch {
	case r.LeftOut || r.State != "":
		return r.state()
	case r.member == nil:
		return leftOutMark, "skipped"
	case !p.planned():
		return change.SeverityMarks[ops.Unknown], "not read"
	case !r.blocked() && p.readOnly(r):
		return theme.RunMarks[ops.RunPaused], "read-only"
	}
	verdict, _ := r.member.Verdict()
	return verdictMarks[verdict], string(verdict)
}

func (p *preview) columns() []widget.Column[*row] {
	// cell is empty for a pool that is not changed.
	cell := func(c widget.Column[*row], style func(*row) theme.Style, words func(rollout.Member) string, rank func(ops.Plan) float64) widget.Column[*row] {
		c.Cell = func(r *row) widget.Line {
			if r.member == nil || r.LeftOut {
				return nil
			}
			return widget.Text(style(r), strings.NewReplacer(" -> ", " → ", "Standard_", "", "with data loss", "data loss").Replace(words(*r.member)))
		}
		if rank != nil {
			c.Compare = list.By(func(r *row) float64 { return rank(cmp.Or(r.member, &rollout.Member{}).Shown) })
		}
		return c
	}
	plain := func(*row) theme.Style { return theme.Plain }
	harm := func(r *row) theme.Style {
		if worst := r.member.Shown.Impact; len(worst) > 0 && (worst[0].Effect == ops.Down || worst[0].Effect == ops.DataLost) {
			return impact.Style(worst[0].Effect)
		}
		return theme.Plain
	}
	title := "VERDICT"
	if !p.planned() {
		title = "STATE"
	}
	type column = widget.Column[*row]
	return []column{
		markedColumn(title, p.verdict),
		cell(column{Title: "CHANGE", Min: 8, Shorten: newValue}, plain, rollout.Member.ChangeWords, nil),
		cell(column{Title: "IMPACT", Min: 9}, harm, rollout.Member.ImpactWords, func(p ops.Plan) float64 { return float64(len(p.Impact)) }),
		cell(column{Title: "MONTHLY", Right: true}, plain, rollout.Member.CostWords, func(p ops.Plan) float64 { return p.Cost.To.Minus(p.Cost.From).Amount }),
		cell(column{Title: "TIME", Right: true, Drop: 1}, plain, rollout.Member.TimeWords, func(p ops.Plan) float64 { return float64(p.Estimate()) }),
	}
}

// newValue drops the first words of a single change that does not fit, as far as its arrow.
func newValue(cell widget.Line, width int) widget.Line {
	for text := cell.String(); cell.Width() > width && strings.Contains(text, " → ") && !strings.Contains(text, ", "); {
		_, text, _ = strings.Cut(text, " ")
		cell = widget.Text(theme.Plain, text)
	}
	return cell
}

func (p *preview) View(width, height int) []widget.Line {
	inner := width - 4
	switch {
	case p.plan == nil && p.failure != nil:
		return p.ctx.Failure(p.failure, width, height)
	case p.plan == nil:
		bar := widget.Bar(theme.Busy, float64(p.count.done)/float64(max(p.count.total, 1)), min(inner, 40))
		return widget.Centre([]widget.Line{p.headline(), nil, bar}, width, height)
	}
	top := slices.Concat(p.head(inner), p.atMost(max(height/6, 2), slices.Concat(p.reminder(inner), p.advice(inner), p.findings(inner)), inner))
	if height >= 28 {
		top = append(top, nil)
	}
	return p.view(top, tally(p.list.All(), p.verdict), p.pane, width, height)
}

// head is the title, the verdict with the totals of what is still to do, and the strategy.
func (p *preview) head(width int) []widget.Line {
	var author widget.Line
	if !p.planned() {
		author = widget.Text(theme.Muted, "made "+screen.Ago(p.plan.MadeAt))
	}
	lines := []widget.Line{widget.Spread(widget.Text(theme.Bold, p.plan.Title), author, width)}
	ahead := p.ahead()
	if len(ahead.Members) == 0 {
		return append(lines, p.headline())
	}
	costs := change.CostParts(p.totals.Cost)
	if unpriced := p.totals.Unpriced; unpriced > 0 && unpriced < len(ahead.Members) {
		costs = slices.Insert(costs, 1, widget.Text(theme.Warn, "without "+txt.Plural(unpriced, "unpriced pool")))
	}
	return slices.Concat(lines,
		widget.Flow(width, 2, p.headline(), widget.Text(theme.Plain, "about "+p.totals.TimeWords()+" in all"), widget.Text(theme.Plain, "impact: "+ahead.ImpactWords())),
		widget.Flow(width, 2, costs...)[:1], widget.Flow(width, 2, append(strategy(p.plan), p.gateConsents())...))
}

func (p *preview) headline() widget.Line {
	var text string
	mark := theme.RunMarks[ops.RunActive]
	switch {
	case p.starting:
		text = "Starting"
	case p.checking && p.count.total > 0:
		text = fmt.Sprintf("Planned %d of %s", p.count.done, txt.Plural(p.count.total, "pool"))
	case p.checking:
		text = "Reading the clusters"
	case p.failure != nil || p.refused != nil:
		mark, text = theme.RunMarks[ops.RunFailed], "Not started"
	case len(p.pending()) == 0:
		mark, text = theme.RunMarks[ops.RunDone], "Nothing to do"
	case p.whyNot() == "":
		mark, text = theme.RunMarks[ops.RunDone], "Ready"
	case p.ahead().Blocked() || slices.ContainsFunc(p.pending(), (*row).stale):
		mark, text = theme.RunMarks[ops.RunFailed], "Blocked"
	default:
		mark, text = theme.RunMarks[ops.RunPaused], "Read-only"
	}
	return widget.Marked(mark, text).With(theme.Bold)
}

func (p *preview) gateConsents() widget.Line {
	if len(p.options.Accept) == 0 {
		return nil
	}
	return widget.Text(theme.Warn, p.ctx.Reword(theme.Alert+" with "+p.options.Accept.Flags()))
}

func strategy(p *rollout.Plan) []widget.Line {
	s := p.Strategy
	if s == nil {
		return nil
	}
	words := []string{txt.Plural(p.Waves(), "wave"), txt.Plural(s.MaxParallel, "cluster") + " at a time"}
	add := func(holds bool, text string) {
		if holds {
			words = append(words, text)
		}
	}
	add(s.Soak > 0, "soak "+s.Soak.Short())
	add(s.Approve, "approval between waves")
	add(s.Window != "", "window "+s.Window)
	add(s.Maintenance != "", "maintenance window "+s.Maintenance)
	return seq.Map(words, func(text string) widget.Line { return widget.Text(theme.Muted, text) })
}

// advice says what stands in the way of applying the plan. A finding about several pools speaks for itself.
func (p *preview) advice(width int) []widget.Line {
	failed := theme.RunMarks[ops.RunFailed]
	switch err := cmp.Or(p.failure, p.refused); {
	case err != nil && strings.Contains(err.Fix, p.plan.Command): // the screen has already planned or read again
		return p.note(failed, "Nothing was written: "+err.Summary()+".", p.whyNot(), width)
	case err != nil:
		return p.note(failed, screen.Sentence(err.Summary()), err.Fix, width)
	case p.starting:
		return p.note(theme.RunMarks[ops.RunActive], "Checking that no pool has changed…", "", width)
	case p.checking || p.whyNot() == "":
		return nil
	case slices.ContainsFunc(p.pending(), p.inTheWay):
		return p.note(failed, p.whyNot(), "", width)
	case slices.ContainsFunc(p.pending(), p.readOnly):
		return p.note(theme.RunMarks[ops.RunPaused], p.whyNot(), "", width)
	}
	return nil
}

func (p *preview) findings(width int) []widget.Line { return p.findingLines(p.plan.Findings, width) }

// reminder leads to the earlier plan, whose health gate still looks at the waves that are done.
func (p *preview) reminder(width int) []widget.Line {
	if !p.begun {
		return nil
	}
	return widget.Note(theme.Warn, theme.Alert, "This rollout was begun before. Press "+p.ctx.KeyOf("open-plan")+" to go on with its first plan.", width)
}

// findingLines put the blockers first.
func (p *preview) findingLines(findings []ops.Finding, width int) (lines []widget.Line) {
	for _, severity := range []ops.Severity{ops.Blocker, ops.Warning, ops.Unknown} {
		for _, f := range seq.Filter(screen.Folded(findings), func(f ops.Finding) bool { return f.Severity == severity }) {
			mark := change.SeverityMarks[severity]
			lines = append(lines, widget.Hang(widget.Marked(mark, ""), theme.Plain, string(f.Check)+": "+p.ctx.Reword(screen.Abridged(f)), width)...)
			if f.Fix != "" {
				lines = append(lines, widget.Paragraph(theme.Muted, p.ctx.Reword(f.Fix), width)...)
			}
		}
	}
	return lines
}

func (p *preview) pane(r *row, width, _ int) []widget.Line {
	var lines []widget.Line
	switch mark, _ := p.verdict(r); {
	case r.LeftOut:
		return p.note(mark, "The pool is left out. Press "+p.ctx.KeyOf("leave-out")+" to take it back.", "", width)
	case r.member == nil:
		return p.note(mark, "The plan skips this pool: "+r.Detail+".", "", width)
	case r.Detail != "":
		lines = p.note(mark, screen.Sentence(r.Detail), "", width)
	}
	findings := p.findingLines(r.member.Shown.Findings, width)
	if r.blocked() {
		return slices.Concat(lines, findings, r.changes(width))
	}
	return slices.Concat(lines, r.changes(width), findings, r.forecast(width))
}

// forecast is what the pool's plan expects to do.
func (r *row) forecast(width int) []widget.Line {
	var facts widget.Facts
	report := impact.Planned(r.member.Shown)
	facts.Add("Impact", seq.Map(report.Rows, func(w impact.Row) string { return w.Workload + " " + report.Effect(w) })...)
	facts.Add("Time  ", r.member.TimeWords())
	facts.Add("Steps ", seq.Map(r.member.Shown.Steps, func(s ops.Step) string { return s.Title })...)
	return facts.Lines(width)
}

func (r *row) changes(width int) []widget.Line {
	var facts widget.Facts
	facts.Add("Change", seq.Map(r.member.Shown.Diffs, props.Diff.String)...)
	return facts.Lines(width)
}

// details has all that the preview may have had to cut.
func (p *preview) details(width int) []widget.Line {
	var facts widget.Facts
	facts.Add("Author", p.plan.Author)
	facts.Add("Command", p.plan.Command)
	return slices.Concat(p.head(width), []widget.Line{nil}, p.advice(width), p.findings(width), []widget.Line{nil}, facts.Lines(width))
}
