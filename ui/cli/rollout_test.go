package cli

import (
	"context"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"charm.land/lipgloss/v2"
	"github.com/tidwall/gjson"

	"akspool/sim"
	"akspool/sim/arm"
	"akspool/sim/estate"
	"akspool/sim/kubeapi/manifest"
)

const (
	tagAll    = "rollout update --select mode:user --add-tags owner=ops --wave dev"
	rotateAll = "rollout rotate --select size:Dv3 --to-series Dsv5 --wave dev"
)

// stages has the clusters dev, prod and prod2, each with a Dv3 pool apps and a web service.
func stages(t *testing.T, story func(*testing.T, *shell)) {
	site := estate.Of(manifest.Deployment("web", 2), estate.Pool("apps", "D4s_v3", 2))
	within(t, estate.Scenario(sim.Settings{}, site.Named("rg-dev", "dev"), site.Named("rg-prod", "prod"), site.Named("rg-prod", "prod2")), story)
}

func (sh *shell) path(name string) string { return filepath.Join(sh.home, name) }

func (sh *shell) stands(file, states string) {
	sh.t.Helper()
	sh.run("status -o json "+file).exits(0).json("#.state", `["`+strings.ReplaceAll(states, " ", `","`)+`"]`)
}

// reads is a file of the home folder, as if it had been printed.
func (sh *shell) reads(name string) result { return result{t: sh.t, out: content(sh.path(name))} }

// interrupts runs a command until it has printed a text, and then acts as Ctrl+C does.
func (sh *shell) interrupts(line, after string) result {
	ctx, stop := context.WithCancel(sh.t.Context())
	defer stop()
	return sh.runInto(ctx, trigger{after, stop}, strings.Fields(line))
}

type trigger struct {
	text string
	fire func()
}

func (w trigger) Write(data []byte) (int, error) {
	if regexp.MustCompile(`(?m)^\d\d:.*` + w.text).Match(data) {
		w.fire()
	}
	return len(data), nil
}

func TestThePreviewIsOneTableAndSaysEachFindingOnce(t *testing.T) {
	stages(t, func(t *testing.T, sh *shell) {
		for _, name := range []string{"prod", "prod2"} {
			sh.Cluster(name).Apply(manifest.Pod("debug"))
		}
		time.Sleep(time.Minute)
		r := sh.run(rotateAll+" --dry-run").exits(3).prints("2     prod2       apps     D4s_v3 -> D4s_v5  blocked", "all   3 clusters  3 pools", "2 waves").
			complains("--exclude prod/apps --exclude prod2/apps", "--accept bare-pod=default/debug")
		if n := strings.Count(r.out, "Give it a controller"); n != 1 {
			t.Errorf("the advice is given %d times: %s", n, r)
		}
		sh.run(rotateAll + " --out " + sh.path("blocked.json")).exits(3)
		if _, err := os.Stat(sh.path("blocked.json")); err == nil {
			t.Error("a blocked plan was saved")
		}
		sh.run(rotateAll + " --yes").exits(3)
		sh.run(rotateAll+" --exclude prod/apps --accept bare-pod=default/debug --dry-run -o json").exits(0).
			json("pools.#.[wave,cluster,pool,plan.changes.0.to]", `[[1,"dev","apps","Standard_D4s_v5"],[2,"prod2","apps","Standard_D4s_v5"]]`,
				"skipped.#.[cluster,leftOut]", `[["prod",true]]`, "totals.unpriced", "0")
		sh.AssertNoWrites()
	})
}

func TestAFoldedTableFitsAndLosesNothing(t *testing.T) {
	row := []string{"1", strings.Repeat("c", 63), "Labels none -> " + strings.Repeat("界", 40), "1 with data loss", "-$1,234"}
	for _, width := range []int{60, 80, 250} {
		var out strings.Builder
		p := newPrinter(&out, nil)
		p.width = width
		foldedTable(p, cellColumns([]string{"WAVE", "CLUSTER", "CHANGE", "IMPACT", "COST"}), [][]string{row})
		_ = p.flush()
		text := out.String()
		if widest := lipgloss.Width(text); widest > width || strings.Count(text, "c") != 63 || strings.Count(text, "界") != 40 || !strings.Contains(text, "-$1,234") {
			t.Errorf("at %d columns, the table has %d:\n%s", width, widest, text)
		}
	}
}

