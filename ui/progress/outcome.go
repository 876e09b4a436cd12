package progress

import (
	"fmt"
	"strings"

	"akspool/ops"
	"akspool/ui/impact"
	"akspool/ui/theme"
	"akspool/ui/widget"
)

const mostLines = 4 // of each part of an outcome; the log and the impact have the whole text

// outcome leads with what was worse than planned.
func outcome(run ops.Run, width int) []widget.Line {
	var lines []widget.Line
	worse := impact.Observed(run).Worse()
	for i, row := range worse {
		if len(lines) >= mostLines-1 {
			lines = append(lines, widget.Line{widget.F(theme.Bad, "  and %d more fared worse than planned", len(worse)-i)})
			break
		}
		lines = append(lines, widget.Hang(widget.Text(theme.Bad, theme.Alert+" "), theme.Bad|theme.Bold, impact.Surprise(row), width)...)
	}
	symbol, style := theme.OfRun(run.State)
	if len(worse) > 0 && run.State == ops.RunDone {
		symbol, style = " ", theme.Plain
	}
	ending := widget.Hang(widget.Text(style, symbol+" "), style|theme.Bold, run.Outcome, width)
	lines = append(lines, ending[:min(len(ending), mostLines)]...)
	if run.Err == nil {
		return lines
	}
	// The command that resumes is for a shell; here the offers stand for it.
	if fix, _, _ := strings.Cut(run.Err.Fix, "Resume with: "); fix != "" {
		advice := widget.Wrap(theme.Plain, strings.TrimSpace(fix), width-2)
		lines = append(lines, widget.Indent(2, advice[:min(len(advice), mostLines)])...)
	}
	return lines
}

// offerLine names the consents that taking the offer adds.
func offerLine(run ops.Run, offer ops.Offer) widget.Line {
	var added []string
	for _, consent := range offer.Change.Accept {
		if check, object := consent.Parts(); !run.Plan.Change.Accept.Covers(check, object) {
			added = append(added, fmt.Sprint(check, " for ", object))
		}
	}
	line := widget.Text(theme.Accent, "▸ "+offer.Label)
	if len(added) > 0 {
		line = append(line, widget.S(theme.Warn, ", and accept "+ops.Enumerate(added, 1)))
	}
	return line
}

// impactLines are at most height lines.
func (m *monitor) impactLines(width, height int) []widget.Line {
	const frame = 2 // the heading and the columns' titles
	report, rows := impact.Observed(m.run), height-frame
	if len(report.Rows) > rows {
		rows--
	}
	kept, rest := report.Cut(max(rows, 0))
	return kept.Lines(rest, m.ctx.KeyOf("impact"), width)
}
