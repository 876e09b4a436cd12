package rotation

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"akspool/ops"
	"akspool/sim/estate"
	"akspool/sim/kubeapi/manifest"
	"akspool/sim/link"
	"akspool/test/operator"
)

// variant is a way to the end of an intent.
type variant struct {
	name string
	// A run of prelude is paused once its log holds until. Only change is crashed.
	prelude ops.Change
	until   string
	change  ops.Change
	// The pool that is left in place of apps, if any, and its size.
	survivor, size string
	objects        string // beside web
	edited         bool   // someone labels apps after the prelude
	// sleeps adds a runner that is suspended at each write, while a colleague finishes its work.
	sleeps bool
}

// mishap is what befalls a runner at a write.
type mishap string

const (
	diesBefore  mishap = "dies before"
	diesAfter   mishap = "dies after"
	sleepsAfter mishap = "sleeps after"
)

var (
	soaking = with(rotate, func(c *ops.Change) { c.Drain.Soak = ops.Duration(time.Minute) })
	renamed = with(soaking, named)
	surging = with(soaking, func(c *ops.Change) { c.Drain.Surge = 1 })
	blind   = with(rotate, func(c *ops.Change) { c.Drain.None = true })
)

func named(c *ops.Change) { c.NewName = "next" }

const oldSize = "Standard_D4s_v5"

var variants = []variant{
	{name: "keep the name", change: soaking, survivor: "apps", size: newSize},
	{name: "auto", change: inBatches(rotate, auto), survivor: "apps", size: newSize, sleeps: true},
	{name: "a share and a hold", change: with(inBatches(held, ops.Batch{Percent: 100}), named), survivor: "next", size: newSize},
	{name: "an outside edit", prelude: held, until: "evicted", edited: true, change: resume, survivor: "apps", size: newSize},
	{
		name: "an operator", change: agreeing(inBatches(with(rotate, named), auto), ops.CheckBudget.For("default/db")), survivor: "next", size: newSize,
		objects: manifest.Operated("db", manifest.Switchover, eachNode[:2], inTier) + manifest.RoleBudgets("db", 2),
	},
	{
		name: "returning pods", change: agreeing(with(rotate, named), ops.CheckReturningPod.For("default/typha")), survivor: "next", size: newSize,
		objects: manifest.Deployment("typha", 2, inTier, manifest.Tolerates("")) + manifest.MaxUnavailable("typha", 1),
	},
	{name: "new name", change: renamed, survivor: "next", size: newSize},
	{name: "surge", change: surging, survivor: "apps", size: newSize},
	{name: "keep the temporary pool", change: with(rotate, func(c *ops.Change) { c.KeepTemp = true }), survivor: "appstmp", size: newSize},
	{name: "keep it after all", prelude: rotate, until: "Drain appstmp", change: keep, survivor: "appstmp", size: newSize},
	{name: "no drain", change: blind, survivor: "apps", size: newSize, sleeps: true},
	{name: "delete", change: remove, sleeps: true},
	{name: "restart the autoscaler", change: ops.Change{Kind: ops.ClearBackoff, Pool: "apps"}, survivor: "apps", size: oldSize},
	{name: "back from keep the name", prelude: soaking, until: "the soak to end", change: rollback, survivor: "apps", size: oldSize, sleeps: true},
	{name: "back from new name", prelude: renamed, until: "the soak to end", change: rollback, survivor: "apps", size: oldSize},
	{name: "back from surge", prelude: surging, until: "the soak to end", change: rollback, survivor: "apps", size: oldSize},
	{name: "back from no drain", prelude: blind, until: "Create", change: rollback, survivor: "apps", size: oldSize},
	{name: "back from delete", prelude: remove, until: "evicted", change: rollback, survivor: "apps", size: oldSize},
}

func TestACrashAtAnyWriteIsRecoverable(t *testing.T) {
	stride := 11 // make test takes a sample, and make proof every moment
	if operator.SoakRuns(t) > 0 {
		stride = 1
	}
	for i, v := range variants {
		t.Run(v.name, func(t *testing.T) {
			t.Parallel()
			mishaps := []mishap{diesBefore, diesAfter}
			if v.sleeps {
				mishaps = append(mishaps, sleepsAfter)
			}
			for moment, more := i%min(stride, 4), true; more && !t.Failed(); moment += stride {
				write, m := 1+moment/len(mishaps), mishaps[moment%len(mishaps)]
				t.Run(fmt.Sprintf("%s write %d", m, write), func(t *testing.T) {
					if more = v.crash(t, write, m); !more && write == 1 {
						t.Error("the variant makes no write")
					}
				})
			}
		})
	}
}

