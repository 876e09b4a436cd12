package engine_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"akspool/ops/engine"
	"akspool/ops/errs"
	"akspool/ops/watch"
	"akspool/ops/wire"
	"akspool/sim"
	"akspool/sim/arm"
	"akspool/sim/estate"
	"akspool/sim/simtest"
	"akspool/test/wiretest"
)

const otherTenant = "dddddddd-0000-4000-8000-00000000d0d0"

func TestResourceGraphIsAskedInEachTenant(t *testing.T) {
	var settings sim.Settings
	var clusters []estate.Cluster
	var named []string
	for i := range 2 * watch.GraphFrom {
		settings.Subscriptions = append(settings.Subscriptions, arm.Subscription{ID: nthSubscription(i), Tenant: []string{"", otherTenant}[i%2]})
		clusters, named = append(clusters, clusterIn(i, "rg", fmt.Sprint("aks", i))), append(named, nthSubscription(i))
	}
	clusters = append(clusters, clusterIn(1, "rg-twin", "aks0"))
	inWorld(t, settings, clusters, func(t *testing.T, w *simtest.World, _ *engine.Engine) {
		e := wiretest.Engine(t, w, func(s *wire.Settings) { s.Engine.Subscriptions = named })
		fleet, err := e.Fleet(t.Context())
		if err != nil || len(fleet.Clusters) != len(clusters) {
			t.Fatalf("got %+v, %v", fleet, err)
		}
		_, err = e.Find(t.Context(), "aks0")
		wantError(t, err, errs.Invalid, "ambiguous", "rg-twin/aks0")

		snapshots := e.Watch(t.Context())
		time.Sleep(time.Second)
		if shown := (<-snapshots).Fleet.Clusters; len(shown) != len(clusters) {
			t.Errorf("%d clusters are on screen", len(shown))
		}
		for _, r := range w.Calls(http.MethodGet, "/managedClusters") {
			if strings.HasSuffix(r.Path, "/managedClusters") {
				t.Errorf("%s was listed", r.Path)
			}
		}
	})
}

func TestTheDoctorNamesATenantThatIsNotSearched(t *testing.T) {
	settings := sim.Settings{Settings: arm.Settings{Subscriptions: []arm.Subscription{{ID: nthSubscription(1), Tenant: otherTenant}}}}
	inWorld(t, settings, oneCluster(""), func(t *testing.T, _ *simtest.World, e *engine.Engine) {
		probes, err := e.Doctor(t.Context(), "")
		if text := fmt.Sprint(probes); err != nil || !strings.Contains(text, otherTenant) || strings.Contains(text, sim.Tenant) {
			t.Errorf("got %s, %v", text, err)
		}
	})
}
