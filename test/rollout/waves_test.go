package rollout_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/rollout"
	"akspool/ops/seq"
	"akspool/ops/wire"
	"akspool/sim"
	"akspool/sim/arm"
	"akspool/sim/estate"
	"akspool/sim/kubeapi/manifest"
)

func TestWavesRunInOrderAndTheLongestClusterStartsFirst(t *testing.T) {
	clusters := append(sites("a1", "b1", "b2"), site("b3", "apps", "work"))
	tell(t, clusters, rotating, rollout.Strategy{MaxParallel: 2}, func(s *story) {
		r, most, live := s.apply(rollout.Options{}), 0, false
		r.Until(func(b rollout.Board) bool {
			most = max(most, seq.Count(b.Rows, func(row rollout.Row) bool { return row.State == rollout.Running }))
			live = live || b.Rows[0].Run.State == ops.RunActive && b.Rows[0].Run.Fraction > 0.5
			return b.State != ops.RunActive
		})
		board := r.Ends(ops.RunDone, "wave 2 of 2: 4 pools", "5 of 5 pools done")
		if most != 2 || !live || !s.began("b3/apps").Before(s.began("b2/apps")) {
			s.Errorf("%d ran at once, progress was live: %t, and b3 began at %v, b2 at %v", most, live, s.began("b3/apps"), s.began("b2/apps"))
		}
		if run := board.Rows[0].Run; len(run.Impact) == 0 || run.Outcome == "" || run.Kube != nil || run.Events != nil {
			s.Errorf("the row keeps %+v", run)
		}
		s.finished(0)

		s.ForgetRequests()
		s.apply(rollout.Options{}).Ends(ops.RunDone, "nothing was left to write")
		s.AssertNoWrites()
	})
}

func TestWhatCanBeKnownRefusesBeforeTheFirstWrite(t *testing.T) {
	tell(t, sites("a1", "b1", "b2", "b3"), rotating, rollout.Strategy{}, func(s *story) {
		guarded := s.operator(func(w *wire.Settings) {
			w.Engine.ReadOnlyClusters, w.Engine.ProtectedClusters = []string{"b3"}, []string{"b1", "b2"}
		})
		s.refuses(guarded, rollout.Options{}, errs.Refused, "cluster b3 is read-only", "b1", "--confirm b1 --confirm b2")
		s.refuses(guarded, rollout.Options{Confirmed: []string{"b1"}, Exclude: []string{"b3/apps"}}, errs.Refused, "Add --confirm b2.")
		for _, options := range []rollout.Options{{Confirmed: []string{"B1, b2"}, Exclude: []string{"rg-b3/b3/apps"}}, {Only: "a1"}} {
			if _, err := guarded.CheckRollout(s.Context(), s.plan, options); err != nil {
				s.Errorf("%+v: %v", options, err)
			}
		}

		o := s.operator()
		s.refuses(o, rollout.Options{Only: "b9"}, errs.Invalid, "b9")
		s.refuses(o, rollout.Options{Exclude: []string{"b1/app"}}, errs.Invalid, "b1/apps")
		s.refuses(o, rollout.Options{Accept: ops.Consents{ops.CheckBarePod.ForAll()}}, errs.Invalid, "bare-pod")
		s.refuses(o, rollout.Options{Only: "b1"}, errs.Refused, "wave 1 is unfinished", "a1/apps is waiting")

		s.Cluster("b2").Apply(manifest.Pod("loner"))
		time.Sleep(time.Minute)
		s.refuses(o, rollout.Options{}, errs.Refused, "b2/apps", "default/loner", "--exclude b2/apps")

		s.Cluster("b1").Change("apps", estate.Labelled("team", "other"))
		time.Sleep(10 * time.Minute)
		s.refuses(o, rollout.Options{}, errs.Refused, "b1/apps is stale", "nodeLabels", "--exclude b1/apps", "akspool rollout rotate")

		s.spared = []string{"b1/apps", "b2/apps"}
		guarded.Rolls(s.plan, rollout.Options{Exclude: append(s.spared, "b3/apps")}).Ends(ops.RunDone, "3 left out")
		s.touched("a1/apps")

		s.plan.Findings = []ops.Finding{{Severity: ops.Blocker, Message: "too little quota"}}
		s.refuses(o, rollout.Options{}, errs.Refused, "too little quota")
	})
}

