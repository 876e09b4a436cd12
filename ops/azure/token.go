package azure

import (
	"context"
	"encoding/base64"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"
	"github.com/tidwall/gjson"

	"akspool/ops/errs"
	"akspool/ops/once"
	"akspool/ops/txt"
)

const (
	loginTimeout = 30 * time.Second
	// renewMargin is inside the five minutes in which az and MSAL stop handing out their cached token.
	renewMargin = 4 * time.Minute
)

// tokenCache keeps one tenant's token for each scope. The Azure CLI takes a second to hand one out, and caches nothing here.
type tokenCache struct {
	credential azcore.TokenCredential
	signInLock chan struct{} // held while signing in
	tenant     string        // of the first token; guarded by signInLock

	mu   sync.Mutex
	last map[string]*signInResult
}

type signInResult struct {
	azcore.AccessToken
	err error
}

func newTokenCache(credential azcore.TokenCredential) *tokenCache {
	return &tokenCache{credential: credential, signInLock: make(chan struct{}, 1), last: map[string]*signInResult{}}
}

// Token is an access token of a subscription's tenant for a scope, such as that of a cluster's Kubernetes API.
func (c *Client) Token(ctx context.Context, subscription, scope string) (token string, expires time.Time, err error) {
	got, err := c.token(ctx, c.tenants.of(subscription), scope)
	return got.Token, got.ExpiresOn, err
}

