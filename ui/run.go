package ui

import (
	"context"
	"errors"
	"log/slog"

	tea "charm.land/bubbletea/v2"

	"akspool/ops"
	"akspool/ops/engine"
	"akspool/ops/props"
	"akspool/ops/rehearsal"
	"akspool/ui/screen"
)

// Run shows the terminal UI until the operator quits or ctx ends. Signals are the caller's to turn into the latter.
func Run(ctx context.Context, e *engine.Engine, opts Options) error {
	lifetime, end := context.WithCancel(ctx)
	defer end()
	m, err := New(lifetime, e, opts)
	if err != nil {
		return err
	}
	_, err = tea.NewProgram(m, tea.WithContext(ctx), tea.WithoutSignalHandler(), tea.WithFPS(120)).Run()
	if err != nil && !errors.Is(err, context.Canceled) {
		return err
	}
	return m.Err()
}

// Options are the operator's choices.
type Options struct {
	Cluster string              // to open at the start: a name, GROUP/NAME or resource ID
	Theme   string              // one of theme.Names; empty is auto
	NoMouse bool                // leaves the mouse to the terminal
	Keys    map[string][]string // by action name
	Presets []props.Preset
	Drain   ops.DrainOptions // the engine's defaults, for the forms to show
	Log     *slog.Logger     // may be nil
	LogPath string           // named after a panic

	Rehearsals rehearsal.Simulator

	Demo      bool
	Tour      bool       // the demo plays by itself; it applies plans, so it is only for the simulator
	Scenario  string     // the name of the one that is running
	Scenarios []Scenario // the demo's incident menu
}

// Scenario is an entry of the demo's incident menu.
type Scenario struct{ Name, Summary, Cluster string }

// SwitchScenario is the error with which Run ends when the operator picks a scenario: start again on that one.
type SwitchScenario struct{ Name string }

func (s *SwitchScenario) Error() string { return "switch to the scenario " + s.Name }

// CheckKeys reports an unknown action, an unknown key or a clash in Options.Keys, as an ops.Invalid error.
func CheckKeys(keys map[string][]string) error {
	_, err := screen.NewBindings(keys)
	return err
}
