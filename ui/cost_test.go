package ui_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"akspool/ops"
	"akspool/ops/wire"
	"akspool/sim"
	"akspool/sim/arm"
	"akspool/sim/estate"
	"akspool/sim/simtest"
	"akspool/test/wiretest"
	"akspool/ui/uitest"
)

// In the simulator a node of D4s_v5 costs $167.90 a month, and its disk $21.53.

func faulty(s story, fault sim.Fault) story {
	s.before = func(w *simtest.World) { w.Inject(fault) }
	return s
}

// unpriced is a pool without a price, because the B series has no Spot VMs.
func unpriced() estate.Props { return estate.Pool("burst", "B4ms", 2, estate.Spot) }

func priceRequests(w *simtest.World) int { return len(w.Calls(http.MethodGet, "/retail/prices")) }

func above(t *testing.T, op *uitest.Operator, upper, lower string) {
	t.Helper()
	if frame := op.Sees(upper, lower).Frame(); strings.Index(frame, upper) > strings.Index(frame, lower) {
		t.Errorf("%q is not above %q:\n%s", upper, lower, frame)
	}
}

func TestFromTheFleetsCostToAPoolAndItsCheaperLayouts(t *testing.T) {
	story{}.run(t, func(t *testing.T, _ *simtest.World, op *uitest.Operator) {
		op.SeesRow("aks-main", "$2,041").SeesRow("sandbox", "$0")
		op.Press("$").SeesRow("▌", "ci", "jobs", "$787").Sees("9 pools: $3,759 a month").Wait(time.Second).Golden("cost").FitsAnySize()
		op.Press("/").Type("size:Dv3").Sees("3 pools: $1,291 a month").Type("x").Sees("Nothing matches").Lacks("a month")
		op.Press("esc").Select("apps").Press("x").Sees("cost › right-size").Press("esc", "enter").Sees("cost › aks-main").SeesRow("▌", "apps")
		op.Press("$").Sees("5 pools: $2,041 a month").Lacks("jobs").Select("win").Press("enter").Sees("clusters › aks-main").SeesRow("▌", "win")
	})
}

func TestANarrowListOfClustersKeepsItsCostBeforeItsRegion(t *testing.T) {
	long := estate.Of("").Named("rg", "a-cluster-whose-name-takes-up-most-of-a-narrow-terminal")
	story{clusters: []estate.Cluster{long}}.run(t, func(_ *testing.T, _ *simtest.World, op *uitest.Operator) {
		op.Resize(60, 24).SeesRow("▌", "$568").Lacks("REGION").Resize(120, 24).SeesRow("▌", "westeurope", "$568")
	})
}

func TestTheCostTakesTheRoomOfHealthThatWasAwaited(t *testing.T) {
	s := inMain(estate.Of("", estate.Pool("accelerated", "NC24ads_A100_v4", 2, estate.Autoscaled(1, 10))))
	faulty(s, sim.Fault{API: sim.Kube, Delay: 2 * time.Second}).run(t, func(_ *testing.T, _ *simtest.World, op *uitest.Operator) {
		op.Sees("not looked at yet").SeesRow("▌", "system", "$568", "Healthy")
	})
}

func TestCostsSortAsNumbersEvenIfTheyArriveLater(t *testing.T) {
	pools := estate.Of("", estate.Pool("large", "D4s_v5", 6), estate.Pool("mid", "D4s_v5", 5), unpriced())
	faulty(inMain(pools), sim.Fault{API: sim.Prices, Delay: 5 * time.Second}).run(t, func(t *testing.T, _ *simtest.World, op *uitest.Operator) {
		op.Resize(160, 50).Click("MONTHLY").Press("-").Lacks("$1,137").Sees("$1,137")
		above(t, op, "$1,137", "$947")
		above(t, op, "$568", "≥$43    ")
	})
}

func TestSlowPricesDelayNoScreen(t *testing.T) {
	faulty(story{}, sim.Fault{API: sim.Prices, Delay: 10 * time.Second}).run(t, func(t *testing.T, _ *simtest.World, op *uitest.Operator) {
		began := time.Now()
		op.SeesRow("aks-main", "cost …").Press("$").Sees("reading prices").Lacks("unknown", "$0", "not priced")
		op.Press("esc", "enter").Select("apps").Press("z").Sees("Reading the prices").Press("esc", "s").Sees("Cost …")
		if waited := time.Since(began); waited > time.Second {
			t.Errorf("the screens took %s", waited)
		}
		op.Sees("VMs $504 a month").Press("esc", "z").SeesRow("Standard_D4s_v5", "$168")
	})
}

func TestPricesThatAreDownAreUnknownAndAreTriedAgain(t *testing.T) {
	var lift func()
	story{before: func(w *simtest.World) { lift = w.Inject(sim.Fault{API: sim.Prices, Status: http.StatusForbidden}) }}.
		run(t, func(t *testing.T, w *simtest.World, op *uitest.Operator) {
			op.SeesRow("aks-main", "12", "unknown").SeesRow("sandbox", "unknown").Press("$").Sees("9 pools: cost unknown", "9 pools not priced", "403").Lacks("$0")
			first := priceRequests(w)
			if op.Wait(time.Minute); priceRequests(w) != first {
				t.Error("the prices were asked for again within a minute")
			}
			if op.Wait(2 * time.Minute); priceRequests(w) == first {
				t.Error("the prices were not asked for again")
			}
			lift()
			op.Press("ctrl+r").Wait(time.Second).Lacks("unknown").Sees("9 pools: $3,759")
		})
}

func TestATotalThatLacksSomethingSaysSo(t *testing.T) {
	s := story{
		clusters: []estate.Cluster{estate.Of("", unpriced()), estate.Of("").Named("rg-ci", "ci")},
		azure:    arm.Settings{Subscriptions: []arm.Subscription{{ID: otherSubscription, Name: "Pilot"}}},
	}
	faulty(s, sim.Fault{Path: otherSubscription, Status: http.StatusForbidden}).run(t, func(_ *testing.T, _ *simtest.World, op *uitest.Operator) {
		op.SeesRow("aks-main", "≥$611").SeesRow("ci", " $568")
		op.Press("$").Select("burst").Sees("≥$1,180 a month", "1 pool not priced", "1 subscription not listed", "no Linux Spot price for Standard_B4ms").FitsAnySize()
	})
}

func TestEachRegionsPricesAreReadOnce(t *testing.T) {
	abroad := estate.Of("").Named("rg-us", "us")
	abroad.Region = "eastus"
	story{clusters: append(company(), abroad)}.run(t, func(t *testing.T, w *simtest.World, op *uitest.Operator) {
		op.SeesRow("aks-main", "$2,041").Select("us").Sees("us · $").Press("ctrl+r", "$").Wait(11 * time.Minute)
		inUI := priceRequests(w)
		w.ForgetRequests()
		wiretest.Engine(t, w).Prices(t.Context(), []*ops.Cluster{{Location: "westeurope"}, {Location: "eastus"}})
		if once := priceRequests(w); inUI != once || once == 0 {
			t.Errorf("the UI sent %d requests, and two regions take %d", inUI, once)
		}
	})
}

func TestADiscountInYenFitsANarrowTerminal(t *testing.T) {
	s := story{wiring: func(s *wire.Settings) { s.Prices.Currency, s.Prices.Discount = "JPY", 0.1 }}
	s.run(t, func(_ *testing.T, _ *simtest.World, op *uitest.Operator) {
		op.Sees("JPY 275,535 a month", "list prices less 10%").Press("$").Wait(time.Second).Golden("cost-yen").FitsAnySize()
	})
}
