package azure

import (
	"context"
	"path"
	"strings"

	"github.com/tidwall/gjson"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/facts"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

const networkVersion = "2024-05-01"

func init() { provide(facts.Subnets, (*Client).Subnet) }

// Subnet counts a subnet's addresses. An empty ID means the subnet that AKS made for the cluster.
func (c *Client) Subnet(ctx context.Context, r facts.Request) (ops.SubnetUsage, error) {
	id := r.Key
	if parts := strings.Split(id, "/"); id != "" && (len(parts) != 11 || parts[0] != "" || !strings.EqualFold(parts[9], "subnets") || path.Clean(id) != id) {
		return ops.SubnetUsage{}, errs.Errorf(errs.Invalid, "%q is not a subnet's resource ID", id)
	}
	r.Key = facts.NetworkOf(id)
	network, err := c.Network(ctx, r)
	if err != nil {
		return ops.SubnetUsage{}, err
	}
	return network.Subnet(id)
}

func init() { provide(facts.Networks, (*Client).Network) }

// Network counts the addresses of a virtual network's subnets. An empty ID means the network that AKS made for the cluster.
// https://learn.microsoft.com/rest/api/virtualnetwork/virtual-networks/list-usage
func (c *Client) Network(ctx context.Context, r facts.Request) (ops.NetworkUsage, error) {
	cluster, id := r.Cluster, r.Key
	if id == "" {
		networks, err := c.list(ctx, "/subscriptions/"+cluster.ID.Subscription+"/resourceGroups/"+cluster.NodeGroup+
			"/providers/Microsoft.Network/virtualNetworks", networkVersion, "")
		if err != nil {
			return ops.NetworkUsage{}, err
		}
		if len(networks) == 0 {
			return ops.NetworkUsage{}, errs.Errorf(errs.NotFound, "resource group %s has no virtual network", cluster.NodeGroup)
		}
		id = text(networks[0].Get("id"))
	}
	if parts := strings.Split(id, "/"); len(parts) != 9 || parts[0] != "" || path.Clean(id) != id {
		return ops.NetworkUsage{}, errs.Errorf(errs.Invalid, "%q is not a virtual network's resource ID", id)
	}
	usages, err := c.list(ctx, id+"/usages", networkVersion, "")
	return ops.NetworkUsage{ID: txt.Clean(id), Subnets: seq.Map(usages, func(usage gjson.Result) ops.SubnetUsage {
		return ops.SubnetUsage{ID: text(usage.Get("id")), Used: int(usage.Get("currentValue").Int()), Limit: int(usage.Get("limit").Int())}
	})}, err
}
