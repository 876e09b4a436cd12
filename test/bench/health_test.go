//go:build bench && linux

package bench

import (
	"slices"
	"testing"
	"time"

	"akspool/sim"
	"akspool/sim/arm"
	"akspool/sim/estate"
	"akspool/sim/kubeapi"
	"akspool/sim/kubeapi/manifest"
)

// TestHealthOfAHundredClusters has ten clusters with Pending pods, and in its second half one that never answers.
func TestHealthOfAHundredClusters(t *testing.T) {
	clusters := fleet(100, 5)
	for i := range clusters {
		clusters[i].Objects = manifest.Deployment("shop/web", 100)
		if i%10 == 5 {
			clusters[i].Pools = append(slices.Clone(clusters[i].Pools), estate.Pool("full", "D4s_v5", 1, estate.Labelled("tier", "full")))
			clusters[i].Objects += manifest.Deployment("shop/big", 3, manifest.Selects("tier", "full"), manifest.Requests("3", "1Gi"))
		}
	}
	settings := sim.Settings{Latency: 100 * time.Millisecond}
	settings.Quotas = []arm.Quota{{Limit: 10_000}, {Name: arm.RegionalQuota, Limit: 10_000}}
	r := serve(t, settings, sim.Options{}, clusters...)
	whyAll := r.timed(`"cause": "autoscaler-off"`, 10, line(akspool, "why --all -o json")...)
	inUI := func() sample {
		term := r.open(akspool)
		return term.rest(sample{wall: term.sees("10 failing")})
	}
	got := medians(whyAll, inUI)
	results.compare("why --all, 100 clusters at 100 ms a request", got[0], "", nil)
	results.compare("the UI shows all 10 failing clusters of those", got[1], "", nil)

	silent, _ := r.server.Azure.Cluster("aks-00000")
	kube, err := silent.Kubernetes()
	r.Must(err)
	kube.(*kubeapi.Cluster).SlowLists("pods", time.Hour)
	got = medians(whyAll, inUI)
	results.compare("why --all, with one cluster that never answers", got[0], "", nil)
	results.compare("the same in the UI", got[1], "", nil)
}
