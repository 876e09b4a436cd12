package progress

import (
	"fmt"
	"strings"

	"akspool/ops"
	"akspool/ui/theme"
	"akspool/ui/widget"
)

const tookWidth = 7

// stepLines are at most height lines: a heading, and the steps around the current one. With wrap, long steps may take the
// lines that are left over.
func (m *board) stepLines(width, height int, wrap bool) []widget.Line {
	run := m.run
	if height < 2 || len(run.Steps) == 0 {
		return nil
	}
	position, at := "", run.Current()
	switch {
	case at >= 0:
		position = fmt.Sprintf(" %d of %d", at+1, len(run.Steps))
	case run.State == ops.RunDone:
		at = len(run.Steps)
	}
	if m.reported != "" {
		position += ", as reported " + m.reported
	}
	room := min(height-1, len(run.Steps))
	first := max(min(at-(room-1)/2, len(run.Steps)-room), 0)
	lines := []widget.Line{widget.Heading("Steps", width, widget.S(theme.Muted, position))}
	spare := 0
	if wrap {
		spare = height - 1 - room
	}
	for _, step := range run.Steps[first : first+room] {
		rows := stepRows(step, width, spare)
		lines, spare = append(lines, rows...), spare-len(rows)+1
	}
	return lines
}

// Steps are at most height lines about the steps of a run that has no screen of its own.
func Steps(run ops.Run, width, height int) []widget.Line {
	return (&board{run: run}).stepLines(width, height, false)
}

// stepRows wraps a long step, with its note below it, if there are lines to spare. Otherwise it cuts the step to one line.
func stepRows(step ops.StepProgress, width, spare int) []widget.Line {
	mark := theme.RunMarks[step.State]
	titleStyle, took := theme.Plain, widget.Text(theme.Muted, Elapsed(step.Started, step.Ended))
	note := widget.Text(mark.Style, ops.InWords(step.Detail))
	switch step.State {
	case ops.RunPending:
		titleStyle, took = theme.Muted, nil
		if step.NoReturn {
			note = widget.Text(theme.Bad, "no return")
		}
	case ops.RunSkipped:
		titleStyle, took, note = theme.Muted, nil, widget.Text(theme.Muted, "not needed")
	case ops.RunDone:
	default:
		titleStyle = theme.Bold
	}
	if step.Started.IsZero() {
		took = nil
	}
	symbol, right := widget.Text(mark.Style, mark.Symbol+" "), widget.Concat(note.Clip(width/2), took.Right(tookWidth))
	line := widget.Concat(symbol, widget.Text(titleStyle, shortTitle(step.Title, width-right.Width()-4)))
	rows := widget.Hang(symbol, titleStyle, shortTitle(step.Title, width-tookWidth-4), width-tookWidth-2)
	if note.Width() > 0 {
		rows = append(rows, note.Indent(2).Clip(width))
	}
	if line.Width()+2+note.Width()+tookWidth <= width || len(rows) > spare+1 {
		return []widget.Line{widget.Spread(line, right, width)}
	}
	rows[0] = widget.Spread(rows[0], took, width)
	return rows
}

// shortTitle drops the long form of node names and then a closing clause, which reads better than half a word.
func shortTitle(title string, width int) string {
	fits := func() bool { return widget.Text(theme.Plain, title).Width() <= width }
	if !fits() {
		title = shortNames(title)
	}
	for _, clause := range []string{", waiting for ", ", until "} {
		if !fits() {
			title, _, _ = strings.Cut(title, clause)
		}
	}
	return title
}
