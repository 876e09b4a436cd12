package watch_test

import (
	"net/http"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"akspool/ops"
	"akspool/ops/props"
	"akspool/sim"
	"akspool/sim/arm"
	"akspool/sim/estate"
	"akspool/sim/kubeapi/manifest"
)

func fortyClusters() []estate.Cluster {
	return fleetOf(1, 40, apps, estate.Pool("data", "E4s_v5", 1), estate.Pool("jobs", "D2s_v5", 1))
}

var ampleQuota = sim.Settings{Settings: arm.Settings{Quotas: []arm.Quota{{Limit: 10000}, {Name: arm.RegionalQuota, Limit: 10000}}}}

func TestLiveRefreshHonoursRetryAfterAndCausesNoThrottling(t *testing.T) {
	for _, wait := range []time.Duration{30 * time.Second, 2 * time.Minute} { // the SDK itself waits out only the first
		t.Run(wait.String(), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s := open(t, ampleQuota, fortyClusters()...)
				s.showsClusters(time.Second, 40)
				run := s.apply(ops.Change{Kind: ops.Scale, Cluster: idOf(0, 0), Pool: "apps", Edits: props.Edits{props.Set(props.Count, 5)}})
				s.world.Inject(sim.Fault{Path: subscription(0) + listPath, Status: http.StatusTooManyRequests, RetryAfter: int(wait.Seconds()), Times: 1})

				s.after(15 * time.Second)
				s.Refresh()
				if age := time.Since(s.showsClusters(15*time.Second, 40).Cluster(idOf(0, 9)).ReadAt); age < 30*time.Second {
					t.Errorf("a row that could not be refreshed claims an age of %s", age)
				}
				s.after(2 * time.Minute)
				s.staysFresh(8*time.Minute, idOf(0, 9))

				throttled := s.requests(isThrottled)
				if len(throttled) != 1 {
					t.Fatalf("%d requests were throttled, want only the injected one", len(throttled))
				}
				for _, r := range s.requests(isList) {
					if since := r.Time.Sub(throttled[0].Time); since > 0 && since < wait {
						t.Errorf("the list was asked for again after %s", since)
					}
				}
				if ended := s.Follow(run, nil); ended.State != ops.RunDone {
					t.Errorf("the scale is %s: %v", ended.State, ended.Err)
				}
			})
		})
	}
}

func TestAnHourWithThreeRotationsTakesUnderAQuarterOfEachAllowance(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		clusters := fortyClusters()
		for i := range 3 {
			clusters[i].Objects = manifest.Deployment("web", 4) + manifest.MaxUnavailable("web", 1)
		}
		s := open(t, ampleQuota, clusters...)
		var runs []string
		for i := range 3 {
			runs = append(runs, s.apply(ops.Change{
				Kind: ops.Rotate, Cluster: idOf(0, i), Pool: "apps", Edits: props.Edits{props.Set(props.VMSize, "Standard_D8s_v5")},
				Drain: ops.DrainOptions{Soak: ops.Duration(15 * time.Minute)},
			}))
		}
		s.showsClusters(time.Hour, 40)
		for _, run := range runs {
			if ended := s.Follow(run, nil); ended.State != ops.RunDone {
				t.Errorf("a rotation is %s: %v", ended.State, ended.Err)
			}
		}
		if throttled := s.requests(isThrottled); len(throttled) > 0 {
			t.Errorf("throttled: %+v", throttled)
		}
		isPoll := func(r sim.Request) bool { return strings.Contains(r.Path, "/operation") }
		for name, bucket := range map[string]struct {
			perSecond float64
			counts    func(sim.Request) bool
		}{
			"lists": {1, isList}, "operation polls": {2, isPoll},
			"other calls": {1, func(r sim.Request) bool {
				_, err := ops.ParseClusterID(r.Path)
				return strings.Contains(r.Path, "/managedClusters/") && err != nil && r.Method != http.MethodPut
			}},
			"ARM reads": {25, func(r sim.Request) bool { return r.Method == http.MethodGet }},
		} {
			share := float64(len(s.requests(bucket.counts))) / (3600 * bucket.perSecond)
			if t.Logf("%s: %.1f%% of the refill", name, 100*share); share == 0 || share > 0.25 {
				t.Fail()
			}
		}
	})
}

func TestADayOfRefreshesLeaksNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := open(t, sim.Settings{}, fleetOf(1, 3, apps)...)
		// Each hour the operator opens every cluster, goes back to the list, and sits through an outage.
		hours := func(n int) (goroutines int, heap uint64) {
			for range n {
				for i := range 3 {
					s.Focus(idOf(0, i))
					s.after(time.Minute)
				}
				s.Focus(ops.ClusterID{})
				lift := s.world.Inject(sim.Fault{Status: http.StatusBadGateway})
				s.after(2 * time.Minute)
				lift()
				s.showsClusters(55*time.Minute, 3)
				s.world.ForgetRequests()
			}
			(&http.Client{Transport: s.world.Transport()}).CloseIdleConnections() // each has three goroutines, and their number varies
			synctest.Wait()
			var stats runtime.MemStats
			runtime.GC()
			runtime.GC() // pooled buffers survive one collection
			runtime.ReadMemStats(&stats)
			return runtime.NumGoroutine(), stats.HeapAlloc
		}
		goroutinesBefore, heapBefore := hours(2)
		goroutines, heap := hours(24)
		t.Logf("%d goroutines and %d KiB became %d and %d KiB", goroutinesBefore, heapBefore>>10, goroutines, heap>>10)
		if goroutines > goroutinesBefore+4 || heap > heapBefore+512<<10 {
			t.Fail()
		}
	})
}
