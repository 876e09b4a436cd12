package sim_test

import (
	"cmp"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/tidwall/gjson"

	"akspool/sim"
	"akspool/sim/arm"
	"akspool/sim/estate"
	"akspool/sim/simtest"
)

// recordings are bodies from the test recordings of Azure's own tools, by name. See docs/testing.md.
type recordings map[string]string

// otherServices are recordings of APIs that neither akspool nor the simulator has.
var otherServices = regexp.MustCompile(`/(cluster-upgrade-profile|kubernetes-versions|retail-prices-|monitor-metrics-|(node|pod)-metrics)`)

func loadRecordings(t *testing.T) recordings {
	files, _ := filepath.Glob("../../shared/recorded/*.json")
	more, _ := filepath.Glob("../../shared/recorded/more/*.json")
	if files = append(files, slices.DeleteFunc(more, otherServices.MatchString)...); len(files) == 0 {
		t.Skip("the recordings of Azure are not beside the repository")
	}
	all := recordings{}
	for _, file := range files {
		body, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		all[strings.TrimSuffix(filepath.Base(file), ".json")] = string(body)
	}
	return all
}

// exchange sets the scene of a recording and repeats its request.
type exchange struct {
	name    string
	status  int
	headers []string     // those about an operation
	before  estate.Props // the pool that the request finds, beside what the recorded reply says of it
	// sameValues wants the recorded values too, and not only their types.
	sameValues bool
	ask        func(c client, request string) answer
}

var (
	async      = []string{"Azure-AsyncOperation"}
	asyncAndAt = []string{"Azure-AsyncOperation", "Location"}
)

const subscription = "/subscriptions/" + estate.Subscription

func putIt(c client, request string) answer { return c.call(http.MethodPut, c.pool("it"), request) }

func getting(path string) func(client, string) answer {
	return func(c client, _ string) answer { return c.get(strings.Replace(path, "{cluster}", c.Main().ID(), 1)) }
}

func posting(path string) func(client, string) answer {
	return func(c client, request string) answer {
		return c.call(http.MethodPost, strings.Replace(path, "{cluster}", c.Main().ID(), 1), request)
	}
}

func gettingLocksOf(scope string) func(client, string) answer {
	return func(c client, _ string) answer {
		c.Azure.Set(func(s *arm.Settings) { s.Locks = []arm.Lock{{Name: "keep", Scope: scope, Level: "CanNotDelete"}} })
		return c.get(scope + "/providers/Microsoft.Authorization/locks")
	}
}

// maintaining puts the configurations of a recorded reply, and reads them again.
func maintaining(recording, path string) func(client, string) answer {
	return func(c client, _ string) answer {
		body, _ := os.ReadFile("../../shared/recorded/more/" + recording + ".json") // without it, the answer is wrong
		all := c.Main().ID() + "/maintenanceConfigurations"
		for _, m := range gjson.GetBytes(body, "[value,[@this]].0").Array() {
			c.call(http.MethodPut, all+"/"+m.Get("name").Str, m.Raw)
		}
		return c.get(all + path)
	}
}

func growing(c client) answer { return c.put("apps", `{"count":5}`) }

func upgrading(c client) answer {
	return c.call(http.MethodPost, c.pool("system")+"/upgradeNodeImageVersion", "")
}

func abortAStop(c client, _ string) answer {
	c.put("it", `{"powerState":{"code":"Stopped"}}`)
	return c.call(http.MethodPost, c.pool("it")+"/abort", "")
}

var running = estate.Props{"count": 2, "powerState": estate.Props{"code": "Running"}}

