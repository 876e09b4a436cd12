package diagnose

import (
	"cmp"
	"slices"

	"akspool/ops"
	"akspool/ops/seq"
)

const (
	Stopped             = "stopped"
	NoGPU               = "no-gpu"
	Deallocated         = "deallocated"
	AutoProvisioning    = "auto-provisioning"
	NodePoolLimit       = "auto-provisioning-limit"
	NoQuota             = "quota"
	NoCapacity          = "capacity"
	NoAddresses         = "addresses"
	NotJoined           = "not-joined"
	SpotEviction        = "spot-eviction"
	NotReady            = "node-not-ready"
	Pressure            = "node-pressure"
	Maintenance         = "maintenance"
	Throttled           = "throttled"
	Broken              = "failed"
	Busy                = "busy"
	BudgetBlocks        = "budget"
	Unfinished          = "unfinished-rotation"
	UnboundClaim        = "unbound-claim"
	DiskZone            = "disk-zone"
	TooLarge            = "pod-too-large"
	NoMatch             = "no-matching-pool"
	Cordoned            = "cordoned"
	AutoscalerStuck     = "autoscaler-stuck"
	AutoscalerUnhealthy = "autoscaler-unhealthy"
	AtMaximum           = "at-maximum"
	AutoscalerOff       = "autoscaler-off"
	LowPriority         = "low-priority"
	Backoff             = "backoff" // only when what caused it is not known
	Unschedulable       = "unschedulable"
	NotScheduled        = "not-scheduled"
	NotStarting         = "not-starting"
	Gated               = "scheduling-gate"
	ScalingUp           = "scaling-up"
	Starting            = "starting"
	NodeChanging        = "node-changing"
)

// kind is what all causes with one ID have in common. A rule may give a better brief, or a higher severity.
type kind struct {
	id, brief string
	severity  ops.Level
}

// kinds lists each cause before those that it can lead to, or whose fix it would prevent.
var kinds = []kind{
	{Stopped, "stopped", ops.Healthy},
	{NoGPU, "node offers no GPU", ops.Degraded},
	{NoQuota, "out of quota", ops.Degraded},
	{NoCapacity, "no Azure capacity", ops.Degraded},
	{NoAddresses, "out of addresses", ops.Degraded},
	{NotJoined, "machines do not join", ops.Degraded},
	{Deallocated, "nodes deallocated", ops.Degraded},
	{Throttled, "throttled by Azure", ops.Degraded},
	{Broken, "operation failed", ops.Degraded},
	{Busy, "operation running", ops.Healthy},
	{BudgetBlocks, "held by a budget", ops.Degraded},
	{Unfinished, "rotation unfinished", ops.Degraded},
	{SpotEviction, "Spot eviction", ops.Healthy},
	{NotReady, "node not Ready", ops.Degraded},
	{Pressure, "node under pressure", ops.Degraded},
	{Maintenance, "maintenance scheduled", ops.Healthy},
	{UnboundClaim, "claim not bound", ops.Failing},
	{NodePoolLimit, "NodePool at its limit", ops.Failing},
	{AutoProvisioning, "awaiting auto-provisioning", ops.Healthy},
	{DiskZone, "disk in another zone", ops.Failing},
	{TooLarge, "pod too large", ops.Failing},
	{NoMatch, "no matching pool", ops.Failing},
	{Cordoned, "nodes cordoned", ops.Degraded},
	{AutoscalerStuck, "autoscaler stuck", ops.Degraded},
	{AutoscalerUnhealthy, "autoscaler unhealthy", ops.Degraded},
	// Without Pending pods, these two are reported only because Kubernetes could not be read.
	{AtMaximum, "at its maximum", ops.HealthUnknown},
	{AutoscalerOff, "full, autoscaler off", ops.HealthUnknown},
	{LowPriority, "priority too low", ops.Failing},
	{Backoff, "autoscaler in backoff", ops.Degraded},
	{Unschedulable, "pods unschedulable", ops.Failing},
	{NotScheduled, "pods not scheduled", ops.Failing},
	{NotStarting, "pods cannot start", ops.Failing},
	{Gated, "pods gated", ops.Healthy},
	{ScalingUp, "scaling up", ops.Healthy},
	{Starting, "pods starting", ops.Healthy},
	{NodeChanging, "nodes starting or leaving", ops.Healthy},
}

// finding is a cause, and the Pending pods that it accounts for.
type finding struct {
	Cause
	pods   []*ops.Pod
	urgent bool // pods cannot run because of it
}

// blocking is a finding that keeps these workloads Pending, if there are any.
func blocking(cause Cause, demands ...demand) finding {
	f := finding{Cause: cause, urgent: len(demands) > 0}
	f.account(demands...)
	return f
}

func (f *finding) account(demands ...demand) {
	for _, d := range demands {
		f.Effects, f.pods = append(f.Effects, d.String()), append(f.pods, d.pods...)
	}
}

func (f finding) rank() int {
	return slices.IndexFunc(kinds, func(k kind) bool { return k.id == f.ID })
}

// graded fills in the brief and the severity.
func (f finding) graded() finding {
	k := kinds[f.rank()]
	if f.ID == Unfinished && f.Runner != "" {
		k.brief, k.severity = "rotation running", ops.Healthy
	}
	f.Brief, f.Severity = cmp.Or(f.Brief, k.brief), max(f.Severity, k.severity)
	if f.urgent && f.Severity > ops.Healthy {
		f.Severity = ops.Failing
	}
	if f.Severity == ops.HealthUnknown { // nothing shows that the pool needs a node, or how many
		f.Effects, f.Offers = append(f.Effects, "this matters only if pods are Pending, which could not be read"), nil
	}
	f.Pods = seq.Map(f.pods, (*ops.Pod).String)
	return f
}

func (f finding) place() int {
	switch {
	case f.leads:
		return -1
	case f.urgent && f.Severity > ops.Healthy:
		return f.rank()
	case f.Severity > ops.Healthy:
		return len(kinds) + f.rank()
	}
	return 2*len(kinds) + f.rank()
}
