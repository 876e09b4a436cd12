package cli

import (
	"net/http"
	"regexp"
	"strings"
	"testing"
	"unicode"

	"github.com/tidwall/gjson"

	"akspool/ops/doctor"
	"akspool/sim"
	"akspool/sim/arm"
	"akspool/sim/estate"
)

func TestListsAsJSON(t *testing.T) {
	on(t, shop(estate.Pool("old", "D4s_v3", 1)), func(t *testing.T, sh *shell) {
		const promised = "[cluster,name,vmSize,count,enableAutoScaling,minCount,maxCount,mode,provisioningState]"
		for _, line := range []string{"pools", "pools SHOP", "pools rg-shop/shop", "pools " + strings.ToUpper(shop().ID())} {
			sh.run(line+" -o json").exits(0).json(
				`#(name=="apps").`+promised, `["shop","apps","Standard_D4s_v5",3,false,null,null,"User","Succeeded"]`,
				`#(name=="auto").`+promised, `["shop","auto","Standard_D4s_v5",2,true,2,10,"User","Succeeded"]`)
		}
		sh.run("pools --size Dv3 -o json").json("#.name", `["old"]`)
		sh.run("pools --mode user --filter au -o json").json("#.name", `["auto"]`)
		sh.run("pools --mode usr").exits(2).complains("Did you mean User?")
		sh.run("pools --os windows -o json").exits(0).json("@this", "[]")
		sh.run("clusters -o json").exits(0).json("#.[name,resourceGroup,pools,nodes]", `[["shop","rg-shop",4,9]]`)
		sh.run("nodes shop APPS -o json").exits(0).json("#.ready", "[true,true,true]")
		sh.run("why shop -o json").exits(0).json("@this", "[]")
		sh.run("doctor shop -o json").exits(0).json(`#(status!="ok")#`, "[]")
		sh.run("config --read-only -o json").exits(0).json(`#(key=="readOnly")`, `{"key":"readOnly","value":"true","source":"--read-only"}`)
		sh.run("version -o json").exits(0).json("version", `"1.2.3"`)
		sh.AssertNoWrites()
	})
}

func TestPipedOutputIsPlainAndTellsStatesByWord(t *testing.T) {
	const hostile = "\x1b[2J\x1b]0;title\a\u009b31m\u202e"
	failed := estate.Pool("broken", "D4s_v5", 1, estate.FailedWith("AllocationFailed", "no room"+hostile), estate.Props{"tags": estate.Props{"note": hostile}})
	settings := sim.Settings{Settings: arm.Settings{Subscriptions: []arm.Subscription{{ID: estate.Subscription, Name: "店舗" + hostile}}}}
	within(t, estate.Scenario(settings, shop(failed, estate.Pool("busy", "D4s_v5", 1, estate.InState("Scaling")))), func(t *testing.T, sh *shell) {
		table := sh.run("pools shop").exits(0)
		for _, row := range []string{"apps .* Succeeded", "busy .* Scaling", "broken .* Failed"} {
			if !regexp.MustCompile("(?m)^" + row + "$").MatchString(table.out) {
				t.Errorf("no row %q: %s", row, table)
			}
		}
		for _, line := range []string{
			"clusters", "pools shop", "why shop", "doctor", "update shop broken --tags a=b --dry-run",
			"rotate shop broken --max-pods 50 --export az", "rotate shop broken --new-name mended --export terraform", "pools " + hostile,
		} {
			for _, format := range []string{"table", "json"} {
				r := sh.run(line, "-o", format)
				if strings.ContainsFunc(r.out+r.err, func(c rune) bool { return c != '\n' && unicode.In(c, unicode.Cc, unicode.Bidi_Control) }) {
					t.Errorf("a control character is printed: %q", r)
				}
			}
		}
		if got := gjson.Get(sh.run("pools shop -o json").out, `#(name=="broken").properties.tags.note`).Str; got != hostile {
			t.Errorf("JSON gives the tag as %q", got)
		}
	})
}

