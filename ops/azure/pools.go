package azure

import (
	"cmp"
	"context"
	"net/http"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/to"
	aks "github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/containerservice/armcontainerservice/v9"

	"akspool/ops"
	"akspool/ops/facts"
	"akspool/ops/props"
)

// Pools reads the pool resources themselves. A write may start from these only, not from a cluster's summary of them.
func (c *Client) Pools(ctx context.Context, id ops.ClusterID) ([]ops.Pool, error) {
	first, err := c.read(ctx, id.Subscription, func(ctx context.Context, f *aks.ClientFactory) (any, error) {
		return f.NewAgentPoolsClient().NewListPager(id.Group, id.Name, nil).NextPage(ctx)
	})
	items, err := c.all(ctx, first, err)
	var pools []ops.Pool
	for _, item := range items {
		switch name, properties := item.Get("name"), item.Get("properties"); {
		case name.Str != "" && len(properties.Map()) > 0:
			pools = append(pools, decodePool(id, name, properties))
		case name.Str != "" || item.Get("id").Str != "" || len(properties.Map()) > 0:
			// Leaving the pool out would make it look deleted, and writing it back would wipe its settings.
			return nil, missingProperties("a pool of cluster " + id.Name)
		}
	}
	return pools, err
}

// CreatePool fails with a Conflict if the name is taken.
func (c *Client) CreatePool(ctx context.Context, pool ops.Pool) (ops.AzureOperation, error) {
	return c.put(ctx, pool, pool.Spec.Writable(), &aks.AgentPoolsClientBeginCreateOrUpdateOptions{IfNoneMatch: new("*")})
}

// UpdatePool fails with a Conflict if the pool has changed since it was read, or is gone.
func (c *Client) UpdatePool(ctx context.Context, pool ops.Pool, edits ...props.Edit) (ops.AzureOperation, error) {
	spec := pool.Spec.With(edits...).Writable()
	if asked := props.Edits(edits); asked.Has(props.Image) { // only a rollback names the image
		spec = spec.With(asked.Spec().Value(props.Image))
	}
	return c.put(ctx, pool, spec, &aks.AgentPoolsClientBeginCreateOrUpdateOptions{IfMatch: new(cmp.Or(pool.ETag, "*"))})
}

func (c *Client) put(ctx context.Context, pool ops.Pool, spec props.Spec, condition *aks.AgentPoolsClientBeginCreateOrUpdateOptions) (ops.AzureOperation, error) {
	body := `{"properties":` + string(spec) + `}`
	return c.begin(ctx, pool, body, func(ctx context.Context, f *aks.ClientFactory) (any, error) {
		return f.NewAgentPoolsClient().BeginCreateOrUpdate(ctx, pool.Cluster.Group, pool.Cluster.Name, pool.Name, aks.AgentPool{}, condition)
	})
}

// DeletePool deletes under If-Match, if there is an ETag.
func (c *Client) DeletePool(ctx context.Context, pool ops.Pool) (ops.AzureOperation, error) {
	return c.delete(ctx, pool, aks.AgentPoolsClientBeginDeleteOptions{})
}

func (c *Client) DeletePoolIgnoringBudgets(ctx context.Context, pool ops.Pool) (ops.AzureOperation, error) {
	return c.delete(ctx, pool, aks.AgentPoolsClientBeginDeleteOptions{IgnorePodDisruptionBudget: new(true)})
}

func (c *Client) delete(ctx context.Context, pool ops.Pool, condition aks.AgentPoolsClientBeginDeleteOptions) (ops.AzureOperation, error) {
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

// UpgradeImage takes the latest image, or that of a snapshot. The header is how az names the snapshot.
func (c *Client) UpgradeImage(ctx context.Context, pool ops.Pool, snapshot string) (ops.AzureOperation, error) {
	if snapshot != "" {
		ctx = policy.WithHTTPHeader(ctx, http.Header{"Akssnapshotid": {snapshot}})
	}
	return c.begin(ctx, pool, "", func(ctx context.Context, f *aks.ClientFactory) (any, error) {
		return f.NewAgentPoolsClient().BeginUpgradeNodeImageVersion(ctx, pool.Cluster.Group, pool.Cluster.Name, pool.Name, nil)
	})
}

func init() {
	provide(facts.Pools, func(c *Client, ctx context.Context, r facts.Request) ([]ops.Pool, error) {
		return c.Pools(ctx, r.Cluster.ID)
	})
}
