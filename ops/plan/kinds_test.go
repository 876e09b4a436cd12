package plan_test

import (
	"testing"
	"time"

	"akspool/ops"
	"akspool/sim/arm"
	"akspool/sim/estate"
	"akspool/sim/kubeapi/manifest"
)

func TestTheNewestSettingsSurviveACopyAndAnUpdate(t *testing.T) {
	newest := estate.Props{
		"artifactStreamingProfile": estate.Props{"enabled": true}, "networkProfile": estate.Props{"dranet": estate.Props{"mode": "Managed"}},
		"gpuProfile": estate.Props{"driver": "Install", "nvidia": estate.Props{"managementMode": "Managed"}},
	}
	kept := []string{"artifactStreamingProfile.enabled=true", "networkProfile.dranet.mode=Managed", "gpuProfile.nvidia.managementMode=Managed"}
	story(t, "add, update and rotate", ample, pools(estate.Pool("gpu", "NC4as_T4_v3", 1, newest)), func(o operator) {
		o.do(ask(ops.Add, "copy", "like=gpu"))
		o.has("copy", kept...)
		o.do(ask(ops.Update, "gpu", "allowed-host-ports=80/tcp"))
		o.do(ask(ops.Rotate, "gpu", "max-pods=50"))
		o.has("gpu", append(kept, "networkProfile.allowedHostPorts.0.portEnd=80")...)
		o.do(o.offer(o.blocked(ask(ops.Add, "plain", "like=gpu", "node-vm-size=D4s_v5"), "gpu-profile").Offers, "Drop"))
		o.has("plain", "gpuProfile.nvidia=")
	})
}

func TestScaleProfiles(t *testing.T) {
	const manual, autoscale = "virtualMachinesProfile.scale.manual.#.count=", "virtualMachinesProfile.scale.autoscale.#.maxCount="
	story(t, "add, change and remove a size", ample, estate.Of(manifest.Deployment("web", 3), estate.MixedPool("mixed")), func(o operator) {
		o.says(o.do(ask(ops.ScaleProfiles, "mixed", "add-vm-sizes=D8s_v5=1,d4s_v5=2")).Outcome, "5 nodes requested, 5 Ready")
		o.blocked(ask(ops.ScaleProfiles, "mixed", "vm-sizes=D16s_v5=5"), "state", "Add the new nodes first")
		p := o.plan(ask(ops.ScaleProfiles, "mixed", "remove-vm-sizes=D2s_v5"))
		if o.apply(p); !p.Steps[0].Disrupts || len(o.machines("mixed")) != 3 {
			o.Errorf("%+v left %v", p.Steps, o.machines("mixed"))
		}
		o.has("mixed", manual+"[2,1]", "virtualMachinesProfile.scale.manual.0.size=Standard_D4s_v5")
		o.blocked(ask(ops.ScaleProfiles, "mixed", "add-vm-sizes=D4ps_v5=1"), "size", "amd64 and Arm64")
		o.forced(ask(ops.ScaleProfiles, "mixed", "add-vm-sizes=D4ps_v5=1"), "size", "architecture")
		o.do(p.WayBack.Change)
		o.has("mixed", manual+"[2,2,1]")
		o.world.AssertNoHarm()
	})
	story(t, "pods that only one size holds", ample, estate.Of(manifest.Deployment("big", 1, manifest.Requests("3", "1Gi")), estate.MixedPool("mixed")), func(o operator) {
		o.blocked(ask(ops.ScaleProfiles, "mixed", "remove-vm-sizes=D4s_v5"), "stranded-pods", "default/big")
	})
	story(t, "autoscale profiles", ample, pools(estate.MixedPool("mixed")).With(estate.Network(estate.Props{"podCidr": "10.244.0.0/20"})), func(o operator) {
		tooMany := ask(ops.ScaleProfiles, "mixed", "add-autoscaled-vm-sizes=D2s_v5=1-13")
		o.blocked(tooMany, "pod-range", "mixed 14 (its maximum)")
		o.forced(tooMany, "pod-range")
		o.do(ask(ops.ScaleProfiles, "mixed", "add-autoscaled-vm-sizes=D2s_v5=1-6"))
		o.has("mixed", manual+"[1]", autoscale+"[6]", "virtualMachineNodesStatus.#.count=[2,1]")
		o.finding(o.plan(ask(ops.ScaleProfiles, "mixed", "add-autoscaled-vm-sizes=D2s_v5=0-1")), "autoscaler", ops.Warning, "has 2 x")
		o.blocked(ask(ops.Scale, "mixed", "node-count=3", "node-vm-size=D2s_v5"), "state", "1-6 x Standard_D2s_v5", "scale-profiles")
		o.do(ask(ops.RemoveNodes, "", "node="+o.machines("mixed")[0]))
		o.do(ask(ops.Update, "mixed", "add-labels=a=b"))
		o.has("mixed", manual+"[1]", autoscale+"[6]")
		o.do(ask(ops.Delete, "mixed"))
		o.onlyPools("system")
	})
	story(t, "new pools", ample, pools(estate.MixedPool("mixed")), func(o operator) {
		o.do(ask(ops.Add, "copy", "like=mixed"))
		o.has("copy", "type=VirtualMachines", manual+"[2,1]", "count=")
		o.do(ask(ops.Add, "asaz", "vm-set-type=VirtualMachines", "vm-sizes=Standard_D4s_v3", "node-count=2"))
		o.has("asaz", manual+"[2]", "vmSize=")
		o.do(ask(ops.Add, "auto", "vm-set-type=VirtualMachines", "node-vm-size=D4s_v5", "min-count=1", "max-count=3"))
		o.has("auto", autoscale+"[3]", "enableAutoScaling=false")
		o.blocked(ask(ops.Add, "typo", "vm-sizes=D2s_v5=1,D4s_v55=1"), "size", "Standard_D4s_v55")
	})
	story(t, "rules", ample, pools(estate.MixedPool("mixed"), threeApps), func(o operator) {
		for words, flag := range map[string]string{
			"would have 6": "add-vm-sizes=D8s_v5=1,D16s_v5=1,D32s_v5=1,D48s_v5=1", "N family": "add-vm-sizes=NC4as_T4_v3=1", "SIZE=COUNT": "add-vm-sizes=D8s_v5",
			"would have 0": "vm-sizes=",
		} {
			o.invalid(ask(ops.ScaleProfiles, "mixed", flag), words)
		}
		o.invalid(ask(ops.Add, "zonal", "vm-sizes=D2s_v5=1", "zones=1"), "cannot have zones")
		o.invalid(ask(ops.Update, "mixed", "min-count=1", "max-count=3"), "scale-profiles")
		o.blocked(ask(ops.ScaleProfiles, "apps", "add-vm-sizes=D8s_v5=1"), "state", "only a VirtualMachines pool")
	})
}