func TestBadRolloutFlagsAreRefusedBeforeAnyWrite(t *testing.T) {
	stages(t, func(t *testing.T, sh *shell) {
		file := sh.saves(tagAll)
		apply, before := "apply "+file+" --yes ", sh.reads("plan.json").out
		for line, want := range map[string]string{
			"rollout":                                     "scale, autoscale, update, upgrade, rotate",
			"rollout scale --node-count 1":                "needs --select",
			"rollout scale --select apps":                 "needs --node-count",
			"rollout scale dev apps --node-count 1":       "unexpected argument",
			tagAll + " --no-wait":                         "unknown flag",
			rotateAll + " --new-name b":                   "unknown flag",
			tagAll + " --max-parallel 0":                  "not a whole number above 0",
			tagAll + " --window sometimes":                "has no hours",
			tagAll + " --exclude dev/aps":                 "Did you mean dev/apps?",
			"apply":                                       "FILE is missing",
			apply + "--only staging":                      "no cluster",
			apply + "--exclude=":                          "--exclude",
			apply + "--approve 3":                         "no wave 3",
			apply + "--accept bare-pod=default/debug":     "only health-gate",
			apply + "--report " + file:                    "is a saved plan",
			apply + "--report " + sh.home:                 "cannot be written",
			apply + "--report " + sh.path("no/report.md"): "cannot be written",
		} {
			if r := sh.run(line).exits(2).complains(want); r.out != "" {
				t.Errorf("an error prints to standard output: %s", r)
			}
		}
		if sh.AssertNoWrites(); sh.reads("plan.json").out != before {
			t.Error("the plan was overwritten")
		}
		sh.run("__complete apply "+file+" --exclude", "prod").prints("prod/apps\nprod2/apps\n:4")
		sh.run("__complete rollout rotate --exclude", "dev/a").prints("dev/apps\n:4")
		sh.run("__complete rollout rotate --to-series", "dsv").prints("Dsv5\n")
	})
}

func TestApplyNeedsConsentAndTheNamesOfProtectedClusters(t *testing.T) {
	stages(t, func(t *testing.T, sh *shell) {
		file := sh.saves(tagAll)
		apply := "apply " + file
		sh.run(apply).exits(3).complains("no terminal")
		sh.run(apply+" --dry-run --yes").exits(0).prints("STATE", "waiting")
		sh.run(apply + " --yes --read-only").exits(3).complains("read-only")
		sh.configure("clusters: {protected: 'prod*'}")
		sh.run(apply + " --yes --confirm prod").exits(3).complains("Add --confirm prod2.")
		sh.run(apply + " --yes --confirm prod,prod2,other").exits(3).complains(`"other"`)
		sh.keyboard = strings.NewReader("prod\ny\n")
		sh.run(apply).exits(3).complains("Type prod2", "not confirmed")
		sh.AssertNoWrites()

		sh.keyboard = nil
		sh.run(apply + " --yes --only dev").exits(0)
		sh.stands(file, "done waiting waiting")
		sh.keyboard = strings.NewReader("prod2\n")
		sh.run(apply+" --confirm prod").exits(0).prints("prod2/apps  done: ", "3 of 3 pools done", "akspool undo ")
		sh.keyboard = nil
		sh.run(apply+" -o json").exits(0).events("@reverse.0.[event,unchanged]", `["done",true]`)
	})
}

func TestThePreviewOfApplyAddsUpOnlyWhatIsToDo(t *testing.T) {
	stages(t, func(t *testing.T, sh *shell) {
		apply := "apply " + sh.saves("rollout scale --select mode:user --node-count 3 --wave dev")
		sh.run(apply+" --dry-run").exits(0).prints("all   3 clusters  3 pools", "(+$525.60)")
		sh.run(apply+" --yes --only dev").exits(0).prints("to do  1 cluster  1 pool", "(+$175.20)")
		sh.run(apply+" --dry-run").exits(0).prints("to do  2 clusters  2 pools", "(+$350.40)")
	})
}

func TestAWaveIsApprovedAtTheTerminalOrByAFlag(t *testing.T) {
	stages(t, func(t *testing.T, sh *shell) {
		file := sh.saves(tagAll + " --wave prod --approve-waves")
		sh.run("apply --yes -o json "+file).exits(4).complains("akspool apply "+file+" --approve 2").
			events("0.event", `"plan"`, `#(event=="pool-done")#.[cluster,pool,wave]`, `[["dev","apps",1]]`, `#(event=="done")#`, "[]",
				"@reverse.0.[event,pools.#.state]", `["paused",["done","waiting","waiting"]]`)
		sh.keyboard = strings.NewReader("y\nn\n")
		sh.run("apply --yes "+file).exits(4).complains("Start wave 2, with 1 pool in prod?", "Start wave 3", "--approve 3")
		sh.stands(file, "done done waiting")
		sh.keyboard = nil
		sh.run("apply --yes --approve 3 " + file).exits(0)
	})
}

