package progress

import (
	"fmt"
	"strings"
	"time"

	"akspool/ops"
	"akspool/ops/seq"
	"akspool/ops/txt"
	"akspool/ui/theme"
	"akspool/ui/widget"
)

var eventStyles = map[ops.EventKind]theme.Style{
	ops.EventStepDone: theme.Muted, ops.EventProgress: theme.Muted, ops.EventWaiting: theme.Muted,
	ops.EventWarning: theme.Warn, ops.EventPaused: theme.Warn, ops.EventDone: theme.Good, ops.EventFailed: theme.Bad,
}

var eventSymbols = map[ops.EventKind]string{
	ops.EventStep: "›", ops.EventWarning: theme.Alert, ops.EventPaused: theme.Halted, ops.EventDone: theme.Done, ops.EventFailed: theme.Cross,
}

// logLines follow the newest event, unless the operator has scrolled away from it.
func (m *board) logLines(width, height int) []widget.Line {
	if height < 2 {
		return nil
	}
	var lines []widget.Line
	events := m.run.Events
	if !m.logOnly {
		events = notable(events)
	}
	for _, e := range events {
		if e.Kind == ops.EventDone && m.run.WorseThanPlanned() {
			e.Kind = ops.EventWarning
		}
		e.Message = m.ctx.Reword(e.Message)
		lines = append(lines, eventLines(e, m.logOnly, width-2)...)
	}
	return append([]widget.Line{widget.Heading("Log", width)}, m.log.View(lines, width, height-1)...)
}

// briefWait is the longest wait that the short log leaves out. With many nodes in flight, such waits would crowd out the evictions.
const briefWait = 2 * time.Second

// notable leaves out brief waits, and the ends of steps, whose times stand beside the log.
func notable(events []ops.Event) []ops.Event {
	var kept []ops.Event
	for i, e := range events {
		passing := e.Kind == ops.EventWaiting && i+1 < len(events) && events[i+1].Time.Sub(e.Time) <= briefWait
		if !passing && e.Kind != ops.EventStepDone {
			kept = append(kept, e)
		}
	}
	return kept
}

// eventLines give a routine event one line, unless it is wanted in full. Trouble and outcomes are never cut short.
func eventLines(e ops.Event, inFull bool, width int) []widget.Line {
	style := eventStyles[e.Kind]
	e.Message = ops.InWords(e.Message)
	prefix := widget.Line{widget.S(theme.Muted, e.Time.Format(time.TimeOnly)), widget.F(style, " %1s ", eventSymbols[e.Kind])}
	switch line := widget.Concat(prefix, widget.Text(style, e.Message)); {
	case line.Width() <= width:
		return []widget.Line{line}
	case inFull || e.Kind != ops.EventProgress && e.Kind != ops.EventWaiting && e.Kind != ops.EventStep:
		return widget.Hang(prefix, style, e.Message, width)
	}
	return []widget.Line{widget.Concat(prefix, widget.Text(style, shortNames(e.Message))).Clip(width)}
}

func shortNames(text string) string {
	return strings.Join(seq.Map(strings.Fields(text), shortName), " ")
}

func logText(run ops.Run) string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s (%s)\n", txt.Clean(run.Plan.Title), txt.Clean(run.Plan.Change.Cluster.Short()))
	for _, e := range run.Events {
		fmt.Fprintf(&text, "%s %s\n", e.Time.Format(time.RFC3339), txt.Clean(e.Message))
	}
	return text.String()
}
