// Package diagnose explains why pools do not grow, by applying rules to the facts from Azure and Kubernetes. It does no I/O.
package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"akspool/ops"
	"akspool/ops/facts"
	"akspool/ops/fit"
	"akspool/ops/seq"
)

const (
	Stopped          = "stopped"
	NoGPU            = "no-gpu"
	Deallocated      = "deallocated"
	AutoProvisioning = "auto-provisioning"
	NoQuota          = "quota"
	NoCapacity       = "capacity"
	NoAddresses      = "addresses"
	NotJoined        = "not-joined"
	Throttled        = "throttled"
	Broken           = "failed"
	Busy             = "busy"
	BudgetBlocks     = "budget"
	Unfinished       = "unfinished-rotation"
	DiskZone         = "disk-zone"
	TooLarge         = "pod-too-large"
	NoMatch          = "no-matching-pool"
	Cordoned         = "cordoned"
	AtMaximum        = "at-maximum"
	AutoscalerOff    = "autoscaler-off"
	LowPriority      = "low-priority"
	Backoff          = "backoff" // only when what caused it is not known
)

// rank lists each cause before those that it can lead to, or whose fix it would prevent.
var rank = []string{
	Stopped, NoGPU, NoQuota, NoCapacity, NoAddresses, NotJoined, Deallocated, Throttled, Broken, Busy, BudgetBlocks, Unfinished,
	AutoProvisioning, DiskZone, TooLarge, NoMatch, Cordoned, AtMaximum, AutoscalerOff, LowPriority, Backoff,
}

// inquiry holds the state of one diagnosis.
type inquiry struct {
	*facts.Set
	Kube     ops.Reading[*ops.Kube]
	Sizes    ops.Reading[ops.Sizes]
	Quotas   ops.Reading[ops.Quotas]
	Activity ops.Reading[[]ops.Activity]
	Events   ops.Reading[[]ops.KubeEvent]
	Machines map[string]ops.Reading[[]ops.Machine] // of the pools that lack nodes

	asked   string // the pool that the operator asked about, if any
	status  autoscalerStatus
	demands []demand
	gpus    []fit.MissingGPU
}

// finding is a cause, and whether pods are Pending because of it.
type finding struct {
	Cause
	urgent bool
}

func (f finding) place() int {
	if f.leads {
		return -1
	}
	if f.urgent {
		return slices.Index(rank, f.ID)
	}
	return len(rank) + slices.Index(rank, f.ID)
}

// Run diagnoses a pool, or the whole cluster if the name is empty. A missing source can remove causes from the result, but
// never changes them.
func Run(set *facts.Set, pool string) (Diagnosis, error) {
	c, pools := &inquiry{Set: set}, set.Cluster.Pools
	if pool != "" {
		asked, err := set.Cluster.FindPool(pool)
		if err != nil {
			return Diagnosis{}, err
		}
		c.asked, pools = asked.Name, []ops.Pool{asked}
	}
	result := Diagnosis{Cluster: set.Cluster.ID, Pool: c.asked, At: set.Now, Causes: []Cause{}}
	if c.Cluster.Stopped {
		result.Causes = append(result.Causes, Cause{
			ID: Stopped, Summary: fmt.Sprintf("Cluster %s is stopped", c.Cluster.ID.Name),
			Evidence: []Evidence{c.fromAzure("its power state is Stopped")}, Fix: "Start it with `az aks start`.",
		})
		return result, nil
	}
	c.read(&result, pools)
	c.gpus = c.missingGPUs()
	c.demands = c.pendingWorkloads()
	examined := seq.Map(c.Cluster.Pools, c.examine)
	free := freePools(examined)
	findings := slices.Concat(c.clusterFindings(), c.poolFindings(examined, free), c.autoProvisioningFindings(free), c.podFindings())
	slices.SortStableFunc(findings, func(a, b finding) int {
		return cmp.Compare(a.place(), b.place())
	})
	for _, f := range findings {
		result.Causes = append(result.Causes, f.Cause)
	}
	return result, nil
}

func (c *inquiry) clusterFindings() []finding {
	cause := Cause{Evidence: []Evidence{c.fromAzure("its provisioning state is %s", c.Cluster.State)}}
	switch {
	case c.Cluster.State.Broken():
		cause.ID, cause.Fix = Broken, "Fix the error shown in its activity log, then reconcile it with `az aks update`."
	case c.Cluster.State.Busy() && (len(c.demands) > 0 || c.asked != ""):
		cause.ID, cause.Fix = Busy, "Wait: Azure accepts no change to a pool until the cluster's operation ends."
	default:
		return nil
	}
	cause.Summary = fmt.Sprintf("Cluster %s is %s", c.Cluster.ID.Name, c.Cluster.State)
	return []finding{{Cause: cause}}
}

func evidence(source string, at time.Time, format string, args ...any) Evidence {
	return Evidence{Source: source, Text: fmt.Sprintf(format, args...), At: at}
}

func (c *inquiry) fromAzure(format string, args ...any) Evidence {
	return evidence("Azure", c.Cluster.ReadAt, format, args...)
}

func (c *inquiry) fromKube(format string, args ...any) Evidence {
	return evidence(facts.Kubernetes.Name, c.Now, format, args...) // watched, so as of now
}

func (c *inquiry) fromStatus(format string, args ...any) Evidence {
	return evidence(facts.AutoscalerStatus.Name, c.status.At, format, args...)
}
