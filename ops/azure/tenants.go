package azure

import (
	"cmp"
	"context"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"

	"al.essio.dev/pkg/shellescape"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"
	"github.com/tidwall/gjson"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/seq"
)

// tenant is one account's tokens in one tenant.
type tenant struct {
	ops.SignIn
	tokens *tokenCache
}

// tenants knows whose token reaches each subscription.
type tenants struct {
	home *tenant // the login's default

	mu             sync.Mutex
	homeSignIn     ops.SignIn // as az first named it; `az account set` in another shell does not move it
	others         map[ops.SignIn]*tenant
	bySubscription map[string]*tenant // by lower-case ID
}

func newTenants(credential azcore.TokenCredential) *tenants {
	return &tenants{home: &tenant{tokens: newTokenCache(credential)}, others: map[ops.SignIn]*tenant{}, bySubscription: map[string]*tenant{}}
}

// of is the default tenant for a subscription that has not been placed.
func (ts *tenants) of(subscription string) *tenant { return cmp.Or(ts.placed(subscription), ts.home) }

func (ts *tenants) placed(subscription string) *tenant {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	return ts.bySubscription[strings.ToLower(subscription)]
}

// place returns where the subscription is. It moves one only if forced, so that a run keeps its identity.
func (ts *tenants) place(subscription string, in *tenant, force bool) *tenant {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	key := strings.ToLower(subscription)
	if force || ts.bySubscription[key] == nil {
		ts.bySubscription[key] = in
	}
	return ts.bySubscription[key]
}

// learnHome notes which of az's accounts the default tenant stands for.
func (ts *tenants) learnHome(accounts []account) {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	chosen, _ := seq.Find(accounts, func(a account) bool { return a.isDefault })
	ts.homeSignIn = cmp.Or(ts.homeSignIn, chosen.SignIn)
}

// homeAmongOthers is the default tenant's ID, or empty if there is no other to tell it from.
func (ts *tenants) homeAmongOthers() string {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	if len(ts.others) == 0 {
		return ""
	}
	return ts.homeSignIn.Tenant
}

// open is the tenant of a sign-in. azSubscription, if not empty, is one that az may know there.
func (ts *tenants) open(signIn ops.SignIn, azSubscription string) *tenant {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	if signIn == ts.homeSignIn {
		return ts.home
	}
	if ts.others[signIn] == nil {
		credential := tenantCredential{tenant: signIn.Tenant}
		if azSubscription != "" {
			credential.ways = azFor(azSubscription)
		}
		// Asked for a tenant, az uses its default account, which must not act in another account's place.
		if signIn.Account == "" || ts.homeSignIn.Account == "" || signIn.Account == ts.homeSignIn.Account {
			credential.ways = append(credential.ways, func(ctx context.Context, request policy.TokenRequestOptions) (azcore.AccessToken, error) {
				request.TenantID = signIn.Tenant
				return ts.home.tokens.credential.GetToken(ctx, request)
			})
		}
		ts.others[signIn] = &tenant{signIn, newTokenCache(credential)}
	}
	return ts.others[signIn]
}

type getToken = func(context.Context, policy.TokenRequestOptions) (azcore.AccessToken, error)

// azFor has az pick the account and the tenant of a subscription. It is empty for a name that az cannot be given safely.
func azFor(subscription string) []getToken {
	credential, err := azidentity.NewAzureCLICredential(&azidentity.AzureCLICredentialOptions{Subscription: subscription})
	if err != nil || strings.HasPrefix(subscription, "-") {
		return nil
	}
	return []getToken{credential.GetToken}
}

// tenantCredential tries each way until one gives a token of the tenant. Otherwise the first one's answer stands.
type tenantCredential struct {
	tenant string
	ways   []getToken
}

func (c tenantCredential) GetToken(ctx context.Context, request policy.TokenRequestOptions) (first azcore.AccessToken, failure error) {
	failure = errs.Errorf(errs.SignIn, "the Azure CLI cannot be asked for this account")
	for i, get := range c.ways {
		token, err := get(ctx, request)
		if err == nil && strings.EqualFold(cmp.Or(tenantOf(token.Token), c.tenant), c.tenant) {
			return token, nil
		}
		if i == 0 {
			first, failure = token, err
		}
	}
	return first, failure
}

