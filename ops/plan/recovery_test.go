package plan_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"akspool/ops"
	"akspool/ops/approval"
	"akspool/ops/errs"
	"akspool/ops/props"
	"akspool/sim"
	"akspool/sim/arm"
	"akspool/sim/estate"
	"akspool/sim/kubeapi/manifest"
)

func capacity(left int) arm.Settings {
	return arm.Settings{Capacity: []arm.Capacity{{Size: "Standard_D4s_v5", Left: left}}}
}

func (o operator) fails(change ops.Change) ops.Run {
	o.Helper()
	run := o.follow(o.start(o.plan(change)))
	if run.Err == nil {
		o.Fatalf("%s did not fail: %s", change.Command(), run.Outcome)
	}
	return run
}

func (o operator) restoreCapacity() { o.world.Azure.Set(func(s *arm.Settings) { s.Capacity = nil }) }

func TestAllocationFailsPartWay(t *testing.T) {
	seven, toThirty := pools(estate.Pool("apps", "D4s_v5", 7)), ask(ops.Scale, "apps", "node-count=30")
	story(t, "settle", capacity(5), seven, func(o operator) {
		o.notes(o.plan(toThirty), "Quota is not capacity")
		run := o.fails(toThirty)
		o.says(run.Err.Error(), "30 nodes requested, 12 Ready", "AllocationFailed", "operation ")
		o.finding(o.plan(ask(ops.Update, "apps", "labels=a=b")), "state", ops.Warning, "retry")
		o.do(o.offer(run.Offers, "Settle"))
		o.has("apps", "count=12", "provisioningState=Succeeded")
		o.nothingToDo(ask(ops.Settle, "apps"))
	})
	story(t, "the machines cannot be read", capacity(5), seven, func(o operator) {
		retry := o.offer(o.fails(toThirty).Offers, "Try again")
		o.world.Inject(sim.Fault{Path: "/machines", Status: http.StatusForbidden})
		p := o.plan(retry)
		for _, check := range []ops.Check{"quota", "subnet", "pod-range", "limits"} {
			o.finding(p, check, ops.Unknown, "not checked", "machines")
		}
	})
	story(t, "try again", capacity(5), seven, func(o operator) {
		retry := o.offer(o.fails(toThirty).Offers, "Try again")
		o.restoreCapacity()
		// The machines that are missing take no quota yet.
		o.world.Azure.Set(func(s *arm.Settings) { s.Quotas = familyQuota(131).Quotas })
		o.blocked(retry, "quota", "72 vCPUs needed, 71 free")
		o.world.Azure.Set(func(s *arm.Settings) { s.Quotas = familyQuota(132).Quotas })
		o.says(o.do(retry).Outcome, "Succeeded", "30 Ready")
	})
}

func TestSettleAnAutoscaledPool(t *testing.T) {
	for _, readings := range []arm.Readings{{}, {DisablingIgnoresCount: true}, {CountIsReached: true}} {
		azure := capacity(1)
		azure.Readings = readings
		story(t, fmt.Sprint(readings.DisablingIgnoresCount, readings.CountIsReached), azure, pools(threeApps), func(o operator) {
			o.fails(ask(ops.Scale, "apps", "node-count=8"))
			if err := o.cluster.Force("apps", estate.Autoscaled(6, 10).JSON()); err != nil {
				o.Fatal(err)
			}
			o.wait(time.Minute)
			o.do(ask(ops.Settle, "apps"))
			o.has("apps", "count=4", "minCount=4", "maxCount=10", "provisioningState=Succeeded")
		})
	}
}

func TestFailedIsNeverNothingToDo(t *testing.T) {
	story(t, "the same count", capacity(0), pools(threeApps), func(o operator) {
		change := ask(ops.Scale, "apps", "node-count=5")
		o.fails(change)
		p := o.plan(change)
		o.says(p.Steps[0].Title, "Retry", "Failed")
		o.notes(p, "AllocationFailed")
		if p.Before.Nodes != 3 || p.After.Nodes != 5 {
			o.Errorf("from %+v to %+v", p.Before, p.After)
		}
		o.restoreCapacity()
		o.says(o.apply(p).Outcome, "5 Ready")
	})
}

