package plan

import (
	"slices"

	"akspool/ops/props"
)

// Effects say what an operation does, where its steps and pools do not show that. Checks ask about these, and never
// about the kind of change.
type Effects struct {
	KubernetesOnly bool // it writes nothing to Azure
	SetsCount      bool // the operator chooses the node count, so another can be offered
	DrainsNodes    bool // akspool evicts the pods of the named nodes
	RemovesNodes   bool // and then deletes their machines
	StopsNodes     bool // Azure stops every node without a drain
	ReimagesNodes  bool // Azure drains and reimages every node
	Retries        bool // its purpose is to repeat the change that left the pool Failed
	AlsoRetries    bool // on a Failed pool, its write repeats that change as a side effect
}

func (s *subject) startsRotation() bool {
	return s.intent != nil && s.intent.ID == "" && s.intent.Via != ""
}

func (s *subject) continuesRotation() bool { return s.intent != nil && s.intent.ID != "" }

func creates(s *subject) bool { return s.created != nil }

// drains reports whether akspool itself evicts pods, and so will ask for the same consents as the plan.
func (s *subject) drains() bool {
	return s.intent != nil && len(s.moves) > 0 || s.effects.DrainsNodes || s.picks()
}

// picks reports whether this is a scale-in whose nodes akspool has picked.
func (s *subject) picks() bool { return s.change.DrainFirst && len(s.change.Nodes) > 0 }

// shrinks reports whether Azure takes nodes away.
func (s *subject) shrinks() bool {
	return s.effects.StopsNodes || s.effects.SetsCount && s.intent == nil && s.from != nil && s.to.Count < s.from.Count && !s.picks()
}

// azurePicks reports whether it is open which nodes those are.
func (s *subject) azurePicks() bool { return s.shrinks() && !s.effects.StopsNodes && s.to.Count > 0 }

func (s *subject) evicts() bool { return s.drains() || s.shrinks() || s.effects.ReimagesNodes }

func (s *subject) relabels() bool {
	return s.intent == nil && s.from != nil && slices.ContainsFunc([]*props.Field{props.Labels, props.Taints, props.Mode}, s.change.Edits.Has)
}
