package ui_test

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"akspool/ui"
	"akspool/ui/screen"
)

const keysIntroduction = `# Keys

<!-- Generated from the declared actions: run "make docs". -->

The footer shows the keys that apply now, and ` + "`?`" + ` lists them all. A dimmed key is not available at the moment: pressing it
says why. Keys marked "writes" lead to a plan or act on a run. On a read-only cluster a plan can be
saved, but not applied. ` + "`ctrl+c`" + ` always quits.

The command palette (` + "`:` or `ctrl+p`" + `) finds an action of the current screen, a cluster or a pool by a few letters of its name,
such as ` + "`spw apps`" + ` for the pool apps of shop-prod-weu. It shows each action's key, and the reason if it is unavailable.
It never applies a plan.

The mouse wheel scrolls. A click selects a row, a second click opens it, and a click on a column's title sorts by it.
[The mouse](configuration.md#the-mouse) describes the other clicks, and how to select text.

A filter on pools takes words and the keys ` + "`size:`, `version:`, `mode:`, `os:`, `state:` and `pool:`, such as `size:Dv3,Ev3 mode:user prod`" + `.

To bind other keys to an action, use its name in the [configuration](configuration.md). That applies on every screen.
`

// firstGroups are in the order in which an operator meets them. The others follow by name.
var firstGroups = []string{"Everywhere", "Command palette", "Moving", "Lists", "Typing a filter", "Clusters", "Pools", "Nodes", "Pods", "Why"}

func TestKeyReference(t *testing.T) {
	rank := func(g screen.Group) uint { return uint(slices.Index(firstGroups, g.Title)) }
	groups := slices.SortedStableFunc(slices.Values(screen.Groups), func(a, b screen.Group) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a.Title, b.Title))
	})
	var page strings.Builder
	page.WriteString(keysIntroduction)
	for i, group := range groups {
		if i == 0 || groups[i-1].Title != group.Title {
			fmt.Fprintf(&page, "\n## %s\n\n| key | name | does | |\n| --- | --- | --- | --- |\n", group.Title)
		}
		for _, k := range slices.CompactFunc(slices.Clone(group.Keys), func(a, b screen.Key) bool { return a.Name == b.Name }) {
			writes := map[bool]string{true: " writes"}[k.Writes]
			fmt.Fprintf(&page, "| `%s` | %s | %s |%s |\n", strings.Join(k.Keys, "` `"), k.Name, k.Help, writes)
		}
	}
	const path = "../docs/keys.md"
	if os.Getenv("UPDATE_DOCS") != "" {
		if err := os.WriteFile(path, []byte(page.String()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if stored, err := os.ReadFile(path); err != nil || string(stored) != page.String() {
		t.Errorf("docs/keys.md is out of date (%v): run `make docs`", err)
	}
}

func TestBadKeyBindingsAreExplained(t *testing.T) {
	for want, keys := range map[string]map[string][]string{
		"Did you mean scale?":                    {"scael": {"x"}},
		`"hyper+x" is not a key`:                 {"scale": {"hyper+x"}},
		"ctrl+c always quits":                    {"scale": {"ctrl+c"}},
		"the key r is bound to both scale and r": {"scale": {"r"}},
		"the key q is bound to both scale and q": {"scale": {"q"}},
	} {
		if err := ui.CheckKeys(keys); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v: got %v, want %q", keys, err, want)
		}
	}
	if err := ui.CheckKeys(map[string][]string{" Scale ": {"x", "Ctrl+X"}}); err != nil {
		t.Errorf("a free key was refused: %v", err)
	}
}