// crash reports whether the run had so many writes.
func (v variant) crash(t *testing.T, write int, m mishap) (crashed bool) {
	pools := []estate.Props{apps(2, tier, estate.Autoscaled(2, 8))}
	if v.change.Kind == ops.Delete || v.prelude.Kind == ops.Delete {
		pools = append(pools, estate.Pool("system", "D8s_v5", 2, estate.System, estate.Labelled("spare", "true")))
	}
	tell(t, estate.Of(web(3)+v.objects, pools...), func(s *story) {
		s.poll = leisurely
		if v.until != "" {
			o := s.operator()
			running := o.Start(v.prelude).Reaches(v.until)
			o.Pause(running.ID)
			running.Ends(ops.RunPaused)
			o.Close()
		}
		if v.edited {
			s.relabel("apps")
		}
		doomed := s.operator()
		if m == sleepsAfter {
			doomed.Machine.SuspendAt(write, true, 2*time.Hour)
		} else {
			doomed.Machine.DieAt(write, m == diesAfter)
		}
		first := make(chan ops.Run, 1)
		go func() { first <- pastTheHold(doomed, v.change) }()
		for len(first) == 0 && !doomed.Machine.Suspended() {
			time.Sleep(leisurely)
		}
		if crashed = doomed.Machine.Dead() || doomed.Machine.Suspended(); crashed {
			v.recover(s)
		}
		if run := <-first; !crashed && run.State != ops.RunDone {
			s.Fatalf("without a crash:\n%s", operator.Log(run))
		}
		doomed.Close()
		time.Sleep(time.Minute) // the last write may still be running
		v.check(s)
	})
	return crashed
}

// pastTheHold makes a change, and resumes it if it pauses as --hold-before-delete asks.
func pastTheHold(o *operator.Operator, change ops.Change) ops.Run {
	run, err := o.Try(change)
	switch {
	case err != nil:
		return ops.Run{Events: []ops.Event{{Message: err.Error()}}}
	case run.Err != nil && strings.Contains(run.Err.Message, "--hold-before-delete"):
		return pastTheHold(o, resume)
	}
	return run
}

// recover is what a colleague does who knows only what was meant to happen.
func (v variant) recover(s *story) {
	o, next := s.operator(), v.change
	switch r, unfinished := o.Cluster().RotationOf("apps"); {
	case unfinished && (v.until == "" || r.Direction != ops.Forward):
		next = resume
	case !unfinished && len(s.accepted(http.MethodPut, "/apps")) > 0:
		return
	}
	if run := pastTheHold(o, next); run.State != ops.RunDone {
		s.Fatalf("the colleague's %s:\n%s", next.Kind, operator.Log(run))
	}
}

func (v variant) check(s *story) {
	s.Helper()
	if v.survivor == "" {
		s.hasPools("system")
	} else {
		s.hasPools(v.survivor, "system")
		s.isLike(v.survivor, "apps", v.size)
	}
	s.isTidy()
	if !v.change.Drain.None && !v.prelude.Drain.None {
		s.harmedOnly(link.PodKilled, "default/typha")
	}
	if strings.Contains(v.objects, "typha") && s.cluster.Kube().LowestReady("default/typha") == 0 {
		s.Error("typha lost its last Ready pod")
	}
	// An operation in flight is followed, not sent again.
	for _, r := range s.Writes() {
		if r.Status == http.StatusConflict && r.API == "arm" {
			s.Errorf("%s %s was sent to a busy pool", r.Method, r.Path)
		}
	}
	for _, pool := range []string{"/apps", "/appstmp", "/next"} {
		if deletes := len(s.accepted(http.MethodDelete, "/agentPools"+pool)); deletes > 1 && v.change.Kind != ops.Keep {
			s.Errorf("%s was deleted %d times", pool, deletes)
		}
	}
}
