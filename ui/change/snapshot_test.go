package change_test

import (
	"testing"

	"akspool/sim/simtest"
	"akspool/ui/uitest"
)

func TestTakeUseTagAndDeleteASnapshot(t *testing.T) {
	story{}.tell(t, func(t *testing.T, op *uitest.Operator, world *simtest.World) {
		op.Press("O").Sees("no pool snapshots", "press B").Press("esc")
		op.Press("B").Type("tested").Press("enter").Sees(ready, "Create snapshot tested").Lacks("Capacity").Press("y").Sees(done).Press("esc")
		op.Press("O").SeesRow("tested", "aks-main/apps", "1.33.5").Golden("snapshots")
		op.Press("n").Type("copy").Press("ctrl+s").Sees(ready).Press("y").Sees(done).Press("esc")
		expect(t, world, "copy", "nodeImageVersion", world.Main().Pool("apps").Get("nodeImageVersion").Str)
		op.Press("e").Type("stage=ok").Press("enter").Sees(ready).Press("y").Sees(done).Press("esc").Sees("stage=ok")
		op.Press("D").Sees(ready).Press("y").Type("tested").Press("enter").Sees(done).Press("esc").Sees("no pool snapshots")
	})
}
