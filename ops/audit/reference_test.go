package audit

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"akspool/ops/facts"
	"akspool/ops/seq"
)

const tableStart, tableEnd = "<!-- The table is generated from ops/audit by \"make docs\". -->\n", "<!-- End of the generated table. -->\n"

func TestReferenceOfRules(t *testing.T) {
	table := "\n| rule | reports that | also reads |\n| --- | --- | --- |\n"
	for _, r := range Rules {
		sources := seq.Map(r.Needs, func(s facts.AnySource) string { return s.Info().Name })
		table += fmt.Sprintf("| [`%s`](%s) | %s | %s |\n", r.Name, r.Source, r.Checks, strings.Join(sources, ", "))
	}
	const path = "../../docs/audit.md"
	page, err := os.ReadFile(path)
	before, rest, _ := strings.Cut(string(page), tableStart)
	stored, after, marked := strings.Cut(rest, "\n"+tableEnd)
	switch {
	case err != nil || !marked:
		t.Fatalf("docs/audit.md has no place for the table (%v)", err)
	case os.Getenv("UPDATE_DOCS") != "":
		if err := os.WriteFile(path, []byte(before+tableStart+table+"\n"+tableEnd+after), 0o644); err != nil {
			t.Fatal(err)
		}
	case stored != table:
		t.Error("docs/audit.md is out of date: run `make docs`")
	}
}
