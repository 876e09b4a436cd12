package change_test

import (
	"testing"
	"time"

	"akspool/ops"
	"akspool/ops/props"
	"akspool/sim/estate"
	"akspool/sim/simtest"
	"akspool/ui/screen"
	"akspool/ui/uitest"
)

func TestTheHistoryUndoesARunOnceAColleaguesChangeIsAccepted(t *testing.T) {
	story{}.tell(t, func(t *testing.T, op *uitest.Operator, world *simtest.World) {
		cluster, _ := ops.ParseClusterID(world.Main().ID())
		op.With(func(ctx *screen.Context) {
			ctx.Review(ops.Change{Kind: ops.Scale, Cluster: cluster, Pool: "apps", Edits: props.Edits{props.Set(props.Count, 4)}})
		}).Sees(ready).Press("y").Sees(done)
		world.Main().Change("apps", estate.Props{"count": 5})
		op.Wait(5*time.Minute).Press("u").Sees("Scale apps (undo of", "changed-since").Press("esc", "esc")

		op.Press("H").Sees("1 operation").Press("u").Sees("it was 3, the run set 4", "now 5", "Accept changed-since for apps").FitsAnySize()
		op.Press("y").Sees("The plan is blocked")
		op.Press("A").Sees("[x] Accept changed-since").Press("y").Sees(done)
		expect(t, world, "apps", "count", "3")

		op.Press("esc").Sees("2 operations").Press("end", "u").Sees("Nothing to do", "Scale apps").FitsAnySize()
	})
}
