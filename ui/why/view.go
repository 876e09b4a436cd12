package why

import (
	"fmt"
	"strings"

	"akspool/ops"
	"akspool/ops/diagnose"
	"akspool/ops/seq"
	"akspool/ops/txt"
	"akspool/ui/screen"
	"akspool/ui/theme"
	"akspool/ui/widget"
)

const (
	headHeight = 2
	maxMeasure = 160 // longer lines of prose are hard to follow
)

func (p *page) View(width, height int) []widget.Line {
	p.offerLines = nil
	if p.err != nil {
		return p.ctx.Failure(p.err, width, height)
	}
	d, measure := p.diagnosis, min(width-2, maxMeasure)
	var lines []widget.Line
	for i, cause := range d.Causes {
		lines = p.appendCause(lines, i+1, cause, measure)
	}
	if len(d.Causes) == 0 && !p.reading {
		lines = append(widget.Indent(2, p.noCause(measure-2)), nil)
	}
	if len(d.Elsewhere) > 0 {
		lines = append(lines, widget.Heading("Elsewhere in the cluster", measure-2).Indent(2))
		for _, cause := range d.Elsewhere {
			mark := theme.HealthMarks[cause.Severity]
			lines = append(lines, widget.Indent(2, widget.Note(mark.Style, mark.Symbol, screen.Sentence(cause.Summary), measure-2))...)
		}
		lines = append(lines, widget.Hint(p.ctx.KeyOf("why"), "diagnose the whole cluster").Indent(4), nil)
	}
	if len(d.Gaps) > 0 {
		lines = append(lines, widget.Heading("Could not be read", measure-2).Indent(2))
	}
	for _, gap := range d.Gaps {
		lines = append(lines, widget.Hang(widget.Text(theme.Warn, "  "+theme.UnknownSym+" "), theme.Plain, gap.Source+": "+p.ctx.Reword(gap.Reason), measure)...)
	}
	return append([]widget.Line{p.head().Clip(width - 3).Indent(2), nil}, p.scroll.View(lines, width, height-headHeight)...)
}

func (p *page) head() widget.Line {
	question := "What is wrong with " + p.cluster.Name + "?"
	if p.node != "" {
		question = "What is wrong with node " + p.node + "?"
	} else if p.pool != "" {
		question = "What is wrong with pool " + p.pool + "?"
	}
	status := widget.Text(theme.Muted, txt.Plural(len(p.diagnosis.Causes), "cause")+", "+screen.Ago(p.diagnosis.At))
	if len(p.diagnosis.Causes) == 0 {
		status = widget.Text(theme.Muted, screen.Ago(p.diagnosis.At))
	}
	if p.reading {
		status = widget.Text(theme.Spinning, strings.TrimSpace(theme.Working+" reading "+strings.Join(p.diagnosis.Pending, ", ")))
	}
	return widget.Join(widget.Space(3), widget.Text(theme.Bold, question), status)
}

func (p *page) noCause(width int) []widget.Line {
	if len(p.diagnosis.Gaps) > 0 {
		return widget.Note(theme.Warn, theme.UnknownSym, "No cause was found in what could be read.", width)
	}
	if len(p.diagnosis.Elsewhere) > 0 {
		return widget.Note(theme.Muted, theme.Done, "No cause was found here, but the cluster has trouble elsewhere.", width)
	}
	return widget.Note(theme.Good, theme.Done, "No cause was found.", width)
}

// appendCause draws a cause as a card.
func (p *page) appendCause(lines []widget.Line, rank int, c diagnose.Cause, width int) []widget.Line {
	body := describe(p.ctx, c, width-4, func(line int, label []widget.Line) []widget.Line {
		at := len(p.offerLines)
		p.offerLines = append(p.offerLines, len(lines)+1+line)
		return seq.Map(label, func(part widget.Line) widget.Line {
			return widget.Row(part, at == p.choice, width-7).OnClick(func() {
				if p.choice == at {
					p.ctx.Review(p.offers()[at].Change)
				}
				p.choice = at
			})
		})
	})
	mark, title := theme.HealthMarks[c.Severity], fmt.Sprintf("cause %d", rank)
	if c.Severity == ops.Healthy {
		mark.Style, title = theme.Muted, "no fault"
	} else if c.Severity == ops.HealthUnknown {
		title = "possible cause"
	} else if rank == 1 {
		title = "root cause"
	}
	return append(lines, widget.Panel(theme.Faint, widget.Text(mark.Style|theme.Bold, title), body, width, len(body)+2)...)
}

// describe puts a cause's fix before its evidence, so that a short screen shows it. offer draws each offer, given its line.
func describe(ctx *screen.Context, c diagnose.Cause, width int, offer func(line int, label []widget.Line) []widget.Line) []widget.Line {
	body := widget.Wrap(theme.Bold, screen.Sentence(c.Summary), width)
	for _, effect := range c.Effects {
		body = append(body, widget.Hang(widget.Text(theme.Warn, theme.Alert+" "), theme.Plain, screen.Sentence(effect), width)...)
	}
	body = append(body, nil)
	body = append(body, widget.Hang(widget.Text(theme.Good|theme.Bold, "Fix  "), theme.Plain, ctx.Reword(c.Fix), width)...)
	for _, o := range c.Offers {
		label := widget.Hang(widget.Text(theme.Accent, "→ "), theme.Accent, ctx.Reword(o.Label), width-6)
		body = append(body, widget.Indent(3, offer(len(body), label))...)
	}
	body = append(body, nil)
	for _, e := range c.FoldedEvidence() {
		if c.ID == diagnose.Unread { // any other evidence quotes Azure or Kubernetes
			e.Text = ctx.Reword(e.Text)
		}
		body = append(body, evidence(e, width)...)
	}
	return body
}

func evidence(e diagnose.Evidence, width int) []widget.Line {
	const sourceWidth = 30
	source := widget.Text(theme.Plain, e.Source)
	if !e.At.IsZero() {
		source = append(source, widget.S(theme.Muted, ", "+screen.Ago(e.At)))
	}
	if width >= 100 && source.Width() < sourceWidth {
		return widget.Hang(source.Fit(sourceWidth), theme.Muted, e.Text, width)
	}
	return append([]widget.Line{source}, widget.Paragraph(theme.Muted, e.Text, width)...)
}
