package ui_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"akspool/ops/wire"
	"akspool/sim"
	"akspool/sim/arm"
	"akspool/sim/demo"
	"akspool/sim/estate"
	"akspool/sim/kubeapi/manifest"
	"akspool/sim/simtest"
	"akspool/ui"
	"akspool/ui/uitest"
)

func TestTroubledSubscriptionsAreNamedAndHoldUpNothing(t *testing.T) {
	const forbidden, disabled = "33333333-2222-4333-8444-555555555555", "44444444-2222-4333-8444-555555555555"
	late := estate.Of("").Named("rg-far", "far-away")
	late.Subscription = otherSubscription
	story{
		clusters: append(company(), late),
		azure: arm.Settings{Subscriptions: []arm.Subscription{
			{ID: otherSubscription, Name: "Remote"}, {ID: forbidden, Name: "Finance", Forbidden: true}, {ID: disabled, Name: "Pilot", Disabled: true},
		}},
		before: func(w *simtest.World) {
			w.Inject(sim.Fault{Path: "Microsoft.ResourceGraph", Status: http.StatusNotFound})
			w.Inject(sim.Fault{Path: otherSubscription, Delay: 10 * time.Second})
		},
	}.run(t, func(_ *testing.T, _ *simtest.World, op *uitest.Operator) {
		op.Sees("aks-main", "Finance is forbidden", "subscription Pilot disabled", "waiting for subscription Remote").Lacks("far-away")
		op.Sees("far-away").Press("d", "end").Sees("AuthorizationFailed")
	})
}

func TestTheSelectionFollowsItsPool(t *testing.T) {
	inMain().run(t, func(_ *testing.T, w *simtest.World, op *uitest.Operator) {
		op.Select("batch").Press(">").Sees("POOL↑").SeesRow("▌", "batch")
		w.Main().Change("aaa", estate.Props{"vmSize": "Standard_D2s_v5", "count": 1})
		op.SeesRow("aaa", "Creating").SeesRow("▌", "batch").Press("-").SeesRow("▌", "batch")
	})
}

func TestAFilterTakesTheKeysUntilItIsKept(t *testing.T) {
	story{}.run(t, func(t *testing.T, _ *simtest.World, op *uitest.Operator) {
		op.Sees("legacy").Press("/").Type("q?").Sees("Nothing matches", "0 of 4").Press("backspace", "backspace")
		op.Paste("MAXIMUM\n").Sees("1 of 4").Lacks("legacy").Press("enter", "enter").Sees("clusters › ci")
		op.Press("esc").Sees("1 of 4").Press("esc").Sees("legacy")
		if op.Quit {
			t.Error("a letter of the filter quit the program")
		}
	})
}

func TestAPoolOfTheFleetOpensInItsCluster(t *testing.T) {
	story{}.run(t, func(_ *testing.T, _ *simtest.World, op *uitest.Operator) {
		op.Sees("legacy").Press("p", "/").Type("size:Dv3 os:windows").Sees("1 of 9").Press("enter", "enter")
		op.Sees("all pools › aks-main").SeesRow("▌", "win", "1/1")
	})
}

func TestAnImpossibleActionSaysWhy(t *testing.T) {
	story{}.run(t, func(_ *testing.T, w *simtest.World, op *uitest.Operator) {
		op.Select("legacy").Press("enter", "a").Sees("AvailabilitySet pool").Press("esc")
		op.Select("sandbox").Press("enter", "s").Sees("Cluster sandbox is stopped").Press("esc")
		op.Select("aks-main").Press("enter").Select("system").Press("D").Sees("last System pool")
		op.Select("apps").Press("enter").Sees("3/3 Ready").Press("u").Sees("is not cordoned")
		w.AssertNoWrites()
	})
}

func TestAFailedPoolIsNeverShownAsDone(t *testing.T) {
	s := inMain(estate.Of("", estate.Pool("apps", "D4s_v5", 3)))
	s.before = func(w *simtest.World) {
		if err := w.Main().Force("apps", estate.FailedWith("ZonalAllocationFailed", "Allocation failed.").With(estate.Props{"count": 5}).JSON()); err != nil {
			t.Error(err)
		}
	}
	s.run(t, func(_ *testing.T, _ *simtest.World, op *uitest.Operator) {
		op.SeesRow("apps", "3/5", "✗ Failing").Select("apps").Sees("Allocation failed (ZonalAllocationFailed)")
		op.Press("esc").SeesRow("aks-main", "Failing", "apps: Failed")
	})
}

