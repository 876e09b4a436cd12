package ui_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"akspool/sim"
	"akspool/sim/demo"
	"akspool/sim/estate"
	"akspool/sim/kubeapi/manifest"
	"akspool/sim/simtest"
	"akspool/ui"
	"akspool/ui/uitest"
)

// troubled has its failing cluster last by name, and that cluster's failing pool last too.
func troubled() story {
	web := estate.Pool("web", "D4s_v5", 2, estate.Labelled("tier", "web"))
	return story{clusters: []estate.Cluster{
		estate.Of("").Named("rg", "calm"),
		estate.Of(manifest.NodeCondition("web/0", "DiskPressure", "True", "KubeletHasDiskPressure", "kubelet has disk pressure"), web).Named("rg", "dusty"),
		estate.Of(manifest.Deployment("shop/web", 3, manifest.Selects("tier", "web"), manifest.Requests("3", "1Gi")), web).Named("rg", "full"),
	}}
}

func TestTroubleShowsWithoutLookingForIt(t *testing.T) {
	troubled().run(t, func(t *testing.T, _ *simtest.World, op *uitest.Operator) {
		op.SeesRow("▌ full", "✗ Failing", "web: cannot grow, 1 Pending").SeesRow("dusty", "▲ Degraded", "DiskPressure").SeesRow("calm", "● Healthy")
		if frame := op.Sees("1 failing", "1 degraded").Frame(); strings.Index(frame, "dusty") > strings.Index(frame, "calm") {
			t.Errorf("a healthy cluster comes first:\n%s", frame)
		}
		op.Press("enter").SeesRow("▌ web", "Failing").Select("system").Press("w")
		op.Sees("trouble elsewhere", "Pool web does not grow").Press("w").Sees("root cause", "Scale web to 3")
	})
}

func TestTheSelectionStaysWhereTheOperatorPutIt(t *testing.T) {
	s := troubled()
	s.clusters = s.clusters[:2]
	s.run(t, func(_ *testing.T, w *simtest.World, op *uitest.Operator) {
		op.SeesRow("▌ dusty", "Degraded").Press("down", "up")
		w.Cluster("calm").Apply(manifest.Pod("shop/odd", manifest.Selects("tier", "none")))
		op.SeesRow("calm", "Failing").SeesRow("▌ dusty")
	})
}

func TestTheListOfAllPoolsFollowsTheirHealth(t *testing.T) {
	troubled().run(t, func(_ *testing.T, w *simtest.World, op *uitest.Operator) {
		op.Sees("1 failing").Press("p").SeesRow("calm", "system", "Healthy")
		w.Cluster("calm").Apply(manifest.NodeCondition("system/0", "DiskPressure", "True", "KubeletHasDiskPressure", "kubelet has disk pressure"))
		op.SeesRow("calm", "system", "Degraded").SeesRow("full", "web", "Failing")
	})
}

func TestEachFixInTheFleetIsOneKeyAway(t *testing.T) {
	troubled().run(t, func(_ *testing.T, w *simtest.World, op *uitest.Operator) {
		op.Sees("3 clusters").Press("W").Sees("in 3 clusters").SeesRow("▌", "Failing", "full", "web").SeesRow("Degraded", "dusty").Lacks("calm")
		op.Golden("trouble").FitsAnySize().Press("enter").Sees("Scale").Wait(time.Second)
		w.AssertNoWrites()
		op.Press("y").Sees("✓ done").Press("esc").SeesRow("▌", "dusty").Lacks("Failing")
	})
}

func TestWhatCannotBeReadIsNeverHealthy(t *testing.T) {
	s := troubled()
	s.before = func(w *simtest.World) { w.Inject(sim.Fault{API: sim.Kube, Status: http.StatusForbidden}) }
	s.run(t, func(_ *testing.T, _ *simtest.World, op *uitest.Operator) {
		op.Sees("3 unknown").SeesRow("calm", "Unknown", "no right to read Kubernetes").Lacks("Healthy")
		op.Press("p").Sees("5 pools").Lacks("Healthy").Press("W").Sees("3 unknown").Lacks("No cause")
	})
}

func TestTheDemoStatesItsIncidentAndSelectsItsCluster(t *testing.T) {
	incident := ui.Scenario{Name: "quota", Summary: "The quota is exhausted", Cluster: demo.MainCluster}
	story{incident: "quota", Options: ui.Options{Scenario: "Quota", Scenarios: []ui.Scenario{incident}}}.run(t, func(_ *testing.T, _ *simtest.World, op *uitest.Operator) {
		op.Sees("Incident in shop-prod-weu: The quota is exhausted").SeesRow("▌", demo.MainCluster, "Failing").Press("enter").SeesRow("▌ apps", "cannot grow")
	})
}

func TestAFilterWithATypoSaysSo(t *testing.T) {
	inMain().run(t, func(_ *testing.T, _ *simtest.World, op *uitest.Operator) {
		op.Sees("5 pools").Press("/").Type("state:faild").Sees("Did you mean failed?")
	})
}
