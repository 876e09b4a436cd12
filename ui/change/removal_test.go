package change_test

import (
	"testing"

	"akspool/sim"
	"akspool/sim/estate"
	"akspool/sim/simtest"
	"akspool/ui/uitest"
)

func assertMachinesDeleted(t *testing.T, world *simtest.World, want int) {
	t.Helper()
	if got := len(world.Calls("POST", "/deleteMachines")); got != want {
		t.Errorf("akspool asked %d times to delete machines, want %d", got, want)
	}
}

func TestAScaleInDrainsByDefault(t *testing.T) {
	story{}.tell(t, func(t *testing.T, op *uitest.Operator, world *simtest.World) {
		op.Press("s").Lacks("drain first").Type("2").SeesRow("Scale-in", "● drain first").Press("enter").Sees(ready).Press("y").Sees(done)
		expect(t, world, "apps", "count", "2")
		assertMachinesDeleted(t, world, 1)
		world.AssertNoHarm()
	})
}

func TestAScaleInCanBeLeftToAzure(t *testing.T) {
	story{}.tell(t, func(t *testing.T, op *uitest.Operator, world *simtest.World) {
		op.Press("s").Type("2").Press("down", "right").Lacks("Batch").Press("enter").Sees(ready, "w other way").Press("y").Sees(done)
		expect(t, world, "apps", "count", "2")
		assertMachinesDeleted(t, world, 0)
	})
}

func TestAScaleInWithoutKubernetesIsLeftToAzure(t *testing.T) {
	story{settings: sim.Settings{Faults: []sim.Fault{{API: sim.Kube, Status: 403}}}}.tell(t, func(t *testing.T, op *uitest.Operator, world *simtest.World) {
		op.SeesRow("apps", "?/3").Press("s").Type("2").Lacks("drain first").Press("enter").Sees(ready).Press("y").Sees(done)
		expect(t, world, "apps", "count", "2")
	})
}

func TestAScaleInOfAnAvailabilitySetIsLeftToAzure(t *testing.T) {
	story{traits: estate.Props{"type": "AvailabilitySet"}}.tell(t, func(_ *testing.T, op *uitest.Operator, _ *simtest.World) {
		op.Press("s").Type("2").Lacks("drain first").Press("enter").Sees(ready)
	})
}

func TestAScaleInOfAnAutoscaledPoolDrainsWithTheAutoscalerOff(t *testing.T) {
	scaled := estate.Props{"enableAutoScaling": true, "minCount": 3, "maxCount": 5}
	story{traits: scaled}.tell(t, func(t *testing.T, op *uitest.Operator, world *simtest.World) {
		op.Press("s").Type("2").Press("down", "right").Sees("● switch it off", "● drain first").Press("enter").Sees(ready).Press("y").Sees(done)
		expect(t, world, "apps", "count", "2", "enableAutoScaling", "false")
		assertMachinesDeleted(t, world, 1)
	})
}

func TestARemovedNodeIsReplacedOnRequest(t *testing.T) {
	story{}.tell(t, func(t *testing.T, op *uitest.Operator, world *simtest.World) {
		op.Press("enter").Sees("vmss000002").Press("D").Sees("nodes are not replaced").Golden("form-remove").Press("right", "enter").Sees(ready).Press("y").Sees(done)
		expect(t, world, "apps", "count", "3")
		assertMachinesDeleted(t, world, 1)
	})
}

func TestAReplacementSaysThatTheCountIsRestored(t *testing.T) {
	story{}.tell(t, func(_ *testing.T, op *uitest.Operator, _ *simtest.World) {
		op.Press("enter").Sees("vmss000002").Press("R").Sees("Replace aks-apps-").SeesRow(ready, "count restored to 3", "1 workload to move").Lacks("Remove aks-")
	})
}

func TestANodeWithoutPodsDisruptsNone(t *testing.T) {
	story{traits: estate.Tainted("kept=empty:NoSchedule")}.tell(t, func(_ *testing.T, op *uitest.Operator, _ *simtest.World) {
		op.Resize(160, 50).Press("enter").Sees("vmss000002").Press("R").SeesRow(ready, "no pod to move").Lacks("disrupts pods")
	})
}
