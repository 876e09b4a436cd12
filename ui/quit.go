package ui

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"akspool/ops"
	"akspool/ops/txt"
	"akspool/ui/screen"
	"akspool/ui/theme"
	"akspool/ui/widget"
)

// quit asks first if operations are running. Asking twice is a yes.
func (m *Model) quit() {
	if _, asking := m.ctx.Top().(*quitDialog); asking || m.running() == 0 {
		m.ctx.Command(tea.Quit)
		return
	}
	m.ctx.Push(&quitDialog{m: m})
}

type quitDialog struct {
	screen.Base
	m *Model
}

var quitKeys = screen.Declare("Quitting",
	screen.Action[*quitDialog]{Name: "confirm-quit", Keys: []string{"y"}, Label: "quit", Help: "Pause the running operations and quit.",
		Run: func(d *quitDialog) { d.m.quit() }},
	screen.Action[*quitDialog]{Name: "save", Keys: []string{"S"}, Label: "save plan", Help: "Save the plan of each running rollout in the working directory.",
		When: func(d *quitDialog) bool { return len(d.m.activeRollouts()) > 0 }, Run: func(d *quitDialog) {
			for _, b := range d.m.activeRollouts() {
				d.m.ctx.SavePlan(*b.Plan)
			}
		}},
	screen.Action[*quitDialog]{Name: "stay", Keys: []string{"esc", "n"}, Label: "stay", Help: "Stay in akspool and let the operations continue.",
		Run: func(d *quitDialog) { d.m.ctx.Pop() }},
)

func (*quitDialog) Title() string             { return "quit" }
func (*quitDialog) Floats() bool              { return true }
func (d *quitDialog) Actions() []screen.Bound { return quitKeys.Bind(d) }

func (d *quitDialog) View(width, height int) []widget.Line {
	width = min(width-4, 84)
	body := []widget.Line{nil}
	add := func(title string, fate []widget.Line) {
		body = slices.Concat(body, widget.Hang(widget.Text(theme.Spinning, theme.Working+" "), theme.Bold, title, width-4), widget.Indent(2, fate), []widget.Line{nil})
	}
	for _, b := range d.m.activeRollouts() {
		var facts widget.Facts
		facts.Add("Pauses", "Nothing new starts, and the running pools stop at their next safe step.")
		facts.Add("To go on", "Start akspool again, and open the plan with "+d.m.ctx.KeyOf("open-plan")+". For another computer, press "+d.m.ctx.KeyOf("save")+" now to save it.")
		add(b.Plan.Title, facts.Lines(width-6))
	}
	for _, run := range d.m.activeRuns() {
		add(run.Plan.Title, afterQuit(run, width-6))
	}
	title := "Quit with " + txt.Plural(d.m.running(), "operation") + " running?"
	if d.m.running() == 0 {
		title, body = "Quit?", []widget.Line{nil, widget.Text(theme.Plain, "All operations have ended."), nil}
	}
	if room := height - 3; len(body) > room {
		body = append(body[:room-1], widget.Text(theme.Muted, "…"))
	}
	body = append(body, widget.Join(widget.Space(3), widget.Hint(d.m.ctx.KeyOf("confirm-quit"), "quit"), widget.Hint(d.m.ctx.KeyOf("stay"), "stay")))
	return widget.Panel(theme.Warn, widget.Text(theme.Warn|theme.Bold, title), body, width, len(body)+2)
}

var azureSteps = []ops.StepKind{ops.CreatePool, ops.UpdatePool, ops.DeletePool, ops.DeleteMachines, ops.AbortOperation, ops.UpgradeImage}

// afterQuit says what happens to a run once akspool has quit.
func afterQuit(run ops.Run, width int) []widget.Line {
	var facts widget.Facts
	var left []string
	for _, step := range run.Steps {
		switch {
		case step.State == ops.RunActive && slices.Contains(azureSteps, step.Kind):
			facts.Add("Continues in Azure", step.Title)
		case (step.State == ops.RunActive || step.State == ops.RunPending) && step.Kind != ops.AwaitNodes:
			left = append(left, step.Title)
		}
	}
	if in := run.Plan.Intent; in != nil {
		facts.Add("Pauses", "The "+in.Goal.Noun()+" stops at the next safe step. Cordoned nodes stay cordoned.")
		facts.Add("To resume", ops.Change{Kind: ops.Resume, Cluster: run.Plan.Change.Cluster, Pool: in.Pool}.Command())
	} else if len(left) > 0 {
		facts.Add("Will not be done", txt.Enumerate(left, 2))
	}
	if len(facts) == 0 {
		facts.Add("Continues in Azure", "The whole operation. akspool is only watching it.")
	}
	return facts.Lines(width)
}
