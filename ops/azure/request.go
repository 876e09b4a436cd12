package azure

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/streaming"
	aks "github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/containerservice/armcontainerservice/v9"
	"github.com/tidwall/gjson"

	"akspool/ops/errs"
)

type policyFunc func(*policy.Request) (*http.Response, error)

func (f policyFunc) Do(req *policy.Request) (*http.Response, error) { return f(req) }

// rawExchange carries raw JSON past the SDK's models. Pools and clusters need that, because the models drop the
// properties that they do not know, which a write must preserve, and take eight times as long to decode.
type rawExchange struct {
	body  string // replaces the request's, unless empty
	reply *http.Response
}

type exchangeKey struct{}

var errKept = errors.New("the reply is kept undecoded")

func keepRaw(req *policy.Request) (*http.Response, error) {
	x, wanted := req.Raw().Context().Value(exchangeKey{}).(*rawExchange)
	if !wanted {
		return req.Next()
	}
	if x.body != "" {
		if err := req.SetBody(streaming.NopCloser(strings.NewReader(x.body)), "application/json"); err != nil {
			return nil, err
		}
	}
	resp, err := req.Next()
	if err != nil {
		return nil, err
	}
	x.reply = resp
	return nil, errKept
}

// sdkCall is one call of an SDK client, whose decoded result is not wanted.
type sdkCall func(context.Context, *aks.ClientFactory) (any, error)

// sendRaw has the SDK make a request of AKS, and returns the reply undecoded.
func (c *Client) sendRaw(ctx context.Context, subscription, body string, call sdkCall) (*http.Response, error) {
	x := &rawExchange{body: body}
	clients, err := aks.NewClientFactory(subscription, nil, c.options)
	if err == nil {
		_, err = call(context.WithValue(ctx, exchangeKey{}, x), clients)
	}
	if x.reply != nil {
		return accepted(x.reply, nil)
	}
	return nil, transportError(err)
}

// read is issue for a reply that is a JSON object.
func (c *Client) read(ctx context.Context, subscription string, call sdkCall) (gjson.Result, error) {
	return object(c.sendRaw(ctx, subscription, "", call))
}

// send makes a request for which akspool links no SDK client.
func (c *Client) send(ctx context.Context, method, address string, body any) (*http.Response, error) {
	req, err := runtime.NewRequest(ctx, method, address)
	if err == nil && body != nil {
		err = runtime.MarshalAsJSON(req, body)
	}
	if err != nil {
		return nil, errs.Errorf(errs.Remote, "Azure gave an address that cannot be requested")
	}
	req.Raw().Header.Set("Accept", "application/json")
	return accepted(c.pipeline.Do(req))
}

// address is the URL of a resource path, which is given unescaped.
func (c *Client) address(path, version, filter string) string {
	query := url.Values{"api-version": {version}}
	if filter != "" {
		query.Set("$filter", filter)
	}
	to := *c.endpoint
	to.Path = strings.TrimSuffix(to.Path, "/") + path
	to.RawQuery = strings.ReplaceAll(query.Encode(), "+", "%20")
	return to.String()
}

// odata quotes a value for a filter.
func odata(value string) string { return "'" + strings.ReplaceAll(value, "'", "''") + "'" }

func accepted(resp *http.Response, err error) (*http.Response, error) {
	switch {
	case err != nil:
		return nil, transportError(err)
	case resp.StatusCode >= http.StatusMultipleChoices:
		return nil, responseError(resp)
	}
	return resp, nil
}

func object(resp *http.Response, err error) (gjson.Result, error) {
	if err != nil {
		return gjson.Result{}, err
	}
	body, err := runtime.Payload(resp)
	if err != nil {
		return gjson.Result{}, transportError(err)
	}
	doc := gjson.Parse(strings.TrimPrefix(string(body), "\ufeff"))
	if !doc.IsObject() || !gjson.Valid(doc.Raw) {
		return gjson.Result{}, &errs.Error{Kind: errs.Transient, Message: "Azure's reply is not JSON", Fix: networkFix, RequestID: requestID(resp)}
	}
	return doc, nil
}
