package check

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"akspool/ops"
	"akspool/ops/fit"
	"akspool/ops/props"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

// smallPool is the size up to which worstChoices tries every node.
const smallPool = 12

func strandedPods(s *Subject) []ops.Finding {
	switch {
	case s.reimagesLabels():
		return append(strandedByReimage(s), strandedWithoutSurge(s)...)
	case s.relabels():
		return append(strandedByUpdate(s), strandedWithoutSurge(s)...)
	case s.Plan.Upgrades() && !s.shrinks():
		return strandedWithoutSurge(s)
	}
	pool := ops.Running(s.ScaledNodes())
	going := len(pool)
	if !s.Effects.StopsNodes {
		going = min(going, s.From.Count-s.To.Count)
	}
	best, unread := s.PickNodes(nil, pool, going), s.unreadForFit(s.podsToEvict())
	s.noteUnplaced(best.Unplaced)
	switch {
	case len(best.Unplaced) > 0 && !s.Effects.StopsNodes: // a stop is refused while there are pods
		return slices.Concat([]ops.Finding{s.noChoice(best, pool)}, undecided(best.Result), unread)
	case going == len(pool):
		return append(strandings(best.Result, "without the nodes of "+s.From.Name+",", ""), unread...)
	}
	var unsure fit.Result
	for _, picked := range worstChoices(pool, going) {
		c := s.without(picked)
		if !c.Fits() {
			s.noteUnplaced(c.Unplaced)
			return append(strandings(c.Result, fmt.Sprintf("Azure picks the %s to remove, and if it picks %s,", txt.Plural(going, "node"), txt.Enumerate(ops.NodeNames(picked), 2)),
				"Let akspool pick with --drain, name the nodes with `akspool remove-node`, or add nodes first.", s.removingIdle(pool, going)...), unread...)
		}
		unsure.Unknown = append(unsure.Unknown, seq.Filter(c.Unknown, func(v fit.Verdict) bool { return !slices.Contains(unsure.Unknown, v) })...)
	}
	return append(undecided(unsure), unread...)
}

// worstChoices are the busiest nodes and, in a small pool, each node in turn with the next busiest.
func worstChoices(pool []*ops.Node, count int) [][]*ops.Node {
	pool = slices.SortedStableFunc(slices.Values(pool), func(a, b *ops.Node) int { return cmp.Compare(b.Requested.MilliCPU, a.Requested.MilliCPU) })
	choices := [][]*ops.Node{pool[:count]}
	for first := 1; first < len(pool) && len(pool) <= smallPool; first++ {
		choices = append(choices, slices.Concat(pool, pool)[first:first+count])
	}
	return choices
}

// noChoice also names the workloads that a worse pick would strand, since the consent is for whatever Azure picks.
func (s *Subject) noChoice(best choice, pool []*ops.Node) ops.Finding {
	left, count := best.Unplaced, len(best.Nodes)
	occasion := "without the nodes of " + s.From.Name + ","
	if count < len(pool) {
		occasion = fmt.Sprintf("no choice of %s to remove lets all the pods fit: at best,", txt.Plural(count, "node"))
		for _, picked := range worstChoices(pool, count) {
			unplaced := s.without(picked).Unplaced
			s.noteUnplaced(unplaced)
			left = slices.Concat(left, unplaced)
		}
	}
	first := alikeVerdicts(best.Unplaced)[0]
	f := aboutVerdicts(left, OverridableBlocker("Keep more nodes. "+remedyFor(first[0], false), "%s %s would be left Pending: %s", occasion, podsOfVerdicts(first), first[0].Reason))
	if len(f.Objects) > 1 {
		f.Message += "; this may also affect pods of " + txt.Enumerate(f.Objects[1:], 6)
	}
	return f
}

// removingIdle offers to remove the nodes that have nothing to evict, the cordoned ones first.
func (s *Subject) removingIdle(pool []*ops.Node, count int) []ops.Offer {
	var cordoned, open []string
	for _, n := range pool {
		switch {
		case slices.ContainsFunc(n.Pods, (*ops.Pod).Moves):
		case n.Cordoned:
			cordoned = append(cordoned, n.Name)
		default:
			open = append(open, n.Name)
		}
	}
	idle := slices.Concat(cordoned, open)
	if len(idle) < count {
		return nil
	}
	offer := s.OfferOther(ops.RemoveNodes, "Remove the empty "+txt.Enumerate(idle[:count], 2)+" instead")
	offer.Change.Nodes = idle[:count]
	return []ops.Offer{offer}
}

