package watch_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/watch"
	"akspool/sim"
	"akspool/sim/arm"
	"akspool/sim/estate"
)

var apps = estate.Pool("apps", "D4s_v5", 2)

func TestNoSubscriptionHoldsUpAnother(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := open(t, sim.Settings{
			Settings: arm.Settings{PageSize: 2, Subscriptions: []arm.Subscription{
				{ID: subscription(1), Disabled: true}, {ID: subscription(2), Forbidden: true}, {ID: subscription(0), Name: "shop"},
			}},
			Faults: []sim.Fault{{Path: subscription(3), Delay: 20 * time.Second, Times: 1}},
		}, fleetOf(4, 5)...)

		fleet := s.showsClusters(time.Second, 5)
		if !stateOf(fleet, 0).Clusters.Known() || fleet.Clusters[0].SubscriptionName != "shop" {
			t.Errorf("the healthy one: %+v", stateOf(fleet, 0))
		}
		if !stateOf(fleet, 1).Disabled || len(s.world.Calls(http.MethodGet, subscription(1))) > 0 {
			t.Errorf("the disabled one: %+v", stateOf(fleet, 1))
		}
		if err := stateOf(fleet, 2).Clusters.Err; err == nil || err.Kind != errs.Forbidden {
			t.Errorf("the forbidden one: %v", err)
		}
		if !stateOf(fleet, 3).Clusters.Loading() {
			t.Errorf("the slow one: %+v", stateOf(fleet, 3))
		}
		fleet = s.showsClusters(time.Minute, 10)
		if !slices.IsSortedFunc(fleet.Clusters, func(a, b *ops.Cluster) int { return strings.Compare(a.ID.Name, b.ID.Name) }) {
			t.Error("the clusters are not sorted by name")
		}
		if asked := len(s.world.Calls(http.MethodGet, subscription(2))); asked != 1 {
			t.Errorf("the forbidden subscription was asked %d times in a minute", asked)
		}
	})
}

func TestTheFirstFrameWaitsForNothingAndTheFirstRowsForOnePage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := open(t, sim.Settings{
			Settings: arm.Settings{PageSize: 3},
			Faults:   []sim.Fault{{Path: "/subscriptions", Delay: time.Second}},
		}, fleetOf(1, 9)...)
		if s.showsClusters(0, 0).Listed {
			t.Error("the subscriptions count as known before any reply")
		}
		if fleet := s.showsClusters(2500*time.Millisecond, 3); !stateOf(fleet, 0).Clusters.Loading() {
			t.Error("a part of the list counts as all of it")
		}
		s.showsClusters(3*time.Second, 9)
	})
}

func TestRowsStayThroughAnOutageAndRecover(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := open(t, sim.Settings{}, fleetOf(1, 3, apps)...)
		before := s.showsClusters(time.Second, 3)

		lift := s.world.Inject(sim.Fault{Status: http.StatusServiceUnavailable})
		s.world.Main().Change("apps", estate.Props{"count": 4})
		during := s.showsClusters(15*time.Minute, 3)
		if during.Clusters[0] != before.Clusters[0] || stateOf(during, 0).Clusters.Err == nil || during.Err == nil {
			t.Errorf("during the outage: read at %s, %+v, %v", during.Clusters[0].ReadAt, stateOf(during, 0), during.Err)
		}
		if tries := len(s.requests(isList)); tries > 15*60/4 {
			t.Errorf("%d tries in 15 minutes", tries)
		}

		lift()
		after := s.showsClusters(31*time.Second, 3)
		if pool, _ := after.Clusters[0].Pool("apps"); pool.Count != 4 || !stateOf(after, 0).Clusters.Known() || after.Err != nil {
			t.Errorf("after the outage: %d nodes, %+v, %v", pool.Count, stateOf(after, 0), after.Err)
		}
	})
}

func TestSigningInLaterFillsTheScreen(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := open(t, sim.Settings{Faults: []sim.Fault{{API: sim.Login, Method: http.MethodPost, Status: http.StatusBadRequest, Times: 1}}}, fleetOf(1, 2)...)
		if err := s.showsClusters(time.Second, 0).Err; err == nil || !strings.Contains(err.Fix, "az login") {
			t.Errorf("got %v", err)
		}
		if err := s.showsClusters(15*time.Second, 2).Err; err != nil {
			t.Error(err)
		}
	})
}

func TestBusySinceIsWhenAPoolWasFirstSeenBusy(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		began := time.Now()
		s := open(t, sim.Settings{}, estate.Of("", apps.With(estate.InState("Upgrading"))))
		cluster := s.showsClusters(ops.BusyTooLong+time.Minute, 1).Clusters[0]
		if since := cluster.BusySince; len(since) != 1 || !since["apps"].Equal(began) || len(cluster.Attention(time.Now())) != 1 {
			t.Errorf("busy since %v; attention %v", since, cluster.Attention(time.Now()))
		}
		if err := s.world.Main().Abort("apps"); err != nil {
			t.Fatal(err)
		}
		if since := s.after(time.Minute).Fleet.Clusters[0].BusySince; len(since) != 0 {
			t.Errorf("still busy: %v", since)
		}
	})
}

