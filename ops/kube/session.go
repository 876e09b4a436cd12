package kube

import (
	"context"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	batchv1 "k8s.io/api/batch/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/connrotation"

	"akspool/ops/errs"
	"akspool/ops/txt"
)

const (
	dialTimeout    = 10 * time.Second
	requestTimeout = 30 * time.Second
	renewEarly     = 2 * time.Minute
	// shortestSession keeps a credential that is always refused from being fetched for every request.
	shortestSession = 30 * time.Second
	// failureCacheTime lets callers that queued behind a failed sign-in share its answer.
	failureCacheTime = time.Second
)

var (
	core         = corev1.SchemeGroupVersion
	apps         = appsv1.SchemeGroupVersion
	batch        = batchv1.SchemeGroupVersion
	policy       = policyv1.SchemeGroupVersion
	coordination = coordinationv1.SchemeGroupVersion
	authz        = authorizationv1.SchemeGroupVersion
	karpenter    = schema.GroupVersion{Group: "karpenter.sh", Version: "v1"}
	metrics      = schema.GroupVersion{Group: "metrics.k8s.io", Version: "v1beta1"} // metrics-server does not serve v1
)

// codecs know only these groups, and are built on first use: client-go's own scheme costs every command 4 ms.
var codecs = sync.OnceValue(func() runtime.NegotiatedSerializer {
	scheme := runtime.NewScheme()
	groups := runtime.NewSchemeBuilder(corev1.AddToScheme, appsv1.AddToScheme, batchv1.AddToScheme,
		policyv1.AddToScheme, coordinationv1.AddToScheme, authorizationv1.AddToScheme)
	utilruntime.Must(groups.AddToScheme(scheme))
	return serializer.NewCodecFactory(scheme).WithoutConversion()
})

// session is the use of one credential.
type session struct {
	groups         map[schema.GroupVersion]*rest.RESTClient
	began, expires time.Time
	refused        atomic.Bool
}

// request never retries by itself, because client-go would silently wait 100 s for a budget's Retry-After.
func (s *session) request(verb string, r resource) *rest.Request {
	return s.groups[r.group].Verb(verb).Resource(r.name).MaxRetries(0)
}

func (s *session) needsRenewal() bool {
	if !s.expires.IsZero() && time.Now().After(s.expires) {
		return true
	}
	return time.Since(s.began) >= shortestSession && (s.refused.Load() || !s.expires.IsZero() && time.Until(s.expires) < renewEarly)
}

// client makes requests, signing in when it has to.
type client struct {
	opts     Options
	life     context.Context
	dialer   *connrotation.Dialer
	verified atomic.Bool
	lostAt   atomic.Pointer[time.Time] // when a connection last ended or failed
	// firstRefused is the session since which every write has been answered with 401.
	firstRefused atomic.Pointer[session]

	lock     chan struct{} // guards the rest; a channel, so that waiting for it can be cancelled
	source   *Kubeconfig
	current  *session
	failure  error
	failedAt time.Time
}

func newClient(life context.Context, opts Options) *client {
	dialer := connrotation.NewDialer((&net.Dialer{Timeout: dialTimeout, KeepAlive: 30 * time.Second}).DialContext)
	return &client{opts: opts, life: life, dialer: dialer, lock: make(chan struct{}, 1), source: opts.Kubeconfig}
}

// call runs a request that ends with ctx or the connection, and repeats a read once if a new credential may help.
// doing completes "cannot ...".
func (c *client) call(ctx context.Context, doing string, send func(context.Context, *session) error) error {
	limited, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	defer context.AfterFunc(c.life, cancel)()
	var err error
	for range 2 {
		var s *session
		if s, err = c.session(limited); err != nil {
			break
		}
		var wrote bool
		if err = send(context.WithValue(limited, wroteKey{}, &wrote), s); !apierrors.IsUnauthorized(err) {
			if wrote {
				c.firstRefused.Store(nil)
			}
			break
		}
		if s.refused.Store(true); wrote {
			err = c.refusedWrite(s, err)
			break
		}
	}
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return context.Cause(ctx)
	}
	return c.explain(doing, err)
}

func (c *client) session(ctx context.Context) (*session, error) {
	select {
	case c.lock <- struct{}{}:
		defer func() { <-c.lock }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if time.Since(c.failedAt) < failureCacheTime {
		return nil, c.failure
	}
	err := c.prepare(ctx)
	if err != nil && ctx.Err() == nil {
		c.failure, c.failedAt = err, time.Now()
	}
	return c.current, err
}

func (c *client) prepare(ctx context.Context) error {
	if c.current == nil || c.current.needsRenewal() {
		if c.source == nil || c.opts.Kubeconfig == nil && !c.source.entraID {
			text, err := c.opts.Credential(ctx)
			if err != nil {
				return err
			}
			if c.source, err = parseCredential(text); err != nil {
				return err
			}
		}
		fresh, err := c.signIn(ctx)
		if err != nil {
			return err
		}
		c.current = fresh
	}
	if c.opts.Kubeconfig == nil || c.verified.Load() {
		return nil
	}
	err := c.verifyCluster(ctx, c.current)
	c.verified.Store(err == nil)
	return err
}

func (c *client) signIn(ctx context.Context) (s *session, err error) {
	config, s := rest.CopyConfig(c.source.config), &session{began: time.Now(), groups: map[schema.GroupVersion]*rest.RESTClient{}}
	switch {
	case c.source.entraID:
		config.BearerToken, s.expires, err = c.opts.Token(ctx, aksServerID+"/.default")
	case c.source.plugin != nil:
		s.expires, err = c.source.runPlugin(ctx, config)
	}
	if err != nil {
		return nil, err
	}
	config.UserAgent, config.QPS, config.WarningHandlerWithContext = c.opts.UserAgent, -1, rest.NoWarnings{}
	config.ContentType, config.AcceptContentTypes = runtime.ContentTypeJSON, runtime.ContentTypeProtobuf+","+runtime.ContentTypeJSON
	config.NegotiatedSerializer = codecs()
	if config.Dial = c.dialer.DialContext; c.opts.Transport != nil {
		config.Transport, config.TLSClientConfig, config.Dial = c.opts.Transport, rest.TLSClientConfig{}, nil
	} else if c.opts.Route.Proxy != nil {
		useProxy(config, *c.opts.Route.Proxy)
	}
	unusable := func(err error) error {
		return errs.Errorf(errs.Invalid, "context %q cannot be used: %s", c.source.context, txt.Clean(err.Error())).
			WithFix("Repair the kubeconfig, or pass one that works with --kubeconfig.")
	}
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { return writesOnce{next} })
	web, err := rest.HTTPClientFor(config)
	if err != nil {
		return nil, unusable(err)
	}
	for _, group := range []schema.GroupVersion{core, apps, batch, policy, coordination, authz, karpenter, metrics} {
		if config.GroupVersion, config.APIPath = &group, "/apis"; group == core {
			config.APIPath = "/api"
		}
		if s.groups[group], err = rest.RESTClientForConfigAndClient(config, web); err != nil {
			return nil, unusable(err)
		}
	}
	return s, nil
}
