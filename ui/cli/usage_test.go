package cli

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/spf13/cobra"

	"akspool/ops"
	"akspool/ops/plan"
	"akspool/ops/props"
	"akspool/sim/demo"
)

func TestABadCommandLineExitsWithTwoAndNamesTheFix(t *testing.T) {
	on(t, shop(), func(t *testing.T, sh *shell) {
		for line, want := range map[string]string{
			"":                                  "needs a terminal",
			"clustres":                          "Did you mean `akspool clusters`?",
			"sclae shop apps --node-count 3":    "Did you mean `akspool scale`?",
			"rotation":                          "list, watch, resume, rollback, keep",
			"rotation resum shop apps":          "Did you mean `akspool rotation resume`?",
			"pools -o yaml":                     `--output: "yaml" is not one of table, json`,
			"pools shpo":                        "Did you mean shop?",
			"nodes shop aps":                    "Did you mean apps?",
			"scale shop":                        "POOL is missing",
			"drain shop":                        "NODE is missing",
			"scale shop apps":                   "scale needs --node-count",
			"scale shop apps --count 3":         "Did you mean --node-count?",
			"scale shop apps --node-count -1":   `--node-count: "-1" is not a whole number from 0 to 1000`,
			"scale shop aps --node-count 1 -y":  "Did you mean apps?",
			"autoscale shop apps":               "needs --min-count or --max-count or --off",
			"autoscale shop apps --off=false":   "takes no value",
			"add shop new --zones 1 2":          "--zones 1,2",
			"add shop new --priority spott":     "Did you mean Spot?",
			"add shop new --preset gpu":         `no preset "gpu"`,
			"add shop Not-a-name -y":            "Not-a-name",
			"rotate shop apps --soak 5":         `--soak: "5" is not a duration with its unit`,
			"rotate shop apps --surge 0":        "from 1 to 1000",
			"delete shop apps --accept barepod": "Did you mean bare-pod=NAMESPACE/NAME?",
			"rotate shop apps --new-name= -y":   "--new-name: the value is empty",
			"add shop new --like= -y":           "--like: the value is empty",
			"scale shop apps --node-count=":     "--node-count needs a value",
			"update shop apps -y":               "needs a field to change",
			"history --limit -1":                "not a whole number above 0",
			"sim":                               "needs --dir",
			"demo --speed NaN":                  "not a number above 0",
			"demo --tour --speed 5":             "the tour sets its own speed",
			"demo --tour --scenario zone":       "the tour sets its own scenario",
			"demo --tour --read-only":           "--read-only=false",

			"delete shop apps --accept local-data=":             `"local-data=" names no object`,
			"delete shop apps --accept local-data=default/":     "names no object",
			"delete shop apps --accept local-data=a/b/c":        "names no object",
			"delete shop apps --accept local-data=a/b,a/c":      "Write each consent as CHECK=NAMESPACE/NAME",
			"delete shop apps --accept =default/web":            `there is no check ""`,
			"delete shop apps --batch 101%":                     "a percentage from 1% to 100%, or auto",
			"scale shop apps --node-count 1 --batch 2":          "--batch needs --drain",
			"autoscale shop auto --off --max-count 3":           "--off and --max-count cannot be used together",
			"autoscale shop auto --min-count 5 --max-count 3":   "inimum",
			"scale shop apps --node-count 1 --node-count 2 -y":  "takes one value",
			"rotate shop apps --new-name a --new-name b --yes":  "takes one value",
			"rotate shop apps --temp-name a --new-name b --yes": "cannot be used together",
		} {
			if r := sh.run(line).exits(2).complains(want); r.out != "" {
				t.Errorf("an error prints to standard output: %s", r)
			}
		}
		sh.run("pools", "").exits(2).complains("CLUSTER is missing")
		sh.configure("thme: dark")
		sh.run("pools").exits(2).complains("config.yaml:1", "Did you mean theme?")
		sh.AssertNoWrites()
	})
}

// parse gives the change that a command line asks for.
func parse(t *testing.T, args []string) ops.Change {
	t.Helper()
	word := args[0]
	if args = args[1:]; word == "rotation" {
		word, args = args[0], args[1:]
	}
	r := newRequest(&cobra.Command{}, plan.OperationOf(ops.ChangeKind(word)))
	if err := r.command.ParseFlags(args); err != nil {
		t.Fatalf("%s %q: %v", word, args, err)
	}
	change, err := r.build(r.command.Flags().Args()[1:], nil)
	if err != nil {
		t.Fatalf("%s %q: %v", word, args, err)
	}
	return change
}

func TestTheShortFlagsAreThoseOfAz(t *testing.T) {
	short := parse(t, strings.Fields("add shop new -c 2 -s D2s_v5 -k 1.33 -z 1,2"))
	long := parse(t, strings.Fields("add shop new --node-count 2 --node-vm-size D2s_v5 --kubernetes-version 1.33 --zones 1,2"))
	if short.Command() != long.Command() {
		t.Errorf("%s\nis not\n%s", short.Command(), long.Command())
	}
}

