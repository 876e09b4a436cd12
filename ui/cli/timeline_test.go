package cli

import (
	"net/http"
	"strconv"
	"testing"
	"time"

	"akspool/sim"
	"akspool/sim/arm"
	"akspool/sim/estate"
	"akspool/sim/kubeapi/manifest"
	"akspool/sim/login"
)

func TestATimelineSaysWhoChangedAPoolOncePerOperation(t *testing.T) {
	settings := arm.Settings{PageSize: 2, Activity: []arm.Activity{{Caller: "terraform", Ago: 3 * time.Hour}, {Pool: "apps", Caller: "oncall@example.com", Ago: 72 * time.Hour}}}
	within(t, estate.Scenario(sim.Settings{Settings: settings}, shop(estate.Pool("apps2", "D4s_v5", 1))), func(_ *testing.T, sh *shell) {
		sh.Main().Change("apps", estate.Props{"count": 4})
		sh.Main().Change("apps2", estate.Props{"count": 2})
		time.Sleep(10 * time.Minute)
		sh.run("scale shop apps --node-count 5 --yes").exits(0)
		time.Sleep(time.Second)
		sh.Main().Change("apps", estate.Props{"count": 6})

		const azure = `entries.#(source=="azure")#.`
		sh.run("timeline shop apps -o json").exits(0).json("unread", "[]",
			azure+"who", `["colleague@example.com","`+login.ClientID+`","colleague@example.com","terraform"]`,
			azure+"result", `["no end recorded","succeeded","succeeded","succeeded"]`,
			"entries.@reverse.0.what", `"Create or update cluster shop"`, `entries.#(source=="akspool")#.what`, `["Scale apps"]`)
		sh.run("timeline shop apps --since 7d").exits(0).prints("oncall@example.com", "4 → 5").complains("From 1999-12-25")
		sh.run("timeline shop apps --since 89d -o json").json("unread", "[]")
		sh.run("timeline shop apps --since 91d").exits(2).complains("from 1m to 89d")
		sh.run("timeline shop aps").exits(2).complains("Did you mean apps?")

		if err := sh.Main().Delete("apps2"); err != nil {
			t.Fatal(err)
		}
		time.Sleep(10 * time.Minute)
		sh.run("timeline shop apps2 -o json").exits(0).json("entries.0.what", `"Delete pool apps2"`, "entries.0.who", strconv.Quote(arm.Colleague))
	})
}

func TestATimelineHasTheAutoscalersWorkAndNamesWhatItCouldNotRead(t *testing.T) {
	cluster := estate.Of(manifest.Deployment("sale", 6, manifest.Requests("3", "1Gi")), estate.Pool("apps", "D4s_v5", 2, estate.Autoscaled(2, 4))).Named("rg-shop", "shop")
	on(t, cluster, func(_ *testing.T, sh *shell) {
		time.Sleep(5 * time.Minute)
		sh.run("timeline shop apps -o json").json(`entries.#(operation=="TriggeredScaleUp")#|#`, "1",
			`entries.#(source=="azure").who`, strconv.Quote(arm.ClusterIdentity)).prints("Create or update scale set aks-apps-", "size set to 4")
		sh.run("timeline shop system -o json").json("entries", "[]")

		sh.Inject(sim.Fault{API: sim.ARM, Path: "eventtypes", Status: http.StatusForbidden})
		sh.run("timeline shop apps -o json").exits(0).json("unread.#", "2", "unread.0.source", `"the activity log of rg-shop"`).
			prints("size set to 4").complains("the activity log of rg-shop could not be read")
	})
}
