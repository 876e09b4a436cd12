package engine

import (
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/txt"
	"akspool/ops/watch"
)

const (
	// mostClusters bounds a check-up of a whole fleet, which costs a dozen requests for each cluster.
	mostClusters   = 25
	clustersAtOnce = 5
)

// Doctor checks the login, the subscriptions, and for the named cluster, or else each one, the rights in Azure,
// the reach of its API and the rights there. Gaps are in the probes; the error is for a cluster that is not found.
func (e *Engine) Doctor(ctx context.Context, reference string) ([]ops.Probe, error) {
	subscriptions, err := e.subscriptions(ctx)
	if err != nil {
		return []ops.Probe{gap("login", "sign-in", ops.Broken, "everything", err)}, ctx.Err()
	}
	probes := []ops.Probe{healthy("login", "sign-in", "signed in, with %s", txt.Plural(len(subscriptions), "subscription"))}
	if len(watch.Enabled(subscriptions)) == 0 {
		probes = append(probes, gap("login", "subscriptions", ops.Broken, "everything",
			errs.Errorf(errs.Forbidden, "the login sees no enabled subscription").
				WithFix("Sign in to another tenant with `az login --tenant`, or ask for a role: see docs/permissions.md.")))
	}
	if reference != "" {
		cluster, err := e.FindToLook(ctx, reference)
		if err != nil {
			return probes, err
		}
		return append(probes, e.examine(ctx, cluster)...), ctx.Err()
	}
	fleet := watch.List(ctx, e.opts.Azure, subscriptions)
	for _, s := range fleet.Subscriptions {
		probes = append(probes, listingProbe(s))
	}
	return append(probes, e.examineAll(ctx, fleet.Clusters)...), ctx.Err()
}

func listingProbe(s ops.Subscription) ops.Probe {
	switch {
	case s.Disabled:
		return gap(s.Name, "clusters", ops.Limited, "its clusters",
			errs.Errorf(errs.Remote, "the subscription is disabled").WithFix("Have it enabled again, if it is still wanted."))
	case s.Clusters.Err != nil:
		return gap(s.Name, "clusters", healthOf(s.Clusters.Err), "its clusters", s.Clusters.Err)
	}
	return healthy(s.Name, "clusters", "%s", txt.Plural(s.Clusters.Value, "cluster"))
}

func (e *Engine) examineAll(ctx context.Context, clusters []*ops.Cluster) []ops.Probe {
	results := make([][]ops.Probe, min(len(clusters), mostClusters))
	var doctors errgroup.Group
	doctors.SetLimit(clustersAtOnce)
	for i := range results {
		doctors.Go(func() error {
			results[i] = e.examine(ctx, *clusters[i])
			return nil
		})
	}
	_ = doctors.Wait() // gaps are in the probes
	if rest := len(clusters) - len(results); rest > 0 {
		results = append(results, []ops.Probe{{
			Subject: "other clusters", Check: "rights", Health: ops.Unproven,
			Detail: fmt.Sprintf("%d of %d were not examined", rest, len(clusters)), Fix: "Name one: `akspool doctor CLUSTER`.",
		}})
	}
	return slices.Concat(results...)
}

func healthy(subject, check, format string, args ...any) ops.Probe {
	return ops.Probe{Subject: subject, Check: check, Health: ops.Healthy, Detail: fmt.Sprintf(format, args...)}
}

func gap(subject, check string, health ops.Health, costs string, err error) ops.Probe {
	failure := errs.From(err)
	return ops.Probe{Subject: subject, Check: check, Health: health, Detail: failure.Summary(), Costs: costs, Fix: failure.Fix}
}

// healthOf tells a refusal from a probe that got no answer.
func healthOf(err error) ops.Health {
	if errs.Is(err, errs.Transient) {
		return ops.Unproven
	}
	return ops.Limited
}
