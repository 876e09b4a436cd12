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
		"--node-count sets another number.":                        `"Node count" sets another number.`,
		"Use --node-count 5 --max-count 5, at which all fit.":      `Use "Node count: 5" "Maximum: 5", at which all fit.`,
		"Use --zones 1,2, or --mode User.":                         `Use "Zones: 1,2", or "Mode: User".`,
		"Use --kubernetes-version 1.33.5.":                         `Use "Kubernetes version: 1.33.5".`,
		`Use --snapshot-id "", or --enable-fips-image=false.`:      `Use an empty "Snapshot", or "FIPS image: off".`,
		"With --new-name each moves once.":                         `With "Ends with: new name" each moves once.`,
		"Give --accept budget=a/b --accept 'budget=#12'.":          "Give the consents budget=a/b, budget=#12.",
		"`akspool scale` or `akspool remove-node` helps.":          "Scale (key f5 on a pool) or remove (key D on a node) helps.",
		"Resume with: akspool rotation resume rg/c apps --batch 2": `Resume with: resume (key R on a pool) with "Batch: 2"`,
		"Run `akspool update c apps --tags 'a=b c'`.":              `Run edit (key e on a pool) with "Tags: a=b c".`,
	} {
		if got := ctx.Reword(text); got != want {
			t.Errorf("%s became %s, want %s", text, got, want)
		}
	}
	for _, text := range []string{
		"Run `az aks nodepool update --max-surge 1`.", "Try az aks nodepool scale --node-count 3", "See `akspool doctor`.", "pod a--zones is Pending", "unknown option --frobnicate",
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
	foreign := regexp.MustCompile("`(az|kubectl) [^`]*|^--[a-z-]*$|^ --deleted$|--no-wait|--load-balancer-outbound-ports")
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
