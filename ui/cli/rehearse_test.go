package cli

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"akspool/ops"
	"akspool/ops/props"
	"akspool/sim"
	"akspool/sim/arm"
	"akspool/sim/estate"
	"akspool/sim/kubeapi/manifest"
	"akspool/test/operator"
)

const rotateApps = "rotate shop apps --node-vm-size Standard_D8s_v5"

// onlyReads fails the test if the cluster has had a write, or the dry run of one.
func (sh *shell) onlyReads() {
	sh.t.Helper()
	for _, r := range sh.Requests() {
		if r.Writes() || r.DryRun {
			sh.t.Errorf("the real cluster got %s %s", r.Method, r.Path)
		}
	}
}

// later runs a command once Azure's request limits have refilled. Simulated time would otherwise stand still between commands.
func (sh *shell) later(line string) result {
	time.Sleep(time.Minute)
	return sh.run(line)
}

func TestARehearsalForetellsTheRealRunAndLeavesNoTrace(t *testing.T) {
	objects := manifest.Deployment("web", 4) + manifest.MinAvailable("web", 3) + manifest.Deployment("single", 1)
	cluster := estate.Of(objects, estate.Pool("apps", "D4s_v3", 3)).Named("rg-shop", "shop")
	quotas := arm.Settings{Quotas: []arm.Quota{{Name: arm.RegionalQuota, Limit: 100, UsedElsewhere: 10}}}
	within(t, estate.Scenario(sim.Settings{Settings: quotas}, cluster), func(t *testing.T, sh *shell) {
		sh.run(rotateApps+" --rehearse").exits(0).prints("Rotate apps", "Rehearsal on a simulated copy", "would be done in", "9 in the cluster at the peak (6 before, 6 after)",
			"regional: 70 of 100 vCPUs at the peak (34 before, 46 after)", "was down for 20s", "What a rehearsal cannot know", "Azure always has the VMs")
		rehearsed := sh.run(rotateApps+" --rehearse --yes -o json").exits(0).json("outcome", `"done"`, "harm", "[]", "nodes.peak", "9",
			"impact.#.workload", `["default/single","default/web"]`, "impact.#.lowestReady", "[0,3]", `quotas.#(name=="cores")`, `{"name":"cores","before":34,"peak":70,"after":46,"limit":100}`)
		sh.onlyReads()
		sh.run("history -o json").json("#", "0")

		began := time.Now()
		lines := strings.Split(strings.TrimSpace(sh.run(rotateApps+" --yes -o json").exits(0).out), "\n")
		took, foretold := time.Since(began), time.Duration(gjson.Get(rehearsed.out, "seconds").Int())*time.Second
		if (took - foretold).Abs() > took/10 {
			t.Errorf("the run took %s, and its rehearsal %s", took, foretold)
		}
		const figures = "impact.#.[workload,moves,effect,lowestReady]"
		rehearsed.json(figures, gjson.Get(lines[len(lines)-1], figures).Raw)
	})
}

func TestARehearsalSendsNoDryRunAndNeedsNoRightToConfirm(t *testing.T) {
	automatic := shop().With(estate.Props{"addonProfiles": estate.Props{"azurepolicy": estate.Props{"enabled": true}}})
	on(t, automatic, func(t *testing.T, sh *shell) {
		sh.configure(`clusters: {protected: [shop]}`)
		sh.run(rotateApps + " --rehearse").exits(0).prints("The plan could not check: admission")
		sh.run(rotateApps + " --rehearse --read-only").exits(0)
		sh.onlyReads()
		sh.run(rotateApps + " --dry-run").exits(0)
		if len(sh.Calls(http.MethodPatch, "/nodes/")) == 0 {
			t.Error("an ordinary plan of this cluster sends no dry run either, so this test proves nothing")
		}
	})
}

func TestALoginThatMayOnlyLookCanRehearse(t *testing.T) {
	reader := arm.Settings{Actions: []string{"*/read", "Microsoft.ContainerService/managedClusters/listClusterUserCredential/action"}}
	within(t, estate.Scenario(sim.Settings{Settings: reader}, shop()), func(t *testing.T, sh *shell) {
		sh.Main().Kube().Deny("patch", "nodes")
		sh.run(rotateApps + " --dry-run").exits(exitRefused)
		sh.run(rotateApps+" --rehearse").exits(0).prints("would be done", "It could not make this change: the login lacks the right", "default/web")
		sh.onlyReads()
	})
}

