package rollout_test

import (
	"net/http"
	"os"
	"testing"
	"time"

	"akspool/ops/wire"
	"akspool/sim"
	"akspool/sim/arm"
	"akspool/sim/estate"
	"akspool/sim/kubeapi/manifest"
	"akspool/sim/simtest"
	"akspool/ui/uitest"
)

func TestABlockedPoolIsLeftOutOrGivenItsOwnConsent(t *testing.T) {
	bare := manifest.Pod("shop/debug", onApps)
	upToDate := estate.Of("", estate.Pool("apps", "D4s_v5", 1)).Named("rg-new", "new")
	story{clusters: []estate.Cluster{shop("dev", ""), shop("prod-eu", bare), shop("prod-us", bare), upToDate}}.tell(t, func(t *testing.T, op *uitest.Operator, w *simtest.World) {
		fill(t, op.Press("*", "r").Type("Dsv5"), "Waves", "dev").Golden("form-rotate").Press("enter")
		op.Sees("✗ Blocked", "✗ 2 blocked", "1 skipped").SeesRow("▌", "prod-eu").Golden("preview-blocked").FitsAnySize()
		op.Press("y").Lacks("Confirm").Press("S").Sees("A blocked plan is not saved")

		op.Press("enter").Sees("Rotate apps", "[ ] Accept bare-pod for shop/debug").Lacks("y apply").Press("tab", "enter").Sees("[x]", "applied with its rollout").Press("y", "esc")
		op.Sees("✗ 1 blocked").SeesRow("prod-us", "✗ blocked") // its pod has the same name, and is another
		op.Select("prod-us").Press("x").Sees("✓ Ready", "Rotate 2 pools").SeesRow("▌", "prod-us", "left out").Golden("preview")
		op.Press("x").Sees("✗ 1 blocked").Press("A").Sees("prod-us/apps: bare-pod=shop/debug").Press("enter").Sees("✓ Ready", "Rotate 3 pools")
		w.AssertNoWrites()
		skip(apply(op, "3 pools").Sees("running"), 30*time.Minute).Sees("3 of 3 pools done")
		expect(t, w, "vmSize", "Standard_D4s_v5", "dev", "prod-eu", "prod-us")
	})
}

func TestApplyingNeedsEachProtectedNameAndNoKeyTypedAhead(t *testing.T) {
	story{wiring: func(s *wire.Settings) { s.Engine.ProtectedClusters = []string{"prod-*"} }}.tell(t, func(t *testing.T, op *uitest.Operator, w *simtest.World) {
		lift := w.Inject(sim.Fault{API: sim.Kube, Delay: 2 * time.Second})
		op.Press("*", "s").Type("3").Press("enter").Sees("Planned 0 of 3 pools").Press("y").Sees("The checks have not finished")
		lift()
		op.Sees("✓ Ready").Press("y", "enter", "enter").Sees("Type prod-eu to confirm").Type("prod-eu").Press("enter").Sees("Type prod-us", "2 of 2").Golden("confirm")
		op.Type("prod-eu").Press("enter").Wait(time.Minute)
		w.AssertNoWrites()
		op.Press("ctrl+u").Type("prod-us").Press("enter").Sees("3 of 3 pools done").Press("esc").Sees("› all pools").Lacks("marked")
		expect(t, w, "count", "3", "dev", "prod-eu", "prod-us")
	})
}

func TestAPoolThatChangesUnderThePreviewIsPlannedAgain(t *testing.T) {
	story{}.tell(t, func(t *testing.T, op *uitest.Operator, w *simtest.World) {
		op.Press("*", "s").Type("5").Press("enter").Sees("✓ Ready")
		w.Cluster("prod-us").Change("apps", estate.Props{"count": 4})
		apply(skip(op, 20*time.Minute), "3 pools").Sees("✗ Not started", "Nothing was written", "prod-us/apps").Lacks("--")
		expect(t, w, "count", "2", "dev")
		op.Press("y").Type("3 pools").Press("enter").Sees("3 of 3 pools done")
	})
}

