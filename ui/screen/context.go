package screen

import (
	"context"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"akspool/ops"
	"akspool/ops/engine"
	"akspool/ops/errs"
	"akspool/ops/props"
	"akspool/ops/rehearsal"
	"akspool/ops/seq"
	"akspool/ui/theme"
	"akspool/ui/widget"
)

// Toast is a passing message above the footer.
type Toast struct {
	Style theme.Style
	Text  string
	Until time.Time
}

const toastTime = 6 * time.Second

// Context is what all screens share.
type Context struct {
	Engine   *engine.Engine
	Snapshot *ops.Snapshot // the latest; never nil
	Found    *ops.Cluster  // opened by name, perhaps before any snapshot listed it
	Presets  []props.Preset
	Drain    ops.DrainOptions // what the configuration sets, which holds where a form is left empty
	Bindings Bindings
	Marks    Marks
	Inputs   int // keys and clicks so far, by which a screen knows whether the operator has touched it
	// Review opens the plan of a change. It is here because plans lead to runs, whose offers lead to plans.
	Review     func(ops.Change)
	Rehearsals rehearsal.Simulator

	stack    []Screen
	toast    Toast
	lifetime context.Context
	tasks    map[Screen][]task
	commands []tea.Cmd
}

// NewContext makes the context of a program that lasts no longer than lifetime.
func NewContext(lifetime context.Context, e *engine.Engine) *Context {
	return &Context{
		Engine: e, Snapshot: &ops.Snapshot{Fleet: &ops.Fleet{}}, Marks: Marks{},
		lifetime: lifetime, tasks: map[Screen][]task{},
	}
}

// Stack is the open screens, the top one last.
func (c *Context) Stack() []Screen { return c.stack }

// Top is the screen that has the keys.
func (c *Context) Top() Screen { return c.stack[len(c.stack)-1] }

func (c *Context) Push(s Screen) { c.stack = append(c.stack, s) }

// Pop closes the top screen, unless it is the only one.
func (c *Context) Pop() { c.Close(c.Top()) }

// BackTo closes the screens above an open one.
func (c *Context) BackTo(s Screen) {
	for _, above := range c.stack[slices.Index(c.stack, s)+1:] {
		c.Close(above)
	}
}

// Close closes a screen, wherever it is in the stack, and cancels its work. The bottom screen stays.
func (c *Context) Close(s Screen) {
	at := slices.Index(c.stack, s)
	if at <= 0 {
		return
	}
	c.stack = slices.Concat(c.stack[:at], c.stack[at+1:])
	for _, t := range c.tasks[s] {
		t.cancel()
	}
	delete(c.tasks, s)
}

// Toast shows a message for a few seconds.
func (c *Context) Toast(style theme.Style, text string) {
	c.toast = Toast{Style: style, Text: c.Reword(text), Until: time.Now().Add(toastTime)}
}

// Toasting is the message to show now, if any.
func (c *Context) Toasting() (Toast, bool) { return c.toast, time.Now().Before(c.toast.Until) }

func (c *Context) Dismiss() { c.toast = Toast{} }

// Copy puts text on the terminal's clipboard, and says what it was.
func (c *Context) Copy(what, text string) {
	c.Command(tea.SetClipboard(text))
	c.Toast(theme.Good, "Copied "+what+".")
}

// Cluster is the latest that Azure has said of a cluster, or nil. No form may start from the cache.
func (c *Context) Cluster(id ops.ClusterID) *ops.Cluster {
	if listed := c.Snapshot.Fleet.Cluster(id); listed != nil && !listed.Cached {
		return listed
	}
	if c.Found != nil && c.Found.ID.Is(id) {
		return c.Found
	}
	return nil
}

// Failure fills a screen that has only an error to show.
func (c *Context) Failure(err *errs.Error, width, height int) []widget.Line {
	return widget.Notice(theme.Bad, Sentence(c.Reword(err.Summary())), c.Reword(err.Fix), width, height)
}

// NotRead is the refusal of a change to a cluster that is known only from the cache.
func NotRead(id ops.ClusterID) string {
	return "Cluster " + id.Name + " is shown from the cache. It can be changed once Azure has answered."
}

// Run finds a run of this process in the latest snapshot.
func (c *Context) Run(id string) (ops.Run, bool) {
	if i := slices.IndexFunc(c.Snapshot.Runs, func(r ops.Run) bool { return r.ID == id }); i >= 0 {
		return c.Snapshot.Runs[i], true
	}
	return ops.Run{}, false
}

// EndedRuns counts this process's runs on a cluster that are over. When it changes, what a screen has read may be out of date.
func (c *Context) EndedRuns(cluster ops.ClusterID) int {
	return seq.Count(c.Snapshot.Runs, func(run ops.Run) bool { return run.State != ops.RunActive && run.Plan.Change.Cluster.Is(cluster) })
}

// Command queues a command for Bubble Tea.
func (c *Context) Command(cmd tea.Cmd) { c.commands = append(c.commands, cmd) }

// Commands takes the queued commands.
func (c *Context) Commands() tea.Cmd {
	queued := c.commands
	c.commands = nil
	return tea.Batch(queued...)
}
