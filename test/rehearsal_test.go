//go:build unix

package test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

// The soak alone lasts for hours, which only the binary's own virtual clock can skip.
func TestARehearsalOnlyReadsTheRealCluster(t *testing.T) {
	t.Parallel()
	s := startSimulator(t)
	before := s.pools("shop")
	result := s.machine().start("rotate shop apps --node-vm-size Standard_D8s_v5 --soak 1h --rehearse -o json").exits(0).out.String()
	if gjson.Get(result, "outcome").Str != "done" || gjson.Get(result, "seconds").Int() < 2*3600 || gjson.Get(result, "impact.#").Int() == 0 {
		t.Errorf("the result is %s", result)
	}
	terminal := s.machine().open("shop").sees("apps").press("j", "s").sees("Node count").press("5", "\r").sees("r rehearse")
	terminal.press("r").sees("REHEARSAL on a simulated copy of shop").sees("would be done in")

	for _, path := range s.requests(`method!="GET"`) {
		reads := func(end string) bool { return strings.HasSuffix(strings.ToLower(path), end) }
		if !slices.ContainsFunc([]string{"/token", "/listclusterusercredential", "/selfsubjectaccessreviews", "/checkpolicyrestrictions", "/microsoft.resourcegraph/resources"}, reads) {
			t.Errorf("the real cluster got a request to %s", path)
		}
	}
	if after := s.pools("shop"); !slices.Equal(before, after) || s.file("harm.jsonl") != "" {
		t.Errorf("the pools went from %q to %q, with the harm %s", before, after, s.file("harm.jsonl"))
	}
}

// A copy has the ID of the real cluster, so `akspool undo` would otherwise reverse a run that never happened there.
func TestRunsOnASnapshotStayOutOfTheRealHistory(t *testing.T) {
	t.Parallel()
	original, dir := startSimulator(t), filepath.Join(t.TempDir(), "copy")
	operator := original.machine()
	operator.start("snapshot shop --dir " + dir).exits(0)
	onTheCopy := simulate(t, dir).machine("HOME=" + operator.home)
	onTheCopy.start("scale shop apps --node-count 4 --yes").exits(0)

	runs := func(m *machine) int64 { return gjson.Get(m.start("history -o json").exits(0).out.String(), "#").Int() }
	if copied, actual := runs(onTheCopy), runs(operator); copied != 1 || actual != 0 {
		t.Errorf("the history has %d runs on the copy and %d on the original", copied, actual)
	}
}
