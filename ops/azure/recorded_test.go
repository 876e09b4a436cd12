package azure

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/tidwall/gjson"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/facts"
	"akspool/ops/window"
)

// readers say, by the start of a recording's name, what the product has to make of it. The first match wins.
var readers = []struct {
	prefix string
	read   func(t *testing.T, name, body string)
}{
	{"cluster-user-credential", readCredential},
	{"pool-upgrade-profile", readUpgrades},
	{"cluster-upgrade-profile", nil}, // akspool does not upgrade control planes
	{"cluster-", readClusters},
	{"pool-", readPools},
	{"operation-", readOperation},
	{"error-", readError},
	{"machines-", readMachines},
	{"subscriptions-", readSubscriptions},
	{"resource-graph-", readGraph},
	{"resource-skus-", readSizes},
	{"compute-usages", readQuotas},
	{"locks-", readLocks},
	{"tenants-", readTenants},
	{"kubernetes-versions", readReleases},
	{"monitor-metrics-", readMetrics},
	{"node-metrics", nil}, {"pod-metrics", nil}, // package kube reads these
	{"maintenance-", readMaintenance},
	// akspool asks for none of these.
	{"run-command-", nil},
	{"retail-prices-", nil},
}

func TestEveryRecordedReplyIsRead(t *testing.T) {
	files, _ := filepath.Glob("../../../shared/recorded/*.json")
	more, _ := filepath.Glob("../../../shared/recorded/more/*.json")
	if files = append(files, more...); len(files) == 0 {
		t.Skip("the recordings of Azure are not beside the repository")
	}
files:
	for _, file := range files {
		name := strings.TrimSuffix(filepath.Base(file), ".json")
		if strings.HasSuffix(name, ".request") {
			continue
		}
		body, err := os.ReadFile(file)
		must(t, err)
		for _, r := range readers {
			if strings.HasPrefix(name, r.prefix) {
				if r.read != nil {
					t.Run(name, func(t *testing.T) { synctest.Test(t, func(t *testing.T) { r.read(t, name, string(body)) }) })
				}
				continue files
			}
		}
		t.Errorf("nothing reads %s", name)
	}
}

func asList(body string) string {
	if gjson.Get(body, "value").IsArray() {
		return body
	}
	return `{"value":[` + body + `]}`
}

func readClusters(t *testing.T, name, body string) {
	client, _ := play(t, ok(asList(body)), page(""))
	var clusters []ops.Cluster
	must(t, client.Clusters(t.Context(), "s", func(page []ops.Cluster) { clusters = page }))
	same(t, len(clusters), 1)
	got, doc := clusters[0], gjson.Get(asList(body), "value.0")
	same(t, got.ID.Name, doc.Get("name").Str)
	same(t, got.Version, doc.Get("properties.currentKubernetesVersion").Str)
	profiles := doc.Get("properties.agentPoolProfiles").Array()
	same(t, len(got.Pools), len(profiles))
	for i, pool := range got.Pools {
		checkPool(t, pool, profiles[i].Get("name").Str, profiles[i])
	}
	if name == "cluster-get" {
		got.Pools = nil
		same(t, got, ops.Cluster{
			ID: got.ID, Location: "westus3", Version: "1.33.5", Tier: "Standard", State: ops.Succeeded, MaxPools: 100, ReadAt: time.Now(),
			PolicyAddon: true, NodeOSChannel: "NodeImage",
			NodeGroup: "MC_" + got.ID.Group + "_" + got.ID.Name + "_westus3",
			Network:   ops.Network{Plugin: "azure", Overlay: true, PodCIDR: "10.244.0.0/16", OutboundType: "loadBalancer", OutboundIPs: 1},
		})
	}
}

func readUpgrades(t *testing.T, _, body string) {
	client, _ := play(t, ok(body))
	upgrades, err := client.Upgrades(t.Context(), facts.Request{Cluster: ops.Cluster{ID: testCluster}, Key: "apps"})
	must(t, err)
	same(t, upgrades, ops.Upgrades{LatestImage: gjson.Get(body, "properties.latestNodeImageVersion").Str})
}

