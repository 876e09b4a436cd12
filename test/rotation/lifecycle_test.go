package rotation

import (
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"akspool/ops"
	"akspool/ops/approval"
	"akspool/ops/errs"
	"akspool/ops/journal"
	"akspool/ops/props"
	"akspool/ops/seq"
	"akspool/ops/wire"
	"akspool/sim"
	"akspool/sim/estate"
	"akspool/test/operator"
	"akspool/test/wiretest"
)

func TestNoRunStartsOnceTheEngineIsClosed(t *testing.T) {
	for name, delay := range map[string]time.Duration{"before the apply": 0, "while the apply reads": time.Second} {
		t.Run(name, func(t *testing.T) {
			tell(t, estate.Of(web(3), apps(3)), func(s *story) {
				o := s.operator()
				approved := approval.Of(o.Plan(rotate), "")
				s.Inject(sim.Fault{Path: "/agentPools", Delay: 2 * time.Second, Times: 1})
				time.AfterFunc(delay, o.Close)
				if _, err := o.Apply(s.Context(), approved); !errs.Is(err, errs.Refused) || len(o.Runs()) > 0 {
					s.Errorf("the apply gives %v, and there are %d runs", err, len(o.Runs()))
				}
				s.AssertNoWrites()
			})
		})
	}
}

func TestASecondRunOnAPoolIsRefusedOnThisMachine(t *testing.T) {
	tell(t, estate.Of(web(3), apps(3)), func(s *story) {
		sameMachine := func(w *wire.Settings) { w.Engine.StateDir = s.cache }
		first, second := operator.New(s.T, s.World, sameMachine), operator.New(s.T, s.World, sameMachine)
		approved := approval.Of(first.Plan(scaleAppsTo(5)), "")
		s.Inject(sim.Fault{Method: http.MethodPut, Delay: time.Minute, Times: 1}) // so that Azure does not show the pool as busy
		running := first.Start(scaleAppsTo(4))
		for name, o := range map[string]*operator.Operator{"the same process": first, "another process": second} {
			if _, err := o.Apply(s.Context(), approved); !errs.Is(err, errs.Refused) || !strings.Contains(err.Error(), "already changing pool apps") {
				s.Errorf("%s gets %v", name, err)
			}
		}
		running.Ends(ops.RunDone)
		second.Does(scaleAppsTo(5))
	})
}

// buggy panics at the first request of a method whose URL has a text.
type buggy struct {
	http.RoundTripper
	method, path string
	done         atomic.Bool
}

func (b *buggy) RoundTrip(r *http.Request) (*http.Response, error) {
	if r.Method == b.method && strings.Contains(r.URL.String(), b.path) && !b.done.Swap(true) {
		panic("out of range")
	}
	return b.RoundTripper.RoundTrip(r)
}

func TestAPanicPausesTheRunAndSaysHowToContinue(t *testing.T) {
	for name, c := range map[string]struct {
		change       ops.Change
		method, path string
		next         string
	}{
		"in a write to Azure":      {rotate, http.MethodPut, "/agentPools/appstmp", "akspool rotation resume"},
		"in a parallel eviction":   {rotate, http.MethodPost, "/eviction", "akspool rotation resume"},
		"in a parallel read":       {rotate, http.MethodGet, "spec.nodeName", "akspool rotation resume"},
		"in the Lease's renewal":   {rotate, http.MethodPut, "/leases/", "akspool rotation resume"},
		"in a fixed list of steps": {scaleAppsTo(4), http.MethodPut, "/agentPools/apps", "akspool scale"},
	} {
		t.Run(name, func(t *testing.T) {
			tell(t, estate.Of(web(3), apps(3)), func(s *story) {
				var log strings.Builder
				network := &buggy{RoundTripper: s.Transport(), method: c.method, path: c.path}
				e := wiretest.Engine(s.T, s.World, func(w *wire.Settings) {
					w.Transport, w.KubeTransport, w.Engine.Log = network, network, slog.New(slog.NewTextHandler(&log, nil))
				})
				apply := func(change ops.Change) ops.Run {
					plan, err := e.Plan(s.Context(), change, nil)
					id, refused := e.Apply(s.Context(), approval.Of(plan, ""))
					if err != nil || refused != nil {
						s.Fatal(err, refused)
					}
					return e.Follow(id, nil)
				}
				c.change.Cluster = s.operator().Cluster().ID
				run := apply(c.change)
				if run.State != ops.RunPaused || !strings.Contains(run.Err.Error(), "out of range") || !strings.Contains(run.Err.Fix, c.next) {
					s.Fatalf("the run is %s: %v", run.State, run.Err)
				}
				if !strings.Contains(log.String(), "(*buggy).RoundTrip") {
					s.Errorf("the log has no stack: %s", &log)
				}
				if run = apply(run.Offers[0].Change); run.State != ops.RunDone {
					s.Errorf("going on ends as %s: %v", run.State, run.Err)
				}
				s.isTidy()
				s.AssertNoHarm()
			})
		})
	}
}

