package plan

import (
	"akspool/ops"
	"akspool/ops/props"
)

// Prefill is the pool that an Add would create, valid or not, for a form to show the values that it leaves alone.
func Prefill(change ops.Change, cluster ops.Cluster) props.Spec { return added(change, cluster).Spec }
