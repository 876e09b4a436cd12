package azure

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/arm"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/streaming"
	aks "github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/containerservice/armcontainerservice/v9"
	"github.com/tidwall/gjson"

	"akspool/ops/errs"
	"akspool/ops/props"
	"akspool/ops/txt"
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

// aksOptions ask for a newer API version than the SDK's own. That is safe because bodies are sent and kept as raw JSON.
func (c *Client) aksOptions() *arm.ClientOptions {
	options := *c.options
	options.APIVersion = props.APIVersion
	return &options
}

// sendRaw has the SDK make a request of AKS, and returns the reply undecoded.
func (c *Client) sendRaw(ctx context.Context, subscription, body string, call sdkCall) (*http.Response, error) {
	x := &rawExchange{body: body}
	clients, err := aks.NewClientFactory(subscription, nil, c.aksOptions())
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

var errPageLoop = errs.Errorf(errs.Remote, "Azure's list leads back to a page that was already read")

// pages hands over the items of each page, from the first to the last. Any page may be empty.
// The SDK's pagers are not used here, because they return only decoded models, and pools and clusters must stay raw.
func (c *Client) pages(ctx context.Context, first gjson.Result, each func(items []gjson.Result)) error {
	seen := map[string]bool{}
	for page := first; ; {
		var next string
		for key, value := range page.ForEach {
			switch key.Str {
			case "value":
				each(value.Array())
			case "nextLink":
				next = value.Str
			}
		}
		if next == "" {
			return nil
		}
		if seen[next] {
			return errPageLoop
		}
		seen[next] = true
		var err error
		// A link repeats the filter, spaces and all.
		if page, err = object(c.send(ctx, http.MethodGet, strings.ReplaceAll(next, " ", "%20"), nil)); err != nil {
			return err
		}
	}
}

// all returns every item of a list or an error, because a caller could mistake a part of the list for the whole.
func (c *Client) all(ctx context.Context, first gjson.Result, err error) ([]gjson.Result, error) {
	if err != nil {
		return nil, err
	}
	var all []gjson.Result
	if err := c.pages(ctx, first, func(items []gjson.Result) { all = append(all, items...) }); err != nil {
		return nil, err
	}
	return all, nil
}

func (c *Client) list(ctx context.Context, path, version, filter string) ([]gjson.Result, error) {
	first, err := object(c.send(ctx, http.MethodGet, c.address(path, version, filter), nil))
	return c.all(ctx, first, err)
}

// text reads a string that may reach the screen. It is a copy, so that it does not keep the whole reply in memory.
func text(value gjson.Result) string { return strings.Clone(txt.Clean(value.Str)) }
