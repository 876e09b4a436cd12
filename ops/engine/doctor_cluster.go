package engine

import (
	"context"
	"slices"
	"strings"
	"sync"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/props"
	"akspool/ops/watch"
)

const (
	lookCosts  = "nodes and pods, the workload checks, and draining"
	drainCosts = "cordoning and draining, and rotating or deleting a pool without --no-drain"
)

// examine probes one cluster. The side APIs are simply tried, as their rights lie in other scopes.
func (e *Engine) examine(ctx context.Context, cluster ops.Cluster) []ops.Probe {
	subject, azure := cluster.ID.Short(), e.opts.Azure
	try := func(check string, right Right, read func(context.Context) error) func() []ops.Probe {
		return func() []ops.Probe {
			_, err := watch.Within(ctx, sourcePatience, "Azure's answer", func(ctx context.Context) (bool, error) { return true, read(ctx) })
			if err == nil {
				return []ops.Probe{healthy(subject, check, "readable")}
			}
			if errs.Is(err, errs.Forbidden) {
				err = errs.From(err).WithFix("Ask for %s on the %s.", right.Action, right.Scope)
			}
			return []ops.Probe{gap(subject, check, healthOf(err), right.For, err)}
		}
	}
	probers := []func() []ops.Probe{
		func() []ops.Probe { return e.azureRights(ctx, cluster) },
		try("VM sizes", sizesRight, func(ctx context.Context) error {
			if sizes := e.sizes(ctx, cluster, ""); sizes.Err != nil {
				return sizes.Err
			}
			return nil
		}),
		try("quota", quotaRight, func(ctx context.Context) error {
			return only(azure.Quotas(ctx, cluster.ID.Subscription, cluster.Location))
		}),
		try("subnets", subnetRight, func(ctx context.Context) error {
			for _, id := range subnetsOf(cluster.Pools) {
				if err := only(azure.Subnet(ctx, cluster, id)); err != nil {
					return err
				}
			}
			return nil
		}),
		try("activity log", activityRight, func(ctx context.Context) error { return only(azure.Activity(ctx, cluster)) }),
		func() []ops.Probe { return e.kubeRights(ctx, cluster) },
	}
	results := make([][]ops.Probe, len(probers))
	var probing sync.WaitGroup
	for i, probe := range probers {
		probing.Go(func() { results[i] = probe() })
	}
	probing.Wait()
	return slices.Concat(results...)
}

func only[T any](_ T, err error) error { return err }

// subnetsOf are the pools' node subnets, as keys of ops.Facts.Subnets.
func subnetsOf(pools []ops.Pool) []string {
	var ids []string
	for _, p := range pools {
		ids = append(ids, strings.ToLower(p.Spec.Text(props.Subnet)))
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

func (e *Engine) azureRights(ctx context.Context, cluster ops.Cluster) []ops.Probe {
	subject := cluster.ID.Short()
	var actions []string
	for _, right := range Rights {
		if right.Scope == OnCluster {
			actions = append(actions, right.Action)
		}
	}
	missing, err := watch.Within(ctx, sourcePatience, "the list of rights", func(ctx context.Context) ([]string, error) {
		return e.opts.Azure.MissingActions(ctx, cluster.ID, actions)
	})
	if err != nil {
		return []ops.Probe{gap(subject, "Azure rights", ops.Unproven, "", err)}
	}
	probe := func(check string, writes bool) ops.Probe {
		var lacking, costs []string
		for _, right := range Rights {
			if right.Writes == writes && slices.Contains(missing, right.Action) {
				lacking, costs = append(lacking, right.Action), append(costs, right.For)
			}
		}
		return rightsProbe(subject, check, lacking, strings.Join(costs, "; "), "Ask for the role in docs/permissions.md.")
	}
	return []ops.Probe{probe("Azure rights to look", false), probe("Azure rights to change", true)}
}

func rightsProbe(subject, check string, missing []string, costs, fix string) ops.Probe {
	if len(missing) == 0 {
		return healthy(subject, check, "all granted")
	}
	return ops.Probe{Subject: subject, Check: check, Health: ops.Limited, Detail: "missing " + strings.Join(missing, ", "), Costs: costs, Fix: fix}
}

func (e *Engine) kubeRights(ctx context.Context, cluster ops.Cluster) []ops.Probe {
	subject := cluster.ID.Short()
	probes, err := watch.Within(ctx, sourcePatience, "the cluster's answer", func(ctx context.Context) ([]ops.Probe, error) {
		return withKube(ctx, e, cluster, func(kube Kube, ctx context.Context) ([]ops.Probe, error) {
			look, drain, err := kube.MissingRights(ctx)
			if err == nil && len(look) == 0 {
				err = answers(ctx, kube)
			}
			const fix = "Ask to be bound to the role in docs/rbac.yaml."
			return []ops.Probe{
				healthy(subject, "Kubernetes API", "reachable"),
				rightsProbe(subject, "Kubernetes rights to look", look, lookCosts, fix),
				rightsProbe(subject, "Kubernetes rights to drain", drain, drainCosts, fix),
			}, err
		})
	})
	if err != nil {
		return []ops.Probe{gap(subject, "Kubernetes API", ops.Limited, lookCosts, err)}
	}
	return probes
}

// answers waits for the first nodes, which also show that a kubeconfig leads to the right cluster.
func answers(ctx context.Context, kube Kube) error {
	for {
		reading, changed := kube.View()
		switch {
		case reading.Err != nil:
			return reading.Err
		case reading.Known():
			return nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
