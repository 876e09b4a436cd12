package cli

import (
	"context"
	"io"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"akspool/sim"
	"akspool/sim/arm"
	"akspool/sim/estate"
	"akspool/sim/kubeapi/manifest"
)

func TestNothingIsWrittenWithoutConsent(t *testing.T) {
	on(t, shop(), func(t *testing.T, sh *shell) {
		const scale = "scale shop apps --node-count 5"
		sh.run(scale+" --dry-run --yes").exits(0).prints("rg-shop", estate.Subscription, "Node count  3 -> 5")
		sh.run(scale + " --export az --yes").exits(0).prints("az aks nodepool scale")
		sh.run(scale + " --export Terraform").exits(0).prints("node_count")
		sh.run(scale).exits(3).prints("3 -> 5").complains("no terminal", "--yes")
		sh.run(scale + " --yes --read-only").exits(3).complains("read-only")
		sh.run(scale + " --yes --confirm other").exits(3)
		for _, answer := range []string{"n\n", "\n", ""} {
			sh.keyboard = strings.NewReader(answer)
			sh.run(scale).exits(3).complains("[y/N]", "not confirmed")
		}
		sh.keyboard = strings.NewReader("y\n")
		sh.run("delete shop apps --no-drain").exits(3).complains("Type apps")
		sh.configure("clusters: {readOnly: 'RG-shop/*'}")
		sh.run(scale + " --yes").exits(3).complains("read-only")
		sh.AssertNoWrites()
	})
}

func TestAProtectedClusterNeedsItsName(t *testing.T) {
	on(t, shop(), func(t *testing.T, sh *shell) {
		sh.configure("clusters: {protected: 'sh*'}")
		sh.run("scale shop apps --node-count 4 --yes").exits(3).complains("--confirm shop")
		sh.run("scale shop apps --node-count 4 --confirm shop").exits(3)
		sh.keyboard = strings.NewReader("y\n")
		sh.run("scale shop apps --node-count 4").exits(3)
		sh.AssertNoWrites()
		sh.keyboard = strings.NewReader("shop\n")
		sh.run("scale shop apps --node-count 4").exits(0)
		sh.run("scale shop apps --node-count 5 --yes --confirm SHOP").exits(0)
		sh.hasCount("apps", 5)
	})
}

func TestScalingAnAutoscaledPoolNeedsAChoice(t *testing.T) {
	on(t, shop(), func(t *testing.T, sh *shell) {
		sh.run("scale shop auto --node-count 8 --yes").exits(3).prints("akspool scale rg-shop/shop auto --node-count 8 --raise-min")
		sh.run("scale shop auto --node-count 8 --dry-run -o json").exits(3).json("findings.0.severity", `"blocker"`, "steps", "[]")
		sh.AssertNoWrites()
		sh.run("scale shop auto --node-count 8 --raise-min --yes --subscription", estate.Subscription).exits(0).
			prints("akspool autoscale rg-shop/shop auto --min-count 2 --max-count 10 --subscription " + estate.Subscription)
		sh.hasCount("auto", 8)
	})
}

func TestOnlyAcceptOverridesABlocker(t *testing.T) {
	cluster := shop(estate.Pool("old", "D4s_v5", 1, estate.Tainted("old=yes:NoSchedule")))
	cluster.Objects += manifest.Pod("stray", manifest.OnNode("old/0"), manifest.Tolerates("old"))
	on(t, cluster, func(t *testing.T, sh *shell) {
		sh.run("delete shop old --yes").exits(3).prints("--accept bare-pod=default/stray.").complains("akspool delete rg-shop/shop old", "--accept bare-pod=default/stray\n")
		sh.run("delete shop old --yes --accept bare-pod=default/other").exits(3)
		sh.AssertNoWrites()
		sh.run("delete shop old --yes --accept Bare-Pod").exits(0).prints("accepted", "[point of no return]")
		sh.run("pools shop -o json").json("#.name|#", "3")
	})
}

