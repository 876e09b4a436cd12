package rollout

// State is how far a member has come, as Azure shows it.
type State string

const (
	Waiting State = "waiting"
	Running State = "running"
	Paused  State = "paused"
	Failed  State = "failed"
	Stale   State = "stale"
	Done    State = "done"
)

// Standing is where one member stands.
type Standing struct {
	Target
	Wave  int
	State State
	// Detail is a clause that explains the state, such as what has changed in a stale pool, or who is running it.
	Detail string
	// Abandoned is set for a Paused member whose runner was killed or cut off, and did not choose to stop.
	Abandoned bool
}
