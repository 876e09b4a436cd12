package ui

import (
	"context"
	"log/slog"
	"runtime/debug"
	"strings"
	"time"

	"charm.land/bubbles/v2/spinner"
	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"

	"akspool/ops"
	"akspool/ops/engine"
	"akspool/ops/errs"
	"akspool/ops/rollout"
	"akspool/ops/seq"
	"akspool/ui/browse"
	"akspool/ui/change"
	"akspool/ui/screen"
	"akspool/ui/theme"
	"akspool/ui/tour"
	"akspool/ui/widget"
)

// Model is the root of the Bubble Tea program.
type Model struct {
	opts     Options
	ctx      *screen.Context
	lifetime context.Context

	snapshots <-chan *ops.Snapshot
	clock     *time.Timer
	focus     ops.ClusterID
	shown     screen.Screen   // the top screen, as of the last frame
	rollouts  []rollout.Board // as of the last snapshot
	announced map[string]bool // the runs and rollouts whose end has been told
	tour      *tour.Tour      // nil once the operator has taken over

	width, height int
	dark          bool
	profile       colorprofile.Profile
	theme         *theme.Theme
	view          tea.View
	lines         []widget.Line // of the last frame, for the mouse
	bodyEnd       int           // how many of them lie above the tour's caption and the footer
	spinner       spinner.Model
	spinning      bool // the last frame showed the spinner
	err           error
}

var turningCircle = spinner.Spinner{Frames: []string{theme.Working, "◓", "◑", "◒"}, FPS: time.Second / 5}

// tick says that an age, an elapsed time or a toast is due for a change.
type tick struct{}

// New makes the program's model. It does no I/O. All its work ends with lifetime.
func New(lifetime context.Context, e *engine.Engine, opts Options) (*Model, error) {
	bindings, err := screen.NewBindings(opts.Keys)
	if err != nil {
		return nil, err
	}
	if opts.Log == nil {
		opts.Log = slog.New(slog.DiscardHandler)
	}
	ctx := screen.NewContext(lifetime, e)
	ctx.Presets, ctx.Drain, ctx.Bindings = opts.Presets, opts.Drain, bindings
	ctx.Rehearsals = opts.Rehearsals
	ctx.Review = func(c ops.Change) { change.Review(ctx, c) }
	m := &Model{opts: opts, ctx: ctx, lifetime: lifetime, announced: map[string]bool{}, dark: opts.Theme != theme.Light}
	m.theme, m.clock, m.view.AltScreen = theme.New(m.dark, m.profile), time.NewTimer(screen.AgeStep), true
	m.spinner = spinner.New(spinner.WithSpinner(turningCircle))
	incident, _ := seq.Find(opts.Scenarios, func(s Scenario) bool { return strings.EqualFold(s.Name, opts.Scenario) })
	if opts.Demo && opts.Tour {
		m.tour, incident = tour.New(), Scenario{} // the incident's banner would ask for a key, which ends the tour
	}
	browse.Clusters(ctx, browse.Incident{Summary: incident.Summary, Cluster: incident.Cluster})
	return m, nil
}

// Context is what the model's screens share.
func (m *Model) Context() *screen.Context { return m.ctx }

// Err is why the program ended, if not because the operator quit.
func (m *Model) Err() error { return m.err }

func (m *Model) Init() tea.Cmd {
	m.snapshots = m.ctx.Engine.Watch(m.lifetime)
	if first := <-m.snapshots; first != nil { // so that the first frame has the last known fleet
		m.ctx.Snapshot = first
	}
	m.ctx.Command(m.listen)
	if m.opts.Theme == "" || m.opts.Theme == theme.Auto {
		m.ctx.Command(tea.RequestBackgroundColor)
	}
	if m.opts.Cluster != "" {
		browse.Find(m.ctx, m.opts.Cluster, m.end)
	}
	return m.ctx.Commands()
}

func (m *Model) listen() tea.Msg {
	select {
	case snapshot := <-m.snapshots:
		if snapshot != nil {
			return snapshot
		}
	case <-m.clock.C:
		return tick{}
	case <-m.lifetime.Done():
	}
	return nil
}

