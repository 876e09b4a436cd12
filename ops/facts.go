package ops

import (
	"time"

	"akspool/ops/errs"
)

// Reading is data with its age, or the reason that there is none. The zero value is still loading.
// A failed refresh keeps the old Value and At beside Err.
type Reading[T any] struct {
	Value T
	At    time.Time
	Err   *errs.Error
}

// Known reports whether the last read succeeded.
func (r Reading[T]) Known() bool { return r.Err == nil && !r.At.IsZero() }

// Loading reports whether there is no answer yet.
func (r Reading[T]) Loading() bool { return r.Err == nil && r.At.IsZero() }

// Facts is all that was observed for a plan or a diagnosis. Only Cluster is always there.
type Facts struct {
	Now      time.Time
	Cluster  Cluster
	Kube     Reading[*Kube] // known only when complete
	Sizes    Reading[Sizes]
	Quotas   Reading[Quotas]
	Subnets  map[string]Reading[SubnetUsage] // by lower-case ID; "" is the subnet that AKS made
	Machines map[string]Reading[[]Machine]   // by pool
	Upgrades Reading[Upgrades]               // of the change's pool
	// MissingToDrain are the Kubernetes rights that the login lacks, for a change that drains.
	MissingToDrain Reading[[]string]

	// Only a diagnosis reads these.
	Activity         Reading[[]Activity]
	Events           Reading[[]KubeEvent]
	AutoscalerStatus Reading[string]            // the status ConfigMap's text; empty if absent
	Runners          map[string]Reading[Runner] // of the unfinished rotations, by pool
}

// Runner is the process that holds a rotation's Lease. The zero value is nobody.
type Runner struct {
	Holder  string // host, process and run
	Renewed time.Time
}

// Live reports whether there is one.
func (r Runner) Live() bool { return r.Holder != "" }
