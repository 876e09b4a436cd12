package ops

import (
	"context"
	"time"

	"akspool/ops/errs"
	"akspool/ops/props"
)

// StepKind is what a step does.
type StepKind string

// Steps that write to Azure.
const (
	CreatePool     StepKind = "create-pool"     // Spec
	UpdatePool     StepKind = "update-pool"     // Edits, applied to a fresh read; with none it reconciles
	DeletePool     StepKind = "delete-pool"     //
	DeleteMachines StepKind = "delete-machines" // Nodes: machine names
	AbortOperation StepKind = "abort-operation" //
	UpgradeImage   StepKind = "upgrade-image"   // Resource: the snapshot whose image is wanted, if not the latest
)

// Steps that write a pool snapshot, which is their Resource. Their Edits may have its tags.
const (
	PutSnapshot    StepKind = "create-snapshot"
	PatchSnapshot  StepKind = "tag-snapshot"
	RemoveSnapshot StepKind = "delete-snapshot"
)

// Steps that write to Kubernetes.
const (
	CordonNodes   StepKind = "cordon"   // Nodes
	UncordonNodes StepKind = "uncordon" // Nodes
	EvictPods     StepKind = "drain"    // Nodes
)

// Steps that write nothing.
const (
	AwaitNodes StepKind = "await-nodes" // the pool's nodes turn Ready
	Soak       StepKind = "soak"
	Hold       StepKind = "hold" // the run pauses
)

// Step is one line of a plan.
type Step struct {
	Kind  StepKind `json:"kind"`
	Title string   `json:"title"`
	Pool  string   `json:"pool"`
	// Key ties the work of a run to this line. A line can stand for many writes, such as every batch of a drain.
	Key   string      `json:"-"`
	Spec  props.Spec  `json:"-"`
	Edits props.Edits `json:"-"`
	Nodes []string    `json:"nodes,omitempty"`
	// Resource is the ID of a pool snapshot.
	Resource string `json:"resource,omitempty"`
	// Twice sends the write again if its operation fails, because Azure may have applied only part of it.
	Twice bool `json:"-"`
	// NeedsEmptyPool makes each attempt first verify that no pod would be killed.
	NeedsEmptyPool bool `json:"-"`
	// Bookkeeping marks a write that only stores a rotation's intent; exports leave it out.
	Bookkeeping bool     `json:"-"`
	Disrupts    bool     `json:"disruptsPods"`
	NoReturn    bool     `json:"pointOfNoReturn"`
	Estimate    Duration `json:"estimate,omitempty"`
}

// Typical durations: the medians in the public test recordings of Azure/azure-cli, on small idle pools.
const (
	EstimateCreate        = Duration(176 * time.Second)
	EstimateCreateWindows = Duration(355 * time.Second)
	EstimateGrow          = Duration(122 * time.Second)
	EstimateShrink        = Duration(40 * time.Second)
	EstimateUpdate        = Duration(7 * time.Second)
	EstimateDelete        = Duration(37 * time.Second)
	EstimateStop          = Duration(44 * time.Second)
	EstimateStart         = Duration(205 * time.Second)
	EstimateReimage       = Duration(473 * time.Second)
)

// These two depend on the workloads, and are guesses.
const (
	EstimateReady = Duration(30 * time.Second)
	EstimateBatch = Duration(45 * time.Second)
)

// CreateEstimate is the typical time to create the pool.
func (p Pool) CreateEstimate() Duration {
	if p.Windows() {
		return EstimateCreateWindows
	}
	return EstimateCreate
}

// AzureOperation is a write that Azure has accepted and is carrying out.
type AzureOperation interface {
	// ID is Azure's name for the operation, for a support request.
	ID() string
	// Poll asks once. An error is the poll's own; the operation's failure is in the status.
	Poll(ctx context.Context) (OperationStatus, error)
}

// OperationStatus is what Azure reports about an operation.
type OperationStatus struct {
	State      State       // free text while Busy
	Err        *errs.Error // set if State is Broken
	RetryAfter time.Duration
}
