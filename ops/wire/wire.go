// Package wire joins the engine to its adapters. The program, the demo and the tests all build their engine here.
package wire

import (
	"cmp"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"path/filepath"
	"strings"

	"akspool/config"
	"akspool/ops/azure"
	"akspool/ops/engine"
	"akspool/ops/kube"
	"akspool/ops/seq"
)

// Settings are all that it takes to make an engine. The zero value means public Azure and the operator's own login.
type Settings struct {
	Engine engine.Options // Azure, Prices, Connect, ReadLease, Identity and FleetOwner are filled in here

	Cloud       string // one of Clouds; default public
	ARMEndpoint string // a private cloud's ARM address; also turns authority discovery off
	Login       *Login // replaces the environment's login
	Prices      config.Prices

	// Kubeconfig and Context replace the routes and the credentials that Azure hands out, if either is set.
	Kubeconfig, Context string

	Transport     http.RoundTripper // of calls to Azure, its login and its price list; nil for the system's
	KubeTransport http.RoundTripper // of calls to Kubernetes; nil follows the kubeconfig
	Version       string            // for the User-Agent
}

// Login is a service principal with a secret.
type Login = azure.Login

// Clouds are the names that Settings.Cloud takes.
var Clouds = azure.Clouds

// New builds an engine. It reads the kubeconfig, if one is named, and does no other I/O. Its errors are Invalid.
func New(s Settings) (*engine.Engine, error) {
	userAgent := "akspool/" + cmp.Or(s.Version, "dev")
	target := azure.Options{Cloud: s.Cloud, Endpoint: s.ARMEndpoint, Login: s.Login, Transport: s.Transport, UserAgent: userAgent}
	client, err := azure.New(target)
	if err != nil {
		return nil, err
	}
	clusters := &reacher{client: client, routes: s.Engine.Routes, common: kube.Options{Transport: s.KubeTransport, UserAgent: userAgent, Log: s.Engine.Log}}
	if s.Kubeconfig != "" || s.Context != "" {
		if err := clusters.useFlags(s.Kubeconfig, s.Context); err != nil {
			return nil, err
		}
	}
	s.Engine.Azure, s.Engine.Routes = client, clusters.routes
	s.Engine.Connect, s.Engine.ReadLease, s.Engine.Identity = clusters.connect, clusters.readLease, clusters.identity
	s.Engine.Probe, s.Engine.Prices = clusters.probe, priceList(s, userAgent)
	s.Engine.FleetOwner = func() string { return fleetOwner(target, s.Engine.Subscriptions) }
	return engine.New(s.Engine), nil
}

// fleetOwner is all that decides which clusters are listed, or empty if the identity cannot be told.
func fleetOwner(target azure.Options, subscriptions []string) string {
	identity := azure.Identity(target)
	if identity == "" {
		return ""
	}
	return fmt.Sprintf("%q %q %q %q", identity, cmp.Or(target.Cloud, Clouds[0]), target.Endpoint, seq.Distinct(seq.Map(subscriptions, strings.ToLower)))
}

// Configured are the settings that a configuration asks for.
func Configured(cfg config.Config, log *slog.Logger, version string) Settings {
	return Settings{
		Cloud: cfg.Cloud, ARMEndpoint: cfg.ARMEndpoint, Kubeconfig: cfg.Kubeconfig, Context: cfg.Context, Prices: cfg.Prices, Version: version,
		Engine: engine.Options{
			Subscriptions: cfg.Subscriptions, Routes: cfg.Routes, Drain: cfg.Drain, Refresh: cfg.Refresh, Poll: cfg.Poll,
			NoSurvey: !cfg.FleetHealth, ReadOnly: cfg.ReadOnly, ReadOnlyClusters: cfg.ReadOnlyClusters, ProtectedClusters: cfg.ProtectedClusters,
			Self: self(), Silences: cfg.Silences, StateDir: cfg.StateDir, CacheDir: cacheDir(cfg), Log: log,
		},
	}
}

// cacheDir keeps private clouds apart: two of them may have the same subscription ID.
func cacheDir(cfg config.Config) string {
	if cfg.CacheDir == "" {
		return ""
	}
	return filepath.Join(cfg.CacheDir, url.QueryEscape(cfg.ARMEndpoint))
}
