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
	for says, fault := range map[string]sim.Fault{
		"az login":         {API: sim.Login, Status: http.StatusUnauthorized},
		"not being":        {Status: http.StatusBadGateway},
		"cannot be listed": {Path: "/managedClusters", Status: http.StatusBadGateway},
	} {
		t.Run(says, func(t *testing.T) {
			secondStart(t, fault, func(_ *testing.T, op *uitest.Operator, lift func()) {
				op.Sees("▲ cached 2h", "legacy", says).Select("aks-main").Press("enter").Sees("▲ cached 2h", "batch", "not being refreshed")
				lift()
				op.Sees("just now").Lacks("cached")
			})
		})
	}
}
