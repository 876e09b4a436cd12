package cli

import (
	"strings"
	"testing"
	"time"

	"akspool/sim"
	"akspool/sim/arm"
	"akspool/sim/estate"
)

func TestAReviewerCanApproveARotationFromItsText(t *testing.T) {
	on(t, shop(), func(_ *testing.T, sh *shell) {
		sh.run("rotate shop apps --max-pods 50 --dry-run").exits(0).
			prints("planned       "+time.Now().UTC().Format(time.DateOnly), " UTC by ", "default/web", "minAvailable 3 (web)", "at the peak", "stay free")
	})
}

func TestAChangeWithNothingToDoEndsAsUnchanged(t *testing.T) {
	on(t, shop(), func(_ *testing.T, sh *shell) {
		for _, change := range []string{"scale shop apps -c 3", "start shop apps", "update shop apps --remove-tags absent", "reconcile shop apps"} {
			sh.run(change+" --yes -o json").exits(0).events("#.event", `["plan","done"]`, "1.unchanged", "true", "1.impact", "[]")
		}
		sh.AssertNoWrites()
		sh.run("scale shop apps -c 4 --yes -o json").exits(0).lacks("unchanged")
	})
}

func TestAnErrorThatPreventsManyChecksIsPrintedOnce(t *testing.T) {
	within(t, estate.Scenario(sim.Settings{Settings: arm.Settings{Unreachable: []string{"shop"}}}, shop()), func(t *testing.T, sh *shell) {
		for _, change := range []string{"rotate shop apps --max-pods 50", "scale shop apps -c 1", "upgrade shop apps --node-image-only"} {
			r := sh.run(change+" --dry-run").prints("budget, bare-pod", "not known, because Kubernetes was not read")
			if n := strings.Count(r.out+r.err, "cannot reach the Kubernetes API"); n != 1 {
				t.Errorf("the error shows %d times: %s", n, r)
			}
		}
		sh.run("rotate shop apps --max-pods 50 --dry-run -o json").exits(3).json("impactUnknown", "true").complains("cannot reach the Kubernetes API")
	})
}

func TestRemovingALabelAsKubectlDoesNamesTheFlag(t *testing.T) {
	on(t, shop(), func(_ *testing.T, sh *shell) {
		sh.run("update shop apps --labels team-").exits(2).complains("--remove-labels team.")
		sh.run("update shop apps --node-taints a=b:NoSchedule,gpu-").exits(2).complains("--remove-node-taints gpu.")
	})
}
