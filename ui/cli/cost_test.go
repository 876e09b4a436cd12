package cli

import (
	"net/http"
	"testing"
	"time"

	"akspool/sim"
	"akspool/sim/arm"
	"akspool/sim/estate"
)

// In the simulator D4s_v5 costs $0.23 an hour, which is $167.90 a month, and its disk $21.53.

func TestCostListsTheDearestPoolFirst(t *testing.T) {
	on(t, shop(estate.Pool("large", "D4s_v5", 6), estate.Pool("off", "D4s_v5", 0, estate.Stopped)), func(_ *testing.T, sh *shell) {
		const auto = `#(pool=="auto").`
		sh.run("cost -o json").exits(0).json("#", "5", "0.pool", `"large"`, "0.cluster", `"shop"`, "0.currency", `"USD"`, "0.illustrative", "true",
			auto+"monthly", "335.8", auto+"minMonthly", "335.8", auto+"maxMonthly", "1679", auto+"diskMonthly", "43.06", "4.monthly", "0")
		sh.run("cost shop").exits(0).prints("1,136.58", "stopped", "TOTAL", "2,652.02", "illustrative list prices, in USD").lacks("CLUSTER", "≥")
		sh.run("cost -o json --filter large").json("#", "1")
		sh.run("cost --filter size:Nope").exits(2).complains("Nope")
		sh.run("cost --filter nothing").exits(0).complains("No pools.").lacks("TOTAL")
		sh.run("__complete cost sh").prints("shop")

		sh.configure("version: 1\ncurrency: JPY\ndiscount: 10%\n")
		sh.run("cost -o json").json(auto+"currency", `"JPY"`, auto+"monthly", "45333", auto+"discount", "0.1")
		sh.run("cost").prints("45,333.00", "less 10%, in JPY")
	})
}

func TestWithoutPricesCostIsNullAndSaysWhy(t *testing.T) {
	on(t, shop(), func(_ *testing.T, sh *shell) {
		sh.Inject(sim.Fault{API: sim.Prices, Status: http.StatusForbidden})
		sh.run("cost -o json").exits(0).complains("the prices in westeurope are unknown", "403").
			json("0.currency", `"USD"`, "0.monthly", "null", "0.minMonthly", "null", "0.maxMonthly", "null", "0.diskMonthly", "null")
		sh.run("cost").exits(0).prints("unknown", "missing a price for 3 pools").lacks("0.00")
		sh.run("clusters --cost -o json").exits(0).json("0.cost.monthly", "null")
		sh.run("sizes shop --cost -o json").exits(0).complains("403").json("0.hourly", "null")
	})
}

func TestAPlanWhosePricesAreLateSaysHowToGetThem(t *testing.T) {
	on(t, shop(), func(_ *testing.T, sh *shell) {
		const scale, rotate = "scale shop apps --node-count 4 --dry-run", "rotate shop apps --node-vm-size Standard_D8s_v5 --dry-run"
		slow := sim.Fault{API: sim.Prices, Delay: 2 * time.Second}
		lift := sh.Inject(slow)
		sh.run(scale).exits(0).prints("The cost is unknown: the prices did not arrive", "`akspool cost` waits for them")
		lift()
		sh.run(scale).prints("$503.70 -> $671.60").lacks("akspool cost")
		sh.Inject(slow) // only the old size is cached
		sh.run(rotate).exits(0).prints("$503.70 -> unknown", "the prices did not arrive", "`akspool cost` waits for them")
		sh.run("cost").exits(0)
		sh.run(rotate).prints("$503.70 -> $1,007.40")
	})
}

func TestAPoolWithoutAPriceLeavesNoFalselyLowTotal(t *testing.T) {
	on(t, shop(estate.Pool("burst", "B4ms", 2, estate.Spot)), func(_ *testing.T, sh *shell) {
		sh.run("cost -o json").exits(0).complains("shop/burst", "no Linux Spot price for Standard_B4ms").
			json("0.monthly", "503.7", "3.pool", `"burst"`, "3.monthly", "null")
		sh.run("cost").prints("≥1,343.20", "missing a price for 1 pool")
		sh.run("clusters --cost --health").exits(0).prints("MONTHLY", "≥1,558.50", "HEALTH")
		sh.run("clusters --cost -o json").json("0.cost.monthly", "null", "0.cost.diskMonthly", "215.3")
	})
}

