package audit_test

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"akspool/config"
	"akspool/ops/audit"
	"akspool/ops/wire"
	"akspool/sim"
	"akspool/sim/demo"
	"akspool/sim/estate"
	"akspool/sim/kubeapi/manifest"
	"akspool/sim/simtest"
	"akspool/test/wiretest"
	"akspool/ui"
	"akspool/ui/uitest"
)

func lonely(name string) estate.Cluster {
	return estate.WellKept("", estate.Pool("system", "D4s_v5", 1, estate.System)).Named("rg", name)
}

var fleet = []estate.Cluster{estate.WellKept("").Named("rg", "kept"), lonely("lonely"), lonely("other")}

func start(t *testing.T, w *simtest.World, tweaks ...func(*wire.Settings)) *uitest.Operator {
	return uitest.Open(t, wiretest.Engine(t, w, tweaks...), ui.Options{}).Sees("CLUSTER")
}

func tell(t *testing.T, clusters []estate.Cluster, story func(*testing.T, *simtest.World)) {
	synctest.Test(t, func(t *testing.T) { story(t, simtest.Run(t, estate.Scenario(sim.Settings{}, clusters...))) })
}

func TestAFixIsOneKeyAwayAndItsFindingThenDisappears(t *testing.T) {
	tell(t, fleet, func(t *testing.T, w *simtest.World) {
		op := start(t, w).Press("!").Sees("2 high", "in 3 clusters").SeesRow("▌", "high", "lonely", "system").Sees("Fix", "Source").Lacks("kept")
		if op.FitsAnySize().Press("c"); !strings.HasPrefix(op.Clipboard, "akspool scale rg/lonely system") {
			t.Errorf("copied %q", op.Clipboard)
		}
		op.Press("enter").Sees("Ready")
		w.AssertNoWrites()
		op.Press("y").Sees("✓ done").Press("esc").Sees("1 high", "in 3 clusters").SeesRow("▌", "other").Lacks("lonely")
	})
}

func TestAFixThatEndsAfterTheOperatorHasReturnedIsNoticed(t *testing.T) {
	tell(t, fleet, func(t *testing.T, w *simtest.World) {
		op := start(t, w).Resize(160, 50).Press("!").Sees("2 high").Press("enter").Sees("Ready").Press("y").Wait(5 * time.Second)
		op.Press("esc").SeesRow("lonely", "◐ Scale").Sees("1 high").SeesRow("▌", "other")
	})
}

func TestTheKeyAuditsTheOpenClusterAndCanWidenThat(t *testing.T) {
	tell(t, fleet, func(t *testing.T, w *simtest.World) {
		op := start(t, w).Select("kept").Press("enter", "!").Sees("No finding in cluster rg/kept.", "looked at 1 cluster", "last checked")
		op.FitsAnySize().Press("!").Sees("2 high").Press("/").Type("oth").Press("enter").Sees("1 of 2").Lacks("lonely")
		op.Press("d").Sees("rg/other, pool system", "Source", "last checked").FitsAnySize()
		start(t, w).Press(":").Type("audit").Press("enter").Sees("2 high")
	})
}

func TestFindingsShowWhileKubernetesIsSlowAndItsFailureIsListed(t *testing.T) {
	tell(t, fleet, func(t *testing.T, w *simtest.World) {
		w.Inject(sim.Fault{API: sim.Kube, Delay: 3 * time.Second, Status: http.StatusForbidden})
		op := start(t, w).Press("!").Sees("2 high", "looked at 0 of 3 clusters").Press("y").Sees("The audit has not finished.")
		op.Sees("3 unknown", "in 3 clusters").Press("esc").Select("kept").Press("enter", "!").SeesRow("? unknown", "could not read Kubernetes").Lacks("No finding")
	})
}

func TestAReadOnlyClusterRefusesItsFix(t *testing.T) {
	tell(t, fleet, func(t *testing.T, w *simtest.World) {
		op := start(t, w, func(s *wire.Settings) { s.Engine.ReadOnlyClusters = []string{"lonely"} }).Press("!").Sees("2 high")
		op.Press("enter").Sees("■ Read-only").Press("y", "esc", "down", "enter").Sees("Ready")
		w.AssertNoWrites()
	})
}