func TestARehearsalExitsAsTheRealRunWould(t *testing.T) {
	apps := estate.Pool("apps", "D4s_v3", 2)
	for name, c := range map[string]struct {
		objects, flags string
		code           int
		json           []string
	}{
		"blocked": {manifest.Pod("debug"), "", exitRefused, []string{"outcome", `"refused"`, "seconds", "0", "harm", "[]", "impact.0.workload", `"default/debug"`}},
		"consented": {manifest.Pod("debug"), "--accept bare-pod=default/debug", exitDone,
			[]string{"outcome", `"done"`, "harm.#.[kind,object]", `[["bare-pod-lost","default/debug"]]`, "impact.#.workload", `["default/debug"]`}},
		"held": {manifest.Deployment("web", 2), "--hold-before-delete", exitPaused, []string{"outcome", `"paused"`, "nodes.after", "7"}},
		"a budget that stays shut": {manifest.Deployment("web", 2) + manifest.MinAvailable("web", 2), "--accept budget=default/web --drain-timeout 10m", exitPaused,
			[]string{"outcome", `"paused"`, "stoppedAt.step", "5", "harm", "[]"}},
	} {
		t.Run(name, func(t *testing.T) {
			on(t, estate.Of(c.objects, apps).Named("rg-shop", "shop"), func(t *testing.T, sh *shell) {
				got := sh.run(rotateApps + " --rehearse -o json " + c.flags).exits(c.code).json(c.json...)
				for line := range strings.Lines(got.err + sh.run(rotateApps+" --rehearse "+c.flags).err) {
					if strings.Contains(line, "akspool rot") && !strings.Contains(line, "--rehearse") {
						t.Errorf("a rehearsal advises a real change: %s", line)
					}
				}
				sh.onlyReads()
				sh.run(rotateApps + " --yes " + c.flags).exits(c.code)
			})
		})
	}
}

func TestEveryKindOfChangeCanBeRehearsed(t *testing.T) {
	on(t, shop(), func(t *testing.T, sh *shell) {
		sh.run("scale shop apps --node-count 5 --yes").exits(0)
		sh.run("update shop apps --add-tags owner=ops --yes").exits(0)
		sh.later("undo --rehearse -o json").exits(0).json("plan.request.kind", `"update"`)
		sh.run("remove-node shop " + sh.Main().Machines("apps")[1].Name + " --yes").exits(0)
		node := sh.Main().Machines("apps")[3].Name
		sh.ForgetRequests()
		for change, nodes := range map[string]string{
			"scale shop apps --node-count 6 --no-wait": "11", "scale shop apps --node-count 2 --drain": "7", "scale shop apps --node-count 4": "9",
			"autoscale shop apps --min-count 5 --max-count 8": "10", "add shop more --node-vm-size D2s_v5 --node-count 2": "11",
			"update shop apps --remove-tags owner": "9", "upgrade shop apps --node-image-only": "9", "delete shop auto": "7", "stop shop auto --no-drain": "7",
			"cordon shop " + node: "9", "drain shop " + node: "9", "remove-node shop " + node: "8", "undo": "10", "create-snapshot shop apps --name before": "9",
		} {
			sh.later(change+" --rehearse -o json").exits(0).json("outcome", `"done"`, "nodes.before", "9", "nodes.after", nodes, `unknown.#(%"*on the real cluster*")`, "")
		}
		sh.later("upgrade shop apps --node-image-only --rehearse -o json").json("impact.#.[workload,effect,lowestReady]", `[["default/web","reduced",3]]`)
		sh.onlyReads()
	})
}

func TestTheWaysOnFromAPausedRotationCanBeRehearsed(t *testing.T) {
	on(t, shop(), func(t *testing.T, sh *shell) {
		sh.run(rotateApps + " --hold-before-delete --yes").exits(exitPaused)
		sh.ForgetRequests()
		for _, way := range []string{"resume", "rollback"} {
			sh.later("rotation "+way+" shop apps --rehearse -o json").exits(0).json("nodes.before", "11", "nodes.after", "8", "impact.#.lowestReady", "[3]")
		}
		sh.onlyReads()
	})
}

