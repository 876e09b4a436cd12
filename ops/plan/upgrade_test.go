package plan_test

import (
	"testing"

	"akspool/ops"
	"akspool/sim/arm"
	"akspool/sim/estate"
	"akspool/sim/kubeapi/manifest"
)

func at(version string) estate.Props { return estate.Props{"orchestratorVersion": version} }

func upgradeSettings(settings estate.Props) estate.Props {
	return estate.Props{"upgradeSettings": settings}
}

// pinned has a workload that no drain can move.
var pinned = manifest.Deployment("web", 3) + manifest.MaxUnavailable("web", 0)

func TestAMinorVersionStandsForItsNewestPatch(t *testing.T) {
	for name, spelling := range map[string]estate.Props{"spelled as a patch": at("1.33.2"), "spelled as the minor": {"currentOrchestratorVersion": "1.33.2"}} {
		story(t, name, ample, pools(threeApps.With(spelling)), func(o operator) {
			change := ask(ops.Upgrade, "apps", "kubernetes-version=1.33")
			p := o.plan(change)
			o.says(p.Steps[0].Title, "1.33.2 to 1.33.5")
			o.apply(p)
			if m := o.cluster.Machines("apps"); len(m) != 3 || m[0].Version != "1.33.5" {
				o.Errorf("the machines are %+v", m)
			}
			o.nothingToDo(change)
		})
	}
	story(t, "no newer patch", ample, pools(threeApps.With(at("1.32.7"))), func(o operator) {
		o.nothingToDo(ask(ops.Upgrade, "apps", "kubernetes-version=1.32"))
		o.notes(o.plan(ask(ops.Upgrade, "apps", "kubernetes-version=1.33")), "1.33.5 now")
	})
}

func TestAnUpgradeCountsItsSurge(t *testing.T) {
	old := estate.Pool("apps", "D4s_v5", 12, at("1.32.7"))
	quota := func(nodes int) arm.Settings {
		return arm.Settings{Quotas: []arm.Quota{{Name: "Standard_D4s_v5", Limit: 4 * (3 + 12 + nodes)}}}
	}
	change := ask(ops.Upgrade, "apps", "kubernetes-version=1.33.5")
	story(t, "10% if the pool does not say", quota(1), pools(old.With(upgradeSettings(estate.Props{"maxUnavailable": "0"}))), func(o operator) {
		smaller := o.offer(o.blocked(change, "quota", "8 vCPUs needed").Offers, "max surge of 1")
		o.forced(change, "quota", "quota")
		o.do(smaller)
		o.has("apps", "currentOrchestratorVersion=1.33.5", "upgradeSettings.maxSurge=1")
		if n := len(o.sent("apps")); n != 2 { // the forced one, and this
			o.Errorf("%d writes", n)
		}
	})
	story(t, "none, by taking nodes out of service", quota(0), pools(old), func(o operator) {
		p := o.plan(o.offer(o.blocked(change, "quota").Offers, "Add no node"))
		o.notes(p, "No extra node")
		o.apply(p)
		o.has("apps", "currentOrchestratorVersion=1.33.5", "upgradeSettings.maxSurge=0", "upgradeSettings.maxUnavailable=1")
	})
	story(t, "settings with a new image", ample, pools(threeApps), func(o operator) {
		p := o.plan(ask(ops.Upgrade, "apps", "node-image-only", "max-surge=2", "node-soak-duration=1"))
		if o.apply(p); p.Peak.Nodes != 5 {
			o.Errorf("the peak is %+v", p.Peak)
		}
		o.has("apps", "upgradeSettings.maxSurge=2", "nodeImageVersion=AKSUbuntu-2204gen2containerd-202602.13.0")
	})
	story(t, "above 1,000 nodes", ample, pools(estate.Pool("apps", "D2s_v5", 950, at("1.32.7"))).With(estate.Network(estate.Props{"podCidr": "10.0.0.0/8"})), func(o operator) {
		o.blocked(change, "limits", "1045")
	})
}

