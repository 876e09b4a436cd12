package why

import (
	"fmt"
	"strings"

	"akspool/ops/diagnose"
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
		return widget.Notice(theme.Bad, screen.Sentence(p.err.Summary()), p.err.Fix, width, height)
	}
	d, measure := p.diagnosis, min(width-2, maxMeasure)
	var lines []widget.Line
	for i, cause := range d.Causes {
		lines = p.appendCause(lines, i+1, cause, measure)
	}
	if len(d.Causes) == 0 && !p.reading {
		lines = append(widget.Indent(2, p.noCause(measure-2)), nil)
	}
	if len(d.Gaps) > 0 {
		lines = append(lines, widget.Heading("Could not be read", measure-2).Indent(2))
	}
	for _, gap := range d.Gaps {
		lines = append(lines, widget.Hang(widget.Text(theme.Warn, "  "+theme.UnknownSym+" "), theme.Plain, gap.Source+": "+gap.Reason, measure)...)
	}
	return append([]widget.Line{p.head().Clip(width - 3).Indent(2), nil}, p.scroll.View(lines, width, height-headHeight)...)
}

func (p *page) head() widget.Line {
	question := "Why does pool " + p.pool + " not grow?"
	if p.pool == "" {
		question = "Why does " + p.cluster.Name + " not grow?"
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
	return widget.Note(theme.Good, theme.Done, "No cause was found: nothing prevents new nodes.", width)
}

// appendCause draws a cause as a card. The fix comes before the evidence, so that a short screen shows it.
func (p *page) appendCause(lines []widget.Line, rank int, c diagnose.Cause, width int) []widget.Line {
	inner := width - 4
	body := widget.Wrap(theme.Bold, screen.Sentence(c.Summary), inner)
	for _, effect := range c.Effects {
		body = append(body, widget.Hang(widget.Text(theme.Warn, theme.Alert+" "), theme.Plain, screen.Sentence(effect), inner)...)
	}
	body = append(body, nil)
	body = append(body, widget.Hang(widget.Text(theme.Good|theme.Bold, "Fix  "), theme.Plain, c.Fix, inner)...)
	for _, offer := range c.Offers {
		at := len(p.offerLines)
		p.offerLines = append(p.offerLines, len(lines)+1+len(body))
		body = append(body, widget.Row(widget.Text(theme.Accent, "→ "+offer.Label), at == p.choice, inner-3).OnClick(func() { p.choice = at }).Indent(3))
	}
	body = append(body, nil)
	for i, e := range c.Evidence {
		e.Text = abridge(e.Text, c.Evidence[:i])
		body = append(body, evidence(e, inner)...)
	}
	style, title := theme.Warn, fmt.Sprintf("cause %d", rank)
	if rank == 1 {
		style, title = theme.Bad, "root cause"
	}
	return append(lines, widget.Panel(theme.Faint, widget.Text(style|theme.Bold, title), body, width, len(body)+2)...)
}

// abridge leaves out what an earlier source said: one error of Azure's turns up in several.
func abridge(text string, earlier []diagnose.Evidence) string {
	const minRepeat = 40
	for _, e := range earlier {
		if own, repeats := strings.CutSuffix(text, e.Text); repeats && len(e.Text) > minRepeat {
			return own + "the same as in " + e.Source
		}
	}
	return text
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
