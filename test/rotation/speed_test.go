package rotation

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"akspool/ops"
	"akspool/ops/props"
	"akspool/sim/estate"
	"akspool/sim/kubeapi/manifest"
)

const podStart = 30 * time.Second

// crowd is 50 workloads of 20 pods on 100 nodes. allowed is how many pods of each its budget lets be down.
func crowd(allowed func(workload int) int) estate.Cluster {
	var objects strings.Builder
	for i := range 50 {
		name := fmt.Sprint("app", i)
		objects.WriteString(manifest.Deployment(name, 20, manifest.StartsIn(podStart)) + manifest.MaxUnavailable(name, allowed(i)))
	}
	return estate.Of(objects.String()+manifest.DaemonSet("kube-system/agent"), estate.Pool("apps", "D2s_v5", 100))
}

func drainTime(t *testing.T, cluster estate.Cluster, batch ops.Batch) (took time.Duration) {
	tell(t, cluster, func(s *story) {
		run := s.operator().Does(ops.Change{Kind: ops.Rotate, Pool: "apps", NewName: "next", Drain: ops.DrainOptions{Batch: batch}})
		drain := run.Steps[slices.IndexFunc(run.Steps, func(step ops.StepProgress) bool { return step.Kind == ops.EvictPods })]
		took = drain.Ended.Sub(drain.Started)
		s.AssertNoHarm()
	})
	return took
}

// The times are simulated, so they are the same on any machine. make bench prints them.
func TestDrainSpeedInSimulatedTime(t *testing.T) {
	t.Run("a quarter may be down", func(t *testing.T) {
		t.Parallel()
		cluster := crowd(func(int) int { return 5 })
		serial, flowing := drainTime(t, cluster, ops.Batch{Nodes: 1}), drainTime(t, cluster, auto)
		t.Logf("one node at a time takes %v and auto %v: %.1f times faster", serial.Round(time.Second), flowing.Round(time.Second), float64(serial)/float64(flowing))
		if serial < 10*flowing {
			t.Error("auto is not ten times faster")
		}
	})
	t.Run("mixed budgets", func(t *testing.T) {
		t.Parallel()
		const bound = 20 / 2 * podStart // of the tightest budget
		took := drainTime(t, crowd(func(i int) int { return []int{2, 3, 5, 10}[i%4] }), auto)
		t.Logf("auto takes %v, and the budgets allow no less than %v: %.2f times that", took.Round(time.Second), bound, float64(took)/float64(bound))
		if took < bound || took > bound*3/2 {
			t.Error("auto is not within 1.5 times the lower bound")
		}
	})
}

func TestAutoKeepsThreeQuartersOfAWorkloadWithoutABudget(t *testing.T) {
	for _, nodes := range []int{1, 12} {
		tell(t, estate.Of(manifest.Deployment("web", 12), apps(nodes)), func(s *story) {
			s.operator().Does(inBatches(rotate, auto))
			if lowest := s.cluster.Kube().LowestReady("default/web"); lowest != 9 {
				s.Errorf("on %d nodes web fell to %d of 12 Ready pods", nodes, lowest)
			}
			s.rotated()
		})
	}
}

func TestAutoTriesANewPoolWithOneNodesPods(t *testing.T) {
	var objects string
	for i := range 6 {
		objects += manifest.Deployment(fmt.Sprint("app", i), 1, manifest.Requests("2500m", "1Gi"), manifest.CrashesOn("kubernetes.azure.com/agentpool=next"))
	}
	tell(t, estate.Of(objects, apps(6)), func(s *story) {
		run := s.operator().Start(inBatches(toNext, auto)).Ends(ops.RunPaused, "to recover")
		if len(run.Impact) != 1 {
			s.Errorf("a pool on which nothing runs took down %+v", run.Impact)
		}
	})
}

func TestAutoEvictsNoMoreThanThereIsRoomFor(t *testing.T) {
	large := manifest.Requests("2500m", "1Gi")
	tell(t, estate.Of(manifest.Deployment("one", 3, large)+manifest.Deployment("two", 3, large), apps(6, estate.Autoscaled(6, 8))), func(s *story) {
		s.operator().Does(with(inBatches(toNext, auto), func(c *ops.Change) {
			c.Edits = props.Edits{props.Set(props.VMSize, "Standard_E4s_v5"), props.Set(props.Count, 3), props.Set(props.MinCount, 3)}
		}))
		s.AssertNoHarm()
	})
}