func TestAbort(t *testing.T) {
	story(t, "and take up again", ample, pools(threeApps), func(o operator) {
		o.nothingToDo(ask(ops.Abort, "apps"))
		o.cluster.Change("apps", estate.Props{"count": 9})
		p := o.plan(ask(ops.Abort, "apps"))
		o.says(p.Steps[0].Title, "Scaling")
		o.apply(p)
		o.has("apps", "provisioningState=Canceled")
		o.do(p.WayBack.Change)
		o.has("apps", "provisioningState=Succeeded", "count=9")
	})
	story(t, "not the operation after it", ample, pools(threeApps), func(o operator) {
		o.cluster.Change("apps", estate.Props{"count": 4})
		p := o.plan(ask(ops.Abort, "apps"))
		o.wait(10 * time.Minute)
		if err := o.cluster.Delete("apps"); err != nil {
			o.Fatal(err)
		}
		if _, err := o.engine.Apply(o.Context(), approval.Of(p, "")); !errs.Is(err, errs.Refused) {
			o.Errorf("got %v", err)
		}
		o.world.AssertNoWrites()
	})
}

func TestStopAndStart(t *testing.T) {
	for name, pool := range map[string]estate.Props{"manual": threeApps, "autoscaled": threeApps.With(estate.Autoscaled(2, 5))} {
		story(t, name, ample, pools(pool), func(o operator) {
			p := o.plan(ask(ops.Stop, "apps"))
			if !p.Steps[0].Disrupts || p.After.Nodes != 0 {
				o.Errorf("%+v", p)
			}
			o.says(o.apply(p).Outcome, "stopped")
			o.nothingToDo(p.Change)
			f := o.blocked(ask(ops.Scale, "apps", "node-count=5"), "state", "is stopped")
			o.says(o.do(o.offer(f.Offers, "Start")).Outcome, "3 Ready")
		})
	}
}

func TestAStopKillsPodsOnlyByConsent(t *testing.T) {
	cluster := estate.Of(manifest.Deployment("web", 4), threeApps, estate.Pool("spare", "D4s_v5", 1))
	for offer, harms := range map[string]bool{"Drain its nodes": false, "without draining": true} {
		story(t, offer, ample, cluster, func(o operator) {
			stop := ask(ops.Stop, "apps")
			o.do(o.offer(o.blocked(stop, "occupied", "would kill 3 pods").Offers, offer))
			if !harms {
				o.do(stop)
			}
			o.has("apps", "powerState.code=Stopped")
			if got := o.world.Harms(); len(got) > 0 != harms {
				o.Errorf("the harm is %v", got)
			}
		})
	}
}

func TestUpgrade(t *testing.T) {
	old := threeApps.With(estate.Props{
		"orchestratorVersion": "1.32", "currentOrchestratorVersion": "1.32.4", "upgradeSettings": estate.Props{"maxSurge": "50%"},
		"nodeImageVersion": "AKSUbuntu-2204gen2containerd-202501.05.0",
	})
	cluster := estate.Of(manifest.Deployment("web", 6), otherSystem, old)
	story(t, "the version", ample, cluster, func(o operator) {
		o.blocked(ask(ops.Upgrade, "apps", "kubernetes-version=1.32.99"), "upgrade", "1.33.5")
		change := ask(ops.Upgrade, "apps", "kubernetes-version=1.33.5")
		p := o.plan(change)
		if p.Peak.Nodes != 5 || p.After.Nodes != 3 {
			o.Errorf("peak %+v, after %+v", p.Peak, p.After)
		}
		var log string
		for _, event := range o.apply(p).Events {
			log += event.Message + "\n"
		}
		o.says(log, "of 3 nodes upgraded")
		o.has("apps", "currentOrchestratorVersion=1.33.5")
		o.nothingToDo(change)
	})
	story(t, "the node image", ample, cluster, func(o operator) {
		p := o.plan(ask(ops.Upgrade, "apps"))
		o.apply(p)
		o.has("apps", "nodeImageVersion="+p.Diffs[0].To, "currentOrchestratorVersion=1.32.4")
		o.nothingToDo(p.Change)
	})
	story(t, "no quota for the surge", familyQuota(15), cluster, func(o operator) {
		o.blocked(ask(ops.Upgrade, "apps"), "quota", "8 vCPUs needed, 3 free", "Add no node")
		o.forced(ask(ops.Upgrade, "apps"), "quota")
	})
}

func TestClearBackoffRestoresTheRange(t *testing.T) {
	story(t, "without Kubernetes", arm.Settings{Unreachable: []string{estate.Name}}, autoscaled(4), func(o operator) {
		o.do(ask(ops.ClearBackoff, "apps"))
		o.holds(o.sent("apps")[0], "enableAutoScaling=false")
		o.has("apps", "count=4", "minCount=2", "maxCount=10", "tags=")
	})
}

func (o operator) cordoned(node string) bool {
	return slices.ContainsFunc(o.cluster.Kube().Nodes(), func(n *corev1.Node) bool { return n.Name == node && n.Spec.Unschedulable })
}

