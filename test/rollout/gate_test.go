package rollout_test

import (
	"strings"
	"testing"
	"time"

	"akspool/ops"
	"akspool/ops/rollout"
	"akspool/sim"
	"akspool/sim/arm"
	"akspool/sim/estate"
	"akspool/sim/kubeapi/manifest"
)

func crashing(name string) string {
	return manifest.Deployment(name, 2, manifest.CrashesOn("kubernetes.io/os=linux"))
}

func TestAWaveWaitsForItsApproval(t *testing.T) {
	tell(t, sites("a1", "b1", "c1", "c2"), labelling, rollout.Strategy{Approve: true}, func(s *story) {
		s.apply(rollout.Options{}).Ends(ops.RunPaused, "--approve 2")
		s.apply(rollout.Options{Only: "b1"}).Ends(ops.RunPaused, "--approve 2")
		s.touched("a1/apps")
		s.apply(rollout.Options{Approved: 2}).Ends(ops.RunPaused, "--approve 3")

		o := s.operator()
		r := o.Rolls(s.plan, rollout.Options{Attended: true, Only: "c1", MaxWait: time.Minute})
		time.Sleep(20 * time.Minute)
		if board := r.Now(); !board.AwaitsApproval || board.Wave != 3 {
			s.Errorf("the board is at wave %d, and waits for %q", board.Wave, board.Waiting.For)
		}
		s.touched("a1/apps", "b1/apps")
		o.ApproveWave(r.ID, 3)
		r.Ends(ops.RunDone)

		s.apply(rollout.Options{}).Ends(ops.RunDone) // the wave has begun
		s.finished(0)
	})
}

func TestASoakIsRepeatedUnlessItMustHavePassed(t *testing.T) {
	const soak = 20 * time.Minute
	soaks := func(s *story, only string, want time.Duration) {
		s.Helper()
		started := time.Now()
		s.apply(rollout.Options{Only: only}).Ends(ops.RunDone)
		if waited := s.began(only + "/apps").Sub(started); waited < want || waited > want+time.Minute {
			s.Errorf("%s waited %v, not %v", only, waited, want)
		}
	}
	tell(t, sites("a1", "b1", "b2"), labelling, rollout.Strategy{Soak: ops.Duration(soak)}, func(s *story) {
		soaks(s, "a1", 0)
		time.Sleep(time.Hour)
		soaks(s, "b1", soak)
		soaks(s, "b2", 0)
	})
	tell(t, sites("a1", "b1", "b2"), labelling, rollout.Strategy{Soak: ops.Duration(soak)}, func(s *story) {
		s.Cluster("b1").Change("apps", map[string]any{"nodeLabels": map[string]string{"tier": "web"}})
		s.apply(rollout.Options{}).Ends(ops.RunDone)
		if early := s.plan.MadeAt.Add(soak).Sub(s.began("b2/apps")); early > 0 {
			s.Errorf("a change by hand cut the soak short by %v", early)
		}
	})
}

func TestAnUnhealthyWorkloadStopsTheNextWaveFromAnyMachine(t *testing.T) {
	tell(t, sites("a1", "b1"), labelling, rollout.Strategy{}, func(s *story) {
		s.apply(rollout.Options{Only: "a1"}).Ends(ops.RunDone)
		s.Cluster("a1").Apply(crashing("cart"))
		board := s.apply(rollout.Options{}).Ends(ops.RunPaused, "default/cart in a1 has 0 of 2 pods ready", "--accept health-gate=default/cart")
		if len(board.Unhealthy) != 1 {
			s.Errorf("the board has %v", board.Unhealthy)
		}
		s.apply(rollout.Options{Only: "b1", Accept: ops.Consents{"health-gate=default/other"}}).Ends(ops.RunPaused)
		s.touched("a1/apps")
		s.apply(rollout.Options{Accept: ops.Consents{"health-gate=default/cart"}}).Ends(ops.RunDone)
	})
}

func TestAWorkloadThatBreaksWhileAWaveWaitsStopsIt(t *testing.T) {
	tell(t, sites("a1", "b1"), labelling, rollout.Strategy{Soak: ops.Duration(time.Hour)}, func(s *story) {
		r := s.apply(rollout.Options{})
		soak := r.WaitsFor("soak").Waiting
		s.Cluster("a1").Apply(crashing("cart"))
		if board := r.Ends(ops.RunPaused, "default/cart"); board.Ended.Sub(soak.Since) > 5*time.Minute {
			s.Errorf("it was noticed after %v", board.Ended.Sub(soak.Since))
		}
	})
	tell(t, sites("a1", "b1"), labelling, rollout.Strategy{Approve: true}, func(s *story) {
		o := s.operator()
		r := o.Rolls(s.plan, rollout.Options{Attended: true})
		r.WaitsFor("approval")
		s.Cluster("a1").Apply(crashing("cart"))
		time.Sleep(time.Minute)
		o.ApproveWave(r.ID, 2)
		r.Ends(ops.RunPaused, "default/cart")
		s.touched("a1/apps")
	})
}

func TestTheLastWaveIsNoSuccessOverAnUnhealthyWorkload(t *testing.T) {
	tell(t, sites("a1"), growing, rollout.Strategy{}, func(s *story) {
		s.Cluster("a1").Apply(crashing("cart"))
		s.apply(rollout.Options{}).Ends(ops.RunFailed, "the change is made, but", "default/cart")
		s.apply(rollout.Options{}).Ends(ops.RunFailed, "--accept health-gate=default/cart") // as a Job does by itself
		s.apply(rollout.Options{Accept: ops.Consents{"health-gate=default/cart"}}).Ends(ops.RunDone)
	})
	tell(t, sites("a1"), growing, rollout.Strategy{}, func(s *story) {
		s.Cluster("a1").Apply(crashing("cart"))
		s.plan = rollout.Of(s.plan.Members[0].Shown) // a saved plan has no gate
		s.apply(rollout.Options{}).Ends(ops.RunDone)
	})
}

