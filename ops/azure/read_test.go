package azure

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/tidwall/gjson"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/facts"
	"akspool/ops/txt"
)

func same[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func page(next string, items ...string) reply {
	return ok(fmt.Sprintf(`{"value":[%s],"nextLink":%q}`, strings.Join(items, ","), next))
}

func clusterNamed(name string) string {
	return fmt.Sprintf(`{"id":%q,"properties":{"agentPoolProfiles":[]}}`, ops.ClusterID{Subscription: "s", Group: "g", Name: name})
}

func TestListsAreReadPastEmptyPages(t *testing.T) {
	client, s := play(t, page(armHost+":443/2?$filter=a eq 1", clusterNamed("a")), page(armHost+"/3"),
		page(armHost+"/4", clusterNamed("b"), `{"id":"something else"}`), ok(`{"value":[],"nextLink":null}`))
	var pages []string
	must(t, client.Clusters(t.Context(), "s", func(clusters []ops.Cluster) {
		pages = append(pages, fmt.Sprint(len(clusters), clusters[0].ID.Name))
	}))
	same(t, pages, []string{"1a", "1b"})
	same(t, len(s.sent), 4)
	same(t, s.sent[0].URL.Query().Get("api-version"), "2026-08-01")
	same(t, s.sent[1].URL.RawQuery, "$filter=a%20eq%201")
}

func TestAListThatBreaksOffGivesNothing(t *testing.T) {
	for says, second := range map[string]reply{"403": {status: http.StatusForbidden}, "already read": page(armHost + "/2")} {
		client, _ := play(t, page(armHost+"/2", `{"name":"vm0"}`), second)
		machines, err := client.Machines(t.Context(), facts.Request{Cluster: ops.Cluster{ID: testCluster}, Key: "apps"})
		if machines != nil || err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("got %v, %v", machines, err)
		}
	}
}

func TestAnAddressOnAnotherHostIsNotFollowed(t *testing.T) {
	for _, address := range []string{"https://elsewhere.test/2", "http://management.azure.com/2", armHost + ":8443/2", armHost + "@elsewhere.test/2"} {
		client, s := play(t, page(address), reply{status: http.StatusOK, headers: []string{"Azure-AsyncOperation", address}})
		_, err := client.Pools(t.Context(), testCluster)
		wantError(t, err, errs.Remote, "not followed")
		op, err := client.UpdatePool(t.Context(), testPool)
		must(t, err)
		_, err = op.Poll(t.Context())
		wantError(t, err, errs.Remote, "not followed")
		same(t, len(s.sent), 2)
	}
}

