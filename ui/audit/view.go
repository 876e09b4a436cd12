package audit

import (
	"cmp"
	"regexp"
	"slices"
	"time"

	"akspool/ops"
	"akspool/ops/audit"
	"akspool/ops/lifecycle"
	"akspool/ops/seq"
	"akspool/ops/txt"
	"akspool/ui/list"
	"akspool/ui/theme"
	"akspool/ui/widget"
)

const (
	maxMeasure = 160 // longer lines of prose are hard to follow
	labelWidth = 10
	soon       = 90 // days
)

var marks = map[audit.Severity]theme.Mark{
	audit.High: theme.HealthMarks[ops.Failing], audit.Medium: theme.HealthMarks[ops.Degraded], audit.Low: {Symbol: theme.Idle, Style: theme.Plain},
	0: {Symbol: theme.UnknownSym, Style: theme.Warn},
}

func grade(f finding) widget.Line {
	if f.Silenced != "" {
		return widget.Text(theme.Muted, theme.Halted+" silenced")
	}
	return widget.Marked(marks[f.Severity], f.Grade())
}

func (s *findings) columns() []widget.Column[finding] {
	return []widget.Column[finding]{
		{Title: "SEVERITY", Cell: grade, Compare: list.By(func(f finding) audit.Severity {
			if f.Silenced != "" {
				return 1
			}
			return -f.Severity
		})},
		list.ClusterColumn(14, 0, func(f finding) string {
			if !s.cluster.IsZero() { // an empty column takes no room
				return ""
			}
			return f.Cluster.Name
		}),
		list.TextColumn("POOL", theme.Plain, 0, 0, func(f finding) string { return f.Pool }),
		list.TextColumn("FINDING", theme.Plain, 22, 0, func(f finding) string { return f.Brief }),
		{Title: "DEADLINE", Drop: 1, Compare: list.By(func(f finding) string { return cmp.Or(f.Deadline, "never") }),
			Cell: func(f finding) widget.Line { return widget.Text(urgency(f), f.Deadline) }},
		list.TextColumn("RULE", theme.Muted, 0, 2, func(f finding) string { return f.Rule }),
		{Title: "FIX", Min: 24, Drop: 3, Cell: s.fixCell},
	}
}

func urgency(f finding) theme.Style {
	switch days := lifecycle.DaysUntil(f.Deadline, time.Now()); {
	case f.Silenced != "":
		return theme.Muted
	case days < 0:
		return theme.Bad
	case days <= soon:
		return theme.Warn
	}
	return theme.Plain
}

func (s *findings) fixCell(f finding) widget.Line {
	run, busy := seq.Find(s.ctx.Snapshot.Runs, func(run ops.Run) bool {
		return run.State == ops.RunActive && run.Plan.Change.Pool == f.Pool && run.Plan.Change.Cluster.Is(f.Cluster)
	})
	switch {
	case busy:
		return widget.Text(theme.Spinning, theme.Working+" "+run.Plan.Title)
	case len(f.Offers) > 0:
		return widget.Text(theme.Accent, "→ "+f.Offers[0].Label)
	}
	return nil
}

func (s *findings) View(width, height int) []widget.Line {
	dated, stale := audit.Dated(time.Now())
	switch {
	case s.err != nil:
		return s.ctx.Failure(s.err, width, height)
	case s.sweep.Began.IsZero():
		return widget.Loading("Reading the clusters", "", width, height)
	case len(s.All()) > 0:
	case !s.complete():
		return widget.Centre([]widget.Line{s.status()}, width, height)
	case s.sweep.Of == 0:
		return widget.Notice(theme.Plain, "There is no cluster to audit.", "", width, height)
	default:
		return widget.Notice(theme.Good, "No finding in "+s.summary.Subject+".", txt.Sentences(s.sweep.Extent(), s.caveats(), dated), width, height)
	}
	var foot []widget.Line
	top := 1
	if height >= 28 {
		top, foot = 2, widget.Paragraph(theme.Muted, dated, width)
	}
	if stale {
		foot = widget.Paragraph(theme.Warn, dated, width)
	}
	if leftOut := s.summary.LeftOut(); leftOut != "" && (height >= 28 || !s.cluster.IsZero()) {
		foot = append(widget.Paragraph(theme.Muted, leftOut, width), foot...)
	}
	height -= len(foot)
	// A finding takes about ten lines, so the pane gets more of a small screen than that of other lists.
	paneHeight := max(min(height*11/20, 13), height-top-len(s.All())-2)
	if !s.hasSelection() {
		return append(s.Below(s.head(), top, width, height), foot...)
	}
	return slices.Concat(s.Below(s.head(), top, width, height-paneHeight), s.pane(width, paneHeight), foot)
}

