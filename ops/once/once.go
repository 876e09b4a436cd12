// Package once sends a write at most once, and only while its reason still holds. net/http repeats a request by itself
// when an HTTP/2 server resets its stream or goes away, and has no option against that for a request without a body.
package once

import (
	"context"
	"crypto/tls"
	"net/http"
	"net/http/httptrace"
	"sync/atomic"

	"akspool/ops/errs"
)

type checkKey struct{}

// Provided makes Send call check at the last moment, after any sign-in and dialling. If check fails, nothing is sent.
func Provided(ctx context.Context, check func() error) context.Context {
	return context.WithValue(ctx, checkKey{}, check)
}

var errRepeat = errs.Errorf(errs.Transient, "the connection broke before the write was answered").WithFix("Check the network, then try again.")

// Send calls send, which must make one request under the context that it gets. ctx must end once the reply has been
// read.
func Send(ctx context.Context, send func(context.Context) (*http.Response, error)) (*http.Response, error) {
	var left atomic.Bool
	check, _ := ctx.Value(checkKey{}).(func() error)
	guarded, stop := context.WithCancelCause(ctx)
	var withheld error
	resp, err := send(httptrace.WithClientTrace(guarded, &httptrace.ClientTrace{
		WroteHeaders: func() { left.Store(true) },
		// This is called before each try, on the caller's goroutine.
		GotConn: func(got httptrace.GotConnInfo) {
			if left.Load() {
				withheld = errRepeat
			} else if check != nil && withheld == nil {
				withheld = check()
			}
			if withheld == nil {
				return
			}
			stop(withheld)
			// HTTP/2 looks at the context before it writes. HTTP/1 does not, but has the connection to itself.
			if secure, ok := got.Conn.(*tls.Conn); !ok || secure.ConnectionState().NegotiatedProtocol != "h2" {
				_ = got.Conn.Close()
			}
		},
	}))
	if withheld != nil {
		return nil, withheld
	}
	return resp, err
}
