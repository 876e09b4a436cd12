package rotation

import (
	"testing"
	"time"

	"akspool/ops"
	"akspool/sim/estate"
	"akspool/sim/kubeapi/manifest"
)

// A rotation is measured against what the simulator makes it wait for. The time is simulated, so the figure is the
// same on any machine. It is a test because synctest does not run in a benchmark; make bench prints it.
func TestOverheadInSimulatedTime(t *testing.T) {
	const (
		nodes, soak = 6, 2 * time.Minute
		// The simulator's durations. The budget lets one pod move at a time.
		update, create, nodeReady, daemonStart, deletion = 7 * time.Second, 176 * time.Second, 20 * time.Second, 10 * time.Second, 37 * time.Second

		move       = create + nodeReady + daemonStart + update + 2*nodes*podStart + soak + deletion // the update holds the autoscaler
		inevitable = update + 2*move + update                                                       // the claim and the finish
	)
	objects := manifest.Deployment("web", 2*nodes, manifest.Requests("1500m", "1Gi"), manifest.StartsIn(podStart)) +
		manifest.MaxUnavailable("web", 1) + manifest.DaemonSet("kube-system/agent")
	tell(t, estate.Of(objects, apps(nodes, estate.Autoscaled(nodes, 10))), func(s *story) {
		run := s.operator().Does(with(rotate, func(c *ops.Change) { c.Drain.Soak = ops.Duration(soak) }))
		took := run.Ended.Sub(run.Started)
		overhead := 100 * float64(took-inevitable) / float64(inevitable)
		s.Logf("the rotation took %v, of which %v cannot be avoided: %.1f%% overhead", took.Round(time.Second), inevitable, overhead)
		if overhead < 0 || overhead > 5 {
			s.Error("the overhead is not between 0 and 5%")
		}
	})
}
