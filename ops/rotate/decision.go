// Package rotate decides the next step of a rotation, a deletion or a drain from what is observed.
// It does no I/O and reads no clock, so resuming is the same code as running, and so is the preview.
package rotate

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"akspool/ops"
	"akspool/ops/props"
)

// Observed is all that a decision rests on.
type Observed struct {
	Now     time.Time
	Cluster ops.Cluster
	Kube    *ops.Kube // complete; nil under --no-drain
	Sizes   ops.Sizes // if known
	Proof   *Proof    // only in answer to Verify
	Memory  *Memory   // may be nil
	Phase   Phase
	Retry   bool // the operator has asked for one more try at a pool that failed
	// FixedLabels is set once the cluster has denied an edit of a node's labels or taints, as Deployment Safeguards does.
	FixedLabels bool
	// Basis is the cluster that the plan was made from, and Shown are the plan's steps.
	Basis   ops.Cluster
	Shown   []ops.Step
	Attempt Attempt

	predicted bool
	released  bool // a preview goes on past --hold-before-delete
}

// shows reports whether the operator has seen a step, word for word.
func (seen Observed) shows(step ops.Step) bool {
	return seen.predicted || slices.ContainsFunc(seen.Shown, func(s ops.Step) bool { return s.Title == step.Title })
}

// Phase is the only thing that a runner knows beyond the tags: whether it is about to write them or to remove them.
type Phase int

const (
	Stored    Phase = iota
	Unclaimed       // a new intent
	Amending        // a resume, rollback or keep that the tags do not show yet
	Finishing       // the write that removes the tags has been sent
)

// Proof is a pool's machines and nodes, read just now and without any cache.
type Proof struct {
	Machines []ops.Machine
	Nodes    []*ops.Node
}

// Verb is what the runner has to do.
type Verb int

// The verbs. Each may be repeated without harm.
const (
	Done        Verb = iota
	Write            // Step, to Azure
	ChangeNodes      // Changes
	Evict            // Pods
	Verify           // decide again, with a Proof of Step.Pool
	Wait             // for Reason
	Blocked          // by Reason
)

// Decision is the one action that is safe now.
type Decision struct {
	Verb         Verb
	Step         ops.Step // the line of the plan that this belongs to
	Last         bool     // this write ends the intent
	StoresIntent bool     // this write stores the runner's own intent

	Changes []ops.NodeChange
	Pods    []*ops.Pod
	Bypass  bool // delete the pods if their budget refuses

	Warning        string // for the log
	Reason, Remedy string
	Cause          error        // of a block, if a caller can act on it
	Needs          ops.Consents // would end the wait, or lift the block
	// A run pauses once it has spent more than Timeout in one Stage, in total, since its last write to Azure.
	Stage   string
	Timeout time.Duration
	Until   time.Time // the end of a soak

	Finished, Total int    // nodes, for the progress bar
	From, To        string // the pools of the current move
}

// DefaultTimeout is how long a wait on Kubernetes may last. It is AKS's own default for draining a node.
// https://learn.microsoft.com/azure/aks/upgrade-aks-node-pools-rolling
const DefaultTimeout = 30 * time.Minute

// AzureTimeout is how long a rotation waits for one operation. Creating a pool has taken 44 minutes to fail.
const AzureTimeout = 2 * time.Hour

func timeout(opts ops.DrainOptions) time.Duration {
	return cmp.Or(time.Duration(opts.Timeout), DefaultTimeout)
}

func line(kind ops.StepKind, name, pool, format string, args ...any) ops.Step {
	return ops.Step{Kind: kind, Key: name + ":" + pool, Pool: pool, Title: fmt.Sprintf(format, args...)}
}

func update(step ops.Step, estimate ops.Duration, edits ...props.Edit) *Decision {
	step.Edits, step.Estimate = edits, estimate
	return &Decision{Verb: Write, Step: step}
}

func blocked(remedy, format string, args ...any) *Decision {
	return &Decision{Verb: Blocked, Reason: fmt.Sprintf(format, args...), Remedy: remedy}
}

// first is the decision of the first rule that has one.
func first(rules ...func() *Decision) *Decision {
	for _, rule := range rules {
		if d := rule(); d != nil {
			return d
		}
	}
	return nil
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }
