package kubeapi

import (
	"errors"
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// term is a required pod affinity, anti-affinity or spread constraint:
// https://kubernetes.io/docs/concepts/scheduling-eviction/assign-pod-node/ and, beside it, topology-spread-constraints.
type term struct {
	topologyKey string
	selector    labels.Selector
	namespaces  []string
	inSpaces    labels.Selector // of further namespaces; may be nil
	spread      corev1.TopologySpreadConstraint
}

func (s *shape) readTerms(spec *corev1.PodSpec) error {
	var errs []error
	parse := func(selector *metav1.LabelSelector, sameValue []string) labels.Selector {
		parsed, err := metav1.LabelSelectorAsSelector(selector)
		if err != nil {
			errs = append(errs, err)
			return nil
		}
		for _, name := range sameValue {
			if s.labels.Has(name) {
				same, _ := labels.SelectorFromSet(labels.Set{name: s.labels[name]}).Requirements()
				parsed = parsed.Add(same...)
			}
		}
		return parsed
	}
	read := func(given []corev1.PodAffinityTerm) (terms []term) {
		for _, g := range given {
			t := term{topologyKey: g.TopologyKey, selector: parse(g.LabelSelector, g.MatchLabelKeys), namespaces: g.Namespaces}
			if g.NamespaceSelector != nil {
				t.inSpaces = parse(g.NamespaceSelector, nil)
			} else if len(g.Namespaces) == 0 {
				t.namespaces = []string{s.namespace}
			}
			terms = append(terms, t)
		}
		return terms
	}
	if a := spec.Affinity; a != nil && a.PodAffinity != nil {
		s.attracted = read(a.PodAffinity.RequiredDuringSchedulingIgnoredDuringExecution)
	}
	if a := spec.Affinity; a != nil && a.PodAntiAffinity != nil {
		s.repelled = read(a.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution)
	}
	for _, g := range spec.TopologySpreadConstraints {
		if g.WhenUnsatisfiable != corev1.ScheduleAnyway {
			s.spread = append(s.spread, term{topologyKey: g.TopologyKey, selector: parse(g.LabelSelector, g.MatchLabelKeys), namespaces: []string{s.namespace}, spread: g})
		}
	}
	return errors.Join(errs...)
}

func (c *Cluster) covers(t term, namespace string) bool {
	if slices.Contains(t.namespaces, namespace) {
		return true
	}
	obj := c.get(namespaces, namespace)
	return t.inSpaces != nil && obj != nil && t.inSpaces.Matches(labels.Set(obj.GetLabels()))
}

func (c *Cluster) selects(t term, s *shape) bool {
	return c.covers(t, s.namespace) && t.selector.Matches(s.labels)
}

// tally counts a term's pods in each topology domain.
type tally struct {
	term
	counts map[string]int
	self   bool // the pod being placed counts too
	least  int
}

func (c *Cluster) count(t term, s *shape, counted func(*pod) bool) *tally {
	result := &tally{term: t, counts: map[string]int{}, self: c.selects(t, s)}
	spaces := t.namespaces
	if t.inSpaces != nil {
		spaces = nil
		for name := range c.tables[namespaces].objects {
			if c.covers(t, name) {
				spaces = append(spaces, name)
			}
		}
	}
	for _, namespace := range spaces {
		for p := range c.matching(namespace, t.selector) {
			if p.holding && counted(p) {
				result.add(p.node, 1)
			}
		}
	}
	return result
}

func (t *tally) add(n *node, pods int) {
	if domain, ok := n.obj.Labels[t.topologyKey]; ok {
		t.counts[domain] += pods
	}
}

func (t *tally) at(n *node) (count int, labelled bool) {
	domain, ok := n.obj.Labels[t.topologyKey]
	if !ok {
		return 0, false
	}
	return t.counts[domain], true
}

func (t *tally) findLeast() {
	t.least = 0
	if len(t.counts) == 0 || t.spread.MinDomains != nil && len(t.counts) < int(*t.spread.MinDomains) {
		return
	}
	t.least = math.MaxInt
	for _, count := range t.counts {
		t.least = min(t.least, count)
	}
}

// neighbours is where the pods are that matter to a shape.
type neighbours struct {
	shape                             *shape
	attracted, repelled, spread, shun []*tally
}

func (c *Cluster) neighboursOf(s *shape) *neighbours {
	near, all := &neighbours{shape: s}, func(*pod) bool { return true }
	for _, t := range s.attracted {
		near.attracted = append(near.attracted, c.count(t, s, all))
	}
	for _, t := range s.repelled {
		near.repelled = append(near.repelled, c.count(t, s, all))
	}
	for _, t := range s.spread {
		near.spread = append(near.spread, c.countSpread(t, s))
	}
	for other, placed := range c.repellers {
		for _, t := range other.repelled {
			if c.selects(t, s) {
				shun := &tally{term: t, counts: map[string]int{}}
				for p := range placed {
					shun.add(p.node, 1)
				}
				near.shun = append(near.shun, shun)
			}
		}
	}
	return near
}

// countSpread counts cordoned and tainted nodes as domains too, as the scheduler does by default.
func (c *Cluster) countSpread(t term, s *shape) *tally {
	ignoreAffinity := t.spread.NodeAffinityPolicy != nil && *t.spread.NodeAffinityPolicy == corev1.NodeInclusionPolicyIgnore
	honourTaints := t.spread.NodeTaintsPolicy != nil && *t.spread.NodeTaintsPolicy == corev1.NodeInclusionPolicyHonor
	included := func(n *node) bool {
		return n.obj != nil && (ignoreAffinity || s.class.selects(n.obj)) &&
			(!honourTaints || !s.class.repelledBy(n.obj, corev1.TaintEffectNoSchedule, corev1.TaintEffectNoExecute))
	}
	result := c.count(t, s, func(p *pod) bool { return p.active() && included(p.node) })
	for _, n := range c.nodes {
		if included(n) {
			result.add(n, 0)
		}
	}
	result.findLeast()
	return result
}

// placed counts one more pod of the shape, so that its siblings need no recount.
func (near *neighbours) placed(n *node) {
	for _, t := range slices.Concat(near.attracted, near.repelled, near.spread) {
		if t.self {
			t.add(n, 1)
		}
	}
	for _, t := range near.spread {
		t.findLeast()
	}
}

func (near *neighbours) refusal(n *node) string {
	for _, t := range near.spread {
		count, labelled := t.at(n)
		if t.self {
			count++
		}
		if !labelled {
			return "node(s) didn't match pod topology spread constraints (missing required label)"
		}
		if count-t.least > int(t.spread.MaxSkew) {
			return "node(s) didn't match pod topology spread constraints"
		}
	}
	for _, t := range near.attracted {
		// The first of a group of pods that attract each other may go anywhere.
		if count, labelled := t.at(n); !labelled || count == 0 && (!t.self || len(t.counts) > 0) {
			return "node(s) didn't match pod affinity rules"
		}
	}
	occupied := func(t *tally) bool { count, _ := t.at(n); return count > 0 }
	switch {
	case slices.ContainsFunc(near.repelled, occupied):
		return "node(s) didn't match pod anti-affinity rules"
	case slices.ContainsFunc(near.shun, occupied):
		return "node(s) didn't satisfy existing pods anti-affinity rules"
	}
	return ""
}
