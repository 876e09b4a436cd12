package diagnose

import (
	"time"

	"akspool/ops"
)

// Diagnosis says why pools do not grow.
type Diagnosis struct {
	Cluster ops.ClusterID
	Pool    string // empty for the whole cluster
	At      time.Time
	Causes  []Cause // the root cause first
	Gaps    []Gap
	Pending []string // sources that have not answered yet
}

// Cause is one reason, with its evidence and its fix.
type Cause struct {
	ID       string      `json:"cause"`
	Pool     string      `json:"pool,omitempty"`
	Summary  string      `json:"summary"`
	Evidence []Evidence  `json:"evidence"`
	Effects  []string    `json:"effects,omitempty"`
	Fix      string      `json:"fix"`
	Offers   []ops.Offer `json:"offers,omitempty"` // the fixes that akspool can make, the best first
	Runner   string      `json:"runner,omitempty"` // who holds the Lease of the rotation that this is about
}

// Evidence is one observation.
type Evidence struct {
	Source string    `json:"source"`
	Text   string    `json:"text"`
	At     time.Time `json:"time"`
}

// Gap is a source that could not be read.
type Gap struct{ Source, Reason string }
