package plan

import (
	"fmt"
	"slices"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/facts"
	"akspool/ops/rotate"
)

// check is one row of docs/checks.md.
type check struct {
	name ops.Check
	// judge is called only once all that the check needs is known. It may also read other facts. Either way, the check
	// is pending while a fact that it uses is loading, and cannot pass if one could not be read.
	needs     []facts.AnySource
	alsoReads []facts.AnySource // for the manual
	// about and blind are sentences for the manual: what the check finds, and what it cannot know.
	about, cannotKnow string
	// applies says whether the change gives the check anything to look at. It must not need the sources.
	applies func(*subject) bool
	// judge finds nothing if the check passes. A finding with no Check gets this one's name.
	judge func(*subject) []ops.Finding
}

// subject is what the checks look at.
type subject struct {
	change  ops.Change // for a Resume, Rollback or Keep, with the stored Accept and Drain
	facts   *facts.Set
	cluster ops.Cluster
	// withoutKube is set if the change does not use Kubernetes.
	withoutKube bool
	// countsMachines is set if the first state counts the pool by the machines that it has.
	countsMachines bool
	// from is the pool now (nil for Add) and to the pool at the end (nil for Delete). In a scale-in to.Count is
	// less than from.Count; in an update they differ in labels or taints.
	from, to *ops.Pool
	// states are the cluster's pools now and after each write.
	states [][]ops.Pool
	// moves are set for Rotate, Resume, Rollback and Keep, and with a nil To for Delete and Stop.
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
	// nodes are those that a Cordon, Uncordon, DrainNodes or RemoveNodes names or a scale-in picks, if Kubernetes is known.
	nodes []*ops.Node

	// These are worked out when first asked for.
	counts  map[ops.WorkloadID]*podCount
	budgets budgetIndex
}

func (s *subject) is(kinds ...ops.ChangeKind) bool { return slices.Contains(kinds, s.change.Kind) }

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

// overridableBlocker is a blocker that gives way to a consent for each of its objects.
func overridableBlocker(fix, format string, args ...any) ops.Finding {
	return ops.Finding{Severity: ops.Blocker, Overridable: true, Message: fmt.Sprintf(format, args...), Fix: fix}
}

// blocker is a blocker that nothing overrides.
func blocker(fix, format string, args ...any) ops.Finding {
	return ops.Finding{Severity: ops.Blocker, Message: fmt.Sprintf(format, args...), Fix: fix}
}

func warning(fix, format string, args ...any) ops.Finding {
	return ops.Finding{Severity: ops.Warning, Message: fmt.Sprintf(format, args...), Fix: fix}
}

func unknown(fix, format string, args ...any) ops.Finding {
	return ops.Finding{Severity: ops.Unknown, Message: fmt.Sprintf(format, args...), Fix: fix}
}
