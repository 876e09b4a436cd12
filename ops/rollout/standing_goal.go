package rollout

import (
	"slices"
	"strings"

	"akspool/ops"
	"akspool/ops/approval"
	"akspool/ops/props"
	"akspool/ops/rotate"
	"akspool/ops/seq"
)

// goal is what a member is to achieve. It is worked out from the diffs that the plan shows.
type goal struct {
	Member
	// was is the pool that the plan was made from, and end the pool as it is to be. Either has no Spec if there is none.
	was, end ops.Pool
	// wanted are the values that the pool must show. They include some that it has now and may lose on the way.
	wanted []props.Diff
	image  props.Diff
}

var autoscalerFields = []*props.Field{props.Autoscale, props.MinCount, props.MaxCount}

func goalOf(m Member) goal {
	change := m.Shown.Change
	g := goal{Member: m, was: ops.NewPool(change.Cluster, change.Pool, m.Basis.Pool)}
	g.end = untagged(g.was)
	for _, d := range m.Shown.Diffs {
		switch {
		case d.Field == "name":
			g.end.Name = d.To
		case d.Field == props.Image.Path:
			g.image = d
		case props.FieldAt(d.Field) != nil:
			g.end = g.end.With(d.Edit())
			g.wanted = append(g.wanted, d)
		}
	}
	g.wanted = seq.Filter(g.wanted, func(d props.Diff) bool {
		if d.Field == props.Count.Path {
			return !g.countIsFree()
		}
		return !g.leavesToAzure(d)
	})
	switch in, _ := g.was.Intent(); {
	case change.Kind.OnRotation() && in != nil:
		in.Direction = m.Basis.Rotation.Direction
		if g.end.Name = rotate.Survivor(*in); in.Direction == ops.Back {
			g.keep(seq.Filter(props.Fields, in.Edits.Has)...)
		} else if in.Goal == ops.DeleteGoal {
			g.end = ops.Pool{}
		}
	case change.Kind == ops.Delete:
		g.end = ops.Pool{}
	case change.Kind == ops.Settle:
		g.keep(autoscalerFields...)
	case (change.Replace || change.Route == ops.AutoscalerOff) && !g.countIsFree():
		g.keep(props.Count)
	}
	return g
}

func (g *goal) keep(fields ...*props.Field) {
	for _, f := range fields {
		if !g.wants(f.Path) {
			g.wanted = append(g.wanted, f.Diff(g.end.Spec, g.end.Spec))
		}
	}
}

func (g goal) wants(path string) bool {
	return slices.ContainsFunc(g.wanted, func(d props.Diff) bool { return d.Field == path })
}

// countIsFree reports whether the autoscaler has a say in the count at which the pool ends.
func (g goal) countIsFree() bool {
	return g.end.Autoscaler.On || g.was.Autoscaler.On && g.Shown.Change.Kind != ops.Scale
}

// leavesToAzure reports whether a new pool is created without a value, so that it may show any.
func (g goal) leavesToAzure(d props.Diff) bool {
	f := props.FieldAt(d.Field)
	return d.To == "" && g.Shown.Has(ops.CreatePool) && f.Kind != props.ListField && f.Kind != props.PairsField
}

func (g goal) deletes() bool { return g.end.Name == "" && g.Shown.Change.Pool != "" }

// request is the saved change. A rotation to smaller nodes keeps the count that is shown, although that came from the pods.
func (g goal) request() ops.Change {
	change := g.Shown.Change
	resizes := g.wants(props.VMSize.Path) || g.wants(props.MaxPods.Path)
	if change.Kind == ops.Rotate && resizes && !g.countIsFree() && !change.Edits.Has(props.Count) {
		change.Edits = append(slices.Clone(change.Edits), props.Set(props.Count, g.end.Count))
	}
	return change
}

// lacks returns the wanted values that a pool does not show, each with the value that it has in their place.
func (g goal) lacks(p ops.Pool) []props.Diff {
	p = untagged(p)
	return seq.Map(seq.Filter(g.wanted, func(d props.Diff) bool { return !shows(p, d) }), func(d props.Diff) props.Diff {
		return props.FieldAt(d.Field).Diff(g.end.Spec, p.Spec)
	})
}

