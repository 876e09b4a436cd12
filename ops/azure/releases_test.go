package azure

import (
	"testing"

	"akspool/ops"
	"akspool/ops/facts"
	"akspool/ops/seq"
)

var inWestEurope = facts.Request{Cluster: ops.Cluster{ID: testCluster, Location: "westeurope"}}

func readReleases(t *testing.T, _, body string) {
	client, _ := play(t, ok(body))
	releases, err := client.Releases(t.Context(), inWestEurope)
	must(t, err)
	official := seq.Filter(releases, func(r ops.Release) bool { return r.Official })
	same(t, len(releases)-len(official), 3)
	same(t, seq.Map(official, func(r ops.Release) string { return r.Patch }), []string{"1.30.14", "1.31.11", "1.32.7", "1.33.3"})
}

func TestAnEmptyListOfVersionsIsNoAnswer(t *testing.T) {
	client, _ := play(t, ok(`{"values":[{"version":"soon"}]}`))
	if releases, err := client.Releases(t.Context(), inWestEurope); err == nil {
		t.Errorf("got %v", releases)
	}
}
