package plan_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"akspool/ops"
	"akspool/ops/seq"
	"akspool/sim/arm"
	"akspool/sim/estate"
	"akspool/sim/kubeapi/manifest"
)

func (o operator) quiet(p ops.Plan, check ops.Check) {
	o.Helper()
	if f, found := seq.Find(p.Findings, func(f ops.Finding) bool { return f.Check == check }); found {
		o.Errorf("%s raises a false alarm: %s", p.Change.Command(), f.Message)
	}
}

func TestAListThatReplacesAnotherWarnsOfWhatIsLost(t *testing.T) {
	apps := threeApps.With(estate.Props{
		"tags": map[string]string{"team": "shop", "tier": "a"}, "nodeLabels": map[string]string{"team": "shop"}, "nodeTaints": []string{"a=b:PreferNoSchedule"},
	})
	story(t, "update", ample, pools(apps), func(o operator) {
		o.finding(o.plan(ask(ops.Update, "apps", "labels=")), "lost-entries", ops.Warning, "labels", "team=shop")
		o.finding(o.plan(ask(ops.Update, "apps", "node-taints=c=d:PreferNoSchedule")), "lost-entries", ops.Warning, "a=b:PreferNoSchedule")
		o.quiet(o.plan(ask(ops.Update, "apps", "tags=team=search,tier=a")), "lost-entries")
		o.quiet(o.plan(ask(ops.Update, "apps", "remove-tags=team")), "lost-entries")
		f := o.finding(o.plan(ask(ops.Update, "apps", "tags=ticket=1")), "lost-entries", ops.Warning, "team=shop, tier=a")
		o.says(f.Offers[0].Change.Command(), "--add-tags ticket=1")
		o.do(f.Offers[0].Change)
		o.has("apps", "tags.team=shop", "tags.tier=a", "tags.ticket=1")
	})
	story(t, "rotate", ample, pools(apps), func(o operator) {
		f := o.finding(o.plan(ask(ops.Rotate, "apps", "max-pods=50", "labels=new=1")), "lost-entries", ops.Warning, "team=shop")
		kept := o.plan(f.Offers[0].Change)
		o.quiet(kept, "lost-entries")
		o.says(string(kept.To.Spec), `"new":"1"`)
	})
	story(t, "a snapshot's tags", ample, pools(threeApps), func(o operator) {
		o.do(ask(ops.CreateSnapshot, "apps", "name=good", "tags=stage=test"))
		o.finding(o.plan(ask(ops.TagSnapshot, "", "name=good", "tags=by=me")), "lost-entries", ops.Warning, "snapshot good", "stage=test")
	})
}

func TestAPoolThatLosesAZoneIsWarnedOf(t *testing.T) {
	story(t, "zonal", ample, pools(estate.Pool("apps", "D4s_v5", 4, estate.Zonal), estate.Pool("flat", "D4s_v5", 3)), func(o operator) {
		o.finding(o.plan(ask(ops.Scale, "apps", "node-count=1")), "zones", ops.Warning, "spans 3 zones", "loses 2")
		o.finding(o.plan(ask(ops.Rotate, "apps", "zones=1,2")), "zones", ops.Warning, "would be in 2 zones")
		o.finding(o.plan(ask(ops.Rotate, "apps", "max-pods=50", "node-count=2")), "zones", ops.Warning, "loses 1")
		o.finding(o.plan(ask(ops.SetAutoscaler, "apps", "min-count=1", "max-count=2")), "zones", ops.Warning, "maximum of 2")
		alone := slices.DeleteFunc(o.machines("apps"), func(node string) bool {
			return !slices.ContainsFunc(o.plan(ask(ops.RemoveNodes, "", "node="+node)).Findings, func(f ops.Finding) bool { return f.Check == "zones" })
		})
		if len(alone) != 2 {
			o.Errorf("two of the four nodes are alone in their zones, and the plans warn of %v", alone)
		}
		for _, change := range []ops.Change{ask(ops.Scale, "apps", "node-count=3"), ask(ops.Scale, "apps", "node-count=0"), ask(ops.Scale, "flat", "node-count=1")} {
			o.quiet(o.plan(change), "zones")
		}
	})
}

