package ui_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"akspool/ops/wire"
	"akspool/sim"
	"akspool/sim/simtest"
	"akspool/test/wiretest"
	"akspool/ui"
	"akspool/ui/uitest"
)

// secondStart opens the UI two hours after it was last closed, with a fault.
func secondStart(t *testing.T, fault sim.Fault, tell func(t *testing.T, op *uitest.Operator, lift func())) {
	dir := t.TempDir()
	cached := func(s *wire.Settings) { s.Engine.CacheDir = dir }
	story{wiring: cached}.run(t, func(t *testing.T, w *simtest.World, first *uitest.Operator) {
		first.Sees("legacy", "just now").Lacks("cached").Model.Context().Engine.Close()
		time.Sleep(2 * time.Hour)
		lift := w.Inject(fault)
		tell(t, uitest.Open(t, wiretest.Engine(t, w, cached), ui.Options{}), lift)
	})
}

func TestTheFirstFrameHasTheLastKnownFleetAndItsAge(t *testing.T) {
	secondStart(t, sim.Fault{API: sim.Login, Delay: 5 * time.Second}, func(t *testing.T, op *uitest.Operator, _ func()) {
		if frame := op.Frame(); !strings.Contains(frame, "legacy") || !strings.Contains(frame, "cached 2h ago") {
			t.Fatalf("the first frame is:\n%s", frame)
		}
		op.FitsAnySize().Select("aks-main").Press("enter").Select("batch").Sees("cached 2h ago")
		op.Press("s").Lacks("Scale batch")
		op.Sees("just now").Press("s").Sees("Scale batch").Lacks("cached")
	})
}

func TestTheRowsStayMarkedAsOldWhileAzureFails(t *testing.T) {
	for name, failure := range map[string]struct {
		sim.Fault
		says string
	}{
		"sign-in":       {sim.Fault{API: sim.Login, Status: http.StatusUnauthorized}, "az login"},
		"subscriptions": {sim.Fault{Status: http.StatusBadGateway}, "BadGateway"},
		"clusters":      {sim.Fault{Path: "/managedClusters", Status: http.StatusBadGateway}, "cannot be"},
	} {
		t.Run(name, func(t *testing.T) {
			secondStart(t, failure.Fault, func(_ *testing.T, op *uitest.Operator, lift func()) {
				op.Sees("▲ cached 2h", "legacy", failure.says).Select("aks-main").Press("enter").Wait(time.Second).Sees("▲ cached 2h", "batch").Lacks("reading nodes")
				lift()
				op.Sees("just now").Lacks("cached")
			})
		})
	}
}
