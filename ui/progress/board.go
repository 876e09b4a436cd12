package progress

import (
	"slices"

	"akspool/ops"
	"akspool/ui/screen"
	"akspool/ui/widget"
)

const (
	twoColumns = 130 // the width from which the log stands beside the steps
	gutter     = 4
	leastLog   = 3 // lines, with the heading
	roomyLog   = 8 // lines that the log keeps before the workloads get any
)

// board is the panes below a run's summary, whoever runs it.
type board struct {
	ctx      *screen.Context
	run      ops.Run
	reported string // the age of the steps, if they come from another runner
	logOnly  bool
	log      widget.Scroll
}

func newBoard(ctx *screen.Context) board { return board{ctx: ctx, log: widget.Scroll{Follow: true}} }

var logKeys = screen.Declare("Progress",
	screen.Action[*board]{Name: "log", Keys: []string{"l"}, Label: "log", Help: "Switch between the overview and the full event log.",
		Run: func(m *board) { m.logOnly, m.log = !m.logOnly, widget.Scroll{Follow: true} }},
	screen.Action[*board]{Name: "copy", Keys: []string{"c"}, Label: "copy log", Help: "Copy the event log to the clipboard.",
		Run: func(m *board) { m.ctx.Copy("the event log", logText(m.run)) }},
)

// panes share the room among steps, nodes and log. The steps shrink to those around the current one.
func (m *board) panes(width, height int) []widget.Line {
	switch {
	case m.logOnly:
		return m.logLines(width, height)
	case width >= twoColumns:
		return m.widePanes(width, height)
	case m.showsImpact(): // every step is done, so the workloads get their room
		report := append(m.impactLines(width, height-leastLog-1), nil)
		return append(report, m.logLines(width, height-len(report))...)
	}
	nodes := nodeLines(m.run, width, (height-leastLog)*3/5)
	steps := m.stepLines(width, max(height-len(nodes)-leastLog, min(height, 3)), false)
	if len(nodes)+len(steps)+leastLog+2 < height {
		steps, nodes = spaced(steps), spaced(nodes)
	}
	lines := slices.Concat(steps, nodes)
	lines = append(lines, spaced(workloadLines(m.run, width, height-len(lines)-roomyLog-1))...)
	return append(lines, m.logLines(width, height-len(lines))...)
}

func (m *board) widePanes(width, height int) []widget.Line {
	room := max(height-len(m.run.Steps)-3, height/3)
	top := nodeLines(m.run, width, room)
	if m.showsImpact() {
		top = m.impactLines(width, room)
	}
	top = spaced(top)
	half, rest := (width-gutter)/2, height-len(top)
	left, right := spaced(m.stepLines(half, rest, true)), spaced(changeLines(m.run, width-half-gutter, rest/4))
	if !m.showsImpact() {
		left = append(left, workloadLines(m.run, half, rest-len(left))...)
	}
	right = append(right, m.logLines(width-half-gutter, rest-len(right))...)
	return append(top, widget.Beside(widget.Tall(left, rest), half+gutter, right)...)
}

// spaced puts an empty line below a pane, unless there is no pane.
func spaced(pane []widget.Line) []widget.Line {
	if len(pane) == 0 {
		return nil
	}
	return append(pane, nil)
}

// showsImpact says whether what happened to the workloads takes the place of the nodes.
func (m *board) showsImpact() bool { return m.run.State == ops.RunDone && len(m.run.Impact) > 0 }
