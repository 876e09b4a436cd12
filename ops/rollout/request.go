package rollout

import "akspool/ops"

// Kinds are the changes that can be rolled out.
var Kinds = []ops.ChangeKind{ops.Scale, ops.SetAutoscaler, ops.Update, ops.Upgrade, ops.Rotate}

// Request is what an operator asks for.
type Request struct {
	// Change has no cluster and no pool.
	Change ops.Change
	// Select is a filter of pools. Pools are named ones instead, such as the marked rows.
	Select string
	Pools  []Target
	// Exclude leaves pools out, each as CLUSTER/POOL.
	Exclude []string
	// ToSeries gives each pool the size of this series that has the same vCPUs.
	ToSeries string
	// Waves are patterns of clusters. Those that match none form the last wave.
	Waves    []string
	Strategy Strategy
}