func TestGatewayPools(t *testing.T) {
	story(t, "limits and warnings", ample, pools(threeApps).With(estate.TakesWindows), func(o operator) {
		o.do(ask(ops.Add, "small", "mode=Gateway"))
		o.has("small", "count=2")
		o.do(ask(ops.Add, "egress", "mode=Gateway", "gateway-prefix-size=30", "node-count=2"))
		o.do(ask(ops.Scale, "egress", "node-count=4"))
		for _, change := range []ops.Change{ask(ops.Scale, "egress", "node-count=5"), ask(ops.Add, "more", "mode=Gateway", "node-count=3")} {
			o.blocked(change, "gateway", "has addresses for")
			o.forced(change, "gateway", "prefix")
		}
		o.blocked(ask(ops.Rotate, "egress", "node-vm-size=D8s_v5"), "state", "StaticGatewayConfiguration")
		o.blocked(ask(ops.SetAutoscaler, "egress", "min-count=1", "max-count=2"), "state", "Gateway")
		o.invalid(ask(ops.Update, "egress", "min-count=1", "max-count=4"), "autoscaler")
		o.invalid(ask(ops.Update, "egress", "mode=User"), "stop being one")
		o.invalid(ask(ops.Rotate, "apps", "mode=Gateway"), "cannot become")
		o.invalid(ask(ops.Add, "win", "mode=Gateway", "os-type=Windows"), "Windows")
		o.invalid(ask(ops.Add, "plain", "gateway-prefix-size=30"), "--mode Gateway")
		for _, change := range []ops.Change{ask(ops.Delete, "egress"), ask(ops.Stop, "egress"), ask(ops.Scale, "egress", "node-count=0")} {
			o.finding(o.plan(change), "gateway", ops.Warning, "egress traffic")
		}
		o.do(ask(ops.Upgrade, "egress"))
	})
}

func TestDeletingRegardlessOfBudgets(t *testing.T) {
	drains := arm.Settings{Readings: arm.Readings{DeleteDrains: true}}
	for name, change := range map[string]ops.Change{"drained": ask(ops.Delete, "apps", "ignore-pdb"), "not drained": ask(ops.Delete, "apps", "ignore-pdb", "no-drain")} {
		story(t, name, drains, estate.Of(pinned, threeApps), func(o operator) {
			o.cluster.Change("spare", estate.Pool("spare", "D4s_v5", 3))
			o.wait(10 * time.Minute)
			o.blocked(ask(ops.Delete, "apps"), "budget")
			o.do(change)
			o.onlyPools("spare", "system")
		})
	}
}

func TestNotWaitingForAzure(t *testing.T) {
	story(t, "the last write is left running", ample, pools(estate.Pool("apps", "D4s_v5", 3, estate.Autoscaled(1, 5)), estate.Pool("old", "D4s_v5", 1)), func(o operator) {
		change := ask(ops.Scale, "apps", "node-count=6", "no-wait")
		change.Route = ops.AutoscalerOff
		o.says(o.do(change).Outcome, "continues in Azure", "akspool wait rg-main/aks-main apps")
		o.has("apps", "provisioningState=Scaling", "count=6", "enableAutoScaling=false")
		o.says(o.do(ask(ops.Delete, "old", "no-wait")).Outcome, "old --deleted")
		o.has("old", "provisioningState=Deleting")
		o.wait(5 * time.Minute)
		o.onlyPools("apps", "system")
		o.invalid(ask(ops.Rotate, "apps", "no-wait"), "step by step")
	})
}