func TestPlansAndEventsAsJSON(t *testing.T) {
	on(t, shop(), func(t *testing.T, sh *shell) {
		sh.run("rotate shop apps --node-vm-size standard_d8s_v5 --dry-run -o JSON").exits(0).
			json("changes", `[{"field":"vmSize","from":"Standard_D4s_v5","to":"Standard_D8s_v5"}]`, "findings.#.check", `["growth"]`, "steps.1.kind", `"create-pool"`)
		sh.run("scale shop apps --node-count 3 --dry-run -o json").exits(0).json("changes", "[]", "steps", "[]")
		sh.run("scale shop apps --node-count 3").exits(0).prints("Nothing to do")
		sh.run("scale shop apps --node-count 4 --yes -o json").exits(0).
			events("0.event", `"plan"`, "0.plan.changes.0.to", `"4"`, "1.event", `"step"`, "@reverse.0.event", `"done"`)
	})
}

func TestAFailureInAzureExitsWithOneAndOffersWaysOn(t *testing.T) {
	settings := sim.Settings{Settings: arm.Settings{Capacity: []arm.Capacity{{Size: "Standard_D4s_v5", Left: 2}}}}
	within(t, estate.Scenario(settings, shop()), func(t *testing.T, sh *shell) {
		sh.run("scale shop apps --node-count 9 --yes -o json").exits(1).complains("AllocationFailed", "akspool settle rg-shop/shop apps").
			events("@reverse.0.event", `"failed"`, "@reverse.0.offers.0.command", `"akspool settle rg-shop/shop apps"`)
		sh.run("why shop apps -o json").exits(0).json("0.[cause,evidence,fix].#", "3")
		sh.run("why shop").exits(0).prints("# Diagnosis", "## 1.", "**Fix:**")
		sh.run("reconcile shop apps --yes").exits(1)
		sh.run("settle shop apps --yes").exits(0)
		sh.hasCount("apps", 5)
	})
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

func TestAStalePlanIsShownAgain(t *testing.T) {
	on(t, shop(), func(t *testing.T, sh *shell) {
		colleague := readerFunc(func([]byte) (int, error) {
			sh.Main().Change("apps", estate.Props{"count": 6})
			time.Sleep(time.Hour)
			return 0, io.EOF
		})
		sh.keyboard = io.MultiReader(colleague, strings.NewReader("y\nn\n"))
		sh.run("scale shop apps --node-count 5").exits(3).prints("3 -> 5", "6 -> 5").complains("has changed since")
		sh.AssertNoWrites()
	})
}

func TestEveryKindOfChangeIsCarriedOut(t *testing.T) {
	on(t, shop(), func(t *testing.T, sh *shell) {
		sh.configure("presets: {Big: {node-vm-size: Standard_E8s_v5, node-count: 2, zones: 3}}")
		node := gjson.Get(sh.run("nodes shop apps -o json").out, "0.name").Str
		for _, step := range []struct{ line, pool, query, want string }{
			{"add shop big --preset big --zones 1 --zones 2 --labels a=b,c=d", "big", "[vmSize,count,availabilityZones,nodeLabels]", `["Standard_E8s_v5",2,["1","2"],{"a":"b","c":"d"}]`},
			{"autoscale shop big --min-count 2 --max-count 4", "big", "[enableAutoScaling,minCount,maxCount]", "[true,2,4]"},
			{"autoscale shop big --max-count 5", "big", "[minCount,maxCount]", "[2,5]"},
			{"clear-backoff shop big", "big", "[enableAutoScaling,minCount,maxCount]", "[true,2,5]"},
			{"autoscale shop big --off", "big", "enableAutoScaling", "false"},
			{"update shop BIG --tags owner=me", "big", "tags", `{"owner":"me"}`},
			{"stop shop big", "big", "powerState.code", `"Stopped"`},
			{"start shop big", "big", "powerState.code", `"Running"`},
			{"upgrade shop big --node-image-only", "big", "provisioningState", `"Succeeded"`},
			{"rotate shop big --max-pods 50 --new-name bigger --surge 1 --batch 1 --soak 1m", "bigger", "maxPods", "50"},
			{"delete shop bigger", "bigger", "count", ""},
			{"cordon shop " + node, "apps", "count", "3"},
			{"uncordon shop " + node, "apps", "count", "3"},
			{"drain shop " + node, "apps", "count", "3"},
			{"remove-node shop " + node, "apps", "count", "2"},
		} {
			sh.run(step.line + " --yes").exits(0)
			if got := sh.Main().Pool(step.pool).Get(step.query).Raw; got != step.want {
				t.Fatalf("after %s, %s is %s, want %s", step.line, step.query, got, step.want)
			}
		}
		sh.run("update shop apps --node-vm-size Standard_D8s_v5 --yes").exits(3).prints("akspool rotate rg-shop/shop apps --node-vm-size Standard_D8s_v5")
		sh.AssertNoHarm()
	})
}

func TestAnInterruptedRotationPausesAndRollsBack(t *testing.T) {
	on(t, shop(), func(t *testing.T, sh *shell) {
		ctx, stop := context.WithTimeout(t.Context(), 30*time.Minute)
		defer stop()
		sh.runInto(ctx, io.Discard, strings.Fields("rotate shop apps --node-vm-size Standard_D8s_v5 --soak 1h --yes")).
			exits(4).complains("akspool rotation resume rg-shop/shop apps")
		sh.run("rotation list -o json").exits(0).json("#.[cluster,pool,pools,canRollBack]", `[["shop","apps",["apps","appstmp"],true]]`)
		sh.run("__complete rotation resume shop", "").prints("apps\n:4")
		sh.run("rotation rollback shop apps --yes").exits(0)
		sh.run("rotation list shop -o json").exits(0).json("@this", "[]")
		sh.AssertNoHarm()
	})
}

func TestAnInterruptionAtTheQuestionWritesNothing(t *testing.T) {
	on(t, shop(), func(t *testing.T, sh *shell) {
		silent, terminal := io.Pipe()
		defer terminal.Close()
		sh.keyboard = silent
		ctx, stop := context.WithTimeout(t.Context(), time.Minute)
		defer stop()
		sh.runInto(ctx, io.Discard, strings.Fields("scale shop apps --node-count 4")).exits(3)
		sh.AssertNoWrites()
	})
}

func TestAFlagOfZeroOverridesTheConfiguredSoak(t *testing.T) {
	on(t, shop(), func(t *testing.T, sh *shell) {
		sh.configure("drain: {soak: 1h}")
		const rotate, soaks = "rotate shop apps --max-pods 50 --new-name next --dry-run -o json", `steps.#(kind=="soak")#|#`
		sh.run(rotate).exits(0).json(soaks, "1")
		sh.run(rotate+" --soak 0").exits(0).json(soaks, "0")
	})
}

const historyFile = ".local/state/akspool/history.jsonl"

func TestATornLineOfTheHistoryLosesNoOther(t *testing.T) {
	on(t, shop(), func(t *testing.T, sh *shell) {
		sh.run("scale shop apps --node-count 4 --yes").exits(0)
		whole, _ := os.ReadFile(sh.home + "/" + historyFile)
		sh.write(historyFile, string(whole)+`{"version":1,"id":"cut sho`)
		sh.run("scale shop apps --node-count 5 --yes").exits(0)
		sh.run("history -o json").exits(0).json("#.[changes.0.to,state]", `[["5","done"],["4","done"]]`)
		sh.run("history RG-shop/shop --limit 1 -o json").json("#", "1")
		sh.run("history other").exits(0).complains("No operations")
	})
}

func TestAFullDiskStopsNoOperation(t *testing.T) {
	if _, err := os.Stat("/dev/full"); err != nil {
		t.Skip("there is no /dev/full")
	}
	on(t, shop(), func(t *testing.T, sh *shell) {
		sh.write(".local/state/akspool/other", "")
		for _, name := range []string{historyFile, ".local/state/akspool/akspool.log"} {
			if err := os.Symlink("/dev/full", sh.home+"/"+name); err != nil {
				t.Fatal(err)
			}
		}
		sh.run("scale shop apps --node-count 4 --yes").exits(0).prints("the history could not be written")
		sh.hasCount("apps", 4)
	})
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, syscall.ENOSPC }

func TestOutputThatIsLostIsNoSuccess(t *testing.T) {
	on(t, shop(), func(t *testing.T, sh *shell) {
		sh.runInto(t.Context(), fullDisk{}, []string{"pools"}).exits(1).complains("could not be written")
		sh.runInto(t.Context(), fullDisk{}, strings.Fields("scale shop apps --node-count 4 --yes")).exits(3)
		sh.AssertNoWrites()
	})
}
