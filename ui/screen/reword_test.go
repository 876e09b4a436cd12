package screen_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	_ "akspool/ui" // declares the keys
	"akspool/ui/screen"
)

func TestReword(t *testing.T) {
	bindings, err := screen.NewBindings(map[string][]string{"scale": {"f5"}})
	if err != nil {
		t.Fatal(err)
	}
	ctx := &screen.Context{Bindings: bindings}
	for text, want := range map[string]string{
		"--node-count sets another number.":                                       `"Node count" sets another number.`,
		"Use --node-count 5 --max-count 5, at which all fit.":                     `Use "Node count: 5" "Maximum: 5", at which all fit.`,
		"Use --zones 1,2, or --mode User.":                                        `Use "Zones: 1,2", or "Mode: User".`,
		"Use --kubernetes-version 1.33.5.":                                        `Use "Kubernetes version: 1.33.5".`,
		`Use --snapshot-id "", or --enable-fips-image=false.`:                     `Use an empty "Snapshot", or "FIPS image: off".`,
		"With --new-name each moves once.":                                        `With "Ends with: new name" each moves once.`,
		"Give --accept budget=a/b --accept 'budget=#12'.":                         "Give the consents budget=a/b, budget=#12.",
		"Use `akspool scale` or `akspool autoscale`.":                             "Press f5 on the pool to scale it, or press a on the pool to set the autoscaler.",
		"Resume with: akspool rotation resume rg/c apps":                          "Press R on the pool to resume.",
		"It paused. Resume with: akspool rotation resume rg/c apps --batch 2":     `It paused. Press R on the pool to resume, with "Batch: 2".`,
		"Continue with: akspool remove-node rg/c n1 --replace":                    "Press R on the node to continue.",
		"Run `akspool update c apps --tags 'a=b c'`.":                             `Press e on the pool to update it, with "Tags: a=b c".`,
		"Use `akspool rotation rollback rg/c apps`.":                              "Press b on the pool to roll back.",
		"Use `akspool rollback-upgrade rg/c apps`.":                               "Press V on the pool to roll back the last upgrade.",
		"Use `akspool delete-snapshot rg/c good`.":                                "Press D on the snapshot to delete it.",
		"If not, `akspool delete rg/c appstmp` deletes it.":                       "If not, pressing D on pool appstmp deletes it.",
		"Finish that first: `akspool rotation resume rg/c apps`.":                 "Finish that first: press R on the pool to resume.",
		"Undo it with `akspool rollback-upgrade`.":                                "Undo it by pressing V on the pool.",
		"`akspool pools` lists them.":                                             "The list of pools shows them.",
		"It is rotated: see `akspool rotation list`.":                             "It is rotated: see the list of pools.",
		"See `akspool why`.":                                                      "Press w on the pool to see the diagnosis.",
		"Wait until it matches (see --export terraform).":                         "Wait until it matches (press t on the plan to see it as Terraform).",
		"Bad. Set --max-pods (InvalidParameter, request 1-a). Lower --max-surge.": `Bad. Set --max-pods (InvalidParameter, request 1-a). Lower "Max surge".`,
		"pods could not be read: bad --labels. Use --no-drain.":                   `pods could not be read: bad --labels. Use "Pods: no drain".`,
		"Go on, with --exclude a-b/c --exclude 'd/e f' to leave them out.":        "Go on, with the key x to leave them out.",
		"A change with --out FILE saves one.":                                     "A change with the key S saves one.",
		"Use `akspool status`.":                                                   "Press ctrl+o to see the saved plan.",
		"Use --node-image-only.":                                                  `Use "Kubernetes version: image only".`,
	} {
		if got := ctx.Reword(text); got != want {
			t.Errorf("%s became %s, want %s", text, got, want)
		}
	}
	for _, text := range []string{
		"Run `az aks nodepool update --max-surge 1`.", "Try az aks nodepool scale --node-count 3", "See `akspool doctor`.", "pod a--zones is Pending", "unknown option --frobnicate",
		`has the condition Bad=True ("kubelet lacks --max-pods")`, "cannot evict pod a: the webhook wants --labels",
	} {
		if got := ctx.Reword(text); got != text {
			t.Errorf("%s became %s", text, got)
		}
	}
}

// Reading the source finds the messages that only a rare failure would show.
func TestNoMessageKeepsAFlagOnScreen(t *testing.T) {
	// The UI shows nothing of these, or shows it as a command.
	cliOnly := []string{"../../ops/export", "../../ops/doctor", "../../ops/parameter.go", "../../ops/consent.go", "../../ops/engine/await.go", "../../ops/kube/kubelogin.go"}
	manual := []string{"Command", "about", "cannotKnow", "Help"}
	foreign := regexp.MustCompile("`(az|kubectl) [^`]*|^--[a-z0-9-]*$|^ --deleted$|--no-wait|--load-balancer-outbound-ports")
	flag, ctx, messages := regexp.MustCompile(`\B--[a-z]`), &screen.Context{}, 0
	err := filepath.WalkDir("../../ops", func(path string, _ fs.DirEntry, err error) error {
		path = filepath.ToSlash(path)
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") || slices.ContainsFunc(cliOnly, func(p string) bool { return strings.HasPrefix(path, p) }) {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
		ast.Inspect(file, func(node ast.Node) bool {
			switch node := node.(type) {
			case *ast.KeyValueExpr:
				key, named := node.Key.(*ast.Ident)
				return !named || !slices.Contains(manual, key.Name)
			case *ast.BasicLit:
				if text, _ := strconv.Unquote(node.Value); flag.MatchString(text) && !strings.Contains(text, "--%") && !strings.Contains(text, "-%[") {
					if messages++; flag.MatchString(foreign.ReplaceAllString(ctx.Reword(text), "")) {
						t.Errorf("%s: the UI would show: %s", path, ctx.Reword(text))
					}
				}
			}
			return true
		})
		return err
	})
	if err != nil || messages == 0 {
		t.Errorf("%d messages were read: %v", messages, err)
	}
}
