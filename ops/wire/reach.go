package wire

import (
	"context"
	"time"

	"akspool/ops"
	"akspool/ops/azure"
	"akspool/ops/connect"
	"akspool/ops/errs"
	"akspool/ops/kube"
	"akspool/ops/survey"
	"akspool/ops/txt"
)

// reacher connects to each cluster's Kubernetes API by its route.
type reacher struct {
	client *azure.Client
	routes ops.Routes
	common kube.Options // has a Kubeconfig if the flags name one
}

// useFlags replaces every route.
func (r *reacher) useFlags(path, context string) (err error) {
	r.routes = ops.Routes{{Clusters: []string{"*"}, Kubeconfig: path, Context: context, Source: ops.RouteFlags}}
	if r.common.Kubeconfig, err = kube.LoadKubeconfig(path, context); err != nil {
		failure := errs.From(err)
		return failure.WithFix("%s", txt.Sentences(failure.Fix, "The flags are --kubeconfig and --context."))
	}
	return nil
}

// options reads a route's kubeconfig for each connection, as a tunnel may have been opened since the last one.
func (r *reacher) options(cluster ops.Cluster) (opts kube.Options, err error) {
	if cluster.Cached {
		return opts, errs.Errorf(errs.Transient, "cluster %s has not been read from Azure yet", cluster.ID.Name).WithFix("Try again once Azure has answered.")
	}
	opts = r.common
	opts.Cluster, opts.Route = cluster, r.routes.To(cluster.ID)
	opts.Credential = func(ctx context.Context) ([]byte, error) { return r.client.Kubeconfig(ctx, cluster.ID) }
	opts.Token = func(ctx context.Context, scope string) (string, time.Time, error) {
		return r.client.Token(ctx, cluster.ID.Subscription, scope)
	}
	if opts.Kubeconfig != nil || !opts.Route.UsesKubeconfig() {
		return opts, nil
	}
	if opts.Kubeconfig, err = kube.LoadKubeconfig(opts.Route.Kubeconfig, opts.Route.Context); err != nil {
		failure := errs.From(err)
		return opts, failure.WithFix("%s The route to %s is at %s.", failure.Fix, cluster.ID.Name, txt.Clean(opts.Route.Source))
	}
	return opts, nil
}

func (r *reacher) connect(_ context.Context, cluster ops.Cluster) (connect.Kube, error) {
	opts, err := r.options(cluster)
	if err != nil {
		return nil, err
	}
	return kube.Connect(opts), nil
}

func (r *reacher) probe(cluster ops.Cluster) (survey.Probe, error) {
	opts, err := r.options(cluster)
	if err != nil {
		return nil, err
	}
	return kube.NewProbe(opts), nil
}

func (r *reacher) readLease(ctx context.Context, cluster ops.Cluster, name string) (ops.Runner, error) {
	opts, err := r.options(cluster)
	if err != nil {
		return ops.Runner{}, err
	}
	return kube.ReadLease(ctx, opts, name)
}

func (r *reacher) identity(id ops.ClusterID) string {
	if opts, err := r.options(ops.Cluster{ID: id}); err == nil && opts.Kubeconfig != nil {
		return opts.Kubeconfig.Identity()
	}
	return ""
}
