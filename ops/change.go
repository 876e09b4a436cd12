package ops

import (
	"encoding/json"

	"akspool/ops/props"
)

type ChangeKind string

// The kinds are stored in the history, so none is ever renamed. Package plan declares what each one does.
const (
	Scale         ChangeKind = "scale"
	SetAutoscaler ChangeKind = "autoscale"
	Add           ChangeKind = "add"
	Update        ChangeKind = "update"
	Rotate        ChangeKind = "rotate"
	Delete        ChangeKind = "delete"
	Resume        ChangeKind = "resume"
	Rollback      ChangeKind = "rollback"
	Keep          ChangeKind = "keep"
	Reconcile     ChangeKind = "reconcile"
	Settle        ChangeKind = "settle"
	Abort         ChangeKind = "abort"
	ClearBackoff  ChangeKind = "clear-backoff"
	Stop          ChangeKind = "stop"
	Start         ChangeKind = "start"
	Upgrade       ChangeKind = "upgrade"
	Cordon        ChangeKind = "cordon"
	Uncordon      ChangeKind = "uncordon"
	DrainNodes    ChangeKind = "drain"
	RemoveNodes   ChangeKind = "remove-node"

	ScaleProfiles   ChangeKind = "scale-profiles"
	RollbackUpgrade ChangeKind = "rollback-upgrade"
	CreateSnapshot  ChangeKind = "create-snapshot"
	TagSnapshot     ChangeKind = "tag-snapshot"
	DeleteSnapshot  ChangeKind = "delete-snapshot"
)

// ScaleRoute is how to reach a count on an autoscaled pool.
type ScaleRoute string

const (
	RaiseMinimum  ScaleRoute = "raise-min"
	AutoscalerOff ScaleRoute = "autoscaler-off"
)

// Change is what an operator asks for.
type Change struct {
	Kind     ChangeKind   `json:"kind"`
	Cluster  ClusterID    `json:"cluster"`
	Pool     string       `json:"pool"`
	Edits    props.Edits  `json:"edits,omitempty"`
	Route    ScaleRoute   `json:"route,omitempty"`
	Like     string       `json:"like,omitempty"`
	TempName string       `json:"tempName,omitempty"`
	NewName  string       `json:"newName,omitempty"`
	KeepTemp bool         `json:"keepTemp,omitempty"`
	Nodes    []string     `json:"nodes,omitempty"`
	Drain    DrainOptions `json:"drain,omitzero"`
	Accept   Consents     `json:"accept,omitempty"`
	// DrainFirst makes akspool pick and drain the nodes of a scale-in. The plan stores its choice in Nodes.
	DrainFirst bool `json:"drainFirst,omitempty"`
	// Replace makes the pool end with the count that it had.
	Replace bool `json:"replace,omitempty"`
	// Amendments become edits each time that the change is planned, so that they keep whatever else the pool has then.
	Amendments props.Amendments `json:"amendments,omitempty"`
	// Snapshot names the pool snapshot that is created, tagged or deleted.
	Snapshot string `json:"snapshot,omitempty"`
	// ImageOnly is needed only beside a snapshot. Any other upgrade without a version is one of the image.
	ImageOnly bool `json:"nodeImageOnly,omitempty"`
	// NoWait ends the run once Azure has accepted the last write.
	NoWait bool `json:"noWait,omitempty"`
	// Body is what a new pool starts from, in the place of the defaults: that of a deleted pool.
	Body props.Spec `json:"body,omitempty"`
	// Undoes is set if the change reverses a run in the history.
	Undoes *Undone `json:"undoes,omitempty"`
}

// DrainOptions say how pods leave their nodes. Zero values are the defaults.
type DrainOptions struct {
	None    bool     `json:"none,omitempty"` // --no-drain: Kubernetes is not used at all
	Batch   Batch    `json:"batch,omitzero"`
	Surge   int      `json:"surge,omitempty"` // spare nodes at any time; default a whole second pool
	Soak    Duration `json:"soak,omitempty"`
	Timeout Duration `json:"timeout,omitempty"`          // of each wait on Kubernetes, after which the run pauses
	Hold    bool     `json:"holdBeforeDelete,omitempty"` // pause with the original pool drained and still there
	// IgnoreBudgets asks Azure to delete the pool regardless of disruption budgets.
	IgnoreBudgets bool `json:"ignorePDB,omitempty"`
}

// Offer is a change that akspool proposes: a fix, another route, or the way back.
type Offer struct {
	Label  string `json:"label"`
	Change Change `json:"change"`
}

// MarshalJSON adds the command line that applies the offer.
func (o Offer) MarshalJSON() ([]byte, error) {
	type members Offer
	return json.Marshal(struct {
		members
		Command string `json:"command"`
	}{members(o), o.Change.Command()})
}

// OnRotation reports whether the change continues an unfinished rotation. Its Pool is then the original name.
func (k ChangeKind) OnRotation() bool { return k == Resume || k == Rollback || k == Keep }

// NamesNodes reports whether the operator has named nodes. Those of a scale-in are the plan's own pick.
func (c Change) NamesNodes() bool { return len(c.Nodes) > 0 && !c.DrainFirst }
