package rotation

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/sim"
	"akspool/sim/arm"
	"akspool/sim/estate"
	"akspool/sim/kubeapi"
	"akspool/sim/kubeapi/manifest"
	"akspool/sim/link"
)

func TestServiceStaysUpThroughARotation(t *testing.T) {
	settings := sim.Settings{Settings: arm.Settings{NodesReady: 3 * time.Minute}}
	tellUnder(t, settings, []estate.Cluster{estate.Of(web(6), apps(3))}, func(s *story) {
		o := s.operator()
		if notes := strings.Join(o.Plan(rotate).Notes, " "); !strings.Contains(notes, "twice") {
			s.Errorf("the plan does not say that pods move twice: %s", notes)
		}
		o.Does(rotate)
		s.rotated()
		if lowest := s.cluster.Kube().LowestReady("default/web"); lowest != 5 {
			s.Errorf("web fell to %d Ready pods, not 5", lowest)
		}
		var landings []string
		for _, move := range s.cluster.Kube().Moves() {
			if move.Action == kubeapi.Placed {
				landings = append(landings, move.Pool)
			}
		}
		if want := slices.Concat(slices.Repeat([]string{"appstmp"}, 6), slices.Repeat([]string{"apps"}, 6)); !slices.Equal(landings, want) {
			s.Errorf("pods landed on %v, not %v", landings, want)
		}
		if leases := s.cluster.Kube().Leases(); len(leases) > 0 {
			s.Errorf("Lease %s is left", leases[0].Name)
		}
	})
}

func TestTheHarmAccountTripsWithoutADrain(t *testing.T) {
	tell(t, estate.Of(web(6), apps(3)), func(s *story) {
		s.operator().Does(with(rotate, func(c *ops.Change) { c.Drain.None = true }))
		s.isLike("apps", "apps", newSize)
		for _, kind := range []link.HarmKind{link.PodKilled, link.BudgetViolated} {
			if !slices.ContainsFunc(s.Harms(), func(h link.Harm) bool { return h.Kind == kind }) {
				s.Errorf("the account has no %s", kind)
			}
		}
		if i := slices.IndexFunc(s.Requests(), func(r sim.Request) bool { return r.API == sim.Kube }); i >= 0 {
			s.Errorf("Kubernetes was asked for %s", s.Requests()[i].Path)
		}
	})
}

const ledger = "shop/ledger"

func TestALeftoverTemporaryPoolIsFoundAndFinished(t *testing.T) {
	tell(t, estate.Of(web(6)+manifest.Deployment(ledger, 1), apps(3)), func(s *story) {
		first := s.operator().Start(rotate).Reaches("Create the new pool apps")
		s.cluster.Apply(manifest.MinAvailable(ledger, 1))
		first.Ends(ops.RunPaused, ledger, "moving from appstmp")

		s.cluster.Apply(manifest.MinAvailable(ledger, 0))
		s.ForgetRequests()
		second := s.operator()
		if r, found := second.Cluster().RotationOf("appstmp"); !found || r.Pool != "apps" {
			s.Fatalf("appstmp is not shown as part of a rotation of apps: %+v", r)
		}
		second.Does(resume)
		s.rotated()
		if deleted := s.Calls(http.MethodDelete, "/agentPools/"); len(deleted) != 1 || !strings.HasSuffix(deleted[0].Path, "/appstmp") {
			s.Errorf("the deletes were %v", deleted)
		}
		if slices.ContainsFunc(s.accepted(http.MethodPut, "/apps"), func(r sim.Request) bool { return r.Status == http.StatusCreated }) {
			s.Error("apps was created again")
		}
	})
}

func TestTheReplacementFailsAfterTheOldPoolIsGone(t *testing.T) {
	for name, finish := range map[string]func(*story){
		"retry": func(s *story) {
			s.Azure.Set(func(a *arm.Settings) { a.Capacity = nil })
			s.operator().Does(resume)
			s.rotated()
		},
		"keep": func(s *story) {
			s.operator().Does(keep)
			s.hasPools("appstmp", "system")
			s.isLike("appstmp", "apps", newSize)
			s.isTidy()
			s.AssertNoHarm()
		},
	} {
		t.Run(name, func(t *testing.T) {
			settings := sim.Settings{Settings: arm.Settings{Capacity: []arm.Capacity{{Size: newSize, Left: 5}}}}
			tellUnder(t, settings, []estate.Cluster{estate.Of(web(8), apps(4))}, func(s *story) {
				run := s.operator().Start(rotate).Ends(ops.RunPaused, "AllocationFailed", "its pods are on appstmp")
				s.offers(run, ops.Resume, ops.Keep)
				s.isTidy()
				if _, err := s.operator().Try(rollback); !errs.Is(err, errs.Refused) {
					s.Errorf("a rollback gave %v, not a refusal", err)
				}
				finish(s)
			})
		})
	}
}

