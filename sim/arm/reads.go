package arm

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

func (a *Azure) subscriptionJSON(s Subscription) json.RawMessage {
	return object{
		"id": encode("/subscriptions/" + s.ID), "subscriptionId": encode(s.ID), "tenantId": encode(a.cfg.Tenant),
		"displayName": encode(cmp.Or(s.Name, "Subscription "+s.ID[max(0, len(s.ID)-4):])), "state": encode(either(s.Disabled, "Disabled", "Enabled")),
		"authorizationSource":  encode("RoleBased"),
		"subscriptionPolicies": json.RawMessage(`{"locationPlacementId":"Public_2014-09-01","quotaId":"EnterpriseAgreement_2014-09-01","spendingLimit":"Off"}`),
	}.json()
}

// listSubscriptions has no empty last page: that habit is AKS's, not ARM's.
func (a *Azure) listSubscriptions(r *request) (reply, *refusal) {
	all := a.settings.Subscriptions
	if len(all) > cmp.Or(a.settings.PageSize, 100) {
		return paged(a, r, all, a.subscriptionJSON), nil
	}
	var shown []json.RawMessage
	for _, s := range all {
		shown = append(shown, a.subscriptionJSON(s))
	}
	return listReply(shown), nil
}

func (a *Azure) getSubscription(r *request) (reply, *refusal) {
	s, _ := a.subscription(r.subscription())
	return reply{body: a.subscriptionJSON(s)}, nil
}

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

// https://learn.microsoft.com/rest/api/authorization/permissions/list-for-resource
func listPermissions(c *cluster, _ *request) (reply, *refusal) {
	actions := either(len(c.azure.settings.Actions) > 0, c.azure.settings.Actions, []string{"*"})
	return listReply([]json.RawMessage{object{"actions": encode(actions), "notActions": array(nil)}.json()}), nil
}
