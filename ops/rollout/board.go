package rollout

import (
	"time"

	"akspool/ops"
	"akspool/ops/errs"
)

// Options are what one invocation adds to a plan.
type Options struct {
	// Only limits the work to one cluster: its name, GROUP/NAME or resource ID.
	Only string
	// Exclude leaves pools out, each as CLUSTER/POOL.
	Exclude []string
	// Confirmed are the typed names of protected clusters.
	Confirmed []string
	// Approved is the last wave that may start without asking.
	Approved int
	// Attended makes the rollout wait for an approval. Otherwise it pauses there.
	Attended bool
	// MaxWait is the longest wait for a window or for somebody else's work, after which the rollout pauses. Zero is no limit.
	MaxWait time.Duration
	// Accept has the consents that pass the health gate.
	Accept ops.Consents
}

// Board is the state of a rollout that this process carries out.
type Board struct {
	ID      string
	By      string // user@host
	Plan    *Plan
	Options Options
	State   ops.RunState
	Pausing bool
	Started time.Time
	Ended   time.Time
	// Rows are in the order of the plan's members.
	Rows []Row
	// Wave is the first that is unfinished, or else the last.
	Wave int
	// Waiting says why nothing starts, if that is so.
	Waiting ops.Waiting
	// AwaitsApproval is set while Wave waits for an operator.
	AwaitsApproval bool
	// Unhealthy are the workloads that the health gate found.
	Unhealthy []Unhealthy
	// Asks are the consents that would pass the health gate, once it has stopped the rollout.
	Asks ops.Consents

	// The result, once State is not RunActive.
	Outcome string
	Err     *errs.Error
}

// Row is a member on the board.
type Row struct {
	Standing
	// LeftOut is set if Options leave the member to another invocation.
	LeftOut bool
	// Run is the latest of this process for the member, without its nodes and its log. Its ID is empty if there is none.
	Run ops.Run
}

// Unhealthy is a workload that lacks pods after its cluster's wave, or a pool that lacks the nodes that its change added.
type Unhealthy struct {
	Cluster  ops.ClusterID
	Workload string // namespace/name, or CLUSTER/POOL
	Ready    int
	Replicas int
	// Starting means that its pods may only need more time.
	Starting bool
	IsPool   bool
}

// Event is a line of a rollout's log. One that comes from a member's run names the member.
type Event struct {
	ops.Event
	Wave    int    `json:"wave,omitempty"`
	Cluster string `json:"cluster,omitempty"`
	Pool    string `json:"pool,omitempty"`
	// ClusterID tells clusters of the same name apart.
	ClusterID ops.ClusterID `json:"-"`
}
