package engine

import (
	"context"

	"akspool/ops"
)

// AzureWriter is what a run needs of Azure. Errors are *ops.Error, of a kind that says whether to try again.
type AzureWriter interface {
	// Cluster reads a cluster, with its pools, in one request.
	Cluster(ctx context.Context, id ops.ClusterID) (ops.Cluster, error)
	// Pools reads the pool resources themselves, the only base for a write.
	Pools(ctx context.Context, id ops.ClusterID) ([]ops.Pool, error)
	Machines(ctx context.Context, id ops.ClusterID, pool string) ([]ops.Machine, error)

	// CreatePool sends pool.Spec.Writable() under If-None-Match: *.
	CreatePool(ctx context.Context, pool ops.Pool) (ops.AzureOperation, error)
	// UpdatePool sends pool.Spec.Writable() under If-Match: pool.ETag, or * if there is none.
	UpdatePool(ctx context.Context, pool ops.Pool) (ops.AzureOperation, error)
	// DeletePool deletes under If-Match, if there is an ETag.
	DeletePool(ctx context.Context, pool ops.Pool) (ops.AzureOperation, error)
	DeleteMachines(ctx context.Context, pool ops.Pool, names []string) (ops.AzureOperation, error)
	Abort(ctx context.Context, pool ops.Pool) (ops.AzureOperation, error)
	UpgradeImage(ctx context.Context, pool ops.Pool) (ops.AzureOperation, error)
}

// Kube is a live connection to one cluster's Kubernetes API. Errors are *ops.Error.
type Kube interface {
	// View is the watched state, and a channel that closes when it next changes. While the watches are broken
	// the reading has Err beside its last value.
	View() (ops.Reading[*ops.Kube], <-chan struct{})
	// ReadNodes reads a pool's nodes, with their pods, past every cache.
	ReadNodes(ctx context.Context, pool string) ([]*ops.Node, error)
	Events(ctx context.Context) ([]ops.KubeEvent, error)
	AutoscalerStatus(ctx context.Context) (string, error)
	// MissingRights lists what the login may not do, as "verb resource": to look, and to drain.
	MissingRights(ctx context.Context) (look, drain []string, err error)

	// These three return once View shows the write, or after a few seconds. An object that is gone is no error.
	ChangeNode(ctx context.Context, change ops.NodeChange) error
	Evict(ctx context.Context, pod *ops.Pod) error
	DeletePod(ctx context.Context, pod *ops.Pod) error

	// Lease takes the named Lease and keeps it renewed. It waits out a dead holder's, in under a minute, calling
	// waiting first, unless that is the holder named dead. It fails with Refused if the holder is alive. held ends,
	// with a cause, if the Lease is lost, but not when ctx does. release deletes the Lease.
	Lease(ctx context.Context, name, holder, dead string, waiting func(holder string)) (held context.Context, release func(), err error)

	Close()
}
