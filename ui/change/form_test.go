package change_test

import (
	"strings"
	"testing"
	"time"

	"akspool/ops"
	"akspool/ops/props"
	"akspool/sim/estate"
	"akspool/sim/simtest"
	"akspool/ui"
	"akspool/ui/uitest"
)

func TestScale(t *testing.T) {
	story{}.tell(t, func(t *testing.T, op *uitest.Operator, world *simtest.World) {
		op.Press("s").Sees("Scale apps in aks-main").Type("4").Press("right").SeesRow("Node count", "5", "adds 2 nodes")
		op.Press("enter").Sees(ready, "3 → 5").Golden("plan-scale").FitsAnySize()
		op.Press("enter").Sees("Press y to apply")
		world.AssertNoWrites()
		op.Press("y").Sees(done, "5 Ready")
		expect(t, world, "apps", "count", "5")
		op.Press("esc").SeesRow("apps", "5/5").Lacks("Node count  ")
	})
}

func TestABadValueIsRefusedWhileTyping(t *testing.T) {
	story{}.tell(t, func(t *testing.T, op *uitest.Operator, world *simtest.World) {
		op.Press("s").Type("1001").Sees("not a whole number from 0 to 1000").Golden("form-invalid")
		op.Press("enter").Sees("Scale apps in aks-main", "not a whole number")
		op.Press("backspace").Lacks("not a whole number").Press("esc")
		op.Select("system").Press("s").Type("0").Sees("✗", "System pool").Press("enter").Sees("Scale system in")
		world.AssertNoWrites()
	})
}

func TestScalingAnAutoscaledPoolRaisesItsMinimum(t *testing.T) {
	story{traits: estate.Autoscaled(2, 10)}.tell(t, func(t *testing.T, op *uitest.Operator, world *simtest.World) {
		op.Press("s").Type("8").Sees("● raise its minimum", "○ switch it off").Golden("form-scale").FitsAnySize()
		op.Press("enter").Sees(ready, "2 → 8").Press("end").Sees("Press a on the pool", `"Minimum: 2"`)
		op.Press("y").Sees(done)
		expect(t, world, "apps", "minCount", "8", "maxCount", "10", "count", "8")
		op.Press("u").Sees(ready, "8 → 2").Press("y").Sees(done)
		expect(t, world, "apps", "minCount", "2")
	})
}

func TestScalingAnAutoscaledPoolDownNeedsTheAutoscalerOff(t *testing.T) {
	story{traits: estate.Autoscaled(2, 10)}.tell(t, func(t *testing.T, op *uitest.Operator, world *simtest.World) {
		op.Press("s").Type("2").Sees("switch the autoscaler off").Press("enter").Sees("▌ Autoscaler")
		op.Press("right", "enter").Sees(ready, "on → off").Press("end").Sees("Press a on the pool", `"Minimum: 2"`)
		op.Press("y").Sees(done)
		expect(t, world, "apps", "enableAutoScaling", "false", "count", "2")
	})
}

func TestScalingOneSizeOfAMixedPool(t *testing.T) {
	story{pool: estate.MixedPool("apps")}.tell(t, func(t *testing.T, op *uitest.Operator, world *simtest.World) {
		op.Press("s").SeesRow("Node count", "2").Press("up", "right", "down").SeesRow("Node count", "1")
		op.Type("3").Press("enter").Sees(ready).Press("y").Sees(done)
		expect(t, world, "apps", "virtualMachinesProfile.scale.manual.#.count", "[2,3]")
	})
}