func TestRaisingTheMinimumToTheMaximumPinsThePool(t *testing.T) {
	story(t, "2-8", ample, pools(threeApps.With(estate.Autoscaled(2, 8))), func(o operator) {
		raise := func(count string) ops.Plan {
			return o.plan(o.offer(o.blocked(ask(ops.Scale, "apps", "node-count="+count), "autoscaler").Offers, "Raise the minimum"))
		}
		o.quiet(raise("7"), "autoscaler")
		o.finding(raise("8"), "autoscaler", ops.Warning, "8-8 pins")
		o.do(o.offer(o.finding(raise("12"), "autoscaler", ops.Warning, "12-12 pins").Offers, "room to grow"))
		o.has("apps", "minCount=12", "maxCount=18", "count=12")
	})
}

func TestARotationToLargerNodesWarnsOfLastingGrowth(t *testing.T) {
	cluster := estate.Of(manifest.Deployment("web", 6, manifest.Requests("1", "1Gi")), estate.Pool("apps", "D4s_v5", 4))
	story(t, "twice the vCPUs", ample, cluster, func(o operator) {
		o.quiet(o.plan(ask(ops.Rotate, "apps", "node-vm-size=E4s_v5")), "growth")
		f := o.finding(o.plan(ask(ops.Rotate, "apps", "node-vm-size=D8s_v5")), "growth", ops.Warning, "from 16 to 32 vCPUs")
		smaller := o.plan(f.Offers[0].Change)
		o.quiet(smaller, "growth")
		o.apply(smaller)
		o.has("apps", "count=2")
		o.world.AssertNoHarm()
	})
}

func TestAPlanNamesWhatGoesDownAndWhatIsNotReady(t *testing.T) {
	objects := manifest.Deployment("solo", 1) + manifest.Deployment("pair", 2, manifest.OnePerNode()) + manifest.MinAvailable("pair", 1)
	story(t, "one replica, one sick node", ample, estate.Of(objects, estate.Pool("apps", "D4s_v5", 5)), func(o operator) {
		rotation := ask(ops.Rotate, "apps", "max-pods=50")
		p := o.plan(rotation)
		o.quiet(p, "node-health")
		if f := o.finding(p, "downtime", ops.Warning, "down twice", "default/solo"); len(f.Objects) != 1 {
			o.Errorf("the warning is about %v", f.Objects)
		}
		if p.Impact[0].Budget != "" || p.Impact[1].Budget != "minAvailable 1 (pair)" {
			o.Errorf("the impact is %+v", p.Impact)
		}
		o.finding(o.plan(ask(ops.Rotate, "apps", "max-pods=50", "new-name=next")), "downtime", ops.Warning, "until its new pod is Ready", "default/solo")
		o.finding(o.plan(ask(ops.Upgrade, "apps")), "downtime", ops.Warning, "default/solo")

		// Each node is named whether or not it has pods.
		for _, node := range o.machines("apps")[1:] {
			if err := o.cluster.Kube().KillNode(node); err != nil {
				o.Fatal(err)
			}
		}
		o.wait(2 * time.Minute)
		p = o.plan(rotation)
		named := slices.Concat(objectsOf(p, "node-health"), objectsOf(p, ops.CheckDeadNode))
		if slices.Sort(named); !slices.Equal(named, o.machines("apps")[1:]) || len(objectsOf(p, "node-health")) == 0 {
			o.Errorf("the plan names %v: %+v", named, p.Findings)
		}
	})
}

func TestThePlanGivesTheQuotaThatStaysFree(t *testing.T) {
	story(t, "rotation", arm.Settings{Quotas: []arm.Quota{{Name: "Standard_E4s_v5", Limit: 50}}}, pools(threeApps), func(o operator) {
		p := o.plan(ask(ops.Rotate, "apps", "node-vm-size=E4s_v5"))
		o.says(figuresOf(p), "allows 50 vCPUs: 0 are in use now, 24 at the peak and 12 at the end, so at least 26 stay free")
	})
}