func TestTheGateRaisesNoFalseAlarm(t *testing.T) {
	clusters := sites("a1", "b1")
	clusters[0].Objects += crashing("broken") + manifest.Deployment("idle", 0) + manifest.CronJob("nightly")
	tell(t, clusters, labelling, rollout.Strategy{}, func(s *story) {
		s.apply(rollout.Options{Only: "a1"}).Ends(ops.RunDone)
		s.Cluster("a1").Apply(manifest.Deployment("slow", 2, manifest.StartsIn(3*time.Minute)) + manifest.Job("batch", manifest.StartsIn(time.Hour)))
		deployed := time.Now()
		s.apply(rollout.Options{}).Ends(ops.RunDone, "default/slow in a1 has 0 of 2 pods ready, and is given time")
		if waited := s.began("b1/apps").Sub(deployed); waited < 3*time.Minute {
			s.Errorf("the next wave began after %v", waited)
		}
	})
}

func TestAWorkloadThatLackedPodsIsExcusedOnlyDownToWhatItHad(t *testing.T) {
	clusters := sites("a1", "b1")
	clusters[0].Objects += manifest.Deployment("big", 6, manifest.Requests("3", "1Gi"))
	tell(t, clusters, labelling, rollout.Strategy{}, func(s *story) {
		if words := s.plan.StrategyWords(); !strings.Contains(words, "unless it gets worse: default/big in a1 (2 of 6)") {
			s.Errorf("the preview says: %s", words)
		}
		s.apply(rollout.Options{Only: "a1"}).Ends(ops.RunDone)
		s.Cluster("a1").Change("apps", estate.Props{"count": 1})
		time.Sleep(20 * time.Minute)
		s.apply(rollout.Options{}).Ends(ops.RunPaused, "default/big in a1 has 1 of 6 pods ready")
	})
	had := rollout.Baseline{NotReady: []rollout.Shortfall{{Workload: "web", Ready: 8, Replicas: 10}}}
	for now, want := range map[[2]int]bool{{8, 12}: true, {3, 5}: true, {7, 10}: false, {2, 5}: false, {0, 2}: false} {
		if got := had.Excuses(rollout.Unhealthy{Workload: "web", Ready: now[0], Replicas: now[1]}); got != want {
			t.Errorf("%d of %d pods after 8 of 10: excused is %t", now[0], now[1], got)
		}
	}
}

func TestTheGateWaitsForNodesThatAnotherProcessAskedFor(t *testing.T) {
	grownElsewhere := func(s *story) {
		s.Cluster("a1").Change("apps", estate.Props{"count": 4})
		for _, done := s.progress(s.plan.Members[0].Target()); !done; _, done = s.progress(s.plan.Members[0].Target()) {
			time.Sleep(time.Second)
		}
	}
	const nodesReady = 10 * time.Minute
	tellUnder(t, sim.Settings{Settings: arm.Settings{NodesReady: nodesReady}}, sites("a1", "b1"), growing, rollout.Strategy{}, func(s *story) {
		grownElsewhere(s)
		succeeded := time.Now()
		s.apply(rollout.Options{}).Ends(ops.RunDone, "pool a1/apps has 2 of 4 nodes Ready")
		if waited := s.began("b1/apps").Sub(succeeded); waited < nodesReady-time.Second {
			s.Errorf("the next wave began after %v", waited)
		}
	})
	tellUnder(t, sim.Settings{Settings: arm.Settings{Unjoined: []arm.Unjoined{{Cluster: "a1", New: true}}}}, sites("a1", "b1"), growing, rollout.Strategy{}, func(s *story) {
		grownElsewhere(s)
		s.apply(rollout.Options{}).Ends(ops.RunPaused, "--accept health-gate=a1/apps")
		s.touched()
		s.apply(rollout.Options{Accept: ops.Consents{"health-gate=a1/apps"}}).Ends(ops.RunDone)
	})
}

func TestPodsThatNeverStartFailTheGate(t *testing.T) {
	tell(t, sites("a1", "b1"), labelling, rollout.Strategy{}, func(s *story) {
		s.Cluster("a1").Apply(manifest.Deployment("homeless", 1, manifest.Selects("tier", "none")))
		s.apply(rollout.Options{}).Ends(ops.RunPaused, "default/homeless")
	})
}

func TestAClusterThatCannotBeReadPassesOnlyIfItNeverCould(t *testing.T) {
	tell(t, sites("a1", "b1"), labelling, rollout.Strategy{}, func(s *story) {
		s.apply(rollout.Options{Only: "a1"}).Ends(ops.RunDone)
		s.Azure.Set(func(a *arm.Settings) { a.Unreachable = []string{"a1"} })
		s.apply(rollout.Options{}).Ends(ops.RunPaused, "cannot read the workloads of a1", "--accept health-gate=a1")
		s.touched("a1/apps")
		s.apply(rollout.Options{Accept: ops.Consents{"health-gate=a1"}}).Ends(ops.RunDone, "passes a1 unseen")
	})
	tellUnder(t, sim.Settings{Settings: arm.Settings{Unreachable: []string{"a1"}}}, sites("a1", "b1"), labelling, rollout.Strategy{}, func(s *story) {
		s.apply(rollout.Options{}).Ends(ops.RunDone, "passes a1 unseen")
	})
}
