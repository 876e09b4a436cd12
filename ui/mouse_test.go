package ui_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"

	"akspool/ops/wire"
	"akspool/sim/estate"
	"akspool/sim/simtest"
	"akspool/ui"
	"akspool/ui/uitest"
)

var wheelDown = tea.MouseWheelMsg{Button: tea.MouseWheelDown}

func TestAClickOnTheBreadcrumbGoesBackThere(t *testing.T) {
	inMain().run(t, func(_ *testing.T, _ *simtest.World, op *uitest.Operator) {
		op.Select("apps").Press("enter", "?").Sees("› help").Click("aks-main").SeesRow("▌", "apps").Lacks("› help", "› apps")
		op.Press("s").Sees("Scale apps").Click("clusters").Sees("legacy").Lacks("Scale apps")
	})
}

func TestAClickOnTheScrollBarMovesAPage(t *testing.T) {
	var many []estate.Cluster
	for i := range 60 {
		many = append(many, estate.Of("").Named("rg", fmt.Sprintf("aks-%02d", i)))
	}
	story{clusters: many}.run(t, func(_ *testing.T, _ *simtest.World, op *uitest.Operator) {
		at := func(y int) tea.Msg { return tea.MouseClickMsg{X: 79, Y: y, Button: tea.MouseLeft} }
		op.Sees("aks-00").Send(at(14)).Lacks("aks-00", "aks-05").Send(at(4)).SeesRow("▌", "aks-00")
		op.Press("?").Sees("Open the cluster's pools").Send(at(20)).Lacks("Open the cluster's pools")
	})
}

func TestTheWheelNeedsNoKey(t *testing.T) {
	story{Options: ui.Options{Keys: map[string][]string{"down": {"J"}}}}.run(t, func(_ *testing.T, _ *simtest.World, op *uitest.Operator) {
		op.Sees("legacy").Press("/").Send(wheelDown).SeesRow("▌", "ci")
	})
}

// The screen is double-clicked all over, on a plan and on a confirmation whose name is typed.
func TestNoClickAppliesAPlan(t *testing.T) {
	for name, protected := range map[string][]string{"plan": nil, "confirmation": {"*"}} {
		t.Run(name, func(t *testing.T) {
			s := inMain()
			s.wiring = func(s *wire.Settings) { s.Engine.ProtectedClusters = protected }
			s.run(t, func(t *testing.T, w *simtest.World, op *uitest.Operator) {
				ctx := op.Model.Context()
				open := func() {
					if planScaling(op); protected != nil {
						op.Press("y").Type(estate.Name)
					}
				}
				open()
				for y, line := range strings.Split(op.Frame(), "\n") {
					for x := 1; x < len([]rune(line)); x += 4 {
						top, click := ctx.Top(), tea.MouseClickMsg{X: x, Y: y, Button: tea.MouseLeft}
						if op.Send(click).Send(click); ctx.Top() != top {
							op.Click("clusters").Select(estate.Name).Press("enter")
							open()
						}
					}
				}
				op.Click(" apply").Sees("Only a key applies a plan").Wait(time.Minute)
				w.AssertNoWrites()
			})
		})
	}
}

func TestTheMouseCanBeLeftToTheTerminal(t *testing.T) {
	for off, want := range map[bool]tea.MouseMode{false: tea.MouseModeCellMotion, true: tea.MouseModeNone} {
		t.Run(fmt.Sprint(off), func(t *testing.T) {
			story{Options: ui.Options{NoMouse: off}}.run(t, func(t *testing.T, _ *simtest.World, op *uitest.Operator) {
				if got := op.Model.View().MouseMode; got != want {
					t.Errorf("the mouse mode is %v", got)
				}
			})
		})
	}
}
