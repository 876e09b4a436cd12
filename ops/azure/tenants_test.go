package azure

import (
	"net/http"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/tidwall/gjson"

	"akspool/ops/errs"
)

func TestOnlyTheTenantIsTakenFromAHint(t *testing.T) {
	const own, other = "aaaaaaaa-0000-4000-8000-000000000000", "bbbbbbbb-0000-4000-8000-000000000000"
	refusal := func(message, authority string) reply {
		return reply{status: http.StatusUnauthorized, headers: []string{"WWW-Authenticate", `Bearer authorization_uri="` + authority + `"`},
			body: `{"error":{"code":"InvalidAuthenticationTokenTenant","message":"` + message + `"}}`}
	}
	for want, refusals := range map[string][]reply{
		other: {
			refusal("The issuer "+own+" is wrong.", "https://elsewhere.test/"+strings.ToUpper(other)),
			refusal("The issuer 'https://sts.windows.net/"+own+"/' is wrong. It must match 'https://sts.windows.net/"+other+"/'.", ""),
		},
		"": {refusal("The issuer is wrong.", "https://elsewhere.test/common")},
	} {
		for _, first := range refusals {
			synctest.Test(t, func(t *testing.T) {
				client, s := play(t, first, ok(`{"value":[]}`))
				client.tenants.home.tokens.credential = &slowLogin{tenant: own}
				err := client.Clusters(t.Context(), "s", nil)
				if want == "" {
					wantError(t, err, errs.Forbidden, "--tenant")
					return
				}
				must(t, err)
				if again := s.sent[1]; len(s.sent) != 2 || again.URL.Host != s.sent[0].URL.Host || tenantOf(again.Header.Get("Authorization")) != want {
					t.Errorf("sent %+v", s.sent)
				}
			})
		}
	}
}

func TestOnlyTheChosenCloudsAccountsCount(t *testing.T) {
	entries := `[{"id":"a","tenantId":"t","cloudName":"AzureCloud","isDefault":true},{"id":"b","tenantId":"u","environmentName":"AzureChinaCloud"},{}]`
	for cloud, want := range map[string]string{"": "a", "China": "b"} {
		if got := newAzureCLI(Options{Cloud: cloud}).decode(gjson.Parse(entries).Array()); len(got) != 1 || got[0].ID != want {
			t.Errorf("cloud %q has %+v", cloud, got)
		}
	}
}
