// Package doctor checks what a login can read and change, and says which features each missing right disables.
package doctor

import (
	"context"
	"fmt"
	"slices"

	"akspool/ops"
	"akspool/ops/connect"
	"akspool/ops/errs"
	"akspool/ops/facts"
	"akspool/ops/fleet"
	"akspool/ops/gather"
	"akspool/ops/seq"
	"akspool/ops/txt"
	"akspool/ops/watch"
)

const (
	// mostClusters bounds a check-up of a whole fleet, which costs a dozen requests for each cluster.
	mostClusters   = 25
	clustersAtOnce = 5
)

// Azure is what the doctor needs of Azure, besides the sources of facts.
type Azure interface {
	watch.Source
	// Tenants lists those that the login belongs to.
	Tenants(ctx context.Context) ([]ops.Tenant, error)
	// MissingActions lists those of the actions that the login may not do on the cluster.
	MissingActions(ctx context.Context, id ops.ClusterID, actions []string) ([]string, error)
}

// Doctor writes nothing.
type Doctor struct {
	Azure       Azure
	Finder      *fleet.Finder
	Facts       *gather.Gatherer
	Connections *connect.Connections
	Routes      ops.Routes
	Identity    func(ops.ClusterID) string // empty if Azure hands out the credentials
}

// Run checks the login, the subscriptions and, for the named cluster or else each one, the rights in Azure and access to
// Kubernetes. Problems are reported as probes; the error is for a cluster that is not found.
func (d Doctor) Run(ctx context.Context, reference string) ([]Probe, error) {
	directory, err := d.Finder.Subscriptions(ctx, nil)
	if err != nil {
		return []Probe{gap("login", "sign-in", Broken, "everything", err)}, ctx.Err()
	}
	subscriptions := directory.Subscriptions
	probes := []Probe{healthy("login", "sign-in", "signed in, with %s", txt.Plural(len(subscriptions), "subscription"))}
	if len(watch.Enabled(subscriptions)) == 0 {
		probes = append(probes, gap("login", "subscriptions", Broken, "everything",
			errs.Errorf(errs.Forbidden, "the login sees no enabled subscription").
				WithFix("Sign in to another tenant with `az login --tenant`, or ask for a role: see docs/permissions.md.")))
	}
	probes = append(probes, d.tenants(ctx, directory)...)
	if reference != "" {
		cluster, err := d.Finder.FindToLook(ctx, reference)
		if err != nil {
			return probes, err
		}
		return append(probes, d.examine(ctx, cluster)...), ctx.Err()
	}
	listed := watch.List(ctx, d.Azure, directory)
	for _, s := range listed.Subscriptions {
		probes = append(probes, listingProbe(s))
	}
	return append(probes, d.examineAll(ctx, listed.Clusters)...), ctx.Err()
}

// tenants names those that are not searched. That is no fault, as a guest has no subscription in most of them.
func (d Doctor) tenants(ctx context.Context, directory ops.Directory) []Probe {
	if directory.Gap != nil {
		return []Probe{gap("login", "tenants", Unproven, "", directory.Gap)}
	}
	tenants, _ := watch.Within(ctx, facts.DefaultTimeout, "the list of tenants", d.Azure.Tenants) // nothing depends on it
	var others []string
	for _, tenant := range tenants {
		if !tenant.Searched {
			others = append(others, fmt.Sprintf("%s (%s)", tenant.Name, tenant.ID))
		}
	}
	if len(others) == 0 {
		return nil
	}
	probe := healthy("login", "tenants", "akspool does not search %s, to which the login also belongs", txt.Enumerate(others, 10))
	probe.Fix = "If clusters are missing, sign in with `az login --tenant ID`, or name their subscription by its ID."
	return []Probe{probe}
}

func listingProbe(s ops.Subscription) Probe {
	switch {
	case s.Disabled:
		return gap(s.Name, "clusters", Limited, "its clusters",
			errs.Errorf(errs.Remote, "the subscription is disabled").WithFix("Re-enable it if you still need it."))
	case s.Clusters.Err != nil:
		return gap(s.Name, "clusters", healthOf(s.Clusters.Err), "its clusters", s.Clusters.Err)
	}
	return healthy(s.Name, "clusters", "%s", txt.Plural(s.Clusters.Value, "cluster"))
}

func (d Doctor) examineAll(ctx context.Context, clusters []*ops.Cluster) []Probe {
	results := seq.Parallel(clusters[:min(len(clusters), mostClusters)], clustersAtOnce, func(c *ops.Cluster) []Probe {
		return d.examine(ctx, *c)
	})
	if rest := len(clusters) - len(results); rest > 0 {
		results = append(results, []Probe{{
			Subject: "other clusters", Check: "rights", Health: Unproven,
			Detail: fmt.Sprintf("%d of %d were not examined", rest, len(clusters)), Fix: "Name one: `akspool doctor CLUSTER`.",
		}})
	}
	return slices.Concat(results...)
}

// Health is the result of one of the doctor's probes.
type Health string

const (
	Healthy  Health = "ok"
	Limited  Health = "limited" // some features are lost
	Broken   Health = "failed"  // nothing works
	Unproven Health = "unknown" // the probe could not run
)

// Probe is one thing that the doctor looked at.
type Probe struct {
	Subject string `json:"subject"` // "login", a subscription's name, or a cluster's GROUP/NAME
	Check   string `json:"check"`
	Health  Health `json:"status"`
	Detail  string `json:"detail"`
	Costs   string `json:"costs,omitempty"` // the features that the gap takes away
	Fix     string `json:"fix,omitempty"`
}

func healthy(subject, check, format string, args ...any) Probe {
	return Probe{Subject: subject, Check: check, Health: Healthy, Detail: fmt.Sprintf(format, args...)}
}

func gap(subject, check string, health Health, costs string, err error) Probe {
	failure := errs.From(err)
	return Probe{Subject: subject, Check: check, Health: health, Detail: failure.Summary(), Costs: costs, Fix: failure.Fix}
}

// healthOf distinguishes a refused probe from one that got no answer.
func healthOf(err error) Health {
	if errs.Is(err, errs.Transient) {
		return Unproven
	}
	return Limited
}
