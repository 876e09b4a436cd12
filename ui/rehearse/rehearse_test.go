package rehearse_test

import (
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"akspool/ops/wire"
	"akspool/sim"
	"akspool/sim/estate"
	"akspool/sim/kubeapi/manifest"
	"akspool/sim/simtest"
	"akspool/test/wiretest"
	"akspool/ui"
	"akspool/ui/uitest"
)

// atThePlan has an operator look at the plan that rotates apps to another size.
func atThePlan(t *testing.T, objects string, readOnly bool, tell func(*testing.T, *uitest.Operator, *simtest.World)) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		w := simtest.New(t, estate.Of(objects, estate.Pool("apps", "D4s_v3", 3, estate.Zonal)))
		e := wiretest.Engine(t, w, func(s *wire.Settings) { s.Engine.ReadOnly = readOnly })
		op := uitest.Open(t, e, ui.Options{Cluster: estate.Name, Rehearsals: wiretest.Rehearsals})
		tell(t, op.Select("apps").Press("r").Type("D4s_v5").Press("enter", "ctrl+s").Sees("r rehearse", "to move"), w)
	})
}

var shop = manifest.Deployment("shop/web", 4) + manifest.MinAvailable("shop/web", 3) + manifest.Deployment("shop/admin", 1)

func TestARehearsalPlaysUnderItsBadgeAndOneKeyReturnsToTheRealPlan(t *testing.T) {
	atThePlan(t, shop, false, func(t *testing.T, op *uitest.Operator, w *simtest.World) {
		op.Press("r").Sees("REHEARSAL on a simulated copy of aks-main", "◐ running", "Drain apps", "appstmp · 3 nodes").SeesRow("akspool", "REHEARSAL").FitsAnySize()
		op.Press("y", "p", "b", "A").Sees("would be done in", "9 in the cluster at the peak").Lacks("running").FitsAnySize()
		op.Press("i").SeesRow("shop/web", "3 of 4").SeesRow("shop/admin", "0 of 1", "was down for").SeesRow("akspool", "REHEARSAL").Press("esc")
		op.Press("l").Sees("REHEARSAL on", "Delete temporary pool appstmp").Press("l", "end").Sees("adds no nodes")
		op.Press("o").Lacks("Rotate apps", "REHEARSAL").Press("esc")
		w.AssertNoWrites()

		op.Press("esc").Sees("✓ Ready", "y apply").Lacks("REHEARSAL").Press("y").Type("apps").Press("enter").Sees("✓ done")
		if size := w.Main().Pool("apps").Get("vmSize").Str; size != "Standard_D4s_v5" {
			t.Errorf("the real plan left the size %s", size)
		}
	})
}

func TestWhatIfOnAReadOnlyCluster(t *testing.T) {
	atThePlan(t, shop, true, func(t *testing.T, op *uitest.Operator, w *simtest.World) {
		op.Press("r", "enter").Sees("would be done in")
		op.Press("f", "down", "down", "enter").Sees("This cluster has no Spot pool")
		op.Press("home", "enter").Sees("◐ running", "What if: zone").Sees("The run would pause after", "Stops at", "was lost").Lacks("resume")
		op.Press("l", "end").Sees("Log").Lacks("resume", "Resume")
		w.AssertNoWrites()
	})
}

func TestARehearsalHasTheConsentsOfThePlanOnScreen(t *testing.T) {
	atThePlan(t, manifest.Pod("shop/debug"), false, func(t *testing.T, op *uitest.Operator, w *simtest.World) {
		op.Press("r").Sees("The change would be refused.", "shop/debug").FitsAnySize()
		op.Press("esc", "A").Sees("✓ Ready").Press("r", "enter").Sees("Lost for want of a controller: shop/debug")
		w.AssertNoWrites()
	})
}

func TestLeavingARehearsalEndsItAndAFailedReadCanBeRepeated(t *testing.T) {
	atThePlan(t, shop, false, func(t *testing.T, op *uitest.Operator, w *simtest.World) {
		lift := w.Inject(sim.Fault{Path: "/agentPools", Status: http.StatusForbidden, Message: "no pools for you"})
		op.Press("r").Sees("REHEARSAL on", "No pools for you")
		lift()
		op.Press("ctrl+r").Sees("◐ running").Press("esc").Wait(time.Minute).Sees("✓ Ready").Lacks("REHEARSAL") // synctest fails a test that leaves the copy running
	})
}
