package plan_test

import (
	"errors"
	"maps"
	"reflect"
	"slices"
	"testing"
	"time"

	"akspool/ops"
	"akspool/ops/approval"
	"akspool/ops/errs"
	"akspool/ops/props"
	"akspool/sim/arm"
	"akspool/sim/estate"
	"akspool/sim/kubeapi/manifest"
)

func autoscaled(count int) estate.Cluster {
	return pools(estate.Pool("apps", "D4s_v5", count, estate.Autoscaled(2, 10)))
}

func TestScale(t *testing.T) {
	story(t, "up, to zero and back", ample, pools(threeApps), func(o operator) {
		p := o.plan(ask(ops.Scale, "APPS", "node-count=5"))
		five := ops.Footprint{Nodes: 5, VCPUs: 20, MemoryGiB: 80, SizeKnown: true}
		if p.Before.VCPUs != 12 || p.Peak != five || p.After != five || len(p.Findings) > 0 || len(p.Diffs) != 1 || p.TypeToConfirm != "" {
			o.Errorf("%+v", p)
		}
		o.says(o.apply(p).Outcome, "5 nodes requested, 5 Ready")
		o.nothingToDo(p.Change)
		p = o.plan(ask(ops.Scale, "apps", "node-count=0"))
		o.apply(p)
		o.has("apps", "count=0")
		o.do(p.WayBack.Change)
		o.has("apps", "count=5")
	})
	story(t, "one size of a VirtualMachines pool", ample, pools(estate.MixedPool("mixed")), func(o operator) {
		p := o.plan(ask(ops.Scale, "mixed", "node-count=3", "node-vm-size=d4s_v5"))
		if p.Before.VCPUs != 8 || p.After.VCPUs != 16 {
			o.Errorf("from %+v to %+v", p.Before, p.After)
		}
		o.apply(p)
		o.has("mixed", "virtualMachinesProfile.scale.manual.#.count=[2,3]")
	})
	story(t, "with Azure alone", arm.Settings{Unreachable: []string{estate.Name}}, pools(threeApps), func(o operator) {
		o.do(ask(ops.Scale, "apps", "node-count=4"))
		p := o.plan(ask(ops.Scale, "apps", "node-count=2"))
		o.finding(p, "stranded-pods", ops.Unknown, "Kubernetes could not be read")
		o.apply(p)
		o.has("apps", "count=2")
	})
}

func TestAStaleCountIsNeverWrittenBack(t *testing.T) {
	for name, change := range map[string]ops.Change{
		"a higher maximum": ask(ops.SetAutoscaler, "apps", "max-count=15"),
		"off":              ask(ops.SetAutoscaler, "apps", "enable-cluster-autoscaler=false"),
		"a label":          ask(ops.Update, "apps", "labels=a=b"),
	} {
		story(t, name, ample, autoscaled(4), func(o operator) {
			p := o.plan(change)
			if err := o.cluster.Grow("apps", 3); err != nil {
				o.Fatal(err)
			}
			o.wait(4 * time.Minute)
			o.apply(p)
			for _, body := range o.sent("apps") {
				o.holds(body, "count=7")
			}
			o.has("apps", "count=7", "minCount="+props.MinCount.Format(p.To.Spec), "maxCount="+props.MaxCount.Format(p.To.Spec))
		})
	}
}

func TestARangeThatExcludesTheCount(t *testing.T) {
	story(t, "above", ample, autoscaled(4), func(o operator) {
		p := o.plan(ask(ops.SetAutoscaler, "apps", "min-count=6", "max-count=10"))
		o.notes(p, "adds 2 nodes now")
		o.says(o.apply(p).Outcome, "6 Ready", "6-10")
	})
	story(t, "below", ample, autoscaled(4), func(o operator) {
		p := o.plan(ask(ops.SetAutoscaler, "apps", "min-count=1", "max-count=3"))
		o.finding(p, "autoscaler", ops.Warning, "does not by itself make the autoscaler remove")
		o.apply(p)
		o.has("apps", "count=4", "maxCount=3")
	})
}

func TestScaleOnAnAutoscaledPoolOffersAWayThrough(t *testing.T) {
	for route, want := range map[string]string{"Raise the minimum to 8": "minCount=8", "autoscaler off": "enableAutoScaling=false"} {
		story(t, route, arm.Settings{Readings: arm.Readings{DisablingIgnoresCount: true}}, autoscaled(3), func(o operator) {
			f := o.blocked(ask(ops.Scale, "apps", "node-count=8", "accept=autoscaler"), "autoscaler", "--raise-min", "--autoscaler-off")
			p := o.plan(o.offer(f.Offers, route))
			o.says(p.WayBack.Change.Command(), "autoscale rg-main/aks-main apps --min-count 2 --max-count 10")
			o.says(o.apply(p).Outcome, "8 Ready")
			o.has("apps", "count=8", want)
			o.do(p.WayBack.Change)
			o.has("apps", "count=8", "minCount=2", "maxCount=10")
		})
	}
}

