// Package sim is AKS, its login and its clusters' Kubernetes APIs behind one address: the demo and the test double.
package sim

import (
	"bytes"
	"cmp"
	"io"
	"net/http"
	"strings"
	"sync"
	"time"

	"akspool/sim/arm"
	"akspool/sim/kubeapi"
	"akspool/sim/link"
	"akspool/sim/login"
	"akspool/sim/prices"
)

// The login that the simulator takes.
const (
	Tenant   = login.Tenant
	ClientID = login.ClientID
	Secret   = login.Secret
)

// Options say how to run a scenario.
type Options struct {
	Speed      float64      // default 1
	Dir        string       // where Start writes env, requests.jsonl and harm.jsonl; empty for nowhere
	Kubernetes link.Factory // default the built-in API
	// These are called concurrently, and must not call back into the simulator.
	OnRequest func(Request)
	OnHarm    func(link.Harm)
	OnNote    func(string) // what was left out of the scenario
}

// API is one of those that the simulator serves.
type API string

// The APIs.
const (
	ARM    API = "arm"
	Kube   API = "kube"
	Login  API = "login"
	Prices API = "prices"
)

// World is a running scenario.
type World struct {
	URL   string
	Azure *arm.Azure
	Login *login.Login

	opts    Options
	latency time.Duration
	faults  faults
	proxied sync.Map // the addresses from which the proxy is connected
}

// NewWorld runs a scenario that the caller serves at url, under the certificate ca.
func NewWorld(scenario *Scenario, opts Options, url string, ca []byte) (*World, error) {
	settings := scenario.Settings
	w := &World{URL: url, Login: login.New(url, cmp.Or(settings.TokenLifetime, time.Hour)), opts: opts, latency: settings.Latency}
	for _, f := range settings.Faults {
		w.Inject(f)
	}
	if opts.Kubernetes == nil {
		opts.Kubernetes = func(c link.Cluster) (link.Kubernetes, error) { return kubeapi.New(c) }
	}
	if opts.OnHarm == nil {
		opts.OnHarm = func(link.Harm) {}
	}
	for _, note := range scenario.Notes {
		if opts.OnNote != nil {
			opts.OnNote(note)
		}
	}
	var err error
	w.Azure, err = arm.New(arm.Config{
		Clusters: scenario.Clusters, Objects: scenario.Objects, Settings: settings.Settings,
		URL: url, CA: ca, Tenant: Tenant, Speed: opts.Speed, Kubernetes: opts.Kubernetes, Harm: opts.OnHarm, Note: opts.OnNote,
	})
	w.Login.HasTenant = w.Azure.HasTenant
	return w, err
}

// Close ends operations, clusters and watches.
func (w *World) Close() { w.Azure.Close() }

func apiOf(path string) API {
	switch {
	case strings.HasPrefix(path, arm.KubePath), strings.HasPrefix(path, arm.TunnelPath):
		return Kube
	case login.Serves(path):
		return Login
	case path == prices.Path:
		return Prices
	}
	return ARM
}

func (w *World) ServeHTTP(out http.ResponseWriter, r *http.Request) {
	if r.Method == http.MethodConnect {
		w.serveProxy(out, r)
		return
	}
	const maxBody = 8 << 20
	body, _ := io.ReadAll(io.LimitReader(r.Body, maxBody)) // a body that is cut short fails to parse further on
	r.Body = io.NopCloser(bytes.NewReader(body))
	api := apiOf(r.URL.Path)
	if r.URL.Path == faultsPath {
		w.serveFaults(out, r, body)
		return
	}
	logged := newRecorder(out, api, r, body, w.opts.OnRequest)
	fault := w.faults.take(api, r)
	select {
	case <-time.After(w.latency + fault.Delay):
	case <-r.Context().Done():
		return
	}
	if fault.Status == 0 && !fault.Drop {
		w.serve(api, logged, r)
		return
	}
	if fault.CarriedOut {
		w.serve(api, discarded{}, r)
	}
	fault.answer(api, logged)
}

func (w *World) serve(api API, out http.ResponseWriter, r *http.Request) {
	token := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
	grant, valid := w.Login.Grant(token)
	switch {
	case api == Login:
		w.Login.ServeHTTP(out, r)
	case api == Prices:
		prices.API{URL: w.URL, Offer: w.Azure.Offer}.ServeHTTP(out, r)
	case api == Kube:
		_, proxied := w.proxied.Load(r.RemoteAddr)
		door, open := w.Azure.KubeAccess(r.URL.Path, proxied)
		switch {
		case !open:
			panic(http.ErrAbortHandler)
		case door.Token != "" && token == door.Token, door.Token == "" && valid && grant.Audience == arm.ServerApplication && grant.Tenant == door.Tenant:
			door.Handler.ServeHTTP(out, r)
		default:
			writeKubeError(out, http.StatusUnauthorized, "Unauthorized", "Unauthorized")
		}
	case !valid:
		w.Azure.Challenge(out.Header(), r.URL.Path)
		arm.WriteError(out, http.StatusUnauthorized, "ExpiredAuthenticationToken", "The access token is missing, invalid or expired.")
	case grant.Audience == arm.ServerApplication:
		arm.WriteError(out, http.StatusUnauthorized, "InvalidAuthenticationTokenAudience", "The access token has been obtained for the wrong audience.")
	default:
		w.Azure.ServeTenant(out, r, grant.Tenant)
	}
}
