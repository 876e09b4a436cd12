package progress

import (
	"fmt"
	"slices"
	"strings"

	"akspool/ops"
	"akspool/ui/impact"
	"akspool/ui/theme"
	"akspool/ui/widget"
)

const mostLines = 4 // of each part of an outcome; the log and the impact have the whole text

// Outcome leads with what was worse than planned. The engine's words for a run that is done begin with that.
func Outcome(run ops.Run, reword func(string) string, width int) []widget.Line {
	var lines []widget.Line
	if worse := impact.Observed(run).Worse(); len(worse) > 0 && run.State != ops.RunDone {
		text := "Worse than planned: " + worse[0].Workload + " " + worse[0].Worse
		if len(worse) > 1 {
			text += fmt.Sprintf(", and %d more", len(worse)-1)
		}
		lines = widget.Hang(widget.Text(theme.Bad, theme.Alert+" "), theme.Bad|theme.Bold, text, width)
	}
	mark, _ := theme.OfResult(run)
	ending := widget.Hang(widget.Marked(mark, ""), mark.Style|theme.Bold, reword(run.Outcome), width)
	lines = append(lines, ending[:min(len(ending), mostLines)]...)
	if run.Err == nil {
		return lines
	}
	// The command that resumes is for a shell; here the offers stand for it.
	fix, _, _ := strings.Cut(run.Err.Fix, "Resume with: ")
	if fix, _, _ = strings.Cut(fix, "Continue with: "); fix != "" {
		advice := widget.Paragraph(theme.Plain, reword(strings.TrimSpace(fix)), width)
		lines = append(lines, advice[:min(len(advice), mostLines)]...)
	}
	return lines
}

// impactLines are at most height lines.
func (m *board) impactLines(width, height int) []widget.Line {
	const frame = 2 // the heading and the columns' titles
	report, rows := impact.Observed(m.run), height-frame
	if len(report.Rows) > rows {
		rows--
	}
	kept, rest := report.Cut(max(rows, 0))
	return kept.Lines(rest, m.ctx.KeyOf("impact"), width)
}

// offerKey takes the offer at the index that find gives, which is -1 where there is none.
func offerKey(name, key, label, help string, find func(*runScreen) int) action {
	return action{Name: name, Keys: []string{key}, Label: label, Help: help, Writes: true,
		When: func(m *runScreen) bool { return find(m) >= 0 },
		Run:  func(m *runScreen) { m.ctx.Review(m.run.Offers[find(m)].Change) }}
}

func offerOfKind(kind ops.ChangeKind) func(*runScreen) int {
	return func(m *runScreen) int { return m.offer(kind) }
}

func (m *runScreen) offer(kind ops.ChangeKind) int {
	return slices.IndexFunc(m.run.Offers, func(o ops.Offer) bool { return o.Change.Kind == kind })
}

// resumeOffer is the offer that goes on as before. A change to nodes does so by being asked for again.
func (m *runScreen) resumeOffer() int {
	if change := m.run.Plan.Change; len(change.Nodes) > 0 {
		return m.offer(change.Kind)
	}
	return m.offer(ops.Resume)
}

// acceptOffer is the offer that repeats the first one with more consents.
func (m *runScreen) acceptOffer() int {
	return slices.IndexFunc(m.run.Offers, func(o ops.Offer) bool {
		first := m.run.Offers[0].Change
		return o.Change.Kind == first.Kind && len(o.Change.Accept) > len(first.Accept)
	})
}
