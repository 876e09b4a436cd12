//go:build bench && linux

package bench

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"akspool/sim"
	"akspool/sim/arm"
	"akspool/sim/estate"
)

// auditedFleet has autoscaled pools, and a virtual network for each subscription. One cluster in five has four findings,
// two of which need the catalogue of sizes.
func auditedFleet(subscriptions int) []estate.Cluster {
	clusters := fleet(1000, subscriptions)
	for i, c := range clusters {
		subnet := strings.Replace(estate.SubnetID(fmt.Sprint("subnet", i)), estate.Subscription, c.Subscription, 1)
		clusters[i].Version, clusters[i].Pools = arm.NewestVersion(), nil
		for _, p := range c.Pools {
			clusters[i].Pools = append(clusters[i].Pools, p.With(estate.Zonal, estate.Props{"vnetSubnetID": subnet}))
		}
		if pools := clusters[i].Pools; i/50%5 == 0 {
			pools[0]["count"], pools[1]["vmSize"], pools[2]["availabilityZones"] = 1, "Standard_D4s_v3", nil
			pools[3]["nodeImageVersion"] = "AKSUbuntu-2404gen2containerd-202601.07.0"
		}
	}
	return clusters
}

// TestAuditingAThousandClusters empties the cache before each run, so that the sizes are fetched each time.
func TestAuditingAThousandClusters(t *testing.T) {
	for _, c := range []struct {
		work          string
		subscriptions int
		latency       time.Duration
	}{
		{"audit 1,000 clusters of 10 pools over 50 subscriptions, 100 ms a request", 50, 100 * time.Millisecond},
		{"the same in one subscription", 1, 100 * time.Millisecond},
		{"over 50 subscriptions, with no delay", 50, 0},
		{"in one subscription, with no delay", 1, 0},
	} {
		settings := sim.Settings{Latency: c.latency}
		settings.Quotas = []arm.Quota{{Limit: 1_000_000}, {Name: arm.RegionalQuota, Limit: 1_000_000}}
		r := serve(t, settings, sim.Options{}, auditedFleet(c.subscriptions)...)
		audit := r.timed(`"rule": `, 800, line(akspool, "audit --azure-only -o json")...)
		got := medians(func() sample {
			r.Must(os.RemoveAll(r.cacheDir()))
			return audit()
		}, r.timed("westeurope", 1000, line(akspool, "clusters")...))
		results.compare(c.work, got[0], "`akspool clusters`", got[1])
	}
}
