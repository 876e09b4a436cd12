package azure

import (
	"cmp"
	"context"
	"net/http"
	"slices"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/facts"
	"akspool/ops/props"
	"akspool/ops/seq"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/arm"
	aks "github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/containerservice/armcontainerservice/v9"
	"github.com/tidwall/gjson"
)

func init() {
	provide(facts.PoolSnapshots, (*Client).Snapshots)
	provide(facts.PoolSnapshot, (*Client).Snapshot)
}

func (c *Client) Snapshots(ctx context.Context, r facts.Request) ([]ops.PoolSnapshot, error) {
	first, err := c.read(ctx, r.Cluster.ID.Subscription, func(ctx context.Context, f *aks.ClientFactory) (any, error) {
		return f.NewSnapshotsClient().NewListPager(nil).NextPage(ctx)
	})
	items, err := c.all(ctx, first, err)
	snapshots := seq.Map(items, decodeSnapshot)
	slices.SortFunc(snapshots, func(a, b ops.PoolSnapshot) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Group, b.Group))
	})
	return snapshots, err
}

func (c *Client) Snapshot(ctx context.Context, r facts.Request) (*ops.PoolSnapshot, error) {
	doc, err := object(c.onSnapshot(ctx, r.Key, func(ctx context.Context, s *aks.SnapshotsClient, group, name string) (any, error) {
		return s.Get(ctx, group, name, nil)
	}))
	switch {
	case err == nil:
		return new(decodeSnapshot(doc)), nil
	case slices.Contains([]string{"ResourceNotFound", "ResourceGroupNotFound"}, errs.From(err).Code):
		return nil, nil
	}
	return nil, err
}

func decodeSnapshot(doc gjson.Result) ops.PoolSnapshot {
	properties := doc.Get("properties")
	snapshot := ops.PoolSnapshot{
		ID: text(doc.Get("id")), Name: text(doc.Get("name")), Location: text(doc.Get("location")), Tags: decodeTags(doc.Get("tags")),
		Source: text(properties.Get("creationData.sourceResourceId")), Version: text(properties.Get("kubernetesVersion")),
		Image: text(properties.Get("nodeImageVersion")), OS: text(properties.Get("osType")), OSSKU: text(properties.Get("osSku")),
		Size: text(properties.Get("vmSize")), FIPS: properties.Get("enableFIPS").Bool(),
	}
	if id, err := arm.ParseResourceID(snapshot.ID); err == nil {
		snapshot.Group = id.ResourceGroupName
	}
	return snapshot
}

// WriteSnapshot carries out one of the steps that write a snapshot. Azure answers when it is done, and each may be repeated.
func (c *Client) WriteSnapshot(ctx context.Context, cluster ops.Cluster, step ops.Step) error {
	tags := map[string]*string{}
	for key, value := range step.Edits.Spec().Pairs(props.Tags) {
		tags[key] = &value
	}
	_, err := c.onSnapshot(asWrite(ctx), step.Resource, func(ctx context.Context, s *aks.SnapshotsClient, group, name string) (any, error) {
		switch step.Kind {
		case ops.PutSnapshot:
			source := &aks.CreationData{SourceResourceID: new(ops.Pool{Cluster: cluster.ID, Name: step.Pool}.ID())}
			properties := &aks.SnapshotProperties{SnapshotType: new(aks.SnapshotTypeNodePool), CreationData: source}
			return s.CreateOrUpdate(ctx, group, name, aks.Snapshot{Location: &cluster.Location, Tags: tags, Properties: properties}, nil)
		case ops.PatchSnapshot:
			return s.UpdateTags(ctx, group, name, aks.TagsObject{Tags: tags}, nil)
		default:
			return s.Delete(ctx, group, name, nil)
		}
	})
	return c.nameLocks(ctx, cluster.ID, "", err)
}

type snapshotCall func(ctx context.Context, s *aks.SnapshotsClient, group, name string) (any, error)

func (c *Client) onSnapshot(ctx context.Context, resourceID string, call snapshotCall) (*http.Response, error) {
	id, err := arm.ParseResourceID(resourceID)
	if err != nil {
		return nil, errs.Errorf(errs.Invalid, "%.200q is not a snapshot's resource ID", resourceID)
	}
	return c.sendRaw(ctx, id.SubscriptionID, "", func(ctx context.Context, f *aks.ClientFactory) (any, error) {
		return call(ctx, f.NewSnapshotsClient(), id.ResourceGroupName, id.Name)
	})
}
