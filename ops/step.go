package ops

// StepKind is what a step does.
type StepKind string

// Steps that write to Azure.
const (
	CreatePool     StepKind = "create-pool"     // Spec
	UpdatePool     StepKind = "update-pool"     // Edits, laid over a fresh read; none reconciles
	DeletePool     StepKind = "delete-pool"     //
	DeleteMachines StepKind = "delete-machines" // Nodes: machine names
	AbortOperation StepKind = "abort-operation" //
	UpgradeImage   StepKind = "upgrade-image"   //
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
	Key   string   `json:"-"`
	Spec  Spec     `json:"-"`
	Edits Edits    `json:"-"`
	Nodes []string `json:"nodes,omitempty"`
	// Twice sends the write again if its operation fails, as Azure may have heeded only a part of it.
	Twice bool `json:"-"`
	// Bookkeeping marks a write that only stores a rotation's intent; exports leave it out.
	Bookkeeping bool     `json:"-"`
	Disrupts    bool     `json:"disruptsPods"`
	NoReturn    bool     `json:"pointOfNoReturn"`
	Estimate    Duration `json:"estimate,omitempty"`
}
