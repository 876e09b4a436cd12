package progress_test

import (
	"regexp"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"akspool/sim"
	"akspool/sim/arm"
	"akspool/sim/estate"
	"akspool/sim/kubeapi/manifest"
	"akspool/sim/simtest"
	"akspool/test/wiretest"
	"akspool/ui"
	"akspool/ui/uitest"
)

const (
	ready = "✓ Ready"
	done  = "✓ done"
)

// tell starts a story at the pool apps, whose three nodes run nine pods.
func tell(t *testing.T, objects string, story func(*testing.T, *uitest.Operator, *simtest.World)) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		pool := estate.Pool("apps", "D4s_v5", 3, estate.Props{"orchestratorVersion": "1.32.7"})
		world := simtest.New(t, estate.Of(manifest.Deployment("shop/web", 9, manifest.Requests("500m", "1Gi"))+objects, pool))
		story(t, uitest.Open(t, wiretest.Engine(t, world), ui.Options{Cluster: estate.Name}).Select("apps"), world)
	})
}

func rotate(op *uitest.Operator) *uitest.Operator {
	op.Press("r").Type("d8s_v5").SeesRow("▌", "Standard_D8s_v5").Press("enter", "enter")
	return apply(op)
}

func apply(op *uitest.Operator) *uitest.Operator {
	if op.Sees(ready).Press("y"); strings.Contains(op.Frame(), "to confirm") {
		op.Type("apps").Press("enter")
	}
	return op
}

func assertPools(t *testing.T, world *simtest.World, apps, appstmp string) {
	t.Helper()
	for pool, want := range map[string]string{"apps": apps, "appstmp": appstmp} {
		if got := world.Main().Pool(pool).Get("vmSize").String(); got != want {
			t.Errorf("the size of %s is %q, want %q", pool, got, want)
		}
	}
	world.AssertNoHarm()
}

func TestARotationShowsPodsMovingAndItsPointOfNoReturn(t *testing.T) {
	tell(t, "", func(t *testing.T, op *uitest.Operator, world *simtest.World) {
		rotate(op).Sees("1 of 3 nodes drained", "draining").Wait(2500*time.Millisecond).Sees("rollback is possible", "Waiting for", "▶")
		op.Golden("rotating").FitsAnySize()
		op.Sees("past the point of no return").Press("b").Sees("nothing to roll back to")
		op.Press("l").Lacks("Steps").Press("home").Sees("Create").Press("l").Sees(done, "rotation complete").Lacks("u undo").FitsAnySize()
		assertPools(t, world, "Standard_D8s_v5", "")
		if op.Press("c"); !strings.Contains(op.Clipboard, "rotation complete") {
			t.Errorf("the copied log is %q", op.Clipboard)
		}
	})
}

func TestPauseAndResume(t *testing.T) {
	tell(t, "", func(t *testing.T, op *uitest.Operator, world *simtest.World) {
		rotate(op).Sees("1 of 3 nodes drained").Wait(2500 * time.Millisecond)
		reached := regexp.MustCompile(`\d+%`).FindString(op.Frame())
		op.Press("p").Sees("■ paused", " "+reached, "Resume", "Roll back", "Keep appstmp")
		op.Wait(time.Minute).Lacks("▶", "▫").Golden("paused").FitsAnySize()
		world.ForgetRequests()
		op.Wait(time.Hour)
		world.AssertNoWrites()
		apply(op.Press("R")).Sees(done, "rotation complete").Press("esc").Lacks("paused")
		assertPools(t, world, "Standard_D8s_v5", "")
	})
}

func TestOneKeyTurnsARunningRotationBack(t *testing.T) {
	tell(t, "", func(t *testing.T, op *uitest.Operator, world *simtest.World) {
		rotate(op).Sees("1 of 3 nodes drained").Press("b").Sees("Roll back the rotation of apps")
		apply(op).Sees(done, "rolled back")
		assertPools(t, world, "Standard_D4s_v5", "")
	})
}

func TestKeepingTheTemporaryPool(t *testing.T) {
	tell(t, "", func(t *testing.T, op *uitest.Operator, world *simtest.World) {
		rotate(op).Sees("1 of 3 nodes drained").Press("p").Sees("■ paused").Press("down", "down", "enter")
		apply(op).Sees(done)
		assertPools(t, world, "", "Standard_D8s_v5")
	})
}

func TestABudgetThatBlocksIsNamedWithTheTimeWaited(t *testing.T) {
	tell(t, "", func(t *testing.T, op *uitest.Operator, world *simtest.World) {
		rotate(op).Sees("rollback is possible")
		world.Main().Apply(manifest.MinAvailable("shop/web", 9))
		op.SeesRow("Waiting for", "budget", "shop/web").Sees("waited 12m").Sees("■ paused", "waited 30m")
		assertPools(t, world, "Standard_D4s_v5", "Standard_D8s_v5")
	})
}

func TestAFailedScaleOffersWaysOn(t *testing.T) {
	tell(t, "", func(t *testing.T, op *uitest.Operator, world *simtest.World) {
		world.Azure.Set(func(s *arm.Settings) { s.Capacity = []arm.Capacity{{Size: "Standard_D4s_v5"}} })
		apply(op.Press("s").Type("6").Press("enter")).Sees("✗ failed", "AllocationFailed", "Settle", "Try again").Lacks("Add a pool").FitsAnySize()
		apply(op.Press("home", "enter")).Sees(done, "Succeeded")
	})
}

