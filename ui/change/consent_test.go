package change_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"akspool/sim/estate"
	"akspool/sim/kubeapi/manifest"
	"akspool/sim/simtest"
	"akspool/ui/uitest"
)

var losses = manifest.Pod("debug") + manifest.Deployment("carts", 1, manifest.EmptyDir()) + manifest.Deployment("uploads", 1, manifest.EmptyDir())

func TestEachLossNeedsItsOwnConsent(t *testing.T) {
	story{objects: losses}.tell(t, func(t *testing.T, op *uitest.Operator, world *simtest.World) {
		op.Press("r", "ctrl+s").Sees("3 blockers", "3 consents missing").Press("enter").Sees("3 blockers")
		op.Press("y").Sees("The plan is blocked").Press("tab").Golden("plan-blocked").FitsAnySize()
		op.Resize(160, 50).Press("enter", "tab", "enter").Sees("1 consent missing", "[x] Accept bare-pod for default/debug",
			"[x] Accept local-data for default/carts", "[ ] Accept local-data for default/uploads")
		op.Press("tab", "enter").Sees(ready, "2 lose data")
		op.Click("for default/carts").Click("for default/carts").Sees("1 consent missing", "[ ] Accept local-data for default/carts")
		world.AssertNoWrites()
		op.Press("enter").Sees(ready).Press("y").Type("apps").Press("enter").Sees(done).SeesRow("default/carts", "lost data")
	})
}

func TestAcceptingAllThatIsListedNamesEachObject(t *testing.T) {
	story{objects: losses}.tell(t, func(t *testing.T, op *uitest.Operator, _ *simtest.World) {
		op.Press("r", "ctrl+s").Sees("3 consents missing").Press("A").Sees(ready).Press("y").Type("apps").Press("enter").Sees(done)
		op.Press("H").SeesRow("Rotate apps", done).Press("y")
		if want := " --accept bare-pod=default/debug --accept local-data=default/carts --accept local-data=default/uploads"; !strings.HasSuffix(op.Clipboard, want) {
			t.Errorf("the command is %q", op.Clipboard)
		}
	})
}

func TestThePlanSumsMildEffectsUpAndListsThemOnRequest(t *testing.T) {
	objects := manifest.Deployment("single", 1)
	for i := range 20 {
		objects += manifest.Deployment(fmt.Sprintf("api%02d", i), 2, manifest.Requests("10m", "10Mi"))
	}
	story{objects: objects}.tell(t, func(_ *testing.T, op *uitest.Operator, _ *simtest.World) {
		op.Press("r", "ctrl+s").Sees(ready, "1 goes down").Resize(160, 50).SeesRow("default/single", "goes down").
			Sees("api12", "more: ").Lacks("api19").Resize(160, 70).Sees("api19").Lacks("more: ")
		op.Press("i").Sees("22 workloads").FitsAnySize().Press("/").Type("api19").Sees("1 of 22").SeesRow("default/api19", "has fewer pods")
	})
}

func TestOneKeyTakesTheOfferOfAFasterBatch(t *testing.T) {
	story{pool: estate.Pool("apps", "D2s_v5", 20)}.tell(t, func(t *testing.T, op *uitest.Operator, world *simtest.World) {
		op.Press("r", "ctrl+s").Sees(ready).SeesRow("w ", `"Batch: auto"`, "instead of").Golden("plan-offer")
		slow := regexp.MustCompile(`instead of (\w+)`).FindStringSubmatch(op.Frame())[1]
		op.SeesRow(ready, "about "+slow)
		op.Press("w").Sees(ready, "plan › alternative").Lacks("instead of", "1 node at a time").Press("y").Type("apps").Press("enter").Sees(done)
		world.AssertNoHarm()
	})
}
