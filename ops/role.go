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
	lower := strings.ToLower(action)
	matches := func(pattern string) bool {
		// Every plan asks, and most of a role's patterns are for other providers, so those are not compiled.
		if start, _, _ := strings.Cut(pattern, "*"); !strings.HasPrefix(lower, strings.ToLower(start)) {
			return false
		}
		matched, _ := regexp.MatchString("(?i)^"+strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, ".*")+"$", action)
		return matched
	}
	return slices.ContainsFunc(rs, func(r AzureRole) bool {
		return slices.ContainsFunc(r.Actions, matches) && !slices.ContainsFunc(r.NotActions, matches)
	})
}
