package cli

import (
	"strings"
	"testing"
	"time"

	"akspool/sim"
	"akspool/sim/arm"
	"akspool/sim/estate"
	"akspool/sim/kubeapi/manifest"
)

func shopOf(objects string, pools ...estate.Props) estate.Cluster {
	return estate.Of(objects, pools...).Named("rg-shop", "shop")
}

func TestDeallocatedNodesAreToldFromDeadOnes(t *testing.T) {
	pool := estate.Pool("apps", "D4s_v5", 6, estate.Props{"scaleDownMode": "Deallocate"})
	on(t, shopOf(manifest.Deployment("web", 4, manifest.Requests("1", "1Gi")), pool), func(t *testing.T, sh *shell) {
		sh.run("scale shop apps --node-count 2 --yes").exits(0).prints("2 nodes requested, 2 Ready, 4 deallocated")
		dead := sh.Main().Machines("apps")[1].Name
		if err := sh.Main().Kube().KillNode(dead); err != nil {
			t.Fatal(err)
		}
		time.Sleep(6 * time.Minute)
		sh.run("nodes shop apps").exits(0).prints("Deallocated", "NotReady")
		sh.run("nodes shop apps -o json").json("#.ready", "[true,false,false,false,false,false]", "#.deallocated", "[false,false,true,true,true,true]")
		sh.run("why shop apps -o json").json("0.cause", `"node-not-ready"`, "0.offers.#", "1").prints(dead, "1 of 2 are Ready").lacks(sh.Main().Machines("apps")[2].Name)
	})
}

func TestAScaleWaitsForGPUsOnlyIfSomethingExpectsThem(t *testing.T) {
	plugin, train := manifest.DaemonSet("kube-system/nvidia-device-plugin"), manifest.Deployment("train", 1, manifest.GPUs(1))
	const never = 1000 * time.Hour
	for name, c := range map[string]struct {
		objects, driver string
		gpusReady       time.Duration
		exit            int
		says            string
		waits, flagged  bool
	}{
		"they come":                {objects: plugin, gpusReady: 8 * time.Minute, says: "1 node requested, 1 Ready", waits: true},
		"the plugin fails":         {objects: plugin, gpusReady: never, exit: 1, says: "still no GPU on aks-gpu-", waits: true, flagged: true},
		"no plugin, a Pending pod": {objects: train, gpusReady: never, says: "0 Ready, 1 offering no GPU", waits: true, flagged: true},
		"no driver yet":            {objects: train, driver: "None", gpusReady: never, says: "install the GPU driver", flagged: true},
		"nothing expects them":     {gpusReady: never, says: "not waiting for GPUs"},
	} {
		t.Run(name, func(t *testing.T) {
			pool := estate.Pool("gpu", "NC4as_T4_v3", 0)
			if c.driver != "" {
				pool["gpuProfile"] = estate.Props{"driver": c.driver}
			}
			within(t, estate.Scenario(sim.Settings{Settings: arm.Settings{GPUsReady: c.gpusReady}}, shopOf(c.objects, pool)), func(t *testing.T, sh *shell) {
				began := time.Now()
				scale := sh.run("scale shop gpu --node-count 1 --yes").exits(c.exit)
				if waited := time.Since(began) > 8*time.Minute; waited != c.waits || !strings.Contains(scale.out+scale.err, c.says) {
					t.Errorf("after %s, want %q: %s", time.Since(began), c.says, scale)
				}
				if nodes := sh.run("nodes shop gpu"); strings.Contains(nodes.out, "Ready,NoGPU") != c.flagged {
					t.Errorf("NoGPU should be %v: %s", c.flagged, nodes)
				}
			})
		})
	}
}

