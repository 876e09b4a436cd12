package progress

import (
	"slices"

	"akspool/ops"
)

// offerKey takes the offer at the index that find gives, which is -1 where there is none.
func offerKey(name, key, label, help string, find func(*runScreen) int) action {
	return action{Name: name, Keys: []string{key}, Label: label, Help: help, Writes: true,
		When: func(m *runScreen) bool { return find(m) >= 0 },
		Run:  func(m *runScreen) { m.ctx.Review(m.run.Offers[find(m)].Change) }}
}

func offerOfKind(kind ops.ChangeKind) func(*runScreen) int {
	return func(m *runScreen) int { return m.offer(kind) }
}

func (m *runScreen) offer(kind ops.ChangeKind) int {
	return slices.IndexFunc(m.run.Offers, func(o ops.Offer) bool { return o.Change.Kind == kind })
}

// resumeOffer is the offer that goes on as before. A change to nodes does so by being asked for again.
func (m *runScreen) resumeOffer() int {
	if change := m.run.Plan.Change; len(change.Nodes) > 0 {
		return m.offer(change.Kind)
	}
	return m.offer(ops.Resume)
}

// acceptOffer is the offer that repeats the first one with more consents.
func (m *runScreen) acceptOffer() int {
	return slices.IndexFunc(m.run.Offers, func(o ops.Offer) bool {
		first := m.run.Offers[0].Change
		return o.Change.Kind == first.Kind && len(o.Change.Accept) > len(first.Accept)
	})
}
