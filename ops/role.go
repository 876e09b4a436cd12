package ops

import (
	"regexp"
	"slices"
	"strings"
)

// AzureRole is the actions that one of the login's role assignments grants.
// https://learn.microsoft.com/azure/role-based-access-control/role-definitions#actions-format
type AzureRole struct{ Actions, NotActions []string }

// AzureRoles are all that the login has at one scope.
type AzureRoles []AzureRole

// Allow reports whether any role grants the action. One role's NotActions take nothing away from another role.
func (rs AzureRoles) Allow(action string) bool {
	matches := func(pattern string) bool {
		matched, _ := regexp.MatchString("(?i)^"+strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, ".*")+"$", action)
		return matched
	}
	return slices.ContainsFunc(rs, func(r AzureRole) bool {
		return slices.ContainsFunc(r.Actions, matches) && !slices.ContainsFunc(r.NotActions, matches)
	})
}
