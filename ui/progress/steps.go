package progress

import (
	"fmt"
	"strings"

	"akspool/ops"
	"akspool/ui/theme"
	"akspool/ui/widget"
)

// stepLines are at most height lines: a heading, and the steps around the current one.
func stepLines(run ops.Run, width, height int) []widget.Line {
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
	room := min(height-1, len(run.Steps))
	first := max(min(at-(room-1)/2, len(run.Steps)-room), 0)
	lines := []widget.Line{widget.Heading("Steps", width, widget.S(theme.Muted, position))}
	for _, step := range run.Steps[first : first+room] {
		lines = append(lines, stepLine(step, width))
	}
	return lines
}

func stepLine(step ops.StepProgress, width int) widget.Line {
	mark := theme.RunMarks[step.State]
	titleStyle, took := theme.Plain, widget.Text(theme.Muted, elapsed(step.Started, step.Ended))
	note := widget.Text(mark.Style, ops.InWords(step.Detail)).Clip(width / 2)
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
	right := widget.Concat(note, took.Right(7))
	return widget.Spread(widget.Line{widget.S(mark.Style, mark.Symbol+" "), widget.S(titleStyle, shortTitle(step.Title, width-right.Width()-4))}, right, width)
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
