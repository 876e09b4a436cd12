package watch_test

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
	"akspool/sim"
	"akspool/sim/estate"
	"akspool/sim/simtest"
	"akspool/test/wiretest"
)

const listPath = "/providers/Microsoft.ContainerService/managedClusters"

// screen is an open user interface, as far as the watcher can tell.
type screen struct {
	*engine.Engine
	world     *simtest.World
	t         *testing.T
	snapshots <-chan *ops.Snapshot
	last      *ops.Snapshot
}

func open(t *testing.T, settings sim.Settings, clusters ...estate.Cluster) *screen {
	t.Helper()
	world := simtest.Run(t, estate.Scenario(settings, clusters...))
	e := wiretest.Engine(t, world)
	return &screen{Engine: e, world: world, t: t, snapshots: e.Watch(t.Context())}
}

// after is what the screen shows once the time has passed.
func (s *screen) after(d time.Duration) *ops.Snapshot {
	time.Sleep(d)
	synctest.Wait()
	select {
	case s.last = <-s.snapshots:
	default:
	}
	return s.last
}

func (s *screen) showsClusters(d time.Duration, want int) *ops.Fleet {
	s.t.Helper()
	fleet := s.after(d).Fleet
	if len(fleet.Clusters) != want {
		s.t.Fatalf("%d clusters are shown, want %d; subscriptions: %+v", len(fleet.Clusters), want, fleet.Subscriptions)
	}
	return fleet
}

// staysFresh looks every second at the age of the clusters.
func (s *screen) staysFresh(d time.Duration, ids ...ops.ClusterID) {
	s.t.Helper()
	for range d / time.Second {
		fleet := s.after(time.Second).Fleet
		for _, id := range ids {
			if age := time.Since(fleet.Cluster(id).ReadAt); age > 10*time.Second {
				s.t.Fatalf("%s is %s old", id.Name, age)
			}
		}
	}
}

func (s *screen) apply(change ops.Change) string {
	s.t.Helper()
	plan, err := s.Plan(s.t.Context(), change, nil)
	if err != nil {
		s.t.Fatal(err)
	}
	run, err := s.Apply(s.t.Context(), approval.Of(plan, ""))
	if err != nil {
		s.t.Fatal(err)
	}
	return run
}

func (s *screen) requests(keep func(sim.Request) bool) []sim.Request {
	var kept []sim.Request
	for _, r := range s.world.Requests() {
		if r.API == sim.ARM && keep(r) {
			kept = append(kept, r)
		}
	}
	return kept
}

func isList(r sim.Request) bool      { return strings.HasSuffix(r.Path, listPath) }
func isThrottled(r sim.Request) bool { return r.Status == http.StatusTooManyRequests }

func subscription(i int) string { return fmt.Sprintf("%08d-0000-4000-8000-000000000000", i) }

func idOf(sub, i int) ops.ClusterID {
	return ops.ClusterID{Subscription: subscription(sub), Group: "rg", Name: fmt.Sprintf("aks-%02d-%03d", sub, i)}
}

// fleetOf gives each subscription its clusters, each with a System pool and these.
func fleetOf(subscriptions, each int, pools ...estate.Props) []estate.Cluster {
	var clusters []estate.Cluster
	for sub := range subscriptions {
		for i := range each {
			c := estate.Of("", pools...).Named("rg", idOf(sub, i).Name)
			c.Subscription = subscription(sub)
			clusters = append(clusters, c)
		}
	}
	return clusters
}

func stateOf(fleet *ops.Fleet, sub int) ops.Subscription {
	for _, s := range fleet.Subscriptions {
		if s.ID == subscription(sub) {
			return s
		}
	}
	return ops.Subscription{}
}
