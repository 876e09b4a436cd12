package rightsize

import (
	"math"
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
	cramped    = 18  // lines, below which none is blank
	leastNotes = 2
)

func (p *page) View(width, height int) []widget.Line {
	switch {
	case p.err != nil:
		return p.ctx.Failure(p.err, width, height)
	case p.advice == nil:
		return widget.Loading("Reading pool "+p.request.Pool, "", width, height)
	}
	inner, gap := width-2*margin, blankIf(height >= roomy)
	lines := slices.Concat(widget.Indent(margin, p.head(inner)), gap, p.useTable(width), blankIf(height >= cramped))
	if height >= roomy && p.advice.History.Value.Covered() > 0 {
		lines = slices.Concat(lines, p.charts(width, min(height-roomy+7, height*3/8)), gap)
	}
	lines = append(lines, p.switches(inner).Indent(margin))
	if rows := len(p.options.Rows()); rows > 0 {
		table := p.options.View(width, 1+max(min(rows, height-len(lines)-leastNotes-2), 1))
		if !p.decided { // they are those of the search before
			table = seq.Map(table, func(line widget.Line) widget.Line { return line.As(theme.Faint) })
		}
		lines = slices.Concat(lines, table, []widget.Line{widget.Rule(inner).Indent(margin)})
	}
	return append(lines, p.notes.View(widget.Indent(margin, p.prose(min(inner, maxMeasure))), width, height-len(lines))...)
}

func blankIf(wanted bool) []widget.Line {
	if wanted {
		return []widget.Line{nil}
	}
	return nil
}

// head is today's pool, and the verdict on it.
func (p *page) head(width int) []widget.Line {
	today := widget.Line{widget.S(theme.Bold, p.advice.Pool.Name), widget.Space(2), widget.S(theme.Plain, short(Today(*p.advice, p.terms.Currency)))}
	verdict := p.verdict()
	if basis := widget.Text(theme.Muted, cost.Basis(p.terms)); p.advice.Today.Monthly.Known && verdict.Width()+basis.Width()+2 <= width {
		verdict = widget.Spread(verdict, basis, width)
	}
	var age widget.Line
	if time.Since(p.readAt) >= time.Minute {
		age = widget.Text(theme.Muted, "read "+screen.Ago(p.readAt))
	}
	return []widget.Line{widget.Spread(today, age, width), verdict.Clip(width)}
}

func short(text string) string { return strings.ReplaceAll(text, "Standard_", "") }

func (p *page) verdict() widget.Line {
	switch {
	case !p.decided && len(p.pending) > 0:
		return widget.Text(theme.Spinning, theme.Working+" Reading "+strings.Join(p.pending, ", "))
	case !p.decided:
		return widget.Text(theme.Spinning, theme.Working+" Searching")
	case p.advice.Err != nil:
		return widget.Text(theme.Warn|theme.Bold, theme.UnknownSym+" It is not known whether a cheaper layout would do.")
	case !p.hasOption():
		return widget.Text(theme.Bold, theme.OK+" There is nothing cheaper to recommend.")
	}
	return widget.Text(theme.Good|theme.Bold, theme.Done+" "+short(Verdict(*p.advice, p.terms.Currency)))
}

// useTable gives the sparklines what room the figures leave.
func (p *page) useTable(width int) []widget.Line {
	if p.decided && !Measured(*p.advice) {
		return nil
	}
	rows, bar, room := Resources(*p.advice), 0, width-2*margin
	if width >= 130 {
		bar = 10
	}
	figures := UseColumns(bar, 0)
	for _, column := range figures[:len(figures)-1] {
		room -= margin + max(len(column.Title), slices.Max(seq.Map(rows, func(r Resource) int { return column.Cell(r).Width() })))
	}
	return widget.StaticTable(UseColumns(bar, min(max(room, 11), 56)), rows, width, len(rows)+1)
}

// charts are those of CPU and memory, side by side.
func (p *page) charts(width, height int) []widget.Line {
	rows, offered := Resources(*p.advice), p.selected().Allocatable
	return widget.Beside(p.chart(rows[0], offered.MilliCPU, width/2, height), width/2, p.chart(rows[1], offered.Memory, width-width/2, height))
}

// chart draws the use against the requests, today's capacity, and what the selected option offers.
func (p *page) chart(r Resource, offered int64, width, height int) []widget.Line {
	const axis = 8
	line := widget.Sparkline{Values: r.past, Top: r.peak.value}
	title := widget.Text(theme.Bold, r.name+" use")
	level := func(value int64, style theme.Style, symbol, meaning string) {
		if value > 0 {
			line.Top, line.Levels = max(line.Top, value), append(line.Levels, widget.Level{Value: value, Symbol: widget.S(style, symbol)})
			if title = append(title, widget.F(style, "  %s %s", symbol, meaning)); width >= 72 {
				title = append(title, widget.S(style, " "+r.write(value)))
			}
		}
	}
	level(offered, theme.Good, "━", "option")
	level(r.requested.value, theme.Warn, "╌", "requested")
	if r.allocatable.value <= 3*line.Top || offered == 0 { // a far larger one would flatten the rest
		level(r.allocatable.value, theme.Muted, "─", "today")
	}
	plot := width - 4 - axis
	body := line.View(plot, height-3)
	for y := range body {
		label := map[int]string{0: r.write(line.Top), len(body) - 1: "0"}[y]
		body[y] = widget.Concat(widget.Text(theme.Muted, label+" ").Right(axis), body[y])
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
	line := p.switchesWithin(math.MaxInt)
	for letters := 8; line.Width() > width && letters > 2; letters-- {
		line = p.switchesWithin(letters)
	}
	return widget.Concat(line, widget.Rule(width-line.Width()-1).Indent(1))
}

// switchesWithin clips each label to so many letters.
func (p *page) switchesWithin(letters int) widget.Line {
	draw := func(name, label string, on bool, toggle func()) widget.Line {
		state := widget.Text(theme.Muted, label)
		if on {
			state = widget.Text(theme.Good|theme.Bold, theme.Done+label)
		}
		return widget.Concat(widget.Text(theme.Accent|theme.Bold, p.ctx.KeyOf(name)+" "), state.Clip(letters)).OnClick(toggle)
	}
	all := append(seq.Map(Widenings, func(w Widening) widget.Line {
		return draw(w.Flag, w.label, *w.In(&p.request.Allow), func() { p.toggle(w) })
	}), draw("any-saving", "any saving", p.request.MinSaving == 0, p.toggleMinSaving))
	return widget.Join(widget.Space(2), slices.Insert(all, 0, widget.Text(theme.Bold, "Allow"))...)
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
		say(theme.Accent, "→", txt.Sentences(screen.Sentence(o.Offer.Label), Difference(o)))
		say(theme.Warn, theme.Alert, o.Notes...)
	} else if p.decided {
		say(theme.Accent, "→", a.WhyNone)
	}
	say(theme.Muted, "·", Notes(*a)...)
	say(theme.Muted, "·", PeakTimes(*a))
	if a.Today.Monthly.Known {
		say(theme.Muted, "·", Caveat(p.terms, *a))
	}
	return lines
}
