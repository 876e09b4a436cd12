// Package azure is akspool's connection to Azure Resource Manager, and the only importer of the Azure SDK.
package azure

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/arm"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/cloud"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"

	"akspool/ops/errs"
	"akspool/ops/facts"
	"akspool/ops/gather"
	"akspool/ops/txt"
)

// Options say which Azure to talk to, and as whom. The zero value means public Azure and the operator's own login.
type Options struct {
	Cloud     string // one of Clouds
	Endpoint  string // a private cloud's ARM address; also turns authority discovery off
	Login     *Login // replaces the environment's login
	Transport http.RoundTripper
	UserAgent string
}

// Clouds are the names that Options.Cloud takes, the default first.
var Clouds = []string{"public", "usgovernment", "china"}

// Client is safe for concurrent use. Its errors are *ops.Error.
type Client struct {
	endpoint *url.URL
	scope    string
	tenants  *tenants
	cli      *azureCLI // nil unless it is the login
	throttle throttle
	options  *arm.ClientOptions
	pipeline runtime.Pipeline
	// writeRefused is set if Azure refused the token of the last write.
	writeRefused atomic.Bool
}

// New makes a client. It does no network I/O.
func New(opts Options) (*Client, error) {
	known, err := findCloud(cmp.Or(opts.Cloud, Clouds[0]))
	if err != nil {
		return nil, err
	}
	service := known.Services[cloud.ResourceManager]
	service.Endpoint = cmp.Or(opts.Endpoint, service.Endpoint)
	endpoint, err := url.Parse(service.Endpoint)
	if err != nil || endpoint.Scheme != "https" || endpoint.Host == "" {
		return nil, errs.Errorf(errs.Invalid, "the ARM endpoint %q is not an https address", service.Endpoint).
			WithFix("Write AKSPOOL_ARM_ENDPOINT as https://HOST, or unset it.")
	}
	base := policy.ClientOptions{
		Cloud: cloud.Configuration{
			ActiveDirectoryAuthorityHost: known.ActiveDirectoryAuthorityHost,
			Services:                     map[cloud.ServiceName]cloud.ServiceConfiguration{cloud.ResourceManager: service},
		},
		Transport: bodyCopier{httpClient(opts.Transport)},
		Retry:     retries,
		Telemetry: policy.TelemetryOptions{ApplicationID: opts.UserAgent},
	}
	credential, cli, err := newCredential(opts, base)
	if err != nil {
		return nil, err
	}
	c := &Client{endpoint: endpoint, scope: service.Audience + "/.default", tenants: newTenants(credential)}
	if cli {
		c.cli = newAzureCLI(opts)
	}
	base.PerCallPolicies = []policy.Policy{policyFunc(keepRaw), policyFunc(c.throttle.wait)}
	base.PerRetryPolicies = []policy.Policy{policyFunc(c.throttle.note), policyFunc(c.authorize)}
	// The SDK would register a missing provider, which is a write that no plan showed.
	c.options = &arm.ClientOptions{ClientOptions: base, DisableRPRegistration: true}
	// No SDK client gets the credential, as each would keep a token of its own: authorize signs for them all.
	generic, err := arm.NewClient("akspool", "v1.0.0", nil, c.options)
	if err != nil {
		return nil, errs.Errorf(errs.Invalid, "%v", err)
	}
	c.pipeline = generic.Pipeline()
	return c, nil
}

func findCloud(name string) (cloud.Configuration, error) {
	for i, config := range []cloud.Configuration{cloud.AzurePublic, cloud.AzureGovernment, cloud.AzureChina} {
		if strings.EqualFold(name, Clouds[i]) {
			return config, nil
		}
	}
	return cloud.Configuration{}, errs.Errorf(errs.Invalid, "there is no cloud %q", name).WithFix("%s", txt.Suggest(name, Clouds))
}

// bodyCopier gives each try a copy of the body. The SDK rewinds it for a retry, while net/http may still be reading it.
type bodyCopier struct{ client *http.Client }

func (o bodyCopier) Do(req *http.Request) (*http.Response, error) {
	if req.Body == nil {
		return o.client.Do(req)
	}
	body, err := io.ReadAll(req.Body)
	if err != nil {
		return nil, err
	}
	own, err := http.NewRequestWithContext(req.Context(), req.Method, req.URL.String(), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	own.Header = req.Header
	return o.client.Do(own)
}

func httpClient(transport http.RoundTripper) *http.Client {
	if transport == nil {
		system := http.DefaultTransport.(*http.Transport).Clone()
		system.MaxIdleConnsPerHost = 16
		// Without pings, a connection that died while the laptop slept would swallow every request.
		system.HTTP2 = &http.HTTP2Config{SendPingTimeout: 10 * time.Second, PingTimeout: 5 * time.Second}
		transport = system
	}
	// A redirect would carry the token, or the secret, to an address that nobody checked.
	return &http.Client{Transport: transport, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
}

var providers []func(*Client, *gather.Gatherer)

// provide makes a function the reader of a source. It is called from the init of the reader's own file.
func provide[V any](source *facts.Source[V], read func(*Client, context.Context, facts.Request) (V, error)) {
	providers = append(providers, func(c *Client, g *gather.Gatherer) {
		gather.Provide(g, source, func(ctx context.Context, r facts.Request) (V, error) { return read(c, ctx, r) })
	})
}

// ProvideFacts gives a gatherer the readers of all sources in Azure.
func (c *Client) ProvideFacts(g *gather.Gatherer) {
	for _, provide := range providers {
		provide(c, g)
	}
}
