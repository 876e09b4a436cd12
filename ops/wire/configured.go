package wire

import (
	"log/slog"
	"net/url"
	"path/filepath"

	"akspool/config"
	"akspool/ops/engine"
)

// Configured are the settings that a configuration asks for.
func Configured(cfg config.Config, log *slog.Logger, version string) Settings {
	return Settings{
		Cloud: cfg.Cloud, ARMEndpoint: cfg.ARMEndpoint, Kubeconfig: cfg.Kubeconfig, Context: cfg.Context, Version: version,
		Engine: engine.Options{
			Subscriptions: cfg.Subscriptions, Drain: cfg.Drain, Refresh: cfg.Refresh, Poll: cfg.Poll,
			ReadOnly: cfg.ReadOnly, ReadOnlyClusters: cfg.ReadOnlyClusters, ProtectedClusters: cfg.ProtectedClusters,
			StateDir: cfg.StateDir, CacheDir: cacheDir(cfg), Log: log,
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