// Update implements tea.Model. It also draws the frame, so that a message which changes nothing costs nothing.
func (m *Model) Update(msg tea.Msg) (model tea.Model, cmd tea.Cmd) {
	defer func() {
		if cause := recover(); cause != nil {
			m.crashed(cause)
			model, cmd = m, tea.Quit
		}
	}()
	if m.err != nil || !m.route(msg) {
		return m, nil
	}
	m.syncTopScreen()
	m.draw()
	m.playTour()
	m.clock.Reset(m.untilNextTick())
	return m, m.ctx.Commands()
}

func (m *Model) View() tea.View { return m.view }

// route reports whether the message was one that can change the frame.
func (m *Model) route(msg tea.Msg) bool {
	switch msg := msg.(type) {
	case *ops.Snapshot:
		m.ctx.Command(m.listen)
		m.ctx.Snapshot, m.shown = msg, nil
		m.ctx.Marks.Follow(msg.Fleet)
		m.rollouts = m.ctx.Engine.Rollouts()
		m.announce()
	case tick:
		m.ctx.Command(m.listen)
	case spinner.TickMsg:
		if !m.spinning { // without a next tick, an idle program stays idle
			return false
		}
		var next tea.Cmd
		m.spinner, next = m.spinner.Update(msg)
		m.ctx.Command(next)
	case screen.Posted:
		msg()
	case tea.WindowSizeMsg:
		m.width, m.height = msg.Width, msg.Height
	case tea.ColorProfileMsg:
		m.profile = msg.Profile
		m.theme = theme.New(m.dark, m.profile)
	case tea.BackgroundColorMsg:
		m.dark = msg.IsDark()
		m.theme = theme.New(m.dark, m.profile)
	case tea.KeyPressMsg:
		if m.ctx.Inputs++; !m.takeOver(msg) {
			m.press(msg)
		}
	case tea.PasteMsg, tea.MouseClickMsg, tea.MouseWheelMsg:
		if m.ctx.Inputs++; !m.takeOver(msg) {
			m.mouseOrPaste(msg)
		}
	default:
		return false
	}
	return true
}

// syncTopScreen brings the top screen and the engine's focus up to date. A screen may answer by opening another.
func (m *Model) syncTopScreen() {
	for m.shown != m.ctx.Top() {
		m.shown = m.ctx.Top()
		m.shown.Refresh()
		if stack := m.ctx.Stack(); m.shown.Floats() && len(stack) > 1 && browse.Shows(stack[len(stack)-2]) {
			stack[len(stack)-2].Refresh() // it shows around the dialog
		}
	}
	var focus ops.ClusterID
	for _, s := range m.ctx.Stack() {
		if id := s.Cluster(); !id.IsZero() || s.SpansClusters() {
			focus = id
		}
	}
	if !focus.Is(m.focus) {
		m.focus = focus
		m.ctx.Engine.Focus(focus)
	}
}

func (m *Model) browsing() bool { return browse.Shows(m.ctx.Top()) }

func (m *Model) untilNextTick() time.Duration {
	wait := screen.AgeStep
	if at := m.readAt(); !at.IsZero() {
		wait -= time.Since(at) % screen.AgeStep
	}
	if m.running() > 0 {
		wait = min(wait, time.Second)
	}
	if toast, showing := m.ctx.Toasting(); showing {
		wait = min(wait, time.Until(toast.Until))
	}
	if m.tour != nil {
		wait = min(wait, m.tour.Wait())
	}
	return wait
}

func (m *Model) end(err error) {
	m.err = err
	m.ctx.Command(tea.Quit)
}

// crashed ends the program in the ordinary way, which restores the terminal.
func (m *Model) crashed(cause any) {
	stack := debug.Stack()
	if elsewhere, ok := cause.(screen.Panic); ok {
		cause, stack = elsewhere.Cause, elsewhere.Stack
	}
	m.opts.Log.Error("panic", "cause", cause, "stack", string(stack))
	err := errs.Errorf(errs.Remote, "akspool has a bug and had to stop: %v", cause)
	if m.opts.LogPath != "" {
		err = err.WithFix("The details are in %s.", m.opts.LogPath)
	}
	m.err = err
}
