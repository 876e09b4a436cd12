package azure

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"akspool/ops/seq"
)

// Identity tells the login that these options lead to from any other, without signing in or running az. It has no secret.
// It is empty if only a sign-in could tell, as for a managed identity or a chain of credentials.
func Identity(opts Options) string {
	if login := opts.Login; login != nil {
		return fmt.Sprintf("%q", []string{login.Authority, login.Tenant, login.ClientID})
	}
	switch kind := strings.ToLower(os.Getenv("AZURE_TOKEN_CREDENTIALS")); {
	case slices.Contains([]string{"", "prod", "environmentcredential", "workloadidentitycredential"}, kind) && (hasSecret() || hasFederatedToken()):
		variables := []string{"AZURE_AUTHORITY_HOST", "AZURE_TENANT_ID", "AZURE_CLIENT_ID", "AZURE_USERNAME", allowedTenants}
		asUser := os.Getenv("AZURE_CLIENT_SECRET")+os.Getenv("AZURE_CLIENT_CERTIFICATE_PATH") == "" // a secret goes before a password
		return fmt.Sprintf("%q %t", seq.Map(variables, os.Getenv), asUser)
	case kind == "" || kind == "azureclicredential":
		return azIdentity()
	}
	return ""
}

// azIdentity is the default account and every other one in az's profile, since the fleet has the clusters of them all.
func azIdentity() string {
	dir := os.Getenv("AZURE_CONFIG_DIR")
	if dir == "" {
		home, err := os.UserHomeDir()
		if err != nil {
			return ""
		}
		dir = filepath.Join(home, ".azure")
	}
	data, err := os.ReadFile(filepath.Join(dir, "azureProfile.json"))
	profile := strings.TrimPrefix(string(data), "\ufeff")
	if err != nil || !gjson.Valid(profile) {
		return ""
	}
	var chosen string
	var all []string
	for _, entry := range gjson.Get(profile, "subscriptions").Array() {
		name := entry.Get("user.name").Str
		if name == "" || name == "systemAssignedIdentity" { // az gives that name to the identity of any machine
			return ""
		}
		account := strings.ToLower(entry.Get("[environmentName,tenantId,user.name,user.assignedIdentityInfo]").Raw)
		if all = append(all, account); entry.Get("isDefault").Bool() {
			chosen = account
		}
	}
	if chosen == "" {
		return ""
	}
	return fmt.Sprint(chosen, seq.Distinct(all))
}
