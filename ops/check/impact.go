package check

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"akspool/ops"
	"akspool/ops/fit"
	"akspool/ops/seq"
)

// podCount counts the pods of one workload in the whole cluster.
type podCount struct {
	sample          *ops.Pod
	replicas, ready int
	broken          bool // some are failing or have no node
	unplaced        int  // pods for which a check found no node
}

func (s *Subject) podCounts() map[ops.WorkloadID]*podCount {
	if s.counts != nil {
		return s.counts
	}
	s.counts = map[ops.WorkloadID]*podCount{}
	for p := range s.Kube().Pods {
		if p.Terminating {
			continue
		}
		h := s.counts[p.Workload()]
		if h == nil {
			h = &podCount{sample: p}
			s.counts[p.Workload()] = h
		}
		if h.replicas++; p.Ready {
			h.ready++
		}
		h.broken = h.broken || p.Failing || p.Unschedulable != ""
	}
	for id, w := range s.Kube().Workloads {
		if h := s.counts[id]; h != nil && id.Kind != "CronJob" {
			h.replicas = w.Wanted
		}
	}
	return s.counts
}

// noteUnplaced records the pods that fit on no node, for assessImpact.
func (s *Subject) noteUnplaced(verdicts []fit.Verdict) {
	for _, alike := range seq.Group(verdicts, func(v fit.Verdict) ops.WorkloadID { return v.Pod.Workload() }) {
		if h := s.podCounts()[alike[0].Pod.Workload()]; h != nil {
			h.unplaced = max(h.unplaced, len(alike))
		}
	}
}

// assessImpact lists the workloads that have to move. If Azure picks the nodes, it assumes the worst choice for each.
func (s *Subject) assessImpact() {
	if !s.evicts() {
		return
	}
	s.noteAutoProvisioning()
	s.WithoutKube = s.Plan.Change.Drain.None // a resume reads it, even if its rotation does not drain
	if s.Kube() == nil {
		s.Plan.ImpactUnknown = true
		if s.Change.Drain.None {
			s.Note("The impact on workloads is not known, because Kubernetes is not read with --no-drain.")
		}
		return
	}
	for _, pods := range byWorkload(s.podsToEvict()) {
		id := pods[0].Workload()
		s.Plan.Impact = append(s.Plan.Impact, ops.Impact{
			Workload: id.String(), Kind: id.Kind, Replicas: s.podCounts()[id].replicas, ReadyBefore: s.podCounts()[id].ready,
			Moves: s.evictions(pods), Effect: s.effect(pods), Budget: s.describeBudgets(pods),
		})
	}
	for _, w := range s.daemonsWithoutNodes() {
		s.Plan.Impact = append(s.Plan.Impact, ops.Impact{Workload: w.ID.String(), Kind: w.ID.Kind, Replicas: w.Wanted, ReadyBefore: w.Available, Effect: ops.Down})
	}
	slices.SortFunc(s.Plan.Impact, ops.Impact.Compare)
	s.Plan.NoPodToMove = len(s.Plan.Impact) == 0
	if s.azurePicks() && len(s.Plan.Impact) > 0 {
		s.Note("Azure picks the nodes, so the impact shows the worst case for each workload.")
	}
}

func (s *Subject) describeBudgets(pods []*ops.Pod) string {
	budgets := seq.Group(slices.Concat(seq.Map(pods, s.budgetsOf)...), func(b *ops.Budget) *ops.Budget { return b })
	return strings.Join(seq.Map(budgets, func(same []*ops.Budget) string { return same[0].Rule + " (" + same[0].Name + ")" }), ", ")
}

func (s *Subject) evictions(pods []*ops.Pod) int {
	if s.azurePicks() {
		return onBusiest(pods, s.From.Count-s.To.Count)
	}
	return len(pods) + seq.Count(pods, s.movesAgain)
}

// movesAgain reports whether the pod's replacement will run on a temporary pool, and so be evicted too.
func (s *Subject) movesAgain(p *ops.Pod) bool {
	if len(s.Moves) < 2 || !p.Replaced() && !p.OfJob() || s.pinnedTo(p) != "" {
		return false
	}
	at, found := slices.BinarySearchFunc(s.Kube().Nodes, p.Node, func(n *ops.Node, name string) int { return cmp.Compare(n.Name, name) })
	return found && s.Kube().Nodes[at].Pool == s.Moves[0].From.Name
}

// onBusiest returns the largest number of these pods that the given number of nodes can account for.
func onBusiest(pods []*ops.Pod, nodes int) (most int) {
	onNode := map[string]int{}
	for _, p := range pods {
		onNode[p.Node]++
	}
	counts := slices.Sorted(maps.Values(onNode))
	for _, count := range counts[max(0, len(counts)-nodes):] {
		most += count
	}
	return most
}

// effect returns the worst effect that evicting these pods can have on their workload.
func (s *Subject) effect(pods []*ops.Pod) ops.Disruption {
	p, h := pods[0], s.podCounts()[pods[0].Workload()]
	serving := seq.Filter(pods, func(p *ops.Pod) bool { return p.Ready })
	switch {
	case slices.ContainsFunc(pods, func(p *ops.Pod) bool { return len(p.LocalData) > 0 }):
		return ops.DataLost
	case p.NodeBound:
		return ops.Whole
	case !p.Replaced():
		return ops.Down
	case len(serving) == 0:
		return ops.Whole
	case s.stoppedAtOnce(serving) >= h.ready, len(serving) == h.ready && h.unplaced >= h.ready:
		return ops.Down
	}
	return ops.Reduced
}

// stoppedAtOnce returns how many of a workload's Ready pods can be stopped at the same time.
func (s *Subject) stoppedAtOnce(serving []*ops.Pod) int {
	switch {
	case s.Change.Drain.None || s.Effects.StopsNodes:
		return len(serving)
	case s.drains() || slices.ContainsFunc(s.budgetsOf(serving[0]), func(b *ops.Budget) bool { return b.Required > 0 }):
		return 1
	case s.Plan.Upgrades():
		return onBusiest(serving, s.To.UpgradeBatch())
	}
	return onBusiest(serving, s.From.Count-s.To.Count)
}