func TestAStalePoolRefusesTheRolloutUnlessItIsLeftOut(t *testing.T) {
	stages(t, func(t *testing.T, sh *shell) {
		file := sh.saves(tagAll)
		sh.run("scale prod apps --node-count 3 --yes").exits(0)
		sh.ForgetRequests()
		sh.run("apply "+file+" --yes -o json --report "+sh.path("report.md")).exits(3).complains(`count was "2" and is now "3"`, "--exclude prod/apps").
			events("#.event", `["plan","failed"]`)
		sh.reads("report.md").prints("**Outcome:** Refused", "| prod/apps | Tags +owner=ops | stale |")
		sh.run("apply " + file + " --dry-run").exits(3)
		sh.run("status "+file).exits(0).prints("stale", "count was")
		sh.AssertNoWrites()
		sh.run("apply " + file + " --yes --exclude prod/apps").exits(0).prints("left out")
		sh.stands(file, "done stale done")
	})
}

func TestStatusShowsWhatItCouldReadAndFailsForTheRest(t *testing.T) {
	stages(t, func(t *testing.T, sh *shell) {
		file := sh.saves(tagAll)
		sh.toAzure = forbidding{sh.Transport(), "/prod2"}
		sh.run("status -o json "+file).exits(1).json("#.state", `["waiting","waiting","unknown"]`)
		sh.run("apply --yes --only dev " + file).exits(0)
	})
}

type forbidding struct {
	http.RoundTripper
	path string
}

func (f forbidding) RoundTrip(r *http.Request) (*http.Response, error) {
	if strings.Contains(r.URL.Path, f.path) {
		return &http.Response{StatusCode: http.StatusForbidden, Header: http.Header{}, Body: http.NoBody, Request: r}, nil
	}
	return f.RoundTripper.RoundTrip(r)
}

func TestASavedChangeLooksLikeTheChangeItself(t *testing.T) {
	stages(t, func(t *testing.T, sh *shell) {
		kinds := func(r result) string { return gjson.Get(r.exits(0).out, `..#(event%"*e*")#.event`).Raw }
		direct := sh.run("rotate dev apps --node-vm-size D4s_v5 --yes -o json")
		saved := sh.run("apply --yes -o json " + sh.saves("rotate prod apps --node-vm-size D4s_v5"))
		if steps := func(r result) int { return strings.Count(kinds(r), `"step"`) }; steps(saved) == 0 || steps(saved) != steps(direct) {
			t.Errorf("the saved change has the events %s, and the direct one %s", kinds(saved), kinds(direct))
		}
		saved.events("0.plan.request.kind", `"rotate"`, "@reverse.0.[event,impact.0.workload]", `["done","default/web"]`)

		file := sh.saves("rotate prod2 apps --node-vm-size D4s_v5")
		sh.keyboard = strings.NewReader("y\n")
		sh.run("apply "+file).exits(3).prints("Rotate apps", "Cost in USD").complains("Type apps")
		sh.interrupts("apply --yes "+file, "Create temporary").exits(4).complains("akspool rotation resume rg-prod/prod2 apps")
		sh.stands(file, "paused")
		sh.run("apply --yes "+file).exits(0).prints("prod2/apps is paused", "What happened", "Done: rotation complete")
		sh.AssertNoHarm()
	})
}

func TestTheSameCommandTakesUpAnUnsavedRollout(t *testing.T) {
	stages(t, func(t *testing.T, sh *shell) {
		r := sh.interrupts(rotateAll+" --yes", `Create .*apps\b`).exits(4).complains("If the rollout stops", "To go on")
		kept := regexp.MustCompile(`akspool apply (\S+)`).FindStringSubmatch(r.err)[1]
		sh.stands(kept, "paused waiting waiting")
		for _, other := range []string{" --exclude prod2", " --max-pods 50", " --wave-soak 1m"} {
			if r := sh.run(rotateAll + " --dry-run" + other); strings.Contains(r.err, "taken up") {
				t.Errorf("another request takes up the plan: %s", r)
			}
		}
		sh.run(rotateAll + " --yes").exits(0).complains("taken up again").prints("3 of 3 pools done")
		sh.run("rotation list -o json").json("@this", "[]")
		if _, err := os.Stat(kept); err == nil {
			t.Error("the plan of a finished rollout is still kept")
		}
		sh.AssertNoHarm()
	})
}

