package cli

import (
	"path/filepath"
	"testing"

	"github.com/tidwall/gjson"

	"akspool/sim"
	"akspool/sim/arm"
	"akspool/sim/estate"
	"akspool/sim/kubeapi/manifest"
)

func TestFlagsThatAzSpellsInItsOwnWay(t *testing.T) {
	on(t, shop(estate.Pool("fips", "D4s_v5", 1, estate.Props{"enableFIPS": true})), func(t *testing.T, sh *shell) {
		sh.write("dns.json", "\ufeff{\r\n  \"mode\": \"Required\"\r\n}\r\n")
		sh.write("motd", "Keep out\r\n")
		sh.write("empty", "")
		sh.run("update shop fips --yes --disable-fips-image --localdns-config", filepath.Join(sh.home, "dns.json")).exits(0)
		sh.run("upgrade shop apps --yes --node-image-only --drain-timeout 45").exits(0)
		sh.run("add shop greeted --yes --node-count 1 --message-of-the-day", filepath.Join(sh.home, "motd")).exits(0).prints("Keep out")
		for pool, property := range map[string][2]string{
			"fips": {"[enableFIPS,localDNSProfile.mode]", `[false,"Required"]`}, "apps": {"upgradeSettings.drainTimeoutInMinutes", "45"}, "greeted": {"messageOfTheDay", "S2VlcCBvdXQK"},
		} {
			if got := sh.Main().Pool(pool).Get(property[0]).String(); got != property[1] {
				t.Errorf("%s of %s is %s", property[0], pool, got)
			}
		}
		for line, message := range map[string]string{
			"--enable-vtpm --disable-vtpm": "one value", "--remove-labels a=b": `give "a" alone`, "--add-labels a=b --remove-labels a": "both added and removed",
			"--add-tags a=1 --add-tags A=2": "the same key", "--add-labels=": "empty", "--localdns-config " + filepath.Join(sh.home, "empty"): "is empty",
		} {
			sh.run("update shop apps --yes " + line).exits(2).complains(message)
		}
	})
}

func TestWaitingForAChangeThatWasLeftToAzure(t *testing.T) {
	failing := sim.Settings{Settings: arm.Settings{Failures: []arm.Failure{{Pool: "bad"}}}}
	within(t, estate.Scenario(failing, shop()), func(_ *testing.T, sh *shell) {
		sh.run("scale shop apps --node-count 5 --yes --no-wait").exits(0)
		sh.run("wait shop apps --timeout 10s").exits(1).complains("is Scaling")
		sh.run("wait shop apps").exits(0).prints("Succeeded")
		sh.run("wait shop aps").exits(2).complains("Did you mean apps?")
		sh.run("add shop bad --yes --no-wait").exits(0)
		sh.run("wait shop bad --exists").exits(0).prints("Creating")
		sh.run("wait shop bad --created").exits(1).complains("is Failed")
		sh.run("delete shop auto --yes --no-wait").exits(0)
		sh.run("wait shop auto --deleted").exits(0).complains("does not exist")
	})
}

func TestListingUpgradesAndWhatTheNodesStillRun(t *testing.T) {
	pinned := manifest.Deployment("web", 3) + manifest.MaxUnavailable("web", 0)
	on(t, shopOf(pinned, estate.Pool("apps", "D4s_v5", 3, estate.Props{"orchestratorVersion": "1.32.7"})), func(t *testing.T, sh *shell) {
		sh.run("upgrades shop apps").exits(0).prints("current  1.32.7", "upgrade  1.33.5")
		sh.run("upgrade shop apps -k 1.33.5 --accept budget --yes").exits(1)
		sh.run("pools shop").exits(0).prints("1.32.7->1.33.5")
		if got := gjson.Get(sh.run("upgrades shop apps -o json").out, "recentlyUsedVersions.0.orchestratorVersion").Str; got != "1.32.7" {
			t.Errorf("the earlier version is %q", got)
		}
	})
}
