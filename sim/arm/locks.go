package arm

import (
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
)

// Lock is a management lock.
type Lock struct {
	Name string `yaml:"name"`
	// Scope is the ID of a subscription, a resource group or a resource.
	Scope string `yaml:"scope"`
	Level string `yaml:"level"` // CanNotDelete or ReadOnly
}

// The levels of a Lock.
const (
	CanNotDelete = "CanNotDelete"
	ReadOnly     = "ReadOnly"
)

const locks = "/providers/microsoft.authorization/locks"

func init() {
	for _, scope := range []string{atSubscription, atGroup, atCluster} {
		serveRoutes(route{"GET " + scope + locks, "Microsoft.Authorization/locks/read", limit{}, (*Azure).listLocks})
	}
}

// within reports whether a resource ID is a scope or lies below it.
func within(id, scope string) bool {
	return strings.HasPrefix(strings.ToLower(id)+"/", strings.ToLower(scope)+"/")
}

// listLocks has the locks at and below a scope. That it also has inherited ones is not documented.
// https://learn.microsoft.com/rest/api/resources/management-locks/list-at-resource-group-level
func (a *Azure) listLocks(r *request) (reply, *refusal) {
	var items []json.RawMessage
	for _, l := range a.settings.Locks {
		if within(l.Scope, strings.TrimSuffix(r.URL.Path, locks)) {
			items = append(items, object{
				"id": encode(l.Scope + "/providers/Microsoft.Authorization/locks/" + l.Name), "name": encode(l.Name),
				"type": encode("Microsoft.Authorization/locks"), "properties": object{"level": encode(l.Level)}.json(),
			}.json())
		}
	}
	return listReply(items), nil
}

// checkLocks goes by the method alone, so ReadOnly also stops the POST that lists a cluster's credential.
// https://learn.microsoft.com/azure/azure-resource-manager/management/lock-resources
func (a *Azure) checkLocks(r *request) *refusal {
	var scopes []string
	for _, l := range a.settings.Locks {
		if within(r.URL.Path, l.Scope) && (r.Method == http.MethodDelete || r.Method != http.MethodGet && l.Level == ReadOnly) {
			scopes = append(scopes, l.Scope)
		}
	}
	if scopes == nil {
		return nil
	}
	return refuse(http.StatusConflict, "ScopeLocked", "The scope '%s' cannot perform %s operation because following scope(s) are locked: '%s'. Please remove the lock and try again.",
		r.spelled, either(r.Method == http.MethodDelete, "delete", "write"), strings.Join(scopes, ",")).byARM()
}

// checkNodeGroupLocks is AKS's own check: a lock on anything in the node resource group keeps it from removing machines.
// https://github.com/Azure/AKS/issues/3291
func (c *cluster) checkNodeGroupLocks(r *request, sent poolSpec) *refusal {
	p := c.pool(r.PathValue("pool"))
	removes := p != nil && !strings.HasSuffix(r.URL.Path, "/abort")
	if removes && r.Method == http.MethodPut {
		version := cmp.Or(sent.OrchestratorVersion, p.spec.CurrentOrchestratorVersion)
		removes = !sent.EnableAutoScaling && sent.nodes() < p.spec.nodes() || sent.PowerState.Code == stopped && len(p.machines) > 0 ||
			!strings.HasPrefix(p.spec.CurrentOrchestratorVersion+".", version+".")
	}
	if !slices.ContainsFunc(c.azure.settings.Locks, func(l Lock) bool {
		freezes := l.Level == ReadOnly && (within(c.nodeGroupID(), l.Scope) || p != nil && strings.HasSuffix(strings.ToLower(l.Scope), "/"+p.scaleSet))
		return within(l.Scope, c.nodeGroupID()) && (removes || freezes && r.Method == http.MethodPut)
	}) {
		return nil
	}
	return badRequest("ResourceGroupLocked", "Resource group '%s' under subscription: '%s' is locked, please remove lock and retry.", c.spec.NodeResourceGroup, c.subscription)
}

func (c *cluster) nodeGroupID() string {
	return "/subscriptions/" + c.subscription + "/resourceGroups/" + c.spec.NodeResourceGroup
}