func (t *tokenCache) get(ctx context.Context, scope string) (azcore.AccessToken, error) {
	seen := t.lookUp(scope)
	if seen != nil && time.Now().Before(seen.RefreshOn) {
		return seen.AccessToken, nil
	}
	select {
	case t.signInLock <- struct{}{}:
		defer func() { <-t.signInLock }()
	case <-ctx.Done():
		return azcore.AccessToken{}, transportError(ctx.Err())
	}
	// Callers that waited for a sign-in share its result, even a failure.
	if newer := t.lookUp(scope); newer != nil && newer != seen {
		return newer.AccessToken, newer.err
	}
	token, err := t.signIn(ctx, scope)
	token.ExpiresOn = token.ExpiresOn.Round(0) // a token also ages while a laptop sleeps, which only the wall clock shows
	next := &signInResult{AccessToken: token}
	switch {
	case err == nil:
		next.RefreshOn = token.ExpiresOn.Add(-min(renewMargin, time.Until(token.ExpiresOn)/2))
	case ctx.Err() != nil:
		return azcore.AccessToken{}, transportError(ctx.Err())
	case seen != nil && time.Until(seen.ExpiresOn) > loginTimeout:
		next.AccessToken = seen.AccessToken
		next.RefreshOn = time.Now().Add(loginTimeout)
	default:
		next.err = loginError(err)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.last[scope] = next
	return next.AccessToken, next.err
}

func (t *tokenCache) lookUp(scope string) *signInResult {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.last[scope]
}

// drop forgets a token that Azure has refused.
func (t *tokenCache) drop(scope, token string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if held := t.last[scope]; held != nil && held.Token == token {
		delete(t.last, scope)
	}
}

// signIn stays with the first tenant when `az account set` in another shell moves the default. It names the tenant
// only then, because az refuses --tenant in Cloud Shell and for a managed identity.
func (t *tokenCache) signIn(ctx context.Context, scope string) (azcore.AccessToken, error) {
	ctx, cancel := context.WithTimeout(ctx, loginTimeout)
	defer cancel()
	request := policy.TokenRequestOptions{Scopes: []string{scope}}
	token, err := t.credential.GetToken(ctx, request)
	if t.tenant == "" {
		t.tenant = tenantOf(token.Token)
	} else if err == nil && tenantOf(token.Token) != t.tenant {
		request.TenantID = t.tenant
		return t.credential.GetToken(ctx, request)
	}
	return token, err
}

func tenantOf(token string) string {
	parts := strings.Split(token, ".")
	if len(parts) != 3 {
		return ""
	}
	claims, _ := base64.RawURLEncoding.DecodeString(parts[1]) // an opaque token has no tenant to keep to
	return gjson.GetBytes(claims, "tid").Str
}

// authorize signs a request. Next pages and operations have addresses that a reply chose, so the host is checked.
func (c *Client) authorize(req *policy.Request) (*http.Response, error) {
	if to := req.Raw().URL; origin(to) != origin(c.endpoint) {
		return nil, errs.Errorf(errs.Remote, "Azure's reply points to %s, which is not %s, so it was not followed",
			txt.Clean(origin(to)), origin(c.endpoint)).WithFix("Check AKSPOOL_ARM_ENDPOINT and any proxy.")
	}
	ctx, subscription := req.Raw().Context(), subscriptionIn(req.Raw().URL.Path)
	in, chosen := ctx.Value(tenantKey{}).(*tenant)
	if !chosen {
		in = c.tenants.of(subscription)
	}
	if isWrite(req.Raw()) {
		return c.signWrite(req, in)
	}
	resp, err := c.signRead(req, in)
	if chosen || subscription == "" {
		return resp, err
	}
	own := c.relocate(ctx, subscription, in, resp, err)
	if own == in {
		return resp, err
	}
	runtime.Drain(resp)
	if err := req.RewindBody(); err != nil {
		return nil, err
	}
	return c.signRead(req, own)
}

// signRead tries once more with a new token if Azure refuses the first.
func (c *Client) signRead(req *policy.Request, in *tenant) (*http.Response, error) {
	for renewed := false; ; renewed = true {
		token, err := c.sign(req, in)
		if err != nil {
			return nil, err
		}
		resp, err := req.Next()
		if err != nil || renewed || !refusesToken(resp) {
			return resp, err
		}
		runtime.Drain(resp)
		in.tokens.drop(c.scope, token)
		if err := req.RewindBody(); err != nil {
			return nil, err
		}
	}
}

func (c *Client) sign(req *policy.Request, in *tenant) (string, error) {
	token, err := c.token(req.Raw().Context(), in, c.scope)
	if err == nil {
		req.Raw().Header.Set("Authorization", "Bearer "+token.Token)
	}
	return token.Token, err
}

// refusesToken is false for the 401 of another tenant's subscription, because a new token would not help.
func refusesToken(resp *http.Response) bool {
	return resp.StatusCode == http.StatusUnauthorized && responseError(resp).Kind == errs.SignIn
}

// origin leaves out the default port, which Azure spells out in some links.
func origin(u *url.URL) string {
	return strings.ToLower(u.Scheme + "://" + strings.TrimSuffix(u.Host, ":443"))
}

// writeKey marks the context of a request that changes something.
type writeKey struct{}

// asWrite has a request sent once. On a second try its count, or the proof that a pool is empty, would be old.
func asWrite(ctx context.Context) context.Context {
	return policy.WithRetryOptions(context.WithValue(ctx, writeKey{}, true), policy.RetryOptions{MaxRetries: -1, TryTimeout: retries.TryTimeout})
}

func isWrite(req *http.Request) bool { return req.Context().Value(writeKey{}) != nil }

// signWrite lets the engine retry a write with a new token. The sign-in has failed only if that is refused too.
func (c *Client) signWrite(req *policy.Request, in *tenant) (*http.Response, error) {
	renewed := c.writeRefused.Load()
	token, err := c.sign(req, in)
	if err != nil {
		return nil, err
	}
	resp, err := once.Send(req.Raw().Context(), func(ctx context.Context) (*http.Response, error) { return req.Clone(ctx).Next() })
	if err != nil {
		return nil, err
	}
	refused := refusesToken(resp)
	if c.writeRefused.Store(refused && !renewed); !refused || renewed {
		return resp, nil
	}
	runtime.Drain(resp)
	in.tokens.drop(c.scope, token)
	return nil, &errs.Error{Kind: errs.Transient, Message: "Azure did not accept the sign-in's token", Fix: "Try again: akspool will get a new token.", RequestID: requestID(resp)}
}
