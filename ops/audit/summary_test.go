package audit

import (
	"encoding/csv"
	"slices"
	"strings"
	"testing"
	"time"

	"akspool/ops"
)

func summaryOf(f Finding) Summary {
	return Summarize([]Report{{Cluster: f.Cluster, Findings: []Finding{f}, Last: true}}, ops.ClusterID{}, time.Date(2027, 1, 1, 23, 0, 0, 0, time.UTC))
}

func TestForeignTextAddsNoMarkup(t *testing.T) {
	const foreign = "a|b\n# <img src=x> [click](http://x) ``` *c*"
	page := summaryOf(Finding{
		Rule: "r", Severity: High, Cluster: ops.ClusterID{Group: foreign, Name: foreign}, Pool: foreign, Brief: foreign, Message: foreign,
		Fix: "Run `az " + foreign + "`.", Silenced: foreign,
	}).Markdown(true)
	for _, markup := range []string{"a|b", "\n# <", " <img", " [click]", "```", " *c*"} {
		if strings.Contains(page, markup) {
			t.Errorf("the report has %q:\n%s", markup, page)
		}
	}
	if page := summaryOf(Finding{Severity: Low, Fix: "Run `az aks show -n a_ | jq` on <x>."}).Markdown(false); !strings.Contains(page, "Run `az aks show -n a_ | jq` on \\<x\\>.") {
		t.Errorf("the command is not kept as code:\n%s", page)
	}
}

func TestCSVCellsStayText(t *testing.T) {
	rows, err := csv.NewReader(strings.NewReader(summaryOf(Finding{
		Rule: "r", Severity: Low, Cluster: ops.ClusterID{Subscription: "s", Group: "007", Name: "1e5"}, Pool: "mar1",
		Brief: "1.30", Message: " =1+1", Fix: "a, \"b\"\nc", Deadline: "2027-06-30",
	}).CSV(false))).ReadAll()
	want := []string{"low", "r", "s", "'007", "'1e5", "'mar1", "'1.30", "' =1+1", `a, "b" c`, "", "", "", "2027-06-30"}
	if err != nil || len(rows) != 2 || !slices.Equal(rows[1][:len(want)], want) {
		t.Errorf("got %q, %v", rows, err)
	}
}

func TestADeadlineSaysHowFarAwayItIs(t *testing.T) {
	now := time.Date(2027, 1, 2, 1, 0, 0, 0, time.FixedZone("", 2*3600)) // still 1 January in UTC
	for deadline, want := range map[string]string{"": "", "2027-01-01": ", today", "2027-01-02": ", in 1 day", "2026-12-01": ", 31 days ago"} {
		if got := (Finding{Deadline: deadline}).Due(now); got != deadline+want {
			t.Errorf("got %q, want %q", got, deadline+want)
		}
	}
}
