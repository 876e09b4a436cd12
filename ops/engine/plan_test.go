package engine_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"akspool/ops"
	"akspool/ops/approval"
	"akspool/ops/diagnose"
	"akspool/ops/engine"
	"akspool/ops/errs"
	"akspool/ops/props"
	"akspool/ops/wire"
	"akspool/sim"
	"akspool/sim/estate"
	"akspool/sim/kubeapi/manifest"
	"akspool/sim/simtest"
	"akspool/test/wiretest"
)

func planned(t *testing.T, e *engine.Engine, change ops.Change) ops.Plan {
	t.Helper()
	plan, err := e.Plan(t.Context(), change, nil)
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

func severityOf(plan ops.Plan, check ops.Check) ops.Severity {
	for _, f := range plan.Findings {
		if f.Check == check {
			return f.Severity
		}
	}
	return ""
}

func TestASourceThatFailsMakesItsChecksUnknownAndStopsNothingElse(t *testing.T) {
	faults := map[string]sim.Fault{"403": {Status: http.StatusForbidden}, "404": {Status: http.StatusNotFound}, "silence": {Delay: time.Hour}}
	for check, path := range map[ops.Check]string{"quota": estate.Region + "/usages", "size": "/skus", "subnet": "/virtualNetworks"} {
		for name, fault := range faults {
			t.Run(fmt.Sprint(check, " ", name), func(t *testing.T) {
				fault.Path = path
				inWorld(t, sim.Settings{Faults: []sim.Fault{fault}}, oneCluster("", threeApps), func(t *testing.T, _ *simtest.World, e *engine.Engine) {
					began := time.Now()
					plan := planned(t, e, toLarger)
					if severityOf(plan, check) != ops.Unknown || slices.Contains(plan.Passed, check) {
						t.Errorf("findings %+v, passed %v", plan.Findings, plan.Passed)
					}
					if len(plan.Blockers())+len(plan.Pending) > 0 || !slices.Contains(plan.Passed, ops.CheckBudget) || time.Since(began) > time.Minute {
						t.Errorf("after %s: blockers %+v, pending %v, passed %v", time.Since(began), plan.Blockers(), plan.Pending, plan.Passed)
					}
				})
			})
		}
	}
}

func TestChecksFillInAsTheirSourcesAnswer(t *testing.T) {
	slow := sim.Settings{Faults: []sim.Fault{{Path: estate.Region + "/usages", Delay: 5 * time.Second}, {Path: "/skus", Delay: 3 * time.Second}}}
	inWorld(t, slow, oneCluster("", threeApps), func(t *testing.T, _ *simtest.World, e *engine.Engine) {
		began := time.Now()
		var interim []ops.Plan
		plan, err := e.Plan(t.Context(), toLarger, func(p ops.Plan) { interim = append(interim, p) })
		if err != nil || time.Since(began) != 5*time.Second || !slices.Contains(plan.Passed, "quota") || plan.From.ETag == "" {
			t.Fatalf("after %s: passed %v, %v", time.Since(began), plan.Passed, err)
		}
		first, last := interim[0], interim[len(interim)-1]
		if len(first.Diffs) == 0 || !slices.Contains(first.Pending, "size") || !slices.Equal(last.Pending, []ops.Check{"quota"}) {
			t.Errorf("pending at first %v, and at last %v", first.Pending, last.Pending)
		}
		_, err = e.Apply(t.Context(), approval.Of(last, ""))
		wantError(t, err, errs.Refused, "not finished")

		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		if _, err := e.Plan(ctx, toLarger, nil); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("a plan that was given up ends with %v", err)
		}
	})
}

// The benchmarks repeat this on a cluster of full size.
func TestPoolsDoNotWaitForPodsAndNoCheckPassesWithoutThem(t *testing.T) {
	pools := []estate.Props{threeApps}
	for i := range 28 {
		pools = append(pools, estate.Pool(fmt.Sprint("p", i), "D8s_v5", 1))
	}
	inWorld(t, sim.Settings{}, oneCluster(manifest.Deployment("web", 60), pools...), func(t *testing.T, w *simtest.World, e *engine.Engine) {
		w.Main().Kube().SlowLists("pods", 20*time.Second)
		snapshots := e.Watch(t.Context())
		e.Focus(mainCluster)
		time.Sleep(time.Second)
		shown := <-snapshots
		if len(shown.Fleet.Cluster(mainCluster).Pools) != 30 || !shown.Kube.Known() || len(shown.Kube.Value.Nodes) != 34 || shown.Kube.Value.Complete {
			t.Fatalf("after a second: %+v", shown.Kube)
		}

		began := time.Now()
		partial := make(chan diagnose.Diagnosis, 20)
		go func() {
			_, _ = e.Diagnose(t.Context(), mainCluster, "apps", func(d diagnose.Diagnosis) { partial <- d })
		}()
		if d := <-partial; !slices.Contains(d.Pending, "Kubernetes") || time.Since(began) > 0 {
			t.Errorf("the first diagnosis waits for %v, after %s", d.Pending, time.Since(began))
		}
		onPods := []ops.Check{ops.CheckPodFit, ops.CheckBudget, ops.CheckBarePod, ops.CheckLocalData}
		passed := func(p ops.Plan) []ops.Check {
			return slices.DeleteFunc(slices.Clone(onPods), func(c ops.Check) bool { return !slices.Contains(p.Passed, c) })
		}
		plan, err := e.Plan(t.Context(), toLarger, func(p ops.Plan) {
			if len(passed(p)) > 0 {
				t.Errorf("%v passed before the pods were loaded", passed(p))
			}
		})
		if err != nil || len(passed(plan)) != len(onPods) || time.Since(began) < 15*time.Second {
			t.Errorf("after %s: %v, %+v", time.Since(began), err, plan.Findings)
		}
	})
}

