package ui_test

import (
	"bytes"
	"context"
	"errors"
	"log/slog"
	"net/http"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/props"
	"akspool/ops/wire"
	"akspool/sim"
	"akspool/sim/estate"
	"akspool/sim/simtest"
	"akspool/ui"
	"akspool/ui/screen"
	"akspool/ui/uitest"
)

// startScaling grows batch to three nodes, and returns to the pools while Azure works.
func startScaling(op *uitest.Operator) *uitest.Operator {
	op.Sees("batch").With(func(ctx *screen.Context) {
		ctx.Review(ops.Change{Kind: ops.Scale, Cluster: ctx.Top().Cluster(), Pool: "batch", Edits: props.Edits{props.Set(props.Count, 3)}})
	})
	return op.Wait(time.Second).Press("y").Wait(time.Second).Press("esc").SeesRow("batch", "Scaling")
}

func TestTheFirstFrameAndTheKeysWaitForNoReply(t *testing.T) {
	story{before: func(w *simtest.World) { w.Inject(sim.Fault{API: sim.Login, Delay: time.Minute}) }}.run(t,
		func(t *testing.T, _ *simtest.World, op *uitest.Operator) {
			start := time.Now()
			op.Sees("akspool", "Signing in").Press("?").Sees("Symbols").Press("?", "q")
			if !op.Quit || time.Since(start) > 0 {
				t.Errorf("quit: %v, after %s", op.Quit, time.Since(start))
			}
		})
}

func TestARefusedLoginSaysWhatToDo(t *testing.T) {
	story{wiring: func(s *wire.Settings) { s.Login.Secret = "wrong" }}.run(t, func(_ *testing.T, _ *simtest.World, op *uitest.Operator) {
		op.Sees("az login").FitsAnySize().Press("enter", "p", "/", "d", "w").Sees("az login")
	})
}

func TestAMistypedClusterEndsTheProgramWithASuggestion(t *testing.T) {
	story{Options: ui.Options{Cluster: "aks-mian"}}.run(t, func(t *testing.T, _ *simtest.World, op *uitest.Operator) {
		op.Wait(5 * time.Second)
		if err := op.Model.Err(); !op.Quit || !errs.Is(err, errs.Invalid) || !strings.Contains(err.Error(), estate.Name) {
			t.Errorf("quit: %v, with %v", op.Quit, err)
		}
	})
}

func TestOldDataShowsItsAgeAndWhy(t *testing.T) {
	inMain().run(t, func(_ *testing.T, w *simtest.World, op *uitest.Operator) {
		op.Sees("batch", "just now")
		lift := w.Inject(sim.Fault{Status: http.StatusBadGateway})
		op.Sees("▲ 3m", "old", "not being refreshed", "BadGatewayConnection", "batch")
		lift()
		op.Press("ctrl+r").Sees("just now").Wait(time.Minute).Lacks("not being refreshed")
	})
}

func TestQuittingSaysWhatGoesOnInAzure(t *testing.T) {
	inMain().run(t, func(t *testing.T, _ *simtest.World, op *uitest.Operator) {
		startScaling(op).Sees("1 running").Press("q").Sees("Quit with 1 operation running?", "Continues in Azure").Press("esc")
		if op.Lacks("Quit with").Quit {
			t.Fatal("the program ended although the operator stayed")
		}
		if !op.Press("ctrl+c", "ctrl+c").Quit {
			t.Error("a second ctrl+c did not quit")
		}
	})
}

func TestQuittingARotationSaysHowToResume(t *testing.T) {
	inMain().run(t, func(_ *testing.T, _ *simtest.World, op *uitest.Operator) {
		op.Sees("batch").With(func(ctx *screen.Context) {
			ctx.Review(ops.Change{Kind: ops.Rotate, Cluster: ctx.Top().Cluster(), Pool: "batch", Edits: props.Edits{props.Set(props.VMSize, "Standard_D8s_v5")}})
		})
		op.Wait(time.Second).Press("y").Type("batch").Press("enter").Wait(time.Minute).Press("esc")
		op.Select("batch").Sees("Rotating", "p progress").Lacks("R resume")
		op.Press("q").Sees("Continues in Azure", "Pauses", "akspool rotation resume rg-main/aks-main batch")
	})
}

