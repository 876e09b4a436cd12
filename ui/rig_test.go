package ui_test

import (
	"testing"
	"testing/synctest"

	"akspool/ops/wire"
	"akspool/sim"
	"akspool/sim/arm"
	"akspool/sim/demo"
	"akspool/sim/estate"
	"akspool/sim/kubeapi/manifest"
	"akspool/sim/simtest"
	"akspool/test/wiretest"
	"akspool/ui"
	"akspool/ui/uitest"
)

const otherSubscription = "22222222-2222-4333-8444-555555555555"

// story is what a test starts from. The UI opens on the cluster that Options name, if any.
type story struct {
	ui.Options
	clusters []estate.Cluster // default: company()
	incident string           // of the demo, in place of clusters
	azure    arm.Settings
	before   func(*simtest.World)
	wiring   func(*wire.Settings)
}

func (s story) run(t *testing.T, tell func(*testing.T, *simtest.World, *uitest.Operator)) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		if s.clusters == nil {
			s.clusters = company()
		}
		s.azure.Subscriptions = append(s.azure.Subscriptions, arm.Subscription{ID: estate.Subscription, Name: "Production"})
		scenario := estate.Scenario(sim.Settings{Settings: s.azure}, s.clusters...)
		if s.incident != "" {
			var err error
			if scenario, err = demo.Load(s.incident); err != nil {
				t.Fatal(err)
			}
		}
		w := simtest.Run(t, scenario)
		if s.before != nil {
			s.before(w)
		}
		if s.wiring == nil {
			s.wiring = func(*wire.Settings) {}
		}
		tell(t, w, uitest.Open(t, wiretest.Engine(t, w, s.wiring), s.Options))
	})
}

func inMain(clusters ...estate.Cluster) story {
	return story{Options: ui.Options{Cluster: estate.Name}, clusters: clusters}
}

func company() []estate.Cluster {
	onApps := manifest.Selects("workload", "apps")
	return []estate.Cluster{
		estate.Of(manifest.Deployment("shop/web", 6, onApps, manifest.Requests("1", "2Gi"))+manifest.MinAvailable("shop/web", 4)+
			manifest.Pod("shop/debug", onApps)+manifest.DaemonSet("kube-system/kube-proxy", manifest.Tolerates("")),
			estate.Pool("apps", "D4s_v5", 3, estate.Zonal, estate.Autoscaled(2, 8), estate.Labelled("workload", "apps"),
				estate.Props{"tags": estate.Props{"team": "storefront"}}),
			estate.Pool("batch", "D8s_v3", 2, estate.Spot),
			estate.MixedPool("tools"),
			estate.Pool("win", "D4s_v3", 1, estate.Windows),
		).With(estate.TakesWindows),
		estate.Of("", estate.Pool("jobs", "D4s_v3", 4, estate.Autoscaled(1, 4))).Named("rg-ci", "ci"),
		estate.Of("", estate.Pool("nodepool1", "DS2_v2", 3, estate.System, estate.AvailabilitySet)).Named("rg-old", "legacy").With(estate.Legacy),
		estate.Of("", estate.Pool("system", "D2s_v5", 0, estate.System, estate.Stopped)).Named("rg-sandbox", "sandbox").With(estate.Stopped),
	}
}
