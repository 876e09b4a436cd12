package change_test

import (
	"strings"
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

func TestALongPlanInATinyTerminal(t *testing.T) {
	pool := estate.Pool("applications", "NC24ads_A100_v4", 12)
	settings := sim.Settings{Settings: arm.Settings{Quotas: []arm.Quota{{Limit: 2000}, {Name: arm.RegionalQuota, Limit: 2000}}}}
	story{pool: pool, settings: settings, objects: manifest.Pod("debug")}.tell(t, func(t *testing.T, op *uitest.Operator, world *simtest.World) {
		var labels []string
		for letter := 'a'; letter <= 'z'; letter++ {
			labels = append(labels, "example.com/"+string(letter)+"=yes")
		}
		goTo(t, op.Resize(160, 50).Press("r"), "More settings").Press("enter")
		goTo(t, op, "Labels").Paste(strings.Join(labels, ",")).Press("enter").Sees("Blocked").Press("tab", "enter").Sees(ready)

		always := []string{"rg-main", "aks-main", "applications", "2 warnings", "y apply", "esc back"}
		op.Resize(80, 24).Press("home").Sees(always...).Sees("Changes").Lacks("The way back")
		op.Press("end").Sees(always...).Sees("The way back").Lacks("Changes")
		scrolled := op.Frame()

		op.Resize(20, 5).Sees("too small").Press("y").Type("applications").Press("enter")
		if op.Resize(80, 24).Frame() != scrolled {
			t.Errorf("the plan is not as it was left:\n%s", op.Frame())
		}
		op.Wait(time.Minute).FitsAnySize()
		world.AssertNoWrites()
	})
}

func TestChecksFillInAndHoldThePlanBack(t *testing.T) {
	slow := sim.Settings{Faults: []sim.Fault{{Path: "/usages", Delay: 5 * time.Second}}}
	story{settings: slow}.tell(t, func(t *testing.T, op *uitest.Operator, world *simtest.World) {
		op.Press("s").Type("5").Press("enter").SeesRow("checking", "quota").Sees("3 → 5").Press("y").Sees("The checks have not finished")
		op.Sees(ready, "checks passed").Lacks("quota").Press("p").SeesRow("quota:", "vCPUs").Press("p").Lacks("quota").Wait(time.Minute)
		world.AssertNoWrites()
	})
}

func TestAStalePlanIsShownAnewAndAsksAgain(t *testing.T) {
	story{}.tell(t, func(t *testing.T, op *uitest.Operator, world *simtest.World) {
		op.Press("s").Type("6").Press("enter").Sees(ready, "3 → 6")
		world.Main().Change("apps", estate.Props{"count": 4})
		op.Wait(10*time.Minute).Press("y").Sees("This is the new plan", "4 → 6").Golden("plan-stale")
		op.Wait(time.Minute)
		world.AssertNoWrites()
		op.Press("y").Sees(done)
		expect(t, world, "apps", "count", "6")
	})
}

func TestTakingTheOfferOfASurgeThatFitsTheQuota(t *testing.T) {
	tight := sim.Settings{Settings: arm.Settings{Quotas: []arm.Quota{{Name: "Standard_D4s_v5", Limit: 28}}}}
	story{settings: tight}.tell(t, func(t *testing.T, op *uitest.Operator, world *simtest.World) {
		op.Press("r", "ctrl+s").Sees("Blocked", "quota").Press("tab", "enter").Sees(ready)
		op.Press("esc").Sees("Blocked").Press("enter").Sees(ready)
		op.Press("y").Type("apps").Press("enter").Sees(done).Press("esc").Lacks("Blocked", "Rotate apps in")
		world.AssertNoHarm()
	})
}

func TestThePlanAsCommandsAndAsTerraform(t *testing.T) {
	story{}.tell(t, func(t *testing.T, op *uitest.Operator, world *simtest.World) {
		op.Press("s").Type("5").Press("enter").Sees(ready).Press("c").Sees("az aks nodepool scale").Golden("export").FitsAnySize()
		if op.Press("c"); !strings.Contains(op.Clipboard, "--node-count 5") {
			t.Errorf("the clipboard holds %q", op.Clipboard)
		}
		if op.Press("esc", "t").Sees("azurerm_kubernetes_cluster_node_pool").Press("c"); !strings.Contains(op.Clipboard, "node_count = 5") {
			t.Errorf("the clipboard holds %q", op.Clipboard)
		}
		world.AssertNoWrites()
	})
}

func TestAProtectedClusterWantsItsNameForEveryWrite(t *testing.T) {
	protect := func(s *wire.Settings) { s.Engine.ProtectedClusters = []string{"aks-*"} }
	story{wiring: protect}.tell(t, func(t *testing.T, op *uitest.Operator, world *simtest.World) {
		op.Press("s").Type("4").Press("enter").Sees(ready).Press("y").Sees("Type aks-main to confirm").Type("apps").Press("enter", "esc")
		op.Wait(time.Minute)
		world.AssertNoWrites()
		op.Press("y").Type("aks-main").Press("enter").Sees(done)
	})
}

func TestAPlanThatCannotBeMadeCanBeTriedAgain(t *testing.T) {
	story{}.tell(t, func(t *testing.T, op *uitest.Operator, world *simtest.World) {
		world.Inject(sim.Fault{Path: "/agentPools", Status: 403, Code: "AuthorizationFailed", Message: "The client may not read pools", Times: 1})
		op.Press("s").Type("4").Press("enter").Sees("No plan could be made", "AuthorizationFailed").FitsAnySize()
		op.Press("y", "ctrl+r").Sees(ready).Press("esc").SeesRow("Node count", "4")
		world.AssertNoWrites()
	})
}
