package ui_test

import (
	"net/http"
	"testing"
	"time"

	"akspool/sim"
	"akspool/sim/arm"
	"akspool/sim/estate"
	"akspool/sim/kubeapi/manifest"
	"akspool/sim/simtest"
	"akspool/ui/uitest"
)

func TestASickNodeIsUnderstoodAndReplacedFromItsPage(t *testing.T) {
	objects := manifest.DaemonSet("ops/agent", manifest.Tolerates("")) + manifest.NodeCondition("apps/0", "DiskPressure", "True", "KubeletHasDiskPressure", "")
	inMain(estate.Of(objects, estate.Pool("apps", "D4s_v5", 2))).run(t, func(t *testing.T, w *simtest.World, op *uitest.Operator) {
		sick := w.Main().Machines("apps")[0].Name
		op.Select("apps").Press("enter").SeesRow(sick, "DiskPressure").Sees("CPU REQUESTED").Press("d")
		op.Sees("DiskPressure=True for 12m", "VM running", "KubeletHasDiskPressure: ", "c cordon", "r drain", "R replace").SeesRow("agent-", "ops").FitsAnySize()
		w.Main().Apply(manifest.Warning("Node", "apps/0", "FreeDiskSpaceFailed", "no image to free"))
		op.Sees("no image to free").Press("w").Sees("why "+sick).Press("esc", "enter").Sees("1 pod").Press("esc")
		op.Press("R").Sees("Grow apps to 3 nodes", "✓ Ready").Press("y").Sees("✓ done").Press("esc").Sees("has left the cluster", "Azure has no such VM").Lacks("R replace")
		if machines := w.Main().Machines("apps"); len(machines) != 2 || machines[0].Name == sick {
			t.Errorf("the machines are %v", machines)
		}
	})
}

func TestThePageOfAMachineThatNeverJoinedSaysWhatItCouldNotRead(t *testing.T) {
	s := inMain(estate.Of("", estate.Pool("apps", "D4s_v5", 2)))
	s.azure.Unjoined = []arm.Unjoined{{Pool: "apps", Machines: 1}}
	s.run(t, func(_ *testing.T, w *simtest.World, op *uitest.Operator) {
		op.Select("apps").Press("enter").Sees("Not joined").Press("home", "enter").Sees("has not joined", "VM running").FitsAnySize()
		w.Inject(sim.Fault{API: sim.ARM, Path: "instanceView", Status: http.StatusForbidden})
		op.Sees("Unknown: ").Lacks("VM running")
	})
}

func TestOneKeySaysWhoChangedAPool(t *testing.T) {
	s := inMain(estate.Of("", estate.Pool("apps", "D4s_v5", 2)))
	s.azure.Activity = []arm.Activity{{Pool: "apps", Caller: "oncall@example.com", Ago: 72 * time.Hour}}
	s.run(t, func(_ *testing.T, w *simtest.World, op *uitest.Operator) {
		op.Select("apps").Press("L").Sees("no entry in the 24h").FitsAnySize()
		op.Press("+").SeesRow("3d ago", "oncall@example.com", "pool apps", "succeeded").Sees("the 7d up to").FitsAnySize()
		w.Inject(sim.Fault{API: sim.Kube, Path: "/events", Status: http.StatusForbidden})
		op.Press("ctrl+r").Sees("The autoscaler's events could not be read", "oncall@example.com")
	})
}
