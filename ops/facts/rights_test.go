package facts_test

import (
	"fmt"
	"os"
	"regexp"
	"testing"

	"akspool/ops/facts"
)

var actionRows = regexp.MustCompile("(?m)(^\\| `Microsoft\\..*\n)+")

func TestPermissionsReference(t *testing.T) {
	const path = "../../docs/permissions.md"
	page, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	tables := map[bool]string{}
	for _, right := range facts.Rights() {
		tables[right.Writes] += fmt.Sprintf("| `%s` | %s | %s |\n", right.Action, right.Scope, right.For)
	}
	prose := actionRows.Split(string(page), -1)
	if len(prose) != 3 {
		t.Fatalf("the page has %d tables of actions", len(prose)-1)
	}
	want := prose[0] + tables[false] + prose[1] + tables[true] + prose[2]
	if os.Getenv("UPDATE_DOCS") != "" {
		page, err = []byte(want), os.WriteFile(path, []byte(want), 0o644)
	}
	if string(page) != want || err != nil {
		t.Errorf("docs/permissions.md is out of date (%v): run `make docs`", err)
	}
}