func TestAKeptPlanIsNeitherRevivedNorDroppedInSilence(t *testing.T) {
	stages(t, func(t *testing.T, sh *shell) {
		line := tagAll + " --approve-waves --yes"
		kept := regexp.MustCompile(`akspool apply (\S+)`).FindStringSubmatch(sh.run(line).exits(4).err)[1]
		time.Sleep(3 * time.Hour)
		sh.run(line+" --dry-run").exits(0).complains("begun 3h ago", "taken up again")
		sh.run("apply --yes --approve 2 " + kept).exits(0)
		sh.run("undo --yes").exits(0)
		if r := sh.run(line + " --dry-run"); r.err != "" {
			t.Errorf("an undo revives the plan: %s", r)
		}

		line = strings.Replace(line, "owner=ops", "team=web", 1)
		sh.run(line).exits(4)
		sh.run("scale prod apps --node-count 3 --yes").exits(0)
		sh.run(line+" --dry-run").exits(0).complains("prod/apps has changed since", "This is a new plan")
	})
}

func TestAClosedPipePausesARollout(t *testing.T) {
	stages(t, func(t *testing.T, sh *shell) {
		file := sh.saves(rotateAll)
		apply := []string{"apply", file, "--yes"}
		sh.runInto(t.Context(), &head{closed: true}, apply).exits(3).complains("could not be printed")
		sh.AssertNoWrites()
		sh.runInto(t.Context(), &head{}, apply).exits(4).complains("the output cannot be written", "akspool apply "+file)
		sh.runInto(t.Context(), io.Discard, apply).exits(0)
		sh.stands(file, "done done done")
	})
}

func TestTheReportTellsWhatEachInvocationKnows(t *testing.T) {
	stages(t, func(t *testing.T, sh *shell) {
		file := sh.saves(rotateAll + " --tags note=<b>*x*|y --exclude prod2")
		apply := "apply " + file + " --yes --report " + sh.path("report.md")
		sh.run(apply + " --only dev").exits(0)
		sh.Cluster("dev").Apply(manifest.Deployment("cart", 2, manifest.CrashesOn("kubernetes.io/os=linux")))
		sh.run(apply).exits(4).complains("--accept health-gate=default/cart")
		undo := "akspool undo " + gjson.Get(sh.run("history -o json").out, "0.id").Str
		sh.reads("report.md").prints("**Outcome:** Paused, with 1 of 2 pools done", "| dev | default/cart | 0 of 2 |", "| prod2/apps | left out",
			"| VM size | Standard_D4s_v3 | Standard_D4s_v5 |", `| Tags | (none) | note=\<b\>\*x\*\|y |`, "**The pools that are done:** VMs: $",
			"| default/web | Deployment | fewer pods | fewer pods | 1 of 2 |", "did not work on the pool", undo)

		if err := os.RemoveAll(sh.path(".local")); err != nil { // as on another machine
			t.Fatal(err)
		}
		sh.run(apply + " --accept health-gate=default/cart").exits(0)
		sh.reads("report.md").prints("**Outcome:** Done", "health-gate=default/cart", "An earlier invocation changed this pool, so only the planned impact is known.")
	})
}

func TestTheReportFindsTheRunThatResumedARotation(t *testing.T) {
	stages(t, func(t *testing.T, sh *shell) {
		apply := "apply " + sh.saves(rotateAll) + " --yes --only dev --report " + sh.path("report.md")
		sh.interrupts(apply, "Cordon appstmp").exits(4)
		for range 2 { // the second has only the history
			sh.run(apply).exits(0)
			sh.reads("report.md").prints("lacks what an earlier run did", "akspool undo "+gjson.Get(sh.run("history -o json").out, "0.id").Str)
		}
	})
}

func TestARetriedPoolLeadsToTheRunThatCanBeUndone(t *testing.T) {
	stages(t, func(t *testing.T, sh *shell) {
		sh.Azure.Set(func(a *arm.Settings) { a.Failures = []arm.Failure{{Cluster: "dev", Times: 1}} })
		apply := "apply " + sh.saves("rollout scale --select mode:user --node-count 3 --wave dev") + " --yes --only dev --report " + sh.path("report.md")
		sh.run(apply).exits(1)
		undo := "undo " + gjson.Get(sh.run("history -o json").out, "0.id").Str
		for range 2 { // the second has only the history
			if r := sh.run(apply).exits(0); strings.Contains(r.out, "akspool undo") {
				t.Errorf("the undo of a reconcile is suggested: %s", r)
			}
			sh.reads("report.md").prints("akspool " + undo)
		}
		sh.run("undo --yes").exits(3).complains("akspool " + undo)
		sh.run(undo + " --yes").exits(0).prints("3 -> 2")
	})
}
