package rotation

import (
	"slices"
	"testing"
	"time"

	"akspool/ops"
	"akspool/ops/diagnose"
	"akspool/ops/props"
	"akspool/sim"
	"akspool/sim/arm"
	"akspool/sim/estate"
	"akspool/sim/kubeapi/manifest"
)

func TestNothingIsDrainedUntilTheNewNodesOfferTheirGPUs(t *testing.T) {
	never := sim.Settings{Settings: arm.Settings{GPUsReady: 1000 * time.Hour}}
	cluster := []estate.Cluster{estate.Of(web(2), estate.Pool("apps", "NC4as_T4_v3", 2))}
	t.Run("in a rotation", func(t *testing.T) {
		tellUnder(t, never, cluster, func(s *story) {
			o := s.operator()
			o.Start(with(rotate, func(c *ops.Change) { c.Edits = props.Edits{props.Set(props.VMSize, "Standard_NC8as_T4_v3")} })).
				Ends(ops.RunPaused, "0 of 2 Ready", "offers no GPU", "health-gate=apps")
			if moves := s.cluster.Kube().Moves(); len(moves) > 0 {
				t.Errorf("pods have moved: %+v", moves)
			}
			if d, err := o.Diagnose(s.Context(), o.Cluster().ID, "", nil); err != nil || d.Causes[0].ID != diagnose.NoGPU {
				t.Errorf("why says %+v, %v", d.Causes, err)
			}
			o.Does(with(resume, func(c *ops.Change) { c.Accept = ops.Consents{"health-gate=apps"} }))
		})
	})
	t.Run("in a replacement", func(t *testing.T) {
		tellUnder(t, never, cluster, func(s *story) {
			s.cluster.Kube()
			s.operator().Start(ops.Change{Kind: ops.RemoveNodes, Nodes: []string{s.cluster.Machines("apps")[0].Name}, Replace: true}).Ends(ops.RunPaused, "offers no GPU")
		})
	})
}

func TestAPoolWithDeallocatedNodesIsChangedLikeAnyOther(t *testing.T) {
	parked := func(name string, told func(*story)) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			tell(t, estate.Of("", apps(7, estate.Props{"scaleDownMode": "Deallocate"})), func(s *story) {
				s.cluster.Change("apps", estate.Props{"count": 3})
				time.Sleep(5 * time.Minute)
				s.cluster.Apply(web(6))
				time.Sleep(time.Minute)
				told(s)
				if count := s.cluster.Pool("apps").Get("count").Int(); count != 3 {
					s.Errorf("the pool ends with %d nodes", count)
				}
				s.AssertNoHarm()
			})
		})
	}
	parked("rotate", func(s *story) { s.operator().Does(rotate) })
	parked("rotate with a surge", func(s *story) { s.operator().Does(with(rotate, func(c *ops.Change) { c.Drain.Surge = 1 })) })
	parked("roll back", func(s *story) {
		s.operator().Start(with(rotate, func(c *ops.Change) { c.Drain.Hold = true })).Ends(ops.RunPaused)
		s.operator().Does(rollback)
	})
	parked("replace a node", func(s *story) {
		s.operator().Does(ops.Change{Kind: ops.RemoveNodes, Nodes: []string{s.cluster.Machines("apps")[0].Name}, Replace: true})
	})
	parked("scale in too far", func(s *story) {
		plan := s.operator().Plan(scaleTo(1))
		if !slices.ContainsFunc(plan.Blockers(), func(f ops.Finding) bool { return f.Check == "stranded-pods" }) {
			s.Errorf("six pods are taken to fit on one node: %+v", plan.Findings)
		}
	})
}

func TestThePodsOfAnEvictedSpotNodeNeedNoConsent(t *testing.T) {
	pods := manifest.Deployment("web", 2, manifest.OnePerNode(), manifest.Tolerates("kubernetes.azure.com/scalesetpriority"))
	tell(t, estate.Of(pods, apps(2, estate.Spot, estate.Props{"scaleSetEvictionPolicy": "Deallocate"})), func(s *story) {
		s.cluster.Apply(manifest.EvictedNode("apps/1"))
		time.Sleep(10 * time.Minute)
		o := s.operator()
		if plan := o.Plan(rotate); !slices.Contains(plan.Passed, ops.CheckDeadNode) {
			t.Errorf("the plan takes it for a dead node: %+v", plan.Findings)
		}
		o.Does(rotate)
	})
}
