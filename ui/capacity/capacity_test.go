package capacity_test

import (
	"net/http"
	"testing"
	"testing/synctest"

	"akspool/sim"
	"akspool/sim/arm"
	"akspool/sim/estate"
	"akspool/sim/kubeapi/manifest"
	"akspool/sim/simtest"
	"akspool/test/wiretest"
	"akspool/ui"
	"akspool/ui/uitest"
)

func tell(t *testing.T, cluster string, faults []sim.Fault, told func(*uitest.Operator)) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		settings := sim.Settings{Faults: faults, Settings: arm.Settings{Quotas: []arm.Quota{{Name: "Standard_D4s_v5", Limit: 24}, {Name: "Standard_D4s_v3", Limit: 10}}}}
		main := estate.Of(manifest.Deployment("web", 4), estate.Pool("apps", "D4s_v5", 3, estate.Autoscaled(3, 8)), estate.Pool("old", "D4s_v3", 1, estate.Autoscaled(1, 4)))
		abroad := estate.Of("").Named("rg-us", "us")
		abroad.Region = "eastus"
		w := simtest.Run(t, estate.Scenario(settings, main, abroad))
		told(uitest.Open(t, wiretest.Engine(t, w), ui.Options{Cluster: cluster}))
	})
}

func TestFromAQuotaThatIsUsedUpToTheRotationFormOfAComparableSize(t *testing.T) {
	tell(t, estate.Name, nil, func(op *uitest.Operator) {
		op.Select("apps").Press("Q").SeesRow("▌", "DSv5 Family", "24", "44", "used up").Sees("limit of 44").Lacks("eastus", "FSv2").FitsAnySize()
		op.Press("down").Sees("no more quota for the Dv3").Lacks("Request")
		op.Press("a", "/").Type("fsv2").Sees("FSv2 Family").Press("esc", "home", "enter")
		op.SeesRow("▌", "Standard_D4as_v5", "comparable").Sees("AMD instead of Intel").FitsAnySize()
		op.Press("/").Type("e4v5").SeesRow("▌", "Standard_E4s_v5").Press("enter", "enter").Sees("Rotate").SeesRow("VM size", "Standard_E4s_v5")
	})
}

func TestWithoutAPoolASizeOpensTheFormOfANewOne(t *testing.T) {
	tell(t, "", nil, func(op *uitest.Operator) {
		op.Select(estate.Name).Press("z").Sees("sizes in westeurope").Press("/").Type("gpu 24cpu").Press("enter", "enter")
		op.Sees("Copy from").SeesRow("VM size", "Standard_NC24ads_A100_v4")
	})
}

func TestTheFleetsQuotaSaysWhichRegionIsMissing(t *testing.T) {
	tell(t, "", []sim.Fault{{Path: "/locations/eastus/usages", Status: http.StatusForbidden}}, func(op *uitest.Operator) {
		op.Sees(estate.Name).Press("Q").Sees("eastus", "1 unread").SeesRow("DSv5 Family", "westeurope").FitsAnySize()
	})
}
