package change

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"akspool/ops"
	"akspool/ops/engine"
	"akspool/ops/seq"
	"akspool/ops/txt"
	"akspool/ui/impact"
	"akspool/ui/screen"
	"akspool/ui/theme"
	"akspool/ui/widget"
)

const (
	twoColumns = 130 // the width from which checks stand beside the steps
	gutter     = 4
)

// View keeps the target and the tally above, and the status below, the part that scrolls.
func (r *review) View(width, height int) []widget.Line {
	inner := width - 2
	top := []widget.Line{widget.Spread(r.title(), r.tally(), inner), r.target(inner), nil}
	bottom := slices.Concat([]widget.Line{widget.Rule(inner)}, r.otherWay(inner), r.status(inner))
	room := height - len(top) - len(bottom)
	var body []widget.Line
	switch {
	case r.failure != nil:
		body = widget.Notice(theme.Bad, screen.Sentence(r.failure.Summary()), r.failure.Fix, inner, room)
	case r.plan == nil:
		body = widget.Loading("Reading "+r.change.Cluster.Name, "", inner, room)
	default:
		body = r.scroll.View(r.body(inner-2), inner, room)
	}
	return widget.Indent(1, slices.Concat(top, body, bottom))
}

func (r *review) body(width int) []widget.Line {
	if width < twoColumns {
		return sections(r.changes(width), r.checks(width), r.steps(width), r.capacity(width), r.impact(width), r.notes(width))
	}
	left := min((width-gutter)*11/20, 100)
	right := min(width-left-gutter, 100)
	return widget.Beside(sections(r.changes(left), r.steps(left), r.capacity(left), r.impact(left)), left+gutter, sections(r.checks(right), r.notes(right)))
}

// sections puts a blank line between the blocks that are not empty.
func sections(blocks ...[]widget.Line) []widget.Line {
	var lines []widget.Line
	for _, block := range blocks {
		if len(lines) > 0 && len(block) > 0 {
			lines = append(lines, nil)
		}
		lines = append(lines, block...)
	}
	return lines
}

func (r *review) title() widget.Line {
	if r.plan == nil {
		return widget.Text(theme.Bold, "Plan: "+string(r.change.Kind)+" "+r.change.Pool)
	}
	return widget.Text(theme.Bold, r.plan.Title)
}

// target names what will be written to. Where room is short, the labels go first and then the subscription is cut.
func (r *review) target(width int) widget.Line {
	id, subscription := r.change.Cluster, ""
	if r.plan != nil {
		subscription = r.plan.SubscriptionName
	}
	if cluster := r.ctx.Cluster(id); cluster != nil {
		subscription = cmp.Or(subscription, cluster.SubscriptionName)
	}
	parts := [][2]string{{"subscription", cmp.Or(subscription, id.Subscription)}, {"group", id.Group}, {"cluster", id.Name}, {"pool", r.change.Pool}}
	var labelled, bare []widget.Line
	for _, part := range parts {
		if part[1] != "" {
			bare = append(bare, widget.Text(theme.Accent, part[1]))
			labelled = append(labelled, widget.Line{widget.S(theme.Muted, part[0]+" "), widget.S(theme.Accent, part[1])})
		}
	}
	if line := widget.Join(widget.Space(3), labelled...); line.Width() <= width {
		return line
	}
	arrow := widget.S(theme.Muted, " › ")
	for i := range 2 {
		excess := widget.Join(arrow, bare...).Width() - width
		bare[i] = bare[i].Clip(max(bare[i].Width()-excess, 10))
	}
	return widget.Join(arrow, bare...).Clip(width)
}

// tally counts the findings.
func (r *review) tally() widget.Line {
	var parts []widget.Line
	for _, severity := range []ops.Severity{ops.Blocker, ops.Warning, ops.Unknown} {
		n := seq.Count(r.findings(), func(f ops.Finding) bool { return f.Severity == severity })
		text := txt.Plural(n, string(severity))
		if severity == ops.Unknown {
			text = fmt.Sprint(n, " unknown")
		}
		if n > 0 {
			parts = append(parts, widget.Marked(severityMarks[severity], text).With(theme.Bold))
		}
	}
	if len(parts) == 0 && r.plan != nil && !r.checking {
		return widget.Text(theme.Good, theme.Done+" no warnings")
	}
	return widget.Join(widget.Space(2), parts...)
}

