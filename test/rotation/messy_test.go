package rotation

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"akspool/ops"
	"akspool/ops/approval"
	"akspool/sim"
	"akspool/sim/estate"
	"akspool/sim/kubeapi/manifest"
	"akspool/test/operator"
)

var toNext = with(rotate, func(c *ops.Change) { c.NewName = "next" })

// Calico's and Cilium's operators have been such pods: https://github.com/projectcalico/calico/issues/8371
func TestAPodThatComesBackToACordonedNodeIsNotEvictedAgain(t *testing.T) {
	// Only the old pool has the label, which stands in for the scheduler's liking for an empty node.
	typha := manifest.Deployment("typha", 1, manifest.Tolerates(""), manifest.Selects("kubernetes.azure.com/agentpool", "apps"))
	tell(t, estate.Of(web(6)+typha, apps(3)), func(s *story) {
		s.operator().Start(accepting(toNext, ops.CheckPodFit)).Ends(ops.RunPaused, "default/typha-", "--accept returning-pod")
		if evictions := s.Calls(http.MethodPost, "/pods/typha-"); len(evictions) > 3 {
			s.Errorf("typha was evicted %d times from 3 nodes", len(evictions))
		}
		s.hasPools("apps", "next", "system")

		s.cluster.Apply(manifest.Deployment("typha", 1))
		time.Sleep(time.Minute)
		s.operator().Does(resume)
		s.hasPools("next", "system")
	})
}

func TestABudgetOfCrashingPodsCanBeBypassed(t *testing.T) {
	crashing := manifest.Deployment(ledger, 2, manifest.CrashesOn("kubernetes.io/os=linux")) + manifest.MinAvailable(ledger, 1)
	tell(t, estate.Of(web(6)+crashing, apps(3)), func(s *story) {
		s.operator().Start(accepting(toNext, ops.CheckBudget)).Ends(ops.RunPaused, "--accept bypass-budget")
		s.operator().Does(accepting(resume, ops.CheckBypassBudget))
		s.hasPools("next", "system")
	})
}

func TestARunPausesWhenSomethingKeepsUndoingItsWrites(t *testing.T) {
	for name, undo := range map[string]func(*story) error{
		"Cordon apps": func(s *story) error { return s.cluster.Kube().Cordon(s.cluster.Machines("apps")[0].Name, false) },
		"Switch the autoscaler of apps off": func(s *story) error {
			return s.cluster.Force("apps", `{"enableAutoScaling":true,"minCount":3,"maxCount":6}`)
		},
	} {
		tell(t, estate.Of(web(6), apps(3, estate.Autoscaled(3, 6))), func(s *story) {
			running := s.operator().Start(longRotation).Reaches("Create")
			for range 30 * 60 {
				if err := undo(s); err != nil {
					s.Fatal(err)
				}
				time.Sleep(time.Second)
			}
			if running.Now().State == ops.RunActive {
				s.Fatalf("%s is still being repeated after half an hour", name)
			}
			running.Ends(ops.RunPaused, name, "keeps being undone")
		})
	}
}

func TestAWaitThatComesAndGoesStillTimesOut(t *testing.T) {
	tell(t, estate.Of(web(6)+manifest.Deployment(ledger, 1), apps(3)), func(s *story) {
		running := s.operator().Start(toNext).Reaches("Create")
		s.cluster.Apply(manifest.MinAvailable(ledger, 1))
		running.Reaches("disruption budget " + ledger)
		flapping := s.cluster.Machines("next")[0].Name
		for i := range 12 {
			if err := s.cluster.Kube().Cordon(flapping, i%2 == 0); err != nil {
				s.Fatal(err)
			}
			time.Sleep(10 * time.Minute)
		}
		if running.Now().State == ops.RunActive {
			s.Fatal("the run still waits after two hours")
		}
		running.Ends(ops.RunPaused, "waited 30m")
	})
}