func readLocks(t *testing.T, name, body string) {
	want := map[string]string{
		"locks-group":        "the ReadOnly lock cli-test-lock000002 on resource group cli_test_readonly_resource_group_lock000001",
		"locks-subscription": "the CanNotDelete lock cli-test-lock000003 on virtualNetworks/cli.lock.rsrc000002",
	}[name]
	client, _ := play(t, ok(body))
	locks, err := client.Locks(t.Context(), facts.Request{Cluster: ops.Cluster{ID: testCluster}})
	must(t, err)
	if len(locks.Found) != 1 || locks.Found[0].String() != want || locks.Unread != nil {
		t.Errorf("%s reads as %+v", name, locks)
	}
}

func readMaintenance(t *testing.T, name, body string) {
	client, _ := play(t, ok(asList(body)))
	configurations, err := client.Maintenance(t.Context(), facts.Request{Cluster: ops.Cluster{ID: testCluster}})
	must(t, err)
	var openings []string
	for _, m := range configurations {
		w, err := m.Window()
		must(t, err)
		opens, _ := window.All{w}.Opens(time.Date(2021, time.November, 25, 0, 0, 0, 0, time.UTC))
		openings = append(openings, opens.Format(time.RFC3339))
	}
	same(t, openings, map[string][]string{
		"maintenance-list":             {"2123-01-01T00:00:00+05:30", "2123-01-26T09:00:00-08:00"},
		"maintenance-absolute-monthly": {"2023-07-01T09:00:00-08:00"},
		"maintenance-default-legacy":   {"2021-12-01T01:00:00Z"},
	}[name])
}

func readTenants(t *testing.T, _, body string) {
	client, _ := play(t, ok(body))
	tenants, err := client.Tenants(t.Context())
	must(t, err)
	recorded := gjson.Get(body, "value.0")
	if want := (ops.Tenant{ID: recorded.Get("tenantId").Str, Name: recorded.Get("displayName").Str}); want.ID == "" || !slices.Equal(tenants, []ops.Tenant{want}) {
		t.Errorf("got %+v", tenants)
	}
}

func readPools(t *testing.T, _, body string) {
	client, _ := play(t, ok(asList(body)), page(""))
	pools, err := client.Pools(t.Context(), testCluster)
	must(t, err)
	items := gjson.Get(asList(body), "value").Array()
	same(t, len(pools), len(items))
	for i, pool := range pools {
		checkPool(t, pool, items[i].Get("name").Str, items[i].Get("properties"))
	}
}

// checkPool writes the pool back, and wants all of it in the request but what only Azure sets.
func checkPool(t *testing.T, pool ops.Pool, name string, properties gjson.Result) {
	same(t, []string{pool.Name, string(pool.State), string(pool.Type), pool.ETag},
		[]string{name, properties.Get("provisioningState").Str, properties.Get("type").Str, properties.Get("eTag").Str})
	if pool.Size == "" || pool.Type != ops.VirtualMachines && int64(pool.Count) != properties.Get("count").Int() {
		t.Errorf("pool %s reads as %d x %q", name, pool.Count, pool.Size)
	}
	client, s := play(t, started(http.StatusOK, ""))
	_, err := client.UpdatePool(t.Context(), pool)
	must(t, err)
	var want map[string]any
	var written struct{ Properties map[string]any }
	must(t, json.Unmarshal([]byte(properties.Raw), &want))
	must(t, json.Unmarshal([]byte(s.sent[0].body), &written))
	for _, readOnly := range []string{"name", "provisioningState", "currentOrchestratorVersion", "eTag", "nodeImageVersion", "virtualMachineNodesStatus"} {
		delete(want, readOnly)
	}
	if diff := cmp.Diff(want, written.Properties); diff != "" {
		t.Errorf("pool %s written back, -read +written:\n%s", name, diff)
	}
}

func readOperation(t *testing.T, name, body string) {
	client, _ := play(t, started(http.StatusOK, ""), ok(body))
	op, err := client.UpdatePool(t.Context(), testPool)
	must(t, err)
	status, err := op.Poll(t.Context())
	must(t, err)
	same(t, string(status.State), gjson.Get(body, "status").Str)
	same(t, status.State.Busy(), strings.Contains(name, "progress"))
	same(t, status.Err != nil, name == "operation-canceled")
}

