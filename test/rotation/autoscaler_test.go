package rotation

import (
	"testing"
	"time"

	"akspool/ops"
	"akspool/ops/props"
	"akspool/sim"
	"akspool/sim/arm"
	"akspool/sim/estate"
	"akspool/sim/kubeapi/manifest"
)

func TestTheOutgoingPoolDoesNotRegrow(t *testing.T) {
	for _, back := range []bool{false, true} {
		tell(t, estate.Of(web(10), apps(5, estate.Autoscaled(3, 12))), func(s *story) {
			o := s.operator()
			running := o.Start(rotate).Reaches("Cordon apps")
			if s.cluster.Pool("apps").Get("enableAutoScaling").Bool() {
				s.Error("apps was cordoned with its autoscaler on")
			}
			running.Reaches("evicted")
			s.cluster.Apply(manifest.Deployment("rush", 10, manifest.Requests("3", "1Gi")))
			if back {
				time.Sleep(time.Minute)
				o.Pause(running.ID)
				running.Ends(ops.RunPaused)
				if err := s.cluster.Kube().Delete("Deployment", "rush"); err != nil {
					s.Fatal(err)
				}
				s.operator().Does(rollback)
				s.rolledBack()
				return
			}
			running.Reaches("Delete pool apps")
			if machines := s.cluster.Machines("apps"); len(machines) != 5 {
				s.Errorf("apps had %d nodes when it was deleted, not 5", len(machines))
			}
			running.Ends(ops.RunDone)
			s.rotated()
		})
	}
}

func TestTheIncomingPoolIsNotShrunkWhileEmpty(t *testing.T) {
	const size = "Standard_E4s_v5"
	tell(t, estate.Of(web(16), apps(8, estate.Autoscaled(2, 10))), func(s *story) {
		running := s.operator().Start(with(rotate, func(c *ops.Change) { c.Edits = props.Edits{props.Set(props.VMSize, size)} })).Reaches("Create")
		s.cluster.Apply(manifest.MinAvailable("web", 16))
		running.Reaches("disruption budget")
		time.Sleep(25 * time.Minute)
		s.cluster.Apply(manifest.MinAvailable("web", 15))
		running.Reaches("Delete pool apps")
		if p := s.cluster.Pool("appstmp"); len(s.cluster.Machines("appstmp")) != 8 || p.Get("minCount").Int() != 8 {
			s.Errorf("the incoming pool has %d nodes and a minimum of %d, not 8 and 8", len(s.cluster.Machines("appstmp")), p.Get("minCount").Int())
		}
		running.Ends(ops.RunDone)
		s.isLike("apps", "apps", size)
		s.AssertNoHarm()
	})
}

func TestSurgeStaysWithinAQuotaThatASecondPoolWouldNot(t *testing.T) {
	const size = "Standard_E4s_v5"
	settings := sim.Settings{Settings: arm.Settings{Quotas: []arm.Quota{{Name: arm.RegionalQuota, Limit: (3 + 6 + 2) * 4}}}}
	tellUnder(t, settings, []estate.Cluster{estate.Of(web(12), apps(6))}, func(s *story) {
		change := with(rotate, func(c *ops.Change) { c.Edits = props.Edits{props.Set(props.VMSize, size)} })
		blockers := s.operator().Plan(change).Blockers()
		if len(blockers) == 0 || len(blockers[0].Offers) == 0 || blockers[0].Offers[0].Change.Drain.Surge != 2 {
			s.Fatalf("the plan does not offer a surge of 2: %+v", blockers)
		}
		s.operator().Does(blockers[0].Offers[0].Change)
		s.isLike("apps", "apps", size)
		s.AssertNoHarm()
		if machines := len(s.cluster.Machines("apps")); machines != 6 {
			s.Errorf("apps has %d nodes, not 6", machines)
		}
	})
}

// The least busy node is in a zone that the first new node is not, and the quota has room for no second one.
func TestASmallSurgeReachesEveryZoneOfTheDisks(t *testing.T) {
	const size = "Standard_E4s_v5"
	db := manifest.StatefulSet("db", []string{"westeurope-1", "westeurope-1", "westeurope-2", "westeurope-3"})
	settings := sim.Settings{Settings: arm.Settings{Quotas: []arm.Quota{{Name: arm.RegionalQuota, Limit: (3 + 3 + 1) * 4}}}}
	tellUnder(t, settings, []estate.Cluster{estate.Of(db, apps(3))}, func(s *story) {
		s.operator().Does(with(toNext, func(c *ops.Change) { c.Edits, c.Drain.Surge = props.Edits{props.Set(props.VMSize, size)}, 1 }))
		s.isLike("next", "apps", size)
		s.AssertNoHarm()
	})
}
