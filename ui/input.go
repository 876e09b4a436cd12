package ui

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"akspool/ops/seq"
	"akspool/ui/audit"
	"akspool/ui/help"
	"akspool/ui/history"
	"akspool/ui/palette"
	"akspool/ui/progress"
	"akspool/ui/rollout"
	"akspool/ui/screen"
	"akspool/ui/theme"
	"akspool/ui/why"
)

type action = screen.Action[*Model]

// The keymap is made in init, since its help action refers to it.
var everywhere screen.Keymap[*Model]

func init() {
	noDialog := func(m *Model) bool { return !m.ctx.Top().Floats() }
	everywhere = screen.DeclareShared("Everywhere",
		action{Name: "back", Keys: []string{"esc"}, Label: "back", Help: "Go back. Running operations continue.",
			When: func(m *Model) bool { return len(m.ctx.Stack()) > 1 }, Run: func(m *Model) { m.ctx.Pop() }},
		action{Name: "trouble", Keys: []string{"W"}, Help: "List what is wrong in all clusters, worst first.",
			When: noDialog, Run: func(m *Model) { m.openOnce(why.OpenFleet) }},
		action{Name: "audit", Keys: []string{"!"}, Help: "List what should be changed in the open cluster, or else in all clusters.",
			When: noDialog, Run: func(m *Model) { m.openOnce(func(ctx *screen.Context) { audit.Open(ctx, m.focus) }) }},
		action{Name: "operations", Keys: []string{"o"}, Help: "List the operations and rollouts that you have started since akspool opened.",
			When: noDialog, Run: func(m *Model) { m.openOnce(func(ctx *screen.Context) { progress.List(ctx, rollout.OpenBoard) }) }},
		action{Name: "board", Keys: []string{"ctrl+g"}, Help: "Show the board of the latest rollout.",
			When: func(m *Model) bool { return noDialog(m) && len(m.rollouts) > 0 }, Run: func(m *Model) { rollout.OpenBoard(m.ctx, m.rollouts[len(m.rollouts)-1].ID) }},
		action{Name: "open-plan", Keys: []string{"ctrl+o"}, Help: "Open a saved plan or an unfinished rollout, to see the status of its pools and to apply it.",
			When: noDialog, Run: func(m *Model) { rollout.OpenFile(m.ctx) }},
		action{Name: "history", Keys: []string{"H"}, Help: "List the operations started on this computer.",
			When: noDialog, Run: func(m *Model) { m.openOnce(history.Open) }},
		action{Name: "incidents", Keys: []string{"I"}, Label: "incidents", Help: "Restart the demo with an incident for you to solve.",
			When: func(m *Model) bool { return noDialog(m) && len(m.opts.Scenarios) > 0 }, Run: (*Model).offerIncidents},
		action{Name: "refresh", Keys: []string{"ctrl+r"}, Help: "Refresh the data on the screen now.",
			Run: func(m *Model) { m.ctx.Engine.Refresh() }},
		action{Name: "quit", Keys: []string{"q"}, Label: "quit", Help: "Quit. If operations are running, akspool first shows what will happen to them.",
			When: noDialog, Run: (*Model).quit},
		action{Name: "palette", Keys: []string{":", "ctrl+p"}, Label: "palette", Help: "Open the command palette, which finds an action, a cluster or a pool by name.",
			When: noDialog, Run: (*Model).openPalette},
		action{Name: "help", Keys: []string{"?", "f1"}, Label: "help", Help: "Show the keys of this screen.",
			Run: func(m *Model) { help.Toggle(m.ctx, m.actions()) }},
	)
}

// openOnce opens a screen, and closes an earlier one of its kind so that repeating the key does not stack them.
func (m *Model) openOnce(open func(*screen.Context)) {
	below := m.ctx.Stack()
	open(m.ctx)
	for _, s := range below {
		if s != m.ctx.Top() && s.Title() == m.ctx.Top().Title() {
			m.ctx.Close(s)
		}
	}
}

