package rehearse

import (
	"akspool/ops/seq"
	"akspool/ui/impact"
	"akspool/ui/screen"
	"akspool/ui/theme"
	"akspool/ui/widget"
)

func (p *page) View(width, height int) []widget.Line {
	top := []widget.Line{p.banner(width)}
	if p.struck != "" && !p.ended() {
		top = append(top, widget.Text(theme.Bad|theme.Bold, " "+theme.Alert+" What if: "+p.struck+"."))
	}
	switch height -= len(top); {
	case p.showsRun():
		return append(top, p.replay.View(width, height)...)
	case p.failure != nil:
		return append(top, p.ctx.Failure(p.failure, width, height)...)
	case p.result != nil:
		return append(top, p.scroll.View(widget.Indent(1, p.report(width-3)), width, height)...)
	}
	return append(top, widget.Loading("Taking a snapshot of "+p.cluster.Name, "", width, height)...)
}

// banner spans the screen, so that no glance takes the run below it for a real one.
func (p *page) banner(width int) widget.Line {
	text := widget.Text(theme.BadgeWarn, " REHEARSAL on a simulated copy of "+p.cluster.Name)
	nothing := widget.Text(theme.BadgeWarn, " Nothing real is changed. ")
	text = text.Clip(width - nothing.Width())
	return widget.Concat(text, widget.Line{widget.Repeat(theme.BadgeWarn, " ", width-text.Width()-nothing.Width())}, nothing)
}

func (p *page) report(width int) []widget.Line {
	r := *p.result
	mark, verdict := Verdict(r)
	lines := append(widget.Wrap(theme.Bold, r.Plan.Title, width), widget.Hang(widget.Marked(mark, ""), mark.Style|theme.Bold, verdict, width)...)
	var facts widget.Facts
	Facts(r, func(label string, values ...string) { facts.Add(label, seq.Map(values, p.ctx.Reword)...) })
	lines = append(append(lines, nil), facts.Lines(width)...)
	if p.hasImpact() {
		kept, rest := impact.Rehearsed(r.Impact).Abridged()
		lines = append(append(lines, nil), kept.Lines(rest, p.ctx.KeyOf("impact"), width)...)
	}
	if len(r.Unknown) > 0 {
		lines = append(lines, nil, widget.Heading(UnknownTitle, width))
	}
	for _, sentence := range r.Unknown {
		lines = append(lines, widget.Note(theme.Muted, theme.UnknownSym, screen.Sentence(p.ctx.Reword(sentence)), width)...)
	}
	return lines
}
