package arm

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

func (a *Azure) listClusters(r *request) (reply, *refusal) {
	subscription, group := r.subscription(), r.PathValue("group")
	listed := slices.DeleteFunc(slices.Clone(a.clusters), func(c *cluster) bool {
		return !matches(subscription, c.subscription) || !matches(group, c.group)
	})
	return paged(a, r, listed, (*cluster).json), nil
}

func getCluster(c *cluster, _ *request) (reply, *refusal) { return reply{body: c.json()}, nil }

func listPools(c *cluster, r *request) (reply, *refusal) {
	return paged(c.azure, r, c.pools, (*pool).json), nil
}

func getPool(p *pool, _ *request) (reply, *refusal) { return reply{body: p.json()}, nil }

func listMachines(p *pool, _ *request) (reply, *refusal) {
	var machines []json.RawMessage
	group := p.cluster.spec.NodeResourceGroup
	for i, m := range p.machines {
		resource := strings.Replace(strings.TrimPrefix(m.ProviderID, "azure://"), strings.ToLower(group), group, 1)
		machines = append(machines, fmt.Appendf(nil,
			`{"id":%s,"name":%s,"type":"Microsoft.ContainerService/managedClusters/agentPools/machines","properties":{"network":{"ipAddresses":[{"ip":"10.224.%d.%d","family":"IPv4"}]},"resourceId":%s}}`,
			encode(p.id()+"/machines/"+m.Name), encode(m.Name), i/250, 4+i%250, encode(resource)))
	}
	return listReply(machines), nil
}

// https://learn.microsoft.com/rest/api/aks/agent-pools/get-upgrade-profile
func getUpgradeProfile(p *pool, _ *request) (reply, *refusal) {
	var upgrades []json.RawMessage
	for _, v := range released {
		if newer(v, p.spec.CurrentOrchestratorVersion) && !newer(v, p.cluster.spec.CurrentKubernetesVersion) {
			upgrades = append(upgrades, object{"kubernetesVersion": encode(v)}.json())
		}
	}
	return reply{body: object{
		"id": encode(p.id() + "/upgradeProfiles/default"), "name": encode("default"),
		"properties": object{
			"kubernetesVersion": encode(p.spec.CurrentOrchestratorVersion), "osType": encode(p.spec.OSType),
			"latestNodeImageVersion": encode(nodeImage(p.spec.OSSKU, latestImages)), "upgrades": array(upgrades),
		}.json(),
	}.json()}, nil
}