func TestPodsThatNeverArriveBlockADrainButNoScale(t *testing.T) {
	inWorld(t, sim.Settings{}, oneCluster("", threeApps), func(t *testing.T, w *simtest.World, e *engine.Engine) {
		w.Main().Kube().SlowLists("pods", 24*time.Hour)
		if plan := planned(t, e, toLarger); len(plan.Blockers()) == 0 || slices.Contains(plan.Passed, ops.CheckPodFit) {
			t.Errorf("the rotation: %+v", plan.Findings)
		}
		if plan := planned(t, e, toFive); len(plan.Blockers()) > 0 {
			t.Errorf("the scale: %+v", plan.Findings)
		}
	})
}

func TestAPlanItsSecondLookAndItsRunShareOneConnection(t *testing.T) {
	inWorld(t, sim.Settings{}, oneCluster("", threeApps), func(t *testing.T, w *simtest.World, e *engine.Engine) {
		connections := func() int { return len(w.Calls(http.MethodPost, "listClusterUserCredential")) }
		plan := planned(t, e, toFive)
		time.Sleep(30 * time.Second)
		run, err := e.Apply(t.Context(), approval.Of(plan, ""))
		if err != nil || e.Follow(run, nil).State != ops.RunDone || connections() != 1 {
			t.Fatalf("%d connections, %v", connections(), err)
		}
		time.Sleep(2 * time.Minute)
		w.ForgetRequests()
		if time.Sleep(time.Hour); len(w.Requests()) > 0 {
			t.Errorf("a connection that nobody uses stays open: %+v", w.Requests()[0])
		}
		if planned(t, e, toLarger); connections() != 1 {
			t.Errorf("%d new connections", connections())
		}
	})
}

func TestConfiguredDrainOptionsFillOnlyWhatIsNotGiven(t *testing.T) {
	inWorld(t, sim.Settings{}, oneCluster("", threeApps), func(t *testing.T, w *simtest.World, _ *engine.Engine) {
		e := wiretest.Engine(t, w, func(s *wire.Settings) { s.Engine.Drain = ops.DrainOptions{Batch: ops.Batch{Nodes: 2}, Surge: 1} })
		for given, want := range map[ops.DrainOptions]ops.DrainOptions{{Batch: ops.Batch{Nodes: 1}}: {Batch: ops.Batch{Nodes: 1}, Surge: 1}, {None: true}: {None: true}} {
			change := toLarger
			change.Drain = given
			if got := planned(t, e, change).Change.Drain; got != want {
				t.Errorf("%+v became %+v", given, got)
			}
		}
		if got := planned(t, e, toFive).Change.Drain; got != (ops.DrainOptions{}) {
			t.Errorf("a scale got %+v", got)
		}
	})
}

func TestNoCheckPassesOnASourceThatItCouldNotRead(t *testing.T) {
	toTwo := ops.Change{Kind: ops.Scale, Cluster: mainCluster, Pool: "apps", Edits: props.Edits{props.Set(props.Count, 2)}}
	toSystem := ops.Change{Kind: ops.Update, Cluster: mainCluster, Pool: "apps", Edits: props.Edits{props.Set(props.Mode, "System")}}
	for _, c := range []struct {
		change ops.Change
		check  ops.Check
		path   string
	}{
		{toLarger, "kubernetes", "selfsubjectaccessreviews"},
		{toLarger, ops.CheckPodFit, "/skus"},
		{toTwo, "stranded-pods", "/skus"},
		{toSystem, "system-size", "/skus"},
		{ops.Change{Kind: ops.Upgrade, Cluster: mainCluster, Pool: "apps"}, "upgrade", "/upgradeProfiles"},
	} {
		inWorld(t, sim.Settings{}, oneCluster(manifest.Deployment("web", 3), threeApps), func(t *testing.T, w *simtest.World, e *engine.Engine) {
			if plan := planned(t, wiretest.Engine(t, w), c.change); !slices.Contains(plan.Passed, c.check) {
				t.Fatalf("%s does not pass with all its facts: %+v", c.check, plan.Findings)
			}
			w.Inject(sim.Fault{Path: c.path, Status: http.StatusForbidden})
			w.Inject(sim.Fault{API: sim.Kube, Path: c.path, Status: http.StatusForbidden})
			if plan := planned(t, e, c.change); severityOf(plan, c.check) != ops.Unknown || slices.Contains(plan.Passed, c.check) {
				t.Errorf("without %s, %s gives %+v", c.path, c.check, plan.Findings)
			}
		})
	}
}