func TestCostSkipsASubscriptionAsPoolsDoes(t *testing.T) {
	const other = "22222222-2222-4333-8444-555555555555"
	settings := arm.Settings{Subscriptions: []arm.Subscription{{ID: other, Name: "Pilot"}}}
	within(t, estate.Scenario(sim.Settings{Settings: settings}, shop()), func(_ *testing.T, sh *shell) {
		lift := sh.Inject(sim.Fault{Path: other, Status: http.StatusForbidden})
		sh.run("cost").exits(0).complains("Pilot was skipped").prints("≥1,515.44", "missing the subscriptions that could not be listed")
		sh.run("cost shop").prints("1,515.44").lacks("≥", "missing")
		lift()
		sh.Inject(sim.Fault{Path: other, Status: http.StatusBadRequest})
		sh.run("cost -o json").exits(1).json("#", "3")
	})
}

func TestTheTotalOfAClusterWithAutoProvisioningIsALowerBound(t *testing.T) {
	on(t, shop().With(estate.Props{"nodeProvisioningProfile": estate.Props{"mode": "Auto"}}), func(_ *testing.T, sh *shell) {
		sh.run("cost").exits(0).prints("≥1,515.44", "missing the nodes outside the pools of 1 cluster")
		sh.run("clusters --cost").prints("≥1,515.44")
	})
}

func TestListsReadPricesOnlyIfAsked(t *testing.T) {
	on(t, shop(), func(t *testing.T, sh *shell) {
		for _, line := range []string{"pools", "pools -o json", "clusters", "clusters -o json", "sizes shop"} {
			sh.run(line).exits(0).lacks("MONTHLY", "HOURLY", "cost")
		}
		if calls := sh.Calls(http.MethodGet, "/retail/prices"); len(calls) > 0 {
			t.Errorf("prices were read: %v", calls)
		}
		sh.run("pools --cost").prints("MONTHLY", "568.29")
		sh.run("pools shop --cost -o json").json(`#(name=="auto").cost.maxMonthly`, "1679")
		sh.run("clusters --cost -o json").json("0.cost.monthly", "1343.2", "0.cost.currency", `"USD"`)
	})
}

func TestSizesHaveTheRateOfThePoolAndWaitForItOnlyIfAsked(t *testing.T) {
	cluster := shop(estate.Pool("spot", "D4s_v5", 1, estate.Spot), estate.Pool("win", "D4s_v5", 1, estate.Windows)).With(estate.TakesWindows)
	on(t, cluster, func(t *testing.T, sh *shell) {
		lift, began := sh.Inject(sim.Fault{API: sim.Prices, Delay: 5 * time.Second}), time.Now()
		if r := sh.run("sizes shop -o json").exits(0).json("0.hourly", "null"); time.Since(began) > time.Second || r.err != "" {
			t.Errorf("after %s: %v", time.Since(began), r)
		}
		sh.run("sizes shop --cost").prints("HOURLY", "0.230")
		lift()
		sh.configure("version: 1\ncurrency: JPY\n") // which is not cached
		lift = sh.Inject(sim.Fault{API: sim.Prices, Delay: 600 * time.Millisecond})
		sh.run("sizes shop -o json").json(`#(name=="Standard_D8s_v5").hourly`, "69", "0.currency", `"JPY"`)
		lift()
		sh.configure("version: 1\n")
		const hourly = `#(name=="Standard_D4s_v5").hourly`
		sh.run("sizes shop -o json").json(hourly, "0.23")
		sh.run("sizes shop --like win -o json").json(hourly, "0.414")
		sh.run("sizes shop --like spot -o json").json(hourly, "0.04255")
	})
}
