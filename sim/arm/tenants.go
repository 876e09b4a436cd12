package arm

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
)

func init() { serveRoutes(route{"GET /tenants", "", limit{}, (*Azure).listTenants}) }

type tenantKey struct{}

func (a *Azure) tenantOf(s Subscription) string {
	return strings.ToLower(cmp.Or(s.Tenant, a.cfg.Tenant))
}

// sees reports whether the caller's token is of the subscription's tenant.
func (a *Azure) sees(r *request, s Subscription) bool {
	tenant, _ := r.Context().Value(tenantKey{}).(string)
	return a.tenantOf(s) == cmp.Or(tenant, a.cfg.Tenant)
}

func (a *Azure) tenants() []string {
	tenants := []string{a.cfg.Tenant}
	for _, s := range a.settings.Subscriptions {
		if tenant := a.tenantOf(s); !slices.Contains(tenants, tenant) {
			tenants = append(tenants, tenant)
		}
	}
	return tenants
}

// HasTenant reports whether the login belongs to a tenant, whose ID is in lower case.
func (a *Azure) HasTenant(id string) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return slices.Contains(a.tenants(), id)
}

// https://learn.microsoft.com/rest/api/resources/tenants/list
func (a *Azure) listTenants(*request) (reply, *refusal) {
	var shown []json.RawMessage
	for _, id := range a.tenants() {
		shown = append(shown, object{
			"id": encode("/tenants/" + id), "tenantId": encode(id), "displayName": encode("Tenant " + id[max(0, len(id)-4):]),
			"tenantCategory": encode("Home"), "tenantType": encode("AAD"), "countryCode": encode("NL"),
			"defaultDomain": encode("example.com"), "domains": encode([]string{"example.com"}),
		}.json())
	}
	return listReply(shown), nil
}

// Challenge names the tenant of the path's subscription in a reply of 401, and returns it. It is empty if there is none.
// https://github.com/Azure/aks-engine/blob/6ba008de99e084e8d168c17127b138b3db331ea1/pkg/engine/tenantid.go
func (a *Azure) Challenge(header http.Header, path string) string {
	rest, _ := strings.CutPrefix(strings.ToLower(path), "/subscriptions/")
	id, _, _ := strings.Cut(rest, "/")
	a.mu.Lock()
	defer a.mu.Unlock()
	s, known := a.subscription(id)
	if !known {
		return ""
	}
	header.Set("WWW-Authenticate", fmt.Sprintf(`Bearer authorization_uri="%s/%s", error="invalid_token"`, a.cfg.URL, a.tenantOf(s)))
	return a.tenantOf(s)
}

// ServeTenant serves a caller whose token is of a tenant. It sees only that tenant's subscriptions.
// https://github.com/Azure/azure-sdk-for-net/issues/49391
func (a *Azure) ServeTenant(w http.ResponseWriter, r *http.Request, tenant string) {
	if owner := a.Challenge(w.Header(), r.URL.Path); owner != "" && owner != tenant {
		WriteError(w, http.StatusUnauthorized, "InvalidAuthenticationTokenTenant", fmt.Sprintf(
			"The access token is from the wrong issuer 'https://sts.windows.net/%s/'. It must match the tenant 'https://sts.windows.net/%s/' associated with this subscription.", tenant, owner))
		return
	}
	w.Header().Del("WWW-Authenticate")
	a.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), tenantKey{}, tenant)))
}
