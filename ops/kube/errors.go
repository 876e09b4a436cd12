package kube

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"akspool/ops/errs"
	"akspool/ops/txt"
)

// explain turns client-go's error into one that says what can be done about it.
func (c *client) explain(doing string, err error) *errs.Error {
	if known, ok := errors.AsType[*errs.Error](err); ok {
		return known
	}
	refusal, ok := errors.AsType[*apierrors.StatusError](err)
	if !ok {
		return c.unreachable(err)
	}
	status := refusal.Status()
	e := &errs.Error{Kind: errs.Remote, Message: fmt.Sprintf("cannot %s: %s", doing, txt.Readable(status.Message)), Cause: err}
	switch code := int(status.Code); {
	case code == http.StatusUnauthorized:
		e.Kind, e.Message = errs.SignIn, "Kubernetes does not accept the sign-in for cluster "+c.opts.Cluster.ID.Name
		if e.Fix = "Sign in again, for example with `az login`."; c.opts.Kubeconfig != nil {
			e.Fix = "Renew the kubeconfig's credentials, or " + c.opts.Route.Undo() + "."
		}
	case code == http.StatusForbidden && c.recovering():
		e.Kind = errs.Transient
	case code == http.StatusForbidden:
		e.Kind, e.Fix = errs.Forbidden, "Ask for the Kubernetes roles in docs/rbac.yaml."
	case code == http.StatusNotFound:
		e.Kind = errs.NotFound
	case code == http.StatusConflict:
		e.Kind = errs.Conflict
	case code == http.StatusTooManyRequests, code == http.StatusRequestTimeout, code == http.StatusGone, code >= http.StatusInternalServerError:
		seconds, _ := apierrors.SuggestsClientDelay(err)
		e.Kind, e.RetryAfter = errs.Transient, time.Duration(seconds)*time.Second
	}
	return e
}

func (c *client) noteLoss() { c.lostAt.Store(new(time.Now())) }

// recovering reports whether the API server may have been down a moment ago. One that has just started refuses everybody
// until it has loaded its roles.
func (c *client) recovering() bool {
	const startUp = 30 * time.Second
	lost := c.lostAt.Load()
	return lost != nil && time.Since(*lost) < startUp
}

func (c *client) unreachable(err error) *errs.Error {
	c.noteLoss()
	c.verified.Store(false) // a tunnel that comes back may lead elsewhere
	cluster, reason := c.opts.Cluster, err.Error()
	if inner, ok := errors.AsType[*url.Error](err); ok {
		reason = inner.Err.Error()
	}
	if errors.Is(err, context.DeadlineExceeded) || errors.Is(err, context.Canceled) {
		reason = "no answer"
	}
	if errors.Is(err, io.EOF) || strings.HasPrefix(reason, "stream error:") { // net/http does not export HTTP/2's error
		reason = errConnectionClosed.Error()
	}
	target := cluster.ID.Name
	if !c.opts.Route.Direct() {
		target += " through " + c.opts.Route.String()
	}
	e := &errs.Error{Kind: errs.Transient, Message: fmt.Sprintf("cannot reach the Kubernetes API of %s: %s", target, txt.Readable(reason)), Cause: err}
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	_, misnamed := errors.AsType[x509.HostnameError](err)
	switch {
	case untrusted && strings.HasPrefix(reason, "proxyconnect"):
		e.Kind, e.Fix = errs.Remote, "The proxy's certificate is not trusted. Name its authority's certificate in SSL_CERT_FILE."
	case misnamed && c.opts.Kubeconfig != nil:
		e.Kind, e.Fix = errs.Remote, "If the context's server is a tunnel, set its tls-server-name to the API server's own host name."
	case untrusted:
		e.Kind, e.Fix = errs.Remote, "Check for a proxy that replaces certificates, and that the kubeconfig is this cluster's."
	case cluster.Stopped:
		e.Fix = "The cluster is stopped: start it with `az aks start`."
	default:
		e.Fix = c.opts.Route.Advice(cluster)
	}
	return e
}
