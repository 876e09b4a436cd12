package cli

import (
	"net/http"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"akspool/sim"
	"akspool/sim/arm"
	"akspool/sim/estate"
	"akspool/sim/kubeapi/manifest"
	"akspool/sim/link"
)

// oversized has four nodes of eight cores, of which the pods request eight.
func oversized(settings arm.Settings, more ...estate.Props) *sim.Scenario {
	web := manifest.Deployment("shop/web", 8, manifest.Requests("1", "2Gi"), manifest.Selects("workload", "apps"))
	pools := append(more, estate.Pool("apps", "D8s_v5", 4, estate.Labelled("workload", "apps")))
	return estate.Scenario(sim.Settings{Settings: settings}, estate.Of(web, pools...).Named("rg", "shop"))
}

func TestRightsizePrintsACommandThatMakesTheSaving(t *testing.T) {
	within(t, oversized(arm.Settings{}), func(t *testing.T, sh *shell) {
		sh.run("rightsize shop apps").exits(0).prints("4 x Standard_D8s_v5", "Save $", "▆▆▆", "BOUND BY", "look inflated", "list prices", "akspool rotate rg/shop apps")
		sh.run("rightsize shop apps --allow-burstable -o json").exits(0).prints("Standard_B")
		sh.run("rightsize shop apps --min-saving 90% -o json").exits(0).json("#", "0").complains("minimum of 90%")
		r := sh.run("rightsize shop APPS -o json --read-only").exits(0).lacks("Standard_B").json("0.pool", `"apps"`, "0.vmSize", `"Standard_D4as_v5"`, "0.count", "4",
			"0.binds", `"cpu"`, "0.currency", `"USD"`, "0.usedHistory", "true", "0.recommended", "true", "1.recommended", "false")
		best := gjson.Get(r.out, "0")
		if gap := best.Get("today.monthly").Num - best.Get("monthly").Num - best.Get("saving").Num; gap*gap > 1e-6 {
			t.Error(r)
		}
		sh.AssertNoWrites()
		sh.run(strings.TrimPrefix(best.Get("command").Str, "akspool ") + " --yes").exits(0)
		sh.run("rightsize shop apps -o json").exits(0).json("#", "0").complains("apps: ")
		sh.AssertNoHarm()
	})
}

func TestRightsizeHeedsThePastPeakAndSaysWhenItHasNone(t *testing.T) {
	within(t, oversized(arm.Settings{Usage: []link.Usage{{CPU: 0.1, PeakCPU: 3.5}}}), func(t *testing.T, sh *shell) {
		sh.run("rightsize shop apps -o json").exits(0).json("#", "0").complains("peak CPU use")
		sh.Inject(sim.Fault{Path: "/metrics", Status: http.StatusForbidden})
		sh.run("rightsize shop apps -o json").exits(0).json("0.usedHistory", "false").complains("no usage history", "Monitoring Reader")
		sh.run("rightsize shop apps").exits(0).prints("no history", "Monitoring Reader")
	})
}

func TestRightsizeDoesNotPrintAnEmptyListForASearchThatItCouldNotMake(t *testing.T) {
	within(t, oversized(arm.Settings{Unreachable: []string{"shop"}}), func(t *testing.T, sh *shell) {
		sh.run("rightsize shop -o json").exits(1).lacks("[]").complains("Kubernetes")
	})
}

func TestRightsizeFailsWithoutPrices(t *testing.T) {
	within(t, oversized(arm.Settings{}), func(t *testing.T, sh *shell) {
		sh.Inject(sim.Fault{API: sim.Prices, Status: http.StatusServiceUnavailable})
		sh.run("rightsize shop -o json").exits(1).lacks("[]").complains("prices")
	})
}

func TestRightsizeOfAClusterPassesOverAPoolThatItDoesNotSearch(t *testing.T) {
	within(t, oversized(arm.Settings{}, estate.MixedPool("tools"), estate.Pool("off", "D4s_v5", 0, estate.Stopped)), func(t *testing.T, sh *shell) {
		sh.run("rightsize shop").exits(0).prints("Pool tools: 2 x Standard_D2s_v5, 1 x ", "several sizes", "is stopped", "Together, the recommended options of 2 pools").lacks("…")
		sh.run("rightsize shop tools -o json").exits(3).lacks("[]").complains("several sizes")
		sh.run("rightsize shop aps").exits(2).complains("Did you mean apps?")
		for _, share := range []string{"-1", "100", "NaN", "much", ""} {
			sh.run("rightsize shop --min-saving", share).exits(2).complains("percentage")
		}
	})
}
