package rollout_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"akspool/ops/wire"
	"akspool/sim"
	"akspool/sim/estate"
	"akspool/sim/kubeapi/manifest"
	"akspool/sim/simtest"
	"akspool/ui/uitest"
)

func TestTheBoardFollowsARolloutThroughItsSoakAndItsApproval(t *testing.T) {
	story{saves: true}.tell(t, func(t *testing.T, op *uitest.Operator, w *simtest.World) {
		fill(t, fill(t, op.Press("*", "s").Type("3"), "Waves", "dev"), "Wave soak", "1m")
		apply(fill(t, op, "Next wave", "w").Press("enter"), "3 pools").SeesRow("dev", "running", "Scale apps").FitsAnySize()
		op.Press("enter").Sees("› progress", "Scale apps").Press("esc").Sees("Waiting for the soak before wave 2", "left")
		op.Press("esc").Sees("rollout 33%").Lacks("Scale apps: done").Sees("approval needed", "wave 2 waits for approval")
		op.Press("q").Sees("Quit with 1 operation running?", "Nothing new starts").Press("S").Sees("Saved ", ".json").Press("n").Wait(time.Minute)
		expect(t, w, "count", "2", "prod-eu", "prod-us")

		op.Press("o", "enter").Sees("Wave 2 waits for approval").Click("y approve").Sees("Only a key").Press("y").Sees("prod-eu/apps, prod-us/apps").Press("enter")
		op.Sees("2 running").Press("esc", "esc").Sees("3 clusters: done").Press("ctrl+g").Sees("3 of 3 pools done").Press("s").Sees("Saved ")
		expect(t, w, "count", "3", "dev", "prod-eu", "prod-us")
		reports, _ := filepath.Glob("rollout-report-*.md")
		if report, err := os.ReadFile(strings.Join(reports, "")); err != nil || !strings.Contains(string(report), "prod-us") {
			t.Errorf("the report is %q (%v)", report, err)
		}
	})
}

func TestAFailureShowsItsCauseAndTheRolloutGoesOn(t *testing.T) {
	story{}.tell(t, func(t *testing.T, op *uitest.Operator, w *simtest.World) {
		lift := w.Inject(sim.Fault{Method: http.MethodPut, Path: "prod-eu/agentPools", Status: http.StatusBadRequest, Code: "BadRequest", Message: "No capacity today."})
		apply(fill(t, op.Press("*", "s").Type("3"), "Waves", "dev prod-eu").Press("enter"), "3 pools")
		op.SeesRow("dev", "running").Wait(21 * time.Second).Golden("board")
		op.SeesRow("▌", "prod-eu", "✗ failed").Sees("No capacity today", "R go on").Lacks("--").Press("d").Sees("Press R to go on").Press("esc")
		expect(t, w, "count", "2", "prod-us")
		lift()
		apply(op.Press("R"), "2 pools").Sees("3 of 3 pools done")
		expect(t, w, "count", "3", "dev", "prod-eu", "prod-us")
	})
}

func TestAPausedRolloutGoesOn(t *testing.T) {
	story{}.tell(t, func(t *testing.T, op *uitest.Operator, w *simtest.World) {
		apply(fill(t, op.Press("*", "r").Type("Dsv5"), "Waves", "dev").Press("enter"), "3 pools").Sees("Waiting for").Press("p").Sees("Paused on request")
		apply(op.Press("R").SeesRow("dev", "paused").SeesRow("prod-eu", "waiting"), "3 pools")
		skip(op.Sees("running"), 40*time.Minute).Sees("3 of 3 pools done")
		expect(t, w, "vmSize", "Standard_D4s_v5", "dev", "prod-eu", "prod-us")
		w.AssertNoHarm()
	})
}