func TestPoolsCountsTheReadyNodesOrSaysUnknown(t *testing.T) {
	unjoined := sim.Settings{Settings: arm.Settings{Unjoined: []arm.Unjoined{{Pool: "apps", Machines: 2}}}}
	within(t, estate.Scenario(unjoined, shop()), func(t *testing.T, sh *shell) {
		sh.run("pools shop --ready").exits(0).prints("1/3")
		sh.run("pools shop --ready -o json").json("#.readyNodes", "[3,1,2]")
		sh.run("pools --ready").exits(0).prints("1/3")
		sh.Inject(sim.Fault{API: sim.Kube, Status: http.StatusForbidden})
		sh.run("pools shop --ready").exits(0).prints("unknown").complains("are unknown")
		sh.run("pools shop --ready -o json").json("#.readyNodes", "[]")
	})
}

func TestWideCharactersKeepColumnsStraight(t *testing.T) {
	var out strings.Builder
	p := newPrinter(&out, nil)
	columns := []column[[2]string]{{"NAME", func(r [2]string) string { return r[0] }}, {"N", func(r [2]string) string { return r[1] }}}
	table(p, "", columns, [][2]string{{"店舗本番", "1"}, {"", "2"}})
	if err := p.flush(); err != nil || out.String() != "NAME      N\n店舗本番  1\n-         2\n" {
		t.Errorf("%v:\n%s", err, &out)
	}
}

func twoSubscriptions(other arm.Subscription) *sim.Scenario {
	twin := shop().Named("rg-test", "shop")
	other.ID, other.Name, twin.Subscription = otherSubscription, "Testing", otherSubscription
	return estate.Scenario(sim.Settings{Settings: arm.Settings{Subscriptions: []arm.Subscription{other}}}, shop(), twin)
}

const otherSubscription = "22222222-2222-4333-8444-555555555555"

func TestAnAmbiguousNameListsTheCandidates(t *testing.T) {
	within(t, twoSubscriptions(arm.Subscription{}), func(t *testing.T, sh *shell) {
		sh.run("rotate shop apps --max-pods 50 --yes").exits(2).complains("rg-shop/shop", "rg-test/shop")
		sh.run("rotate shop apps --max-pods 50 --dry-run --subscription", otherSubscription).exits(0).prints("Testing", "rg-test")
		sh.run("__complete scale", "").prints("rg-shop/shop\n", "rg-test/shop\n")
		sh.AssertNoWrites()
	})
}

func TestAListSaysWhatItLeavesOut(t *testing.T) {
	within(t, twoSubscriptions(arm.Subscription{Forbidden: true}), func(t *testing.T, sh *shell) {
		sh.Inject(sim.Fault{Path: "ResourceGraph", Status: http.StatusForbidden})
		sh.run("clusters -o json").exits(0).json("#", "1").complains("Testing was skipped")
		sh.Inject(sim.Fault{Path: estate.Subscription, Status: http.StatusInternalServerError})
		sh.run("clusters -o json").exits(1).json("#", "0").complains("is missing 2 subscriptions")
	})
}

func TestWhatCannotBeReadGoesToStandardError(t *testing.T) {
	on(t, shop(), func(t *testing.T, sh *shell) {
		sh.Inject(sim.Fault{API: sim.Kube, Status: http.StatusForbidden})
		sh.run("why shop -o json").exits(0).json("#.[cause,source]", `[["unknown","Kubernetes"]]`).complains("could not read")
		sh.run("doctor shop").exits(0).prints(string(doctor.Limited), "Effect:")
		sh.run("nodes shop").exits(1)
		sh.Inject(sim.Fault{API: sim.Login, Status: http.StatusBadRequest})
		sh.run("doctor").exits(1).prints("az login")
	})
}

func TestCompletionOffersWhatTheClusterHas(t *testing.T) {
	on(t, shop(), func(t *testing.T, sh *shell) {
		sh.run("__complete pools s").prints("shop\n:4")
		sh.run("__complete scale shop a").prints("apps\nauto\n:4")
		sh.run("__complete add shop new --like s").prints("system\n:4")
		sh.run("__complete drain shop aks-auto").prints("aks-auto-", "vmss000001\n:4")
		sh.run("__complete add shop new --priority", "").prints("Regular\nSpot\n")
		sh.run("__complete delete shop apps --accept", "").prints("\nbare-pod=\n", "\nlocal-data=\n", ":6")
		if r := sh.run("__complete scale absent", ""); r.out != ":4\n" {
			t.Errorf("an unknown cluster completes: %s", r)
		}
	})
}
