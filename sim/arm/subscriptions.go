package arm

import (
	"cmp"
	"encoding/json"
	"slices"
)

// Subscription names a subscription. Those of the clusters exist without one.
type Subscription struct {
	ID        string `yaml:"id"`
	Name      string `yaml:"name"`
	Tenant    string `yaml:"tenant"` // default the login's own
	Disabled  bool   `yaml:"disabled"`
	Forbidden bool   `yaml:"forbidden"`
}

func (a *Azure) subscriptionJSON(s Subscription) json.RawMessage {
	return object{
		"id": encode("/subscriptions/" + s.ID), "subscriptionId": encode(s.ID), "tenantId": encode(a.tenantOf(s)),
		"displayName": encode(cmp.Or(s.Name, "Subscription "+s.ID[max(0, len(s.ID)-4):])), "state": encode(either(s.Disabled, "Disabled", "Enabled")),
		"authorizationSource":  encode("RoleBased"),
		"subscriptionPolicies": json.RawMessage(`{"locationPlacementId":"Public_2014-09-01","quotaId":"EnterpriseAgreement_2014-09-01","spendingLimit":"Off"}`),
	}.json()
}

// listSubscriptions has no empty last page: that habit is AKS's, not ARM's.
func (a *Azure) listSubscriptions(r *request) (reply, *refusal) {
	all := slices.DeleteFunc(slices.Clone(a.settings.Subscriptions), func(s Subscription) bool { return !a.sees(r, s) })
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
