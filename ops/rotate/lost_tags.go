package rotate

import (
	"cmp"
	"fmt"
	"slices"

	"akspool/ops"
	"akspool/ops/props"
)

// A Terraform apply removes the tags that it does not know. akspool tells such a pool from another of the same name by
// its nodes, and restores the tags only in a run whose plan showed that step.

// originalLostTags is nil unless a pool has the original's name and not its tags, where the original could still be.
func originalLostTags(in ops.Intent, r ops.Rotation, seen Observed) *Decision {
	if r.Untagged == nil || in.Goal == ops.NewName && in.Direction == ops.KeepTemp {
		return nil
	}
	next := cmp.Or(r.TemporaryPool, r.FinalPool)
	if !predates(*r.Untagged, *next, in.ID, seen.Kube) {
		if in.Direction == ops.Back || in.Goal == ops.NewName {
			return foreignPool(*r.Untagged, seen, "Keep the new pool to end the rotation with both.")
		}
		return nil // it may be the final pool, or no part of the rotation
	}
	original := r.Intent
	original.Role, original.From, original.To, original.Source = ops.Original, r.Untagged.Count, r.From, ""
	original.Scaler = &ops.Autoscaler{}
	if r.Untagged.Autoscaler.On {
		original.Scaler = &original.Was.Autoscaler
	}
	for _, f := range props.Fields {
		if f.OfNodes() && !f.Same(r.Untagged.Spec, next.Spec) {
			original.Edits = append(original.Edits, next.Spec.Value(f))
		}
	}
	return restoreTags(original, *r.Untagged, seen)
}

// predates reports whether a pool has a node that the rotation has annotated, or that is older than all of the next pool's.
func predates(pool, next ops.Pool, id string, k *ops.Kube) bool {
	if k == nil {
		return false
	}
	later := k.NodesOf(next.Name)
	return slices.ContainsFunc(k.NodesOf(pool.Name), func(n *ops.Node) bool {
		older := !slices.ContainsFunc(later, func(l *ops.Node) bool { return !n.Created.Before(l.Created) })
		return n.DrainAnnotation != nil && n.DrainAnnotation.Owner == id || older && (len(later) > 0 || next.Count > 0)
	})
}

// newPoolLostTags is nil unless the pool that was made from the original has lost its tags.
func newPoolLostTags(r ops.Rotation, seen Observed) *Decision {
	pool, exists := seen.Cluster.Pool(r.Via)
	if !exists || r.OriginalPool == nil || pool.Claimed || r.Goal != ops.KeepName && r.Goal != ops.NewName {
		return nil
	}
	forward := r
	forward.Direction = ops.Forward
	m := newMove(forward, seen)
	m.in.Direction = r.Direction
	return m.restoreNewPoolTags(pool)
}

// restoreNewPoolTags is nil unless the pool is the rotation's new pool without its tags. That is so if it has the
// planned settings and some node is annotated, because nodes are annotated only after the new pool exists.
func (m move) restoreNewPoolTags(pool ops.Pool) *Decision {
	if m.seen.Kube == nil || pool.Claimed {
		return nil
	}
	want := m.newPool(pool.Count)
	marked := slices.ContainsFunc(m.seen.Kube.Nodes, func(n *ops.Node) bool { return n.DrainAnnotation != nil && n.DrainAnnotation.Owner == m.in.ID })
	differs := slices.ContainsFunc(props.Fields, func(f *props.Field) bool {
		return f.OfNodes() && want.Spec.Has(f) && !f.Same(want.Spec, pool.Spec)
	})
	if !marked || differs {
		return nil
	}
	in := intentOn(&want)
	in.Scaler = new(autoscalerOf(pool))
	return restoreTags(in, pool, m.seen)
}

// nameTaken deals with a pool that has the name of the one to create.
func (m move) nameTaken(pool ops.Pool) *Decision {
	if d := m.restoreNewPoolTags(pool); d != nil {
		return d
	}
	if m.in.Role == ops.Original {
		return foreignPool(pool, m.seen, "A rollback ends the rotation and leaves that pool as it is.")
	}
	return foreignPool(pool, m.seen, fmt.Sprintf("Keeping %s ends the rotation and leaves that pool as it is.", m.from.Name))
}

func restoreTags(in ops.Intent, pool ops.Pool, seen Observed) *Decision {
	d := storeIntent(in, pool, "restore", "Store the rotation's tags on %s again", pool.Name)
	if !seen.shows(d.Step) {
		return blocked("Stop whatever removes the tags, such as a Terraform apply. A resume or a rollback stores them again.",
			"the rotation's tags have been removed from pool %s, which is still there", pool.Name)
	}
	return cmp.Or(checkPool(&pool), d)
}

// foreignPool suggests a deletion only for a pool that is known to hold no pods.
func foreignPool(pool ops.Pool, seen Observed, wayOut string) *Decision {
	if seen.Kube != nil && !seen.predicted && pool.State == ops.Succeeded && seen.Kube.PodsOn(pool.Name) == 0 {
		wayOut += " It holds no pods, so you can also delete it yourself and resume."
	}
	return blocked(wayOut, "pool %s is not this rotation's, or its tags have been removed, so akspool will not touch it", pool.Name)
}