func TestUpgradeSettingsFollowAzuresRules(t *testing.T) {
	story(t, "rules", ample, pools(threeApps, estate.Pool("spot", "D4s_v5", 1, estate.Spot)), func(o operator) {
		o.invalid(ask(ops.Update, "apps", "max-surge=0"), "cannot both be 0")
		o.invalid(ask(ops.Update, "apps", "max-surge=0%", "max-unavailable=0"), "cannot both be 0")
		o.invalid(ask(ops.Add, "new", "max-surge=0"), "cannot both be 0")
		o.invalid(ask(ops.Update, "system", "max-unavailable=1"), "System pool")
		o.invalid(ask(ops.Update, "spot", "max-unavailable=1"), "spot pool")
		o.do(ask(ops.Update, "apps", "max-unavailable=10%"))
		o.has("apps", "upgradeSettings.maxSurge=0", "upgradeSettings.maxUnavailable=10%")
		o.invalid(ask(ops.Update, "apps", "mode=System"), "System pool")
		o.do(ask(ops.Update, "apps", "max-surge=2"))
		o.has("apps", "upgradeSettings.maxSurge=2", "upgradeSettings.maxUnavailable=0")
		o.do(ask(ops.Update, "apps", "max-surge=1", "max-unavailable=1"))
		o.has("apps", "upgradeSettings.maxSurge=1", "upgradeSettings.maxUnavailable=1")
	})
}

func TestAnyWriteToAPoolWhoseUpgradeFailedHasTheChecksOfAnUpgrade(t *testing.T) {
	for name, first := range map[string]ops.Change{
		"version": ask(ops.Upgrade, "apps", "kubernetes-version=1.33.5"), "image": ask(ops.Upgrade, "apps"), "OS": ask(ops.Update, "apps", "os-sku=AzureLinux"),
	} {
		story(t, name, ample, estate.Of(pinned, threeApps.With(at("1.32.4"))), func(o operator) {
			o.forced(first, "budget", "PodDrainFailure")
			for _, change := range []ops.Change{
				ask(ops.Reconcile, "apps"), ask(ops.Scale, "apps", "node-count=3"), ask(ops.Scale, "apps", "node-count=5"), ask(ops.Update, "apps", "add-tags=a=b"),
				ask(ops.SetAutoscaler, "apps", "min-count=3", "max-count=4"), ask(ops.Upgrade, "apps"),
			} {
				o.blocked(change, "budget", "default/web")
			}
			o.cluster.Apply(manifest.MaxUnavailable("web", 1))
			p := o.plan(ask(ops.Reconcile, "apps"))
			if o.apply(p); !p.Steps[0].Disrupts || len(p.Impact) == 0 {
				o.Errorf("the plan shows no disruption: %+v", p)
			}
			o.has("apps", "provisioningState=Succeeded")
			o.world.AssertNoHarm()
		})
	}
	story(t, "with the checks of its own change too", ample, estate.Of(manifest.Deployment("web", 3, manifest.Requests("3", "1Gi"))+manifest.MaxUnavailable("web", 0), threeApps.With(at("1.32.4"))), func(o operator) {
		o.forced(ask(ops.Upgrade, "apps", "kubernetes-version=1.33.5"), "budget")
		o.blocked(ask(ops.Scale, "apps", "node-count=1"), "stranded-pods", "default/web")
		o.blocked(ask(ops.Scale, "apps", "node-count=2"), "budget")
		replace := ask(ops.RemoveNodes, "", "node="+o.machines("apps")[0])
		replace.Replace = true
		o.blocked(replace, "upgrade", "drain and reimage 3 nodes")
		for _, change := range []ops.Change{ask(ops.Rotate, "apps", "max-pods=50"), ask(ops.Delete, "apps")} {
			o.finding(o.plan(change), "upgrade", ops.Warning, "drain and reimage 3 nodes")
		}
	})
	story(t, "a reimage that keeps the image", ample, estate.Of(pinned, threeApps.With(estate.Props{"nodeImageVersion": "AKSUbuntu-2204gen2containerd-202602.13.0"})), func(o operator) {
		o.forced(ask(ops.Update, "apps", "enable-artifact-streaming=true"), "budget")
		o.blocked(ask(ops.Reconcile, "apps"), "budget")
	})
	story(t, "an aborted change, without Kubernetes", arm.Settings{Unreachable: []string{estate.Name}}, pools(threeApps.With(estate.InState("Canceled"))), func(o operator) {
		o.finding(o.plan(ask(ops.Reconcile, "apps")), "upgrade", ops.Unknown, "unfinished upgrade")
	})
	story(t, "but not after another failure", ample, estate.Of(pinned, threeApps.With(estate.FailedWith("AllocationFailed", "none left"))), func(o operator) {
		o.do(ask(ops.Reconcile, "apps"))
	})
	story(t, "without Kubernetes", arm.Settings{Unreachable: []string{estate.Name}}, pools(threeApps.With(estate.FailedWith("UpgradeFailed", "blocked"))), func(o operator) {
		o.finding(o.plan(ask(ops.Reconcile, "apps")), "budget", ops.Unknown)
	})
}

