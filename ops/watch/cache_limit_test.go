package watch

import (
	"testing"
	"time"

	"akspool/ops"
)

func TestAFleetThatOutgrowsTheCacheLeavesNoOlderOneBehind(t *testing.T) {
	cache, id := Cache{Dir: t.TempDir()}, ops.ClusterID{Subscription: "11111111-2222-4333-8444-555555555555", Group: "rg", Name: "aks"}
	for _, c := range []struct{ pools, kept int }{{mostCachedPools, 1}, {mostCachedPools + 1, 0}} {
		err := cache.save("owner", &ops.Fleet{
			Directory: ops.Directory{Subscriptions: []ops.Subscription{{ID: id.Subscription}}},
			Clusters:  []*ops.Cluster{{ID: id, ReadAt: time.Now(), Pools: make([]ops.Pool, c.pools)}},
		})
		if _, clusters := cache.load("owner"); len(clusters) != c.kept || (err == nil) != (c.kept == 1) {
			t.Errorf("with %d pools, saving gave %v and %d clusters are kept", c.pools, err, len(clusters))
		}
	}
}
