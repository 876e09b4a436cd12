package check

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/facts"
	"akspool/ops/props"
	"akspool/ops/rotate"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

// Subject is the plan under construction. An operation fills it in, and the checks read it.
type Subject struct {
	Plan    ops.Plan
	Effects Effects
	Change  ops.Change // for an unfinished rotation, with the stored Accept and Drain
	Facts   *facts.Set
	Cluster ops.Cluster
	// WithoutKube is set if the change does not use Kubernetes.
	WithoutKube bool
	// Priced is set if the plan reads prices.
	Priced bool
	// CountsMachines is set if the first state counts the pool by the machines that it has.
	CountsMachines bool
	// From is the pool now (nil for a new one), and To is the pool at the end (nil if it is deleted). In a scale-in To.Count
	// is less than From.Count; in an update they differ in labels or taints.
	From, To *ops.Pool
	// States are the cluster's pools now and after each write.
	States [][]ops.Pool
	// Moves are set for a rotation, and with a nil To for a deletion and a stop.
	Moves []rotate.Move
	// Intent is set if the change is run from a pool's tags.
	Intent *ops.Intent
	// Blocked is the reason why the intent cannot be completed, or nil.
	Blocked    *errs.Error
	BlockNeeds ops.Consents // the consents that would unblock it
	// created is the first pool that the steps create.
	created *ops.Pool
	// largestSurge is cached, because computing it takes many previews.
	largestSurge *int
	// Nodes are those that the operator names, a scale-in picks or a failed upgrade has left, if Kubernetes is known.
	Nodes []*ops.Node

	// These are computed on first use.
	counts  map[ops.WorkloadID]*podCount
	budgets BudgetIndex
}

// KubeReading is the zero reading if the change does not use Kubernetes.
func (s *Subject) KubeReading() (reading ops.Reading[*ops.Kube]) {
	if !s.WithoutKube {
		reading = facts.Kubernetes.Get(s.Facts)
	}
	return reading
}

// Kube is nil unless it is known.
func (s *Subject) Kube() *ops.Kube { return s.KubeReading().Value }

func (s *Subject) Sizes() ops.Sizes { return facts.Sizes.Get(s.Facts).Value }

// Size looks a pool's VM size up, if the catalogue is known.
func (s *Subject) Size(p ops.Pool) (ops.Size, bool) { return s.Sizes().Find(p.Size) }

// Machines are those of the pool that is changed.
func (s *Subject) Machines() ops.Reading[[]ops.Machine] {
	return facts.Machines.At(s.Facts, s.From.Name)
}

func (s *Subject) Note(format string, args ...any) {
	s.Plan.Notes = append(s.Plan.Notes, fmt.Sprintf(format, args...))
}

// OfferOther offers a different change to the same pool.
func (s *Subject) OfferOther(kind ops.ChangeKind, label string, edits ...props.Edit) ops.Offer {
	return ops.Offer{Label: label, Change: ops.Change{Kind: kind, Cluster: s.Cluster.ID, Pool: s.Change.Pool, Edits: edits}}
}

// OfferWith offers this change with other values for some fields.
func (s *Subject) OfferWith(label string, edits ...props.Edit) ops.Offer {
	offer := ops.Offer{Label: label, Change: s.Change}
	for _, e := range edits {
		offer.Change.Edits = append(offer.Change.Edits.Without(props.FieldAt(e.Path)), e)
	}
	return offer
}

// withOffer adds an offer to a finding, unless the change continues a rotation, whose settings are already stored.
func (s *Subject) withOffer(f ops.Finding, label string, edits ...props.Edit) ops.Finding {
	if !s.continuesRotation() {
		f.Offers = append(f.Offers, s.OfferWith(label, edits...))
	}
	return f
}

func (s *Subject) Replacing(replace bool) ops.Offer {
	offer := s.OfferWith("Remove without a replacement")
	if offer.Change.Replace = replace; replace {
		offer.Label = fmt.Sprintf("Stay at %s, with --replace", txt.Plural(s.From.Count, "node"))
	}
	return offer
}

func (s *Subject) WithOfferToLetAzurePick(f ops.Finding) ops.Finding {
	offer := s.OfferWith("Let Azure pick the nodes")
	offer.Change.DrainFirst, offer.Change.Nodes, offer.Change.Drain = false, nil, ops.DrainOptions{}
	f.Fix, f.Offers = txt.Sentences(f.Fix, "Without --drain, Azure picks the nodes and drains them."), []ops.Offer{offer}
	return f
}

// ScaledNodes are the pool's nodes or, if it has several sizes, those of the sizes that are scaled.
func (s *Subject) ScaledNodes() []*ops.Node {
	sizes := strings.Fields(s.Change.Edits.Spec().Text(props.VMSize))
	if s.Change.Edits.HasAny(props.VMScale, props.VMAutoscale) {
		sizes = s.From.SizesAbove(*s.To)
	}
	return seq.Filter(s.Kube().NodesOf(s.From.Name), func(n *ops.Node) bool {
		return len(sizes) == 0 || len(s.From.Sizes()) == 1 ||
			slices.ContainsFunc(sizes, func(size string) bool { return strings.EqualFold(n.Labels[corev1.LabelInstanceTypeStable], size) })
	})
}

// Effects describe what an operation does, where its steps and pools do not show it. Checks test these, never the kind of
// change.
type Effects struct {
	KubernetesOnly bool // it writes nothing to Azure
	SetsCount      bool // the operator chooses the node count, so another can be offered
	Amends         bool // it takes --add-FLAG, so that can be offered
	DrainsNodes    bool // akspool evicts the pods of the named nodes
	RemovesNodes   bool // and then deletes their machines
	OpensNodes     bool // it makes the named nodes schedulable
	StopsNodes     bool // Azure stops every node without a drain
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

// shrinks reports whether Azure, not akspool, removes or stops nodes.
func (s *Subject) shrinks() bool {
	return s.Effects.StopsNodes || s.Effects.SetsCount && s.Intent == nil && s.From != nil && s.To.Count < s.From.Count && !s.picks()
}

// azurePicks reports whether Azure chooses some nodes to drain, and leaves the others alone.
func (s *Subject) azurePicks() bool {
	return s.shrinks() && !s.Effects.StopsNodes && !s.Plan.Upgrades() && s.To.Count > 0
}

func (s *Subject) evicts() bool { return s.drains() || s.shrinks() || s.Plan.Upgrades() }

func (s *Subject) relabels() bool {
	return s.Intent == nil && s.From != nil && slices.ContainsFunc([]*props.Field{props.Labels, props.Taints, props.Mode}, s.Change.Edits.Has)
}
