package ops

import (
	"slices"
	"time"

	"akspool/ops/errs"
)

type RunState string

const (
	RunPending RunState = "pending" // steps only
	RunSkipped RunState = "skipped" // steps only
	RunActive  RunState = "running"
	RunDone    RunState = "done"
	RunFailed  RunState = "failed"
	RunPaused  RunState = "paused"
)

// Run is the state of a plan that is being applied.
type Run struct {
	ID      string
	By      string // user@host
	Plan    Plan
	State   RunState
	Pausing bool // asked to stop, and on its way to a safe step
	Started time.Time
	Ended   time.Time
	Steps   []StepProgress
	Events  []Event // the latest; Event.Seq shows where older ones were dropped

	Waiting   Waiting
	Fraction  float64       // 0 to 1
	Remaining time.Duration // an estimate
	// From and To name the pools of the current move, and Kube holds their nodes and pods. Kube is nil without access.
	From, To    string
	Kube        *Kube
	CanRollBack bool
	// Restarted names the nodes that were seen down during an upgrade.
	Restarted []string

	// The result, once State is not RunActive.
	Outcome string
	Err     *errs.Error
	Offers  []Offer
	// Impact is what happened to each workload that the run moved: first what was worse than planned, then the worst.
	Impact []ObservedImpact
}

// Current is the index of the step that is running, or at which the run stopped; -1 if there is none.
func (r Run) Current() int {
	return slices.IndexFunc(r.Steps, func(s StepProgress) bool { return s.State == RunActive || s.State == RunPaused || s.State == RunFailed })
}

// Upgraded reports whether a node has been through the run's upgrade, even if its version and image stay the same.
func (r Run) Upgraded(n *Node) bool {
	return r.Plan.Upgraded(n) || n.Ready && slices.Contains(r.Restarted, n.Name)
}

type StepProgress struct {
	Step
	State   RunState
	Started time.Time
	Ended   time.Time
	Detail  string // Azure's own status text, or a count of nodes
}

type Waiting struct {
	For   string    `json:"for"`
	Since time.Time `json:"since,omitzero"`
	Until time.Time `json:"until,omitzero"` // when it pauses, or a soak ends; zero if never
}

type EventKind string

// Ends reports whether the event is a run's last.
func (e Event) Ends() bool {
	return e.Kind == EventDone || e.Kind == EventFailed || e.Kind == EventPaused
}

// The kinds of event.
const (
	EventStep     EventKind = "step"
	EventStepDone EventKind = "step-done"
	EventProgress EventKind = "progress"
	EventWaiting  EventKind = "waiting"
	EventWarning  EventKind = "warning"
	EventDone     EventKind = "done"
	EventFailed   EventKind = "failed"
	EventPaused   EventKind = "paused"
)

// InWords explains the bare status that Azure gives an operation that is still running. Other text stays as it is.
func InWords(progress string) string {
	if progress == "InProgress" {
		return "Azure is working on it"
	}
	return progress
}

// Event is one line of a run's log.
type Event struct {
	Seq     int       `json:"seq"`
	Time    time.Time `json:"time"`
	Kind    EventKind `json:"event"`
	Step    int       `json:"step,omitempty"` // from 1
	Message string    `json:"message"`
}
