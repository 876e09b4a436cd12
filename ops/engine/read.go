package engine

import (
	"context"

	"akspool/ops"
	"akspool/ops/doctor"
	"akspool/ops/facts"
	"akspool/ops/gather"
)

// Read reads one fact about a cluster. The key is as the source describes it.
func Read[V any](ctx context.Context, e *Engine, source *facts.Source[V], cluster ops.Cluster, key string) ops.Reading[V] {
	return gather.Read(ctx, e.facts, source, facts.Request{Cluster: cluster, Key: key})
}

// Kube reads a cluster's Kubernetes side once, completely.
func (e *Engine) Kube(ctx context.Context, cluster ops.Cluster) (*ops.Kube, error) {
	return Read(ctx, e, facts.Kubernetes, cluster, "").Result()
}

// Machines lists a pool's VMs, including those that never joined.
func (e *Engine) Machines(ctx context.Context, id ops.ClusterID, pool string) ([]ops.Machine, error) {
	return Read(ctx, e, facts.Machines, ops.Cluster{ID: id}, pool).Result()
}

// Doctor checks the login and its rights, on the named cluster or else on each one.
func (e *Engine) Doctor(ctx context.Context, reference string) ([]doctor.Probe, error) {
	return doctor.Doctor{
		Azure: e.opts.Azure, Finder: e.Finder, Facts: e.facts, Connections: e.connections, Routes: e.opts.Routes, Identity: e.opts.Identity,
	}.Run(ctx, reference)
}