func strandings(result fit.Result, occasion, fix string, offers ...ops.Offer) []ops.Finding {
	var findings []ops.Finding
	for _, alike := range alikeVerdicts(slices.Concat(result.Unplaced, result.Tight)) {
		f := warning(cmp.Or(fix, remedyFor(alike[0], false)), "%s %s may be left Pending: %s", occasion, podsOfVerdicts(alike), alike[0].Reason)
		f.Offers, offers = offers, nil
		findings = append(findings, aboutVerdicts(alike, f))
	}
	return append(findings, undecided(result)...)
}

func undecided(result fit.Result) []ops.Finding {
	var findings []ops.Finding
	for _, alike := range alikeVerdicts(result.Unknown) {
		findings = append(findings, aboutVerdicts(alike, unknown("Check for yourself that it can run on another node.", "%s may not fit elsewhere: %s", podsOfVerdicts(alike), alike[0].Reason)))
	}
	return findings
}

// evictingTaints are the NoExecute taints that an update adds.
func (s *Subject) evictingTaints() []corev1.Taint {
	if !s.relabels() {
		return nil
	}
	return seq.Filter(withoutTaints(fit.TaintsOf(*s.To), fit.TaintsOf(*s.From)), func(t corev1.Taint) bool { return t.Effect == corev1.TaintEffectNoExecute })
}

// strandedByUpdate places the pods that could no longer be scheduled on their current node.
func strandedByUpdate(s *Subject) []ops.Finding {
	nodes := s.nodesWithDiskLimits()
	evicted, unschedulable := s.update(nodes)
	var findings []ops.Finding
	for _, pods := range byWorkload(evicted) {
		taint, _ := fit.Untolerated(pods[0].PodShape, s.evictingTaints())
		findings = append(findings, about(pods, warning("Add a toleration first, or use NoSchedule and drain the nodes.",
			"the taint %s evicts %s at once, regardless of disruption budgets", taint.ToString(), podsOf(pods))))
	}
	occasion := "when next restarted,"
	if len(evicted) > 0 {
		occasion = "once evicted or restarted,"
	}
	moving := slices.Concat(fit.Leaving([]*ops.Node{{Pods: evicted}}), unschedulable)
	return slices.Concat(findings, strandings(fit.Place(s.kubeWith(nodes), moving, nil, nil), occasion, ""), s.unreadForFit(moving))
}

// update changes the pool's nodes among these in place. It returns the pods that a new taint evicts, and the others that could not
// be scheduled on their node again.
func (s *Subject) update(nodes []*ops.Node) (evicted, unschedulable []*ops.Pod) {
	fresh, evicting := withoutTaints(fit.TaintsOf(*s.To), fit.TaintsOf(*s.From)), s.evictingTaints()
	for i, before := range nodes {
		if before.Pool != s.From.Name {
			continue
		}
		nodes[i] = s.updated(before)
		for _, p := range before.Pods {
			_, evictedByTaint := fit.Untolerated(p.PodShape, evicting)
			_, repelled := fit.Untolerated(p.PodShape, fresh)
			switch {
			case p.Terminating || p.Mirror:
			case evictedByTaint:
				evicted = append(evicted, p)
			case p.Moves() && !p.Bare() && (repelled || fit.Selects(p.PodShape, before) && !fit.Selects(p.PodShape, nodes[i])):
				unschedulable = append(unschedulable, p)
			}
		}
	}
	return evicted, unschedulable
}

// updated is a node of the pool after an update in place.
func (s *Subject) updated(before *ops.Node) *ops.Node {
	if s.reimagesLabels() {
		before = fit.Reimaged(before, s.Cluster, *s.From, *s.To)
	}
	n := *before
	n.Labels = map[string]string{}
	maps.Copy(n.Labels, before.Labels)
	for key := range s.From.Spec.Pairs(props.Labels) {
		delete(n.Labels, key)
	}
	maps.Copy(n.Labels, s.To.Spec.Pairs(props.Labels))
	n.Labels[fit.ModeLabel] = strings.ToLower(s.To.Mode)
	n.Taints = append(withoutTaints(before.Taints, fit.TaintsOf(*s.From)), fit.TaintsOf(*s.To)...)
	return &n
}

func withoutTaints(taints, unwanted []corev1.Taint) []corev1.Taint {
	return slices.DeleteFunc(slices.Clone(taints), func(t corev1.Taint) bool {
		return slices.ContainsFunc(unwanted, func(u corev1.Taint) bool { return t.MatchTaint(&u) && t.Value == u.Value })
	})
}
