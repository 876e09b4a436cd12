package azure

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"path"
	"strings"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/txt"
)

// operation polls a write by ARM's protocol. The SDK's poller is not used, because it hides the status text that akspool
// shows as progress, and stops at a word such as "Completed".
// https://learn.microsoft.com/azure/azure-resource-manager/management/async-operations
type operation struct {
	client    *Client
	pool      ops.Pool
	status    string // the address of a status document
	result    string // or one that answers 202 until the end
	done      bool   // or neither, as the first reply was final
	requestID string
}

func (c *Client) begin(ctx context.Context, pool ops.Pool, body string, call sdkCall) (ops.AzureOperation, error) {
	resp, err := c.sendRaw(asWrite(ctx), pool.Cluster.Subscription, body, call)
	if err != nil {
		return nil, c.nameLocks(ctx, pool.Cluster, pool.Name, err)
	}
	return &operation{
		client: c, pool: pool, status: resp.Header.Get("Azure-AsyncOperation"), result: resp.Header.Get("Location"),
		done: resp.StatusCode == http.StatusNoContent, requestID: requestID(resp),
	}, nil
}

// ID is taken from the address, as the name in the status document has been seen to differ.
func (o *operation) ID() string {
	address, err := url.Parse(cmp.Or(o.status, o.result))
	if err != nil || address.Path == "" {
		return ""
	}
	return txt.Clean(path.Base(address.Path))
}

// Poll fails with NotFound if Azure gave no address to poll. The caller then has to read the pool's own state.
func (o *operation) Poll(ctx context.Context) (ops.OperationStatus, error) {
	switch {
	case o.done:
		return ops.OperationStatus{State: ops.Succeeded}, nil
	case o.status == "" && o.result == "":
		return ops.OperationStatus{}, errs.Errorf(errs.NotFound, "Azure gave no address for the operation")
	}
	resp, err := o.client.send(ctx, http.MethodGet, cmp.Or(o.status, o.result), nil)
	if err != nil {
		return ops.OperationStatus{}, err
	}
	status := ops.OperationStatus{State: "InProgress", RetryAfter: retryAfter(resp)}
	if o.status == "" {
		if resp.StatusCode != http.StatusAccepted {
			status.State = ops.Succeeded
		}
		return status, nil
	}
	doc, err := object(resp, nil)
	if err != nil {
		return ops.OperationStatus{}, err
	}
	status.State = cmp.Or(ops.State(txt.Readable(doc.Get("status").Str)), status.State)
	for _, final := range []ops.State{ops.Succeeded, ops.Failed, ops.Canceled} {
		if strings.EqualFold(string(status.State), string(final)) {
			status.State = final
		}
	}
	// Running and successful operations carry errors too, which mean nothing.
	if status.State.Broken() {
		status.Err = errs.From(o.client.nameLocks(ctx, o.pool.Cluster, o.pool.Name, decodeError(doc.Get("error"))))
		status.Err.Message = cmp.Or(status.Err.Message, "Azure gave no reason")
		status.Err.Operation, status.Err.RequestID = o.ID(), o.requestID
	}
	return status, nil
}