var exchanges = []exchange{
	{name: "pool-create", status: 201, headers: async, sameValues: true, ask: putIt},
	{name: "pool-create-autoscaled", status: 201, headers: async, sameValues: true, ask: putIt},
	{name: "pool-create-gpu", status: 201, headers: async, sameValues: true, ask: putIt},
	{name: "pool-create-spot", status: 201, headers: async, sameValues: true, ask: putIt},
	{name: "pool-create-windows", status: 201, headers: async, sameValues: true, ask: putIt},
	{name: "pool-scale", status: 200, headers: async, sameValues: true, ask: putIt, before: estate.Props{"count": 1}},
	{
		name: "pool-scale-virtual-machines", status: 200, headers: async, sameValues: true, ask: putIt,
		before: estate.Props{"virtualMachinesProfile": estate.Props{"scale": estate.Props{"manual": []estate.Props{{"size": "Standard_D2s_v3", "count": 3}}}}},
	},
	{name: "pool-autoscaler-raise-min", status: 200, headers: async, sameValues: true, ask: putIt, before: estate.Autoscaled(0, 3)},
	{name: "pool-update-labels-sparse", status: 200, headers: async, sameValues: true, ask: putIt, before: estate.Props{"nodeLabels": nil}},
	{name: "pool-update-etag", status: 200, headers: async, sameValues: true, ask: putIt, before: estate.Props{"nodeLabels": nil}},
	{name: "pool-update-tags", status: 200, headers: async, sameValues: true, ask: putIt, before: estate.Props{"tags": estate.Props{"key1": "value1"}}},
	{name: "pool-clear-labels", status: 200, headers: async, sameValues: true, ask: putIt, before: estate.Labelled("a", "b")},
	{name: "pool-clear-taints", status: 200, headers: async, sameValues: true, ask: putIt, before: estate.Tainted("a=b:PreferNoSchedule")},
	{name: "pool-abort", status: 202, headers: asyncAndAt, sameValues: true, before: running, ask: abortAStop},
	{name: "pool-get-canceled", status: 200, sameValues: true, before: running, ask: func(c client, _ string) answer {
		c.await(abortAStop(c, ""))
		return c.get(c.pool("it"))
	}},
	{name: "pool-get-stopped", status: 200, sameValues: true, before: running, ask: func(c client, _ string) answer {
		c.await(c.put("it", `{"powerState":{"code":"Stopped"}}`))
		return c.get(c.pool("it"))
	}},
	{name: "pool-delete", status: 202, headers: asyncAndAt, ask: func(c client, _ string) answer { return c.call(http.MethodDelete, c.pool("apps"), "") }},
	{name: "pool-delete-machines", status: 202, headers: asyncAndAt, ask: func(c client, request string) answer {
		scaleSet := strings.TrimRight(c.Main().Machines("apps")[0].Name, "0")
		return c.call(http.MethodPost, c.pool("apps")+"/deleteMachines", regexp.MustCompile(`aks-\w+-\d+-vmss`).ReplaceAllString(request, scaleSet))
	}},
	{name: "pool-list", status: 200, ask: getting("{cluster}/agentPools")},
	{name: "pool-list-deleting", status: 200, ask: func(c client, _ string) answer {
		c.call(http.MethodDelete, c.pool("it"), "")
		return c.get(c.Main().ID() + "/agentPools")
	}},
	{name: "machines-list", status: 200, ask: getting("{cluster}/agentPools/apps/machines")},
	{name: "cluster-get", status: 200, sameValues: true, ask: getting("{cluster}")},
	{name: "cluster-get-availability-set", status: 200, sameValues: true, ask: getting("{cluster}")},
	{name: "cluster-list", status: 200, sameValues: true, ask: func(c client, _ string) answer { return c.get(filepath.ToSlash(filepath.Dir(c.Main().ID()))) }},
	{name: "cluster-user-credential", status: 200, ask: posting("{cluster}/listClusterUserCredential")},
	{name: "operation-in-progress", status: 200, ask: func(c client, _ string) answer { return c.poll(growing(c)) }},
	{name: "operation-progress-text", status: 200, ask: func(c client, _ string) answer { return c.poll(c.put("it", `{"count":1}`)) }},
	{name: "operation-succeeded", status: 200, sameValues: true, ask: func(c client, _ string) answer { return c.await(growing(c)) }},
	{name: "operation-in-progress-with-error", status: 200, ask: func(c client, _ string) answer { return c.poll(upgrading(c)) }},
	{name: "operation-succeeded-with-error", status: 200, ask: func(c client, _ string) answer { return c.await(upgrading(c)) }},
	{name: "operation-canceled", status: 200, sameValues: true, ask: func(c client, _ string) answer {
		scale := growing(c)
		c.call(http.MethodPost, c.pool("apps")+"/abort", "")
		return c.await(scale)
	}},
	{name: "error-pool-not-found", status: 404, sameValues: true, ask: getting("{cluster}/agentPools/gone")},
	{name: "error-system-pool-taint", status: 400, sameValues: true, ask: putIt},
	{name: "error-authorization", status: 403, sameValues: true, ask: func(c client, _ string) answer {
		c.Azure.Set(func(s *arm.Settings) { s.Actions = []string{"*/read"} })
		return growing(c)
	}},
	{name: "error-bad-gateway-on-poll", status: 502, sameValues: true, ask: func(c client, _ string) answer {
		c.Inject(sim.Fault{Path: "/operations/", Status: http.StatusBadGateway})
		return c.poll(growing(c))
	}},
	{name: "subscriptions-list", status: 200, ask: getting("/subscriptions")},
	{name: "tenants-list", status: 200, ask: getting("/tenants")},
	{name: "pool-upgrade-profile", status: 200, ask: getting("{cluster}/agentPools/apps/upgradeProfiles/default")},
	{name: "locks-subscription", status: 200, ask: gettingLocksOf(subscription)},
	{name: "locks-group", status: 200, ask: gettingLocksOf(subscription + "/resourceGroups/" + estate.Group)},
	{name: "maintenance-list", status: 200, sameValues: true, ask: maintaining("maintenance-list", "")},
	{name: "maintenance-absolute-monthly", status: 200, sameValues: true, ask: maintaining("maintenance-absolute-monthly", "/aksManagedAutoUpgradeSchedule")},
	{name: "maintenance-default-legacy", status: 200, sameValues: true, ask: maintaining("maintenance-default-legacy", "/default")},
	{name: "compute-usages", status: 200, ask: getting(subscription + "/providers/Microsoft.Compute/locations/westeurope/usages")},
	{name: "resource-skus-excerpt", status: 200, ask: getting(subscription + "/providers/Microsoft.Compute/skus")},
	{name: "resource-graph-page", status: 200, ask: func(c client, _ string) answer {
		return posting("/providers/Microsoft.ResourceGraph/resources")(c, `{"query":"Resources | where type =~ 'microsoft.containerservice/managedclusters'","options":{"$top":1}}`)
	}},
}

