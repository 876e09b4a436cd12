package azure_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"akspool/ops/azure"
)

func profileEntry(id, tenant, user string, isDefault bool) string {
	return fmt.Sprintf(`{"id":%q,"tenantId":%q,"user":{"name":%q,"type":"user"},"isDefault":%t,"environmentName":"AzureCloud"}`, id, tenant, user, isDefault)
}

// identityWith has only the given variables, and az's profile in the home directory.
func identityWith(t *testing.T, variables string, entries ...string) string {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "AZURE_") {
			t.Setenv(name, "")
		}
	}
	home := t.TempDir()
	t.Setenv("HOME", home)
	for variable := range strings.FieldsSeq(variables) {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv("AZURE_"+name, value)
	}
	if err := os.Mkdir(filepath.Join(home, ".azure"), 0o700); err != nil {
		t.Fatal(err)
	}
	profile := "\ufeff" + `{"subscriptions":[` + strings.Join(entries, ",") + "]}"
	if err := os.WriteFile(filepath.Join(home, ".azure", "azureProfile.json"), []byte(profile), 0o600); err != nil {
		t.Fatal(err)
	}
	return azure.Identity(azure.Options{})
}

func TestLoginsAreToldApartWithoutSigningIn(t *testing.T) {
	ada := profileEntry("1", "a", "ada", true)
	seen := map[string]string{"": "an unknown login"}
	for name, identity := range map[string]string{
		"az":                    identityWith(t, "", ada),
		"another user":          identityWith(t, "", profileEntry("1", "a", "bob", true)),
		"another tenant":        identityWith(t, "", profileEntry("1", "b", "ada", true)),
		"a second account":      identityWith(t, "", ada, profileEntry("2", "a", "bob", false)),
		"an application":        identityWith(t, "TENANT_ID=a CLIENT_ID=1 CLIENT_SECRET=hunter2", ada),
		"another application":   identityWith(t, "TENANT_ID=a CLIENT_ID=2 CLIENT_SECRET=hunter2 TOKEN_CREDENTIALS=prod", ada),
		"a workload identity":   identityWith(t, "TENANT_ID=a CLIENT_ID=3 FEDERATED_TOKEN_FILE=token", ada),
		"a user's password":     identityWith(t, "TENANT_ID=a CLIENT_ID=1 USERNAME=ada PASSWORD=hunter2"),
		"another user's secret": identityWith(t, "TENANT_ID=a CLIENT_ID=1 USERNAME=bob PASSWORD=hunter2"),
	} {
		if other, taken := seen[identity]; taken || strings.Contains(identity, "hunter2") {
			t.Errorf("%s is %q, like %s", name, identity, other)
		}
		seen[identity] = name
	}
	for name, identity := range map[string]string{
		"another default subscription": identityWith(t, "", profileEntry("1", "a", "ada", false), profileEntry("2", "a", "Ada", true)),
		"az asked for by name":         identityWith(t, "TOKEN_CREDENTIALS=AzureCLICredential CLIENT_SECRET=unused", ada),
	} {
		if seen[identity] != "az" {
			t.Errorf("%s is %q, and not the same login", name, identity)
		}
	}
	for name, identity := range map[string]string{
		"after az logout":            identityWith(t, ""),
		"a torn profile":             identityWith(t, "", ada, "{"),
		"az in another directory":    identityWith(t, "CONFIG_DIR="+t.TempDir(), ada),
		"az with a managed identity": identityWith(t, "", profileEntry("1", "a", "systemAssignedIdentity", true)),
		"a managed identity":         identityWith(t, "TOKEN_CREDENTIALS=ManagedIdentityCredential CLIENT_SECRET=unused", ada),
		"a chain of developer tools": identityWith(t, "TOKEN_CREDENTIALS=dev", ada),
		"a chain without a secret":   identityWith(t, "TOKEN_CREDENTIALS=prod", ada),
	} {
		if identity != "" {
			t.Errorf("%s is taken for %q", name, identity)
		}
	}
}