func TestAFailureStartsNothingNewAndIsRetriedFirstByTheNextApply(t *testing.T) {
	clusters := []estate.Cluster{site("a1", "apps", "work"), site("a2", "apps", "work"), site("a3"), site("b1")}
	tell(t, clusters, growing, rollout.Strategy{MaxParallel: 2}, func(s *story) {
		s.fails(arm.Failure{Cluster: "a1", Code: "AllocationFailed"})
		lift := s.Inject(sim.Fault{Method: http.MethodPut, Path: "/a2/", Delay: 30 * time.Second})
		board := s.apply(rollout.Options{}).Ends(ops.RunFailed, "pool a1/apps has failed", "--exclude a1/apps", "1 of 6 pools done")
		s.shows(board, rollout.Failed, rollout.Waiting, rollout.Done, rollout.Waiting, rollout.Waiting, rollout.Waiting)
		if board.Err.Kind != errs.Remote || len(board.Rows[0].Run.Offers) == 0 {
			s.Errorf("it ends with kind %d, and offers %v", board.Err.Kind, board.Rows[0].Run.Offers)
		}
		lift()

		s.apply(rollout.Options{}).Ends(ops.RunFailed)
		if s.touched("a1/apps", "a2/apps"); len(s.accepted("a1/apps")) != 2 {
			s.Errorf("two applies made %d tries", len(s.accepted("a1/apps")))
		}
		if _, err := s.operator().TryRollout(s.plan, rollout.Options{Only: "a3"}); !errs.Is(err, errs.Refused) {
			s.Errorf("--only went past a failure in its wave: %v", err)
		}

		s.fails()
		s.apply(rollout.Options{}).Ends(ops.RunDone)
		s.finished(2)
	})
}

func TestAPoolThatTurnsStaleOrBlockedStopsTheRolloutAtItsTurn(t *testing.T) {
	for name, trouble := range map[string]func(*story){
		"nodeLabels":    func(s *story) { s.Cluster("b1").Change("apps", estate.Labelled("team", "other")) },
		"default/loner": func(s *story) { s.Cluster("b1").Apply(manifest.Pod("loner")) },
	} {
		tell(t, sites("a1", "b1", "c1"), rotating, rollout.Strategy{}, func(s *story) {
			r := s.apply(rollout.Options{})
			trouble(s)
			r.Ends(ops.RunPaused, name, "--exclude b1/apps")
			s.touched("a1/apps")
		})
	}
}

func TestARunThatIsWorseThanPlannedStartsNothingNew(t *testing.T) {
	for _, only := range []string{"", "a1"} {
		tell(t, sites("a1", "a2"), rotating, rollout.Strategy{MaxParallel: 1}, func(s *story) {
			r := s.apply(rollout.Options{Only: only})
			time.Sleep(time.Minute)
			s.Cluster("a1").Apply(manifest.Deployment("late", 1))
			s.shows(r.Ends(ops.RunPaused, "a1/apps was worse than planned: default/late was down"), rollout.Done, rollout.Waiting)
		})
	}
}

func TestAPauseAndAClosedEngineStopAtASafeStep(t *testing.T) {
	tell(t, sites("a1", "a2"), rotating, rollout.Strategy{MaxParallel: 1}, func(s *story) {
		o := s.operator()
		r := o.Rolls(s.plan, rollout.Options{})
		time.Sleep(4 * time.Minute)
		earlier := r.Now()
		o.PauseRollout(r.ID)
		s.shows(r.Ends(ops.RunPaused, "paused on request"), rollout.Paused, rollout.Waiting)
		s.shows(earlier, rollout.Running, rollout.Waiting)

		r = o.Rolls(s.plan, rollout.Options{})
		r.Until(running(1))
		time.Sleep(4 * time.Minute)
		o.Close()
		s.shows(r.Now(), rollout.Done, rollout.Paused)

		s.apply(rollout.Options{}).Ends(ops.RunDone)
		s.finished(0)
	})
}

