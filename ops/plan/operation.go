package plan

import (
	"slices"

	"akspool/ops"
	"akspool/ops/check"
	"akspool/ops/errs"
	"akspool/ops/facts"
)

// Operations lists everything that akspool can do, in the order of the help.
var Operations = []*Operation{
	scale, autoscale, scaleProfiles, add, update, rotation, resume, rollback, keep, deletion, upgrade, stop, start,
	reconcile, settle, abort, clearBackoff, rollbackUpgrade,
	cordon, uncordon, drain, removeNode,
	createSnapshot, tagSnapshot, deleteSnapshot,
}

// Operation declares one kind of change. Its command, its key, its form and their reference pages derive from it, and
// both exports from its steps.
type Operation struct {
	Kind    ops.ChangeKind
	Target  Target
	Title   string // begins the title of a plan
	Command Command
	Key     Key

	Parameters []ops.Parameter
	OneOf      []ops.Parameter    // at least one of these must be given
	Exclusive  [][2]ops.Parameter // these cannot be given together

	// Needs are read for the steps. Checks ask for their own facts.
	Needs   []facts.AnySource
	Effects check.Effects
	Checks  []ops.Check // the optional ones; all others run where they apply

	// requires are the preconditions, which do not depend on the values. needless says why there is nothing to do, or
	// returns "".
	requires []precondition
	needless func(targetPool) string
	// validate refuses values that are invalid regardless of the state of Azure and Kubernetes.
	validate func(ops.Change, ops.Pool, ops.Cluster) *errs.Error
	build    func(*draft)
	// reverse finds the way back, both for the end of a plan and for an undo, or says why there is none.
	reverse func(*reversal)
}

// Target is what the operator names after the cluster.
type Target int

const (
	ExistingPool Target = iota
	NewPool
	Nodes
	UnfinishedRotation
	Snapshot
)

// Group is a section of the help.
type Group int

const (
	ChangeGroup Group = iota
	RecoverGroup
	NodesGroup
	SnapshotsGroup
)

// GroupTitles is indexed by Group.
var GroupTitles = []string{"Change a pool", "Recover", "Nodes", "Pool snapshots"}

// Command is an operation on the command line.
type Command struct {
	Group         Group
	Short, Detail string
	Examples      []string // what follows the command's name
	Aliases       []string
}

// Key is an operation in the terminal UI.
type Key struct {
	Key, Help string
	Name      string // identifies the key in the configuration; empty for the operation's kind
	Label     string // shown in the footer, unless it is empty
	Form      string // begins the title of its form; empty opens the plan at once
}

var podsAndSizes = []facts.AnySource{facts.Kubernetes, facts.Sizes}

// noWait is for the operations whose last write Azure finishes by itself.
var noWait = []ops.Parameter{ops.NoWaitFlag}

// OperationOf finds the declaration of a kind of change, or returns nil.
func OperationOf(kind ops.ChangeKind) *Operation {
	if at := slices.IndexFunc(Operations, func(op *Operation) bool { return op.Kind == kind }); at >= 0 {
		return Operations[at]
	}
	return nil
}

// TitleFor tells a replacement of nodes from their removal.
func (op *Operation) TitleFor(replace bool) string {
	if replace {
		return "Replace"
	}
	return op.Title
}

func (op *Operation) Takes(wanted ops.Parameter) bool {
	return slices.ContainsFunc(op.Parameters, func(p ops.Parameter) bool { return p.Flag == wanted.Flag })
}

// UsesDrainOptions reports whether the batch, the timeout and the like have a meaning for this change.
func (op *Operation) UsesDrainOptions(change ops.Change) bool {
	return !change.Drain.None && (change.DrainFirst || !op.Takes(ops.DrainFlag))
}

// WithDefaults fills in the configured drain options. An unfinished rotation keeps those that it began with.
func WithDefaults(change ops.Change, defaults ops.DrainOptions) ops.Change {
	op := OperationOf(change.Kind)
	if op == nil || op.Target == UnfinishedRotation || !op.UsesDrainOptions(change) {
		return change
	}
	for _, p := range op.Parameters {
		if configured := (ops.Change{Drain: defaults}); configured.Has(p) && !change.Has(p) {
			_ = p.Set(&change, p.Get(configured)) // Set reads whatever Get writes
		}
	}
	return change
}