func TestAutoscalerOnAndOff(t *testing.T) {
	story{}.tell(t, func(t *testing.T, op *uitest.Operator, world *simtest.World) {
		op.Press("a").SeesRow("Autoscaler", "● on")
		goTo(t, op, "Maximum").Type("2").Sees("✗").Type("0").Lacks("✗").Golden("form-autoscaler")
		op.Press("enter").Sees(ready).Press("y").Sees(done)
		expect(t, world, "apps", "enableAutoScaling", "true", "minCount", "3", "maxCount", "20")

		op.Press("esc").SeesRow("apps", "20").Press("a")
		goTo(t, op, "Autoscaler").Press("space").Lacks("Minimum").Press("enter").Sees(ready).Press("y").Sees(done)
		expect(t, world, "apps", "enableAutoScaling", "false", "minCount", "", "count", "3")
	})
}

func TestAddAPoolLikeAnother(t *testing.T) {
	story{traits: estate.Labelled("team", "shop")}.tell(t, func(t *testing.T, op *uitest.Operator, world *simtest.World) {
		op.Press("n").Sees("Add a pool to aks-main").Lacks("✗").Press("enter").Sees("✗ Give the pool a name")
		op.Type("apps").Sees("already has a pool apps").Type("2").Lacks("✗")
		goTo(t, op, "Copy from").Type("a").SeesRow("Labels", "team=shop").SeesRow("Zones", "1,2,3")
		goTo(t, op, "VM size").Type("e8s_v5").SeesRow("▌", "Standard_E8s_v5").Press("enter")
		op.Type("2").Golden("form-add").FitsAnySize().Press("enter").Sees(ready).Golden("plan-add").Press("y").Sees(done)
		expect(t, world, "apps2", "vmSize", "Standard_E8s_v5", "count", "2", "nodeLabels.team", "shop", "availabilityZones.#", "3")
	})
}

func TestAddAPoolFromAPreset(t *testing.T) {
	spot := append(ops.Autoscaler{On: true, Min: 1, Max: 4}.Edits(), props.Set(props.Priority, "Spot"), props.Set(props.MaxPods, 50))
	story{options: ui.Options{Presets: []props.Preset{{Name: "cheap", Edits: spot}}}}.tell(t, func(t *testing.T, op *uitest.Operator, world *simtest.World) {
		op.Press("n").Type("batch")
		goTo(t, op, "Preset").Press("right").SeesRow("Priority", "● Spot").SeesRow("Node count", "1")
		goTo(t, op, "Maximum").Type("6")
		goTo(t, op, "More settings").Press("enter")
		goTo(t, op, "Max pods").SeesRow("Max pods", "50").Golden("form-more").FitsAnySize()
		goTo(t, op, "FIPS image").Press("space", "enter").Sees(ready).Press("y").Sees(done)
		expect(t, world, "batch", "scaleSetPriority", "Spot", "minCount", "1", "maxCount", "6", "maxPods", "50", "enableFIPS", "true")
	})
}

func TestEditInPlaceWithAPaste(t *testing.T) {
	story{traits: estate.Labelled("team", "shop")}.tell(t, func(t *testing.T, op *uitest.Operator, world *simtest.World) {
		op.Press("e").Sees("Edit apps in aks-main").Press("enter").Sees("Change a value first")
		goTo(t, op, "Labels").Type(",").Paste("tier=web\r\nzone=any\r\n").Lacks("✗")
		goTo(t, op, "Tags").Paste(" owner=Zoë 商店\n").Golden("form-edit").FitsAnySize()
		op.Press("enter").Sees(ready, "tier=web").Press("y").Sees(done)
		expect(t, world, "apps", "nodeLabels.team", "shop", "nodeLabels.tier", "web", "nodeLabels.zone", "any", "tags.owner", "Zoë 商店", "count", "3")
	})
}

