package sim

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const shop = `{"value": [{
	"id": "/subscriptions/s1/resourceGroups/rg/providers/Microsoft.ContainerService/managedClusters/Shop", "location": "westeurope",
	"properties": {"agentPoolProfiles": [{"name": "system", "mode": "System", "count": 1, "vmSize": "Standard_L8s_v3"}]}}]}`

// startWith starts the scenario of shop, with one file added or replaced.
func startWith(t *testing.T, name, content string) error {
	t.Helper()
	dir := t.TempDir()
	for _, file := range [][2]string{{"clusters.json", shop}, {name, content}} {
		if err := os.WriteFile(filepath.Join(dir, file[0]), []byte(file[1]), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	scenario, err := Load(dir)
	if err != nil {
		return err
	}
	world, err := NewWorld(scenario, Options{}, "https://127.0.0.1:0", nil)
	if err == nil {
		world.Close()
	}
	return err
}

func TestAScenarioThatWouldBeMisreadIsRefused(t *testing.T) {
	for _, c := range []struct{ file, content, want string }{
		{"", "quotas: [{region: WestEurope, subscription: S1, limit: 1}]\nunreachable: rg/shop", ""},
		{"", "quotas: [{name: standard_l8s_v3}, {name: standardDSv5Family}, {name: Cores}]\nunjoined: [{pool: later, new: true}]", ""},
		{"", "quotas: [{region: westeurop, limit: 1}]", `quotas: clusters.json has no region "westeurop", only westeurope`},
		{"", "quotas: [{subscription: s2}]", `no subscription "s2", only s1`},
		{"", "quotas: [{name: DSv5, limit: 1}]", `"DSv5" is not cores`},
		{"", "quotas: [{limit: -1}]", "quotas: a number is negative"},
		{"", "restrictions: [{size: D8s_v5}]", `the size "D8s_v5" is not on offer`},
		{"", "capacity: [{zone: westeurope-1}]", "none of 1, 2, 3"},
		{"", "subnets: [{name: pods}]", "needs its number of addresses"},
		{"", "unjoined: [{pool: systemx, machines: 1}]", `no pool "systemx"`},
		{"", "failures: [{operation: rotate}]", `"rotate" is none of`},
		{"", "faults: [{path: agentPools}]", "needs a status, a delay or drop"},
		{"", "usage: [{pool: system, cpu: 0.1, peakCPU: 2, peakAgo: 3h}, {workload: shop/web, memory: 1}]", ""},
		{"", "usage: [{pool: systemx}]", `usage: clusters.json has no pool "systemx"`},
		{"", "usage: [{cpu: .nan}]", "a share is not from 0 to 1000"},
		{"", "usage: [{pool: system, noMetricsServer: true}]", "only for a whole cluster"},
		{"", "unreachable: shpo", `no cluster "shpo"`},
		{"SHOP.yml", "", ""},
		{"Shop.json", `{"apiVersion": "v1", "kind": "PodList", "items": [{}]}`, "document 1, item 1 (Pod): metadata.name is missing"},
		{"notes.json", "[", ""},
		{"shpo.yaml", "", `shpo.yaml: clusters.json has no cluster "shpo", only shop`},
		{"clusters.json", "{\"value\": [\n{},]}", "clusters.json:2: this is not valid JSON"},
		{"clusters.json", `{"name": "one cluster"}`, `inside {"value": [...]}`},
		{"clusters.json", strings.Replace(shop, `[{"name"`, `[{"name": "system"}, {"name"`, 1), "pool system is listed twice"},
		{"clusters.json", strings.Replace(shop, "westeurope", "West Europe", 1), `its "location", "West Europe", is not`},
	} {
		err := startWith(t, cmp.Or(c.file, "scenario.yaml"), c.content)
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", c.content, err, c.want)
		}
	}
}
