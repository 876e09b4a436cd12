package engine_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"akspool/ops"
	"akspool/ops/approval"
	"akspool/ops/engine"
	"akspool/ops/errs"
	"akspool/ops/props"
	"akspool/ops/watch"
	"akspool/ops/wire"
	"akspool/sim"
	"akspool/sim/arm"
	"akspool/sim/estate"
	"akspool/sim/simtest"
	"akspool/test/wiretest"
)

var (
	mainCluster = ops.ClusterID{Subscription: estate.Subscription, Group: estate.Group, Name: estate.Name}
	threeApps   = estate.Pool("apps", "D4s_v5", 3)
	toFive      = ops.Change{Kind: ops.Scale, Cluster: mainCluster, Pool: "apps", Edits: props.Edits{props.Set(props.Count, 5)}}
	toLarger    = ops.Change{Kind: ops.Rotate, Cluster: mainCluster, Pool: "apps", Edits: props.Edits{props.Set(props.VMSize, "Standard_D8s_v5")}}
)

// inWorld runs a test in a bubble, with an engine on the clusters.
func inWorld(t *testing.T, settings sim.Settings, clusters []estate.Cluster, test func(*testing.T, *simtest.World, *engine.Engine)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		w := simtest.Run(t, estate.Scenario(settings, clusters...))
		test(t, w, wiretest.Engine(t, w))
	})
}

func oneCluster(objects string, pools ...estate.Props) []estate.Cluster {
	return []estate.Cluster{estate.Of(objects, pools...)}
}

func nthSubscription(i int) string { return fmt.Sprintf("%08d-0000-4000-8000-000000000000", i) }

func clusterIn(subscription int, group, name string) estate.Cluster {
	c := estate.Of("", threeApps).Named(group, name)
	c.Subscription = nthSubscription(subscription)
	return c
}

func wantError(t *testing.T, err error, kind errs.Kind, parts ...string) {
	t.Helper()
	if !errs.Is(err, kind) {
		t.Fatalf("got %v, want an error of kind %d", err, kind)
	}
	for _, part := range parts {
		if !strings.Contains(err.Error(), part) {
			t.Errorf("%q is missing from: %v", part, err)
		}
	}
}

func TestFindTakesEverySpellingInFewRequests(t *testing.T) {
	for reference, requests := range map[string]int{
		"aks-main": 3, " AKS-Main ": 3, "RG-MAIN/aks-main": 2, mainCluster.String(): 2, strings.ToUpper(mainCluster.String()) + "/": 2,
	} {
		inWorld(t, sim.Settings{}, oneCluster("", threeApps), func(t *testing.T, w *simtest.World, e *engine.Engine) {
			cluster, err := e.Find(t.Context(), reference)
			if err != nil || cluster.ID != mainCluster || len(cluster.Pools) != 2 || cluster.SubscriptionName == "" {
				t.Errorf("%q gave %+v, %v", reference, cluster.ID, err)
			}
			if got := len(w.Calls(http.MethodGet, "/subscriptions")); got != requests {
				t.Errorf("%q took %d requests, want %d", reference, got, requests)
			}
		})
	}
}

func TestFindExplainsWhatItCannotFind(t *testing.T) {
	inWorld(t, sim.Settings{}, oneCluster(""), func(t *testing.T, _ *simtest.World, e *engine.Engine) {
		for reference, help := range map[string]string{
			"aks-mian": "Did you mean aks-main?", "rg-mian/aks-main": "Did you mean rg-main/aks-main?", "zzz": "Choose from aks-main.",
			"": "GROUP/NAME", "a/b/c": "GROUP/NAME", "rg/": "GROUP/NAME", "/subscriptions/x/y": "Write it as",
			"a b?/../..": "GROUP/NAME", "%2e?x/#": "Choose from", mainCluster.String() + "x": "akspool clusters",
		} {
			_, err := e.Find(t.Context(), reference)
			wantError(t, err, errs.Invalid, help)
		}
	})
}