func TestAnErrorsControlSequencesStayText(t *testing.T) {
	tell(t, "", func(t *testing.T, op *uitest.Operator, world *simtest.World) {
		world.Inject(sim.Fault{Method: "PUT", Status: 400, Code: "BadRequest", Message: "no \x1b]0;owned\a\x1b[2J"})
		apply(op.Press("s").Type("4").Press("enter")).Sees("✗ failed", "owned").Press("c")
		if text := op.Model.View().Content + op.Clipboard; strings.Contains(text, "\x1b]") || strings.Contains(text, "\x1b[2J") {
			t.Errorf("a control sequence got through: %q", text)
		}
	})
}

func TestAnUpgradeGoesNodeByNode(t *testing.T) {
	tell(t, "", func(t *testing.T, op *uitest.Operator, _ *simtest.World) {
		apply(op.Press("U").Sees("○ 1.33.5").Type("1.33.5").Press("enter")).Sees("1 of 3 nodes upgraded", "to do").Wait(2500 * time.Millisecond)
		op.SeesRow("vmss", "upgraded").Golden("upgrading").FitsAnySize().Sees(done).Lacks("to do")
	})
}

func TestRunsGoOnWhileTheOperatorBrowses(t *testing.T) {
	tell(t, "", func(t *testing.T, op *uitest.Operator, _ *simtest.World) {
		op.Press("o").Sees("Nothing has run yet").Press("esc")
		rotate(op).Sees("◐ running").Press("esc")
		apply(op.Select("system").Press("s").Type("4").Press("enter")).Sees("◐ running").Press("esc", "o")
		op.SeesRow("Scale system", done).SeesRow("Rotate apps", "running").Wait(2500 * time.Millisecond).Golden("list").FitsAnySize()
		op.Press("down", "enter").Sees("rotation complete").Press("esc").SeesRow("Rotate apps", done)
	})
}

func TestAnEvictionTakesOneLineOfTheLogUntilItIsWantedInFull(t *testing.T) {
	tell(t, "", func(_ *testing.T, op *uitest.Operator, _ *simtest.World) {
		rotate(op).Resize(160, 50).SeesRow("evicted pod shop/web-", "from vmss000000").Lacks("done in")
		op.Press("l").SeesRow("evicted pod shop/web-", "from aks-apps-").Sees("done in")
	})
}

func TestAWorkloadThatTurnsUpLaterPausesTheRunUntilItHasConsent(t *testing.T) {
	tell(t, "", func(t *testing.T, op *uitest.Operator, world *simtest.World) {
		rotate(op).Sees("rollback is possible")
		world.Main().Apply(manifest.Deployment("ledger", 1, manifest.EmptyDir(), manifest.Selects("kubernetes.azure.com/mode", "user")))
		op.Sees("■ paused").SeesRow("Resume", "local-data=default/ledger").Golden("consent").FitsAnySize()
		op.Press("R").Sees("Blocked", "[ ] Accept local-data for default/ledger").Press("esc", "a").Sees("[x] Accept local-data for default/ledger")
		apply(op).Sees(done).SeesRow("default/ledger", "lost data")
	})
}

func TestAPausedScaleInGoesOnWithOneKey(t *testing.T) {
	tell(t, "", func(t *testing.T, op *uitest.Operator, world *simtest.World) {
		apply(op.Press("s").Type("2").Press("enter")).Sees("draining").Press("p").Sees("■ paused", "R resume").Lacks("a accept")
		if top, _, _ := strings.Cut(op.Frame(), "▸ Continue"); strings.Contains(top, "akspool scale") {
			t.Errorf("the outcome has a command for the shell:\n%s", op.Frame())
		}
		apply(op.Press("R")).Sees(done)
		if count := world.Main().Pool("apps").Get("count").Int(); count != 2 {
			t.Errorf("apps has %d nodes, want 2", count)
		}
		world.AssertNoHarm()
	})
}

func TestAHeldRotationIsRolledBackWithOneKey(t *testing.T) {
	tell(t, "", func(t *testing.T, op *uitest.Operator, world *simtest.World) {
		op.Press("r").Type("d8s_v5").SeesRow("▌", "Standard_D8s_v5").Press("enter").Click("Once empty").Press("right", "enter")
		apply(op).Sees("■ paused", "R resume", "b roll back").Golden("held")
		apply(op.Press("b")).Sees(done, "rolled back")
		assertPools(t, world, "Standard_D4s_v5", "")
	})
}

func TestARunThatDidUnplannedHarmIsNeverPlainlyDone(t *testing.T) {
	tell(t, "", func(t *testing.T, op *uitest.Operator, world *simtest.World) {
		rotate(op).Sees("rollback is possible")
		world.Main().Apply(manifest.Deployment("late", 1, manifest.Selects("kubernetes.azure.com/mode", "user")))
		// No golden file: the log lists parallel evictions of two workloads, in any order.
		op.Sees("▲ worse than planned", "rotation complete").SeesRow("default/late", "▲ was down").Lacks(done).FitsAnySize()
		op.Press("i").SeesRow("shop/web", "had fewer pods").Press("esc", "esc", "o").SeesRow("Rotate apps", "worse than planned")
	})
}
