//go:build bench && linux

package bench

import (
	"os"
	"testing"
	"time"

	"akspool/sim"
	"akspool/sim/arm"
	"akspool/sim/kubeapi/manifest"
)

// TestPlanningARollout empties the cache before each run, so that the sizes and the prices are fetched each time.
func TestPlanningARollout(t *testing.T) {
	clusters := fleet(100, 10)
	for i := range clusters {
		clusters[i].Objects = manifest.Deployment("shop/web", 100)
	}
	settings := sim.Settings{Latency: 100 * time.Millisecond}
	settings.Quotas = []arm.Quota{{Limit: 10_000}, {Name: arm.RegionalQuota, Limit: 10_000}}
	r := serve(t, settings, sim.Options{}, clusters...)
	planning := func(filter string, pools int) func() sample {
		plan := r.timed("D4s_v5 -> D4ds_v5  ready", pools, line(akspool, "rollout rotate --to-series Ddsv5 --dry-run --select "+filter)...)
		return func() sample {
			r.Must(os.RemoveAll(r.cacheDir()))
			return plan()
		}
	}
	got := medians(planning("pool:pool0", 100), planning("pool:pool0,pool1,pool2", 300))
	results.compare("plan the rotation of one pool in each of 100 clusters, at 100 ms a request", got[0], "", nil)
	results.compare("the same with three pools in each", got[1], "", nil)
}