func TestControlSequencesNeverReachTheTerminal(t *testing.T) {
	const evil = "\x1b]0;owned\a\x1b[2J\u009b31m"
	story{traits: estate.Props{"tags": estate.Props{"note": evil}}}.tell(t, func(t *testing.T, op *uitest.Operator, world *simtest.World) {
		clean := func() {
			t.Helper()
			if frame := op.Model.View().Content; strings.ContainsAny(frame, "\a\u009b") || strings.Contains(frame, "\x1b]") || strings.Contains(frame, "\x1b[2J") {
				t.Fatalf("the frame holds a control sequence: %q", frame)
			}
		}
		goTo(t, op.Press("e"), "Labels").Paste("a="+evil).Sees("owned", "✗")
		clean()
		op.Press("ctrl+r").Type("a=b").Press("enter").Sees(ready).Press("y").Sees(done)
		expect(t, world, "apps", "tags.note", evil, "nodeLabels.a", "b")

		op.Press("esc", "N").Type("copy").Press("enter").Sees(ready).Press("pgdown", "home").Resize(160, 50).Sees("owned")
		for _, key := range []string{"c", "tab", "tab"} {
			op.Press(key)
			clean()
		}
	})
}

func TestRotateKeepingTheName(t *testing.T) {
	story{}.tell(t, func(t *testing.T, op *uitest.Operator, world *simtest.World) {
		op.Press("r").Sees("Rotate apps in aks-main", "4 vCPUs").Type("d8s_v5").Press("enter").Sees("8 vCPUs · 32 GiB").Golden("form-rotate").FitsAnySize()
		op.Press("enter").Sees(ready, "Standard_D4s_v5 → Standard_D8s_v5").Golden("plan-rotate")
		op.Press("y").Sees("Type apps to confirm").Type("app").Golden("confirm").FitsAnySize().Press("enter")
		world.AssertNoWrites()
		op.Type("s").Press("enter").Sees(done, "rotation complete")
		expect(t, world, "apps", "vmSize", "Standard_D8s_v5", "count", "3")
		world.AssertNoHarm()
	})
}

func TestRotationOptionsReachThePlan(t *testing.T) {
	story{}.tell(t, func(t *testing.T, op *uitest.Operator, world *simtest.World) {
		command := func() string {
			op.Press("enter").Sees("Steps").Press("c", "shift+tab", "c", "esc", "esc")
			return op.Clipboard
		}
		goTo(t, op.Press("r"), "Ends with").Type("n").Press("enter").Sees("▌ New name").Type("web")
		goTo(t, op, "Surge").Type("1")
		goTo(t, op, "Batch").Type("2")
		goTo(t, op, "Soak").Type("10").Sees("with its unit").Type("m")
		if got, want := command(), "akspool rotate rg-main/aks-main apps --new-name web --batch 2 --surge 1 --soak 10m\n"; got != want {
			t.Errorf("the command is %q, want %q", got, want)
		}
		goTo(t, op, "Ends with").Press("right")
		goTo(t, op, "Pods").Press("right").Lacks("Batch", "Surge")
		if got, want := command(), "akspool rotate rg-main/aks-main apps --keep-temp --no-drain --soak 10m\n"; got != want {
			t.Errorf("the command is %q, want %q", got, want)
		}
		world.AssertNoWrites()
	})
}

func TestDelete(t *testing.T) {
	story{}.tell(t, func(t *testing.T, op *uitest.Operator, world *simtest.World) {
		world.Main().Change("spare", estate.Pool("spare", "D8s_v5", 2))
		op.SeesRow("spare", "2/2").Select("apps").Press("D").Sees("Delete apps in aks-main").Golden("form-delete")
		op.Press("enter").Sees(ready).Press("y").Paste("apps\n").Press("enter").Sees(done, "deleted pool apps")
		if world.Main().Pool("apps").Exists() {
			t.Error("the pool is still there")
		}
		world.AssertNoHarm()
	})
}

func TestTheListStaysLiveBehindAForm(t *testing.T) {
	story{}.tell(t, func(t *testing.T, op *uitest.Operator, world *simtest.World) {
		op.Press("s").Sees("Scale apps in aks-main")
		world.Main().Change("system", estate.Props{"count": 4})
		op.SeesRow("system", "4/4").Sees("Scale apps in aks-main")
	})
}