func TestAHealthyPoolIsNotTouchedWhileItsReplacementIsFailed(t *testing.T) {
	settings := sim.Settings{Settings: arm.Settings{Failures: []arm.Failure{{Pool: "appstmp", Code: "NodesNotReady"}}}}
	tellUnder(t, settings, []estate.Cluster{estate.Of(web(6), apps(3, estate.Autoscaled(2, 8)))}, func(s *story) {
		s.operator().Start(rotate).Ends(ops.RunPaused, "NodesNotReady")
		s.offers(s.operator().Start(resume).Ends(ops.RunPaused, "NodesNotReady"), ops.Resume, ops.Rollback, ops.Keep)
		s.Azure.Set(func(a *arm.Settings) { a.Failures = nil })
		s.operator().Does(rollback)
		s.rolledBack()
		if evictions := s.accepted(http.MethodPost, "/eviction"); len(evictions) > 0 {
			s.Errorf("%d pods were evicted", len(evictions))
		}
	})
}

func TestAPoolThatTakesTheTemporaryNameIsLeftAlone(t *testing.T) {
	tell(t, estate.Of(web(6), apps(3)), func(s *story) {
		run := s.operator().Start(rotate).Reaches("Save the plan")
		time.Sleep(time.Second)
		s.cluster.Change("appstmp", estate.Props{"count": 1, "vmSize": "Standard_D2s_v5"})
		run.Ends(ops.RunPaused, "appstmp is not this rotation's")
		s.operator().Does(rollback)
		s.hasPools("apps", "appstmp", "system")
		for _, r := range s.Writes() {
			if strings.HasSuffix(r.Path, "/appstmp") {
				s.Errorf("the stranger got a %s", r.Method)
			}
		}
	})
}

func TestABudgetThatAppearsInMidDrainPausesIt(t *testing.T) {
	objects := web(6) + manifest.Deployment(ledger, 1)
	tell(t, estate.Of(objects, apps(3)), func(s *story) {
		running := s.operator().Start(with(rotate, func(c *ops.Change) { c.Drain.Timeout = ops.Duration(5 * time.Minute) })).Reaches("Create")
		s.cluster.Apply(manifest.MinAvailable(ledger, 1))
		running.Reaches("disruption budget " + ledger)
		time.Sleep(4 * time.Minute) // the other nodes go first
		if w := running.Now().Waiting; !strings.Contains(w.For, "pod shop/ledger-") || time.Since(w.Since) < 2*time.Minute {
			s.Errorf("the run waits for %q since %v", w.For, w.Since)
		}
		running.Ends(ops.RunPaused, "waited 5m", ledger, "--accept bypass-budget="+ledger, "Still cordoned: 3 nodes of apps", "akspool rotation resume")
		s.AssertNoHarm()
		if deleted := s.Calls(http.MethodDelete, "/pods/"); len(deleted) > 0 {
			s.Errorf("%s was deleted without consent", deleted[0].Path)
		}

		s.operator().Does(accepting(resume, ops.CheckBypassBudget))
		s.isLike("apps", "apps", newSize)
		for _, h := range s.Harms() {
			if !strings.HasPrefix(h.Object, ledger) {
				s.Errorf("consent to bypass one budget led to %+v", h)
			}
		}
	})
}

func TestEachKindOfLossNeedsItsOwnConsent(t *testing.T) {
	tell(t, estate.Of(web(6), apps(3)), func(s *story) {
		running := s.operator().Start(with(rotate, func(c *ops.Change) { c.NewName = "next" })).Reaches("Create")
		s.cluster.Apply(manifest.Pod("debug") + manifest.Deployment("cache", 2, manifest.EmptyDir()))
		running.Ends(ops.RunPaused, "--accept")
		for _, check := range []ops.Check{ops.CheckBarePod, ops.CheckLocalData} {
			if _, err := s.operator().Try(accepting(resume, check)); !errs.Is(err, errs.Refused) {
				s.Errorf("with only %s accepted, resuming gave %v", check, err)
			}
		}
		s.AssertNoHarm()
		s.operator().Does(accepting(resume, ops.CheckBarePod, ops.CheckLocalData))
		s.hasPools("next", "system")
	})
}

