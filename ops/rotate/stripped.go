package rotate

import (
	"cmp"
	"fmt"
	"slices"

	"akspool/ops"
)

// A Terraform apply removes the tags that it does not know. Such a pool is told from a namesake by its nodes, and
// gets its tags back only in a run whose plan showed that.

// strippedOriginal is nil unless a pool has the original's name and not its tags, where the original could still be.
func strippedOriginal(in ops.Intent, r ops.Rotation, seen Observed) *Decision {
	if r.Untagged == nil || in.Goal == ops.NewName && in.Direction == ops.KeepTemp {
		return nil
	}
	next := cmp.Or(r.TemporaryPool, r.FinalPool)
	if !predates(*r.Untagged, *next, in.ID, seen.Kube) {
		if in.Direction == ops.Back || in.Goal == ops.NewName {
			return stranger(*r.Untagged, seen, "Keep the new pool to end the rotation with both.")
		}
		return nil // it may be the final pool, or no part of the rotation
	}
	original := r.Intent
	original.Role, original.From, original.To, original.Source = ops.Original, r.Untagged.Count, r.From, ""
	original.Scaler = &ops.Autoscaler{}
	if r.Untagged.Autoscaler.On {
		original.Scaler = &original.Was.Autoscaler
	}
	for _, f := range ops.Fields {
		if f.Effect == ops.NeedsRotation && !f.Same(r.Untagged.Spec, next.Spec) {
			original.Edits = append(original.Edits, next.Spec.Value(f))
		}
	}
	return restore(original, *r.Untagged, seen)
}

// predates reports whether a pool has a node that the rotation has marked, or that is older than all of the next pool's.
func predates(pool, next ops.Pool, id string, k *ops.Kube) bool {
	if k == nil {
		return false
	}
	later := k.NodesOf(next.Name)
	return slices.ContainsFunc(k.NodesOf(pool.Name), func(n *ops.Node) bool {
		older := !slices.ContainsFunc(later, func(l *ops.Node) bool { return !n.Created.Before(l.Created) })
		return n.Mark != nil && n.Mark.Owner == id || older && (len(later) > 0 || next.Count > 0)
	})
}

// nameTaken deals with a pool that has the name of the one to create. The outgoing nodes are marked only once that
// one exists, so if they are, and the pool is what akspool would have made, it has only lost its tags.
func (m move) nameTaken(pool ops.Pool) *Decision {
	want := m.successor(pool.Count)
	marked := m.seen.Kube != nil && slices.ContainsFunc(m.seen.Memory.outgoing, func(n *node) bool { return n.Mark != nil && n.Mark.Owner == m.in.ID })
	differs := slices.ContainsFunc(ops.Fields, func(f *ops.Field) bool {
		return f.Effect == ops.NeedsRotation && want.Spec.Has(f) && !f.Same(want.Spec, pool.Spec)
	})
	if marked && !differs && !pool.Claimed {
		in := copyOn(&want)
		in.Scaler = new(scalerOf(pool))
		return restore(in, pool, m.seen)
	}
	if m.in.Role == ops.Original {
		return stranger(pool, m.seen, "A rollback ends the rotation and leaves that pool as it is.")
	}
	return stranger(pool, m.seen, fmt.Sprintf("Keeping %s ends the rotation and leaves that pool as it is.", m.from.Name))
}

func restore(in ops.Intent, pool ops.Pool, seen Observed) *Decision {
	d := record(in, pool, "restore", "Store the rotation's tags on %s again", pool.Name)
	if !seen.shows(d.Step) {
		return blocked("Stop what removes them, such as a Terraform apply. A resume or a rollback stores them again.",
			"the rotation's tags have been removed from pool %s, which is still there", pool.Name)
	}
	return cmp.Or(poolInTheWay(&pool), d)
}

// stranger suggests a deletion only for a pool that is known to hold no pods.
func stranger(pool ops.Pool, seen Observed, wayOut string) *Decision {
	if seen.Kube != nil && !seen.predicted && pool.State == ops.Succeeded && seen.Kube.PodsOn(pool.Name) == 0 {
		wayOut += " It holds no pods, so you can also delete it yourself and resume."
	}
	return blocked(wayOut, "pool %s is not this rotation's, or its tags have been removed, so akspool will not touch it", pool.Name)
}
