// Package kube is akspool's connection to a cluster's Kubernetes API: a watched view, and the few writes of a drain.
package kube

import (
	"context"
	"log/slog"
	"net/http"
	"sync"
	"time"

	"akspool/ops"
)

// Options say how to reach one cluster.
type Options struct {
	Cluster ops.Cluster
	// Credential fetches the kubeconfig that Azure hands out. It is only ever held in memory.
	Credential func(ctx context.Context) ([]byte, error)
	// Token signs in to Entra ID, in kubelogin's place.
	Token func(ctx context.Context, scope string) (token string, expires time.Time, err error)
	// Kubeconfig replaces Credential. Nothing is shown or written until its server is proven to be Cluster.
	Kubeconfig *Kubeconfig
	// Route is where Kubeconfig came from. Its proxy, if any, replaces the kubeconfig's.
	Route ops.Route
	// Transport, if set, replaces the kubeconfig's TLS and proxy settings.
	Transport http.RoundTripper
	UserAgent string
	Log       *slog.Logger // receives the stack of a panic
}

// Conn is a live connection. It retries for ever, and View reports the error for as long as it lasts.
type Conn struct {
	ctx     context.Context
	stop    context.CancelFunc
	workers sync.WaitGroup

	api     *client
	convert *converter
	views   *views
}

// Connect starts to watch a cluster, and returns at once.
func Connect(opts Options) *Conn {
	ctx, stop := context.WithCancel(context.Background())
	c := &Conn{ctx: ctx, stop: stop, api: newClient(ctx, opts), convert: &converter{}, views: newViews()}
	c.workers.Go(c.watchAll)
	return c
}

// View is the watched state, and a channel that closes when it next changes.
func (c *Conn) View() (ops.Reading[*ops.Kube], <-chan struct{}) { return c.views.read() }

// Close ends every request and goroutine. A Lease that was not released is left to run out.
func (c *Conn) Close() {
	c.stop()
	c.workers.Wait()
	c.views.close()
	c.api.dialer.CloseAll()
}
