package check

import (
	"fmt"
	"slices"
	"strings"

	"akspool/ops"
	"akspool/ops/facts"
	"akspool/ops/fit"
	"akspool/ops/props"
	"akspool/ops/rotate"
	"akspool/ops/sizing"
	"akspool/ops/txt"
)

const mostOtherSizes = 3

// withOtherSizes adds to a quota blocker the comparable sizes with which the change stays within every known limit.
func (s *Subject) withOtherSizes(f ops.Finding) ops.Finding {
	asked, listed := s.Size(*s.To)
	scales := s.Effects.SetsCount && s.Intent == nil && s.From != nil && s.To.Count > s.From.Count && !s.Plan.Upgrades()
	if !listed || s.To.Type != ops.ScaleSet || s.To.Gateway() || !scales && !s.startsRotation() && s.From != nil {
		return f
	}
	var names []string
	holds, quotas := s.holdsPods(), facts.Quotas.Get(s.Facts).Value
	for _, size := range (sizing.Need{Pool: *s.To, Size: asked}).Comparable(s.Sizes(), quotas) {
		if len(names) == mostOtherSizes || quotas.Room(size, s.To.Spot) < 0 {
			break
		}
		if s.From != nil && strings.EqualFold(size.Name, s.From.Size) {
			continue
		}
		other, offer := s.withSize(size)
		if other.fits(other.States) && holds(size) {
			offer.Label += " (" + sizing.Difference(asked, size) + ")"
			f.Offers, names = append(f.Offers, offer), append(names, size.Name)
		}
	}
	if len(names) == 0 {
		f.Fix = txt.Sentences(f.Fix, "No comparable size has enough quota.")
	} else {
		f.Fix = txt.Sentences(f.Fix, "Or use a comparable size that has quota: "+strings.Join(names, ", ")+".")
	}
	return f
}

// withSize is the change with new nodes of another size, as far as its limits go, and the offer that makes it.
func (s *Subject) withSize(size ops.Size) (*Subject, ops.Offer) {
	other, edit := *s, props.Set(props.VMSize, size.Name)
	to, offer := s.To.With(edit), s.OfferWith("Use "+size.Name, edit)
	if s.startsRotation() {
		in := *s.Intent
		in.Edits = append(in.Edits.Without(props.VMSize), edit)
		other.To, other.States = &to, rotate.Preview(in, s.Cluster, s.kubeIfKnown(), s.Facts.Now).States
		return &other, offer
	}
	if s.From != nil { // a pool keeps its size, so the further nodes go into a new one
		count := s.To.Count - s.From.Count
		edits := props.Edits{edit, props.Set(props.Count, count)}
		if s.From.Autoscaler.On {
			edits = append(edits, ops.Autoscaler{}.Edits()...)
		}
		to = ops.NewPool(s.Cluster.ID, s.Cluster.FreeName(*s.From, ""), s.From.Clone().With(edits...))
		offer = ops.Offer{
			Label:  fmt.Sprintf("Add pool %s like %s, with %d x %s", to.Name, s.From.Name, count, size.Name),
			Change: ops.Change{Kind: ops.Add, Cluster: s.Cluster.ID, Pool: to.Name, Like: s.From.Name, Edits: edits},
		}
	}
	other.To, other.States = &to, [][]ops.Pool{s.States[0], ops.WithPool(slices.Clone(s.States[0]), to)}
	return &other, offer
}

// holdsPods returns a test of whether the pods of the pool, or of the one that it copies, could run on another size.
func (s *Subject) holdsPods() func(ops.Size) bool {
	kube, pool := s.kubeIfKnown(), s.Change.Like
	if s.From != nil {
		pool = s.From.Name
	}
	if kube == nil || pool == "" {
		return func(ops.Size) bool { return true }
	}
	demand := fit.DemandOf(kube, s.Cluster, pool)
	return func(size ops.Size) bool { return demand.Nodes(s.To.With(props.Set(props.VMSize, size.Name)), size) > 0 }
}

// kubeIfKnown does not make the check depend on Kubernetes.
func (s *Subject) kubeIfKnown() (kube *ops.Kube) {
	s.Facts.Track(func() { kube = s.Kube() })
	return kube
}
