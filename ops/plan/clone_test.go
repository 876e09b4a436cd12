package plan_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"akspool/ops"
	"akspool/sim/arm"
	"akspool/sim/estate"
	"akspool/sim/kubeapi/manifest"
)

func TestSubnetsAreCarriedOver(t *testing.T) {
	cluster := pools(
		estate.Pool("system", "D4s_v5", 2, estate.System, estate.InSubnet("snet-sys"), estate.Props{"podSubnetID": estate.SubnetID("snet-sys")}),
		threeApps.With(estate.InSubnet("snet-apps"), estate.Props{"podSubnetID": estate.SubnetID("snet-pods"), "maxPods": 50, "availabilityZones": []string{"1", "2"}}),
	).With(estate.FlatNetwork)
	full := func(name string) arm.Settings {
		return arm.Settings{Subnets: []arm.Subnet{{Name: name, Addresses: 251, UsedElsewhere: 251}}}
	}
	story(t, "copied", full("snet-sys"), cluster, func(o operator) {
		o.do(ask(ops.Rotate, "apps", "node-vm-size=D8s_v5"))
		p := o.plan(ask(ops.Add, "more", "like=apps"))
		o.notes(p, "preview-only")
		o.apply(p)
		for _, body := range o.sent("") {
			o.holds(body, "vnetSubnetID="+estate.SubnetID("snet-apps"), "podSubnetID="+estate.SubnetID("snet-pods"), "maxPods=50", `availabilityZones=["1","2"]`)
		}
		o.onlyPools("apps", "more", "system")
	})
	for _, subnet := range []string{"snet-apps", "snet-pods"} {
		story(t, subnet, full(subnet), cluster, func(o operator) {
			o.blocked(ask(ops.Rotate, "apps", "node-vm-size=D8s_v5"), "subnet", subnet)
			o.forced(ask(ops.Add, "more", "like=apps"), "subnet", "Subnet")
		})
	}
}

func TestACopiedSettingThatTheNewSizeCannotHold(t *testing.T) {
	ephemeral := pools(estate.Pool("apps", "D8ds_v5", 3, estate.Ephemeral(200)))
	story(t, "a smaller local disk", ample, ephemeral, func(o operator) {
		f := o.blocked(ask(ops.Rotate, "apps", "node-vm-size=D4ds_v5"), "os-disk", "200 GiB", "150 GiB")
		o.forced(ask(ops.Add, "more", "like=apps", "node-vm-size=D4ds_v5"), "os-disk")
		o.do(o.offer(f.Offers, "150 GiB"))
		o.has("apps", "osDiskType=Ephemeral", "osDiskSizeGB=150")
	})
	story(t, "no local disk", ample, ephemeral, func(o operator) {
		f := o.blocked(ask(ops.Rotate, "apps", "node-vm-size=D8s_v5"), "os-disk", "no local disk")
		o.do(o.offer(f.Offers, "managed"))
		o.has("apps", "osDiskType=Managed", "osDiskSizeGB=200")
	})
	story(t, "Arm64", ample, ephemeral, func(o operator) {
		o.blocked(ask(ops.Rotate, "apps", "node-vm-size=D8pds_v5"), "architecture", "from amd64", "to Arm64", "every image")
		o.do(ask(ops.Rotate, "apps", "node-vm-size=D8pds_v5", "accept=architecture"))
	})
	story(t, "a GPU profile", ample, pools(estate.Pool("gpu", "NC24ads_A100_v4", 1, estate.Props{"gpuInstanceProfile": "MIG1g"})), func(o operator) {
		o.blocked(ask(ops.Rotate, "gpu", "node-vm-size=NC16as_T4_v3"), "gpu-profile", "cannot be split")
		o.forced(ask(ops.Add, "more", "like=gpu", "node-vm-size=NC16as_T4_v3"), "gpu-profile")
		f := o.blocked(ask(ops.Rotate, "gpu", "node-vm-size=D32s_v5"), "gpu-profile", "has no GPU")
		o.do(o.offer(f.Offers, "Drop"))
		o.has("gpu", "gpuInstanceProfile=")
	})
	story(t, "encryption at host", ample, pools(threeApps.With(estate.Props{"enableEncryptionAtHost": true})), func(o operator) {
		change := ask(ops.Rotate, "apps", "node-vm-size=A4_v2")
		o.blocked(change, "encryption-at-host", "Standard_A4_v2")
		o.forced(change, "encryption-at-host")
	})
}