func TestWhatIf(t *testing.T) {
	onApps, onSpot := manifest.Selects("tier", "apps"), manifest.Selects("agentpool", "spot")
	objects := manifest.Deployment("web", 3, onApps, manifest.Requests("2", "1Gi")) + manifest.StatefulSet("db", []string{"westeurope-2"}, onApps) +
		manifest.Deployment("batch", 2, onSpot, manifest.Tolerates("kubernetes.azure.com/scalesetpriority"))
	pools := []estate.Props{estate.Pool("apps", "D4s_v5", 3, estate.Zonal, estate.Labelled("tier", "apps")), estate.Pool("spot", "D4s_v5", 2, estate.Spot, estate.Autoscaled(2, 5))}
	on(t, estate.Of(objects, pools...).Named("rg-shop", "shop"), func(t *testing.T, sh *shell) {
		const ends = "impact.#.[workload,replicas,lowestReady,readyAfter]"
		ask := func(nodes, question string) result {
			return sh.later("scale shop apps -o json --what-if-at after --node-count " + nodes + " --what-if " + question).exits(0)
		}
		ask("3", "zone-lost=westeurope-2").json("whatIf", `"zone 2 was lost, with 1 node"`, ends, `[["default/db",1,0,0],["default/web",3,2,2]]`)
		ask("6", "zone-lost=1").json("whatIf", `"zone 1 was lost, with 2 nodes"`, ends, `[["default/web",3,2,3]]`)
		ask("3", "spot-evicted").json("whatIf", `"Azure evicted 2 Spot nodes"`, "nodes.after", "6", ends, `[["default/batch",2,0,0]]`)
		ask("3", "load-doubled").json(ends, `[["default/web",6,3,3],["default/batch",4,2,4]]`)
		ask("6", "LOAD-DOUBLED").json(`impact.#(workload=="default/web").readyAfter`, "6")
		sh.later("scale shop apps --node-count 3 --what-if zone-lost=2").exits(0).prints("2 workloads would stay short of pods", "stayed at 0 of 1", "Stopped without an eviction: default/db-0")

		sh.later("rotate shop apps --node-vm-size D4s_v3 --what-if load-doubled --what-if-at after -o json").exits(0).json(`impact.#(staysShort==true)#.[workload,moves]`, `[["default/web",6]]`)

		halfway := sh.later(rotateApps+" --what-if zone-lost --drain-timeout 10m -o json").exits(exitPaused).json("outcome", `"paused"`).out
		if at := gjson.Get(halfway, "whatIfSeconds").Int(); at == 0 || at >= gjson.Get(halfway, "seconds").Int() {
			t.Errorf("the zone was not lost during the run: %s", halfway)
		}
		sh.onlyReads()
	})
}

func TestTheAutoscalerMakesUpForALostZoneInTheOthers(t *testing.T) {
	web := manifest.Deployment("web", 3, manifest.Requests("2", "1Gi"))
	on(t, estate.Of(web, estate.Pool("apps", "D4s_v5", 3, estate.Zonal)).Named("rg-shop", "shop"), func(t *testing.T, sh *shell) {
		sh.run("autoscale shop apps --min-count 3 --max-count 6 --what-if zone-lost --what-if-at after -o json").exits(0).
			json("nodes.peak", "7", "impact.0.lowestReady", "2", "impact.0.readyAfter", "3")
	})
}

func TestARehearsalRefusesWhatItCannotAnswer(t *testing.T) {
	on(t, shop(), func(t *testing.T, sh *shell) {
		for flags, complaint := range map[string]string{
			"--what-if meteor": "zone-lost=ZONE", "--what-if load-doubled=2": "zone-lost=ZONE", "--what-if-at after": "needs --what-if",
			"--what-if zone-lost": "no node of cluster shop is in an availability zone", "--what-if spot-evicted": "no Spot node",
			"--rehearse --dry-run": "--dry-run", "--rehearse --export az": "--export", "--rehearse --out " + sh.path("plan.json"): "--out",
		} {
			sh.later("scale shop apps --node-count 4 --yes " + flags).exits(exitInvalid).complains(complaint)
		}
		sh.onlyReads()
	})
}