func TestRollingAnUpgradeBack(t *testing.T) {
	back, old := ask(ops.RollbackUpgrade, "apps"), threeApps.With(at("1.32.7"))
	upgrade := ask(ops.Upgrade, "apps", "kubernetes-version=1.33")
	story(t, "once", ample, estate.Of(manifest.Deployment("web", 3), old), func(o operator) {
		image := o.cluster.Pool("apps").Get("nodeImageVersion").Str
		o.blocked(back, "state", "no earlier version")
		p := o.plan(upgrade)
		o.apply(p)
		if o.sent("apps")[0].Get("nodeImageVersion").Exists() {
			o.Error("an upgrade named an image, which asks for a rollback")
		}
		o.cluster.Apply(manifest.MaxUnavailable("web", 0))
		o.blocked(back, "budget")
		o.cluster.Apply(manifest.MaxUnavailable("web", 1))
		o.do(p.WayBack.Change)
		if m := o.cluster.Machines("apps")[0]; m.Version != "1.32.7" || m.Image != image {
			o.Errorf("a machine is %+v", m)
		}
		o.blocked(back, "state", "no earlier version")
		o.world.AssertNoHarm()
	})
	story(t, "an upgrade that failed", ample, estate.Of(pinned, old), func(o operator) {
		o.forced(upgrade, "budget")
		o.cluster.Apply(manifest.MaxUnavailable("web", 1))
		o.do(back)
		o.has("apps", "provisioningState=Succeeded", "currentOrchestratorVersion=1.32.7")
	})
	story(t, "not under automatic upgrades", ample, pools(old).With(estate.Props{"autoUpgradeProfile": estate.Props{"upgradeChannel": "patch"}}), func(o operator) {
		o.blocked(back, "state", "--auto-upgrade-channel none")
	})
	story(t, "not to another OS", ample, pools(old), func(o operator) {
		o.do(ask(ops.Update, "apps", "os-sku=AzureLinux"))
		o.blocked(back, "state", "another OS SKU")
	})
}

func TestANewPoolIsNotAskedForAtARemovedPatch(t *testing.T) {
	removed := arm.Settings{Versions: arm.Versions{RemovedVersions: []string{"1.32.4", "1.33.5"}}}
	change := ask(ops.Rotate, "apps", "node-vm-size=D8s_v5")
	story(t, "offers the newest patch", removed, pools(threeApps.With(at("1.32.4"))), func(o operator) {
		newer := o.offer(o.blocked(change, "patch", "1.32.4").Offers, "1.32.7")
		o.forced(ask(ops.Add, "copy", "like=apps"), "patch", "not supported")
		o.do(newer)
		o.has("apps", "currentOrchestratorVersion=1.32.7")
	})
	story(t, "only warns of the control plane's", removed, pools(threeApps), func(o operator) {
		o.finding(o.plan(change), "patch", ops.Warning, "1.33.5")
	})
}

func TestOutboundPortsAreCountedAtEachMaximumWithItsSurge(t *testing.T) {
	balancer := estate.Props{"managedOutboundIPs": estate.Props{"count": 1}, "allocatedOutboundPorts": 4000}
	cluster := pools(estate.Pool("apps", "D4s_v5", 2, estate.Autoscaled(2, 10))).With(estate.Network(estate.Props{"loadBalancerProfile": balancer}))
	story(t, "16 nodes fit, and 15 are counted", ample, cluster, func(o operator) {
		for _, change := range []ops.Change{
			ask(ops.SetAutoscaler, "apps", "max-count=11"), ask(ops.Update, "apps", "max-surge=3"), ask(ops.Add, "more", "node-count=1"),
			ask(ops.Upgrade, "apps", "max-surge=30%"),
		} {
			o.blocked(change, "outbound-ports", "68000 are needed")
			o.forced(change, "outbound-ports", "Ports")
		}
		o.do(o.offer(o.blocked(ask(ops.SetAutoscaler, "apps", "min-count=3", "max-count=20"), "outbound-ports").Offers, "maximum to 10"))
		o.do(ask(ops.Update, "apps", "max-surge=2"))
		o.do(ask(ops.Upgrade, "apps"))
	})
}
