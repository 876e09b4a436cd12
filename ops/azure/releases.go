package azure

import (
	"context"
	"slices"

	aks "github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/containerservice/armcontainerservice/v9"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/facts"
)

const (
	officialPlan = string(aks.KubernetesSupportPlanKubernetesOfficial)
	longTermPlan = string(aks.KubernetesSupportPlanAKSLongTermSupport)
)

func init() { provide(facts.Releases, (*Client).Releases) }

// Releases are the Kubernetes versions of a region. Most of the reply is the upgrades of each patch, so it is not decoded whole.
// https://learn.microsoft.com/rest/api/aks/managed-clusters/list-kubernetes-versions
func (c *Client) Releases(ctx context.Context, r facts.Request) ([]ops.Release, error) {
	doc, err := c.read(ctx, r.Cluster.ID.Subscription, func(ctx context.Context, f *aks.ClientFactory) (any, error) {
		return f.NewManagedClustersClient().ListKubernetesVersions(ctx, r.Cluster.Location, nil)
	})
	if err != nil {
		return nil, err
	}
	var releases []ops.Release
	for _, value := range doc.Get("values").Array() {
		plans := value.Get("capabilities.supportPlan")
		release := ops.Release{
			Minor: text(value.Get("version")), Preview: value.Get("isPreview").Bool(),
			Official: containsFold(plans, officialPlan) || len(plans.Array()) == 0, LongTerm: containsFold(plans, longTermPlan),
		}
		for patch := range value.Get("patchVersions").ForEach {
			if release.Patch == "" || ops.OlderThan(release.Patch, patch.Str) {
				release.Patch = text(patch)
			}
		}
		if len(ops.VersionParts(release.Minor)) == 2 {
			releases = append(releases, release)
		}
	}
	if len(releases) == 0 { // which would put every cluster out of support
		return nil, errs.Errorf(errs.Remote, "Azure lists no Kubernetes version in %s", r.Cluster.Location)
	}
	slices.SortFunc(releases, func(a, b ops.Release) int {
		return slices.Compare(ops.VersionParts(a.Minor), ops.VersionParts(b.Minor))
	})
	return releases, nil
}