func TestUpgradeOffersTheVersionsThatAzureLists(t *testing.T) {
	story{traits: estate.Props{"orchestratorVersion": "1.32.7"}}.tell(t, func(t *testing.T, op *uitest.Operator, world *simtest.World) {
		op.Press("U").Sees("Upgrade apps in aks-main", "○ 1.33.5").SeesRow("Kubernetes version", "image only").Click("image only").Type("1.33.5").Sees("● 1.33.5").Golden("form-upgrade")
		op.Press("enter").Sees(ready).Press("y").Sees(done)
		expect(t, world, "apps", "currentOrchestratorVersion", "1.33.5")
	})
}

func TestDrainOptionsShowTheValuesInForce(t *testing.T) {
	drain := ops.DrainOptions{Batch: ops.Batch{Nodes: 2}, Timeout: ops.Duration(45 * time.Minute)}
	story{options: ui.Options{Drain: drain}}.tell(t, func(_ *testing.T, op *uitest.Operator, _ *simtest.World) {
		op.Press("r").SeesRow("Batch", "2 nodes").SeesRow("Soak", "none").SeesRow("Timeout", "45m").Lacks("default")
		op.Press("esc", "D").SeesRow("Batch", "2 nodes").SeesRow("Timeout", "45m")
	})
}

func TestDrainOptionsShowTheirDefaults(t *testing.T) {
	story{}.tell(t, func(_ *testing.T, op *uitest.Operator, _ *simtest.World) {
		op.Press("r").SeesRow("Batch", "1 node").SeesRow("Soak", "none").SeesRow("Timeout", "30m")
	})
}

func TestABatchIsANumberAShareOrAuto(t *testing.T) {
	story{}.tell(t, func(t *testing.T, op *uitest.Operator, world *simtest.World) {
		goTo(t, op.Press("r"), "Batch").Type("150%").Sees(`✗ Batch: "150%" is not`).Press("ctrl+r").Type("50%").Lacks("✗")
		op.Press("enter").Resize(160, 50).Sees(ready, "2 nodes at a time")
		world.AssertNoWrites()
	})
}

func TestAHeldRotationGoesOnFromThePoolsRow(t *testing.T) {
	story{}.tell(t, func(t *testing.T, op *uitest.Operator, world *simtest.World) {
		goTo(t, op.Press("r").Type("d8s_v5").SeesRow("▌", "Standard_D8s_v5").Press("enter"), "Once empty").Press("right", "enter")
		op.Sees(ready).Press("y").Type("apps").Press("enter").Sees("■ paused", "Resume", "Roll back", "0 pods")
		expect(t, world, "apps", "vmSize", "Standard_D4s_v5")
		op.Press("esc").Select("apps").Sees("R resume").Press("R").Sees(ready).Press("y").Type("apps").Press("enter").Sees(done)
		expect(t, world, "apps", "vmSize", "Standard_D8s_v5")
	})
}

func TestChangeTheOSInPlace(t *testing.T) {
	story{}.tell(t, func(t *testing.T, op *uitest.Operator, world *simtest.World) {
		goTo(t, op.Press("e"), "OS SKU").Type("AzureLinux").Press("enter").Sees(ready, "reimaging its nodes").Press("y").Sees(done).Press("esc")
		expect(t, world, "apps", "osSKU", "AzureLinux")
		op.Press("V").Sees("Blocked", "another OS SKU")
	})
}

func TestAddASizeToAVirtualMachinesPool(t *testing.T) {
	story{pool: estate.MixedPool("mixed")}.tell(t, func(t *testing.T, op *uitest.Operator, world *simtest.World) {
		goTo(t, op.Press("M"), "Autoscaled sizes").Type("D8s_v5=1-3").Golden("form-profiles").Press("enter").Sees(ready).Press("y").Sees(done).Press("esc")
		expect(t, world, "mixed", "virtualMachinesProfile.scale.autoscale.0.size", "Standard_D8s_v5")
		op.Resize(160, 50).Sees("autoscaled 4-6", "1-3 x Standard_D8s_v5")
	})
}
