package rollout_test

import (
	"cmp"
	"fmt"
	"net/http"
	"strconv"
	"sync"
	"testing"
	"time"

	"akspool/ops"
	"akspool/ops/rollout"
	"akspool/sim"
	"akspool/sim/arm"
	"akspool/sim/estate"
	"akspool/test/operator"
)

// leisurely is the poll interval of stories that are told many times.
const leisurely = 30 * time.Second

func TestACrashAtAnyWriteIsContinuedFromAnotherMachine(t *testing.T) {
	for _, v := range []struct {
		goal     goal
		clusters []estate.Cluster
		stride   int // make test takes a sample, and make proof every moment
	}{
		{rotating, sites("a1", "b1"), 17},
		{growing, []estate.Cluster{site("a1", "apps", "work"), site("a2"), site("b1")}, 3},
	} {
		t.Run(string(v.goal.change.Kind), func(t *testing.T) {
			t.Parallel()
			if operator.SoakRuns(t) > 0 {
				v.stride = 1
			}
			for moment, crashed := 0, true; crashed && !t.Failed(); moment += v.stride {
				write, arrives := 1+moment/2, moment%2 == 1
				t.Run(fmt.Sprintf("write %d arrives %t", write, arrives), func(t *testing.T) {
					tell(t, v.clusters, v.goal, rollout.Strategy{}, func(s *story) {
						s.poll = leisurely
						doomed := s.operator()
						doomed.Machine.DieAt(write, arrives)
						log, err := doomed.TryRollout(s.plan, rollout.Options{})
						if crashed = doomed.Machine.Dead(); !crashed && (err != nil || write == 1) {
							s.Fatalf("without a crash: %v\n%s", err, log)
						}
						doomed.Close()
						s.apply(rollout.Options{}).Ends(ops.RunDone)
						s.finished(0)
					})
				})
			}
		})
	}
}

// Whatever the fleet, the change, the faults, the kills and the other applies, no wave starts early, no cluster has two pools
// changing, no pool is changed twice, and nothing is harmed. One seed is run again with -run 'Random/^SEED$'.
func TestRandomRollouts(t *testing.T) {
	for seed := range cmp.Or(operator.SoakRuns(t)/10, 6) {
		t.Run(strconv.Itoa(seed), func(t *testing.T) {
			t.Parallel()
			d := operator.NewDice(seed, 2)
			var clusters []estate.Cluster
			for i := range 2 + d.IntN(4) {
				clusters = append(clusters, site(fmt.Sprint(operator.Pick(d, "a", "b", "b", "c"), i), operator.Pick(d, nil, nil, []string{"apps", "work"})...))
			}
			settings := sim.Settings{Latency: operator.Pick(d, time.Millisecond, 200*time.Millisecond)}
			settings.Readings = arm.Readings{NoETags: d.OneIn(3), ConflictFirst: d.OneIn(2), CountIsReached: d.OneIn(2)}
			strategy := rollout.Strategy{MaxParallel: 1 + d.IntN(3), Approve: d.OneIn(4), Soak: ops.Duration(operator.Pick(d, 0, 0, 5*time.Minute))}
			tellUnder(t, settings, clusters, operator.Pick(d, growing, labelling, bounding, shrinking, rotating, rotating), strategy, func(s *story) {
				s.poll = leisurely
				failedOperations := 0
				for range 3 {
					failedOperations += s.troubledRound(d)
					time.Sleep(operator.Pick(d, time.Second, time.Minute, 20*time.Minute))
				}
				// An operation that was doomed in the last round may still be running, and is not retried by the apply that sees it fail.
				if log, err := s.operator().TryRollout(s.plan, rollout.Options{Approved: 3}); err != nil {
					if s.Logf("%v\n%s", err, log); failedOperations == 0 {
						s.Error("the rollout does not end, although the trouble has")
					}
					s.apply(rollout.Options{Approved: 3}).Ends(ops.RunDone)
				}
				s.finished(failedOperations)
			})
		})
	}
}

// troubledRound runs up to three applies side by side, and returns the number of operations that it has doomed.
func (s *story) troubledRound(d operator.Dice) (failedOperations int) {
	if d.OneIn(3) {
		failedOperations++
		s.fails(arm.Failure{Cluster: operator.Pick(d, s.plan.Clusters()...).Name, Work: operator.Pick(d, arm.Create, arm.Scale, arm.Update), Times: 1})
		defer s.fails()
	}
	defer s.Inject(d.Fault())()
	defer s.Inject(sim.Fault{Method: http.MethodGet, Path: "/managedClusters/", Status: http.StatusBadGateway, Skip: d.IntN(40), Times: 1 + d.IntN(8)})()
	var applies sync.WaitGroup
	for range 1 + d.IntN(3) {
		o, delay := s.operator(), operator.Pick(d, 0, 0, time.Second, 3*time.Minute)
		options := rollout.Options{Approved: d.IntN(4), MaxWait: 2 * time.Hour}
		if d.OneIn(3) {
			options.Only = operator.Pick(d, s.plan.Clusters()...).Name
		}
		if d.OneIn(2) {
			o.Machine.DieAt(1+d.IntN(operator.Pick(d, 3, 30)), d.OneIn(2))
		}
		applies.Go(func() {
			defer o.Close()
			time.Sleep(delay)
			log, err := o.TryRollout(s.plan, options)
			s.Logf("%+v (machine dead: %t): %v\n%s", options, o.Machine.Dead(), err, log)
			for _, m := range s.plan.Members {
				if _, done := s.progress(m.Target()); err == nil && !done && (options.Only == "" || options.Only == m.Target().Cluster.Name) {
					s.Errorf("an apply reports success, and %s is not done", m.Target())
				}
			}
		})
	}
	applies.Wait()
	return failedOperations
}
