package progress

import (
	"time"

	"akspool/ops"
	"akspool/ops/txt"
	"akspool/ui/theme"
	"akspool/ui/widget"
)

const runningTop = 5 // lines above the panes, which would jump if a long wait took one more

func (m *runScreen) View(width, height int) []widget.Line {
	if m.active() {
		m.readRun()
	}
	return m.draw(width, height)
}

func (m *runScreen) draw(width, height int) []widget.Line {
	inner := width - 2
	top := m.summary(inner)
	if m.choosing() {
		for i, offer := range m.run.Offers {
			top = append(top, widget.Row(widget.Text(theme.Accent, "▸ "+m.ctx.Reword(offer.Label)), i == m.selected, min(inner, 120)).OnClick(func() {
				if m.selected == i {
					m.ctx.Review(offer.Change)
				}
				m.selected = i
			}))
		}
	}
	if !m.active() || len(top) < runningTop {
		top = append(top, nil)
	}
	return widget.Indent(1, append(top, m.panes(inner, max(height-len(top), 0))...))
}

// summary is the title, the bar, and what the run is at or how it ended.
func (m *runScreen) summary(width int) []widget.Line {
	run, lines := m.run, Head(m.run, width)
	if !m.active() {
		return append(lines, Outcome(run, m.ctx.Reword, width)...)
	}
	now := widget.Hang(widget.Text(theme.Busy, "› "), theme.Plain, m.ctx.Reword(Activity(run)), width)
	return append(lines, append(now[:min(len(now), 2)], widget.Spread(waitTime(run.Waiting).Indent(2), m.rollbackStatus(), width))...)
}

// Head is a run's title with its state and time, and its bar.
func Head(run ops.Run, width int) []widget.Line {
	mark, _ := theme.OfResult(run)
	title := widget.Spread(widget.Text(theme.Bold, run.Plan.Title), widget.Join(widget.Dot, state(run), widget.Text(theme.Plain, Elapsed(run.Started, run.Ended))), width)
	return []widget.Line{title, bar(mark.Style, run, width)}
}

func bar(style theme.Style, run ops.Run, width int) widget.Line {
	figures := widget.Join(widget.Dot, widget.Line{widget.F(theme.Bold, "%4d%%", int(run.Fraction*100))}, remaining(run))
	return widget.Concat(widget.Bar(style, run.Fraction, width-figures.Width()), figures)
}

func state(run ops.Run) widget.Line {
	if run.Pausing {
		return widget.Text(theme.Warn, theme.Working+" pausing")
	}
	return widget.Marked(theme.OfResult(run))
}

func Elapsed(started, ended time.Time) string {
	if ended.IsZero() {
		return txt.Brief(time.Since(started))
	}
	return txt.Brief(ended.Sub(started))
}

func remaining(run ops.Run) widget.Line {
	left := run.Remaining.Round(5 * time.Second)
	if left > 90*time.Second {
		left = left.Round(time.Minute)
	}
	if run.State != ops.RunActive || left == 0 {
		return nil
	}
	return widget.Text(theme.Muted, "about "+txt.Brief(left)+" left")
}

// Activity is what has to happen before the run goes on.
func Activity(run ops.Run) string {
	switch at := run.Current(); {
	case run.Pausing:
		return "Pausing at a safe step"
	case run.Waiting.For != "":
		return "Waiting for " + run.Waiting.For
	case at < 0:
		return "Starting"
	default:
		return run.Steps[at].Title
	}
}

func waitTime(w ops.Waiting) widget.Line {
	if w.For == "" {
		return nil
	}
	text := "waited " + txt.Brief(time.Since(w.Since))
	if !w.Until.IsZero() {
		text += ", times out in " + txt.Brief(time.Until(w.Until))
	}
	return widget.Text(theme.Muted, text)
}

func (m *runScreen) rollbackStatus() widget.Line {
	switch {
	case !m.reversible():
		return nil
	case m.run.CanRollBack:
		return widget.Text(theme.Good, "↩ rollback is possible")
	case m.pastNoReturn():
		return widget.Text(theme.Warn, theme.Alert+" past the point of no return")
	}
	return nil
}
