package cli

import (
	"bufio"
	"net/http"
	"strings"
	"testing"
	"time"

	"akspool/ops"
	"akspool/ops/diagnose"
	"akspool/sim"
	"akspool/sim/estate"
	"akspool/sim/kubeapi/manifest"
)

// mixedFleet has a healthy cluster, one with a node under pressure, and one whose pool is full.
func mixedFleet() *sim.Scenario {
	pool := estate.Pool("apps", "D4s_v5", 2, estate.Labelled("tier", "apps"), estate.Props{"tags": estate.Props{"team": "web"}})
	return estate.Scenario(sim.Settings{},
		estate.Of("", pool).Named("rg", "calm"),
		estate.Of(manifest.NodeCondition("apps/0", "DiskPressure", "True", "KubeletHasDiskPressure", "kubelet has disk pressure"), pool).Named("rg", "dusty"),
		estate.Of(manifest.Deployment("shop/web", 3, manifest.Selects("tier", "apps"), manifest.Requests("3", "1Gi")), pool).Named("rg", "full"))
}

func TestWhyAllListsEveryClusterWorstFirst(t *testing.T) {
	within(t, mixedFleet(), func(t *testing.T, sh *shell) {
		sh.run("why --all -o json").exits(0).json("#.[cluster,cause,severity]", `[["full","autoscaler-off","failing"],["dusty","node-pressure","degraded"]]`)
		sh.run("why --all").exits(0).prints("## 1. rg/full: Pool apps does not grow", "akspool scale rg/full apps")
		sh.AssertNoWrites()
	})
}

func TestWhyExitCodeTellsHealthyUnhealthyAndUnknownApart(t *testing.T) {
	within(t, mixedFleet(), func(t *testing.T, sh *shell) {
		sh.run("why calm --exit-code").exits(0)
		sh.run("why full --exit-code").exits(3)
		sh.run("why --all --exit-code").exits(3)
		sh.run("why full system --exit-code -o json").exits(0).json("@this", "[]").complains("Elsewhere", "Pool apps does not grow")
		sh.Inject(sim.Fault{API: sim.Kube, Status: http.StatusForbidden})
		sh.run("why calm --exit-code -o json").exits(1).json("#.cause", `["unknown"]`)
		sh.run("why --all --exit-code -o json").exits(1).json("#.cluster", `["calm","dusty","full"]`)
		sh.run("why --all").exits(0)
	})
}

func TestWhyOfANode(t *testing.T) {
	within(t, mixedFleet(), func(t *testing.T, sh *shell) {
		nodes := strings.Fields(sh.run("__complete drain dusty aks-apps").out)
		sh.run("why dusty -o json --node", nodes[0]).exits(0).json("#.cause", `["node-pressure"]`)
		sh.run("why dusty -o json --node", nodes[1]).exits(0).json("@this", "[]")
		sh.run("why dusty --node nope").exits(2)
		sh.run("why dusty --node", "").exits(2)
		for _, line := range []string{"why", "why dusty --all", "why dusty apps --node x", "why --all --node x"} {
			sh.run(line).exits(2)
		}
	})
}

func TestATerminalGetsPlainTextWithRepeatsFolded(t *testing.T) {
	const refusal = "Operation could not be completed as it results in exceeding approved quota."
	var out strings.Builder
	p := &printer{w: bufio.NewWriter(&out), terminal: true}
	p.causes([]diagnose.Entry{{Cause: diagnose.Cause{Severity: ops.Failing, Summary: "No quota", Fix: "Run `az aks start`.", Evidence: []diagnose.Evidence{
		{Source: "events", Text: "FailedToScaleUpGroup: Scale-up failed: " + refusal, At: time.Now()},
		{Source: "activity log", Text: "OperationNotAllowed: " + refusal, At: time.Now()},
	}}}}, "", diagnose.Entry.Heading)
	if err := p.flush(); err != nil {
		t.Fatal(err)
	}
	if text := out.String(); strings.Count(text, refusal) != 1 || strings.ContainsAny(text, `\*#`) || !strings.Contains(text, "OperationNotAllowed: the same as in events") {
		t.Error(text)
	}
}

