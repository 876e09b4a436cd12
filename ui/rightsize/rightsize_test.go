package rightsize_test

import (
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"akspool/ops/wire"
	"akspool/sim"
	"akspool/sim/arm"
	"akspool/sim/estate"
	"akspool/sim/kubeapi/manifest"
	"akspool/sim/link"
	"akspool/sim/simtest"
	"akspool/test/wiretest"
	"akspool/ui"
	"akspool/ui/uitest"
)

// tell opens the screen on four nodes of eight cores, of which the pods request eight.
func tell(t *testing.T, settings sim.Settings, told func(*uitest.Operator, *simtest.World), tweaks ...func(*wire.Settings)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		web := manifest.Deployment("shop/web", 8, manifest.Requests("1", "2Gi"), manifest.Selects("workload", "apps"))
		w := simtest.Run(t, estate.Scenario(settings, estate.Of(web, estate.Pool("apps", "D8s_v5", 4, estate.Labelled("workload", "apps")))))
		told(uitest.Open(t, wiretest.Engine(t, w, tweaks...), ui.Options{Cluster: estate.Name}).Select("apps").Press("x"), w)
	})
}

func using(usage link.Usage) sim.Settings {
	return sim.Settings{Settings: arm.Settings{Usage: []link.Usage{usage}}}
}

func TestFromAnOversizedPoolToACheaperOne(t *testing.T) {
	tell(t, using(link.Usage{CPU: 0.1, PeakCPU: 0.4, History: 5 * 24 * time.Hour}), func(op *uitest.Operator, w *simtest.World) {
		op.Sees("Save $", "Start with shop/web").Golden("oversized").FitsAnySize()
		op.Press("y")
		if !strings.Contains(op.Clipboard, "rotate rg-main/aks-main apps --node-vm-size Standard_D4as_v5 --node-count 4") {
			t.Errorf("copied %q", op.Clipboard)
		}
		w.AssertNoWrites()
		op.Press("enter").Sees("Ready", "Standard_D4as_v5").Press("y").Type("apps").Press("enter").Sees("rotation complete")
		op.Press("esc").SeesRow("apps", "4 x D4as_v5").Sees("nothing cheaper to recommend")
		w.AssertNoHarm()
	})
}

func TestAPoolThatIsBusyByDayIsNotShrunk(t *testing.T) {
	tell(t, using(link.Usage{CPU: 0.1, PeakCPU: 3.5, PeakNodes: 1}), func(op *uitest.Operator, _ *simtest.World) {
		op.Sees("nothing cheaper to recommend", "bound by peak CPU").SeesRow("Nodes", "4", "5", "▇").Lacks("inflated", "enter plan").FitsAnySize()
		op.Wait(3 * time.Minute).Sees("read 3m ago").Press("ctrl+r").Sees("bound by peak CPU").Lacks("3m ago")
	})
}

func TestWhatIsMissingOfRealUseIsSaid(t *testing.T) {
	for says, settings := range map[string]sim.Settings{
		"no usage history of this pool yet": using(link.Usage{NoHistory: true}),
		"Monitoring Reader":                 {Settings: arm.Settings{NotActions: []string{"Microsoft.Insights/metrics/read"}}},
	} {
		tell(t, settings, func(op *uitest.Operator, _ *simtest.World) {
			op.Sees("Save $").SeesRow("CPU", "?", "no history").Lacks("inflated").FitsAnySize().Resize(200, 50).Sees(says)
		})
	}
	tell(t, using(link.Usage{NoMetricsServer: true}), func(op *uitest.Operator, _ *simtest.World) {
		op.Resize(160, 50).Sees("Save $", "has no metrics-server", "CPU use").SeesRow("CPU", "?")
	})
}

func TestASearchThatCouldNotBeMadeIsNotNothingCheaper(t *testing.T) {
	for says, settings := range map[string]sim.Settings{
		"the prices": {Faults: []sim.Fault{{API: sim.Prices, Status: http.StatusServiceUnavailable}}},
		"Kubernetes": {Settings: arm.Settings{Unreachable: []string{estate.Name}}},
	} {
		tell(t, settings, func(op *uitest.Operator, _ *simtest.World) {
			op.Sees(says, "could not be read").Lacks("nothing cheaper", "Save").FitsAnySize()
			if says == "the prices" {
				op.SeesRow("CPU", "25%", "▆")
			}
		})
	}
}

func TestTheRequestsShowWhileTheHistoryLoads(t *testing.T) {
	tell(t, sim.Settings{Faults: []sim.Fault{{Path: "/metrics", Delay: 10 * time.Second}}}, func(op *uitest.Operator, _ *simtest.World) {
		op.SeesRow("CPU", "25%", "…").Sees("Reading the usage history of apps", "a month").Lacks("enter plan", "no history").FitsAnySize().Sees("Save $")
	})
}

func TestTheSwitchesWidenTheSearch(t *testing.T) {
	tell(t, sim.Settings{}, func(op *uitest.Operator, _ *simtest.World) {
		op.Sees("Save $").Lacks("Standard_B", "ps_v").Press("b").Sees("✓burstable", "Standard_B")
		op.Press("b").Click("a arch").Sees("✓arch").SeesRow("▌", "ps_v").Lacks("Standard_B").Sees("Arm64")
		op.Press("a").SeesRow("▌", "D4as_v5").Press("down").Lacks("Rotate apps to 4 x Standard_D4as_v5")
		op.Press("down", "down", "down", "down", "down", "down", "down", "down").Sees("for a month of 730 hours")
	})
}

func TestAReadOnlyClusterShowsTheOptionsAndAppliesNone(t *testing.T) {
	tell(t, sim.Settings{}, func(op *uitest.Operator, w *simtest.World) {
		op.Sees("Save $").Press("enter").Sees("■ Read-only").Press("y").Lacks("Confirm")
		w.AssertNoWrites()
	}, func(s *wire.Settings) { s.Engine.ReadOnlyClusters = []string{"*"} })
}
