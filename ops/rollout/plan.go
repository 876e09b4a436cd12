// Package rollout describes one change of many pools, and decides what may start next. A saved plan is a rollout of one pool.
package rollout

import (
	"slices"
	"strings"
	"time"

	"akspool/ops"
	"akspool/ops/approval"
	"akspool/ops/errs"
	"akspool/ops/seq"
)

// Plan is the preview of a rollout, and all that a plan file holds. Nothing is written that it does not show.
type Plan struct {
	Title string `json:"title"`
	// Command makes the same plan again, from the clusters as they are then.
	Command string    `json:"command"`
	Author  string    `json:"author,omitempty"`
	MadeAt  time.Time `json:"madeAt"`
	// Strategy is nil in the saved plan of a single change, which has no waves and no health gate.
	Strategy *Strategy `json:"strategy,omitempty"`
	// Members are in the order of their waves, clusters and turns.
	Members []Member  `json:"pools"`
	Skipped []Skipped `json:"skipped,omitempty"`
	// Findings are about several pools together, such as the quota that they share.
	Findings  []ops.Finding `json:"findings,omitempty"`
	Baselines []Baseline    `json:"health,omitempty"`
}

// Strategy says when the members start.
type Strategy struct {
	// MaxParallel is the number of clusters that change at the same time.
	MaxParallel int `json:"maxParallel"`
	// Approve makes each wave after the first wait for an operator.
	Approve bool         `json:"approveWaves,omitempty"`
	Soak    ops.Duration `json:"waveSoak,omitempty"`
	// Window holds the start of every pool's change to these weekly hours, as they were typed.
	Window string `json:"window,omitempty"`
	// Maintenance holds it to the cluster's maintenance configuration of this name.
	Maintenance string `json:"maintenanceWindow,omitempty"`
}

// Target names a pool.
type Target struct {
	Cluster ops.ClusterID `json:"cluster"`
	Pool    string        `json:"pool"`
}

func (t Target) String() string { return t.Cluster.Name + "/" + t.Pool }

// Member is the change of one pool.
type Member struct {
	Wave int `json:"wave"` // from 1
	approval.Approval
}

// MemberOf freezes a plan. Its consents then name their objects, so that they cover nothing that appears later.
func MemberOf(shown ops.Plan, wave int) Member {
	shown.Change.Accept = shown.NamedConsents()
	m := Member{Wave: wave, Approval: approval.Of(shown, "")}
	m.Basis.Copied = copied(shown)
	// Both move by themselves, so a file has them only if it needs them.
	if shown.From != nil && len(shown.Steps) > 0 && !goalOf(m).showsInFields() {
		m.Basis.ETag, m.Basis.NewestNode = shown.From.ETag, shown.NewestNode
	}
	return m
}

func (m Member) Target() Target { return Target{m.Shown.Change.Cluster, m.Shown.Change.Pool} }

// CheckConsents refuses a consent that names no object. MemberOf saves none, and one would cover whatever has appeared since.
func (m Member) CheckConsents() error {
	for _, consent := range m.Shown.Change.Accept {
		if _, object := consent.Parts(); object == "" {
			return errs.Errorf(errs.Refused, "the consent %.80q of pool %s names no object, which a saved plan does not allow", consent, m.Target()).WithFix("Plan the change again.")
		}
	}
	return nil
}

// Agreed is a member with all that was agreed for the workloads of its cluster, because the change of one pool can move
// their pods to the next.
func (p Plan) Agreed(m Member) Member {
	ofWorkload := func(c ops.Consent) bool { return strings.ContainsAny(string(c), "/#") }
	for _, other := range p.Members {
		if other.Target().Cluster.Is(m.Target().Cluster) && other.Target() != m.Target() {
			m.Shown.Change.Accept = m.Shown.Change.Accept.With(seq.Filter(other.Shown.Change.Accept, ofWorkload)...)
			m.Foreseen = m.Foreseen.With(other.Harms()...)
		}
	}
	return m
}

// Skipped is a pool that was selected and is not changed.
type Skipped struct {
	Target
	Reason string `json:"reason"`
	// LeftOut means that the operator has named it. Otherwise it is already as wanted.
	LeftOut bool `json:"leftOut,omitempty"`
}

// Baseline is the health of a cluster when the plan was made. The gate after a wave compares with it.
type Baseline struct {
	Cluster ops.ClusterID `json:"cluster"`
	// NotReady are the workloads that already lacked pods.
	NotReady []Shortfall `json:"notReady,omitempty"`
	// Unwatched says why the cluster's workloads could not be read.
	Unwatched string `json:"unwatched,omitempty"`
}

// Shortfall is how many of a workload's pods were ready.
type Shortfall struct {
	Workload string `json:"workload"` // namespace/name
	Ready    int    `json:"ready"`
	Replicas int    `json:"replicas"`
}

// Of is the saved plan of a single change.
func Of(shown ops.Plan) Plan {
	member := MemberOf(shown, 1)
	return Plan{Title: shown.Title, Command: member.Shown.Change.Command(), Author: shown.Author, MadeAt: shown.MadeAt, Members: []Member{member}}
}

// Waves is the number of the last wave.
func (p Plan) Waves() int {
	if len(p.Members) == 0 {
		return 0
	}
	return p.Members[len(p.Members)-1].Wave
}

// Clusters are those of the members, in their order.
func (p Plan) Clusters() []ops.ClusterID {
	return slices.CompactFunc(seq.Map(p.Members, func(m Member) ops.ClusterID { return m.Target().Cluster }), ops.ClusterID.Is)
}

// Blocked reports whether the plan or any member has a blocker.
func (p Plan) Blocked() bool {
	return slices.ContainsFunc(p.Findings, func(f ops.Finding) bool { return f.Severity == ops.Blocker }) ||
		slices.ContainsFunc(p.Members, func(m Member) bool { return len(m.Shown.Blockers()) > 0 })
}
