package fit

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"akspool/ops"
	"akspool/ops/seq"
)

// rules are a pod's required relations to other pods.
// https://kubernetes.io/docs/concepts/scheduling-eviction/assign-pod-node/#inter-pod-affinity-and-anti-affinity
// https://kubernetes.io/docs/concepts/scheduling-eviction/topology-spread-constraints/
type rules struct {
	affinity, antiAffinity []*tally
	spread                 []spreadRule
}

type spreadRule struct {
	*tally
	maxSkew    int32
	minDomains int
}

func (t *topology) rulesOf(p *ops.Pod, f *filter) rules {
	var r rules
	// A neighbour counts only if it matches all the affinity terms at once.
	neighbours := seq.Map(affinityTerms(p), func(term corev1.PodAffinityTerm) podSet { return setOf(p, term) })
	for _, term := range affinityTerms(p) {
		r.affinity = append(r.affinity, t.tallyOf(t.domainsOf(domainsKey{label: term.TopologyKey}), counted, neighbours...))
	}
	for _, term := range antiAffinityTerms(p) {
		r.antiAffinity = append(r.antiAffinity, t.tallyOf(t.domainsOf(domainsKey{label: term.TopologyKey}), counted, setOf(p, term)))
	}
	t.ownTallies(p)
	hard := seq.Filter(p.Spread, isHard)
	keys := seq.Map(hard, func(c corev1.TopologySpreadConstraint) string { return c.TopologyKey })
	for _, c := range hard {
		scope := domainsKey{label: c.TopologyKey}
		if c.NodeAffinityPolicy == nil || *c.NodeAffinityPolicy == corev1.NodeInclusionPolicyHonor {
			scope.selects = f
		}
		if c.NodeTaintsPolicy != nil && *c.NodeTaintsPolicy == corev1.NodeInclusionPolicyHonor {
			scope.tolerates = f
		}
		set := setOf(p, corev1.PodAffinityTerm{LabelSelector: c.LabelSelector, MatchLabelKeys: c.MatchLabelKeys})
		if set.selector.Empty() {
			set.selector = selector(nil) // the scheduler counts no pod for an empty selector
		}
		r.spread = append(r.spread, spreadRule{t.tallyOf(t.domainsOf(scope, keys...), counted, set), c.MaxSkew, int(ptr.Deref(c.MinDomains, 0))})
	}
	return r
}

func isHard(c corev1.TopologySpreadConstraint) bool {
	return c.WhenUnsatisfiable != corev1.ScheduleAnyway
}

// brokenRule is the first relation that the pod would break on node i.
func (mv *movingPod) brokenRule(i int) (Cause, *tally) {
	for _, t := range mv.affinity {
		if t.of[i] < 0 || t.at(i) == 0 && !mv.firstOfItsKind() {
			return Affinity, t
		}
	}
	for _, t := range mv.antiAffinity {
		if t.at(i) > 0 {
			return AntiAffinity, t
		}
	}
	for _, t := range mv.excludedBy {
		if t.at(i) > 0 {
			return AntiAffinity, t
		}
	}
	for _, s := range mv.spread {
		if s.of[i] < 0 || mv.skew(s, i) > s.maxSkew {
			return Spread, s.tally
		}
	}
	return none, nil
}

// firstOfItsKind lets a group of pods that attract each other start somewhere.
func (mv *movingPod) firstOfItsKind() bool {
	return !slices.ContainsFunc(mv.affinity, func(t *tally) bool { return t.total > 0 || !slices.Contains(mv.countedIn, t) })
}

func (mv *movingPod) skew(s spreadRule, i int) int32 {
	pods := s.at(i)
	if slices.Contains(mv.countedIn, s.tally) {
		pods++
	}
	if s.count < s.minDomains {
		return pods
	}
	return pods - s.least
}

// variantOf tells apart pods of one shape whose rules take values from their own labels.
func variantOf(p *ops.Pod) string {
	variant := ""
	add := func(keys []string) {
		for _, key := range keys {
			variant += p.Labels[key] + ","
		}
	}
	for _, terms := range [...][]corev1.PodAffinityTerm{affinityTerms(p), antiAffinityTerms(p)} {
		for _, term := range terms {
			add(term.MatchLabelKeys)
			add(term.MismatchLabelKeys)
		}
	}
	for _, c := range p.Spread {
		add(c.MatchLabelKeys)
	}
	return variant
}

func affinityTerms(p *ops.Pod) []corev1.PodAffinityTerm {
	if p.Affinity == nil || p.Affinity.PodAffinity == nil {
		return nil
	}
	return p.Affinity.PodAffinity.RequiredDuringSchedulingIgnoredDuringExecution
}

func antiAffinityTerms(p *ops.Pod) []corev1.PodAffinityTerm {
	if p.Affinity == nil || p.Affinity.PodAntiAffinity == nil {
		return nil
	}
	return p.Affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution
}