func TestGraphPagesAndQuotes(t *testing.T) {
	client, s := play(t, ok(`{"data":[`+clusterNamed("a")+`],"resultTruncated":"false","$skipToken":"more"}`), ok(`{"data":[`+clusterNamed("b")+`]}`))
	var found []string
	must(t, client.GraphClusters(t.Context(), []string{"s"}, `x" or "\`, func(clusters []ops.Cluster) {
		found = append(found, fmt.Sprint(clusters[0].ID.Name, clusters[0].Lagging))
	}))
	same(t, found, []string{"atrue", "btrue"})
	same(t, gjson.Get(s.sent[1].body, "options.$skipToken").Str, "more")
	if query := gjson.Get(s.sent[0].body, "query").Str; !strings.Contains(query, `name =~ "x\" or \"\\" |`) {
		t.Errorf("query: %s", query)
	}
}

func TestATruncatedGraphIsNotTheWholeFleet(t *testing.T) {
	client, _ := play(t, ok(`{"data":[`+clusterNamed("a")+`],"resultTruncated":"true"}`))
	wantError(t, client.GraphClusters(t.Context(), []string{"s"}, "", func([]ops.Cluster) {}), errs.Remote, "incomplete list")
}

func TestTextIsCleanedButTheSpecIsNot(t *testing.T) {
	const profile = `{"name":"a\u001b","vmSize":"b\u001b","provisioningState":"c\u009b","tags":{"k":"line\nbreak"},` +
		`"status":{"provisioningError":{"code":"d\u001b","message":"e\u001b"}}}`
	client, _ := play(t, ok(`{"id":"`+testCluster.String()+`","location":"\u001b","tags":{"\u001b":"\u202e"},"properties":{"agentPoolProfiles":[`+profile+`]}}`))
	cluster, err := client.Cluster(t.Context(), testCluster)
	must(t, err)
	if shown := fmt.Sprint(cluster, cluster.Pools[0].LastError()); shown != txt.Clean(shown) {
		t.Errorf("unclean: %q", shown)
	}
	same(t, cluster.Pools[0].Spec, profile)
}

func TestSizesKnowTheirZones(t *testing.T) {
	client, _ := play(t, page("", `{"resourceType":"disks","locations":["west"]}`, `{"resourceType":"virtualMachines","locations":["east"]}`,
		`{"resourceType":"virtualMachines","name":"A","locations":["West"],"locationInfo":[{"zones":["3","1","2"]}],
		"capabilities":[{"name":"vCPUs","value":"2"},{"name":"MemoryGB","value":"3.5"},{"name":"CpuArchitectureType","value":"Arm64"}],
		"restrictions":[{"type":"Zone","restrictionInfo":{"zones":["2"]}}]}`))
	sizes, err := client.Sizes(t.Context(), facts.Request{Cluster: ops.Cluster{ID: ops.ClusterID{Subscription: "s"}, Location: "west"}})
	must(t, err)
	same(t, sizes, ops.Sizes{{Name: "A", VCPUs: 2, UsableVCPUs: 2, MemoryGiB: 3.5, Arm64: true, Zones: []string{"1", "3"}, RestrictedZones: []string{"2"}}})
}

func TestSubnet(t *testing.T) {
	const network = "/subscriptions/s/resourceGroups/nodes/providers/Microsoft.Network/virtualNetworks/v"
	client, s := play(t, page("", `{"id":"`+network+`"}`), page("",
		`{"id":"`+network+`/subnets/gateway","currentValue":-1.0,"limit":-1.0}`,
		`{"id":"`+strings.ToUpper(network)+`/subnets/aks-subnet","currentValue":222.0,"limit":251.0}`))
	cluster := ops.Cluster{ID: testCluster, NodeGroup: "nodes"}
	usage, err := client.Subnet(t.Context(), facts.Request{Cluster: cluster, Key: ""})
	must(t, err)
	same(t, usage, ops.SubnetUsage{ID: network + "/subnets/aks-subnet", Used: 222, Limit: 251})
	same(t, s.sent[1].URL.Path, network+"/usages")
	for id, kind := range map[string]errs.Kind{
		network + "/subnets/gateway": errs.Remote, network + "/subnets/gone": errs.NotFound, network: errs.Invalid,
	} {
		_, err = client.Subnet(t.Context(), facts.Request{Cluster: cluster, Key: id})
		wantError(t, err, kind)
	}
}

func TestActivityKeepsThisClustersFailures(t *testing.T) {
	event := func(resource, status string) string {
		const message = `{"status":"Failed","error":{"code":"ResourceOperationFailure","message":"m","details":[{"code":"AllocationFailed","message":"no room"}]}}`
		return fmt.Sprintf(`{"resourceId":%q,"status":{"value":%q},"properties":{"statusMessage":%q}}`, resource, status, message)
	}
	denied, cluster := reply{status: http.StatusForbidden}, ops.Cluster{ID: testCluster, NodeGroup: "o'brien"}
	client, s := play(t, denied, page("", event(testPool.ID(), "Failed"), event(testPool.ID(), "Started"), event(testCluster.String()+"2/agentPools/apps", "Failed")), denied, page(""))
	found, err := client.Activity(t.Context(), facts.Request{Cluster: cluster})
	must(t, err)
	same(t, found, []ops.Activity{{Resource: testPool.ID(), Status: "Failed", Code: "AllocationFailed", Message: "no room"}})
	documented := regexp.MustCompile(`^eventTimestamp ge '\S+' and eventTimestamp le '\S+' and resourceGroupName eq 'o''brien'$`)
	if filter := s.sent[0].URL.Query().Get("$filter"); !documented.MatchString(filter) {
		t.Errorf("filter: %s", filter)
	}
	_, err = client.Activity(t.Context(), facts.Request{Cluster: cluster})
	wantError(t, err, errs.Forbidden) // half a log does not show that nothing failed
}

func TestMissingActions(t *testing.T) {
	client, _ := play(t, page("", `{"actions":["*/read"]}`, `{"actions":["microsoft.containerservice/*"],"notActions":["*/delete","*/read"]}`))
	const pools = "Microsoft.ContainerService/managedClusters/agentPools/"
	missing, err := client.MissingActions(t.Context(), testCluster, []string{pools + "read", pools + "write", pools + "delete", "Microsoft.Network/x/join/action"})
	must(t, err)
	same(t, missing, []string{pools + "delete", "Microsoft.Network/x/join/action"})
}

func TestAnUnreadableListOfMachinesIsNotAnEmptyOne(t *testing.T) {
	for body, kind := range map[string]errs.Kind{"": errs.Transient, "null": errs.Transient, "<html>": errs.Transient, `{"value":7}`: errs.Remote} {
		client, _ := play(t, ok(body))
		_, err := client.Machines(t.Context(), facts.Request{Cluster: ops.Cluster{ID: testCluster}, Key: "apps"})
		wantError(t, err, kind)
	}
}

func TestMachinesAndUpgradesMayLackProperties(t *testing.T) {
	client, _ := play(t, page(armHost+"/2", `{"name":"vm0\u001b"}`), page("", `{"name":"vm1","properties":{"resourceId":"/vm/1","new":1}}`),
		ok(`{"properties":{"latestNodeImageVersion":"image","upgrades":[{"kubernetesVersion":"1.33.5"},null,{}]}}`), ok(`{}`))
	machines, err := client.Machines(t.Context(), facts.Request{Cluster: ops.Cluster{ID: testCluster}, Key: "apps"})
	must(t, err)
	same(t, machines, []ops.Machine{{Name: "vm0\ufffd"}, {Name: "vm1", ResourceID: "/vm/1"}})
	for _, want := range []ops.Upgrades{{Versions: []string{"1.33.5"}, LatestImage: "image"}, {}} {
		upgrades, err := client.Upgrades(t.Context(), facts.Request{Cluster: ops.Cluster{ID: testCluster}, Key: "apps"})
		must(t, err)
		same(t, upgrades, want)
	}
}
