package rollout_test

import (
	"testing"
	"time"

	"akspool/ops/wire"
	"akspool/sim/estate"
	"akspool/sim/simtest"
	"akspool/ui/uitest"
)

func TestMarksOutlastTheListInWhichTheyWereMade(t *testing.T) {
	story{}.tell(t, func(_ *testing.T, op *uitest.Operator, _ *simtest.World) {
		op.Sees("space mark", "X rollout").Select("dev").Press("space").Sees("✓ 1 pool marked").SeesRow("✓ dev", "apps")
		op.Press("esc", "-", "ctrl+r").Wait(2*time.Second).SeesRow("✓ dev", "apps").Lacks("✓ prod")
		op.Press("esc").Select("prod-eu").Press("enter").Select("jobs").Press("space").Sees("✓ 2 pools marked", "✓ jobs", "pods").Golden("marks")
		op.Select("apps").Press("D").Sees("This change takes one pool").Press("s").Sees("Scale 2 pools in 2 clusters", "dev/apps", "prod-eu/jobs")
		op.Press("esc", "u").Lacks("marked", "✓ jobs").Press("s").Sees("Scale apps in prod-eu")
	})
}

func TestOneKeyMarksAndUnmarksWhatTheFilterShows(t *testing.T) {
	story{}.tell(t, func(_ *testing.T, op *uitest.Operator, _ *simtest.World) {
		op.Press("space", "*").Sees("✓ 3 pools marked").Press("*").Lacks("marked")
	})
}

func TestTheMarkOfADeletedPoolIsForgotten(t *testing.T) {
	story{}.tell(t, func(_ *testing.T, op *uitest.Operator, _ *simtest.World) {
		op.Press("esc").Select("jobs").Press("D", "enter").Sees("✓ Ready").Press("y").Type("jobs").Press("enter").Sees("› progress").Press("esc")
		op.Select("jobs").Press("space").Select("dev").Press("space").Sees("2 pools marked").Sees("1 pool marked").Lacks("✓ prod-eu")
	})
}

func TestNoFormStartsFromOnePoolsValues(t *testing.T) {
	own := func(name string) estate.Cluster {
		return estate.Of("", estate.Pool("apps", "D4s_v3", 2, estate.Labelled("owner", name), estate.Autoscaled(len(name)-2, 5))).Named("rg", name)
	}
	story{clusters: []estate.Cluster{own("dev"), own("prod")}}.tell(t, func(t *testing.T, op *uitest.Operator, w *simtest.World) {
		op.Press("*")
		for key, complaint := range map[string]string{"s": "Enter the node count", "a": "Change a value first", "e": "Change a value first", "r": "Enter a series"} {
			op.Press(key, "ctrl+s").Sees(complaint).FitsAnySize().Press("esc")
		}
		fill(t, op.Press("e"), "Add labels", "tier=web").Golden("form-edit").Press("enter")
		apply(op, "2 pools").Sees("2 of 2 pools done").Press("esc", "*", "a")
		apply(fill(t, op, "Maximum", "9").Press("enter"), "2 pools").Sees("2 of 2 pools done")
		expect(t, w, "[nodeLabels.owner,nodeLabels.tier,minCount,maxCount]", `["dev","web",1,9]`, "dev")
		expect(t, w, "[nodeLabels.owner,nodeLabels.tier,minCount,maxCount]", `["prod","web",2,9]`, "prod")
	})
}

func TestTheFormAsksForWhatTheCommandLineDoes(t *testing.T) {
	story{}.tell(t, func(t *testing.T, op *uitest.Operator, _ *simtest.World) {
		copies := func(want string) {
			t.Helper()
			if op.Press("ctrl+s").Sees("VERDICT").Press("c", "esc", "esc"); op.Clipboard != "akspool rollout "+want {
				t.Errorf("copied %q, want %q", op.Clipboard, want)
			}
		}
		fill(t, op.Press("*", "r"), "VM size", "D8s_v5").SeesRow("▌", "D8s_v5").FitsAnySize().Press("enter")
		fill(t, fill(t, op, "More settings", "").Press("enter"), "Priority", "r") // the default is a value too
		copies("rotate --select apps --node-vm-size Standard_D8s_v5 --priority Regular")
		fill(t, fill(t, op.Press("U"), "Window", "Sat 01:00-05:00 UTC"), "Maintenance window", "d")
		copies("upgrade --select apps --node-image-only --window 'Sat 01:00-05:00 UTC' --maintenance-window=default")
		fill(t, op.Press("s").Type("1"), "Parallel clusters", "2")
		copies("scale --select apps --node-count 1 --drain --max-parallel 2")
	})
}

func TestTheFormExplainsBadValues(t *testing.T) {
	story{}.tell(t, func(t *testing.T, op *uitest.Operator, _ *simtest.World) {
		op.Press("*", "U").Sees("image only")
		for label, bad := range map[string][2]string{
			"Waves": {"[", "is not a pattern"}, "Wave soak": {"soon", "✗ Wave soak: "}, "Window": {"tonight", "✗ Window: "}, "Parallel clusters": {"0", "✗ Parallel clusters: "},
		} {
			fill(t, op, label, bad[0]).Press("enter").Sees(bad[1]).Lacks("rollout plan", "--").Press("ctrl+r")
		}
		fill(t, op, "Waves", "deb").Press("enter").Sees(`The wave "deb" matches no cluster`, "Did you mean dev?").Press("e").Sees("Upgrade 3 pools")
	})
}

func TestAReadOnlyOperatorPlansAndCannotApply(t *testing.T) {
	story{wiring: func(s *wire.Settings) { s.Engine.ReadOnly = true }}.tell(t, func(_ *testing.T, op *uitest.Operator, w *simtest.World) {
		op.Press(":").Type("rollout").Press("enter").Sees("Roll out to the 3 listed pools").Press("s").Type("3").Press("enter")
		op.Sees("■ Read-only", "■ 3 read-only").Press("y").Lacks("Confirm").Press("c")
		if want := "akspool rollout scale --select apps --node-count 3"; op.Clipboard != want {
			t.Errorf("copied %q, want %q", op.Clipboard, want)
		}
		w.AssertNoWrites()
	})
}

func TestTheReadOnlyClusterOnScreenDoesNotRefuseARolloutToOthers(t *testing.T) {
	story{wiring: func(s *wire.Settings) { s.Engine.ReadOnlyClusters = []string{"prod-*"} }}.tell(t, func(t *testing.T, op *uitest.Operator, w *simtest.World) {
		op.Select("dev").Press("space").Select("prod-us").Press("space", "enter").Sees("READ-ONLY").Press("s").Type("3").Press("enter")
		apply(op.Sees("read-only for prod-us/apps").Select("prod-us").Press("x"), "1 pool").Sees("1 of 1 pool done")
		expect(t, w, "count", "3", "dev")
		expect(t, w, "count", "2", "prod-us")
	})
}