// AKS restricts what a Spot pool can be, and the plan applies those rules.
func TestSpotPools(t *testing.T) {
	spot := pools(estate.Pool("spot1", "D8s_v5", 4, estate.Spot, estate.Props{"scaleSetEvictionPolicy": "Delete", "spotMaxPrice": -1}))
	quota := func(free int) arm.Settings {
		return arm.Settings{Quotas: []arm.Quota{{Name: arm.SpotQuota, Limit: 32 + free}, {Name: "standardESv5Family", Limit: 0}}}
	}
	change := ask(ops.Rotate, "spot1", "node-vm-size=E8s_v5")
	story(t, "rotation", quota(40), spot, func(o operator) {
		o.do(change)
		for _, body := range o.sent("") {
			o.holds(body, "scaleSetPriority=Spot", "scaleSetEvictionPolicy=Delete", "spotMaxPrice=-1", "upgradeSettings.maxSurge=")
		}
		o.has("spot1", "vmSize=Standard_E8s_v5", "count=4", `nodeTaints=["`+ops.SpotTaint+`"]`)
	})
	story(t, "too little spot quota", quota(31), spot, func(o operator) {
		o.blocked(change, "quota", "32 vCPUs needed, 31 free")
		o.forced(change, "quota")
	})
	story(t, "to spot and back", ample, pools(threeApps), func(o operator) {
		o.do(ask(ops.Rotate, "apps", "priority=spot"))
		o.has("apps", "scaleSetPriority=Spot", "nodeTaints.0="+ops.SpotTaint)
		o.do(ask(ops.Rotate, "apps", "priority=regular"))
		o.has("apps", "spotMaxPrice=", "nodeTaints=", "nodeLabels=")
	})
}

func TestASystemPoolExistsAtEveryMoment(t *testing.T) {
	story(t, "rotation", ample, pools(), func(o operator) {
		p := o.plan(ask(ops.Rotate, "system", "node-vm-size=D8s_v5"))
		o.finding(p, "terraform", ops.Warning, "Do not run terraform apply")
		o.notes(p, "Every pod moves twice")
		at := func(kind ops.StepKind) int {
			return slices.IndexFunc(p.Steps, func(s ops.Step) bool { return s.Kind == kind })
		}
		if at(ops.AwaitNodes) > at(ops.CordonNodes) || !p.Steps[at(ops.DeletePool)].NoReturn || p.TypeToConfirm != "system" {
			o.Errorf("%+v", p.Steps)
		}
		o.apply(p)
		o.holds(o.sent("systemtmp")[0], "mode=System", "nodeTaints.0=CriticalAddonsOnly=true:NoSchedule")
		o.onlyPools("system")
		o.world.AssertNoHarm()
	})
	story(t, "refusals and warnings", ample, pools(threeApps), func(o operator) {
		o.blocked(ask(ops.Delete, "system"), "state", "last System pool")
		o.blocked(ask(ops.Stop, "system"), "state", "cannot be stopped")
		o.finding(o.plan(ask(ops.Rotate, "system", "node-vm-size=B2s")), "system-size", ops.Warning, "does not support B-series")
		o.finding(o.plan(ask(ops.Scale, "system", "node-count=1")), "system-size", ops.Warning, "single node")
	})
	story(t, "a new name", ample, pools(), func(o operator) {
		o.blocked(ask(ops.Rotate, "system", "new-name=core"), ops.CheckSystemRename, "default_node_pool")
		o.do(ask(ops.Rotate, "system", "new-name=core", "accept=system-rename"))
		o.onlyPools("core")
	})
}

func TestPoolTypesThatCannotDoTheOperation(t *testing.T) {
	story(t, "AvailabilitySet", ample, pools(estate.Pool("old", "DS2_v2", 3, estate.System, estate.AvailabilitySet)).With(estate.Legacy), func(o operator) {
		for _, change := range []ops.Change{ask(ops.SetAutoscaler, "old", "min-count=1", "max-count=4"), ask(ops.Add, "new"), ask(ops.Rotate, "old", "node-vm-size=D4s_v5")} {
			o.blocked(change, "state", "AvailabilitySet", "scale sets", "--migrate-vmas-to-vms")
		}
		o.do(ask(ops.Scale, "old", "node-count=4"))
	})
	story(t, "VirtualMachines", ample, pools(estate.MixedPool("mixed")), func(o operator) {
		o.blocked(ask(ops.SetAutoscaler, "mixed", "min-count=1", "max-count=4"), "state", "VirtualMachines pool", "scale-profiles")
		o.blocked(ask(ops.Rotate, "mixed", "node-vm-size=D8s_v5"), "state", "VirtualMachines pool", "scale-profiles")
		o.do(ask(ops.Add, "set", "like=mixed", "vm-set-type=VirtualMachineScaleSets"))
		o.has("set", "type=VirtualMachineScaleSets", "vmSize=Standard_D2s_v5", "count=3")
	})
}

