package rotation

import (
	"strings"
	"testing"

	"akspool/ops"
	"akspool/ops/follow"
	"akspool/ops/wire"
	"akspool/sim/estate"
	"akspool/test/operator"
)

func TestOnlyTheSameMachineTakesADeadRunnersLeaseAtOnce(t *testing.T) {
	for _, sameMachine := range []bool{true, false} {
		tell(t, estate.Of(web(3), apps(3)), func(s *story) {
			state := s.TempDir()
			at := func() *operator.Operator {
				return operator.New(s.T, s.World, func(w *wire.Settings) { w.Engine.StateDir = state })
			}
			killed := at()
			killed.Machine.DieAt(2, true)
			killed.Start(rotate).Ends(ops.RunPaused)
			if !sameMachine {
				state = s.TempDir() // the host name and the process ID are still the same
			}
			o := at()
			if o.Progress(s.Context(), o.Cluster(), "apps", follow.Progress{}).Runner.Live() == sameMachine {
				s.Errorf("on the same machine: %t; the runner is shown as live: %[1]t", sameMachine)
			}
			log := operator.Log(o.Does(resume))
			if waited := strings.Contains(log, "the Lease of"); waited == sameMachine {
				s.Errorf("on the same machine: %t; waited for the Lease: %t", sameMachine, waited)
			}
			s.rotated()
		})
	}
}
