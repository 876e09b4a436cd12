// Package login is Microsoft Entra ID for one service principal:
// https://learn.microsoft.com/entra/identity-platform/v2-oauth2-client-creds-grant-flow
package login

import (
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"
)

// The one service principal. Its secret opens nothing but the simulator, and also passes as a federated token.
const (
	Tenant   = "7d1f0c3e-5a42-4b8e-9c67-2e90a4b1d500"
	ClientID = "b2c84f19-6e3d-47a0-8f15-93d7c0e6a600"
	Secret   = "sim-secret"
)

// Login issues tokens and recognises them.
type Login struct {
	// HasTenant says in which other tenants the principal exists. Any other name stands for its own.
	HasTenant func(id string) bool

	url      string
	lifetime time.Duration

	mu     sync.Mutex
	issued map[string]Grant
}

// Grant is what a token is good for.
type Grant struct {
	Audience, Tenant string
	expires          time.Time
}

// New makes the login at a URL. Tokens age in real time, since clients go by their own clocks.
func New(url string, lifetime time.Duration) *Login {
	return &Login{url: url, lifetime: lifetime, issued: map[string]Grant{}}
}

// Serves reports whether a path is the login's.
func Serves(path string) bool {
	return strings.HasSuffix(path, "/.well-known/openid-configuration") || strings.Contains(path, "/oauth2/") || strings.HasSuffix(path, "/metadata/endpoints")
}

func (l *Login) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	switch issuer, discovering := strings.CutSuffix(r.URL.Path, "/.well-known/openid-configuration"); {
	case discovering:
		// az reaches a private login only as "adfs", whose paths have no version.
		tenant, versioned := strings.CutSuffix(issuer, "/v2.0")
		endpoints := l.url + tenant + "/oauth2"
		if versioned {
			endpoints += "/v2.0"
		}
		fmt.Fprintf(w, `{"issuer":%q,"authorization_endpoint":%q,"token_endpoint":%q}`, l.url+issuer, endpoints+"/authorize", endpoints+"/token")
	case strings.HasSuffix(r.URL.Path, "/metadata/endpoints"): // the azurerm provider learns a private cloud from this
		fmt.Fprintf(w, `{"name":"Simulator","resourceManager":%[1]q,"microsoftGraphResourceId":%[1]q,
"authentication":{"loginEndpoint":%[1]q,"audiences":[%[1]q],"tenant":"common","identityProvider":"AAD"},
"suffixes":{"keyVaultDns":"vault.invalid","storage":"storage.invalid"}}`, l.url)
	case r.PostFormValue("client_id") != ClientID || r.PostFormValue("client_secret")+r.PostFormValue("client_assertion") != Secret:
		WriteError(w, http.StatusUnauthorized, "invalid_client", "AADSTS7000215: Invalid client secret provided.")
	default:
		scope, _, _ := strings.Cut(r.PostFormValue("scope"), " ")
		tenant, _, _ := strings.Cut(strings.ToLower(r.URL.Path[1:]), "/")
		if !l.HasTenant(tenant) {
			tenant = Tenant
		}
		token := l.Issue(strings.TrimSuffix(scope, "/.default"), tenant)
		fmt.Fprintf(w, `{"token_type":"Bearer","expires_in":%d,"access_token":%q}`, int(l.lifetime.Seconds()), token)
	}
}

// WriteError answers in OAuth's shape.
func WriteError(w http.ResponseWriter, status int, code, message string) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(map[string]string{"error": code, "error_description": message}) // the caller may have gone
}

// Issue makes a token in the form of a JWT, which the azurerm provider reads.
func (l *Login) Issue(audience, tenant string) string {
	now := time.Now()
	claims := fmt.Sprintf(`{"aud":%q,"tid":%q,"appid":%q,"oid":%[3]q,"iat":%d,"exp":%d}`, audience, tenant, ClientID, now.Unix(), now.Add(l.lifetime).Unix())
	part := func(text string) string { return base64.RawURLEncoding.EncodeToString([]byte(text)) }
	token := part(`{"typ":"JWT","alg":"none"}`) + "." + part(claims) + "." + part(rand.Text())
	l.mu.Lock()
	defer l.mu.Unlock()
	l.issued[token] = Grant{audience, tenant, now.Add(l.lifetime)}
	return token
}

// Grant looks a token up. It is false if the token is unknown, expired or revoked.
func (l *Login) Grant(token string) (Grant, bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	g := l.issued[token]
	return g, time.Now().Before(g.expires)
}

// Revoke ends every token that has been issued.
func (l *Login) Revoke() {
	l.mu.Lock()
	defer l.mu.Unlock()
	clear(l.issued)
}
