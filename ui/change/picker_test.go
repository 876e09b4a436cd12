package change_test

import (
	"testing"
	"time"

	"akspool/sim"
	"akspool/sim/arm"
	"akspool/sim/simtest"
	"akspool/ui/uitest"
)

func TestThePickerShowsQuotaAndNodesNeeded(t *testing.T) {
	settings := sim.Settings{Settings: arm.Settings{
		Quotas:       []arm.Quota{{Name: "Standard_E8s_v5", Limit: 4}},
		Restrictions: []arm.Restriction{{Size: "Standard_D8as_v5", Zones: []string{"3"}}},
	}}
	story{settings: settings}.tell(t, func(t *testing.T, op *uitest.Operator, _ *simtest.World) {
		op.Press("r", "enter").SeesRow("▌", "Standard_D4s_v5", "current").Sees("fit on 2 nodes").Golden("picker").FitsAnySize()
		op.Resize(120, 40).Type("8cpu").SeesRow("Standard_E8s_v5", "over quota").SeesRow("Standard_D8as_v5", "not in zone 3").Lacks("Standard_D4as_v5")
		op.Type("x").Sees("No size matches").Press("enter", "backspace")
		op.Click("Standard_D8s_v5").Sees("fit on 1 node").Click("Standard_D8s_v5").SeesRow("VM size", "Standard_D8s_v5")
	})
}

func TestThePickerTakesKeysWhileTheSizesLoad(t *testing.T) {
	slow := sim.Settings{Faults: []sim.Fault{{Path: "/skus", Delay: 5 * time.Second}}}
	story{settings: slow}.tell(t, func(t *testing.T, op *uitest.Operator, _ *simtest.World) {
		op.Press("r").Type("d8s").Sees("Reading the VM sizes").Press("enter").Sees("still loading")
		op.Type("v5").SeesRow("▌", "Standard_D8s_v5").Press("enter").SeesRow("VM size", "Standard_D8s_v5")
	})
}

func TestWithoutTheCatalogueASizeIsTypedInFull(t *testing.T) {
	forbidden := sim.Settings{Faults: []sim.Fault{{Path: "/skus", Status: 403, Code: "AuthorizationFailed"}}}
	story{settings: forbidden}.tell(t, func(t *testing.T, op *uitest.Operator, _ *simtest.World) {
		op.Press("r").Paste("Standard_D8s_v5\n").Sees("The sizes cannot be read").Press("enter", "enter")
		op.Sees(ready, "→ Standard_D8s_v5", "unknown")
	})
}
