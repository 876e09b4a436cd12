package azure

import (
	"crypto/tls"
	"errors"
	"maps"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"

	"akspool/ops/errs"
	"akspool/ops/pace"
)

// maxRetryWait is the longest Retry-After that a call waits for. A longer one is returned to the caller.
const maxRetryWait = time.Minute

// retries are for reads.
var retries = policy.RetryOptions{
	RetryDelay:    300 * time.Millisecond,
	MaxRetryDelay: maxRetryWait,
	TryTimeout:    90 * time.Second, // a region's size catalogue is megabytes
	ShouldRetry: func(resp *http.Response, err error) bool {
		if err == nil {
			return isTransient(resp.StatusCode) && canWait(resp.Request, retryAfter(resp))
		}
		_, judged := errors.AsType[*errs.Error](err)
		return !judged && !untrusted(err)
	},
}

// canWait is false if the wait would end in a timeout, since the caller should hear of the throttling instead. A write
// never waits, because its count, or the proof that a pool is empty, would be out of date when it arrived.
func canWait(req *http.Request, wait time.Duration) bool {
	if wait > 0 && isWrite(req) {
		return false
	}
	deadline, limited := req.Context().Deadline()
	return wait <= maxRetryWait && (!limited || wait < time.Until(deadline))
}

// isTransient reports whether the same request may succeed later.
func isTransient(status int) bool {
	return status == http.StatusRequestTimeout || status == http.StatusTooManyRequests ||
		status >= http.StatusInternalServerError && status != http.StatusNotImplemented
}

func untrusted(err error) bool {
	_, is := errors.AsType[*tls.CertificateVerificationError](err)
	return is
}

// retryAfter reads the header in both its forms, seconds and a date.
func retryAfter(resp *http.Response) time.Duration {
	value := resp.Header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(value, 10, 31); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if at, err := http.ParseTime(value); err == nil {
		return max(0, time.Until(at))
	}
	return 0
}

// throttle stops every caller from repeating a throttled request before its Retry-After. The SDK does that only within
// one call.
type throttle struct {
	mu    sync.Mutex
	until map[string]time.Time
}

func callOf(req *policy.Request) string {
	return req.Raw().Method + " " + strings.ToLower(req.Raw().URL.Path)
}

func (t *throttle) note(req *policy.Request) (*http.Response, error) {
	resp, err := req.Next()
	if err == nil && resp.StatusCode == http.StatusTooManyRequests {
		t.mu.Lock()
		defer t.mu.Unlock()
		if t.until == nil {
			t.until = map[string]time.Time{}
		}
		maps.DeleteFunc(t.until, func(_ string, until time.Time) bool { return time.Until(until) <= 0 })
		t.until[callOf(req)] = time.Now().Add(retryAfter(resp))
	}
	return resp, err
}

func (t *throttle) wait(req *policy.Request) (*http.Response, error) {
	t.mu.Lock()
	left := time.Until(t.until[callOf(req)])
	t.mu.Unlock()
	ctx := req.Raw().Context()
	if left > 0 && !canWait(req.Raw(), left) {
		return nil, &errs.Error{Kind: errs.Transient, Code: "Throttled", Message: "Azure is throttling this request",
			Fix: throttledFix(left), RetryAfter: left}
	}
	if left > 0 && !pace.Sleep(ctx, left) {
		return nil, ctx.Err()
	}
	return req.Next()
}