func shows(p ops.Pool, d props.Diff) bool {
	if now := p.Spec.Text(props.Version); d.Field == props.Version.Path && now != "" && d.To != "" {
		return now == d.To || reaches(d.From, d.To, p.Version)
	}
	return d.ShownBy(p.Spec)
}

// reaches lets an upgrade stay done after a later one.
func reaches(from, to, now string) bool {
	return ops.SameVersion(now, to) || ops.OlderThan(from, to) && ops.OlderThan(to, now)
}

// showsImage reports whether a pool has the node image that the plan names. The name of an image ends with its version.
func (g goal) showsImage(p ops.Pool) bool {
	version := func(image string) string { return image[strings.LastIndex(image, "-")+1:] }
	from, to, now := version(g.image.From), version(g.image.To), version(p.NodeImage())
	switch {
	case g.image.To == "" || g.image.To == p.NodeImage():
		return true
	case ops.VersionParts(to) == nil: // the plan says only "the latest"
		return now != from || !g.Shown.Has(ops.UpgradeImage)
	}
	return now != from && reaches(from, to, now)
}

// leavesTrace reports whether the pool's fields tell the end from the beginning.
func (g goal) leavesTrace() bool {
	return g.was.Spec == "" || g.end.Name != g.was.Name || len(g.lacks(g.was)) > 0 || !g.showsImage(g.was)
}

// showsInFields reports whether the pool's fields also tell every state on the way, so that its nodes and its ETag do not matter.
func (g goal) showsInFields() bool {
	change := g.Shown.Change
	return g.leavesTrace() && g.was.State == ops.Succeeded && !g.deletes() && len(change.Nodes) == 0 && !change.Kind.OnRotation()
}

// differences are those between two states of a pool, without a rotation's tags and the autoscaler's count. They include the
// properties that have no field, because a rotation would copy them and a deletion would lose them.
func differences(was, now ops.Pool) []props.Diff {
	diffs := seq.Filter(props.Diffs(untagged(was).Spec, untagged(now).Spec), func(d props.Diff) bool {
		return d.Field != props.Count.Path || !now.Autoscaler.On && was.Stopped == now.Stopped
	})
	return append(diffs, was.Spec.Unknown().Diffs(now.Spec.Unknown())...)
}

func untagged(p ops.Pool) ops.Pool {
	if p.Claimed {
		return p.With(props.Set(props.Tags, p.OwnTags()))
	}
	return p
}

// Covers returns nil if the member shows all that a fresh plan of the next change would do.
func (c Course) Covers(fresh ops.Plan) error {
	g := c.goal
	if c.State == Waiting {
		if diffs := g.Basis.Copied.Diffs(copied(fresh)); len(diffs) > 0 {
			return g.Refusal(approval.OtherEnd(diffs), fresh)
		}
		return g.Covers(fresh)
	}
	// The end of a retry or a resume is in Azure already, and has been judged there.
	if fresh.Change.Kind == g.Shown.Change.Kind && fresh.To != nil && len(fresh.Steps) > 0 && len(fresh.Blockers()) == 0 {
		if diffs := g.strays(*fresh.To, fresh.Change.Kind.OnRotation()); len(diffs) > 0 {
			return g.Refusal(approval.OtherEnd(diffs), fresh)
		}
	}
	return g.CoversRest(fresh)
}

// copied are the properties without a field that a new pool takes from another.
func copied(p ops.Plan) props.Unknown {
	if p.Change.Like == "" || p.To == nil {
		return nil
	}
	return p.To.Spec.Unknown()
}

// strays are the differences between the planned end and another. Azure and its policies fill in a pool that is created.
func (g goal) strays(end ops.Pool, created bool) []props.Diff {
	clone := func(p ops.Pool) ops.Pool { return ops.NewPool(p.Cluster, p.Name, p.Clone()) }
	return slices.DeleteFunc(differences(clone(g.end), clone(end)), func(d props.Diff) bool {
		f := props.FieldAt(d.Field)
		return f == props.Count && g.countIsFree() || created && (f == nil || f == props.Tags || d.From == "" && !f.Amendable)
	})
}