func TestEveryCommandThatAkspoolPrintsMeansTheSameChange(t *testing.T) {
	count, minute := props.Edits{props.Set(props.Count, 0)}, ops.Duration(time.Minute)
	drain := ops.DrainOptions{Batch: ops.Batch{Nodes: 2}, Timeout: 90 * minute}
	byObject := ops.Consents{ops.CheckDeadNode.For("aks-apps-1-vmss000000"), ops.CheckLocalData.For("shop/carts"), ops.CheckLocalData.For("shop/uploads")}
	for _, change := range []ops.Change{
		{Kind: ops.Scale, Edits: append(count, props.Set(props.VMSize, "Standard_D2s_v5")), Route: ops.RaiseMinimum},
		{Kind: ops.Scale, Edits: count, Route: ops.AutoscalerOff, Accept: ops.Consents{ops.CheckPodFit.ForAll()}},
		{Kind: ops.SetAutoscaler, Edits: ops.Autoscaler{On: true, Max: 3}.Edits()},
		{Kind: ops.SetAutoscaler, Edits: ops.Autoscaler{}.Edits()},
		{Kind: ops.Add, Like: "auto", Edits: append(ops.Autoscaler{}.Edits(), props.Set(props.FIPS, true), props.Unset(props.Subnet))},
		{Kind: ops.Update, Edits: props.Edits{props.Set(props.Tags, map[string]string{"a b": `"x", $y`, "-c": ""}), props.Set(props.Taints, []string{})}},
		{Kind: ops.Rotate, TempName: "t", KeepTemp: true, Drain: ops.DrainOptions{Surge: 2, Soak: minute, Batch: ops.Batch{Nodes: 3}, Timeout: minute}},
		{Kind: ops.Rotate, NewName: "n", Drain: ops.DrainOptions{None: true}, Accept: ops.Consents{ops.CheckBarePod.ForAll(), ops.CheckSystemRename.ForAll()}},
		{Kind: ops.Delete, Drain: drain},
		{Kind: ops.Delete, Drain: ops.DrainOptions{Hold: true, Batch: ops.Batch{Percent: 25}}},
		{Kind: ops.Rotate, Drain: ops.DrainOptions{Hold: true, Batch: ops.Batch{Auto: true}}, Accept: byObject},
		{Kind: ops.Scale, Edits: count, DrainFirst: true, Drain: drain},
		{Kind: ops.RemoveNodes, Replace: true},
		{Kind: ops.Rollback, Drain: drain, Accept: byObject},
		{Kind: ops.Resume, Edits: count, Drain: ops.DrainOptions{Timeout: minute}},
		{Kind: ops.Rollback}, {Kind: ops.Keep}, {Kind: ops.Reconcile}, {Kind: ops.Settle}, {Kind: ops.Abort}, {Kind: ops.ClearBackoff},
		{Kind: ops.Stop}, {Kind: ops.Stop, Drain: ops.DrainOptions{None: true}}, {Kind: ops.Start},
		{Kind: ops.Upgrade}, {Kind: ops.Upgrade, Edits: props.Edits{props.Set(props.Version, "1.34")}},
		{Kind: ops.Cordon}, {Kind: ops.Uncordon}, {Kind: ops.DrainNodes, Drain: drain}, {Kind: ops.RemoveNodes, Drain: drain},
	} {
		if change.Pool = "apps"; plan.OperationOf(change.Kind).Target == plan.Nodes {
			change.Nodes = []string{"one", "two"}
		}
		if again := parse(t, change.Args()); again.Command() != change.Command() {
			t.Errorf("%s\nis read as\n%s", change.Command(), again.Command())
		}
	}
}

// An example may be refused, as the estate is healthy and has no rotation to resume. It may not be wrong.
func TestEveryCommandHasExamplesThatFitTheDemoEstate(t *testing.T) {
	scenario, err := demo.Load("")
	if err != nil {
		t.Fatal(err)
	}
	within(t, scenario, func(t *testing.T, sh *shell) {
		for _, command := range shown(tree()) {
			if !strings.Contains(command.Example, command.CommandPath()) {
				t.Errorf("%s has no example", command.CommandPath())
			}
			isChange := command.Flags().Lookup("dry-run") != nil
			if !isChange && command.GroupID != "Look" && command.Name() != "list" || strings.HasSuffix(command.Use, " FILE") {
				continue
			}
			if command.Name() == "undo" { // its examples name a run
				id := sh.does("update shop-prod-weu apps --add-tags a=b")
				sh.write(historyFile, strings.ReplaceAll(strings.Join(sh.historyLines(), ""), id, "4495fe3645fe"))
			}
			for line := range strings.Lines(command.Example) {
				var args []string
				for i, part := range strings.Split(line, "'") {
					if i%2 == 1 {
						args = append(args, part)
					} else {
						args = append(args, strings.Fields(part)...)
					}
				}
				if at := slices.Index(args, "--out"); at >= 0 {
					args[at+1] = filepath.Join(sh.home, args[at+1])
				}
				if isChange {
					args = append(args, "--dry-run")
				}
				if r := sh.run("", args[1:]...); r.code != exitDone && r.code != exitRefused {
					t.Errorf("exit %d: %s", r.code, r)
				}
			}
		}
	})
}

func TestTheManualHasAPageForEachCommand(t *testing.T) {
	sh := &shell{t: t, home: t.TempDir()}
	sh.run("manual", sh.home).exits(0)
	for name, want := range map[string]string{
		"man/man1/akspool-rotation-resume.1": "--drain-timeout DURATION", "man/man1/akspool-sim.1": ".EX\n  env ",
		"man/man1/akspool-pools.1": "-o, --output FORMAT", "man/man1/akspool.1": "akspool 1.2.3",
		"completions/akspool.bash": "__complete", "completions/_akspool": "#compdef",
	} {
		if content, err := os.ReadFile(filepath.Join(sh.home, name)); !strings.Contains(string(content), want) {
			t.Errorf("%s lacks %q: %v", name, want, err)
		}
	}
}
