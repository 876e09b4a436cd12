package plan

import (
	"fmt"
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

// subject is a plan in the making. An operation fills it in, and the checks look at it.
type subject struct {
	plan    ops.Plan
	effects Effects
	change  ops.Change // for an unfinished rotation, with the stored Accept and Drain
	facts   *facts.Set
	cluster ops.Cluster
	// withoutKube is set if the change does not use Kubernetes.
	withoutKube bool
	// countsMachines is set if the first state counts the pool by the machines that it has.
	countsMachines bool
	// from is the pool now (nil for a new one) and to the pool at the end (nil if it is deleted). In a scale-in to.Count is
	// less than from.Count; in an update they differ in labels or taints.
	from, to *ops.Pool
	// states are the cluster's pools now and after each write.
	states [][]ops.Pool
	// moves are set for a rotation, and with a nil To for a deletion and a stop.
	moves []rotate.Move
	// intent is set if the change is run from a pool's tags.
	intent *ops.Intent
	// blocked is why the intent's course stops short, if it does.
	blocked *errs.Error
	needs   ops.Consents // would lift the block
	// created is the first pool that the steps create.
	created *ops.Pool
	// largestSurge is worked out once, as it takes many previews.
	largestSurge *int
	// nodes are those that the operator names or a scale-in picks, if Kubernetes is known.
	nodes []*ops.Node

	// These are worked out when first asked for.
	counts  map[ops.WorkloadID]*podCount
	budgets budgetIndex
}

// kubeReading is the zero reading if the change does not use Kubernetes.
func (s *subject) kubeReading() (reading ops.Reading[*ops.Kube]) {
	if !s.withoutKube {
		reading = facts.Kubernetes.Get(s.facts)
	}
	return reading
}

// kube is nil unless it is known.
func (s *subject) kube() *ops.Kube { return s.kubeReading().Value }

func (s *subject) sizes() ops.Sizes { return facts.Sizes.Get(s.facts).Value }

// size looks a pool's VM size up, if the catalogue is known.
func (s *subject) size(p ops.Pool) (ops.Size, bool) { return s.sizes().Find(p.Size) }

// machines are those of the pool that is changed.
func (s *subject) machines() ops.Reading[[]ops.Machine] {
	return facts.Machines.At(s.facts, s.from.Name)
}

func (s *subject) note(format string, args ...any) {
	s.plan.Notes = append(s.plan.Notes, fmt.Sprintf(format, args...))
}

// offerOther offers a different change to the same pool.
func (s *subject) offerOther(kind ops.ChangeKind, label string, edits ...props.Edit) ops.Offer {
	return ops.Offer{Label: label, Change: ops.Change{Kind: kind, Cluster: s.cluster.ID, Pool: s.change.Pool, Edits: edits}}
}

// offerWith offers this change with other values for some fields.
func (s *subject) offerWith(label string, edits ...props.Edit) ops.Offer {
	offer := ops.Offer{Label: label, Change: s.change}
	for _, e := range edits {
		offer.Change.Edits = append(offer.Change.Edits.Without(props.FieldAt(e.Path)), e)
	}
	return offer
}

// withOffer adds a way out to a finding, unless the change is a rotation whose settings are stored already.
func (s *subject) withOffer(f ops.Finding, label string, edits ...props.Edit) ops.Finding {
	if !s.continuesRotation() {
		f.Offers = append(f.Offers, s.offerWith(label, edits...))
	}
	return f
}

func (s *subject) replacing(replace bool) ops.Offer {
	offer := s.offerWith("Remove without a replacement")
	if offer.Change.Replace = replace; replace {
		offer.Label = fmt.Sprintf("Stay at %s, with --replace", txt.Plural(s.from.Count, "node"))
	}
	return offer
}

func (s *subject) withOfferToLetAzurePick(f ops.Finding) ops.Finding {
	offer := s.offerWith("Let Azure pick the nodes")
	offer.Change.DrainFirst, offer.Change.Nodes, offer.Change.Drain = false, nil, ops.DrainOptions{}
	f.Fix, f.Offers = txt.Sentences(f.Fix, "Without --drain, Azure picks the nodes and drains them."), []ops.Offer{offer}
	return f
}

// scaledNodes are the pool's nodes or, if it has several sizes, those of the size that is scaled.
func (s *subject) scaledNodes() []*ops.Node {
	size := s.change.Edits.Spec().Text(props.VMSize)
	return seq.Filter(s.kube().NodesOf(s.from.Name), func(n *ops.Node) bool {
		return size == "" || len(s.from.Sizes()) == 1 || strings.EqualFold(n.Labels[corev1.LabelInstanceTypeStable], size)
	})
}
