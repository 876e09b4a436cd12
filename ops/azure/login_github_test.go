package azure

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"akspool/ops/errs"
)

// gitHubJob plays GitHub's token service in front of a script, and notes the assertions that the login gets.
type gitHubJob struct {
	script
	status, issued int
	assertions     []string
}

func (g *gitHubJob) RoundTrip(req *http.Request) (*http.Response, error) {
	if req.URL.String() == "https://github.test/token?api-version=2.0&audience=api%3A%2F%2FAzureADTokenExchange" && req.Header.Get("Authorization") == "Bearer of-the-job" {
		g.issued++
		answer := reply{status: g.status}
		if g.status == http.StatusOK {
			answer.body = fmt.Sprintf(`{"value":"oidc-%d"}`, g.issued)
		}
		return (&script{replies: []reply{answer}}).RoundTrip(req)
	}
	if assertion := req.PostFormValue("client_assertion"); assertion != "" {
		g.assertions = append(g.assertions, assertion)
	}
	return g.script.RoundTrip(req)
}

func TestAGitHubJobSignsInWithANewTokenEachTime(t *testing.T) {
	withoutLogin(t)
	for name, value := range map[string]string{
		"AZURE_TENANT_ID": "t", "AZURE_CLIENT_ID": "app", "AZURE_AUTHORITY_HOST": loginHost, "AZURE_CONFIG_DIR": t.TempDir(),
		gitHubAddress: "https://github.test/token?api-version=2.0", gitHubBearer: "of-the-job",
	} {
		t.Setenv(name, value)
	}
	synctest.Test(t, func(t *testing.T) {
		job := &gitHubJob{script: script{replies: []reply{ok(`{"value":[]}`)}}}
		client, err := New(Options{Endpoint: armHost, Transport: job})
		must(t, err)
		later := func(status int) error {
			time.Sleep(2 * time.Hour)
			job.status = status
			_, err := client.Subscriptions(t.Context())
			return err
		}
		must(t, later(http.StatusOK))
		must(t, later(http.StatusOK))
		same(t, strings.Join(job.assertions, " "), "oidc-1 oidc-2")
		wantError(t, later(http.StatusServiceUnavailable), errs.Transient, "GitHub")
		wantError(t, later(http.StatusForbidden), errs.SignIn, "no OIDC token")
	})

	profile := `{"subscriptions":[{"isDefault":true,"user":{"name":"another"}}]}`
	must(t, os.WriteFile(filepath.Join(os.Getenv("AZURE_CONFIG_DIR"), "azureProfile.json"), []byte(profile), 0o600))
	if onGitHubActions() {
		t.Error("the job's own az login is passed over")
	}
}
