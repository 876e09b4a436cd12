package azure

import (
	"cmp"
	"errors"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"
	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"
	"github.com/tidwall/gjson"

	"akspool/ops/errs"
	"akspool/ops/txt"
)

// Login is a service principal with a secret.
type Login struct{ Authority, Tenant, ClientID, Secret string }

const (
	signInFix      = "Sign in with `az login`, or run `akspool demo`, which needs no account."
	allowedTenants = "AZURE_ADDITIONALLY_ALLOWED_TENANTS"
)

func hasSecret() bool {
	return os.Getenv("AZURE_CLIENT_SECRET")+os.Getenv("AZURE_CLIENT_CERTIFICATE_PATH")+os.Getenv("AZURE_PASSWORD") != ""
}

func hasFederatedToken() bool { return os.Getenv("AZURE_FEDERATED_TOKEN_FILE") != "" }

// newCredential picks one way to sign in. azidentity's default chain would probe for a managed identity, which
// delays every laptop's start, so it is used only on request. cli says that the login is the Azure CLI's.
func newCredential(opts Options, base policy.ClientOptions) (credential azcore.TokenCredential, cli bool, err error) {
	base.Cloud.ActiveDirectoryAuthorityHost = cmp.Or(os.Getenv("AZURE_AUTHORITY_HOST"), base.Cloud.ActiveDirectoryAuthorityHost)
	private := opts.Endpoint != ""
	// A token of another tenant is asked for only to reach a subscription that was named, and goes to the same ARM.
	tenants := strings.Split(cmp.Or(os.Getenv(allowedTenants), "*"), ";")
	switch login := opts.Login; {
	case login != nil:
		base.Cloud.ActiveDirectoryAuthorityHost = login.Authority
		credential, err = azidentity.NewClientSecretCredential(login.Tenant, login.ClientID, login.Secret,
			&azidentity.ClientSecretCredentialOptions{ClientOptions: base, AdditionallyAllowedTenants: tenants, DisableInstanceDiscovery: private})
	case os.Getenv("AZURE_TOKEN_CREDENTIALS") != "":
		cli = slices.Contains([]string{"dev", "azureclicredential"}, strings.ToLower(os.Getenv("AZURE_TOKEN_CREDENTIALS")))
		credential, err = azidentity.NewDefaultAzureCredential(
			&azidentity.DefaultAzureCredentialOptions{ClientOptions: base, AdditionallyAllowedTenants: tenants, DisableInstanceDiscovery: private})
	case hasSecret():
		if os.Getenv(allowedTenants) == "" && os.Setenv(allowedTenants, "*") == nil { // this credential has no option for it
			defer os.Unsetenv(allowedTenants)
		}
		credential, err = azidentity.NewEnvironmentCredential(
			&azidentity.EnvironmentCredentialOptions{ClientOptions: base, DisableInstanceDiscovery: private})
	case hasFederatedToken():
		credential, err = azidentity.NewWorkloadIdentityCredential(
			&azidentity.WorkloadIdentityCredentialOptions{ClientOptions: base, AdditionallyAllowedTenants: tenants, DisableInstanceDiscovery: private})
	case onGitHubActions():
		credential, err = azidentity.NewClientAssertionCredential(os.Getenv("AZURE_TENANT_ID"), os.Getenv("AZURE_CLIENT_ID"), gitHubToken(opts.Cloud, base),
			&azidentity.ClientAssertionCredentialOptions{ClientOptions: base, AdditionallyAllowedTenants: tenants, DisableInstanceDiscovery: private})
	default:
		credential, err = azidentity.NewAzureCLICredential(nil)
		cli = true
	}
	if err != nil {
		return nil, false, errs.Errorf(errs.Invalid, "the login in the environment is not usable: %s", txt.Readable(err.Error())).
			WithFix("Correct the AZURE_ variables, or unset them to use `az login`.")
	}
	return credential, cli, nil
}

var (
	// loginNoise is what azidentity, az and Entra ID wrap around the reason.
	loginNoise = regexp.MustCompile(`(?s)\w+Credential: |ERROR: |(Trace ID:|To troubleshoot, visit|Traceback \().*`)
	// loginOutage matches on text, because azidentity and az keep nothing else of the error. Its first line covers any
	// failure of net/http, and a reply that was cut short or is a proxy's page.
	loginOutage = regexp.MustCompile(`(?i)\b(Get|Post) "https?://|stream error|http2:|could not read the body|json decode error|` +
		`dial tcp|connection ?(refused|reset|aborted|broken|error)|no such host|timeout|timed out|deadline exceeded|` +
		`signal: killed|\bEOF\b|Max retries exceeded|RemoteDisconnected|MsalServiceError|temporarily_unavailable|AADSTS90033\b`)
)

// loginError tells a login that is missing or refused from one that could not be reached.
func loginError(err error) *errs.Error {
	reason, outage := err.Error(), loginOutage.MatchString(err.Error())
	var wait time.Duration
	if failed, ok := errors.AsType[*azidentity.AuthenticationFailedError](err); ok && failed.RawResponse != nil {
		body, _ := runtime.Payload(failed.RawResponse) // an unreadable body leaves the status
		reason = cmp.Or(gjson.GetBytes(body, "error_description").Str, failed.RawResponse.Status)
		status := failed.RawResponse.StatusCode
		outage, wait = isTransient(status) || status < http.StatusBadRequest, retryAfter(failed.RawResponse)
	}
	reason = txt.Readable(loginNoise.ReplaceAllString(reason, ""))
	switch {
	case strings.Contains(err.Error(), "x509:"), strings.Contains(err.Error(), "CERTIFICATE_VERIFY_FAILED"):
		return errs.Errorf(errs.SignIn, "Azure's sign-in service is not trusted: %s", reason).WithFix(certificateFix)
	case outage:
		return &errs.Error{Kind: errs.Transient, Message: "Azure's sign-in service did not answer: " + reason, Fix: networkFix, RetryAfter: wait}
	case strings.Contains(reason, "executable not found"):
		reason = "the Azure CLI is not installed"
	case strings.Contains(reason, "to setup account"):
		reason = "the Azure CLI has no login"
	}
	return errs.Errorf(errs.SignIn, "not signed in to Azure: %s", reason).WithFix(signInFix)
}