func TestAddTouchesNothingElse(t *testing.T) {
	story(t, "Windows", ample, pools(threeApps).With(estate.TakesWindows), func(o operator) {
		p := o.plan(ask(ops.Add, "win", "like=apps", "os-type=windows", "min-count=1", "max-count=4", "tags=a=b"))
		o.apply(p)
		o.has("win", "osType=Windows", "count=1", "maxCount=4", "tags.a=b")
		if writes := o.world.Writes(); len(writes) != 1 || writes[0].Header.Get("If-None-Match") != "*" {
			o.Errorf("%+v", writes)
		}
		o.do(ask(ops.Rotate, "win", "node-vm-size=D8s_v5"))
		o.sent("wintmp")
		o.do(p.WayBack.Change)
		o.onlyPools("apps", "system")
	})
}

func TestTheSizeOfARotatedPool(t *testing.T) {
	big := estate.Of(manifest.Deployment("web", 5, manifest.Requests("3", "1Gi")), estate.Pool("apps", "D8s_v5", 3, estate.Autoscaled(2, 8)))
	story(t, "follows the pods", ample, big, func(o operator) {
		change := ask(ops.Rotate, "apps", "node-vm-size=D4s_v5")
		p := o.plan(change)
		o.notes(p, "5 of them replace 3")
		o.apply(p)
		o.has("apps", "count=5", "minCount=2", "maxCount=16")
		o.world.AssertNoHarm()
		o.nothingToDo(change)
	})
	story(t, "stays on larger nodes, and says so", ample, big, func(o operator) {
		p := o.plan(ask(ops.Rotate, "apps", "node-vm-size=D16s_v5"))
		o.finding(p, "growth", ops.Warning, "stays that large", "--node-count")
		o.apply(p)
		o.has("apps", "count=3")
	})
	story(t, "follows the capacity without Kubernetes", arm.Settings{Unreachable: []string{estate.Name}}, big, func(o operator) {
		f := o.blocked(ask(ops.Rotate, "apps", "node-vm-size=D4s_v5", "accept=kubernetes"), "kubernetes", "--no-drain")
		p := o.plan(o.offer(f.Offers, "without draining"))
		o.finding(p, "kubernetes", ops.Warning, "pods may be killed")
		o.apply(p)
		o.has("apps", "count=6")
	})
}

func TestWhatTerraformLeftIsNeverTakenOver(t *testing.T) {
	left := estate.Pool("appstmp", "D8s_v5", 3)
	story(t, "beside the pool", ample, pools(threeApps, left), func(o operator) {
		o.finding(o.plan(ask(ops.Resume, "apps")), "leftover", ops.Warning, "appstmp", "did not create it")
		o.blocked(ask(ops.Rotate, "apps", "node-vm-size=D8s_v5", "temp-name=appstmp"), "course", "appstmp", "will not touch")
		before := o.machines("appstmp")
		p := o.plan(ask(ops.Rotate, "apps", "node-vm-size=D8s_v5"))
		f := o.finding(p, "leftover", ops.Warning, "interrupted Terraform rotation")
		o.apply(p)
		for _, r := range o.world.Writes() {
			if strings.HasSuffix(r.Path, "/appstmp") || !slices.Equal(before, o.machines("appstmp")) {
				o.Errorf("appstmp was touched: %s %s", r.Method, r.Path)
			}
		}
		o.do(o.offer(f.Offers, "delete appstmp"))
		o.onlyPools("apps", "system")
	})
	story(t, "in the pool's place", ample, pools(left), func(o operator) {
		_, err := o.engine.Plan(o.Context(), ask(ops.Resume, "apps"), nil)
		o.says(fmt.Sprint(err), "did not create pool appstmp", "Terraform")
		o.finding(o.plan(ask(ops.Add, "apps")), "leftover", ops.Warning, "appstmp")
	})
}

func TestARotationThatCannotOrNeedNotRun(t *testing.T) {
	tags := estate.Props{}
	for i := range 49 {
		tags[fmt.Sprint("t", i)] = "x"
	}
	story(t, "no room for its tags", ample, pools(threeApps.With(estate.Props{"tags": tags})), func(o operator) {
		o.blocked(ask(ops.Rotate, "apps", "node-vm-size=D8s_v5"), "course", "49 tags", "Azure allows 50")
	})
	story(t, "a label with the pool's name", ample, pools(threeApps.With(estate.Labelled("agentpool", "apps"))), func(o operator) {
		o.do(o.offer(o.blocked(ask(ops.Rotate, "apps", "node-vm-size=D8s_v5"), "course", "agentpool").Offers, "Drop the label"))
	})
	story(t, "an update would do", ample, pools(threeApps), func(o operator) {
		o.do(o.offer(o.finding(o.plan(ask(ops.Rotate, "apps", "labels=a=b")), "in-place", ops.Warning).Offers, "Update"))
		o.has("apps", "nodeLabels.a=b")
	})
}