func TestMachinesThatNeverJoinedShowAndCanBeRemoved(t *testing.T) {
	s := inMain(estate.Of("", estate.Pool("apps", "D4s_v5", 5)))
	s.azure.Unjoined = []arm.Unjoined{{Cluster: estate.Name, Pool: "apps", Machines: 2}}
	s.run(t, func(_ *testing.T, w *simtest.World, op *uitest.Operator) {
		op.SeesRow("apps", "3/5", "Degraded").Select("apps").Sees("2 of 5 machines not in Kubernetes").Press("enter")
		op.SeesRow("000003", "Not joined").SeesRow("000004", "Not joined").Press("home", "c").Sees("▲ Machine", "has not joined")
		op.Press("space", "space").Sees("2 marked").Resize(160, 50).Press("D").Sees("2 of 5 nodes").Press("enter").Sees("Steps", "000003", "000004").Lacks("000002")
	})
}

func TestReadyIsUnknownWhenKubernetesIsUnreachable(t *testing.T) {
	s := inMain(estate.Of("", estate.Pool("apps", "D4s_v5", 5)))
	s.azure.Unreachable = []string{estate.Name}
	s.run(t, func(_ *testing.T, _ *simtest.World, op *uitest.Operator) {
		op.SeesRow("apps", "?/5").Sees("Kubernetes cannot be read").Lacks("0/5", "5/5").FitsAnySize()
		op.Select("apps").Press("enter").SeesRow("000004", "Unknown").Lacks("Not joined").FitsAnySize()
	})
}

func TestOneClusterThatNeedsASignInFreezesNothing(t *testing.T) {
	cluster := func(name string) estate.Cluster {
		return estate.Of("", estate.Pool("apps", "D4s_v5", 3)).Named("rg-main", name)
	}
	story{clusters: []estate.Cluster{cluster("one"), cluster("two"), cluster("three").With(estate.EntraID)},
		wiring: func(s *wire.Settings) { s.Engine.NoSurvey = true }, // or it would have its token already
	}.run(t,
		func(_ *testing.T, w *simtest.World, op *uitest.Operator) {
			op.Sees("3 clusters")
			w.Inject(sim.Fault{API: sim.Login, Method: http.MethodPost, Status: http.StatusBadRequest, Code: "interaction_required",
				Message: "AADSTS50076: you must use multi-factor authentication"})
			op.Select("three").Press("enter").Sees("needs a sign-in", "az login").SeesRow("apps", "?/3", "Unknown").Press("esc")
			for _, name := range []string{"one", "two"} {
				op.Select(name).Press("enter").SeesRow("apps", "3/3").Lacks("sign-in").Press("esc")
			}
		})
}

// The fleet is kept small because the simulator, not the UI, is slow with a large one.
func TestPoolsDoNotWaitForPods(t *testing.T) {
	var pools []estate.Props
	for i := range 29 {
		pools = append(pools, estate.Pool(fmt.Sprint("pool", i), "D8s_v5", 3))
	}
	s := inMain(estate.Of(manifest.Deployment("web", 3000, manifest.Requests("100m", "128Mi")), pools...))
	s.azure.Quotas = []arm.Quota{{Limit: 2000}, {Name: arm.RegionalQuota, Limit: 2000}}
	s.before = func(w *simtest.World) { w.Main().Kube().SlowLists("pods", 20*time.Second) }
	s.run(t, func(t *testing.T, _ *simtest.World, op *uitest.Operator) {
		start := time.Now()
		op.Resize(160, 50).SeesRow("pool0", "3/3", "…").Sees("reading pods: 0 so far").Lacks(" 0%", "Healthy").Select("pool3")
		if waited := time.Since(start); waited > time.Second {
			t.Errorf("the pools took %s", waited)
		}
		op.Press("w").Wait(5 * time.Second).Sees("reading").Lacks("No cause").Press("esc")
		op.Sees("3000 pods").Lacks("reading pods").SeesRow("pool3", "%")
	})
}