// unserved are recordings of what the simulator does not do, with the reason.
var unserved = map[string]string{
	"cluster-autoscaler-enable": "akspool never writes a cluster", "cluster-autoscaler-disable": "akspool never writes a cluster",
	"run-command-result": "akspool runs no commands",
}

// unlike are the places where the simulator knowingly differs from a recording.
var unlike = map[string]string{
	"pool-create-gpu properties.osDiskSizeGB":                                  "recorded in 2022, before an ephemeral disk took all the local storage",
	"pool-create-windows properties.upgradeStrategy":                           "only the preview API has it",
	"tenants-list value.#.tenantBrandingLogoUrl":                               "a tenant need not have a logo",
	"pool-upgrade-profile properties.componentsByReleases.#.kubernetesVersion": "only the preview API has it",
	"subscriptions-list value.#.tenantId":                                      "documented since api-version 2019-06-01, and az needs it",
	"resource-skus-excerpt value.#.locationInfo.#.zones.#":                     "the recorded region has no zones",
}

// incidental are values that name things, tell the time or are prose.
var incidental = regexp.MustCompile(`(^|\.)(id|name|eTag|message|nodeImageVersion|nextLink|startTime|endTime)$`)

func TestRecordedRequestsGetTheRecordedAnswers(t *testing.T) {
	all := loadRecordings(t)
	everSeen := map[string]bool{}
	for name, body := range all {
		for path := range leaves(gjson.Parse(body)) {
			everSeen[lastTwo(path)] = true
		}
		if !strings.HasSuffix(name, ".request") && unserved[name] == "" && !slices.ContainsFunc(exchanges, func(e exchange) bool { return e.name == name }) {
			t.Errorf("nothing repeats %s", name)
		}
	}
	for _, e := range exchanges {
		t.Run(e.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				recorded := gjson.Parse(all[e.name])
				got := e.ask(client{t, simtest.Run(t, e.scene(recorded))}, all[e.name+".request"])
				if got.status != e.status {
					t.Fatalf("the status is %d, not %d: %s", got.status, e.status, got.body)
				}
				for _, header := range []string{"Azure-AsyncOperation", "Location", "Retry-After", "ETag"} {
					if (got.header.Get(header) != "") != slices.Contains(e.headers, header) {
						t.Errorf("header %s is %q", header, got.header.Get(header))
					}
				}
				e.compare(t, leaves(recorded), leaves(got.body), everSeen)
			})
		})
	}
}

