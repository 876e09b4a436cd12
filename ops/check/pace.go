package check

import (
	"fmt"
	"time"

	"akspool/ops"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

// worthOffering is the least time that --batch auto must save.
const worthOffering = ops.Duration(10 * time.Minute)

// estimateDrains raises each drain's estimate to the pace that the budgets allow, and offers --batch auto if it is faster.
func (s *Subject) estimateDrains() {
	if s.Kube() == nil || !s.drains() {
		return
	}
	var saving ops.Duration
	var carried []*ops.Pod
	for i := range s.Plan.Steps {
		step := &s.Plan.Steps[i]
		if step.Kind != ops.EvictPods {
			continue
		}
		nodes := seq.Filter(s.outgoing(), func(n *ops.Node) bool { return n.Pool == step.Pool })
		pods := append(podsToEvictOn(nodes), carried...)
		carried = seq.Filter(pods, s.movesAgain)
		budgeted, free := s.rounds(pods)
		auto := ops.EstimateBatch * ops.Duration(max(budgeted, free, s.surges(step.Pool)))
		if step.Estimate = max(step.Estimate, ops.EstimateBatch*ops.Duration(budgeted)); s.Change.Drain.Batch.Auto {
			step.Estimate = auto
		}
		saving += step.Estimate - auto
	}
	// A rotation keeps the batch that it began with.
	if total := s.Plan.Estimate(); saving > worthOffering && !s.continuesRotation() {
		offer := s.OfferWith(fmt.Sprintf("Drain with --batch auto: about %s instead of %s", txt.Brief(time.Duration(total-saving)), txt.Brief(time.Duration(total))))
		offer.Change.Drain.Batch = ops.Batch{Auto: true}
		s.Plan.Offers = append(s.Plan.Offers, offer)
	}
}

// rounds returns the largest number of eviction rounds that any budget needs, and that any workload without a budget needs.
// A quarter of such a workload may be down at once.
func (s *Subject) rounds(pods []*ops.Pod) (budgeted, free int) {
	under := map[*ops.Budget]int{}
	for _, alike := range byWorkload(pods) {
		unguarded := 0
		for _, p := range alike {
			if budgets := s.budgetsOf(p); len(budgets) > 0 {
				under[budgets[0]]++
			} else {
				unguarded++
			}
		}
		if free = max(free, 1); alike[0].Replaced() {
			free = max(free, ceilDiv(unguarded, max(1, ceilDiv(s.podCounts()[alike[0].Workload()].replicas, 4))))
		}
	}
	for b, count := range under {
		budgeted = max(budgeted, ceilDiv(count, max(1, b.Allowed)))
	}
	return budgeted, free
}

// surges is the number of times that --surge makes room for more of a pool's pods.
func (s *Subject) surges(pool string) int {
	for _, m := range s.Moves {
		if m.From.Name == pool && m.To != nil && s.Change.Drain.Surge > 0 {
			return ceilDiv(m.From.Count, s.Change.Drain.Surge)
		}
	}
	return 0
}
