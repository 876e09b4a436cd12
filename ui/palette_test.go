package ui_test

import (
	"testing"
	"time"

	"akspool/ops"
	"akspool/ops/props"
	"akspool/sim/estate"
	"akspool/sim/simtest"
	"akspool/ui/screen"
	"akspool/ui/uitest"
)

func planScaling(op *uitest.Operator) *uitest.Operator {
	return op.Sees("batch").With(func(ctx *screen.Context) {
		ctx.Review(ops.Change{Kind: ops.Scale, Cluster: ctx.Top().Cluster(), Pool: "batch", Edits: props.Edits{props.Set(props.Count, 3)}})
	}).Wait(time.Second)
}

func TestThePaletteOpensAClusterOrAPoolFromAnywhere(t *testing.T) {
	story{}.run(t, func(_ *testing.T, _ *simtest.World, op *uitest.Operator) {
		op.Press(":").Type("lgcy").SeesRow("▌", "legacy", "cluster").FitsAnySize().Press("enter").Sees("clusters › legacy")
		op.Press("H", "ctrl+p").Paste("main/btch").SeesRow("▌", "batch", "pool", "aks-main").Press("enter")
		op.Sees("clusters › aks-main").SeesRow("▌", "batch").Lacks("history", "legacy").Press("esc").SeesRow("▌", "aks-main")
		op.Press(":").Type("qqq").Sees("Nothing matches").Press("enter").Sees("Nothing matches").Press("esc").Lacks("Command palette")
	})
}

func TestThePaletteSelectsAnExactNameFirst(t *testing.T) {
	story{clusters: []estate.Cluster{estate.Of("").Named("rg", "c-i"), estate.Of("").Named("rg", "ci")}}.run(t,
		func(_ *testing.T, _ *simtest.World, op *uitest.Operator) {
			op.Sees("c-i").Press(":").Type("CI").Press("enter").Sees("clusters › ci")
		})
}

func TestThePaletteRunsTheActionsOfTheScreenAndSaysWhyNot(t *testing.T) {
	inMain().run(t, func(_ *testing.T, w *simtest.World, op *uitest.Operator) {
		op.Select("system").Press(":").Type("del").SeesRow("▌", "delete", " D ", "Unavailable").Sees("last System pool")
		op.Press("enter").Sees("last System pool").Lacks("› plan")
		op.Select("batch").Press(":").Type("scl").SeesRow("▌", "scale", " s ").Press("enter").Sees("Scale batch").Press("esc")
		op.Press(":").Type("taints").Click("edit").Sees("Labels").Lacks("Command palette").Press("esc")
		op.Press(":").Type("hist").Press("enter").Sees("› history")
		w.AssertNoWrites()
	})
}

func TestThePaletteNeverAppliesAPlan(t *testing.T) {
	inMain().run(t, func(_ *testing.T, w *simtest.World, op *uitest.Operator) {
		planScaling(op).Press(":").Type("apply").SeesRow("▌", "apply", "Unavailable").Press("enter").Sees("Press y").Wait(time.Minute)
		w.AssertNoWrites()
		op.Press("y").Sees("1 running")
	})
}

func TestThePaletteListsUnavailableActionsLast(t *testing.T) {
	inMain().run(t, func(_ *testing.T, _ *simtest.World, op *uitest.Operator) {
		op.Select("system").Press(":").Sees("Command palette").Lacks("Unavailable").Press("pgdown", "pgdown", "pgdown", "pgdown", "pgdown", "pgdown").SeesRow("▌", "Unavailable")
	})
}
