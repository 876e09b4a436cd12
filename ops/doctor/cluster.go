package doctor

import (
	"context"
	"slices"
	"strings"
	"sync"

	"akspool/ops"
	"akspool/ops/connect"
	"akspool/ops/errs"
	"akspool/ops/facts"
	"akspool/ops/seq"
	"akspool/ops/watch"
)

const drainCosts = "cordoning and draining, and rotating or deleting a pool without --no-drain"

// examine probes one cluster. It tries to read each source, because their rights are granted at other scopes.
func (d Doctor) examine(ctx context.Context, cluster ops.Cluster) []Probe {
	tried := seq.Filter(facts.Sources, func(s facts.AnySource) bool { return s.Info().Probes != nil })
	var azure, kube []Probe
	sources := make([]Probe, len(tried))
	var probing sync.WaitGroup
	probing.Go(func() { azure = d.azureRights(ctx, cluster) })
	probing.Go(func() { kube = d.kubeRights(ctx, cluster) })
	for i, source := range tried {
		probing.Go(func() { sources[i] = d.try(ctx, cluster, source) })
	}
	probing.Wait()
	return slices.Concat(azure, sources, d.route(cluster), kube)
}

// route says which way leads to Kubernetes and as whom, unless both are the default.
func (d Doctor) route(cluster ops.Cluster) (probes []Probe) {
	if route := d.Routes.To(cluster.ID); !route.Direct() {
		probes = append(probes, healthy(cluster.ID.Short(), "Kubernetes route", "%s, from %s", route, route.Source))
	}
	if identity := d.Identity(cluster.ID); identity != "" {
		probes = append(probes, healthy(cluster.ID.Short(), "Kubernetes sign-in", "%s", identity))
	}
	return probes
}

func (d Doctor) try(ctx context.Context, cluster ops.Cluster, source facts.AnySource) Probe {
	subject, info := cluster.ID.Short(), source.Info()
	for _, key := range info.Probes(cluster) {
		err := d.Facts.ReadAny(ctx, source, facts.Request{Cluster: cluster, Key: key}).Err
		if err != nil && err.Kind == errs.Forbidden {
			err = err.WithFix("Ask for %s on the %s.", info.Rights[0].Action, info.Rights[0].Scope)
		}
		if err != nil && err.Kind == errs.Refused { // the settings leave it out, which is no gap
			return healthy(subject, info.Name, "not used, because %s", err.Summary())
		}
		if err != nil {
			return gap(subject, info.Name, healthOf(err), info.Lost, err)
		}
	}
	return healthy(subject, info.Name, "readable")
}

func (d Doctor) azureRights(ctx context.Context, cluster ops.Cluster) []Probe {
	subject := cluster.ID.Short()
	var actions []string
	for _, right := range facts.Rights() {
		if right.Scope == facts.OnCluster {
			actions = append(actions, right.Action)
		}
	}
	missing, err := watch.Within(ctx, facts.DefaultTimeout, "the list of rights", func(ctx context.Context) ([]string, error) {
		return d.Azure.MissingActions(ctx, cluster.ID, actions)
	})
	if err != nil {
		return []Probe{gap(subject, "Azure rights", Unproven, "", err)}
	}
	probe := func(check string, writes bool) Probe {
		var lacking, costs []string
		for _, right := range facts.Rights() {
			if right.Writes == writes && slices.Contains(missing, right.Action) {
				lacking, costs = append(lacking, right.Action), append(costs, right.For)
			}
		}
		return rightsProbe(subject, check, lacking, strings.Join(costs, "; "), "Ask for the role in docs/permissions.md.")
	}
	return []Probe{probe("Azure rights to look", false), probe("Azure rights to change", true)}
}

func rightsProbe(subject, check string, missing []string, costs, fix string) Probe {
	if len(missing) == 0 {
		return healthy(subject, check, "all granted")
	}
	return Probe{Subject: subject, Check: check, Health: Limited, Detail: "missing " + strings.Join(missing, ", "), Costs: costs, Fix: fix}
}

func (d Doctor) kubeRights(ctx context.Context, cluster ops.Cluster) []Probe {
	subject, lookCosts := cluster.ID.Short(), facts.Kubernetes.Lost
	probes, err := watch.Within(ctx, facts.DefaultTimeout, "the cluster's answer", func(ctx context.Context) ([]Probe, error) {
		kube, release, err := d.Connections.Open(ctx, cluster)
		if err != nil {
			return nil, err
		}
		defer release()
		look, drain, err := kube.MissingRights(ctx)
		if err == nil && len(look) == 0 {
			// The first nodes also show that a kubeconfig leads to the right cluster.
			_, err = connect.Await(ctx, kube, func(*ops.Kube) bool { return true })
		}
		const fix = "Ask to be bound to the role in docs/rbac.yaml."
		return []Probe{
			healthy(subject, "Kubernetes API", "reachable"),
			rightsProbe(subject, "Kubernetes rights to look", look, lookCosts, fix),
			rightsProbe(subject, "Kubernetes rights to drain", drain, drainCosts, fix),
		}, err
	})
	if err != nil {
		return []Probe{gap(subject, "Kubernetes API", Limited, lookCosts, d.Routes.To(cluster.ID).Advise(cluster, err))}
	}
	return probes
}