func TestNamedNodes(t *testing.T) {
	busy := estate.Of(manifest.Deployment("web", 6)+manifest.MinAvailable("web", 5), threeApps)
	story(t, "cordon and uncordon", ample, busy, func(o operator) {
		node := o.machines("apps")[0]
		p := o.plan(ask(ops.Cordon, "", "node="+node, "node="+node))
		if o.apply(p); !o.cordoned(node) || p.Change.Pool != "apps" || len(p.Change.Nodes) != 1 {
			o.Errorf("not cordoned: %+v", p.Change)
		}
		o.nothingToDo(p.Change)
		if o.do(p.WayBack.Change); o.cordoned(node) {
			o.Errorf("still cordoned")
		}
	})
	story(t, "drain", ample, busy, func(o operator) {
		node := o.machines("apps")[0]
		o.do(ask(ops.DrainNodes, "", "node="+node))
		if left := slices.ContainsFunc(o.cluster.Kube().Pods(), func(p *corev1.Pod) bool {
			return p.Spec.NodeName == node && strings.HasPrefix(p.Name, "web")
		}); left || !o.cordoned(node) || o.cluster.Kube().Ready("default/web") != 6 {
			o.Errorf("moves: %v", o.cluster.Kube().Moves())
		}
		o.world.AssertNoHarm()
	})
	story(t, "remove", ample, busy, func(o operator) {
		before := o.machines("apps")
		o.do(ask(ops.RemoveNodes, "", "node="+before[1]))
		if got := o.machines("apps"); !slices.Equal(got, []string{before[0], before[2]}) {
			o.Errorf("%v are left", got)
		}
		o.world.AssertNoHarm()
	})
	story(t, "remove a machine that never joined", arm.Settings{Unjoined: []arm.Unjoined{{Pool: "apps", Machines: 1}}}, busy, func(o operator) {
		before := o.machines("apps")
		p := o.plan(ask(ops.RemoveNodes, "", "node="+before[2]))
		o.notes(p, "never joined")
		if o.apply(p); !slices.Equal(o.machines("apps"), before[:2]) {
			o.Errorf("%v are left", o.machines("apps"))
		}
	})
	story(t, "bad names", ample, busy, func(o operator) {
		apps, system := o.machines("apps"), o.machines("system")
		for want, change := range map[string]ops.Change{
			"Did you mean " + apps[0]: ask(ops.Cordon, "", "node=x"+apps[0]),
			"one pool at a time":      ask(ops.DrainNodes, "", "node="+apps[0], "node="+system[0]),
		} {
			_, err := o.engine.Plan(o.Context(), change, nil)
			o.says(fmt.Sprint(err), want)
		}
		o.blocked(ask(ops.RemoveNodes, "", "node="+system[0], "node="+system[1], "node="+system[2]), "state", "at least 1 node")
	})
	story(t, "no Kubernetes", arm.Settings{Unreachable: []string{estate.Name}}, busy, func(o operator) {
		node := "node=" + o.machines("apps")[0]
		o.blocked(ask(ops.Cordon, "", node), "kubernetes")
		o.do(o.offer(o.blocked(ask(ops.RemoveNodes, "", node), "kubernetes").Offers, "without draining"))
		o.has("apps", "count=2")
	})
}

func TestAnUnfinishedRotation(t *testing.T) {
	stuck := func(o operator) {
		o.fails(ask(ops.Rotate, "apps", "node-vm-size=D8s_v5"))
		o.restoreCapacity()
	}
	azure := arm.Settings{Capacity: []arm.Capacity{{Size: "Standard_D8s_v5", Left: 1}}}
	story(t, "holds other changes up, and is resumed", azure, pools(threeApps), func(o operator) {
		stuck(o)
		p := o.plan(o.offer(o.blocked(ask(ops.Scale, "appstmp", "node-count=1"), "state", "unfinished rotation").Offers, "Resume"))
		if want := []props.Diff{{Field: "vmSize", Label: "VM size", From: "Standard_D4s_v5", To: "Standard_D8s_v5"}}; !slices.Equal(p.Diffs, want) {
			o.Errorf("got %v, want %v", p.Diffs, want)
		}
		o.apply(p)
		o.onlyPools("apps", "system")
		o.nothingToDo(p.Change)
	})
	story(t, "is rolled back", azure, pools(threeApps), func(o operator) {
		stuck(o)
		o.do(ask(ops.Rollback, "apps"))
		o.has("apps", "vmSize=Standard_D4s_v5", "tags=")
	})
	story(t, "is kept", azure, pools(threeApps), func(o operator) {
		stuck(o)
		o.do(ask(ops.Keep, "apps"))
		o.onlyPools("appstmp", "system")
	})
}