func TestWhatTheSnapshotCouldNotReadIsUnknownInTheRehearsal(t *testing.T) {
	on(t, shop(), func(t *testing.T, sh *shell) {
		sh.Inject(sim.Fault{Path: "/usages", Status: http.StatusForbidden})
		sh.run("scale shop apps --node-count 4 --rehearse").exits(0).prints("the limit is unknown", "The plan could not check: quota")
	})
}

func TestARolloutAndASavedPlanAreRehearsedPoolByPool(t *testing.T) {
	stages(t, func(t *testing.T, sh *shell) {
		whole := sh.later(rotateAll+" --wave-soak 1h --rehearse -o json").exits(0).
			json("outcome", `"done"`, "pools.#.[cluster,wave,outcome]", `[["dev",1,"done"],["prod",2,"done"],["prod2",2,"done"]]`,
				"impact.#.cluster", `["dev","prod","prod2"]`, "harm", "[]").out
		if got, one := gjson.Get(whole, "seconds").Int(), gjson.Get(whole, "pools.0.seconds").Int(); got != 2*one+3600 {
			t.Errorf("two waves of %d s and a soak take %d s", one, got)
		}
		file := sh.path("plan.json")
		sh.later(rotateAll + " --out " + file).exits(0)
		sh.later("apply --rehearse --exclude prod2 "+file).exits(0).prints("Wave 1, dev/apps", "Wave 2, prod/apps", "the rollout of 2 pools would take")
		sh.later(rotateAll + " --rehearse --hold-before-delete").exits(exitPaused).complains("the change of dev/apps paused")
		sh.onlyReads()

		sh.later("apply --yes --only dev " + file).exits(0)
		sh.later("scale prod apps --node-count 3 --yes").exits(0)
		sh.later("apply --rehearse -o json "+file).exits(exitRefused).json("outcome", `"refused"`, "pools.#.outcome", `["done","refused","done"]`, "pools.0.seconds", "0").complains("has changed since")

		sh.later("scale prod apps --node-count 4 --out " + sh.path("one.json")).exits(0)
		sh.later("apply --rehearse -o json "+sh.path("one.json")).exits(0).json("nodes.after", "7")
		sh.Main().Apply(manifest.Pod("debug"))
		sh.later("rollout rotate --select dev --node-vm-size D8s_v5 --rehearse -o json").exits(exitRefused).json("outcome", `"refused"`, "seconds", "0", "impact", "[]")
	})
}

func TestARehearsalShowsWhatAzuresOwnDrainDoesBeyondThePlan(t *testing.T) {
	slow := manifest.Deployment("web", 2, manifest.OnePerNode(), manifest.StartsIn(20*time.Minute))
	on(t, estate.Of(slow, estate.Pool("apps", "D4s_v5", 2)).Named("rg-shop", "shop"), func(t *testing.T, sh *shell) {
		sh.run("upgrade shop apps --node-image-only --rehearse").exits(0).prints("1 workload would fare worse than planned", "was down for", "Last Ready pod stopped: default/web")
	})
}

func TestASnapshotAndARehearsalOfManyPoolsStayWithinAzuresLimits(t *testing.T) {
	var pools []estate.Props
	for i := range 40 {
		pools = append(pools, estate.Pool(fmt.Sprint("pool", i), "D2s_v5", 1))
	}
	on(t, shop(pools...), func(t *testing.T, sh *shell) {
		sh.run(rotateApps + " --rehearse").exits(0)
		if lists := len(sh.Calls(http.MethodGet, "/machines")); lists > 4 {
			t.Errorf("the rehearsal of one pool sent %d requests for machines", lists)
		}
		sh.later("snapshot shop -o json --dir "+sh.path("copy")).exits(0).json("gaps", "[]", "nodes", "48")
		for _, r := range sh.Requests() {
			if r.Status == http.StatusTooManyRequests {
				t.Errorf("Azure throttled %s", r.Path)
			}
		}
	})
}

func TestAFailedReadOfMachinesDoesNotPauseTheRehearsal(t *testing.T) {
	on(t, shop(), func(t *testing.T, sh *shell) {
		sh.Inject(sim.Fault{Path: "/machines", Status: http.StatusServiceUnavailable})
		sh.run(rotateApps + " --rehearse").exits(0).prints("The snapshot lacks the machines of apps")
	})
}

