package ui_test

import (
	"testing"
	"time"

	"akspool/sim/arm"
	"akspool/sim/estate"
	"akspool/sim/kubeapi/manifest"
	"akspool/sim/simtest"
	"akspool/ui"
	"akspool/ui/uitest"
)

func TestFramesOfTheLists(t *testing.T) {
	story{
		Options: ui.Options{Demo: true, Scenarios: []ui.Scenario{{Name: "quota", Summary: "The vCPU quota is exhausted"}}},
		azure:   arm.Settings{Subscriptions: []arm.Subscription{{ID: otherSubscription, Name: "Pilot", Disabled: true}}},
	}.run(t, func(t *testing.T, _ *simtest.World, op *uitest.Operator) {
		frame := func(name string) { t.Helper(); op.Wait(time.Second).Golden(name).FitsAnySize() }
		op.Sees("4 clusters")
		frame("clusters")
		op.Press("I")
		frame("incidents")
		op.Press("esc", "p", "/").Type("size:Dv3")
		frame("all-pools")
		op.Press("esc", "esc", "enter").Select("apps").SeesRow("apps", "3/3")
		frame("pools")
		op.Press("d")
		frame("pool-details")
		op.Press("esc", "m")
		frame("pool-menu")
		op.Press("esc", "?")
		frame("help")
		op.Press("esc", "enter")
		frame("nodes")
		op.Press("enter")
		frame("pods")
	})
}

func atMaximum() story {
	return inMain(estate.Of(manifest.Deployment("web", 8, manifest.Requests("1", "1Gi")), estate.Pool("apps", "D4s_v5", 2, estate.Autoscaled(1, 2))))
}

func TestFramesOfADiagnosis(t *testing.T) {
	atMaximum().run(t, func(_ *testing.T, _ *simtest.World, op *uitest.Operator) {
		op.Select("apps").Sees("2 Pending pods could run here").Wait(time.Minute).Golden("pools-pending")
		op.Press("w").Sees("1 cause").Golden("why").FitsAnySize()
	})
}

func TestFramesOfQuittingAndOfTheHistory(t *testing.T) {
	inMain().run(t, func(_ *testing.T, w *simtest.World, op *uitest.Operator) {
		startScaling(op).Press("q").Golden("quit").FitsAnySize()
		op.Press("esc").SeesRow("batch", "3/3", "Healthy").Sees("done").Press("H").Sees("1 operation").Golden("history").FitsAnySize()
	})
}
