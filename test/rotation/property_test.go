package rotation

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"akspool/ops"
	"akspool/ops/props"
	"akspool/sim"
	"akspool/sim/arm"
	"akspool/sim/estate"
	"akspool/sim/kubeapi/manifest"
	"akspool/test/operator"
)

// Whatever the cluster, the faults, the crashes, the sleeps, the outside edits and a rival do, a rotation ends on one tidy pool and harms nothing.
// One seed is run again with -run 'Random/seeds/^SEED$'.
func TestRandomRotations(t *testing.T) {
	runs := cmp.Or(operator.SoakRuns(t), 20)
	var blocked atomic.Int32
	t.Run("seeds", func(t *testing.T) {
		for seed := range runs {
			t.Run(strconv.Itoa(seed), func(t *testing.T) {
				t.Parallel()
				d := dice{operator.NewDice(seed, 0)}
				tellUnder(t, d.settings(), []estate.Cluster{d.cluster()}, func(s *story) {
					s.poll = leisurely
					if !d.play(s) {
						blocked.Add(1)
					}
				})
			})
		}
	})
	t.Logf("%d of %d plans were blocked", blocked.Load(), runs)
	if int(blocked.Load()) > runs/5 {
		t.Error("too many plans were blocked for the test to prove much")
	}
}

// The same holds for a scale-in that drains and for a replacement, which go on by being asked for again.
func TestRandomResizings(t *testing.T) {
	for seed := range cmp.Or(operator.SoakRuns(t)/10, 8) {
		t.Run(strconv.Itoa(seed), func(t *testing.T) {
			t.Parallel()
			d := dice{operator.NewDice(seed, 1)}
			r := operator.Pick(d, resizings...)
			r.tell(t, func(s *story) { d.resize(s, r) })
		})
	}
}

func (d dice) resize(s *story, r resizing) {
	s.poll = leisurely
	change := r.change(s)
	change.Drain.Batch = d.batch()
	for attempt := 0; ; attempt++ {
		o, calm := s.operator(), func() {}
		if attempt < 3 {
			calm = d.disturb(s, o)
		}
		run, err := o.Try(change)
		s.Logf("attempt %d, %s (machine dead: %t): %v\n%s", attempt, change.Command(), o.Machine.Dead(), err, operator.Log(run))
		o.Close()
		calm()
		time.Sleep(5 * time.Minute)
		if left := s.machineNames(); len(left) == r.count && (!change.Replace || !slices.Contains(left, change.Nodes[0])) {
			break
		}
		if attempt > 4 {
			s.Fatalf("the change does not end, although the trouble has; apps has %v", s.machineNames())
		}
	}
	s.endsWithout(change.Nodes, r.count)
	s.isLike("apps", "apps", oldSize, r.changed...)
}

type dice struct{ operator.Dice }

func (d dice) settings() sim.Settings {
	return sim.Settings{TokenLifetime: operator.Pick(d, 10*time.Minute, time.Hour), Settings: arm.Settings{
		PageSize: operator.Pick(d, 1, 100), NodesReady: operator.Pick(d, time.Second, 3*time.Minute),
		Readings: arm.Readings{
			DeleteDrains: d.OneIn(2), NoETags: d.OneIn(3), AutoscalerChangesETag: d.OneIn(2), ConflictFirst: d.OneIn(2),
			DisablingIgnoresCount: d.OneIn(2), OmittedAutoscalerStays: d.OneIn(2), LowMaximumRefused: d.OneIn(2), CountIsReached: d.OneIn(2),
		},
	}}
}

func (d dice) cluster() estate.Cluster {
	count := 1 + d.IntN(4)
	pool, objects := apps(count, tier), manifest.DaemonSet("kube-system/agent")
	if d.OneIn(2) {
		// With a lower minimum the autoscaler's own evictions would enter the account.
		pool = pool.With(estate.Autoscaled(count, count+d.IntN(4)))
	}
	for i := range 1 + d.IntN(3) {
		name, replicas := fmt.Sprint("app", i), 1+d.IntN(count+1)
		options := []manifest.Option{manifest.Requests(operator.Pick(d, "100m", "300m", "500m"), "512Mi"), manifest.StartsIn(operator.Pick(d, time.Second, 90*time.Second))}
		if replicas <= count && d.OneIn(4) {
			options = append(options, manifest.OnePerNode())
		}
		objects += manifest.Deployment(name, replicas, options...) + operator.Pick(d, "", manifest.MaxUnavailable(name, 1), manifest.MinAvailable(name, replicas/2))
	}
	if count >= 3 && d.OneIn(2) {
		objects += manifest.StatefulSet("db", []string{estate.Region + "-1", estate.Region + "-2", estate.Region + "-3"}) + manifest.MaxUnavailable("db", 1)
	}
	if count >= 2 && d.OneIn(5) {
		nodes := eachNode[:min(count, 3)]
		objects += operator.Pick(d,
			manifest.Operated("broker", manifest.Switchover, nodes, inTier)+manifest.RoleBudgets("broker", len(nodes)),
			manifest.Operated("broker", manifest.OnEviction, nodes, inTier)+manifest.OperatorBudget("broker", len(nodes)),
			manifest.Operated("broker", manifest.DenyEviction, nodes, inTier))
	}
	return estate.Of(objects, pool).With(operator.Pick(d, nil, estate.EntraID))
}

