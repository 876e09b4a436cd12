package arm

import (
	"encoding/json"
	"net/http"
	"regexp"
	"slices"
	"strings"
)

func init() {
	serveRoutes(route{"GET " + atCluster + "/providers/microsoft.authorization/permissions", "", limit{}, onCluster(listPermissions)})
}

func (a *Azure) authorize(action string, r *request) *refusal {
	if r.subscription() == "" {
		return nil
	}
	s, known := a.subscription(r.subscription())
	switch {
	case !known:
		return refuse(http.StatusNotFound, "SubscriptionNotFound", "The subscription '%s' could not be found.", r.subscription()).byARM()
	case action != "" && (s.Forbidden || !a.allows(action)):
		return refuse(http.StatusForbidden, "AuthorizationFailed",
			"The client 'simulator' does not have authorization to perform action '%s' over scope '%s' or the scope is invalid.", action, r.spelled).byARM()
	case s.Disabled && r.Method != http.MethodGet:
		return refuse(http.StatusConflict, "ReadOnlyDisabledSubscription", "The subscription '%s' is disabled and therefore marked as read only.", s.ID).byARM()
	}
	return nil
}

// allows follows https://learn.microsoft.com/azure/role-based-access-control/role-definitions#actions-format
func (a *Azure) allows(action string) bool {
	return len(a.settings.Actions) == 0 || slices.ContainsFunc(a.settings.Actions, func(granted string) bool {
		return regexp.MustCompile("(?i)^" + strings.ReplaceAll(regexp.QuoteMeta(granted), `\*`, ".*") + "$").MatchString(action)
	})
}

// https://learn.microsoft.com/rest/api/authorization/permissions/list-for-resource
func listPermissions(c *cluster, _ *request) (reply, *refusal) {
	actions := either(len(c.azure.settings.Actions) > 0, c.azure.settings.Actions, []string{"*"})
	return listReply([]json.RawMessage{object{"actions": encode(actions), "notActions": array(nil)}.json()}), nil
}
