package engine_test

import (
	"testing"
	"testing/synctest"
	"time"

	"akspool/sim"
	"akspool/sim/estate"
	"akspool/sim/simtest"
	"akspool/test/wiretest"
)

func TestRegionsTakeTurnsForPricesExceptThatOfTheOpenCluster(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		var clusters []estate.Cluster
		for _, region := range []string{"eastus", "japaneast", "northeurope", "uksouth", "westeurope", "westus"} {
			c := estate.Of("").Named("rg", region)
			c.Region = region
			clusters = append(clusters, c)
		}
		const delay = 10 * time.Second
		w := simtest.Run(t, estate.Scenario(sim.Settings{Faults: []sim.Fault{{API: sim.Prices, Delay: delay}}}, clusters...))
		e := wiretest.Engine(t, w)
		snapshots := e.Watch(t.Context())
		time.Sleep(time.Second)
		for _, c := range (<-snapshots).Fleet.Clusters[4:] {
			e.Focus(c.ID)
			time.Sleep(100 * time.Millisecond)
		}
		for (<-snapshots).Prices == nil {
			continue
		}
		time.Sleep(delay / 2)
		e.Refresh()
		soon := (<-snapshots).Prices
		// Three have a turn, and at most two more were opened.
		if !soon.In("westeurope").Known() || !soon.In("westus").Known() || len(soon.ByRegion) > 5 {
			t.Errorf("%d regions were read at once, or an open one was not", len(soon.ByRegion))
		}
		time.Sleep(2 * time.Minute)
		if n := len((<-snapshots).Prices.ByRegion); n != len(clusters) {
			t.Errorf("%d regions have prices in the end", n)
		}
	})
}
