package azure

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"
)

// A job with the permission id-token: write has these variables.
// https://docs.github.com/actions/reference/security/oidc
const (
	gitHubAddress = "ACTIONS_ID_TOKEN_REQUEST_URL"
	gitHubBearer  = "ACTIONS_ID_TOKEN_REQUEST_TOKEN"
)

// onGitHubActions leaves a job that has signed in with az to that login.
func onGitHubActions() bool {
	return os.Getenv(gitHubAddress) != "" && os.Getenv("AZURE_CLIENT_ID") != "" && os.Getenv("AZURE_TENANT_ID") != "" && azIdentity() == ""
}

// gitHubToken asks for a new token at each sign-in. One expires within minutes, so a rollout outlasts a login by az, which keeps the first.
func gitHubToken(cloud string, options policy.ClientOptions) func(context.Context) (string, error) {
	audience := "api://AzureADTokenExchange" + map[string]string{"usgovernment": "USGov", "china": "China"}[strings.ToLower(cloud)]
	pipeline := runtime.NewPipeline("akspool", "v1.0.0", runtime.PipelineOptions{}, &options)
	return func(ctx context.Context) (string, error) {
		req, err := runtime.NewRequest(ctx, http.MethodGet, os.Getenv(gitHubAddress))
		if err != nil {
			return "", fmt.Errorf("%s is not an address", gitHubAddress)
		}
		query := req.Raw().URL.Query()
		query.Set("audience", audience)
		req.Raw().URL.RawQuery = query.Encode()
		req.Raw().Header.Set("Authorization", "Bearer "+os.Getenv(gitHubBearer))
		resp, err := pipeline.Do(req)
		if err != nil {
			return "", err
		}
		var reply struct{ Value string }
		if err := runtime.UnmarshalAsJSON(resp, &reply); err == nil && reply.Value != "" {
			return reply.Value, nil
		}
		if isTransient(resp.StatusCode) {
			return "", fmt.Errorf("GitHub's OIDC service is temporarily_unavailable (%s)", resp.Status) // loginError knows that word
		}
		return "", fmt.Errorf("GitHub gave this job no OIDC token (%s)", resp.Status)
	}
}