func TestMarkedPoolsArePlannedThoughAnotherSubscriptionCannotBeListed(t *testing.T) {
	other := shop("other", "")
	other.Subscription = "22222222-2222-4333-8444-555555555555"
	story{clusters: []estate.Cluster{shop("dev", ""), other}}.tell(t, func(_ *testing.T, op *uitest.Operator, w *simtest.World) {
		w.Inject(sim.Fault{Path: other.Subscription, Status: http.StatusForbidden})
		op.Select("dev").Press("space", "s").Type("3").Press("enter").Sees("✓ Ready", "Scale 1 pool")
	})
}

func TestASavedPlanIsOpenedAndAppliedBySomeoneElse(t *testing.T) {
	s := story{saves: true}
	s.tell(t, func(t *testing.T, op *uitest.Operator, w *simtest.World) {
		op.Press("ctrl+o").Sees("no saved plan").Press("esc", "*", "s").Type("3").Press("enter").Sees("✓ Ready").Press("S").Sees("Saved ")
		if err := os.WriteFile("rollout", []byte("{"), 0o600); err != nil {
			t.Fatal(err)
		}
		w.Cluster("dev").Change("apps", estate.Props{"count": 3})
		w.Cluster("prod-us").Change("apps", estate.Props{"count": 7})

		other := skip(s.open(t, w), 20*time.Minute).Press(":").Type("open-plan").Press("enter").SeesRow("rollout-", "Scale 3 pools in 3 clusters")
		other.Type("rollout").Press("enter").Sees("✗").Lacks("STATE").Type("-").Press("enter")
		other.SeesRow("dev", "✓ done").SeesRow("prod-eu", "○ waiting").SeesRow("▌", "prod-us", "▲ stale").Sees(`Count was "2" and is now "7"`).Press("y").Lacks("Confirm")
		other.Press("enter").Sees("2 → 3").Press("esc", "x")
		apply(other, "1 pool").Sees("2 of 3 pools done").SeesRow("prod-us", "left out")
		expect(t, w, "count", "3", "prod-eu")
		expect(t, w, "count", "7", "prod-us")
	})
}

func TestLongNamesStayApartAndLeaveRoomForTheChange(t *testing.T) {
	var clusters []estate.Cluster
	for _, name := range []string{"payments-platform-prod-eastus-01", "payments-platform-prod-eastus-02", "payments-platform-test-eastus-01"} {
		clusters = append(clusters, estate.Of("", estate.Pool("appsinternal", "D4s_v3", 2)).Named("rg", name))
	}
	story{clusters: clusters}.tell(t, func(_ *testing.T, op *uitest.Operator, _ *simtest.World) {
		op.Press("*", "r").Type("Dsv5").Press("enter").Sees("✓ Ready").Resize(80, 24)
		op.SeesRow("pro…eas…01", "appsinternal", "→ D4s_v5").Sees("pro…eas…02", "tes…eas…01").Sees("enter shows all")
	})
}

func TestThePickerNamesTheRegionThatLacksASize(t *testing.T) {
	far := shop("far", "")
	far.Region = "eastus"
	story{clusters: []estate.Cluster{shop("dev", ""), far}}.tell(t, func(t *testing.T, op *uitest.Operator, w *simtest.World) {
		w.Azure.Set(func(s *arm.Settings) { s.Restrictions = []arm.Restriction{{Size: "Standard_D8s_v5", Region: "eastus"}} })
		fill(t, op.Press("*", "r"), "VM size", "d8s_v5").SeesRow("D8s_v5", "not in eastus")
	})
}

func TestThePoolsOfARolloutAreRehearsedFromItsPlan(t *testing.T) {
	story{}.tell(t, func(t *testing.T, op *uitest.Operator, w *simtest.World) {
		op.Press("*", "s").Type("3").Press("enter").Sees("✓ Ready").Select("prod-eu")
		op.Press("r").Sees("REHEARSAL on a simulated copy of prod-eu", "(6 before, 7 after)").Press("esc")
		op.Select("dev").Press("enter", "r").Sees("REHEARSAL on a simulated copy of dev", "(5 before, 6 after)")
		w.AssertNoWrites()
	})
}
