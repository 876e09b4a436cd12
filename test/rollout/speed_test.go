package rollout_test

import (
	"flag"
	"fmt"
	"net/http"
	"runtime/debug"
	"runtime/metrics"
	"slices"
	"testing"
	"time"

	"akspool/ops"
	"akspool/ops/rollout"
	"akspool/ops/seq"
	"akspool/sim"
	"akspool/sim/arm"
	"akspool/sim/estate"
	"akspool/sim/kubeapi/manifest"
)

var fleetSize = flag.Int("clusters", 0, "the size of the fleet in TestRolloutSpeedInSimulatedTime; make bench gives 100")

// shaped is a cluster of one of three shapes, whose rotations take different times.
func shaped(name string, shape int) estate.Cluster {
	c := site(name, [][]string{{"apps"}, {"apps"}, {"apps", "work"}}[shape]...)
	if shape == 1 {
		c.Objects += manifest.Deployment("slow", 4, manifest.StartsIn(time.Minute)) + manifest.MaxUnavailable("slow", 1)
	}
	return c
}

var distant = sim.Settings{Latency: 100 * time.Millisecond, Settings: arm.Settings{
	Quotas: []arm.Quota{{Limit: 10000}, {Name: arm.RegionalQuota, Limit: 10000}},
}}

// timeAlone is how long a cluster's pools take as single changes, one after another, in a world of their own.
func timeAlone(t *testing.T, cluster estate.Cluster) (took time.Duration) {
	tellUnder(t, distant, []estate.Cluster{cluster}, rotating, rollout.Strategy{}, func(s *story) {
		for _, m := range s.plan.Members {
			run := s.operator().Does(m.Shown.Change)
			took += run.Ended.Sub(run.Started)
		}
	})
	return took
}

// criticalPath gives the longest cluster that is left to the slot that is free first, with no time between two changes.
func criticalPath(clusters []time.Duration, limit int) time.Duration {
	slots := make([]time.Duration, limit)
	for _, took := range slices.Backward(slices.Sorted(slices.Values(clusters))) {
		slots[slices.Index(slots, slices.Min(slots))] += took
	}
	return slices.Max(slots)
}

// resident is the memory that the Go runtime holds, for akspool and the simulator together.
func resident() uint64 {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	metrics.Read(samples)
	return samples[0].Value.Uint64() - samples[1].Value.Uint64()
}

// The times are simulated, so they are the same on any machine. make test takes a small fleet, and make bench prints the figures.
func TestRolloutSpeedInSimulatedTime(t *testing.T) {
	size, limit, layouts := 6, 2, []int{1}
	if *fleetSize > 0 {
		size, limit, layouts = *fleetSize, 10, []int{1, 10}
	}
	alone := seq.Map([]int{0, 1, 2}, func(shape int) time.Duration { return timeAlone(t, shaped("a", shape)) })
	for _, subscriptions := range layouts {
		var clusters []estate.Cluster
		waves := make([][]time.Duration, 3)
		for i := range size {
			wave := seq.Count([]int{5, 30}, func(percent int) bool { return i*100 >= percent*size })
			c := shaped(fmt.Sprintf("%c%03d", 'a'+wave, i), i%3)
			c.Subscription = fmt.Sprintf("11111111-2222-4333-8444-%012d", i%subscriptions)
			clusters, waves[wave] = append(clusters, c), append(waves[wave], alone[i%3])
		}
		path := seq.Sum(waves, func(wave []time.Duration) time.Duration { return criticalPath(wave, limit) })
		tellUnder(t, distant, clusters, rotating, rollout.Strategy{MaxParallel: limit}, func(s *story) {
			time.Sleep(10 * time.Minute) // the plan is reviewed
			debug.FreeOSMemory()
			before, began := resident(), time.Now()
			r, peak, requests, throttled := s.apply(rollout.Options{}), before, 0, 0
			for ; r.Now().State == ops.RunActive; time.Sleep(10 * time.Second) {
				peak, requests = max(peak, resident()), requests+len(s.Requests())
				throttled += seq.Count(s.Requests(), func(r sim.Request) bool { return r.Status == http.StatusTooManyRequests })
				s.ForgetRequests() // the log would outweigh akspool
			}
			took := r.Ends(ops.RunDone).Ended.Sub(began)
			s.Logf("%d clusters with %d pools in %d subscriptions take %v, %.3f times the critical path of %v; %d of %d requests were throttled; memory rose from %d to %d MiB",
				size, len(s.plan.Members), subscriptions, took.Round(time.Second), float64(took)/float64(path), path.Round(time.Second), throttled, requests, before>>20, peak>>20)
			// Beside other tests, the memory says nothing.
			if took > path*11/10 || throttled > 0 || *fleetSize > 0 && peak > 300<<20 {
				s.Error("the rollout is too slow, is throttled, or takes too much memory")
			}
			s.AssertNoHarm()
		})
	}
}
