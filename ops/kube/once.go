package kube

import (
	"context"
	"net/http"
	"strings"

	"akspool/ops/errs"
	"akspool/ops/once"
)

// wroteKey holds a *bool in a request's context, which is set if the request asks for a change.
type wroteKey struct{}

// writesOnce sends each write at most once. It recognises a write by its method, so that no caller can forget to.
type writesOnce struct{ http.RoundTripper }

func (w writesOnce) RoundTrip(req *http.Request) (*http.Response, error) {
	if req.Method == http.MethodGet || strings.HasSuffix(req.URL.Path, "/selfsubjectaccessreviews") {
		return w.RoundTripper.RoundTrip(req)
	}
	if wrote, asked := req.Context().Value(wroteKey{}).(*bool); asked {
		*wrote = true
	}
	resp, err := once.Send(req.Context(), func(ctx context.Context) (*http.Response, error) {
		return w.RoundTripper.RoundTrip(req.WithContext(ctx))
	})
	// net/http would send it again, or turn it into a read whose success passes for the write's.
	if err == nil && resp.StatusCode >= http.StatusMultipleChoices && resp.StatusCode < http.StatusBadRequest {
		_ = resp.Body.Close()
		return nil, errs.Errorf(errs.Remote, "the Kubernetes API redirected a write, which was not sent again").
			WithFix("Check the kubeconfig's server and any proxy.")
	}
	return resp, err
}

// refusedWrite lets the engine retry a write with a new credential. The sign-in has failed only if that is refused too.
func (c *client) refusedWrite(s *session, err error) error {
	if c.firstRefused.CompareAndSwap(nil, s); c.firstRefused.Load() != s {
		return err
	}
	return errs.Errorf(errs.Transient, "Kubernetes did not accept the sign-in's token").WithFix("Try again: akspool will get a new token.")
}