func readError(t *testing.T, name, body string) {
	want := map[string]struct {
		status int
		kind   errs.Kind
		code   string
	}{
		"error-authorization":       {http.StatusForbidden, errs.Forbidden, "AuthorizationFailed"},
		"error-bad-gateway-on-poll": {http.StatusBadGateway, errs.Transient, "BadGatewayConnection"},
		"error-pool-not-found":      {http.StatusNotFound, errs.NotFound, "NotFound"},
		"error-system-pool-taint":   {http.StatusBadRequest, errs.Remote, "SystemPoolHasRestrictedTaint"},
	}[name]
	client, _ := play(t, reply{status: want.status, body: body})
	_, err := client.UpdatePool(t.Context(), testPool)
	wantError(t, err, want.kind, "("+want.code+"). ", gjson.Get(body, "[message,error.message].0").Str[:40])
}

func readCredential(t *testing.T, _, body string) {
	client, _ := play(t, ok(body))
	config, err := client.Kubeconfig(t.Context(), testCluster)
	must(t, err)
	var want struct{ Kubeconfigs []struct{ Value []byte } }
	must(t, json.Unmarshal([]byte(body), &want))
	same(t, config, want.Kubeconfigs[0].Value)
}

func readMachines(t *testing.T, _, body string) {
	client, _ := play(t, ok(body))
	machines, err := client.Machines(t.Context(), facts.Request{Cluster: ops.Cluster{ID: testCluster}, Key: "apps"})
	must(t, err)
	same(t, len(machines), 2)
	for i, m := range machines {
		if !strings.HasSuffix(m.Name, fmt.Sprintf("-vmss%06d", i)) || !strings.HasSuffix(m.ResourceID, fmt.Sprint("/virtualMachines/", i)) {
			t.Errorf("machine %d is %v", i, m)
		}
	}
}

func readSubscriptions(t *testing.T, _, body string) {
	client, _ := play(t, ok(body))
	subscriptions, err := client.Subscriptions(t.Context())
	must(t, err)
	items := gjson.Get(body, "value").Array()
	same(t, len(subscriptions), len(items))
	for i, s := range subscriptions {
		same(t, []string{s.ID, s.Name}, []string{items[i].Get("subscriptionId").Str, items[i].Get("displayName").Str})
		same(t, s.Disabled, items[i].Get("state").Str == "Disabled")
	}
}

func readGraph(t *testing.T, _, body string) {
	client, s := play(t, ok(body), ok(`{"data":[]}`))
	must(t, client.GraphClusters(t.Context(), nil, "", func(clusters []ops.Cluster) { t.Errorf("network resources read as %v", clusters) }))
	same(t, gjson.Get(s.sent[1].body, "options.$skipToken").Str, gjson.Get(body, "$skipToken").Str)
}

func readSizes(t *testing.T, _, body string) {
	client, _ := play(t, ok(body))
	sizes, err := client.Sizes(t.Context(), facts.Request{Cluster: ops.Cluster{ID: ops.ClusterID{Subscription: "s"}, Location: "westus"}})
	must(t, err)
	same(t, []bool{sizes[0].Restricted, sizes[1].Restricted}, []bool{true, false})
	same(t, sizes[0].EphemeralGiB, 0)
	same(t, sizes[2], ops.Size{
		Name: "Standard_E8-2ads_v5", Family: "standardEADSv5Family", VCPUs: 8, UsableVCPUs: 2, MemoryGiB: 64,
		MaxDataDisks: 16, LocalGiB: 300, EphemeralGiB: 300, EncryptionAtHost: true, UltraDisks: true,
	})
}

func readQuotas(t *testing.T, _, body string) {
	client, _ := play(t, ok(body))
	quotas, err := client.Quotas(t.Context(), facts.Request{Cluster: ops.Cluster{ID: ops.ClusterID{Subscription: "s"}, Location: "westus"}})
	must(t, err)
	same(t, len(quotas), 165)
	for _, name := range []string{"cores", "lowPriorityCores", "standardEADSv5Family"} {
		if quota, found := quotas.Find(name); !found || quota.Limit == 0 || quota.Label == "" {
			t.Errorf("quota %s is %+v", name, quota)
		}
	}
}
