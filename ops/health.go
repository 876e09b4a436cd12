package ops

// Level is how well a cluster or a pool is. A higher one is worse.
type Level int

const (
	Healthy Level = iota
	// HealthUnknown means that something could not be read, and that the rest shows no fault.
	HealthUnknown
	// Degraded means that there is a fault, but that no pod is known to be kept from running.
	Degraded
	// Failing means that pods cannot run, or that Azure has given up on an operation.
	Failing
)

func (l Level) String() string { return [...]string{"healthy", "unknown", "degraded", "failing"}[l] }

func (l Level) MarshalText() ([]byte, error) { return []byte(l.String()), nil }