func TestASmallUpdateChangesNothingElse(t *testing.T) {
	old := estate.Props{"orchestratorVersion": "1.32", "currentOrchestratorVersion": "1.32.4", "nodeImageVersion": "AKSUbuntu-2204gen2containerd-202501.05.0"}
	story(t, "autoscaler on", ample, estate.Of(manifest.Deployment("web", 6), threeApps.With(old)), func(o operator) {
		before, machines := o.cluster.Pool("apps").Map(), o.machines("apps")
		o.do(ask(ops.SetAutoscaler, "apps", "min-count=3", "max-count=6"))
		after := o.cluster.Pool("apps").Map()
		var changed []string
		for _, key := range slices.Sorted(maps.Keys(after)) {
			if !reflect.DeepEqual(before[key].Value(), after[key].Value()) {
				changed = append(changed, key)
			}
		}
		if !slices.Equal(changed, []string{"enableAutoScaling", "maxCount", "minCount"}) || len(after) != len(before)+2 {
			o.Errorf("%v changed", changed)
		}
		if len(o.world.Writes()) != 1 || len(o.cluster.Kube().Moves()) > 0 || !slices.Equal(machines, o.machines("apps")) {
			o.Errorf("more happened than one write: %v", o.world.Writes())
		}
	})
}

func TestUpdate(t *testing.T) {
	story(t, "in place, and back", ample, pools(threeApps.With(estate.Labelled("a", "b"))), func(o operator) {
		p := o.plan(ask(ops.Update, "apps", "labels=", "node-taints=x=y:PreferNoSchedule", "tags=team=shop", "mode=system"))
		o.apply(p)
		o.has("apps", "nodeLabels=", "nodeTaints.0=x=y:PreferNoSchedule", "tags.team=shop", "mode=System")
		o.nothingToDo(p.Change)
		o.do(p.WayBack.Change)
		o.has("apps", "nodeLabels.a=b", "nodeTaints=", "tags=", "mode=User")
	})
	story(t, "a spot pool keeps its label and taint", ample, pools(threeApps.With(estate.Spot)), func(o operator) {
		o.do(ask(ops.Update, "apps", "labels=a=b", "node-taints="))
		o.has("apps", `nodeLabels={"a":"b","kubernetes.azure.com/scalesetpriority":"spot"}`, "nodeTaints.0="+ops.SpotTaint)
	})
	story(t, "a field that needs more says so", ample, pools(threeApps), func(o operator) {
		o.blocked(ask(ops.Update, "apps", "kubernetes-version=1.34"), "in-place", "akspool upgrade")
		f := o.blocked(ask(ops.Update, "apps", "node-vm-size=D8s_v5", "labels=a=b"), "in-place", "VM size", "needs a rotation")
		o.do(o.offer(f.Offers, "Rotate"))
		o.has("apps", "vmSize=Standard_D8s_v5", "nodeLabels.a=b")
	})
}

func TestSomebodyElseIsChangingThePool(t *testing.T) {
	four, toFive := estate.Pool("apps", "D4s_v5", 4), ask(ops.Scale, "apps", "node-count=5")
	story(t, "before the plan", ample, pools(four.With(estate.InState("Upgrading"))), func(o operator) {
		o.blocked(toFive, "state", "another operation", "Upgrading")
	})
	story(t, "after the plan", ample, pools(four), func(o operator) {
		p := o.plan(toFive)
		o.cluster.Change("apps", estate.Props{"count": 6})
		for _, wait := range []time.Duration{time.Second, 5 * time.Minute} {
			o.wait(wait)
			_, err := o.engine.Apply(o.Context(), approval.Of(p, ""))
			if _, stale := errors.AsType[*approval.Stale](err); !stale {
				o.Errorf("got %v", err)
			}
		}
		o.world.AssertNoWrites()
		o.has("apps", "count=6")
	})
	story(t, "the model of a new pool", ample, pools(four), func(o operator) {
		p := o.plan(ask(ops.Add, "more", "like=apps"))
		o.cluster.Change("apps", estate.Labelled("a", "b"))
		o.wait(time.Minute)
		if _, err := o.engine.Apply(o.Context(), approval.Of(p, "")); !errs.Is(err, errs.Refused) {
			o.Errorf("got %v", err)
		}
	})
	story(t, "during the run", ample, pools(four), func(o operator) {
		id := o.start(o.plan(toFive))
		o.wait(20 * time.Second)
		if err := o.cluster.Abort("apps"); err != nil {
			o.Fatal(err)
		}
		if run := o.follow(id); run.State != ops.RunFailed {
			o.Errorf("the run is %s", run.State)
		} else {
			o.says(run.Err.Error(), "canceled")
		}
	})
}
