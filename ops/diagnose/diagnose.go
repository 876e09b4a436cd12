// Package diagnose says why pools do not grow, from what Azure and Kubernetes show. It works by rules, and is pure.
package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"akspool/ops"
	"akspool/ops/txt"
)

// The causes.
const (
	Stopped       = "stopped"
	NoQuota       = "quota"
	NoCapacity    = "capacity"
	NoAddresses   = "addresses"
	NotJoined     = "not-joined"
	Throttled     = "throttled"
	Broken        = "failed"
	Busy          = "busy"
	BudgetBlocks  = "budget"
	Unfinished    = "unfinished-rotation"
	DiskZone      = "disk-zone"
	TooLarge      = "pod-too-large"
	NoMatch       = "no-matching-pool"
	Cordoned      = "cordoned"
	AtMaximum     = "at-maximum"
	AutoscalerOff = "autoscaler-off"
	LowPriority   = "low-priority"
	Backoff       = "backoff" // only when what caused it is not known
)

// rank puts a cause before those that it can bring about, or whose fix it would defeat.
var rank = []string{
	Stopped, NoQuota, NoCapacity, NoAddresses, NotJoined, Throttled, Broken, Busy, BudgetBlocks, Unfinished,
	DiskZone, TooLarge, NoMatch, Cordoned, AtMaximum, AutoscalerOff, LowPriority, Backoff,
}

// The sources of evidence.
const (
	sourceAzure    = "Azure"
	sourceKube     = "Kubernetes"
	sourceStatus   = "autoscaler status"
	sourceEvents   = "events"
	sourceActivity = "activity log"
	sourceQuota    = "quota"
	sourceSizes    = "VM sizes"
	sourceSubnet   = "subnet"
	sourceMachines = "machines"
	sourceLease    = "Lease"
)

// inquiry is one diagnosis in the making.
type inquiry struct {
	ops.Facts
	asked   string // the pool that the operator asked about, if any
	status  autoscalerStatus
	demands []demand
}

// finding is a cause, and whether pods are Pending for it.
type finding struct {
	Cause
	urgent bool
}

func (f finding) place() int {
	if f.urgent {
		return slices.Index(rank, f.ID)
	}
	return len(rank) + slices.Index(rank, f.ID)
}

// Run diagnoses a pool, or with an empty name the whole cluster. Sources that are missing make it say less,
// never something else.
func Run(facts ops.Facts, pool string) Diagnosis {
	c := &inquiry{Facts: facts, asked: pool}
	result := Diagnosis{Cluster: facts.Cluster.ID, Pool: pool, At: facts.Now, Causes: []Cause{}}
	if c.Cluster.Stopped {
		result.Causes = append(result.Causes, Cause{
			ID: Stopped, Summary: fmt.Sprintf("Cluster %s is stopped", c.Cluster.ID.Name),
			Evidence: []Evidence{c.fromAzure("its power state is Stopped")}, Fix: "Start it with `az aks start`.",
		})
		return result
	}
	c.account(&result)
	c.demands = c.pendingWorkloads()
	findings := slices.Concat(c.clusterFindings(), c.poolFindings(), c.podFindings())
	slices.SortStableFunc(findings, func(a, b finding) int {
		return cmp.Compare(a.place(), b.place())
	})
	for _, f := range findings {
		result.Causes = append(result.Causes, f.Cause)
	}
	return result
}

// account notes each source that has not answered or could not be read, and reads the autoscaler's status.
func (c *inquiry) account(d *Diagnosis) {
	note(d, sourceKube, c.Kube)
	note(d, sourceQuota, c.Quotas)
	note(d, sourceSizes, c.Sizes)
	note(d, sourceActivity, c.Activity)
	for _, p := range c.Cluster.Pools {
		if reading, asked := c.Machines[p.Name]; asked {
			note(d, sourceMachines, reading)
		}
		if reading, asked := c.Subnets[subnetKey(p)]; asked {
			note(d, sourceSubnet, reading)
		}
	}
	if c.Kube.Err != nil {
		return // its events and ConfigMap are missing for the same reason
	}
	note(d, sourceEvents, c.Events)
	for _, runner := range c.Runners {
		if runner.Loading() { // one that cannot be read is told with its rotation
			note(d, sourceLease, runner)
		}
	}
	if !slices.ContainsFunc(c.Cluster.Pools, func(p ops.Pool) bool { return p.Autoscaler.On }) {
		return
	}
	if note(d, sourceStatus, c.AutoscalerStatus); !c.AutoscalerStatus.Known() {
		return
	}
	status, err := parseStatus(c.AutoscalerStatus.Value)
	switch age := c.Now.Sub(status.At); {
	case err != nil:
		d.Gaps = append(d.Gaps, Gap{Source: sourceStatus, Reason: err.Error()})
	case age > staleAfter:
		d.Gaps = append(d.Gaps, Gap{Source: sourceStatus, Reason: "it was last written " + txt.Brief(age) + " ago"})
	default:
		c.status = status
	}
}

func note[T any](d *Diagnosis, source string, reading ops.Reading[T]) {
	switch {
	case reading.Loading() && !slices.Contains(d.Pending, source):
		d.Pending = append(d.Pending, source)
	case reading.Err != nil && !slices.ContainsFunc(d.Gaps, func(g Gap) bool { return g.Source == source }):
		d.Gaps = append(d.Gaps, Gap{Source: source, Reason: reading.Err.Error()})
	}
}

func (c *inquiry) clusterFindings() []finding {
	cause := Cause{Evidence: []Evidence{c.fromAzure("its provisioning state is %s", c.Cluster.State)}}
	switch {
	case c.Cluster.State.Broken():
		cause.ID, cause.Fix = Broken, "Remove the cause that its activity log gives, then reconcile it with `az aks update`."
	case c.Cluster.State.Busy() && (len(c.demands) > 0 || c.asked != ""):
		cause.ID, cause.Fix = Busy, "Wait: Azure takes no change to a pool until the cluster's operation ends."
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
	return evidence(sourceAzure, c.Cluster.ReadAt, format, args...)
}

func (c *inquiry) fromKube(format string, args ...any) Evidence {
	return evidence(sourceKube, c.Now, format, args...) // watched, so as of now
}

func (c *inquiry) fromStatus(format string, args ...any) Evidence {
	return evidence(sourceStatus, c.status.At, format, args...)
}