func TestTheCopiedLinesSilenceThatFindingAloneOnceTheyHaveAReason(t *testing.T) {
	tell(t, fleet, func(t *testing.T, w *simtest.World) {
		lines, path := start(t, w).Press("!").Sees("2 high").Press("x").Clipboard, filepath.Join(t.TempDir(), "config.yaml")
		load := func(content string) ([]audit.Silence, error) {
			if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
				t.Fatal(err)
			}
			cfg, err := config.Load(config.Sources{Getenv: func(string) string { return "" }, Flags: map[string][]string{"config": {path}}, CheckKeys: ui.CheckKeys})
			return cfg.Silences, err
		}
		if _, err := load(lines); err == nil {
			t.Errorf("these need no reason:\n%s", lines)
		}
		silences, err := load(strings.Replace(lines, `""`, "It is a toy.", 1))
		if err != nil {
			t.Fatal(err)
		}
		op := start(t, w, func(s *wire.Settings) { s.Engine.Silences = silences }).Press("!").Sees("1 high", "1 silenced", "in 3 clusters").Lacks("lonely")
		op.Press("s").SeesRow("▌", "silenced", "lonely").Sees("It is a toy.").Press("s").Lacks("lonely")
		op.Press("esc").Select("lonely").Press("enter", "!").Sees("No finding", "Press s to see")
	})
}

func TestTheReportIsCopiedAndSaved(t *testing.T) {
	t.Chdir(t.TempDir())
	tell(t, fleet, func(t *testing.T, w *simtest.World) {
		op := start(t, w).Press("!").Sees("in 3 clusters").Press("y", "enter").Sees("Copied the report as Markdown")
		if !strings.HasPrefix(op.Clipboard, "# Audit of 3 clusters") {
			t.Errorf("copied %q", op.Clipboard)
		}
		op.Press("S", "c").Sees("Saved")
		saved, _ := filepath.Glob("audit-all-*.csv")
		if content, err := os.ReadFile(strings.Join(saved, "")); err != nil || strings.Count(string(content), "\nhigh,system-one-node,") != 2 {
			t.Errorf("saved %q: %q, %v", saved, content, err)
		}
	})
}

func TestAnotherFixIsChosenWithTabAndACommandFromAMenu(t *testing.T) {
	stuck := manifest.Deployment("shop/ledger", 1, manifest.Selects("tier", "web")) + manifest.MinAvailable("shop/ledger", 1)
	cluster := estate.WellKept(stuck, estate.Pool("web", "D4s_v5", 3, estate.Labelled("tier", "web")), estate.Pool("idle", "D4s_v5", 3))
	tell(t, []estate.Cluster{cluster}, func(t *testing.T, w *simtest.World) {
		op := start(t, w).Press("!").Sees("in 1 cluster").SeesRow("▌", "no eviction: shop/ledger").FitsAnySize().Press("c").Sees("Copy a command")
		if op.Press("down", "enter"); !strings.HasPrefix(op.Clipboard, "kubectl ") || !strings.HasSuffix(op.Clipboard, "--replicas 2") {
			t.Errorf("copied %q", op.Clipboard)
		}
		op.Select("idle").SeesRow("▌ → Scale idle").Press("tab", "tab", "tab").SeesRow("▌ → Scale idle").Press("tab", "tab").SeesRow("▌ → Delete idle")
		op.Resize(60, 16).SeesRow("▌ → Delete idle").Resize(80, 24).Press("enter").Sees("Delete", "Ready")
		w.AssertNoWrites()
	})
}

func TestTheDemoHasVariedFindingsAndWellKeptClusters(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(time.Until(time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)))
		scenario, err := demo.Load("")
		if err != nil {
			t.Fatal(err)
		}
		op := start(t, simtest.Run(t, scenario)).Resize(160, 50).Press("!").Sees("in 10 clusters", "2 high", "3 medium", "1 unknown")
		op.Sees("kubernetes-support", "system-one-node", "node-image", "autoscaler-quota", "blocking-budget", "os-retirement", "size-retirement", "empty-pool", "one-zone")
		op.Lacks("events-prod", "shop-prod-eus").Resize(80, 24).Sees("`az aks upgrade …`", "Deadline  2025-03-31, 641 days ago")
	})
}
