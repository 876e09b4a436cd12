//go:build conformance && unix

// Package peers holds akspool and its simulator to the real az, kubectl, OpenTofu and azurerm provider.
package peers

import (
	"fmt"
	"strings"
	"testing"

	"akspool/test/sandbox"
)

const (
	subscription = "11111111-1111-1111-1111-111111111111"
	group        = "conformance"
	// The simulator serves two clusters that start alike: a peer changes one, and akspool the other.
	theirs, ours = "theirs", "ours"
)

var binary string

func TestMain(m *testing.M) { sandbox.Main(m, &binary) }

// rig is a running simulator, and an environment in which programs can reach nothing else.
type rig struct {
	*sandbox.Box
}

// start serves both clusters, each with these Kubernetes objects.
func start(t *testing.T, objects ...string) *rig {
	t.Parallel()
	r := &rig{sandbox.New(t)}
	r.Write("scenario/clusters.json", `{"value":[`+cluster(theirs)+","+cluster(ours)+`]}`)
	r.Write("scenario/scenario.yaml", "unlimited: true\n")
	for _, name := range []string{theirs, ours} {
		r.Write("scenario/"+name+".yaml", strings.Join(objects, "\n---\n"))
	}
	r.Simulate(binary, "--scenario", "scenario", "--speed", "200")
	return r
}

func clusterID(name string) string {
	return "/subscriptions/" + subscription + "/resourceGroups/" + group + "/providers/Microsoft.ContainerService/managedClusters/" + name
}

func cluster(name string) string {
	return fmt.Sprintf(`{"id":%q,"name":%q,"location":"westeurope","sku":{"name":"Base","tier":"Free"},"identity":{"type":"SystemAssigned"},
		"properties":{"kubernetesVersion":"1.33","currentKubernetesVersion":"1.33.5","dnsPrefix":%[2]q,"enableRBAC":true,"supportPlan":"KubernetesOfficial",
		"networkProfile":{"networkPlugin":"azure","networkPluginMode":"overlay","podCidr":"10.244.0.0/16","loadBalancerSku":"standard"},
		"autoUpgradeProfile":{"nodeOSUpgradeChannel":"NodeImage"},
		"agentPoolProfiles":[{"name":"system","mode":"System","count":2,"vmSize":"Standard_D4s_v5","nodeTaints":["CriticalAddonsOnly=true:NoSchedule"]}]}}`, clusterID(name), name)
}

// apply makes a change with akspool: a verb, then what follows the cluster's name.
func (r *rig) apply(cluster string, change ...string) {
	r.Helper()
	r.Run(binary, append([]string{change[0], cluster, "--yes"}, change[1:]...)...)
}

// export is a change in another tool's terms. Nothing is written.
func (r *rig) export(format, cluster string, change ...string) string {
	r.Helper()
	return r.Run(binary, append([]string{change[0], cluster, "--export", format}, change[1:]...)...)
}

func (r *rig) contains(text string, parts ...string) {
	r.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			r.Errorf("missing %q in:\n%s", part, text)
		}
	}
}
