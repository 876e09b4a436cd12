package snapshot

import (
	"path/filepath"
	"testing"
	"testing/synctest"

	"github.com/tidwall/gjson"

	"akspool/ops"
	"akspool/sim"
	"akspool/sim/demo"
	"akspool/sim/estate"
	"akspool/sim/simtest"
	"akspool/test/operator"
)

// story runs a scenario with an operator at it. Its plans come faster than the request limits allow.
func story(t *testing.T, name string, scenario *sim.Scenario, tell func(*testing.T, *simtest.World, *operator.Operator)) {
	t.Run(name, func(t *testing.T) {
		t.Parallel()
		synctest.Test(t, func(t *testing.T) {
			scenario.Settings.Unlimited = true
			world := simtest.Run(t, scenario)
			tell(t, world, operator.New(t, world))
		})
	})
}

func comparesAlike(t *testing.T, _ *simtest.World, o *operator.Operator) {
	Compare(t, o.Engine, o.Cluster().ID)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestTheDemosClustersPlanAlikeOnTheirCopies(t *testing.T) {
	all := operator.SoakRuns(t) > 0 // each takes seconds
	for _, c := range gjson.GetBytes(must(demo.Load("")).Clusters, "value").Array() {
		if id := must(ops.ParseClusterID(c.Get("id").Str)); c.Get("properties.powerState.code").Str != "Stopped" && (all || id.Name == "intranet-legacy") {
			story(t, id.Name, must(demo.Load("")), func(t *testing.T, _ *simtest.World, o *operator.Operator) { Compare(t, o.Engine, id) })
		}
	}
	for _, incident := range demo.Incidents {
		if all || incident.Name == "abandoned" {
			story(t, incident.Name, must(demo.Load(incident.Name)), comparesAlike)
		}
	}
}

func TestTheHardCasesPlanAlikeOnTheirCopies(t *testing.T) {
	folders, _ := filepath.Glob("../../../shared/failing/*")
	if len(folders) == 0 {
		t.Skip("the scenarios are not beside the repository")
	}
	for _, folder := range folders {
		story(t, filepath.Base(folder), must(sim.Load(folder)), comparesAlike)
	}
}

func TestPublicManifestsPlanAlikeOnTheirCopies(t *testing.T) {
	objects := PublicManifests(t, "../../../shared/workloads")
	story(t, "all", estate.Scenario(sim.Settings{}, estate.Of(objects, estate.Pool("apps", "D8s_v5", 4, estate.Zonal))), comparesAlike)
}