// actions are those that a key reaches now.
func (m *Model) actions() []screen.Bound {
	return seq.Filter(m.allActions(), func(a screen.Bound) bool { return len(a.Keys) > 0 })
}

// allActions are those in force, each with its configured keys. A key belongs to the first action that has it.
func (m *Model) allActions() []screen.Bound {
	top, taken := m.ctx.Top(), map[string]bool{}
	var live []screen.Bound
	for _, a := range slices.Concat(top.Actions(), everywhere.Bind(m)) {
		a.Keys = slices.DeleteFunc(m.ctx.Bindings.Of(a.Key), func(key string) bool {
			return taken[key] || top.Typing() && printable(key)
		})
		for _, key := range a.Keys {
			taken[key] = true
		}
		live = append(live, a)
	}
	return live
}

func printable(key string) bool { return key == "space" || len([]rune(key)) == 1 }

func (m *Model) press(msg tea.KeyPressMsg) {
	key := msg.String()
	if key == "ctrl+c" {
		m.quit()
		return
	}
	if m.tooSmall() {
		if slices.Contains(m.ctx.Bindings.Of(screen.Key{Name: "quit", Keys: []string{"q"}}), key) {
			m.quit()
		}
		return
	}
	m.ctx.Dismiss()
	if a, found := seq.Find(m.actions(), func(a screen.Bound) bool { return slices.Contains(a.Keys, key) }); found {
		m.do(a)
	} else {
		m.ctx.Top().Update(msg)
	}
}

// do runs an action, or says why it cannot.
func (m *Model) do(a screen.Bound) {
	if a.Refusal != "" {
		m.ctx.Toast(theme.Warn, screen.Sentence(a.Refusal))
	} else {
		a.Run()
	}
}

// withoutKey is an action as a click or the palette finds it. Only a key may start a run.
func (m *Model) withoutKey(a screen.Bound) screen.Bound {
	if a.Writes && a.Refusal == "" && m.ctx.Top().Applies() {
		a.Refusal = "Only a key applies a plan. Press " + m.ctx.KeyOf(a.Name) + " while the plan is on the screen."
	}
	return a
}

// doNamed is do for a click, the wheel or the palette.
func (m *Model) doNamed(name string) {
	if a, found := seq.Find(m.allActions(), func(a screen.Bound) bool { return a.Name == name }); found {
		m.do(m.withoutKey(a))
	}
}

func (m *Model) openPalette() {
	others := seq.Filter(m.allActions(), func(a screen.Bound) bool { return a.Name != "palette" })
	palette.Open(m.ctx, seq.Map(others, m.withoutKey), m.doNamed)
}

func (m *Model) mouseOrPaste(msg tea.Msg) {
	if m.tooSmall() {
		return
	}
	switch msg := msg.(type) {
	case tea.MouseWheelMsg:
		if name, vertical := map[tea.MouseButton]string{tea.MouseWheelUp: "up", tea.MouseWheelDown: "down"}[msg.Button]; vertical {
			m.doNamed(name)
		}
	case tea.MouseClickMsg:
		if msg.Button == tea.MouseLeft && msg.Y >= 0 && msg.Y < len(m.lines) {
			m.ctx.Dismiss()
			m.lines[msg.Y].Click(msg.X)
		}
	default:
		m.ctx.Top().Update(msg)
	}
}

func (m *Model) offerIncidents() {
	var items []screen.Bound
	for _, s := range m.opts.Scenarios {
		item := screen.Bound{Key: screen.Key{Label: s.Name, Help: s.Summary}, Run: func() { m.end(&SwitchScenario{s.Name}) }}
		if s.Name == m.opts.Scenario {
			item.Label += " (running)"
		}
		items = append(items, item)
	}
	help.Menu(m.ctx, "Restart the demo with an incident", items)
}
