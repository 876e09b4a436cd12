package progress_test

import (
	"testing"
	"time"

	"akspool/ops"
	"akspool/ops/props"
	"akspool/sim/estate"
	"akspool/sim/kubeapi/manifest"
	"akspool/sim/simtest"
	"akspool/test/operator"
	"akspool/ui/uitest"
)

func TestAColleaguesRotationIsFollowedAndTakenOver(t *testing.T) {
	tell(t, "", func(t *testing.T, op *uitest.Operator, world *simtest.World) {
		colleague := operator.New(t, world)
		running := colleague.Start(ops.Change{Kind: ops.Rotate, Pool: "apps", Edits: props.Edits{props.Set(props.VMSize, "Standard_D8s_v5")}})
		op.Sees("akspool is running it").Lacks("R resume").Press("p").Sees("running · following", "Create temporary pool", "by "+running.Now().By).Lacks("R resume")
		op.Resize(160, 50).Sees("Workloads", "Standard_D4s_v5 → Standard_D8s_v5").SeesRow("shop/web", "9/9").FitsAnySize().Resize(80, 24)
		colleague.Pause(running.ID)
		op.Sees("■ paused", "paused on request", " of 12: ", "Resume it with R").Press("b").Sees("Roll back the rotation")
		apply(op).Sees(done)
		assertPools(t, world, "Standard_D4s_v5", "")
	})
}

func TestAColleaguesUpgradeIsFollowed(t *testing.T) {
	tell(t, manifest.MinAvailable("shop/web", 9), func(_ *testing.T, op *uitest.Operator, world *simtest.World) {
		op.Press("p").Sees("No operation is running on pool apps")
		world.Main().Change("apps", estate.Props{"orchestratorVersion": "1.33.5"})
		op.Wait(time.Minute).Sees("Upgrading, begun 1m", "colleague@example.com", "0 of 3 nodes")
		op.Press("p").Sees("Obstacle", "shop/web").FitsAnySize()
		world.Main().Apply(manifest.MinAvailable("shop/web", 3))
		op.Sees("1 of 3 nodes upgraded").Lacks("Obstacle")
		world.AssertNoWrites()
	})
}
