package cli

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"akspool/sim"
	"akspool/sim/arm"
	"akspool/sim/estate"
)

func withQuotas(quotas []arm.Quota, clusters ...estate.Cluster) *sim.Scenario {
	return estate.Scenario(sim.Settings{Settings: arm.Settings{Quotas: quotas}}, clusters...)
}

func TestQuotaAtTheMaximumCountsEveryClusterThatSharesIt(t *testing.T) {
	mixed := estate.Props{"name": "mixed", "type": "VirtualMachines", "virtualMachinesProfile": estate.Props{"scale": estate.Props{
		"autoscale": []estate.Props{{"size": "Standard_E2s_v5", "minCount": 1, "maxCount": 4}}}}}
	neighbour := estate.Of("", estate.Pool("jobs", "D8s_v5", 1, estate.Autoscaled(1, 3)), estate.Pool("spot", "D4s_v5", 1, estate.Spot, estate.Autoscaled(1, 5)), mixed).Named("rg-ci", "ci")
	abroad := estate.Of("", estate.Pool("far", "D4s_v3", 1, estate.Autoscaled(1, 50))).Named("rg-us", "us")
	abroad.Region = "eastus"
	within(t, withQuotas([]arm.Quota{{Name: "standardDSv5Family", Limit: 80, UsedElsewhere: 5}}, shop(), neighbour, abroad), func(t *testing.T, sh *shell) {
		const family = `#(name=="standardDSv5Family").`
		sh.run("quota shop -o json").exits(0).json(family+"region", `"westeurope"`, family+"used", "57", family+"limit", "80", family+"atMaximum", "105",
			`#(name=="cores").atMaximum`, "108", `#(name=="lowPriorityCores").used`, "4", `#(name=="lowPriorityCores").atMaximum`, "20",
			`#(name=="standardESv5Family").atMaximum`, "8", `#(name=="standardDSv3Family").atMaximum`, "0")
		sh.run("quota").exits(0).prints("limits autoscaling", "eastus", "growth limited").lacks("standardFSv2Family")
		sh.run("quota --unused").prints("standardFSv2Family")

		sh.Inject(sim.Fault{Path: "/locations/eastus/usages", Status: http.StatusForbidden})
		sh.run("quota").exits(1).prints("westeurope").complains("in eastus could not be read")
		sh.run("quota us -o json").exits(1).lacks("[]")
	})
}

func TestWhatIsNotKnownOfQuotaIsNull(t *testing.T) {
	for path, line := range map[string][2]string{"/skus": {"quota shop", "atMaximum"}, "/usages": {"sizes shop --like apps", "quotaLeft"}} {
		t.Run(line[1], func(t *testing.T) {
			on(t, shop(), func(t *testing.T, sh *shell) {
				sh.Inject(sim.Fault{Path: path, Status: http.StatusForbidden})
				if r := sh.run(line[0] + " -o json").exits(0).complains("known"); gjson.Get(r.out, "0."+line[1]).Raw != "null" {
					t.Error(r)
				}
			})
		})
	}
}

func TestComparableSizesKeepWhatThePoolNeeds(t *testing.T) {
	managed := estate.Props{"osDiskType": "Managed"}
	for name, c := range map[string]struct {
		pool         estate.Props
		quotas       []arm.Quota
		first        string
		has, without string
	}{
		"ordinary": {
			pool: estate.Pool("p", "D4s_v5", 1, managed), quotas: []arm.Quota{{Name: "Standard_D4s_v5", Limit: 0}}, first: "D4as_v5", has: "E4s_v5 D8as_v5 D4s_v6",
			without: "D4s_v5 D2as_v5 D16as_v5 E8s_v5 D4ps_v5 B4s_v2 B4ms NC4as_T4_v3 D4s_v3 F8s_v2 D4d_v4",
		},
		"Arm":          {pool: estate.Pool("p", "D4ps_v5", 1, managed), first: "D4ps_v5", has: "E4ps_v5", without: "D4s_v5"},
		"GPU":          {pool: estate.Pool("p", "NC4as_T4_v3", 1, managed), first: "NC4as_T4_v3", has: "NC8as_T4_v3", without: "NC6s_v3 NC24ads_A100_v4 E4s_v5"},
		"ephemeral OS": {pool: estate.Pool("p", "D4s_v3", 1, estate.Ephemeral(100)), first: "D4ds_v5", has: "D4ads_v5", without: "D4s_v5"},
		"local disk":   {pool: estate.Pool("p", "D4ds_v5", 1, managed), first: "D4ds_v5", has: "D4ads_v5", without: "D4s_v5"},
		"kubelet disk": {pool: estate.Pool("p", "D4s_v3", 1, managed, estate.Props{"kubeletDiskType": "Temporary"}), first: "D4ds_v5", without: "D4s_v5"},
		"old series":   {pool: estate.Pool("p", "DS2_v2", 1, managed), first: "D2ds_v5", has: "D2s_v5", without: "DS2_v2 DS3_v2 D2s_v3"},
		"burstable":    {pool: estate.Pool("p", "B4s_v2", 1, managed), first: "D4s_v5", without: "B4s_v2 B8s_v2"},
		"Spot":         {pool: estate.Pool("p", "D4s_v5", 1, estate.Spot), quotas: []arm.Quota{{Limit: 0}, {Name: arm.SpotQuota, Limit: 8}}, first: "D4s_v5", without: "D8s_v5"},
	} {
		t.Run(name, func(t *testing.T) {
			within(t, withQuotas(c.quotas, shop(c.pool)), func(t *testing.T, sh *shell) {
				r := sh.run("sizes shop --like p -o json").exits(0).json("0.name", `"Standard_`+c.first+`"`)
				for size := range strings.FieldsSeq(c.has) {
					r.prints(`"Standard_` + size + `"`)
				}
				for size := range strings.FieldsSeq(c.without) {
					r.lacks(`"Standard_` + size + `"`)
				}
			})
		})
	}
}

