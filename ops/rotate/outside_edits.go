package rotate

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"akspool/ops"
	"akspool/ops/props"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

// What someone else changes on a pool during a rotation is carried to the pool that stays, or the run pauses.

// withAutoscalerNote adds a note in the pool's tags to edits that change its autoscaler, to show that akspool made
// them.
func withAutoscalerNote(p ops.Pool, in ops.Intent, edits props.Edits) props.Edits {
	if !edits.Has(props.Autoscale) {
		return edits
	}
	in.Scaler = new(autoscalerOf(p.With(edits...)))
	return append(edits, in.TagEdit(p))
}

func intentOn(p *ops.Pool) ops.Intent {
	in, _ := p.Intent() // a pool is part of a move only by a copy that can be read
	return *in
}

// keepRange adopts an autoscaler range that someone has set on either pool as the range that the rotation ends with.
func (m move) keepRange() *Decision {
	for _, p := range []*ops.Pool{m.from, m.to} {
		if p == nil || p.State.Broken() {
			continue
		}
		own, now := intentOn(p), autoscalerOf(*p)
		if own.Scaler == nil || *own.Scaler == now {
			continue
		}
		in, set := m.in, *own.Scaler
		switch {
		case set.On:
		case own.Role == ops.Original:
			set = in.Was.Autoscaler // to switch it on again as it was asks for nothing new
		case in.Will.Autoscaler.On:
			set = ops.Autoscaler{On: true, Min: now.Min, Max: max(in.Will.Autoscaler.Max, now.Min)}
		}
		in.Will.Autoscaler, in.Was.Autoscaler = withEdit(in.Will.Autoscaler, set, now), withEdit(in.Was.Autoscaler, set, now)
		if hasAmendments(m.in, in) && p != m.stateHolder {
			own.Scaler = &now
			return storeIntent(own, *p, "noted", "Note on %s that its autoscaler is now %s", p.Name, now)
		}
		if p == m.stateHolder {
			in.Scaler = &now
		}
		return storeIntent(in, *m.stateHolder, "range", "Keep the change that someone made to the autoscaler of %s, which is now %s", p.Name, now)
	}
	return nil
}

// withEdit applies to an autoscaler the difference between before and after.
func withEdit(a, before, after ops.Autoscaler) ops.Autoscaler {
	switch {
	case before == after:
		return a
	case !a.On || before.On != after.On:
		return after
	}
	if before.Min != after.Min {
		a.Min, a.Max = after.Min, max(a.Max, after.Min)
	}
	if before.Max != after.Max {
		a.Min, a.Max = min(a.Min, after.Max), after.Max
	}
	return a
}

// copyOutsideEdits gives the incoming pool the edits that the outgoing one has had since it was cloned. A run writes them only
// if its plan showed them.
func (m move) copyOutsideEdits() *Decision {
	if m.back || m.to == nil {
		return nil
	}
	agreed := m.in.Accept.Covers(ops.CheckOutsideEdit, m.from.Name)
	edits, carried, lost := m.outsideEdits()
	if m.shrunk() {
		lost = append(lost, fmt.Sprintf("%s (%d, and %d on %s)", props.Count.Label, m.from.Count, m.to.Count, m.to.Name))
	}
	if len(lost) > 0 && !agreed {
		stop := Decision{Verb: Blocked, Reason: fmt.Sprintf("someone has changed settings of pool %s that akspool cannot copy to %s: %s", m.from.Name, m.to.Name, strings.Join(lost, "; "))}
		return new(stop.withRemedy("Roll back and plan again", ops.CheckOutsideEdit.For(m.from.Name)))
	}
	if len(edits) == 0 {
		return nil
	}
	step := line(ops.UpdatePool, "carry", m.to.Name, "Give %s what someone has changed on %s: %s", m.to.Name, m.from.Name, strings.Join(carried, "; "))
	if !m.seen.shows(step) {
		return blocked("A resume gives the new pool the same change.", "someone has changed pool %s since %s was made from it: %s", m.from.Name, m.to.Name, strings.Join(carried, "; "))
	}
	in := intentOn(m.to)
	in.Source = settingsOf(*m.from).fingerprint()
	return update(step, ops.EstimateUpdate, append(edits.Without(props.Tags), in.TagEdit(m.to.With(edits...)))...)
}