func (d dice) change(size string) ops.Change {
	return ops.Change{
		Kind: ops.Rotate, Pool: "apps", Edits: props.Edits{props.Set(props.VMSize, size)}, NewName: operator.Pick(d, "", "", "next"),
		Accept: ops.Consents{ops.CheckBudget.For("default/broker")},
		Drain: ops.DrainOptions{
			Batch: d.batch(),
			Surge: operator.Pick(d, 0, 0, 0, 1, 2), Soak: ops.Duration(operator.Pick(d, 0, 2*time.Minute)), Hold: d.OneIn(4),
		},
	}
}

func (d dice) batch() ops.Batch {
	return operator.Pick(d, ops.Batch{}, ops.Batch{Nodes: 2}, ops.Batch{Percent: 50}, ops.Batch{Percent: 100}, auto, auto)
}

// play reports false if the plan was blocked.
func (d dice) play(s *story) bool {
	size := operator.Pick(d, newSize, "Standard_E4s_v5")
	change := d.change(size)
	if o := s.operator(); len(o.Plan(change).Blockers()) > 0 {
		s.AssertNoWrites()
		return false
	}
	turnedBack := false
	for attempt := 0; ; attempt++ {
		o := s.operator()
		next, finished := d.nextMove(o, change, s)
		if finished {
			break
		}
		if attempt > 8 {
			s.Fatalf("the rotation does not end, although the trouble has; the pools are %v", s.cluster.Pools())
		}
		turnedBack = turnedBack || next.Kind == ops.Rollback
		var calm func()
		if attempt < 3 {
			calm = d.makeTrouble(s, o, &turnedBack)
		}
		run, err := o.Try(next)
		s.Logf("attempt %d, %s (machine dead: %t): %v\n%s", attempt, next.Command(), o.Machine.Dead(), err, operator.Log(run))
		o.Close()
		if calm != nil {
			calm()
		}
		time.Sleep(operator.Pick(d, time.Second, time.Minute, 20*time.Minute))
	}
	time.Sleep(5 * time.Minute)
	judge(s, size, turnedBack)
	return true
}

func (d dice) nextMove(o *operator.Operator, change ops.Change, s *story) (next ops.Change, finished bool) {
	r, unfinished := o.Cluster().RotationOf("apps")
	switch {
	case !unfinished:
		return change, s.cluster.Properties("apps") != s.before["apps"] || len(s.accepted(http.MethodPut, "/apps")) > 0
	case r.Direction == ops.Forward && r.CanRollBack() && d.OneIn(4):
		return rollback, false
	case r.Direction == ops.Forward && r.Goal == ops.KeepName && r.CanKeep() && d.OneIn(6):
		return keep, false
	}
	return resume, false
}

// disturb may kill or suspend the operator's machine, and spoils requests until calm is called.
func (d dice) disturb(s *story, o *operator.Operator) (calm func()) {
	switch d.IntN(4) {
	case 0, 1:
		o.Machine.DieAt(1+d.IntN(25), d.OneIn(2))
	case 2:
		o.Machine.SuspendAt(1+d.IntN(25), true, operator.Pick(d, 20*time.Second, 5*time.Minute, time.Hour))
	}
	first, second := s.Inject(d.Fault()), s.Inject(d.Fault())
	return func() {
		first()
		second()
	}
}

// makeTrouble adds failing operations, lost watches, an outside edit and a rival.
func (d dice) makeTrouble(s *story, o *operator.Operator, turnedBack *bool) (calm func()) {
	lift := d.disturb(s, o)
	if d.OneIn(5) {
		failure := arm.Failure{Work: operator.Pick(d, arm.Create, arm.Scale, arm.Delete, arm.Update), Times: 1}
		s.Azure.Set(func(a *arm.Settings) { a.Failures = []arm.Failure{failure} })
	}
	var others sync.WaitGroup
	delay, watches := time.Duration(d.IntN(600))*time.Second, operator.Pick(d, s.cluster.Kube().DropWatches, s.cluster.Kube().ExpireWatches)
	others.Go(func() {
		time.Sleep(delay / 2)
		watches()
	})
	if d.OneIn(5) {
		others.Go(func() {
			time.Sleep(delay + 1)
			// Azure takes no edit of a pool that is busy.
			if pool := s.cluster.Pool("apps"); pool.Get("vmSize").Str == oldSize && pool.Get("provisioningState").Str == "Succeeded" &&
				len(s.accepted(http.MethodPut, "/apps")) > 0 {
				s.relabel("apps")
			}
		})
	}
	if d.OneIn(3) {
		rival, move := s.operator(), operator.Pick(d, resume, rollback)
		*turnedBack = *turnedBack || move.Kind == ops.Rollback
		others.Go(func() {
			defer rival.Close()
			time.Sleep(delay)
			run, err := rival.Try(move)
			s.Logf("the rival's %s: %v\n%s", move.Kind, err, operator.Log(run))
		})
	}
	return func() {
		others.Wait()
		lift()
		s.Azure.Set(func(a *arm.Settings) { a.Failures = nil })
	}
}

func judge(s *story, size string, turnedBack bool) {
	pools := slices.DeleteFunc(s.cluster.Pools(), func(name string) bool { return name == "system" })
	if len(pools) != 1 {
		s.Fatalf("the pools beside system are %v", pools)
	}
	if turnedBack && s.cluster.Pool("apps").Get("vmSize").Str == oldSize {
		size = oldSize
	}
	// If the very last write is the one that fails, it has still taken effect.
	s.isLike(pools[0], "apps", size, "provisioningState", "status")
	s.isLike("system", "system", oldSize)
	s.isTidy()
	s.AssertNoHarm()
	for _, pod := range s.cluster.Kube().Pods() {
		if pod.Spec.NodeName == "" {
			s.Errorf("pod %s is left Pending", pod.Name)
		}
	}
}