func TestRefreshReadsNowButAHeldKeyFloodsNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := open(t, sim.Settings{}, fleetOf(1, 1)...)
		s.after(3 * time.Second)
		s.Refresh()
		if age := time.Since(s.after(100 * time.Millisecond).Fleet.Clusters[0].ReadAt); age > 100*time.Millisecond {
			t.Errorf("the row is %s old", age)
		}
		s.world.ForgetRequests()
		for range 300 {
			s.Refresh()
			s.after(33 * time.Millisecond)
		}
		if lists := len(s.requests(isList)); lists > 20 {
			t.Errorf("%d list requests in 10 s", lists)
		}
	})
}

func TestAnIdleWatcherSendsNothingBetweenRefreshes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := open(t, sim.Settings{}, fleetOf(1, 3)...)
		if first := s.after(time.Second); s.after(7*time.Second) != first {
			t.Error("a snapshot was sent although nothing was read")
		}
		s.Close()
		<-s.snapshots // the last may still be there
		if _, open := <-s.snapshots; open {
			t.Error("the channel outlives the engine")
		}
	})
}

func TestALargeEstateComesFromResourceGraphAndItsVisibleRowsFromAKS(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const subscriptions = watch.GraphFrom + 1
		s := open(t, sim.Settings{Settings: arm.Settings{Subscriptions: []arm.Subscription{{ID: subscription(7), Forbidden: true}}}},
			fleetOf(subscriptions, 14)...)
		fleet := s.showsClusters(time.Second, (subscriptions-1)*14)
		if lists := s.requests(isList); len(lists) != 1 || !fleet.Clusters[0].Lagging {
			t.Errorf("%d plain lists, want only that of the subscription that seems empty", len(lists))
		}

		visible := []ops.ClusterID{idOf(0, 0), idOf(3, 5)}
		s.OnScreen(visible)
		s.staysFresh(3*time.Minute, visible...)
		fleet = s.last.Fleet
		if fleet.Cluster(visible[0]).Lagging || !fleet.Cluster(idOf(0, 1)).Lagging {
			t.Error("only the visible rows should be read from AKS, and Resource Graph should not replace them")
		}
		if err := stateOf(fleet, 7).Clusters.Err; err == nil || err.Kind != errs.Forbidden {
			t.Errorf("the forbidden subscription: %v", err)
		}

		s.world.Inject(sim.Fault{Path: "ResourceGraph", Status: http.StatusServiceUnavailable, Times: 8})
		s.showsClusters(5*time.Minute, len(fleet.Clusters))
		if lists := s.requests(isList); len(lists) != 1 || stateOf(s.last.Fleet, 0).Clusters.Err != nil {
			t.Errorf("a passing fault led to %d plain lists, and left %+v", len(lists), stateOf(s.last.Fleet, 0))
		}
	})
}

func TestPlainListsStandInForResourceGraph(t *testing.T) {
	for name, fault := range map[string]sim.Fault{
		"forbidden": {Status: http.StatusForbidden}, "absent": {Status: http.StatusNotFound}, "slow": {Delay: time.Hour},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				fault.Path = "ResourceGraph"
				s := open(t, sim.Settings{Faults: []sim.Fault{fault}}, fleetOf(watch.GraphFrom, 2)...)
				if s.showsClusters(6*time.Second, 2*watch.GraphFrom).Clusters[0].Lagging {
					t.Error("a listed row is marked as lagging")
				}
				if once, err := s.Fleet(t.Context()); err != nil || len(once.Clusters) != 2*watch.GraphFrom {
					t.Errorf("listed once: %+v, %v", once, err)
				}
			})
		})
	}
}

func TestALongListIsReadRarelyAndItsVisibleRowsOften(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := open(t, sim.Settings{Settings: arm.Settings{PageSize: 5}}, fleetOf(1, 50)...)
		s.showsClusters(time.Second, 50)
		s.OnScreen([]ops.ClusterID{idOf(0, 20), idOf(0, 21)})
		s.world.ForgetRequests()
		s.staysFresh(10*time.Minute, idOf(0, 20), idOf(0, 21))
		if lists := len(s.requests(isList)); lists > 600/4 {
			t.Errorf("%d list requests in 600 s", lists)
		}
	})
}

func TestAClusterThatIsGoneLeavesTheList(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := open(t, sim.Settings{}, fleetOf(2, 2)...)
		s.showsClusters(time.Second, 4)
		s.world.Inject(sim.Fault{Path: idOf(0, 1).Name, Status: http.StatusNotFound})
		s.Focus(idOf(0, 1))
		s.showsClusters(time.Second, 3)

		s.world.Azure.Set(func(settings *arm.Settings) {
			for i := range settings.Subscriptions {
				settings.Subscriptions[i].Disabled = settings.Subscriptions[i].ID == subscription(0)
			}
		})
		s.Refresh()
		s.showsClusters(2*time.Second, 2)
	})
}