// shrunk reports whether someone has scaled the original pool in, which its successor has not followed.
func (m move) shrunk() bool {
	byOthers := m.in.Drain.Surge == 0 && !m.in.Accept.Mentions(ops.CheckReturningPod) && !m.from.Spot && !m.in.Was.Autoscaler.On
	return m.in.Role == ops.Original && m.in.Scaler != nil && byOthers && m.from.Count < m.in.From && m.to.Count > m.ratio.covering(m.from.Count)
}

// outsideEdits describes the settings that have changed on the outgoing pool and differ on the incoming one.
func (m move) outsideEdits() (edits props.Edits, carried, lost []string) {
	source := intentOn(m.to).Source
	if source == "" {
		return nil, nil, m.differences()
	}
	if m.seen.Memory.fingerprintOf(*m.from) == source {
		return nil, nil, nil
	}
	from, to := settingsOf(*m.from), settingsOf(*m.to)
	both := maps.Clone(from)
	maps.Copy(both, to)
	for _, name := range slices.Sorted(maps.Keys(both)) {
		if from[name] == to[name] || from.matches(source, name) || from[name] == "" && !to.matches(source, name) {
			continue
		}
		// The incoming pool's value is to be replaced only if it is the one that was cloned.
		ownValue := to[name] != "" && !to.matches(source, name) || slices.ContainsFunc(m.in.Edits, func(e props.Edit) bool { return propertyOf(e.Path) == name })
		inPlace := inPlaceEdits(name, m.from.Clone(), m.to.Clone())
		difference := describe(name, *m.from, *m.to)
		if ownValue || settingsOf(m.to.With(inPlace...))[name] != from[name] {
			lost = append(lost, difference)
		} else {
			edits, carried = append(edits, inPlace...), append(carried, difference)
		}
	}
	return edits, carried, lost
}

// differences is for version 1 of the tags, which has no fingerprint. It cannot tell which pool was edited.
func (m move) differences() (lost []string) {
	planned := m.from.With(m.in.Edits...)
	from, to := settingsOf(planned), settingsOf(*m.to)
	for _, name := range slices.Sorted(maps.Keys(from)) {
		if from[name] != to[name] && len(inPlaceEdits(name, planned.Clone(), m.to.Clone())) > 0 {
			lost = append(lost, describe(name, planned, *m.to))
		}
	}
	return lost
}

func inPlaceEdits(property string, from, to props.Spec) (edits props.Edits) {
	for _, f := range props.Fields {
		switch {
		case propertyOf(f.Path) != property || f.Effect != props.InPlace || f.Same(from, to):
		case from.Has(f):
			edits = append(edits, from.Value(f))
		case f.Kind == props.ListField || f.Kind == props.PairsField:
			edits = append(edits, props.Set(f, []string(nil)))
		}
	}
	return edits
}

// describe gives a property's value on two pools, in the words of the field table if that has it.
func describe(property string, edited, other ops.Pool) string {
	diffs := slices.DeleteFunc(props.Diffs(other.Clone(), edited.Clone()), func(d props.Diff) bool { return propertyOf(d.Field) != property })
	if len(diffs) == 0 {
		diffs = []props.Diff{{Label: property, From: settingsOf(other)[property], To: settingsOf(edited)[property]}}
	}
	parts := seq.Map(diffs, func(d props.Diff) string {
		return fmt.Sprintf("%s (%s, and %s on %s)", d.Label, cmp.Or(d.To, "none"), cmp.Or(d.From, "none"), other.Name)
	})
	return txt.Clean(strings.Join(parts, "; "))
}

// editsLostByRollback names what someone has changed in place on a pool that akspool made and is about to delete.
func (m move) editsLostByRollback() (lost []string) {
	if !m.back || m.to == nil {
		return nil
	}
	source, from := intentOn(m.from).Source, settingsOf(*m.from)
	for _, name := range slices.Sorted(maps.Keys(from)) {
		planned := slices.ContainsFunc(m.in.Edits, func(e props.Edit) bool { return propertyOf(e.Path) == name })
		if source != "" && !planned && !from.matches(source, name) && len(inPlaceEdits(name, m.from.Clone(), m.to.Clone())) > 0 {
			lost = append(lost, describe(name, *m.from, *m.to))
		}
	}
	return lost
}
