package azure

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"

	"akspool/ops/errs"
)

func withoutLogin(t *testing.T) {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "AZURE_") || strings.HasPrefix(name, "ACTIONS_") {
			t.Setenv(name, "")
			must(t, os.Unsetenv(name))
		}
	}
	t.Setenv("PATH", t.TempDir())
}

func TestNoLoginFailsWithoutARequest(t *testing.T) {
	withoutLogin(t)
	s := &script{replies: []reply{ok(`{}`)}}
	client, err := New(Options{Transport: s})
	must(t, err)
	_, err = client.Subscriptions(t.Context())
	wantError(t, err, errs.SignIn, "not installed", "az login", "akspool demo")
	if len(s.sent) > 0 {
		t.Errorf("asked %s", s.sent[0].URL)
	}
}

func TestTheStandardVariablesSignIn(t *testing.T) {
	for _, chain := range []string{"", "EnvironmentCredential"} {
		withoutLogin(t)
		for name, value := range map[string]string{
			"TENANT_ID": "t", "CLIENT_ID": "app", "CLIENT_SECRET": loginSecret, "AUTHORITY_HOST": loginHost, "TOKEN_CREDENTIALS": chain,
		} {
			t.Setenv("AZURE_"+name, value)
		}
		s := &script{replies: []reply{ok(`{"value":[]}`)}}
		client, err := New(Options{Endpoint: "https://arm.test", Transport: s})
		must(t, err)
		_, err = client.Subscriptions(t.Context())
		must(t, err)
		// Authority discovery would be a second request.
		if len(s.sent) != 1 || s.sent[0].URL.Host != "arm.test" || s.sent[0].Header.Get("Authorization") != "Bearer "+jwt("t", 1) {
			t.Errorf("chain %q sent %v", chain, s.sent)
		}
	}
}

func TestBadSettingsAreInvalid(t *testing.T) {
	withoutLogin(t)
	_, err := New(Options{Cloud: "chine"})
	wantError(t, err, errs.Invalid, "Did you mean china?")
	_, err = New(Options{Endpoint: "http://arm.test"})
	wantError(t, err, errs.Invalid, "https://HOST")
	t.Setenv("AZURE_CLIENT_SECRET", loginSecret)
	_, err = New(Options{})
	wantError(t, err, errs.Invalid, "AZURE_TENANT_ID")
}

func TestEachCloudHasItsOwnAddressAndAudience(t *testing.T) {
	withoutLogin(t)
	for name, domain := range map[string]string{"USGovernment": "usgovcloudapi.net", "china": "chinacloudapi.cn"} {
		client, err := New(Options{Cloud: name})
		must(t, err)
		if !strings.HasSuffix(client.endpoint.Host, domain) || !strings.Contains(client.scope, domain) {
			t.Errorf("%s: %s with scope %s", name, client.endpoint, client.scope)
		}
	}
}

func TestLoginFailures(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client, s := play(t)
		s.refusal = &reply{status: http.StatusUnauthorized,
			body: `{"error":"invalid_client","error_description":"AADSTS7000215: Invalid client secret provided.\r\nTrace ID: 1"}`}
		_, err := client.Subscriptions(t.Context())
		wantError(t, err, errs.SignIn, "Azure: AADSTS7000215: Invalid client secret provided. Sign in with `az login`")

		s.refusal = &reply{status: http.StatusServiceUnavailable}
		_, err = client.Subscriptions(t.Context())
		wantError(t, err, errs.Transient, "sign-in service")

		for _, s.refusal = range []*reply{
			{err: errors.New("dial tcp: no such host")},
			{err: errors.New("stream error: stream ID 5; INTERNAL_ERROR; received from peer")},
			{err: errors.New("a failure that nobody has thought of")},
			{status: http.StatusOK, body: "<html>Welcome to the hotel</html>"},
		} {
			_, err = client.Subscriptions(t.Context())
			wantError(t, err, errs.Transient, "sign-in service did not answer")
		}

		s.refusal = &reply{err: errors.New("x509: certificate signed by unknown authority")}
		_, err = client.Subscriptions(t.Context())
		wantError(t, err, errs.SignIn, "not trusted")
	})
}

// slowLogin is like az: it takes a second, caches nothing, and follows a default tenant.
type slowLogin struct {
	calls  int
	tenant string
	err    error
}

func (l *slowLogin) GetToken(_ context.Context, request policy.TokenRequestOptions) (azcore.AccessToken, error) {
	l.calls++
	time.Sleep(time.Second)
	tenant := l.tenant
	if request.TenantID != "" {
		tenant = request.TenantID
	}
	if l.err != nil {
		return azcore.AccessToken{}, l.err
	}
	return azcore.AccessToken{Token: jwt(tenant, l.calls), ExpiresOn: time.Now().Add(time.Hour)}, nil
}

func TestAllSubscriptionsShareOneSignIn(t *testing.T) {
	for _, failure := range []error{nil, errors.New("ERROR: Please run 'az login' to setup account.")} {
		synctest.Test(t, func(t *testing.T) {
			client, _ := play(t, ok(`{"value":[]}`))
			login := &slowLogin{tenant: "t", err: failure}
			client.tenants.home.tokens.credential = login
			var all sync.WaitGroup
			for i := range 20 {
				all.Go(func() {
					if err := client.Clusters(t.Context(), fmt.Sprint(i), nil); errs.Is(err, errs.SignIn) != (failure != nil) {
						t.Errorf("got %v when the login says %v", err, failure)
					}
				})
			}
			all.Wait()
			if login.calls != 1 {
				t.Errorf("signed in %d times", login.calls)
			}
		})
	}
}

// A token is renewed before it expires, and always for the identity that signed in first.
func TestRenewal(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client, _ := play(t)
		login := &slowLogin{tenant: "test"}
		client.tenants.home.tokens.credential = login
		after := func(wait time.Duration) string {
			t.Helper()
			time.Sleep(wait)
			token, _, err := client.Token(t.Context(), "s", "scope")
			must(t, err)
			return token
		}
		first := after(0)
		if after(50*time.Minute) != first {
			t.Error("a good token was replaced")
		}
		login.tenant = "production"
		second := after(7 * time.Minute)
		if second == first || tenantOf(second) != "test" {
			t.Errorf("the token was not renewed in its own tenant, but is of %q", tenantOf(second))
		}
		login.err = errors.New("AADSTS70043: The refresh token has expired")
		if after(57*time.Minute) != second {
			t.Error("a failed renewal cost a token that is still valid")
		}
		time.Sleep(3 * time.Minute)
		_, _, err := client.Token(t.Context(), "s", "scope")
		wantError(t, err, errs.SignIn, "AADSTS70043")
		login.err = nil
		after(0)
	})
}

func TestARefusedTokenIsReplaced(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client, s := play(t, reply{status: http.StatusUnauthorized}, ok(`{"value":[]}`))
		client.tenants.home.tokens.credential = &slowLogin{tenant: "t"}
		_, err := client.Subscriptions(t.Context())
		must(t, err)
		if got := s.sent[1].Header.Get("Authorization"); got != "Bearer "+jwt("t", 2) {
			t.Errorf("the second try had %q", got)
		}
	})
}
