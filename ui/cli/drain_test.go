package cli

import (
	"strings"
	"testing"
	"time"

	"akspool/sim/kubeapi/manifest"
)

func TestTheCommandThatARefusalPrintsGoesThrough(t *testing.T) {
	cluster := shop()
	for _, name := range []string{"carts", "uploads"} {
		cluster.Objects += manifest.Deployment(name, 1, manifest.EmptyDir(), manifest.Selects("kubernetes.azure.com/mode", "user"))
	}
	on(t, cluster, func(t *testing.T, sh *shell) {
		const rotate = "rotate shop apps --max-pods 50 --accept local-data=Default/Carts"
		refused := sh.run(rotate+" --dry-run -o json").exits(3).
			json("findings.0.accept", `["local-data=default/uploads"]`, "impact.#.effect", `["data-lost","data-lost","reduced"]`)
		sh.AssertNoWrites()
		_, command, _ := strings.Cut(refused.err, "\n  akspool ")
		sh.run(command+" --yes -o json").exits(0).
			events("@reverse.0.event", `"done"`, "@reverse.0.impact.#.[workload,effect,worse]", `[["default/carts","data-lost"],["default/uploads","data-lost"],["default/web","reduced"]]`)
	})
}

func TestAHoldPausesBeforeTheDeletion(t *testing.T) {
	on(t, shop(), func(t *testing.T, sh *shell) {
		const rotate = "rotate shop apps --max-pods 50 --new-name next --hold-before-delete --batch auto"
		sh.run(rotate+" --dry-run -o json").exits(0).json(`steps.#(kind=="hold")#|#`, "1")
		sh.run(rotate+" --yes").exits(4).prints("What happened", "default/web").complains("akspool rotation resume rg-shop/shop apps")
		sh.hasCount("apps", 3)
		sh.run("rotation resume shop apps --batch 50% --yes").exits(0).prints("Done: ")
		sh.hasCount("apps", 0)
		sh.AssertNoHarm()
	})
}

func TestARefusalNamesTheObjectsOfABareConsent(t *testing.T) {
	cluster, user := shop(), manifest.Selects("kubernetes.azure.com/mode", "user")
	cluster.Objects += manifest.Deployment("carts", 1, manifest.EmptyDir(), user) + manifest.Pod("stray", user)
	on(t, cluster, func(t *testing.T, sh *shell) {
		sh.run("rotate shop apps --max-pods 50 --yes --accept local-data,dead-node").exits(3).
			complains("--max-pods 50 --accept bare-pod=default/stray --accept local-data=default/carts\n")
		sh.AssertNoWrites()
	})
}

func TestAWorkloadThatTurnsUpLaterPausesTheRunAndIsNamedInTheCommandThatResumes(t *testing.T) {
	on(t, shop(), func(t *testing.T, sh *shell) {
		time.AfterFunc(time.Minute, func() {
			sh.Main().Apply(manifest.Deployment("ledger", 1, manifest.EmptyDir(), manifest.Selects("kubernetes.azure.com/mode", "user")))
		})
		const resume = "rotation resume rg-shop/shop apps --accept local-data=default/ledger"
		sh.run("rotate shop apps --max-pods 50 --yes").exits(4).complains("  akspool " + resume + "\n")
		sh.AssertNoHarm()
		sh.run(resume+" --yes -o json").exits(0).events("@reverse.0.impact.0.[workload,effect]", `["default/ledger","data-lost"]`)
	})
}

func TestTheLastEventLeadsWithWhatWasWorseThanPlanned(t *testing.T) {
	on(t, shop(), func(t *testing.T, sh *shell) {
		time.AfterFunc(time.Minute, func() {
			sh.Main().Apply(manifest.Deployment("late", 1, manifest.Selects("kubernetes.azure.com/mode", "user")))
		})
		sh.run("rotate shop apps --max-pods 50 --yes -o json").exits(0).prints(`"message":"worse than planned: default/late was down;`).
			events("@reverse.0.impact.#.[workload,worse]", `[["default/late","was down"],["default/web"]]`)
	})
}
