package azure

import (
	"context"
	"net/http"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"

	"akspool/ops/errs"
	"akspool/ops/once"
)

// writeKey marks the context of a request that changes something.
type writeKey struct{}

// asWrite has a request sent once. On a second try its count, or the proof that a pool is empty, would be old.
func asWrite(ctx context.Context) context.Context {
	return policy.WithRetryOptions(context.WithValue(ctx, writeKey{}, true), policy.RetryOptions{MaxRetries: -1, TryTimeout: retries.TryTimeout})
}

func isWrite(req *http.Request) bool { return req.Context().Value(writeKey{}) != nil }

// signWrite lets the engine retry a write with a new token. The sign-in has failed only if that is refused too.
func (c *Client) signWrite(req *policy.Request) (*http.Response, error) {
	renewed := c.writeRefused.Load()
	token, err := c.sign(req)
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
	c.tokens.drop(c.scope, token)
	return nil, &errs.Error{Kind: errs.Transient, Message: "Azure did not accept the sign-in's token", Fix: "Try again: akspool will get a new token.", RequestID: requestID(resp)}
}