func TestSizesAreListedWithTheirQuotaInNodes(t *testing.T) {
	settings := arm.Settings{
		Quotas:       []arm.Quota{{Name: "Standard_E8s_v5", Limit: 20}},
		Restrictions: []arm.Restriction{{Size: "Standard_D4as_v5", Zones: []string{"3"}}, {Size: "Standard_D4ds_v5"}},
	}
	within(t, estate.Scenario(sim.Settings{Settings: settings}, shop(estate.Pool("zonal", "D4s_v5", 3, estate.Zonal))), func(t *testing.T, sh *shell) {
		const e8 = `#(name=="Standard_E8s_v5").`
		sh.run("sizes shop -o json").exits(0).lacks("Standard_D4ds_v5").
			json(e8+"vcpus", "8", e8+"memoryGiB", "64", e8+"architecture", `"amd64"`, e8+"zones.#", "3", e8+"quotaLeft", "2")
		sh.run("sizes shop --like zonal").prints("32 GiB instead of 16").lacks("Standard_D4as_v5")
		sh.run("sizes shop --like zonl").exits(2).complains("Did you mean zonal?")
		sh.run("sizes shop --like", "").exits(2)
	})
}

func TestTheQuotaBlockerOffersComparableSizesWhosePlansPass(t *testing.T) {
	for _, line := range []string{
		"rotate shop apps --node-vm-size D8s_v5", "rotate shop apps --max-pods 50", "add shop more --like apps", "scale shop apps -c 6", "scale shop auto -c 6 --raise-min",
	} {
		t.Run(line, func(t *testing.T) {
			within(t, withQuotas([]arm.Quota{{Name: "Standard_D4s_v5", Limit: 32}}, shop()), func(t *testing.T, sh *shell) {
				r := sh.run(line + " --dry-run -o json").prints("Or use a comparable size that has quota: Standard_D")
				commands := gjson.Get(r.out, `findings.#(check=="quota").offers.#.command`).Array()
				if len(commands) != 3 {
					t.Fatal(r)
				}
				for _, command := range commands {
					sh.run(strings.TrimPrefix(command.Str, "akspool ") + " --dry-run").exits(0)
				}
			})
		})
	}
}

func TestNoQuotaRequestIsAdvisedForASeriesThatGetsNoMore(t *testing.T) {
	old := estate.Pool("old", "D4s_v3", 2, estate.Autoscaled(1, 2))
	within(t, withQuotas([]arm.Quota{{Limit: 0}, {Name: "Standard_D4s_v3", Limit: 8}}, shop(old)), func(t *testing.T, sh *shell) {
		const refusal = "Azure grants no more quota for the Dv3 and Dsv3 series"
		sh.run("autoscale shop old --max-count 9 --dry-run").prints(refusal).lacks("Request ")
		sh.run("add shop more --like old --dry-run").prints(refusal, "No comparable size has enough quota").lacks("Request ")
		sh.run("add shop more --like old --accept quota --yes").exits(1).complains(refusal).lacks("Ask for more")
	})
}

func TestASizeThatIsNotOfferedGetsTheNearestGeneration(t *testing.T) {
	on(t, shop(), func(t *testing.T, sh *shell) {
		for typed, meant := range map[string]string{"D4s_v7": "D4s_v6", "E8s_v9": "E8s_v5", "D8s_v2": "D8s_v4", "D8s": "D8s_v5", "D8s_v55": "D8s_v5", "D8x_v5": "D8s_v5"} {
			sh.run("rotate shop apps --dry-run --node-vm-size " + typed).prints("Did you mean Standard_" + meant + "?")
		}
	})
}

func TestEveryFlagThatTakesASizeCompletesIt(t *testing.T) {
	on(t, shop(estate.MixedPool("mixed")), func(t *testing.T, sh *shell) {
		for line, want := range map[string]string{
			"rotate shop apps --node-vm-size Standard_E96s":            "Standard_E96s_v5",
			"add shop more -s e96s":                                    "E96s_v5",
			"add shop more --vm-sizes D2s_v5=1,E96s":                   "D2s_v5=1,E96s_v5=",
			"scale shop mixed --node-vm-size E96s":                     "E96s_v5",
			"scale-profiles shop mixed --add-autoscaled-vm-sizes E96s": "E96s_v5=",
			"scale-profiles shop mixed --remove-vm-sizes D2":           "D2s_v5",
			"pools --size D4":                                          "D4s_v5",
			"sizes shop --like mi":                                     "mixed",
		} {
			r := sh.run("__complete " + line)
			if lines := strings.Split(strings.TrimSpace(r.out), "\n"); !slices.Equal(lines[:len(lines)-1], []string{want}) {
				t.Errorf("want %s from %s", want, r)
			}
		}
	})
}
