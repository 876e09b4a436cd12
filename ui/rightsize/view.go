package rightsize

import (
	"slices"
	"strings"
	"time"

	"akspool/ops/cost"
	"akspool/ops/seq"
	"akspool/ops/txt"
	"akspool/ui/screen"
	"akspool/ui/theme"
	"akspool/ui/widget"
)

const (
	margin     = 2
	maxMeasure = 150 // longer lines of prose are hard to follow
	roomy      = 30  // lines, from which sections stand apart
	leastNotes = 3
)

func (p *page) View(width, height int) []widget.Line {
	switch {
	case p.err != nil:
		return p.ctx.Failure(p.err, width, height)
	case p.advice == nil:
		return widget.Loading("Reading pool "+p.request.Pool, "", width, height)
	}
	var gap []widget.Line
	if height >= roomy {
		gap = []widget.Line{nil}
	}
	inner := width - 2*margin
	lines := slices.Concat(widget.Indent(margin, []widget.Line{p.head(inner), p.verdict().Clip(inner)}), gap, p.useTable(width), gap)
	if height >= roomy && p.advice.History.Value.Covered() > 0 {
		lines = slices.Concat(lines, p.charts(width, min(height-roomy+7, height/3)), gap)
	}
	lines = append(lines, p.switches(inner).Indent(margin))
	if p.hasOption() {
		room := height - len(lines) - leastNotes - 1
		lines = slices.Concat(lines, p.options.View(width, max(min(len(p.options.Rows())+1, room), 2)), gap, []widget.Line{widget.Rule(inner).Indent(margin)})
	}
	return append(lines, p.notes.View(widget.Indent(margin, p.prose(min(inner, maxMeasure))), width, height-len(lines))...)
}

func (p *page) head(width int) widget.Line {
	line := widget.Line{widget.S(theme.Bold, p.advice.Pool.Name), widget.Space(2), widget.S(theme.Plain, Today(*p.advice, p.terms.Currency))}
	if basis := widget.Text(theme.Muted, cost.Basis(p.terms)); p.advice.Today.Monthly.Known && line.Width()+basis.Width()+2 <= width {
		return widget.Spread(line, basis, width)
	}
	return line.Clip(width)
}

func (p *page) verdict() widget.Line {
	switch {
	case !p.decided && len(p.pending) > 0:
		return widget.Text(theme.Spinning, theme.Working+" Reading "+strings.Join(p.pending, ", "))
	case !p.decided:
		return widget.Text(theme.Spinning, theme.Working+" Searching")
	case p.advice.Err != nil:
		return widget.Text(theme.Warn|theme.Bold, theme.UnknownSym+" It is not known whether a cheaper layout would do.")
	case !p.hasOption():
		return widget.Text(theme.Bold, theme.OK+" Nothing cheaper is safe.")
	}
	return widget.Text(theme.Good|theme.Bold, theme.Done+" "+Verdict(*p.advice, p.terms.Currency))
}

// useTable gives the sparklines what room the figures leave.
func (p *page) useTable(width int) []widget.Line {
	if p.decided && !Measured(*p.advice) {
		return nil
	}
	bar, figures := 0, 62
	if width >= 130 {
		bar, figures = 10, 108
	}
	rows := Resources(*p.advice)
	return widget.StaticTable(UseColumns(bar, min(max(width-figures, 11), 56)), rows, width, len(rows)+1)
}

// charts are those of CPU and memory, side by side.
func (p *page) charts(width, height int) []widget.Line {
	rows := Resources(*p.advice)
	return widget.Beside(p.chart(rows[0], width/2, height), width/2, p.chart(rows[1], width-width/2, height))
}

// chart draws the use against the requests, on a scale up to the pool's capacity.
func (p *page) chart(r Resource, width, height int) []widget.Line {
	const axis = 8
	line := r.sparkline()
	line.Top, line.Level = max(r.allocatable.value, r.requested.value, r.peak.value), r.requested.value
	plot := width - 4 - axis
	body := line.View(plot, height-3)
	for y := range body {
		label := map[int]string{0: r.write(line.Top), len(body) - 1: "0"}[y]
		body[y] = widget.Concat(widget.Text(theme.Muted, label+" ").Right(axis), body[y])
	}
	title := widget.Line{widget.S(theme.Bold, r.name+" use")}
	if line.Level > 0 {
		title = append(title, widget.Dot, widget.S(theme.Muted, "╌╌ "+r.write(line.Level)+" requested"))
	}
	return widget.Panel(theme.Faint, title, append(body, p.days(plot).Indent(axis)), width, height)
}

// days names each day where it begins.
func (p *page) days(width int) (line widget.Line) {
	const day = 24 * time.Hour
	h := p.advice.History.Value
	period := time.Duration(len(h.Nodes)) * h.Step
	for at := h.Start.Add(day - 1).Truncate(day); at.Sub(h.Start) < period; at = at.Add(day) {
		x, name := int(float64(width)*at.Sub(h.Start).Seconds()/period.Seconds()), at.UTC().Format("Mon")
		if (x > line.Width() || len(line) == 0) && x+len(name) <= width {
			line = append(line, widget.Space(x-line.Width()), widget.S(theme.Muted, name))
		}
	}
	return line
}

// switches show what the search may offer.
func (p *page) switches(width int) widget.Line {
	draw := func(name, label string, on bool, toggle func()) widget.Line {
		state := widget.Text(theme.Muted, " "+label)
		if on {
			state = widget.Text(theme.Good|theme.Bold, " "+theme.Done+label)
		}
		return widget.Concat(widget.Text(theme.Accent|theme.Bold, p.ctx.KeyOf(name)), state).OnClick(toggle)
	}
	all := append(seq.Map(Widenings, func(w Widening) widget.Line {
		return draw(w.Flag, w.label, *w.In(&p.request.Allow), func() { p.toggle(w) })
	}), draw("any-saving", "any saving", p.request.MinSaving == 0, p.toggleMinSaving))
	line := widget.Join(widget.Space(2), slices.Insert(all, 0, widget.Text(theme.Bold, "Allow"))...)
	return widget.Concat(line, widget.Rule(width-line.Width()-1).Indent(1)).Cut(0, width)
}

// prose is about the selected option, and then about the whole search.
func (p *page) prose(width int) (lines []widget.Line) {
	a := p.advice
	say := func(style theme.Style, symbol string, sentences ...string) {
		for _, text := range seq.Filter(sentences, func(text string) bool { return text != "" }) {
			lines = append(lines, widget.Hang(widget.Text(style, symbol+" "), theme.Plain, p.ctx.Reword(text), width)...)
		}
	}
	if o := p.selected(); p.hasOption() {
		say(theme.Accent, "→", txt.Sentences(screen.Sentence(o.Offer.Label), screen.Sentence(o.Difference)))
		say(theme.Warn, theme.Alert, o.Notes...)
	} else if p.decided {
		say(theme.Accent, "→", a.WhyNone)
	}
	say(theme.Muted, "·", Notes(*a)...)
	say(theme.Muted, "·", PeakTimes(*a))
	if a.Today.Monthly.Known {
		say(theme.Muted, "·", cost.Caveat(p.terms))
	}
	return lines
}