func (e exchange) compare(t *testing.T, want, got map[string]gjson.Result, everSeen map[string]bool) {
	for _, path := range slices.Sorted(maps.Keys(want)) {
		value, found := got[path]
		same := found && (value.Type == want[path].Type || value.IsBool() && want[path].IsBool())
		if e.sameValues && !incidental.MatchString(path) {
			same = same && value.String() == want[path].String()
		}
		if excused := unlike[e.name+" "+path] != ""; same == excused {
			t.Errorf("%s is %s, and was recorded as %s (excused: %t)", path, cmp.Or(value.Raw, "missing"), want[path].Raw, excused)
		}
	}
	for path := range got {
		// A query decides what its rows hold.
		if !strings.HasPrefix(path, "data.") && !everSeen[lastTwo(path)] && unlike[e.name+" "+path] == "" {
			t.Errorf("no recording has %s", path)
		}
	}
}

// scene has the recorded clusters and pools, or else a cluster like those that the recordings were made on.
func (e exchange) scene(recorded gjson.Result) *sim.Scenario {
	items := []gjson.Result{recorded}
	if list := recorded.Get("value"); list.IsArray() {
		items = list.Array()
	}
	first := items[0].Get("properties")
	if first.Get("agentPoolProfiles").Exists() {
		return &sim.Scenario{Clusters: []byte(`{"value":[` + items[0].Raw + `]}`)}
	}
	cluster := estate.Of("", estate.Pool("apps", "D4s_v5", 4)).With(estate.TakesWindows)
	if version := first.Get("currentOrchestratorVersion"); version.Exists() {
		cluster.Version = version.Str
		cluster = cluster.With(estate.Props{"kubernetesVersion": first.Get("orchestratorVersion").Str})
	}
	if first.Get("maxPods").Int() == 110 {
		cluster = cluster.With(estate.Network(estate.Props{"networkPlugin": "kubenet", "networkPluginMode": nil}))
	}
	if e.before != nil || strings.HasPrefix(e.name, "pool-list") {
		for i, item := range items {
			pool := estate.Props(item.Get("properties").Value().(map[string]any))
			cluster.Pools = append(cluster.Pools, pool.With(estate.InState("Succeeded"), e.before, estate.Props{"name": "it" + strings.Repeat("s", len(items)-1-i)}))
		}
	}
	return estate.Scenario(sim.Settings{Settings: arm.Settings{
		Quotas:       []arm.Quota{{Limit: 1000}, {Name: arm.RegionalQuota, Limit: 1000}},
		Restrictions: []arm.Restriction{{Size: "Standard_NC6s_v3"}},
	}}, cluster, cluster.Named("rg-other", "aks-other"))
}

// leaves are a document's values by path. The items of an array share the path "#", and the first one counts.
func leaves(document gjson.Result) map[string]gjson.Result {
	found := map[string]gjson.Result{}
	var walk func(path string, value gjson.Result)
	walk = func(path string, value gjson.Result) {
		if value.Type != gjson.JSON {
			if _, taken := found[path]; !taken && value.Exists() {
				found[path] = value
			}
			return
		}
		for key, child := range value.ForEach {
			walk(strings.TrimPrefix(path+"."+cmp.Or(key.Str, "#"), "."), child)
		}
	}
	walk("", document)
	return found
}

// lastTwo lets a pool's property count as seen whether the pool stood alone, in a list or in a cluster.
func lastTwo(path string) string {
	parts := slices.DeleteFunc(strings.Split(path, "."), func(part string) bool {
		return slices.Contains([]string{"#", "value", "properties", "agentPoolProfiles"}, part)
	})
	return strings.Join(parts[max(len(parts)-2, 0):], ".")
}