func TestAnUnhealthyWorkloadStopsTheRolloutUntilItIsAccepted(t *testing.T) {
	story{}.tell(t, func(t *testing.T, op *uitest.Operator, w *simtest.World) {
		apply(fill(t, op.Press("*", "s").Type("3"), "Waves", "dev").Press("enter"), "3 pools").SeesRow("dev", "running")
		w.Cluster("dev").Apply(manifest.Deployment("shop/cart", 2, onApps, manifest.CrashesOn("workload=apps")))
		op.Sees("shop/cart in dev has 0 of 2 pods ready", "■ paused").SeesRow("▌", "dev", "▲ unhealthy").Lacks("--").Golden("board-unhealthy")
		expect(t, w, "count", "2", "prod-eu")
		apply(op.Press("a").Sees("the consent health-gate=shop/cart"), "2 pools").Sees("3 of 3 pools done")
	})
}

func TestTheBoardOpensTheProgressOfSomeoneElsesRun(t *testing.T) {
	s := story{clusters: []estate.Cluster{shop("dev", "")}, saves: true}
	s.tell(t, func(t *testing.T, op *uitest.Operator, w *simtest.World) {
		apply(op.Press("*", "r").Type("Dsv5").Press("enter").Sees("✓ Ready").Press("S"), "1 pool").Sees("Create temporary pool").Wait(10 * time.Second)
		other := s.open(t, w).Sees("1 cluster").Press("ctrl+o").Sees("rollout-").Press("enter").SeesRow("dev", "running")
		apply(other, "1 pool").Sees("Waiting for somebody else's work on dev/apps").Press("enter").Sees("progress of apps", "following")
		skip(other.Press("esc"), 30*time.Minute).Sees("1 of 1 pool done")
	})
}

func TestAHundredPoolsScrollAndEndWithOneToast(t *testing.T) {
	var clusters []estate.Cluster
	for c := range 10 {
		var pools []estate.Props
		for p := range 10 {
			pools = append(pools, estate.Pool(fmt.Sprint("apps", p), "D2s_v3", 0))
		}
		clusters = append(clusters, estate.Of("", pools...).Named("rg", fmt.Sprint("shop", c)))
	}
	story{clusters: clusters}.tell(t, func(t *testing.T, op *uitest.Operator, _ *simtest.World) {
		op.Press("*", "e").Type("tier=web").Press("enter").Sees("✓ Ready").Press("end").SeesRow("▌", "shop9", "apps9")
		apply(op, "100 pools").Sees("running").Press("end").SeesRow("▌", "shop9", "apps9").Press("esc")
		skip(op, time.Minute).Wait(time.Second).Sees("rollout ").Lacks(": done")
		if frame := skip(op, 30*time.Minute).Sees(": done. Press o").Frame(); !strings.Contains(frame, "Update 100 pools in 10 clusters: done") {
			t.Errorf("the first toast is not the rollout's:\n%s", frame)
		}
	})
}

func TestAnUnsavedRolloutGoesOnFromItsKeptPlan(t *testing.T) {
	state := t.TempDir()
	s := story{wiring: func(s *wire.Settings) { s.Engine.StateDir = state }}
	s.tell(t, func(t *testing.T, op *uitest.Operator, w *simtest.World) {
		plan := func(op *uitest.Operator) *uitest.Operator {
			return fill(t, fill(t, op.Press("*", "s").Type("3"), "Waves", "dev"), "Next wave", "w").Press("enter").Sees("✓ Ready")
		}
		apply(plan(op).Lacks("begun before"), "3 pools").Sees("Wave 2 waits for approval").Press("p").Sees("Paused on request")

		later := plan(s.open(t, w).Sees("prod-us").Press("p", "/").Type("apps").Press("enter").Sees("3 of")).Sees("begun before")
		later.Press("ctrl+o").SeesRow("unfinished rollout", "Scale 3 pools").Golden("files").Press("enter").SeesRow("dev", "done").Golden("saved")
		apply(later, "2 pools").Sees("Wave 2 waits for approval").Press("y", "enter").Sees("3 of 3 pools done").Press("esc").Sees("all pools").Lacks("rollout plan", "marked")
		later.Press("ctrl+o").Sees("no saved plan")
		expect(t, w, "count", "3", "dev", "prod-eu", "prod-us")
	})
}
