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
	return paged(a, r, listed, r.showCluster), nil
}

func getCluster(c *cluster, r *request) (reply, *refusal) { return reply{body: r.showCluster(c)}, nil }

func listPools(c *cluster, r *request) (reply, *refusal) {
	return paged(c.azure, r, c.pools, r.showPool), nil
}

func getPool(p *pool, r *request) (reply, *refusal) { return reply{body: r.showPool(p)}, nil }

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