func (s *findings) caveats() string {
	if len(s.summary.Silenced) == 0 {
		return s.summary.Caveats()
	}
	return s.summary.Caveats() + " Press " + s.ctx.KeyOf("show-silenced") + " to see what is silenced."
}

func (s *findings) status() widget.Line {
	if s.repeating() && !s.sweep.Reading {
		return widget.Text(theme.Spinning, theme.Working+" auditing again")
	}
	return s.sweep.Status()
}

func (s *findings) head() widget.Line {
	var counts []widget.Line
	count := func(n int, mark theme.Mark, word string) {
		if n > 0 {
			counts = append(counts, widget.Line{widget.F(mark.Style, "%d %s", n, word)})
		}
	}
	for severity := audit.High; severity >= audit.Low; severity-- {
		count(s.summary.Count(severity), marks[severity], severity.String())
	}
	count(len(s.summary.Gaps), marks[0], audit.Unread)
	count(len(s.summary.Silenced), theme.Mark{Style: theme.Muted}, "silenced")
	return widget.Join(widget.Dot, widget.Join(widget.Space(2), counts...), s.status())
}

// longCommand matches a command in backquotes. Its groups are the words that say what it does.
var longCommand = regexp.MustCompile("`(az|kubectl)(?: --context [^ `]+)?((?: [^- `][^ `]*)+) -[^`]{30,}`")

// pane shortens the commands if it must, since a key copies them, and then the prose. The fix that enter opens stays in sight.
func (s *findings) pane(width, height int) []widget.Line {
	f, room := s.selected(), height-2
	reason, advice, offers, source := s.parts(f, s.offer(), min(width-4, maxMeasure))
	body := slices.Concat(reason, []widget.Line{nil}, advice, offers, source)
	if len(body) > room {
		f.Fix = longCommand.ReplaceAllString(f.Fix, "`$1$2 …`")
		_, advice, _, _ = s.parts(f, s.offer(), min(width-4, maxMeasure))
		body = slices.Concat(reason, advice, offers, source)
	}
	title := widget.Join(widget.Dot, widget.Text(theme.Bold, f.Place()), widget.Text(theme.Muted, f.Rule))
	if len(body) > room {
		offers = offers[min(max(s.offer()-1, 0), len(offers)):]
		offers = offers[:min(len(offers), 2)]
		prose := room - len(offers)
		reason = shorten(reason, max(prose-len(advice), (prose+1)/2))
		advice = shorten(advice, prose-len(reason))
		body = slices.Concat(reason, advice, offers, shorten(source, prose-len(reason)-len(advice)))
		title = widget.Spread(title, widget.Hint(s.ctx.KeyOf("details"), "in full"), min(title.Width()+12, width-6))
	}
	return widget.Panel(theme.Faint, title, body, width, height)
}

func shorten(lines []widget.Line, most int) []widget.Line {
	if len(lines) <= most || most <= 0 {
		return lines[:max(min(len(lines), most), 0)]
	}
	return append(slices.Clip(lines[:most-1]), widget.Concat(lines[most-1], widget.Text(theme.Muted, " …")))
}

func (s *findings) inFull(f finding, width int) []widget.Line {
	reason, advice, offers, source := s.parts(f, -1, width)
	dated, _ := audit.Dated(time.Now())
	head := widget.Join(widget.Dot, grade(f), widget.Text(theme.Bold, f.Place()))
	return slices.Concat([]widget.Line{head, nil}, reason, []widget.Line{nil}, advice, offers, source, []widget.Line{nil}, widget.Wrap(theme.Muted, dated, width))
}

// parts describe a finding. Each offer has one line, and the chosen one is marked.
func (s *findings) parts(f finding, chosen, width int) (reason, advice, offers, source []widget.Line) {
	labelled := func(label string, style theme.Style, text string) []widget.Line {
		if text == "" {
			return nil
		}
		return widget.Hang(widget.Text(theme.Muted, label).Fit(labelWidth), style, text, width)
	}
	for i, offer := range f.Offers {
		label := widget.Row(widget.Text(theme.Accent, "→ "+s.ctx.Reword(offer.Label)), i == chosen, width-labelWidth+2)
		if chosen >= 0 {
			label = label.OnClick(func() {
				if s.chosen, s.choice = f, i; i == chosen {
					s.open()
				}
			})
		}
		offers = append(offers, label.Indent(labelWidth-2))
	}
	advice = slices.Concat(labelled("Silenced", theme.Plain, f.Silenced), labelled("Deadline", urgency(f), f.Due(time.Now())), labelled("Fix", theme.Plain, s.ctx.Reword(f.Fix)))
	return widget.Wrap(theme.Bold, s.ctx.Reword(f.Message), width), advice, offers, labelled("Source", theme.Muted, f.Source)
}
