package connect

import (
	"context"

	"k8s.io/apimachinery/pkg/runtime"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/facts"
	"akspool/ops/gather"
	"akspool/ops/seq"
)

// Kube is a live connection to one cluster's Kubernetes API. Errors are *errs.Error.
type Kube interface {
	// View is the watched state, and a channel that closes when it next changes. While the watches are broken
	// the reading has Err beside its last value.
	View() (ops.Reading[*ops.Kube], <-chan struct{})
	// ReadNodes reads a pool's nodes, with their pods, bypassing every cache.
	ReadNodes(ctx context.Context, pool string) ([]*ops.Node, error)
	Objects(ctx context.Context, resource string) ([]runtime.Object, error)
	Events(ctx context.Context) ([]ops.KubeEvent, error)
	NodeEvents(ctx context.Context, node string) ([]ops.KubeEvent, error)
	Warnings(ctx context.Context) ([]ops.KubeEvent, error)
	NodePools(ctx context.Context) ([]ops.NodePool, error)
	NodeUsage(ctx context.Context) (ops.UsageSample, error)
	PodUsage(ctx context.Context) (ops.UsageSample, error)
	AutoscalerStatus(ctx context.Context) (string, error)
	// MissingRights lists what the login may not do, as "verb resource": to look, and to drain.
	MissingRights(ctx context.Context) (look, drain []string, err error)
	MayDeletePods(ctx context.Context, namespace string) (bool, error)
	// TryDrain changes nothing.
	TryDrain(ctx context.Context, node *ops.Node) (ops.Admission, error)

	// These three return once View shows the write, or after a few seconds. An object that is gone is no error.
	ChangeNode(ctx context.Context, change ops.NodeChange) error
	Evict(ctx context.Context, pod *ops.Pod) error
	DeletePod(ctx context.Context, pod *ops.Pod) error

	// HoldLease takes a Lease and keeps it renewed. If another holder is dead, it waits under a minute for the Lease to expire,
	// and if that holder is alive it fails with Refused. held ends, with a cause, if the Lease is lost, but not when ctx ends.
	HoldLease(ctx context.Context, claim ops.LeaseClaim) (held context.Context, release func(), err error)

	Close()
}

// ProvideFacts gives a gatherer the readers of the sources in Kubernetes.
func (cs *Connections) ProvideFacts(g *gather.Gatherer) {
	provide(cs, g, facts.Kubernetes, func(kube Kube, ctx context.Context) (*ops.Kube, error) {
		return Await(ctx, kube, func(k *ops.Kube) bool { return k.Complete })
	})
	provideAt(cs, g, facts.Objects, func(kube Kube, ctx context.Context, r facts.Request) ([]runtime.Object, error) {
		return kube.Objects(ctx, r.Key)
	})
	provide(cs, g, facts.Events, Kube.Events)
	provideAt(cs, g, facts.NodeEvents, func(kube Kube, ctx context.Context, r facts.Request) ([]ops.KubeEvent, error) {
		return kube.NodeEvents(ctx, r.Key)
	})
	provide(cs, g, facts.Warnings, Kube.Warnings)
	provide(cs, g, facts.NodePools, Kube.NodePools)
	provide(cs, g, facts.NodeUsage, Kube.NodeUsage)
	provide(cs, g, facts.PodUsage, Kube.PodUsage)
	provide(cs, g, facts.AutoscalerStatus, Kube.AutoscalerStatus)
	provide(cs, g, facts.MissingDrainRights, func(kube Kube, ctx context.Context) ([]string, error) {
		_, drain, err := kube.MissingRights(ctx)
		return drain, err
	})
	provideAt(cs, g, facts.MayDeletePods, func(kube Kube, ctx context.Context, r facts.Request) (bool, error) {
		return kube.MayDeletePods(ctx, r.Key)
	})
	provideAt(cs, g, facts.Admission, tryDrain)
}

func tryDrain(kube Kube, ctx context.Context, r facts.Request) (ops.Admission, error) {
	if r.ReadOnly {
		return ops.Admission{}, errs.Errorf(errs.Refused, "akspool sends no dry run to a read-only cluster, or for a rehearsal")
	}
	view, err := Await(ctx, kube, func(k *ops.Kube) bool { return k.Complete })
	if err != nil {
		return ops.Admission{}, err
	}
	node, found := seq.Find(view.Nodes, func(n *ops.Node) bool { return n.Name == r.Key })
	if !found {
		return ops.Admission{}, errs.Errorf(errs.NotFound, "node %s no longer exists", r.Key)
	}
	return kube.TryDrain(ctx, node)
}

func provide[V any](cs *Connections, g *gather.Gatherer, source *facts.Source[V], read func(Kube, context.Context) (V, error)) {
	provideAt(cs, g, source, func(kube Kube, ctx context.Context, _ facts.Request) (V, error) { return read(kube, ctx) })
}

// provideAt is provide for a source whose facts have keys.
func provideAt[V any](cs *Connections, g *gather.Gatherer, source *facts.Source[V], read func(Kube, context.Context, facts.Request) (V, error)) {
	gather.Provide(g, source, func(ctx context.Context, r facts.Request) (none V, err error) {
		kube, release, err := cs.Open(ctx, r.Cluster)
		if err != nil {
			return none, err
		}
		defer release()
		return read(kube, ctx, r)
	})
}
