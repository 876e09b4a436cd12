package rotation

import (
	"strings"
	"testing"
	"time"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/sim/estate"
	"akspool/sim/kubeapi/manifest"
	"akspool/test/operator"
)

func TestANodeThatIsReadyButStillTaintedIsWaitedFor(t *testing.T) {
	db := manifest.StatefulSet("db", []string{"westeurope-1", "westeurope-2", "westeurope-3"})
	tell(t, estate.Of(web(6)+db, apps(3, estate.Autoscaled(3, 6))), func(s *story) {
		s.cluster.Kube().SlowTaints(time.Minute)
		if log := operator.Log(s.operator().Does(rotate)); strings.Contains(log, "room for pod") {
			s.Errorf("the drain began too soon:\n%s", log)
		}
		s.rotated()
	})
}

func TestALoginThatMayNotDrainIsRefusedBeforeAnyWrite(t *testing.T) {
	for verb, resource := range map[string]string{"patch": "nodes", "create": "pods/eviction", "update": "leases"} {
		tell(t, estate.Of(web(6), apps(3)), func(s *story) {
			s.cluster.Kube().Deny(verb, resource)
			if _, err := s.operator().Try(rotate); !errs.Is(err, errs.Refused) || !strings.Contains(err.Error(), verb+" "+resource) {
				s.Errorf("without %s %s: %v", verb, resource, err)
			}
			s.AssertNoWrites()
		})
	}
}

func TestNodesLeaveTheLoadBalancerABatchAtATime(t *testing.T) {
	tell(t, estate.Of(web(10), apps(5)), func(s *story) {
		running := s.operator().Start(with(toNext, func(c *ops.Change) { c.Drain.Batch.Nodes = 2 })).Reaches("evicted")
		cordoned, excluded := 0, 0
		for _, n := range s.cluster.Kube().Nodes() {
			if n.Spec.Unschedulable {
				cordoned++
			}
			if _, has := n.Labels[ops.ExcludeLabel]; has {
				excluded++
			}
		}
		if cordoned != 5 || excluded != 2 {
			s.Errorf("at the first eviction %d nodes were cordoned and %d out of the load balancer, not 5 and 2", cordoned, excluded)
		}
		running.Ends(ops.RunDone)
		s.isTidy()
	})
}

func TestTheGateWaitsNeitherForAJobNorForReplicasThatAreNoLongerWanted(t *testing.T) {
	api := func(replicas int) string {
		return manifest.Deployment("api", replicas, manifest.Requests("500m", "1Gi"), manifest.StartsIn(time.Minute))
	}
	tell(t, estate.Of(api(9)+manifest.Job("report", manifest.CrashesOn("kubernetes.azure.com/agentpool=next")), apps(3)), func(s *story) {
		running := s.operator().Start(toNext).Reaches("to recover")
		s.cluster.Apply(api(3))
		running.Ends(ops.RunDone)
		s.hasPools("next", "system")
	})
}