func TestOneCommandShowsTheHealthOfTheFleet(t *testing.T) {
	within(t, mixedFleet(), func(t *testing.T, sh *shell) {
		sh.run("clusters --health -o json").exits(0).json("#.[name,health,readyNodes,pendingPods]", `[["calm","healthy",5,0],["dusty","degraded",5,0],["full","failing",5,1]]`)
		sh.run("pools --health --mode user -o json").exits(0).json("#.[health,readyNodes,pendingPods]", `[["healthy",2,0],["degraded",2,0],["failing",2,1]]`)
		sh.run("clusters -o json").json("#.health", "[]")
		sh.Inject(sim.Fault{API: sim.Kube, Drop: true})
		sh.run("clusters --health").exits(0).prints("unknown  unknown  unknown  Kubernetes unreachable").complains("rg/calm are unknown")
	})
}

func TestPoolsCanBeSummedByTeam(t *testing.T) {
	within(t, mixedFleet(), func(t *testing.T, sh *shell) {
		sh.run("pools --mode user -o json").json("0.[location,tags.team,vcpus,memoryGiB,totalVcpus,totalMemoryGiB]", `["westeurope","web",4,16,8,32]`)
	})
}

func TestPoolsAreListedWithoutTheSizeCatalogue(t *testing.T) {
	on(t, shop(), func(t *testing.T, sh *shell) {
		sh.Inject(sim.Fault{Path: "/skus", Status: http.StatusForbidden})
		sh.run("pools -o json").exits(0).json("0.[vcpus,totalVcpus]", "[null,null]").complains("vCPUs and memory")
	})
}

func TestATypoInAFilterIsRefused(t *testing.T) {
	on(t, shop(estate.Pool("odd", "D4s_v5", 1, estate.InState("Pondering"))), func(t *testing.T, sh *shell) {
		for flags, advice := range map[string]string{
			"--state faild": "Did you mean failed? Choose from succeeded", "--os widnows": "Did you mean Windows?", "--version <1.33": "1.31,1.32",
			"--filter sise:Dv3": "Did you mean size?", "--filter state:faild": "failed", "--filter mode=user": "KEY:VALUE", "--size large": "Dsv5",
			"--version latest": "1.33.5", "--version 1.333": "1.33.5", "--size Dv33": "Dv3", "--state failed,bussy": "busy",
		} {
			sh.run("pools " + flags).exits(2).complains(advice)
		}
		for _, flags := range []string{
			"--state fail", "--state stopped", "--os AzureLinux", "--version v1.20", "--size Ev3", "--size Standard_NC24ads_A100_v4", "--size NCasT4_v3",
			"--size A100", "--size v3", "--size DS2_v2", "--size E8-4s_v5", "--filter nothing",
			"--size Standard_DS11-1_v2", "--size DC4as_cc_v5", "--size NV6ads_V710_v5", "--state UpgradingNodeImageVersion", "--os Mariner",
		} {
			sh.run("pools "+flags+" -o json").exits(0).json("@this", "[]")
		}
		sh.run("pools --state pondering -o json").json("#.name", `["odd"]`)
	})
}

func TestTheReadyNodesOfOneClusterAreWorthAWait(t *testing.T) {
	on(t, shop(), func(t *testing.T, sh *shell) {
		sh.Main().Kube().SlowLists("pods", 8*time.Second)
		sh.run("pools shop --ready -o json").exits(0).json("#.readyNodes", "[3,3,2]")
	})
}

func TestAVersionThatIsOutOfSupportNeedsAttention(t *testing.T) {
	old := estate.Of("")
	old.Version = "1.29.15"
	on(t, old, func(t *testing.T, sh *shell) {
		sh.run("clusters -o json").json("0.attention", `["1.29 is out of support"]`)
	})
}
