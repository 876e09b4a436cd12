package azure

import (
	"cmp"
	"context"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/to"
	aks "github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/containerservice/armcontainerservice/v9"
	"github.com/tidwall/gjson"

	"akspool/ops"
	"akspool/ops/seq"
)

// Pools reads the pool resources themselves, the only base for a write.
func (c *Client) Pools(ctx context.Context, id ops.ClusterID) ([]ops.Pool, error) {
	items, err := c.listAKS(ctx, id.Subscription, func(ctx context.Context, f *aks.ClientFactory) (any, error) {
		return f.NewAgentPoolsClient().NewListPager(id.Group, id.Name, nil).NextPage(ctx)
	})
	var pools []ops.Pool
	for _, item := range items {
		switch name, properties := item.Get("name"), item.Get("properties"); {
		case name.Str != "" && len(properties.Map()) > 0:
			pools = append(pools, decodePool(id, name, properties))
		case name.Str != "" || item.Get("id").Str != "" || len(properties.Map()) > 0:
			// Left out, it would pass for deleted. Kept, a write would wipe its settings.
			return nil, lacking("a pool of cluster " + id.Name)
		}
	}
	return pools, err
}

// Machines lists a pool's VMs, including those that never joined.
func (c *Client) Machines(ctx context.Context, id ops.ClusterID, pool string) ([]ops.Machine, error) {
	items, err := c.listAKS(ctx, id.Subscription, func(ctx context.Context, f *aks.ClientFactory) (any, error) {
		return f.NewMachinesClient().NewListPager(id.Group, id.Name, pool, nil).NextPage(ctx)
	})
	return seq.Map(items, func(m gjson.Result) ops.Machine {
		return ops.Machine{Name: text(m.Get("name")), ResourceID: text(m.Get("properties.resourceId"))}
	}), err
}

// Upgrades lists what a pool can be upgraded to.
func (c *Client) Upgrades(ctx context.Context, id ops.ClusterID, pool string) (ops.Upgrades, error) {
	doc, err := c.read(ctx, id.Subscription, func(ctx context.Context, f *aks.ClientFactory) (any, error) {
		return f.NewAgentPoolsClient().GetUpgradeProfile(ctx, id.Group, id.Name, pool, nil)
	})
	return ops.Upgrades{
		Versions:    seq.Map(doc.Get("properties.upgrades.#.kubernetesVersion").Array(), text),
		LatestImage: text(doc.Get("properties.latestNodeImageVersion")),
	}, err
}

// CreatePool fails with a Conflict if the name is taken.
func (c *Client) CreatePool(ctx context.Context, pool ops.Pool) (ops.AzureOperation, error) {
	return c.put(ctx, pool, &aks.AgentPoolsClientBeginCreateOrUpdateOptions{IfNoneMatch: new("*")})
}

// UpdatePool fails with a Conflict if the pool has changed since it was read, or is gone.
func (c *Client) UpdatePool(ctx context.Context, pool ops.Pool) (ops.AzureOperation, error) {
	return c.put(ctx, pool, &aks.AgentPoolsClientBeginCreateOrUpdateOptions{IfMatch: new(cmp.Or(pool.ETag, "*"))})
}

func (c *Client) put(ctx context.Context, pool ops.Pool, condition *aks.AgentPoolsClientBeginCreateOrUpdateOptions) (ops.AzureOperation, error) {
	body := `{"properties":` + string(pool.Spec.Writable()) + `}`
	return c.begin(ctx, pool, body, func(ctx context.Context, f *aks.ClientFactory) (any, error) {
		return f.NewAgentPoolsClient().BeginCreateOrUpdate(ctx, pool.Cluster.Group, pool.Cluster.Name, pool.Name, aks.AgentPool{}, condition)
	})
}

// DeletePool deletes under If-Match, if there is an ETag.
func (c *Client) DeletePool(ctx context.Context, pool ops.Pool) (ops.AzureOperation, error) {
	var condition aks.AgentPoolsClientBeginDeleteOptions
	if pool.ETag != "" {
		condition.IfMatch = &pool.ETag
	}
	return c.begin(ctx, pool, "", func(ctx context.Context, f *aks.ClientFactory) (any, error) {
		return f.NewAgentPoolsClient().BeginDelete(ctx, pool.Cluster.Group, pool.Cluster.Name, pool.Name, &condition)
	})
}

// DeleteMachines removes the named machines. Azure neither cordons nor drains them.
func (c *Client) DeleteMachines(ctx context.Context, pool ops.Pool, names []string) (ops.AzureOperation, error) {
	machines := aks.AgentPoolDeleteMachinesParameter{MachineNames: to.SliceOfPtrs(names...)}
	return c.begin(ctx, pool, "", func(ctx context.Context, f *aks.ClientFactory) (any, error) {
		return f.NewAgentPoolsClient().BeginDeleteMachines(ctx, pool.Cluster.Group, pool.Cluster.Name, pool.Name, machines, nil)
	})
}

// Abort stops whichever operation on the pool is the latest. It fails with a Conflict if that has ended.
func (c *Client) Abort(ctx context.Context, pool ops.Pool) (ops.AzureOperation, error) {
	return c.begin(ctx, pool, "", func(ctx context.Context, f *aks.ClientFactory) (any, error) {
		return f.NewAgentPoolsClient().BeginAbortLatestOperation(ctx, pool.Cluster.Group, pool.Cluster.Name, pool.Name, nil)
	})
}

// UpgradeImage reimages the pool's nodes with the latest image.
func (c *Client) UpgradeImage(ctx context.Context, pool ops.Pool) (ops.AzureOperation, error) {
	return c.begin(ctx, pool, "", func(ctx context.Context, f *aks.ClientFactory) (any, error) {
		return f.NewAgentPoolsClient().BeginUpgradeNodeImageVersion(ctx, pool.Cluster.Group, pool.Cluster.Name, pool.Name, nil)
	})
}