// token says which tenant needs a sign-in, if the login has several.
func (c *Client) token(ctx context.Context, in *tenant, scope string) (azcore.AccessToken, error) {
	token, err := in.tokens.get(ctx, scope)
	id := cmp.Or(in.Tenant, c.tenants.homeAmongOthers())
	if id == "" || err == nil || errs.From(err).Fix != signInFix {
		return token, err
	}
	failure := errs.From(err).WithFix("Sign in with `az login --tenant %s`.", shellescape.Quote(id))
	failure.Message = strings.Replace(failure.Message, "to Azure", "to tenant "+id, 1)
	if c.cli == nil {
		failure.Fix = "Add the application to that tenant, or unset the AZURE_ variables and sign in with `az login --tenant " + id + "`."
	}
	return token, failure
}

// tenantKey holds the *tenant of a request whose address names no subscription.
type tenantKey struct{}

func inTenant(ctx context.Context, in *tenant) context.Context {
	return context.WithValue(ctx, tenantKey{}, in)
}

var (
	subscriptionPath = regexp.MustCompile(`(?i)/subscriptions/([^/]+)`)
	guid             = regexp.MustCompile(`(?i)\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b`)
	authorityHint    = regexp.MustCompile(`authorization_uri="[^"]*"`)
)

func subscriptionIn(path string) string {
	if match := subscriptionPath.FindStringSubmatch(path); match != nil {
		return match[1]
	}
	return ""
}

// relocate is the tenant in which to repeat a read that may have gone to the wrong one, or else the one that was tried.
// az knows better than ARM's hint, which names the owner even if the login's rights are delegated to another tenant.
func (c *Client) relocate(ctx context.Context, subscription string, tried *tenant, resp *http.Response, err error) *tenant {
	refusal := errs.From(err)
	if err == nil {
		if resp.StatusCode < http.StatusBadRequest {
			return tried
		}
		refusal = responseError(resp)
	}
	if refusal.Kind != errs.SignIn && refusal.Kind != errs.Forbidden && refusal.Code != "SubscriptionNotFound" {
		return tried
	}
	switch placed := c.tenants.placed(subscription); {
	case placed == nil:
		accounts, _ := c.accounts(ctx) // without them, the hint is left
		if a, known := seq.Find(accounts, func(a account) bool { return a.Is(subscription) }); known {
			if own := c.tenants.open(a.SignIn, a.ID); own != tried {
				return c.tenants.place(subscription, own, false)
			}
		}
	case placed != tried: // another request has found it meanwhile
		return placed
	}
	if refusal.Code != "InvalidAuthenticationTokenTenant" {
		return tried
	}
	// Only the ID is taken. The address beside it is the reply's choice, and is never requested.
	hints := guid.FindAllString(strings.ToLower(refusal.Message+authorityHint.FindString(resp.Header.Get("WWW-Authenticate"))), -1)
	hints = slices.DeleteFunc(hints, func(id string) bool { return strings.EqualFold(id, subscription) })
	if len(hints) == 0 || hints[len(hints)-1] == tried.Tenant {
		return tried
	}
	var azSubscription string
	if c.cli != nil {
		azSubscription = subscription
	}
	return c.tenants.place(subscription, c.tenants.open(ops.SignIn{Tenant: hints[len(hints)-1]}, azSubscription), true)
}

func (c *Client) accounts(ctx context.Context) ([]account, error) {
	accounts, err := c.cli.accounts(ctx)
	c.tenants.learnHome(accounts)
	return accounts, err
}

// Tenants lists those that the login belongs to.
// https://learn.microsoft.com/rest/api/resources/tenants/list
func (c *Client) Tenants(ctx context.Context) ([]ops.Tenant, error) {
	items, err := c.list(ctx, "/tenants", subscriptionsVersion, "")
	if err != nil {
		return nil, err
	}
	token, err := c.token(ctx, c.tenants.home, c.scope)
	accounts, _ := c.accounts(ctx) // Directory reports the error
	searched := append(seq.Map(accounts, func(a account) string { return a.Tenant }), strings.ToLower(tenantOf(token.Token)))
	c.tenants.mu.Lock()
	defer c.tenants.mu.Unlock()
	for signIn := range c.tenants.others {
		searched = append(searched, signIn.Tenant)
	}
	return seq.Map(items, func(item gjson.Result) ops.Tenant {
		id := strings.ToLower(text(item.Get("tenantId")))
		return ops.Tenant{ID: id, Name: text(item.Get("displayName")), Searched: slices.Contains(searched, id)}
	}), err
}