func TestAnAbandonedRotationIsOneKeyFromItsPlans(t *testing.T) {
	story{incident: "abandoned"}.run(t, func(_ *testing.T, w *simtest.World, op *uitest.Operator) {
		op.SeesRow(demo.MainCluster, "apps: rotation unfinished").Select(demo.MainCluster).Press("enter")
		op.Select("appstmp").SeesRow("appstmp", "Abandoned rotation").Sees("begun 47m ago, by oncall@laptop-7", "fell asleep", "R resume", "b roll back")
		op.Press("s").Sees("part of an unfinished rotation")
		op.Press("R").Sees("Resume").Press("esc", "b").Sees("Roll back")
		w.AssertNoWrites()
	})
}

func TestAPoolThatDisappearsSaysSo(t *testing.T) {
	inMain().run(t, func(_ *testing.T, w *simtest.World, op *uitest.Operator) {
		op.Select("batch").Press("enter").Sees("2/2 Ready")
		if err := w.Main().Delete("batch"); err != nil {
			t.Error(err)
		}
		op.Sees("Pool batch is gone").Press("enter", "D", "esc").Sees("4 pools")
	})
}

func TestTheDiagnosisLeadsToItsFix(t *testing.T) {
	atMaximum().run(t, func(t *testing.T, w *simtest.World, op *uitest.Operator) {
		op.Select("apps").Sees("2 Pending").Press("P").SeesRow("web-", "Pending").Sees("Insufficient cpu").Press("esc")
		op.Press("w").Sees("1 cause", "maximum").Press("y")
		if !strings.HasPrefix(op.Clipboard, "# Diagnosis of pool apps") {
			t.Errorf("the clipboard has %q", op.Clipboard)
		}
		op.Press("enter").Wait(time.Second).Press("y").Wait(10 * time.Minute).Press("esc").Sees("No cause was found").Press("esc")
		op.SeesRow("apps", "3/3").Lacks("Pending", "PENDING")
		w.AssertNoHarm()
	})
}

func TestPoolsKeepTheirPlacesWhateverOrderAzureListsThemIn(t *testing.T) {
	cluster := estate.Of("", estate.Pool("web", "D4s_v5", 1), estate.Pool("appstmp", "D4s_v5", 1), estate.Pool("apps", "D4s_v5", 1))
	inMain(cluster).run(t, func(_ *testing.T, _ *simtest.World, op *uitest.Operator) {
		op.Sees("▌ system").Press("down").Sees("▌ apps ").Press("down").Sees("▌ appstmp").Press("down").Sees("▌ web")
	})
}

func TestEvidenceThatSourcesRepeatIsToldOnce(t *testing.T) {
	story{incident: "quota", Options: ui.Options{Cluster: demo.MainCluster}}.run(t, func(t *testing.T, _ *simtest.World, op *uitest.Operator) {
		op.Resize(200, 60).Select("apps").Wait(10*time.Minute).Press("w").Sees("1 cause").SeesRow("activity log", "the same")
		if n := strings.Count(op.Frame(), "QuotaExceeded"); n != 1 {
			t.Errorf("the error is told %d times:\n%s", n, op.Frame())
		}
	})
}

func TestChecksThatAreUnknownForOneReasonGiveItOnce(t *testing.T) {
	story{incident: "quota", Options: ui.Options{Cluster: "warehouse-private"}}.run(t, func(t *testing.T, _ *simtest.World, op *uitest.Operator) {
		op.Resize(120, 80).Select("picking").Press("r", "ctrl+s").Sees("Blocked").Sees("? pod-fit, ", "set-by-hand unknown")
		if n := strings.Count(op.Frame(), "not checked"); n != 1 {
			t.Errorf("the reason is given %d times:\n%s", n, op.Frame())
		}
	})
}

func TestANewFilterReplacesTheKeptOne(t *testing.T) {
	story{}.run(t, func(_ *testing.T, _ *simtest.World, op *uitest.Operator) {
		op.Sees("legacy").Press("/").Type("legacy").Press("enter", "/").Sees("4 of 4").Type("sandbox").SeesRow("▌", "sandbox")
	})
}
