package check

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

func (s *Subject) startsRotation() bool {
	return s.Intent != nil && s.Intent.ID == "" && s.Intent.Via != ""
}

func (s *Subject) continuesRotation() bool { return s.Intent != nil && s.Intent.ID != "" }

func creates(s *Subject) bool { return s.created != nil }

// drains reports whether akspool itself evicts pods, and so will ask for the same consents as the plan.
func (s *Subject) drains() bool {
	return s.Intent != nil && len(s.Moves) > 0 || s.Effects.DrainsNodes || s.picks()
}

// picks reports whether this is a scale-in whose nodes akspool has picked.
func (s *Subject) picks() bool { return s.Change.DrainFirst && len(s.Change.Nodes) > 0 }

// shrinks reports whether Azure takes nodes away.
func (s *Subject) shrinks() bool {
	return s.Effects.StopsNodes || s.Effects.SetsCount && s.Intent == nil && s.From != nil && s.To.Count < s.From.Count && !s.picks()
}

// azurePicks reports whether it is open which nodes those are.
func (s *Subject) azurePicks() bool { return s.shrinks() && !s.Effects.StopsNodes && s.To.Count > 0 }

func (s *Subject) evicts() bool { return s.drains() || s.shrinks() || s.Effects.ReimagesNodes }

func (s *Subject) relabels() bool {
	return s.Intent == nil && s.From != nil && slices.ContainsFunc([]*props.Field{props.Labels, props.Taints, props.Mode}, s.Change.Edits.Has)
}