func TestNodesOutsideThePoolsAreListedUnderTheirOwnNames(t *testing.T) {
	const made, hosted = "aks-default-x7k2p", "aks-hostedpool-16652789-vms1"
	objects := manifest.AutoProvisionedNode(made, "default") + manifest.AutoProvisionedNode("aks-batch-q2m4z", "batch") + manifest.HostedNode(hosted) +
		manifest.Deployment("web", 4)
	on(t, shopOf(objects, estate.Pool("apps", "D4s_v5", 1)).With(estate.Props{"nodeProvisioningProfile": estate.Props{"mode": "Auto"}}), func(_ *testing.T, sh *shell) {
		sh.run("nodes shop -o json").json("#.pool", `["apps","batch","default","hostedpool","system","system","system"]`, "#(autoProvisioned==true)#.pool", `["batch","default"]`)
		sh.run("nodes shop default -o json").json("#.name", `["`+made+`"]`)
		sh.run("nodes shop hostedpool").exits(0).prints(hosted)
		sh.run("nodes shop defaul").exits(2).complains("no pool", "default")
		sh.run("why shop").exits(0).prints("No cause found.")
		sh.run("drain shop " + made + " --yes").exits(0)
		sh.run("remove-node shop " + made + " --yes").exits(3)
		sh.run("drain shop " + hosted + " --yes").exits(3)
		sh.AssertNoHarm()
	})
}

func TestAnUpgradeNamesTheNodeAndThePodThatHoldItUp(t *testing.T) {
	pool := estate.Pool("apps", "D4s_v5", 3, estate.Props{"orchestratorVersion": "1.32.4"})
	cluster := shopOf(manifest.Deployment("web", 3, manifest.OnePerNode())+manifest.MaxUnavailable("web", 0), pool)
	const held = "vmss000000, where disruption budget default/web holds pod default/web-"
	t.Run("its own", func(t *testing.T) {
		on(t, cluster, func(_ *testing.T, sh *shell) {
			sh.run("upgrade shop apps --kubernetes-version 1.33.5 --accept budget --yes").exits(1).prints("waiting for node aks-apps-", held)
			sh.run("pools shop").prints("1.32.4->1.33.5")
			sh.run("why shop -o json").json("0.cause", `"failed"`).lacks(`"offers"`).prints("is not offered", "3 of 4 nodes still on 1.32.4, not 1.33.5", "budget default/web has maxUnavailable 0")
		})
	})
	t.Run("someone else's", func(t *testing.T) {
		on(t, cluster, func(_ *testing.T, sh *shell) {
			sh.Main().Kube()
			sh.Main().Change("apps", estate.Props{"orchestratorVersion": "1.33.5"})
			time.Sleep(5 * time.Minute)
			sh.run("nodes shop apps -o json").json("#.upgrade.budget", `["default/web"]`).complains(held)
			for _, line := range []string{"why shop -o json", "why shop apps -o json"} {
				sh.run(line).json("#.cause", `["budget"]`, "0.summary", `"Disruption budget default/web blocks the upgrade of pool apps"`)
			}
			sh.Main().Apply(manifest.MaxUnavailable("web", 1))
			time.Sleep(time.Minute)
			sh.run("why shop apps -o json").json("#.cause", `["busy"]`).prints("vmss000000, which is being reimaged")
		})
	})
}

func TestAReimageThatKeepsTheImageIsFollowedNodeByNode(t *testing.T) {
	objects := manifest.Deployment("web", 3, manifest.OnePerNode())
	t.Run("to its end", func(t *testing.T) {
		on(t, shopOf(objects, estate.Pool("apps", "D4s_v5", 3)), func(_ *testing.T, sh *shell) {
			sh.run("update shop apps --enable-vtpm --yes").exits(0).prints("vmss000002, which is being reimaged", "2 of 3 nodes upgraded")
		})
	})
	t.Run("when a budget holds it", func(t *testing.T) {
		on(t, shopOf(objects+manifest.MaxUnavailable("web", 0), estate.Pool("apps", "D4s_v5", 3)), func(_ *testing.T, sh *shell) {
			sh.Main().Kube()
			sh.Main().Change("apps", estate.Props{"securityProfile": estate.Props{"enableVTPM": true}})
			time.Sleep(5 * time.Minute)
			sh.run("why shop -o json").json("#.cause", `["budget"]`)
		})
	})
}