func TestReadOnlyAndProtectedClustersWearABadge(t *testing.T) {
	story{wiring: func(s *wire.Settings) {
		s.Engine.ReadOnlyClusters, s.Engine.ProtectedClusters = []string{"ci"}, []string{"aks-*"}
	}}.run(t, func(_ *testing.T, w *simtest.World, op *uitest.Operator) {
		op.Select("aks-main").Lacks("PROTECTED", "READ-ONLY").Press("enter").Sees("PROTECTED").Press("esc")
		op.Select("ci").Press("enter").Sees("READ-ONLY").Press("s").Sees("This cluster is read-only").Press("esc", "esc")
		op.Press("p").Select("jobs").Press("D").Sees("Delete").Press("y").Lacks("Confirm")
		w.AssertNoWrites()
	})
}

func TestAConfiguredKeyReplacesTheDeclaredOne(t *testing.T) {
	story{Options: ui.Options{Cluster: estate.Name, Keys: map[string][]string{"details": {"i"}}}}.run(t,
		func(_ *testing.T, _ *simtest.World, op *uitest.Operator) {
			op.Resize(160, 50).Sees("i details").Press("d").Lacks("Resource ID").Press("i").Sees("Resource ID")
		})
}

// No key reaches a screen that cannot be seen, and its state survives.
func TestATinyTerminalTakesNoKeys(t *testing.T) {
	inMain().run(t, func(_ *testing.T, _ *simtest.World, op *uitest.Operator) {
		op.Select("batch").Resize(20, 5).Sees("too small").Press("down", "D", "esc").Resize(80, 24).SeesRow("▌", "batch")
	})
}

func TestTheMouseSelectsOpensSortsAndScrolls(t *testing.T) {
	story{}.run(t, func(_ *testing.T, _ *simtest.World, op *uitest.Operator) {
		op.Click("legacy").SeesRow("▌", "legacy").Send(tea.MouseWheelMsg{Button: tea.MouseWheelUp}).SeesRow("▌", "ci")
		op.Click("NODES").Sees("NODES↑").Click("NODES").Sees("NODES↓")
		op.Click("aks-main").Click("aks-main").Sees("clusters › aks-main")
		op.Click("m more").Click("delete").Sees("last System pool").Click("esc back").Lacks("last System pool")
	})
}

func TestChoosingAnIncidentRestartsTheDemo(t *testing.T) {
	story{Options: ui.Options{Demo: true, Scenarios: []ui.Scenario{{Name: "quota"}, {Name: "zone"}}}}.run(t,
		func(t *testing.T, _ *simtest.World, op *uitest.Operator) {
			op.Sees("DEMO").Press("I", "down", "enter")
			if chosen, ok := errors.AsType[*ui.SwitchScenario](op.Model.Err()); !op.Quit || !ok || chosen.Name != "zone" {
				t.Errorf("quit: %v, with %v", op.Quit, op.Model.Err())
			}
		})
}

func TestAPanicEndsTheProgramInOrderAndNamesTheLog(t *testing.T) {
	for name, crash := range map[string]func(*screen.Context){
		"in a screen": func(*screen.Context) { panic("boom") },
		"in its work": func(ctx *screen.Context) { ctx.Go(ctx.Top(), func(context.Context, func(func())) { panic("boom") }) },
	} {
		t.Run(name, func(t *testing.T) {
			var log bytes.Buffer
			story{Options: ui.Options{Log: slog.New(slog.NewTextHandler(&log, nil)), LogPath: "state/akspool.log"}}.run(t,
				func(t *testing.T, _ *simtest.World, op *uitest.Operator) {
					if err := op.With(crash).Model.Err(); !op.Quit || err == nil || !strings.Contains(err.Error(), "state/akspool.log") {
						t.Errorf("quit: %v, with %v", op.Quit, err)
					}
					if !strings.Contains(log.String(), "shell_test.go") {
						t.Errorf("the log lacks the panic's own stack: %s", &log)
					}
				})
		})
	}
}
