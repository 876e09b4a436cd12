package tour_test

import (
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	tea "charm.land/bubbletea/v2"

	"akspool/ops/wire"
	"akspool/sim/demo"
	"akspool/sim/simtest"
	"akspool/test/wiretest"
	"akspool/ui"
	"akspool/ui/tour"
	"akspool/ui/uitest"
)

const offer = "any key takes over"

// touring starts the tour with the simulator at the tour's speed, since the captions take real time while it runs on.
func touring(t *testing.T, keys map[string][]string, tell func(*testing.T, *simtest.World, *uitest.Operator)) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		scenario, err := demo.Load(tour.Scenario)
		if err != nil {
			t.Fatal(err)
		}
		w := simtest.RunAt(t, scenario, tour.Speed)
		e := wiretest.Engine(t, w, func(s *wire.Settings) { s.Engine.Poll, s.Engine.Refresh = 5*time.Second/tour.Speed, time.Second })
		tell(t, w, uitest.Open(t, e, ui.Options{Demo: true, Tour: true, Keys: keys, Rehearsals: wiretest.Rehearsals}))
	})
}

func has(t *testing.T, c simtest.Cluster, pool, property, want string) {
	t.Helper()
	if got := c.Pool(pool).Get(property).String(); got != want {
		t.Errorf("%s of pool %s is %q, not %q", property, pool, got, want)
	}
}

func TestTheTourPlaysToItsEnd(t *testing.T) {
	for name, terminal := range map[string]struct {
		width, height int
		keys          map[string][]string
	}{
		"small": {80, 24, nil},
		"large": {160, 50, nil},
		// j is a letter in a form, and x is taken from rightsize, so those two actions are left without a key.
		"rebound": {120, 32, map[string][]string{"apply": {"Y"}, "back": {"f9"}, "pause": {"ctrl+z"}, "down": {"j"}, "scale": {"x"}}},
	} {
		t.Run(name, func(t *testing.T) {
			touring(t, terminal.keys, func(t *testing.T, w *simtest.World, op *uitest.Operator) {
				shop := w.Cluster(demo.MainCluster)
				op.Resize(terminal.width, terminal.height).Sees("Tour 5/8", offer)
				has(t, shop, "win", "count", "3")
				has(t, shop, "data", "enableAutoScaling", "true")
				has(t, shop, "data", "maxCount", "6")
				has(t, shop, "batch", "vmSize", "Standard_E4s_v5")

				before := shop.Kube().Ready("shop/flash-sale")
				op.Sees("Tour 6/8")
				if after := shop.Kube().Ready("shop/flash-sale"); before >= 12 || after != 12 {
					t.Errorf("the fix took the sale from %d to %d of its 12 pods", before, after)
				}

				op.Sees("Tour 7/8", "REHEARSAL", "would be done")
				has(t, shop, "workers", "vmSize", "Standard_D8as_v5")
				op.Sees("Tour 7/8", "■ paused")
				writes := len(w.Writes())
				op.Wait(3 * time.Second)
				if more := w.Writes()[writes:]; len(more) > 0 {
					t.Errorf("the paused rotation wrote %+v", more)
				}
				has(t, shop, "workers", "vmSize", "Standard_D8as_v5")
				has(t, shop, "workerstmp", "vmSize", "Standard_D4as_v5")
				if len(w.Calls(http.MethodPost, "/eviction")) == 0 {
					t.Error("the rotation was paused before its drain")
				}
				op.Sees("Tour 8/8")
				has(t, shop, "workers", "vmSize", "Standard_D4as_v5")
				has(t, shop, "workerstmp", "vmSize", "")

				op.Sees("The tour has").Lacks("has stopped", offer)
				has(t, w.Cluster("shop-staging"), "apps", "vmSize", "Standard_D4s_v5")
				has(t, w.Cluster("ci-runners"), "builds", "vmSize", "Standard_D4s_v5")
				has(t, w.Cluster("ml-training"), "etl", "vmSize", "Standard_D8s_v5")
				has(t, shop, "win", "vmSize", "Standard_D4s_v3")
				w.AssertNoHarm()
				op.Press("H").Lacks("The tour has").Sees("› history")
			})
		})
	}
}

func TestAnyInputTakesOverWithoutActing(t *testing.T) {
	for name, input := range map[string]func(*uitest.Operator){
		"the key that applies": func(op *uitest.Operator) { op.Press("y") },
		"the key that quits":   func(op *uitest.Operator) { op.Press("q") },
		"a click":              func(op *uitest.Operator) { op.Click("clusters") },
		"the wheel":            func(op *uitest.Operator) { op.Send(tea.MouseWheelMsg{Button: tea.MouseWheelDown}) },
		"a paste":              func(op *uitest.Operator) { op.Paste("y") },
	} {
		t.Run(name, func(t *testing.T) {
			touring(t, nil, func(t *testing.T, w *simtest.World, op *uitest.Operator) {
				input(op.Sees("Tour 2/8", "✓ Ready"))
				op.Lacks(offer).Sees("You have taken over").Wait(15 * time.Second)
				w.AssertNoWrites()
				op.Press("y").Sees("✓ done")
				has(t, w.Cluster(demo.MainCluster), "win", "count", "3")
			})
		})
	}
}

func TestCtrlCQuitsTheTourAtOnce(t *testing.T) {
	touring(t, nil, func(t *testing.T, _ *simtest.World, op *uitest.Operator) {
		if !op.Sees("1 running").Press("ctrl+c").Quit {
			t.Errorf("the program still runs:\n%s", op.Frame())
		}
	})
}

func TestTheTourStopsIfItsScreenDoesNotCome(t *testing.T) {
	touring(t, nil, func(t *testing.T, w *simtest.World, op *uitest.Operator) {
		if err := w.Cluster(demo.MainCluster).Delete("win"); err != nil {
			t.Fatal(err)
		}
		op.Sees("Tour 1/8", "The tour has stopped")
		w.AssertNoWrites()
		op.Press("s").Lacks(offer, "Node count").Select("workers").Press("s").Sees("Scale workers")
	})
}

func TestTheTourWaitsInASmallTerminal(t *testing.T) {
	touring(t, nil, func(t *testing.T, w *simtest.World, op *uitest.Operator) {
		op.Sees("Tour 2/8", "✓ Ready").FitsAnySize().Resize(70, 20).Wait(time.Minute).Sees("at least 80x24")
		w.AssertNoWrites()
		op.Resize(80, 24).Sees("Tour 3/8")
	})
}