func TestTheSameComputerGoesOnAtOnceAfterAKill(t *testing.T) {
	tell(t, sites("a1"), rotating, rollout.Strategy{}, func(s *story) {
		here := func(w *wire.Settings) { w.Engine.StateDir = s.cache }
		killed := s.operator(here)
		killed.Machine.DieAt(4, true)
		killed.Rolls(s.plan, rollout.Options{}).Until(func(rollout.Board) bool { return killed.Machine.Dead() })
		killed.Close()
		if log, err := s.operator(here).TryRollout(s.plan, rollout.Options{}); err != nil || strings.Contains(log, "somebody else") {
			s.Errorf("%v\n%s", err, log)
		}
		s.finished(0)
	})
}

func TestTwoAppliesAtOnceBothEndWell(t *testing.T) {
	blind := rotating
	blind.change.Drain.None = true
	for name, g := range map[string]goal{"scale": growing, "update": labelling, "drain": shrinking, "rotate": rotating, "no drain": blind} {
		for _, computers := range []string{"one computer", "two computers"} {
			t.Run(name+" on "+computers, func(t *testing.T) {
				t.Parallel()
				clusters := []estate.Cluster{site("a1", "apps", "work"), site("a2"), site("b1")}
				if g.change.Drain.None {
					clusters = seq.Map(clusters, func(c estate.Cluster) estate.Cluster { c.Objects = ""; return c })
				}
				tellUnder(t, sim.Settings{Latency: 50 * time.Millisecond}, clusters, g, rollout.Strategy{}, func(s *story) {
					state := s.TempDir()
					ended := make(chan struct{})
					for range 2 {
						o := s.operator(func(w *wire.Settings) {
							if computers == "one computer" {
								w.Engine.StateDir = state
							}
						})
						go func() {
							if log, err := o.TryRollout(s.plan, rollout.Options{}); err != nil || strings.Contains(log, " failed") {
								s.Errorf("%v\n%s", err, log)
							}
							ended <- struct{}{}
						}()
					}
					<-ended
					s.finished(0)
					<-ended
					s.finished(0)
				})
			})
		}
	}
}

func TestAnApplyTakesOverFromOneThatIsKilledButNotFromOneThatIsPaused(t *testing.T) {
	tell(t, sites("a1", "b1"), rotating, rollout.Strategy{}, func(s *story) {
		first := s.operator()
		r := first.Rolls(s.plan, rollout.Options{})
		time.Sleep(2 * time.Minute)
		second := s.apply(rollout.Options{})
		second.WaitsFor("somebody else's work on a1/apps")
		first.PauseRollout(r.ID)
		second.Ends(ops.RunPaused, "pool a1/apps is paused")

		first.Rolls(s.plan, rollout.Options{})
		time.Sleep(2 * time.Minute)
		first.Machine.Die()
		s.apply(rollout.Options{}).Ends(ops.RunDone)
		s.finished(0)
	})
}

func TestOnlyKeepsToItsClusterAndToTheLimit(t *testing.T) {
	tell(t, sites("a1", "a2", "b1"), growing, rollout.Strategy{MaxParallel: 1}, func(s *story) {
		first := s.apply(rollout.Options{Only: "a2"})
		time.Sleep(5 * time.Second)
		second := s.apply(rollout.Options{Only: "rg-a1/a1"})
		second.WaitsFor("somebody else's work on a2/apps")
		s.touched("a2/apps")
		if board := first.Ends(ops.RunDone); !board.Rows[0].LeftOut || board.Rows[1].LeftOut {
			s.Errorf("the rows are %+v", board.Rows)
		}
		second.Ends(ops.RunDone)
		s.touched("a1/apps", "a2/apps")
		s.apply(rollout.Options{Only: s.Cluster("b1").ID()}).Ends(ops.RunDone)
		s.finished(0)
	})
}