func TestASharedNameIsRefusedAndTheFullNameTouchesOnlyItsCluster(t *testing.T) {
	clusters := []estate.Cluster{clusterIn(0, "rg-prod", "aks-main"), clusterIn(0, "rg-test", "aks-main")}
	settings := sim.Settings{Settings: arm.Settings{Subscriptions: []arm.Subscription{{ID: nthSubscription(0), Name: "Shop"}}}}
	inWorld(t, settings, clusters, func(t *testing.T, w *simtest.World, e *engine.Engine) {
		_, err := e.Find(t.Context(), "aks-main")
		wantError(t, err, errs.Invalid, "rg-prod/aks-main", "rg-test/aks-main")

		test, err := e.Find(t.Context(), "rg-test/aks-main")
		if err != nil {
			t.Fatal(err)
		}
		change := toLarger
		change.Cluster = test.ID
		plan := planned(t, e, change)
		if plan.SubscriptionName != "Shop" || plan.Change.Cluster.Short() != "rg-test/aks-main" {
			t.Errorf("the plan is for %s in %s", plan.Change.Cluster, plan.SubscriptionName)
		}
		run, err := e.Apply(t.Context(), approval.Of(plan, ""))
		if err != nil || e.Follow(run, nil).State != ops.RunDone {
			t.Fatalf("the rotation failed: %v", err)
		}
		for group, want := range map[string]string{"rg-prod": "Standard_D4s_v5", "rg-test": "Standard_D8s_v5"} {
			if size := w.Cluster(group + "/aks-main").Pool("apps").Get("vmSize").Str; size != want {
				t.Errorf("%s has %s", group, size)
			}
		}
		for _, r := range w.Requests() {
			if strings.Contains(r.Path, "rg-prod") {
				t.Errorf("production got %s %s", r.Method, r.Path)
			}
		}
	})
}

func TestNamesakesInTwoSubscriptionsAreToldApartByID(t *testing.T) {
	inWorld(t, sim.Settings{}, []estate.Cluster{clusterIn(0, "rg", "aks"), clusterIn(1, "rg", "aks")}, func(t *testing.T, w *simtest.World, e *engine.Engine) {
		_, err := e.Find(t.Context(), "rg/aks")
		wantError(t, err, errs.Invalid, "/subscriptions/"+nthSubscription(0), "/subscriptions/"+nthSubscription(1))

		within := func(subscription string) *engine.Engine {
			return wiretest.Engine(t, w, func(s *wire.Settings) { s.Engine.Subscriptions = []string{subscription} })
		}
		if found, err := within(nthSubscription(1)).Find(t.Context(), "aks"); err != nil || found.ID.Subscription != nthSubscription(1) {
			t.Errorf("got %s, %v", found.ID, err)
		}
		_, err = within(nthSubscription(1)[1:]).Find(t.Context(), "aks")
		wantError(t, err, errs.Invalid, "Did you mean "+nthSubscription(1))
	})
}

func TestASilentSubscriptionStopsAWriteByNameButNoLook(t *testing.T) {
	settings := sim.Settings{
		Settings: arm.Settings{Subscriptions: []arm.Subscription{{ID: nthSubscription(2), Forbidden: true}}},
		Faults:   []sim.Fault{{Path: nthSubscription(1), Delay: time.Hour, Times: 2}},
	}
	inWorld(t, settings, []estate.Cluster{clusterIn(0, "rg", "aks"), clusterIn(1, "rg", "other")}, func(t *testing.T, _ *simtest.World, e *engine.Engine) {
		began := time.Now()
		if _, err := e.FindToLook(t.Context(), "aks"); err != nil || time.Since(began) > 3*time.Second {
			t.Errorf("got %v after %s", err, time.Since(began))
		}
		_, err := e.Find(t.Context(), "aks")
		wantError(t, err, errs.Transient, "may be ambiguous", "--subscription "+nthSubscription(0))
		if _, err := e.Find(t.Context(), "aks"); err != nil {
			t.Errorf("with only the forbidden one left: %v", err)
		}
	})
}

func TestALargeEstateIsSearchedThroughResourceGraphButReadFromAKS(t *testing.T) {
	var clusters []estate.Cluster
	for i := range watch.GraphFrom {
		clusters = append(clusters, clusterIn(i, "rg", fmt.Sprint("aks", i)))
	}
	inWorld(t, sim.Settings{}, clusters, func(t *testing.T, w *simtest.World, e *engine.Engine) {
		if _, err := e.Fleet(t.Context()); err != nil { // Resource Graph now holds the old count
			t.Fatal(err)
		}
		w.Cluster("aks7").Change("apps", estate.Props{"count": 4})
		w.ForgetRequests()
		found, err := e.Find(t.Context(), "AKS7")
		if pool, _ := found.Pool("apps"); err != nil || found.Lagging || pool.Count != 4 || len(w.Requests()) != 3 {
			t.Errorf("got %d nodes and %v in %d requests", pool.Count, err, len(w.Requests()))
		}
		w.Inject(sim.Fault{Path: "ResourceGraph", Status: http.StatusForbidden})
		if _, err := e.Find(t.Context(), "aks7"); err != nil {
			t.Errorf("without Resource Graph: %v", err)
		}
	})
}
