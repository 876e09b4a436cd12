package rotation

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/props"
	"akspool/sim"
	"akspool/sim/estate"
	"akspool/sim/kubeapi/manifest"
	"akspool/test/operator"
)

func scaleAppsTo(count int) ops.Change {
	return ops.Change{Kind: ops.Scale, Pool: "apps", Edits: props.Edits{props.Set(props.Count, count)}}
}

func (s *story) removalOfFirstNode() (change ops.Change, node string) {
	node = s.cluster.Machines("apps")[0].Name
	return ops.Change{Kind: ops.RemoveNodes, Pool: "apps", Nodes: []string{node}}, node
}

// landsOn opens a node and starts a pod there that nobody has consented to lose.
func (s *story) landsOn(node string) {
	s.Helper()
	if err := s.cluster.Kube().Cordon(node, false); err != nil {
		s.Fatal(err)
	}
	s.cluster.Apply(manifest.Pod("latecomer", manifest.OnNode(node)))
}

func (s *story) sparedTheLatecomer(run ops.Run) {
	s.Helper()
	s.AssertNoHarm()
	if run.State == ops.RunDone {
		s.Errorf("the run is done:\n%s", operator.Log(run))
	}
}

func TestEachTryAtADestructiveWriteRestsOnANewProof(t *testing.T) {
	faults := map[string]sim.Fault{
		"unavailable":   {Status: http.StatusServiceUnavailable},
		"dropped":       {Drop: true},
		"token refused": {Status: http.StatusUnauthorized},
	}
	writes := map[ops.ChangeKind]struct{ method, step string }{
		ops.RemoveNodes: {http.MethodPost, "Delete the machine"},
		ops.Delete:      {http.MethodDelete, "Delete"},
		ops.Stop:        {http.MethodPut, "Stop"},
	}
	for name, fault := range faults {
		for kind, write := range writes {
			t.Run(string(kind)+"/"+name, func(t *testing.T) {
				tell(t, estate.Of("", apps(2)), func(s *story) {
					change, node := s.removalOfFirstNode()
					if kind != ops.RemoveNodes {
						change = ops.Change{Kind: kind, Pool: "apps"}
					}
					fault.Method, fault.Path, fault.Times, fault.Delay = write.method, "/agentPools/apps", 1, 20*time.Second
					s.Inject(fault)
					o := s.operator()
					running := o.Start(change).Reaches("step: " + write.step)
					time.Sleep(time.Second)
					s.landsOn(node)
					s.sparedTheLatecomer(o.Follow(running.ID, nil))
				})
			})
		}
	}
}

func TestAWriteThatWasHeldUpIsProvenAgain(t *testing.T) {
	for _, kind := range []ops.ChangeKind{ops.RemoveNodes, ops.Stop} {
		t.Run(string(kind), func(t *testing.T) {
			tell(t, estate.Of("", apps(2)), func(s *story) {
				change, node := s.removalOfFirstNode()
				o, last := s.operator(), 3 // after the cordon and the mark of the drain
				if kind == ops.Stop {
					change, last = ops.Change{Kind: kind, Pool: "apps"}, 1
				}
				o.Machine.SuspendAt(last, false, 20*time.Second)
				running := o.Start(change)
				time.Sleep(10 * time.Second)
				if step := running.Now().Steps[len(running.Now().Steps)-1]; !o.Machine.Suspended() || step.State != ops.RunActive {
					s.Fatalf("the machine is not suspended at its last step:\n%s", operator.Log(running.Now()))
				}
				s.landsOn(node)
				run := o.Follow(running.ID, nil)
				s.sparedTheLatecomer(run)
				if kind == ops.Stop && (run.Err == nil || run.Err.Kind != errs.Refused || !strings.Contains(run.Err.Error(), "latecomer")) {
					s.Errorf("the stop ended with %v", run.Err)
				}
			})
		})
	}
}

func TestAnEvictionThatWasHeldUpPastItsLeaseDoesNotLeave(t *testing.T) {
	tell(t, estate.Of(web(3), apps(3)), func(s *story) {
		lift := s.Inject(sim.Fault{API: sim.Kube, Path: "/eviction", Status: http.StatusServiceUnavailable})
		sleeper := s.operator()
		running := sleeper.Start(rotate).Reaches("cannot evict")
		// The Lease lapses in this time, and the request does not time out.
		sleeper.Machine.SuspendAt(sleeper.Machine.Writes()+1, false, 28*time.Second)
		renewable := s.Inject(sim.Fault{API: sim.Kube, Method: http.MethodPut, Path: "/leases/", Status: http.StatusServiceUnavailable})
		lift()
		time.Sleep(2 * time.Minute)
		if evicted := s.accepted(http.MethodPost, "/eviction"); len(evicted) > 0 {
			s.Errorf("%s arrived without the Lease", evicted[0].Path)
		}
		renewable()
		running.Ends(ops.RunDone)
		s.rotated()
	})
}