func TestOnlyNeedsNoRightsToClustersThatItDoesNotWaitFor(t *testing.T) {
	tell(t, sites("a1", "a2", "b1"), growing, rollout.Strategy{}, func(s *story) {
		s.Inject(sim.Fault{Path: "/rg-a2/", Status: http.StatusForbidden, Code: "AuthorizationFailed"})
		s.apply(rollout.Options{Only: "a1"}).Ends(ops.RunDone)
		if _, err := s.operator().TryRollout(s.plan, rollout.Options{Only: "b1"}); err == nil {
			s.Error("wave 2 started, although wave 1 could not be read")
		}
		s.touched("a1/apps")
	})
}

func TestABusyClusterIsWaitedForWhileOthersGoFirst(t *testing.T) {
	tell(t, sites("a1", "a2"), growing, rollout.Strategy{MaxParallel: 1}, func(s *story) {
		if err := s.Cluster("a1").Force("system", estate.InState("Upgrading").JSON()); err != nil {
			s.Fatal(err)
		}
		s.apply(rollout.Options{MaxWait: 20 * time.Minute}).Ends(ops.RunPaused, "--max-wait 20m", "a1/system")
		s.touched("a2/apps")

		r := s.apply(rollout.Options{})
		time.Sleep(time.Hour)
		if err := s.Cluster("a1").Abort("system"); err != nil {
			s.Fatal(err)
		}
		r.Ends(ops.RunDone)
		s.finished(0)
	})
}

func TestAnOutageOfAzureIsOutlasted(t *testing.T) {
	tell(t, sites("a1", "b1"), labelling, rollout.Strategy{Soak: ops.Duration(5 * time.Minute)}, func(s *story) {
		r := s.apply(rollout.Options{})
		r.WaitsFor("soak")
		lift := s.Inject(sim.Fault{Method: http.MethodGet, Status: http.StatusServiceUnavailable})
		time.Sleep(8 * time.Minute)
		lift()
		r.Ends(ops.RunDone)
		s.finished(0)
	})
}

func TestAWindowHoldsNewWorkAndNotWorkThatWasCutOff(t *testing.T) {
	// The simulated clock starts on a Saturday at midnight.
	clusters := []estate.Cluster{site("a1").Maintained("default", "Monday", "02:00", 4), site("a2").Maintained("default", "Saturday", "00:00", 4)}
	tell(t, clusters, rotating, rollout.Strategy{MaxParallel: 1, Maintenance: "default"}, func(s *story) {
		s.poll = leisurely
		doomed := s.operator()
		doomed.Rolls(s.plan, rollout.Options{})
		time.Sleep(5 * time.Minute)
		doomed.Machine.Die()
		time.Sleep(5 * time.Hour)
		s.apply(rollout.Options{MaxWait: time.Hour}).Ends(ops.RunPaused, "the window of a1, which opens at Mon 3 Jan", "1 of 2 pools done")
		s.touched("a2/apps")

		opens := time.Date(2000, time.January, 3, 2, 0, 0, 0, time.UTC)
		time.Sleep(time.Until(opens) - 10*time.Minute)
		r := s.apply(rollout.Options{})
		if board := r.WaitsFor("window"); !board.Waiting.Until.Equal(opens) {
			s.Errorf("the board says %+v", board.Waiting)
		}
		r.Ends(ops.RunDone)
		if late := s.began("a1/apps").Sub(opens); late < 0 || late > time.Minute {
			s.Errorf("a1 began %v after its window opened", late)
		}
		s.finished(0)
	})
}

func TestAPanicStopsOnlyTheRollout(t *testing.T) {
	tell(t, sites("a1"), growing, rollout.Strategy{}, func(s *story) {
		o := s.operator()
		o.Machine.Witness = func(*http.Request) { panic("a bug") }
		o.Rolls(s.plan, rollout.Options{}).Ends(ops.RunPaused, "akspool has a bug")
		s.apply(rollout.Options{}).Ends(ops.RunDone)
	})
}
