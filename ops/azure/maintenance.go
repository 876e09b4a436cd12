package azure

import (
	"context"
	"encoding/json"

	aks "github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/containerservice/armcontainerservice/v9"

	"akspool/ops/errs"
	"akspool/ops/facts"
	"akspool/ops/txt"
	"akspool/ops/window"
)

func init() { provide(facts.Maintenance, (*Client).Maintenance) }

func (c *Client) Maintenance(ctx context.Context, r facts.Request) ([]window.Maintenance, error) {
	id := r.Cluster.ID
	first, err := c.read(ctx, id.Subscription, func(ctx context.Context, f *aks.ClientFactory) (any, error) {
		return f.NewMaintenanceConfigurationsClient().NewListByManagedClusterPager(id.Group, id.Name, nil).NextPage(ctx)
	})
	items, err := c.all(ctx, first, err)
	configurations := make([]window.Maintenance, len(items))
	for i, item := range items {
		if err := json.Unmarshal([]byte(item.Raw), &configurations[i]); err != nil {
			return nil, errs.Errorf(errs.Remote, "Azure's maintenance configuration has an unknown form: %s", txt.Readable(err.Error()))
		}
	}
	return configurations, err
}