func TestAWorkloadThatCrashesOnTheNewNodesStopsAtTheGate(t *testing.T) {
	crashing := manifest.Deployment("api", 6, manifest.Requests("1", "1Gi"), manifest.CrashesOn("node.kubernetes.io/instance-type="+newSize))
	tell(t, estate.Of(crashing, apps(3, estate.Autoscaled(3, 6))), func(s *story) {
		s.operator().Start(rotate).Ends(ops.RunPaused, "default/api to recover: 4 of 6")
		s.operator().Does(rollback)
		s.rolledBack()
		time.Sleep(time.Minute)
		if kube := s.cluster.Kube(); kube.LowestReady("default/api") != 4 || kube.Ready("default/api") != 6 {
			s.Errorf("api fell to %d and has %d, not 4 and 6", kube.LowestReady("default/api"), kube.Ready("default/api"))
		}
	})
}

func TestARollbackKeepsSomebodyElsesCordon(t *testing.T) {
	tell(t, estate.Of(web(4), apps(3)), func(s *story) {
		theirs := s.cluster.Machines("apps")[0].Name
		if err := s.cluster.Kube().Cordon(theirs, true); err != nil {
			s.Fatal(err)
		}
		o := s.operator()
		running := o.Start(with(rotate, func(c *ops.Change) { c.Drain.Soak = ops.Duration(time.Hour) })).Reaches("the soak to end")
		o.Pause(running.ID)
		running.Ends(ops.RunPaused)
		s.operator().Does(rollback)
		for _, n := range s.cluster.Kube().Nodes() {
			if n.Spec.Unschedulable != (n.Name == theirs) || n.Annotations[ops.DrainAnnotationKey] != "" {
				s.Errorf("node %s has cordon %t and mark %q", n.Name, n.Spec.Unschedulable, n.Annotations[ops.DrainAnnotationKey])
			}
		}
	})
}

func TestADeadNodeIsDeletedOnlyWithConsent(t *testing.T) {
	tell(t, estate.Of(web(4), apps(3)), func(s *story) {
		running := s.operator().Start(rotate).Reaches("Create")
		if err := s.cluster.Kube().KillNode(s.cluster.Machines("apps")[0].Name); err != nil {
			s.Fatal(err)
		}
		running.Ends(ops.RunPaused, "--accept dead-node")
		s.operator().Does(accepting(resume, ops.CheckDeadNode))
		s.isLike("apps", "apps", newSize)
		s.isTidy()
	})
}

func TestASystemPoolExistsAtEveryMoment(t *testing.T) {
	dns := manifest.Deployment("kube-system/coredns", 2, manifest.Tolerates("CriticalAddonsOnly")) + manifest.MinAvailable("kube-system/coredns", 1)
	tell(t, estate.Of(dns), func(s *story) {
		running := s.operator().Start(with(rotate, func(c *ops.Change) { c.Pool = "system" })).Reaches("Cordon system")
		temporary := s.cluster.Pool("systemtmp")
		if temporary.Get("mode").Str != "System" || temporary.Get("nodeTaints.0").Str != "CriticalAddonsOnly=true:NoSchedule" {
			s.Errorf("the temporary pool is %s", temporary.Raw)
		}
		for _, m := range s.cluster.Machines("systemtmp") {
			if !m.Ready(time.Now()) {
				s.Errorf("system was cordoned before %s was Ready", m.Name)
			}
		}
		running.Ends(ops.RunDone)
		s.hasPools("system")
		s.isLike("system", "system", newSize)
		s.AssertNoHarm()

		if _, err := s.operator().Try(with(remove, func(c *ops.Change) { c.Pool = "system" })); !errs.Is(err, errs.Refused) {
			s.Errorf("deleting the last System pool gave %v", err)
		}
	})
}

func TestAFailedPoolCanBeRotatedAway(t *testing.T) {
	settings := sim.Settings{Settings: arm.Settings{Capacity: []arm.Capacity{{Size: "Standard_D4s_v5"}}}}
	tellUnder(t, settings, []estate.Cluster{estate.Of(web(6), apps(3))}, func(s *story) {
		s.cluster.Change("apps", estate.Props{"count": 5})
		time.Sleep(5 * time.Minute)
		if state := s.cluster.Pool("apps").Get("provisioningState").Str; state != "Failed" {
			s.Fatalf("apps is %s", state)
		}
		s.operator().Does(rotate)
		s.rotated()
	})
}
