package arm

import (
	"encoding/json"
	"net/http"
	"regexp"
	"slices"
	"strings"
)

// Role is a role assignment.
type Role struct {
	Scope      string   `yaml:"scope"` // the ID of a subscription, a resource group or a resource
	Actions    []string `yaml:"actions"`
	NotActions []string `yaml:"notActions"`
}

func init() {
	for _, scope := range []string{atGroup, atCluster, atPool, atSnapshot, networks + "/{network}/subnets/{subnet}"} {
		serveRoutes(route{"GET " + scope + "/providers/microsoft.authorization/permissions", "", limit{}, (*Azure).listPermissions})
	}
}

func (a *Azure) authorize(action string, r *request) *refusal {
	if r.subscription() == "" {
		return nil
	}
	s, known := a.subscription(r.subscription())
	switch {
	case !known:
		return refuse(http.StatusNotFound, "SubscriptionNotFound", "The subscription '%s' could not be found.", r.subscription()).byARM()
	case action != "" && (s.Forbidden || !a.allowsAt(action, r.URL.Path)):
		return refuse(http.StatusForbidden, "AuthorizationFailed",
			"The client 'simulator' does not have authorization to perform action '%s' over scope '%s' or the scope is invalid.", action, r.spelled).byARM()
	case s.Disabled && r.Method != http.MethodGet:
		return refuse(http.StatusConflict, "ReadOnlyDisabledSubscription", "The subscription '%s' is disabled and therefore marked as read only.", s.ID).byARM()
	}
	return nil
}

// authorizeSubnets is ARM's check of the resources that a request links to.
// https://learn.microsoft.com/troubleshoot/azure/azure-kubernetes/error-codes/linkedauthorizationfailed-error
func (a *Azure) authorizeSubnets(r *request, sent poolSpec) *refusal {
	const join = "Microsoft.Network/virtualNetworks/subnets/join/action"
	for _, subnet := range []string{sent.VnetSubnetID, sent.PodSubnetID} {
		if subnet != "" && !a.allowsAt(join, subnet) {
			return refuse(http.StatusForbidden, "LinkedAuthorizationFailed", "The client 'simulator' has permission to perform action '%swrite' on scope '%s'; "+
				"however, it does not have permission to perform action(s) '%s' on the linked scope(s) '%s'.", onPools, r.spelled, join, subnet).byARM()
		}
	}
	return nil
}

// rolesAt are the caller's main role, and those that are assigned at or above a resource.
func (a *Azure) rolesAt(id string) []Role {
	main := Role{Actions: either(len(a.settings.Actions) > 0, a.settings.Actions, []string{"*"}), NotActions: a.settings.NotActions}
	return slices.DeleteFunc(append([]Role{main}, a.settings.Roles...), func(r Role) bool { return !within(id, r.Scope) })
}

// allows asks only the main role.
func (a *Azure) allows(action string) bool { return a.allowsAt(action, "") }

// allowsAt follows https://learn.microsoft.com/azure/role-based-access-control/role-definitions#actions-format
func (a *Azure) allowsAt(action, id string) bool {
	names := func(pattern string) bool {
		return pattern == "*" || regexp.MustCompile("(?i)^"+strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, ".*")+"$").MatchString(action)
	}
	return slices.ContainsFunc(a.rolesAt(id), func(r Role) bool {
		return slices.ContainsFunc(r.Actions, names) && !slices.ContainsFunc(r.NotActions, names)
	})
}

// https://learn.microsoft.com/rest/api/authorization/permissions/list-for-resource
func (a *Azure) listPermissions(r *request) (reply, *refusal) {
	var items []json.RawMessage
	for _, role := range a.rolesAt(r.URL.Path) {
		items = append(items, object{"actions": encode(role.Actions), "notActions": encode(append([]string{}, role.NotActions...))}.json())
	}
	return listReply(items), nil
}