func TestAChangeGoesOnAfterALongSleep(t *testing.T) {
	tell(t, estate.Of(web(3), apps(3)), func(s *story) {
		o := s.operator()
		o.Machine.SuspendAt(1, false, time.Hour)
		o.Does(scaleAppsTo(4))
		if puts := s.Calls(http.MethodPut, "/agentPools/"); len(puts) != 1 {
			s.Errorf("%d writes arrived", len(puts))
		}
	})
}

func TestASlowAzureStillTakesWrites(t *testing.T) {
	tell(t, estate.Of(web(3), apps(3)), func(s *story) {
		s.Inject(sim.Fault{Method: http.MethodGet, Path: "/agentPools", Delay: 15 * time.Second})
		s.operator().Does(rotate)
		s.rotated()
	})
}

func TestAWriteWhoseTokenIsRefusedIsSentAgainByTheEngine(t *testing.T) {
	for name, fault := range map[string]sim.Fault{
		"Azure":      {Path: "/deleteMachines", Status: http.StatusUnauthorized},
		"Kubernetes": {API: sim.Kube, Path: "/eviction", Status: http.StatusUnauthorized},
	} {
		t.Run(name, func(t *testing.T) {
			tell(t, estate.Of(web(6), apps(4)).With(estate.EntraID), func(s *story) {
				change, _ := s.removalOfFirstNode()
				lift := s.Inject(fault)
				run := s.operator().Start(change).Ends(ops.RunPaused, "az login")
				if log := operator.Log(run); !strings.Contains(log, "a retry") || run.Ended.Sub(run.Started) > 5*time.Minute {
					s.Errorf("a token that no new one cures was not given up on after a second try:\n%s", log)
				}
				lift()
				fault.Times = 1
				s.Inject(fault)
				s.operator().Does(change)
				s.AssertNoHarm()
			})
		})
	}
}

func TestAWaitShowsItsTimeAndOneBeyondTheLimitIsNotBegun(t *testing.T) {
	tell(t, estate.Of(web(3), apps(3)), func(s *story) {
		s.Inject(sim.Fault{Method: http.MethodPut, Status: http.StatusTooManyRequests, RetryAfter: 90, Times: 1})
		s.operator().Start(scaleAppsTo(4)).Reaches("a retry in 1m30s").Ends(ops.RunDone)

		for _, status := range []int{http.StatusTooManyRequests, http.StatusServiceUnavailable} {
			s.Inject(sim.Fault{Method: http.MethodPut, Status: status, RetryAfter: 3600, Times: 1})
			then := time.Now().Add(time.Hour).Format(time.TimeOnly)
			if run := s.operator().Start(scaleAppsTo(5)).Ends(ops.RunFailed, "Try again in 1h", then); !run.Ended.Equal(run.Started) {
				s.Errorf("the run waited for %s", run.Ended.Sub(run.Started))
			}
		}
	})
}

func TestAWaitBeyondTheLimitPausesARotationWhoeverAsksForIt(t *testing.T) {
	for name, fault := range map[string]sim.Fault{
		"a write": {Method: http.MethodDelete},
		"a read":  {Method: http.MethodGet},
		"a login": {API: sim.Login, Method: http.MethodPost},
	} {
		t.Run(name, func(t *testing.T) {
			tellUnder(t, sim.Settings{TokenLifetime: 8 * time.Second}, []estate.Cluster{estate.Of(web(3), apps(3))}, func(s *story) {
				running := s.operator().Start(rotate).Reaches("evicted")
				fault.Status, fault.RetryAfter = http.StatusTooManyRequests, 3600
				s.Inject(fault)
				running.Ends(ops.RunPaused, "Try again in ", "exceed akspool's limit", "rotation resume")
			})
		})
	}
}

func TestALoginThatGivesNoAnswerIsRiddenOut(t *testing.T) {
	for name, fault := range map[string]sim.Fault{
		"dropped": {Drop: true}, "silent": {Delay: time.Hour}, "timed out": {Status: http.StatusRequestTimeout},
	} {
		t.Run(name, func(t *testing.T) {
			cluster := estate.Of(web(3), apps(3)).With(estate.EntraID)
			tellUnder(t, sim.Settings{TokenLifetime: 8 * time.Second}, []estate.Cluster{cluster}, func(s *story) {
				running := s.operator().Start(rotate).Reaches("Create")
				fault.API, fault.Method = sim.Login, http.MethodPost
				lift := s.Inject(fault)
				running.Reaches("sign-in service did not answer")
				lift()
				running.Ends(ops.RunDone)
				s.rotated()
			})
		})
	}
}
