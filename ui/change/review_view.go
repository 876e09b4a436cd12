package change

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"akspool/ops"
	"akspool/ops/seq"
	"akspool/ops/txt"
	"akspool/ui/screen"
	"akspool/ui/theme"
	"akspool/ui/widget"
)

const (
	twoColumns = 130 // the width from which checks stand beside the steps
	gutter     = 4
)

// View keeps the summary and the target above, and any advice below, the part that scrolls.
func (r *review) View(width, height int) []widget.Line {
	inner := width - 2
	top := slices.Concat([]widget.Line{widget.Spread(r.title(), r.tally(), inner)}, r.summary(inner), r.costSummary(inner, height), []widget.Line{r.target(inner)}, r.undone(inner), []widget.Line{nil})
	bottom := slices.Concat(r.otherWay(inner), r.advice(inner))
	if len(bottom) > 0 {
		bottom = slices.Insert(bottom, 0, widget.Rule(inner))
	}
	room := height - len(top) - len(bottom)
	var body []widget.Line
	switch {
	case r.failure != nil:
		body = widget.Notice(theme.Bad, screen.Sentence(r.ctx.Reword(r.failure.Summary())), r.ctx.Reword(r.failure.Fix), inner, room)
	case r.plan == nil:
		body = widget.Loading("Reading "+r.change.Cluster.Name, "", inner, room)
	default:
		body = r.scroll.View(r.body(inner-2, room), inner, room)
	}
	return widget.Indent(1, slices.Concat(top, body, bottom))
}

// body gives the workloads whatever height the other sections leave.
func (r *review) body(width, height int) []widget.Line {
	around := func(width int, above, below []widget.Line) []widget.Line {
		return sections(above, r.impact(width, height-len(above)-len(below)-2), below)
	}
	if width < twoColumns {
		return around(width, sections(r.changes(width), r.checks(width)), sections(r.steps(width), r.capacity(width), r.costs(width), r.notes(width)))
	}
	left := min((width-gutter)*5/8, 110)
	right := min(width-left-gutter, 100)
	return widget.Beside(around(left, r.changes(left), sections(r.steps(left), r.capacity(left))), left+gutter, sections(r.checks(right), r.costs(right), r.notes(right)))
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

// undone names the run that the plan reverses, if there is one.
func (r *review) undone(width int) []widget.Line {
	if r.plan == nil || r.plan.Change.Undoes == nil {
		return nil
	}
	return []widget.Line{widget.Line{widget.S(theme.Muted, "undoes "), widget.S(theme.Plain, r.plan.Change.Undoes.String())}.Clip(width)}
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
			parts = append(parts, widget.Marked(SeverityMarks[severity], text).With(theme.Bold))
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
	return widget.Hang(widget.Text(theme.Accent|theme.Bold, r.ctx.KeyOf("other-way")+" "), theme.Accent, r.ctx.Reword(r.plan.Offers[0].Label), width)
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
