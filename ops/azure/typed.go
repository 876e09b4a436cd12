package azure

import (
	"context"
	"errors"
	"net/http"
	"slices"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/arm"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	aks "github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/containerservice/armcontainerservice/v9"
	"k8s.io/utils/ptr"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/facts"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

// These reads use the SDK's models, because nothing of their replies is written back.

func init() { provide(facts.Machines, (*Client).Machines) }

// Machines lists a pool's VMs, including those that never joined.
func (c *Client) Machines(ctx context.Context, r facts.Request) ([]ops.Machine, error) {
	id, pool := r.Cluster.ID, r.Key
	client, err := aks.NewMachinesClient(id.Subscription, nil, c.typedOptions())
	if err != nil {
		return nil, sdkError(err)
	}
	var machines []ops.Machine
	followed := map[string]bool{}
	for pager := client.NewListPager(id.Group, id.Name, pool, nil); pager.More(); {
		page, err := pager.NextPage(ctx)
		if err != nil {
			return nil, sdkError(err)
		}
		next := valueOf(page.NextLink)
		if followed[next] {
			return nil, errPageLoop
		}
		followed[next] = true
		machines = append(machines, seq.Map(page.Value, func(m *aks.Machine) ops.Machine {
			return ops.Machine{Name: cleanText(valueOf(m).Name), ResourceID: cleanText(valueOf(valueOf(m).Properties).ResourceID)}
		})...)
	}
	return machines, nil
}

func init() { provide(facts.Upgrades, (*Client).Upgrades) }

func (c *Client) Upgrades(ctx context.Context, r facts.Request) (ops.Upgrades, error) {
	id, pool := r.Cluster.ID, r.Key
	client, err := aks.NewAgentPoolsClient(id.Subscription, nil, c.typedOptions())
	if err != nil {
		return ops.Upgrades{}, sdkError(err)
	}
	reply, err := client.GetUpgradeProfile(ctx, id.Group, id.Name, pool, nil)
	if err != nil {
		return ops.Upgrades{}, sdkError(err)
	}
	profile := valueOf(reply.Properties)
	upgrades := ops.Upgrades{LatestImage: cleanText(profile.LatestNodeImageVersion)}
	for _, upgrade := range profile.Upgrades {
		if version := cleanText(valueOf(upgrade).KubernetesVersion); version != "" {
			upgrades.Versions = append(upgrades.Versions, version)
		}
	}
	for _, used := range seq.Map(profile.RecentlyUsedVersions, valueOf) {
		upgrades.Earlier = append(upgrades.Earlier, ops.UsedVersion{
			Version: cleanText(used.OrchestratorVersion), Image: cleanText(used.NodeImageVersion), Until: valueOf(used.Timestamp),
		})
	}
	slices.SortStableFunc(upgrades.Earlier, func(a, b ops.UsedVersion) int { return b.Until.Compare(a.Until) })
	return upgrades, nil
}

func init() { provide(facts.PoolVersions, (*Client).PoolVersions) }

func (c *Client) PoolVersions(ctx context.Context, r facts.Request) ([]string, error) {
	id := r.Cluster.ID
	client, err := aks.NewAgentPoolsClient(id.Subscription, nil, c.typedOptions())
	if err != nil {
		return nil, sdkError(err)
	}
	reply, err := client.GetAvailableAgentPoolVersions(ctx, id.Group, id.Name, nil)
	if err != nil {
		return nil, sdkError(err)
	}
	var versions []string
	for _, offered := range valueOf(reply.Properties).AgentPoolVersions {
		versions = append(versions, cleanText(valueOf(offered).KubernetesVersion))
	}
	return versions, nil
}

// typedOptions check each reply before the SDK decodes it, because the SDK would take an empty body for an empty list.
func (c *Client) typedOptions() *arm.ClientOptions {
	checkReply := func(req *policy.Request) (*http.Response, error) {
		resp, err := accepted(req.Next())
		_, err = object(resp, err)
		return resp, err
	}
	options := c.aksOptions()
	options.PerCallPolicies = slices.Concat([]policy.Policy{policyFunc(checkReply)}, options.PerCallPolicies)
	return options
}

// sdkError keeps the error of a failed request. Any other is the SDK's own, such as for a reply that fits no model.
func sdkError(err error) *errs.Error {
	if known, ok := errors.AsType[*errs.Error](err); ok {
		return known
	}
	return errs.Errorf(errs.Remote, "the Azure SDK failed: %s", txt.Readable(err.Error()))
}

// valueOf is the zero value for a property that the reply lacks.
func valueOf[T any](property *T) T { return ptr.Deref(property, *new(T)) }

func cleanText(property *string) string { return txt.Clean(valueOf(property)) }