func TestAPanicInAWatchOnlyDelaysTheRun(t *testing.T) {
	tell(t, estate.Of(web(3), apps(3)), func(s *story) {
		network := &buggy{RoundTripper: s.Transport(), method: http.MethodGet, path: "watch=true"}
		e := wiretest.Engine(s.T, s.World, func(w *wire.Settings) { w.KubeTransport = network })
		change := rotate
		change.Cluster = s.operator().Cluster().ID
		_, _ = e.Plan(s.Context(), change, nil) // connects
		time.Sleep(time.Minute)
		plan, err := e.Plan(s.Context(), change, nil)
		id, refused := e.Apply(s.Context(), approval.Of(plan, ""))
		if err != nil || refused != nil {
			s.Fatal(err, refused)
		}
		if run := e.Follow(id, nil); run.State != ops.RunDone || !network.done.Load() {
			s.Errorf("the run is %s: %v; panicked: %v", run.State, run.Err, network.done.Load())
		}
	})
}

func TestAFinishedRunKeepsOnlyASummaryOfItsNodes(t *testing.T) {
	tell(t, estate.Of(web(3), apps(3)), func(s *story) {
		kube := s.operator().Does(rotate).Kube
		if len(kube.Nodes) != len(kube.NodesOf("apps"))+len(kube.NodesOf("appstmp")) || kube.PodsOn("apps") == 0 || len(kube.Workloads)+len(kube.Budgets) > 0 {
			s.Errorf("it keeps %d nodes, %d pods of apps and %d workloads", len(kube.Nodes), kube.PodsOn("apps"), len(kube.Workloads))
		}
		for p := range kube.Pods {
			if p.PodShape != nil || p.Labels != nil {
				s.Fatalf("it keeps all of pod %s", p)
			}
		}
	})
}

func TestTheHistoryHasThePoolBeforeAndAfter(t *testing.T) {
	tell(t, estate.Of(web(3), apps(3)), func(s *story) {
		o := s.operator()
		o.Does(scaleAppsTo(4))
		o.Does(with(rotate, func(c *ops.Change) { c.NewName = "next" }))
		o.Does(ops.Change{Kind: ops.Add, Pool: "extra", Like: "next"})
		o.Does(ops.Change{Kind: ops.Delete, Pool: "next"})
		records, err := o.History(journal.Query{})
		describe := func(pool props.Spec) string { return pool.Text(props.Count) + pool.Text(props.VMSize) }
		got := seq.Map(records, func(r journal.Record) string { return describe(r.Before) + ">" + describe(r.After) })
		want := []string{"4" + newSize + ">", ">4" + newSize, "4" + oldSize + ">4" + newSize, "3" + oldSize + ">4" + oldSize}
		if err != nil || !slices.Equal(got, want) || !strings.Contains(string(records[0].Before), "futureSetting") {
			s.Errorf("got %v, want %v: %v", got, want, err)
		}
	})
}