func TestALockedScaleInOffersNoOtherWayToRemoveMachines(t *testing.T) {
	story(t, "locked", ample, pools(threeApps), func(o operator) {
		shrink := ask(ops.Scale, "apps", "node-count=2")
		o.offer(o.plan(shrink).Offers, "--drain")
		o.world.Azure.Set(func(s *arm.Settings) {
			s.Locks = []arm.Lock{{Name: "frozen", Scope: mainID.String(), Level: "ReadOnly"}}
		})
		if o.blocked(shrink, "lock"); len(o.plan(shrink).Offers) > 0 {
			o.Errorf("the plan offers %+v", o.plan(shrink).Offers)
		}
	})
}

func TestAnUpgradeIsAPointOfNoReturnOnlyWithoutARollback(t *testing.T) {
	for channel, final := range map[string]bool{"none": false, "stable": true} {
		cluster := pools(threeApps).With(estate.Props{"autoUpgradeProfile": estate.Props{"upgradeChannel": channel}})
		story(t, channel, ample, cluster, func(o operator) {
			if p := o.plan(ask(ops.Upgrade, "apps")); p.Steps[0].NoReturn != final || (p.WayBack == nil) != final {
				o.Errorf("the step is %+v, and the way back %+v", p.Steps[0], p.WayBack)
			}
		})
	}
}

func figuresOf(p ops.Plan) string {
	return strings.Join(seq.Map(p.Figures, func(f ops.Figure) string { return f.Message }), " ")
}

func TestAFigureAtTheMaximaIsNotCalledInUse(t *testing.T) {
	cluster := pools(threeApps.With(estate.Autoscaled(2, 8))).With(estate.Props{
		"networkProfile": estate.Props{"networkPlugin": "azure", "networkPluginMode": "overlay", "podCidr": "10.244.0.0/16", "loadBalancerProfile": estate.Props{
			"allocatedOutboundPorts": 1000, "managedOutboundIPs": estate.Props{"count": 1},
		}},
	})
	story(t, "overlay", ample, cluster, func(o operator) {
		o.says(figuresOf(o.plan(ask(ops.SetAutoscaler, "apps", "min-count=2", "max-count=9"))),
			"256 blocks of /24: with each autoscaled pool at its maximum, 11 are needed now, 12 at the peak",
			"The load balancer allows 64000 outbound ports: with every pool at its maximum and with its upgrade surge, 13000 are needed now",
			"nodes: 6 are in use now")
	})
}

func TestAnUncordonWarnsOfANodeThatIsNotWell(t *testing.T) {
	node := func(index, condition string) string {
		return "\n---\n{apiVersion: v1, kind: Node, metadata: {name: apps/" + index + "}, spec: {unschedulable: true}, status: {conditions: [" + condition + "]}}\n"
	}
	objects := node("0", `{type: VMEventScheduled, status: "True", message: Reboot Scheduled}`) + node("1", `{type: KernelDeadlock, status: "True"}`) + node("2", "") + node("3", "")
	story(t, "four cordoned nodes", ample, estate.Of(objects, estate.Pool("apps", "D4s_v5", 4)), func(o operator) {
		nodes := o.machines("apps")
		if err := o.cluster.Kube().KillNode(nodes[2]); err != nil {
			o.Fatal(err)
		}
		o.wait(2 * time.Minute)
		uncordon := func(i int) ops.Plan { return o.plan(ask(ops.Uncordon, "", "node="+nodes[i])) }
		for i, fault := range []string{`has the condition VMEventScheduled=True ("Reboot Scheduled")`, "has the condition KernelDeadlock=True", "is NotReady"} {
			o.finding(uncordon(i), "node-condition", ops.Warning, nodes[i]+" "+fault)
		}
		o.quiet(uncordon(3), "node-condition")
	})
}

func TestAnUnlistedSizeIsNotBlamedOnTheReading(t *testing.T) {
	story(t, "unlisted", ample, estate.Of(manifest.Deployment("web", 2), threeApps), func(o operator) {
		o.finding(o.plan(ask(ops.Rotate, "apps", "node-vm-size=D4s_v99")), ops.CheckPodFit, ops.Unknown, "Choose a size that Azure lists in")
	})
}
