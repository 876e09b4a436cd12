package kubeapi

import (
	"errors"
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
