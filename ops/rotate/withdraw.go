package rotate

import (
	"slices"

	"akspool/ops"
	"akspool/ops/props"
)

// OnlyClaimed reports whether a rotation has left nothing but its tags on the original pool.
func OnlyClaimed(in ops.Intent, seen Observed) bool {
	r, found := Find(in, seen.Cluster)
	if _, created := seen.Cluster.Pool(in.Via); !found || created || r.OriginalPool == nil {
		return false
	}
	// Someone may have deleted the new pool after the old one was frozen or cordoned.
	frozen := r.Was.Autoscaler.On && !r.OriginalPool.Autoscaler.On
	return !frozen && (seen.Kube == nil || !slices.ContainsFunc(seen.Kube.NodesOf(r.Pool), func(n *ops.Node) bool {
		return n.DrainAnnotation != nil && n.DrainAnnotation.Owner == r.ID
	}))
}

// Withdraw is Next for a rotation whose first new pool Azure has refused. It undoes the claim.
func Withdraw(in ops.Intent, seen Observed) Decision {
	r, found := Find(in, seen.Cluster)
	switch {
	case !found:
		return Decision{Verb: Done}
	case !OnlyClaimed(in, seen):
		return *blocked("Check `akspool rotation list` before you continue.", "someone else has continued this rotation")
	}
	pool := r.OriginalPool
	step := line(ops.UpdatePool, "withdraw", pool.Name, "Remove the rotation's tags from %s, as nothing was created", pool.Name)
	step.Bookkeeping = true
	return *first(func() *Decision { return checkCluster(seen.Cluster) }, func() *Decision { return checkPool(pool) },
		func() *Decision { return update(step, ops.EstimateUpdate, props.Set(props.Tags, pool.OwnTags())) })
}