func TestAnOperationThatNeverEndsPausesARotation(t *testing.T) {
	tell(t, estate.Of(web(6), apps(3)), func(s *story) {
		running := s.operator().Start(rotate).Reaches("Create")
		s.Inject(sim.Fault{Path: "/operations/", Status: http.StatusOK})
		time.Sleep(3 * time.Hour)
		if running.Now().State == ops.RunActive {
			s.Fatal("the run still follows the operation after three hours")
		}
		running.Ends(ops.RunPaused, "waited 2h")
	})
}

// The request that switches the autoscaler off carries a count, and an old one would remove the newest nodes.
func TestADelayedWriteCarriesAFreshCount(t *testing.T) {
	off := ops.Change{Kind: ops.SetAutoscaler, Pool: "apps", Edits: ops.Autoscaler{}.Edits()}
	for name, fault := range map[string]sim.Fault{
		"throttled":   {Method: http.MethodPut, Status: http.StatusTooManyRequests, RetryAfter: 50, Times: 1},
		"slow checks": {Delay: 15 * time.Second, Path: "/Microsoft.Compute/"},
	} {
		t.Run(name, func(t *testing.T) {
			tell(t, estate.Of(web(6), apps(3, estate.Autoscaled(3, 8))), func(s *story) {
				shown := s.operator().Plan(off)
				o := operator.New(s.T, s.World) // with no cache of VM sizes
				s.Inject(fault)
				time.AfterFunc(5*time.Second, func() {
					if err := s.cluster.Grow("apps", 2); err != nil {
						s.Error(err)
					}
				})
				id, err := o.Apply(s.Context(), approval.Of(shown, ""))
				if err != nil {
					s.Fatal(err)
				}
				run := o.Follow(id, nil)
				if !strings.Contains(run.Outcome, "5 nodes") {
					s.Errorf("the pool had grown to 5 nodes, but %s", run.Outcome)
				}
			})
		})
	}
}

func TestOddPoolsAreRotatedAndDeleted(t *testing.T) {
	for name, c := range map[string]struct {
		pool    estate.Props
		objects string
	}{
		"no nodes":             {pool: apps(0)},
		"autoscaled from zero": {pool: apps(0, estate.Autoscaled(0, 4))},
		"Windows":              {apps(2, estate.Windows), manifest.Deployment("iis", 2, manifest.Selects("kubernetes.io/os", "windows"))},
		"spot":                 {apps(2, estate.Spot), manifest.Deployment("batch", 2, manifest.Tolerates(ops.SpotLabel), manifest.Selects(ops.SpotLabel, "spot"))},
	} {
		t.Run(name, func(t *testing.T) {
			tell(t, estate.Of(c.objects, c.pool).With(estate.TakesWindows), func(s *story) {
				s.operator().Does(rotate)
				s.rotated()
			})
		})
	}
	tell(t, estate.Of(web(4), apps(2), estate.MixedPool("mixed")), func(s *story) {
		s.operator().Does(with(remove, func(c *ops.Change) { c.Pool = "mixed" }))
		s.hasPools("apps", "system")
		s.AssertNoHarm()
	})
}

func TestPodsThatArePinnedToANodeAreNotEvictedWithoutEnd(t *testing.T) {
	tell(t, estate.Of(web(6), apps(3)), func(s *story) {
		soak := with(toNext, func(c *ops.Change) { c.Drain.Soak = ops.Duration(10 * time.Minute) })
		running := s.operator().Start(accepting(soak, ops.CheckBarePod)).Reaches("the soak to end")
		node := s.cluster.Machines("apps")[0].Name
		for i := range 15 {
			s.cluster.Apply(manifest.Pod(fmt.Sprint("pinned-", i), manifest.OnNode(node)))
			time.Sleep(10 * time.Second)
		}
		running.Ends(ops.RunPaused, "keep coming back to node "+node)
	})
}
