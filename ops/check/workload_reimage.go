package check

import (
	"fmt"
	"slices"

	"akspool/ops"
	"akspool/ops/fit"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

// reimagesLabels reports whether the nodes come back from a reimage with other labels, as they do with another OS release.
func (s *Subject) reimagesLabels() bool {
	return s.Plan.Upgrades() && s.From != nil && s.To != nil && fit.ChangesOSLabels(s.Cluster, *s.From, *s.To)
}

func (s *Subject) reimagesWithoutSurge() bool {
	return s.Plan.Upgrades() && s.To != nil && s.To.UpgradeSurge() == 0
}

// strandedWithoutSurge tries the batches that would be hardest to do without. Their pods wait only until the nodes are back.
func strandedWithoutSurge(s *Subject) []ops.Finding {
	nodes := ops.Running(s.outgoing())
	if !s.reimagesWithoutSurge() || len(nodes) == 0 {
		return nil
	}
	fix := "Add nodes first, or set --max-surge."
	if s.To.Spot {
		fix = "Add nodes first, because a spot pool gets no surge nodes."
	}
	var unsure fit.Result
	for _, batch := range worstChoices(nodes, min(len(nodes), s.To.UpgradeBatch())) {
		c := s.without(batch)
		if !c.Fits() {
			return strandings(c.Result, fmt.Sprintf("Azure adds no surge node, so while it reimages %s,", txt.Enumerate(ops.NodeNames(batch), 2)), fix)
		}
		unsure.Unknown = append(unsure.Unknown, seq.Filter(c.Unknown, func(v fit.Verdict) bool { return !slices.Contains(unsure.Unknown, v) })...)
	}
	return undecided(unsure)
}

// strandedByReimage places the pods that no longer suit their pool. Azure evicts every pod, so they will need another.
func strandedByReimage(s *Subject) []ops.Finding {
	nodes := s.nodesWithDiskLimits()
	var moving []*ops.Pod
	var unsure fit.Result
	for i, before := range nodes {
		if before.Pool != s.From.Name {
			continue
		}
		nodes[i] = s.updated(before)
		fresh := withoutTaints(nodes[i].Taints, before.Taints)
		for _, p := range fit.Leaving([]*ops.Node{before}) {
			_, repelled := fit.Untolerated(p.PodShape, fresh)
			if key := fit.GuessedLabel(p.PodShape, nodes[i]); key != "" {
				unsure.Unknown = append(unsure.Unknown, fit.Verdict{Pod: p, Cause: fit.Unmodelled, Reason: fmt.Sprintf("the new value of the label %s is not known", key)})
			} else if repelled || fit.Selects(p.PodShape, before) && !fit.Selects(p.PodShape, nodes[i]) {
				moving = append(moving, p)
			}
		}
	}
	result := fit.Place(s.kubeWith(nodes), moving, nil, nil)
	s.noteUnplaced(result.Unplaced)
	var findings []ops.Finding
	for _, alike := range alikeVerdicts(result.Unplaced) {
		v := alike[0]
		// The selector is the news, even if the nearest miss is a taint of another pool.
		if at := slices.IndexFunc(nodes, func(n *ops.Node) bool { return n.Name == v.Pod.Node }); at >= 0 {
			v = whyExcluded(v.Pod, nodes[at])
		}
		findings = append(findings, aboutVerdicts(alike, OverridableBlocker(remedyFor(v, false),
			"%s would have no node once %s is reimaged: %s", podsOfVerdicts(alike), s.From.Name, v.Reason)))
	}
	result.Unplaced = nil
	return slices.Concat(findings, strandings(result, "after the reimage,", ""), undecided(unsure), s.unreadForFit(moving))
}