func TestARehearsalThatCannotSeeTheWorkloadsDoesNotCallThemSafe(t *testing.T) {
	for _, hidden := range []string{"/v1/nodes", "/v1/pods", "/v1/deployments", "/v1/poddisruptionbudgets"} {
		t.Run(hidden, func(t *testing.T) {
			on(t, shop(), func(t *testing.T, sh *shell) {
				const grow = "scale shop apps --node-count 4 "
				sh.run(grow+"--rehearse -o json").exits(0).json("impactUnknown", "false")
				sh.Inject(sim.Fault{API: "kube", PathEnd: hidden, Status: http.StatusForbidden})
				sh.later(grow+"--rehearse -o json").exits(0).json("impactUnknown", "true")
				if got := sh.later(grow + "--rehearse").prints("its effect on the workloads is unknown"); strings.Contains(got.out, "None lost") || strings.Contains(got.out, "recorded none") {
					t.Errorf("the result reassures: %s", got)
				}
				sh.later(grow + "--what-if load-doubled").exits(exitInvalid).complains("the workloads of cluster shop could not be read")
			})
		})
	}
}

func TestTheVerdictOfARehearsalTellsOfHarm(t *testing.T) {
	objects := manifest.Deployment("web", 6, manifest.OnePerNode()) + manifest.MinAvailable("web", 6)
	pools := []estate.Props{estate.Pool("apps", "D4s_v5", 2), estate.Pool("other", "D4s_v5", 8)}
	on(t, estate.Of(objects, pools...).Named("rg-shop", "shop"), func(t *testing.T, sh *shell) {
		sh.run("update shop apps --add-node-taints a=b:NoExecute --rehearse").exits(0).prints(", and it would harm workloads", "Disruption budget violated")
	})
}

func TestARotationThatSomebodyIsRunningIsRefusedInARehearsalToo(t *testing.T) {
	on(t, shop(), func(t *testing.T, sh *shell) {
		operator.New(t, sh.World).Start(ops.Change{Kind: ops.Rotate, Pool: "apps", Edits: props.Edits{props.Set(props.VMSize, "Standard_D8s_v5")}})
		time.Sleep(time.Minute)
		for _, how := range []string{"--rehearse", "--yes"} {
			sh.run("rotation resume shop apps " + how).exits(exitRefused).prints("is not paused")
		}
	})
}

func TestARehearsalWaitsForMinReadySeconds(t *testing.T) {
	web := strings.Replace(manifest.Deployment("web", 2, manifest.OnePerNode(), manifest.Selects("tier", "apps")), `"spec":{`, `"spec":{"minReadySeconds":600,`, 1)
	on(t, estate.Of(web, estate.Pool("apps", "D4s_v3", 2, estate.Labelled("tier", "apps"))).Named("rg-shop", "shop"), func(t *testing.T, sh *shell) {
		const moves = 4 // each pod goes to the temporary pool and back
		if took := gjson.Get(sh.run(rotateApps+" --rehearse -o json").exits(0).out, "seconds").Int(); took < moves*600 || took > (moves+2)*600 {
			t.Errorf("the rotation would take %d s", took)
		}
	})
}

func TestAWorkloadThatStaysShortLeadsALongList(t *testing.T) {
	onApps := manifest.Selects("tier", "apps")
	objects := manifest.StatefulSet("zookeeper", []string{"westeurope-1", "westeurope-2"}, onApps)
	for i := range 15 {
		objects += manifest.Deployment(fmt.Sprint("web", i), 3, onApps, manifest.Requests("10m", "16Mi"))
	}
	on(t, estate.Of(objects, estate.Pool("apps", "D4s_v5", 3, estate.Zonal, estate.Labelled("tier", "apps"))).Named("rg-shop", "shop"), func(t *testing.T, sh *shell) {
		const ask = "scale shop apps --node-count 3 --what-if zone-lost=2"
		sh.run(ask+" -o json").exits(0).json("impact.#", "16", "impact.0.workload", `"default/zookeeper"`)
		sh.run(ask).prints("stayed at 1 of 2")
	})
}
