package journal_test

import (
	"strconv"
	"strings"
	"testing"
	"time"

	"akspool/ops"
	"akspool/ops/journal"
	"akspool/ops/seq"
)

func TestAQueryGivesTheLatestLineOfTheLatestRuns(t *testing.T) {
	j := journal.Journal(t.TempDir())
	// Run 1 is the first to start and the last to end.
	for _, line := range []string{"1 a running", "2 b running", "2 b done", "3 a running", "4 a running", "3 a failed", "1 a done"} {
		words := strings.Fields(line)
		second, _ := strconv.Atoi(words[0])
		run := ops.Run{ID: words[0], State: ops.RunState(words[2]), Started: time.Unix(int64(second), 0)}
		run.Plan.Change.Cluster = ops.ClusterID{Group: "rg", Name: words[1]}
		if err := j.Append(run, ""); err != nil {
			t.Fatal(err)
		}
	}
	for query, want := range map[journal.Query]string{
		{}:                          "4 running, 3 failed, 2 done, 1 done",
		{Limit: 2}:                  "4 running, 3 failed",
		{Cluster: "B"}:              "2 done",
		{Cluster: "rg/a", Limit: 3}: "4 running, 3 failed, 1 done",
	} {
		records, err := j.Read(query)
		if got := strings.Join(seq.Map(records, func(r journal.Record) string { return r.ID + " " + string(r.State) }), ", "); got != want || err != nil {
			t.Errorf("%+v gives %s, want %s: %v", query, got, want, err)
		}
	}
}
