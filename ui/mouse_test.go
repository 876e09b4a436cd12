package ui_test

import (
	"fmt"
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

func TestNoClickAppliesAPlan(t *testing.T) {
	inMain().run(t, func(_ *testing.T, w *simtest.World, op *uitest.Operator) {
		planScaling(op).Click("y apply").Click("y apply").Sees("Only a key applies a plan").Wait(time.Minute)
		w.AssertNoWrites()
	})
}

func TestNoClickConfirmsATypedName(t *testing.T) {
	s := inMain()
	s.wiring = func(s *wire.Settings) { s.Engine.ProtectedClusters = []string{"*"} }
	s.run(t, func(_ *testing.T, w *simtest.World, op *uitest.Operator) {
		planScaling(op).Press("y").Type(estate.Name).Click("✓ " + estate.Name).Click("enter apply").Sees("Only a key applies a plan").Wait(time.Minute)
		w.AssertNoWrites()
	})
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