// otherWay keeps the plan's first offer in sight, however long the checks are.
func (r *review) otherWay(width int) []widget.Line {
	if !r.hasOffer() {
		return nil
	}
	return widget.Hang(widget.Text(theme.Accent|theme.Bold, r.ctx.KeyOf("other-way")+" "), theme.Accent, r.plan.Offers[0].Label, width)
}

// status says whether the plan can be applied, and if not, why.
func (r *review) status(width int) []widget.Line {
	say := func(symbol string, style theme.Style, text string) []widget.Line {
		lines := widget.Note(style, symbol, text, width)
		return lines[:min(len(lines), 4)]
	}
	switch {
	case r.failure != nil:
		return say(theme.Cross, theme.Bad, "No plan could be made. Nothing was written.")
	case r.starting:
		return say(theme.Working, theme.Spinning, "Checking that the pool has not changed…")
	case r.checking:
		return say(theme.Working, theme.Spinning, "Checking…")
	case r.refused != nil:
		return say(theme.Cross, theme.Bad, screen.Sentence(r.refused.Error()))
	}
	var lines []widget.Line
	if r.stale {
		lines = say(theme.Alert, theme.Warn|theme.Bold, "The pool changed meanwhile, so nothing was written. This is the new plan.")
	}
	switch blocked := len(r.plan.Blockers()) > 0; {
	case slices.ContainsFunc(r.plan.Blockers(), func(f ops.Finding) bool { return len(f.Accept) == 0 }) && r.asksConsent():
		return append(lines, say(theme.Cross, theme.Bad, "Blocked by a finding that no consent overrides. Fix that first.")...)
	case blocked && r.asksConsent():
		return append(lines, say(theme.Cross, theme.Bad, fmt.Sprintf("Blocked: %s missing. Press %s to select one, and %s to give it.",
			txt.Plural(len(r.plan.MissingConsents()), "consent"), r.ctx.KeyOf("next"), r.ctx.KeyOf("open")))...)
	case blocked && r.hasChoices():
		return append(lines, say(theme.Cross, theme.Bad, "Blocked. Press "+r.ctx.KeyOf("next")+" to select an alternative.")...)
	case blocked:
		return append(lines, say(theme.Cross, theme.Bad, "Blocked. Nothing can be written.")...)
	case len(r.plan.Steps) == 0:
		return append(lines, say(theme.Done, theme.Good, "Nothing to do.")...)
	case r.ctx.Engine.Access(r.change.Cluster) == engine.ReadOnly:
		return append(lines, say(theme.Halted, theme.Warn, "This cluster is read-only. The plan can be copied, but not applied.")...)
	}
	ready, hint := r.readyLine(), widget.Hint(r.ctx.KeyOf("apply"), "to apply")
	if ready.Width()+hint.Width()+2 > width {
		hint = nil // the footer has it too
	}
	return append(lines, widget.Spread(ready, hint, width))
}

// readyLine sums up the plan's duration and risks.
func (r *review) readyLine() widget.Line {
	parts := []widget.Line{widget.Text(theme.Good|theme.Bold, theme.Done+" Ready"), widget.Text(theme.Plain, about(r.plan.Estimate()))}
	report := impact.Planned(*r.plan)
	serious := widget.Join(widget.Dot,
		widget.Text(impact.Style(ops.DataLost), report.Count(ops.DataLost)), widget.Text(impact.Style(ops.Down), report.Count(ops.Down)))
	switch {
	case serious.Width() > 0:
		parts = append(parts, serious)
	case slices.ContainsFunc(r.plan.Steps, func(s ops.Step) bool { return s.Disrupts }):
		parts = append(parts, widget.Text(theme.Warn, "disrupts pods"))
	default:
		parts = append(parts, widget.Text(theme.Plain, "disrupts no pod"))
	}
	if at := slices.IndexFunc(r.plan.Steps, func(s ops.Step) bool { return s.NoReturn }); at >= 0 {
		parts = append(parts, widget.Line{widget.F(theme.Bad, "no return from step %d", at+1)})
	}
	return widget.Join(widget.Dot, parts...)
}

func about(d ops.Duration) string {
	if d == 0 {
		return ""
	}
	return "about " + rounded(d)
}

// rounded does not pretend that an estimate of minutes is good to the second.
func rounded(estimate ops.Duration) string {
	d := time.Duration(estimate)
	if d >= time.Minute && d < 10*time.Minute { // beyond that Brief drops the seconds, as in the plan's offers
		d = d.Round(time.Minute)
	}
	return txt.Brief(d)
}
