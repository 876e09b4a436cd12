package azure

import (
	"context"
	"path"
	"strings"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/facts"
	"akspool/ops/txt"
)

const (
	networkVersion = "2024-05-01"
	managedSubnet  = "aks-subnet" // of the network that AKS makes in the node resource group
)

func init() { provide(facts.Subnets, (*Client).Subnet) }

// Subnet counts a subnet's addresses. An empty ID means the subnet that AKS made for the cluster.
// https://learn.microsoft.com/rest/api/virtualnetwork/virtual-networks/list-usage
func (c *Client) Subnet(ctx context.Context, r facts.Request) (ops.SubnetUsage, error) {
	cluster, id := r.Cluster, r.Key
	if id == "" {
		networks, err := c.list(ctx, "/subscriptions/"+cluster.ID.Subscription+"/resourceGroups/"+cluster.NodeGroup+
			"/providers/Microsoft.Network/virtualNetworks", networkVersion, "")
		if err != nil {
			return ops.SubnetUsage{}, err
		}
		if len(networks) == 0 {
			return ops.SubnetUsage{}, errs.Errorf(errs.NotFound, "resource group %s has no virtual network", cluster.NodeGroup)
		}
		id = text(networks[0].Get("id")) + "/subnets/" + managedSubnet
	}
	parts := strings.Split(id, "/")
	if len(parts) != 11 || parts[0] != "" || !strings.EqualFold(parts[9], "subnets") || path.Clean(id) != id {
		return ops.SubnetUsage{}, errs.Errorf(errs.Invalid, "%q is not a subnet's resource ID", id)
	}
	usages, err := c.list(ctx, strings.Join(parts[:9], "/")+"/usages", networkVersion, "")
	if err != nil {
		return ops.SubnetUsage{}, err
	}
	for _, usage := range usages {
		if !strings.EqualFold(usage.Get("id").Str, id) {
			continue
		}
		counted := ops.SubnetUsage{ID: txt.Clean(id), Used: int(usage.Get("currentValue").Int()), Limit: int(usage.Get("limit").Int())}
		if counted.Used < 0 || counted.Limit < 0 {
			return ops.SubnetUsage{}, errs.Errorf(errs.Remote, "Azure does not count the addresses of subnet %s", txt.Clean(parts[10]))
		}
		return counted, nil
	}
	return ops.SubnetUsage{}, errs.Errorf(errs.NotFound, "virtual network %s has no subnet %s", txt.Clean(parts[8]), txt.Clean(parts[10]))
}
