package rotation

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"akspool/ops"
	"akspool/ops/wire"
	"akspool/sim"
	"akspool/sim/arm"
	"akspool/sim/estate"
	"akspool/sim/kubeapi/manifest"
	"akspool/sim/link"
	"akspool/sim/simtest"
	"akspool/test/operator"
)

var (
	safeguards   = estate.Props{"safeguardsProfile": estate.Props{"level": "Enforce"}}
	hostedSystem = estate.Props{"hostedSystemProfile": estate.Props{"enabled": true}}
)

const labelWarning = "the cluster denies changes to the labels and taints of nodes"

func (s *story) dryRuns() []sim.Request {
	return slices.DeleteFunc(s.Requests(), func(r sim.Request) bool { return !r.DryRun })
}

func TestEveryDrainWorksWithoutTheLabelThatSafeguardsDenies(t *testing.T) {
	// Its pods tolerate a cordon, so akspool also tries to taint the nodes.
	typha := manifest.Deployment("typha", 2, manifest.Tolerates("node.kubernetes.io/unschedulable"))
	spare := estate.Pool("spare", "D8s_v5", 2)
	for name, objects := range map[string]string{"rotate": web(4), "auto": web(4), "delete": web(4), "remove-node": web(4), "taint": typha} {
		// Without the add-on in the cluster's properties, the plan cannot know.
		for _, known := range []bool{true, false} {
			cluster := estate.Of(objects, apps(3), spare)
			if known {
				cluster = cluster.With(safeguards)
			}
			tell(t, cluster, func(s *story) {
				change := map[string]ops.Change{
					"rotate": rotate, "auto": with(rotate, func(c *ops.Change) { c.Drain.Batch.Auto = true }), "delete": remove,
					"remove-node": s.removeNode(), "taint": accepting(rotate, ops.CheckReturningPod),
				}[name]
				if s.cluster.Kube().Enforce(link.Admission{NodeEdits: true}); known {
					s.finds(change, "admission", ops.Warning, "load balancer", "restrictednodeedits")
					s.AssertNoWrites()
					s.isTidy()
				}
				if log := operator.Log(s.operator().Does(change)); strings.Count(log, labelWarning) != 1 {
					s.Errorf("%s did not warn once:\n%s", name, log)
				}
				if s.isTidy(); name != "taint" {
					s.AssertNoHarm()
				}
				if !known && len(s.dryRuns()) > 0 {
					s.Error("a cluster without the add-on got a dry run")
				}
			})
		}
	}
}

func TestARollbackUnderSafeguardsNamesTheLabelsThatItCannotRemove(t *testing.T) {
	tell(t, estate.Of(web(4), apps(3)), func(s *story) {
		s.operator().Start(with(rotate, func(c *ops.Change) { c.Drain.Hold = true })).Ends(ops.RunPaused)
		s.cluster.Kube().Enforce(link.Admission{NodeEdits: true})
		if log := operator.Log(s.operator().Does(rollback)); strings.Count(log, "until someone removes its label "+ops.ExcludeLabel) != 3 {
			s.Errorf("the labels are not named:\n%s", log)
		}
		s.hasPools("apps", "system")
		s.AssertNoHarm()
	})
}

func TestARotationIsRefusedIfAdmissionControlDeniesACordon(t *testing.T) {
	tell(t, estate.Of(web(4), apps(3)).With(safeguards), func(s *story) {
		lift := s.Inject(sim.Fault{API: sim.Kube, Method: http.MethodPatch, Status: http.StatusBadRequest, Message: `admission webhook "frozen.example" denied the request: no`})
		s.refuses(rotate, "admission", "denies a cordon", "frozen.example")
		lift()
		s.Inject(sim.Fault{API: sim.Kube, Method: http.MethodPatch, Status: http.StatusBadRequest, Message: "a webhook does not support dry run"})
		s.finds(rotate, "admission", ops.Unknown, "does not support dry run")
	})
}

func TestAReadOnlyClusterGetsNoDryRun(t *testing.T) {
	tell(t, estate.Of(web(4), apps(3)).With(safeguards), func(s *story) {
		plan := operator.New(s.T, s.World, func(w *wire.Settings) { w.Engine.ReadOnly = true }).Plan(rotate)
		if slices.Contains(plan.Passed, "admission") || len(s.dryRuns()) > 0 {
			s.Errorf("%v passed, after the dry runs %v", plan.Passed, s.dryRuns())
		}
	})
}

func TestTheLeaseIsInTheDefaultNamespaceOnAutomatic(t *testing.T) {
	for _, traits := range []estate.Props{nil, hostedSystem} {
		synctest.Test(t, func(t *testing.T) {
			scenario := estate.Scenario(sim.Settings{}, estate.Of(web(4), apps(3)).With(traits))
			scenario.Clusters = []byte(strings.Replace(string(scenario.Clusters), `"name":"Base"`, `"name":"Automatic"`, 1))
			w := simtest.Run(t, scenario)
			running := operator.New(t, w).Start(rotate).Reaches("Cordon")
			if leases := w.Main().Kube().Leases(); len(leases) != 1 || leases[0].Namespace != "default" {
				t.Errorf("the Leases are %v", leases)
			}
			if log := operator.Log(running.Ends(ops.RunDone)); !strings.Contains(log, labelWarning) {
				t.Errorf("Automatic allowed the label:\n%s", log)
			}
			w.AssertNoHarm()
		})
	}
}

func TestADeniedLeaseStopsARotationBeforeItsFirstWriteToAzure(t *testing.T) {
	tell(t, estate.Of(web(4), apps(3)), func(s *story) {
		s.cluster.Kube().Enforce(link.Admission{SystemWrites: true})
		s.operator().Start(rotate).Ends(ops.RunFailed, "aks-managed-protect-system-namespaces", "admission rule")
		s.rolledBack()
	})
}

func TestAPodOfKubeSystemMovesOnlyIfAKSAllowsItsEviction(t *testing.T) {
	for _, allowed := range []bool{false, true} {
		settings := sim.Settings{Settings: arm.Settings{Readings: arm.Readings{SystemEvictionsAllowed: allowed}}}
		cluster := estate.Of(manifest.Deployment("kube-system/addon", 2), apps(3)).With(hostedSystem)
		tellUnder(t, settings, []estate.Cluster{cluster}, func(s *story) {
			if !allowed {
				s.refuses(rotate, "admission", "kube-system/addon", "aks-managed-protect-system-namespaces")
				return
			}
			s.operator().Does(rotate)
			s.rotated()
		})
	}
}
