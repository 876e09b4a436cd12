package fit

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"

	"akspool/ops"
)

// topology holds the tallies behind every rule that relates pods to each other.
type topology struct {
	nodes      []node
	namespaces map[string]map[string]string
	domains    map[domainsKey]*domains
	tallies    map[tallyKey]*tally
	own        map[classKey][]*tally
	// A matcher is indexed by a label that its pods must have, so that a pod is tested against few matchers.
	matchers map[matcherKey][]matcher
}

type domainsKey struct {
	label, alsoLabelled string
	selects, tolerates  *filter
}

// bearing is what a tally means for the pods that its selector matches.
type bearing int

const (
	counted  bearing = iota // it counts them
	repels                  // it counts the pods that have anti-affinity to them
	attracts                // it counts the pods that have affinity to them
)

type tallyKey struct {
	pods    string
	domains *domains
	bearing bearing
}

// matcherKey is empty in the parts that a matcher leaves open.
type matcherKey struct{ namespace, label, value string }

// matcher links a tally to the pods that are in all its sets.
type matcher struct {
	sets    []podSet
	tally   *tally
	bearing bearing
}

// podSet is the pods that a rule is about.
type podSet struct {
	selector          labels.Selector
	namespaces        []string
	namespaceSelector labels.Selector // nil if there is none
}

func newTopology(nodes []node, namespaces map[string]map[string]string) topology {
	return topology{
		nodes: nodes, namespaces: namespaces, domains: map[domainsKey]*domains{}, tallies: map[tallyKey]*tally{},
		own: map[classKey][]*tally{}, matchers: map[matcherKey][]matcher{},
	}
}

func (t *topology) domainsOf(key domainsKey, alsoLabelled ...string) *domains {
	key.alsoLabelled = fmt.Sprint(alsoLabelled)
	if t.domains[key] == nil {
		t.domains[key] = newDomains(t.nodes, key.label, func(i int) bool {
			lacks := func(label string) bool { return !labels.Set(t.nodes[i].Labels).Has(label) }
			return (key.selects == nil || key.selects.selects[i]) && (key.tolerates == nil || key.tolerates.tolerates[i]) &&
				!slices.ContainsFunc(alsoLabelled, lacks)
		})
	}
	return t.domains[key]
}

func (t *topology) tallyOf(d *domains, b bearing, sets ...podSet) *tally {
	key := tallyKey{domains: d, bearing: b}
	for _, set := range sets {
		if _, selectable := set.selector.Requirements(); !selectable {
			return newTally(d, "nothing")
		}
		key.pods += fmt.Sprint(set.selector, set.namespaces, set.namespaceSelector)
	}
	if t.tallies[key] == nil {
		t.tallies[key] = newTally(d, sets[0].selector.String())
		filed := sets[0].matcherKey()
		t.matchers[filed] = append(t.matchers[filed], matcher{sets, t.tallies[key], b})
	}
	return t.tallies[key]
}

func (s podSet) matcherKey() matcherKey {
	var key matcherKey
	if len(s.namespaces) == 1 && s.namespaceSelector == nil {
		key.namespace = s.namespaces[0]
	}
	requirements, _ := s.selector.Requirements()
	for _, r := range requirements {
		if values := r.ValuesUnsorted(); len(values) == 1 && (r.Operator() == selection.Equals || r.Operator() == selection.In) {
			key.label, key.value = r.Key(), values[0]
		}
	}
	return key
}

func (t *topology) holds(sets []podSet, p *ops.Pod) bool {
	for _, s := range sets {
		inNamespace := slices.Contains(s.namespaces, p.Namespace) ||
			s.namespaceSelector != nil && s.namespaceSelector.Matches(labels.Set(t.namespaces[p.Namespace]))
		if !inNamespace || !s.selector.Matches(labels.Set(p.Labels)) {
			return false
		}
	}
	return true
}

// ownTallies are the tallies in which a pod is counted because it has affinity or anti-affinity.
func (t *topology) ownTallies(p *ops.Pod) []*tally {
	if len(affinityTerms(p))+len(antiAffinityTerms(p)) == 0 {
		return nil
	}
	key := classKey{p.PodShape, p.Namespace, variantOf(p)}
	if t.own[key] == nil {
		for b, terms := range [...][]corev1.PodAffinityTerm{repels: antiAffinityTerms(p), attracts: affinityTerms(p)} {
			for _, term := range terms {
				t.own[key] = append(t.own[key], t.tallyOf(t.domainsOf(domainsKey{label: term.TopologyKey}), bearing(b), setOf(p, term)))
			}
		}
	}
	return slices.Clip(t.own[key])
}

func (t *topology) membershipOf(p *ops.Pod) membership {
	m := membership{countedIn: t.ownTallies(p)}
	if len(t.matchers) == 0 {
		return m
	}
	try := func(label, value string) {
		for _, namespace := range [...]string{p.Namespace, ""} {
			for _, w := range t.matchers[matcherKey{namespace, label, value}] {
				switch {
				case !t.holds(w.sets, p):
				case w.bearing == repels:
					m.excludedBy = append(m.excludedBy, w.tally)
				case w.bearing == attracts:
					m.drawnBy = append(m.drawnBy, w.tally)
				default:
					m.countedIn = append(m.countedIn, w.tally)
				}
			}
		}
	}
	try("", "")
	for label, value := range p.Labels {
		try(label, value)
	}
	return m
}

func setOf(p *ops.Pod, term corev1.PodAffinityTerm) podSet {
	set := podSet{selector: selector(term.LabelSelector), namespaces: term.Namespaces}
	set.selector = narrowed(set.selector, p, term.MatchLabelKeys, selection.In)
	set.selector = narrowed(set.selector, p, term.MismatchLabelKeys, selection.NotIn)
	if term.NamespaceSelector != nil {
		set.namespaceSelector = selector(term.NamespaceSelector)
	} else if len(term.Namespaces) == 0 {
		set.namespaces = []string{p.Namespace}
	}
	return set
}

func selector(s *metav1.LabelSelector) labels.Selector {
	parsed, err := metav1.LabelSelectorAsSelector(s)
	if err != nil {
		return labels.Nothing() // the API server admits no such pod
	}
	return parsed
}

// narrowed adds the pod's own values of some labels to a selector. Newer API servers have done so already.
func narrowed(s labels.Selector, p *ops.Pod, keys []string, op selection.Operator) labels.Selector {
	for _, key := range keys {
		if value, has := p.Labels[key]; has {
			if r, err := labels.NewRequirement(key, op, []string{value}); err == nil {
				s = s.Add(*r)
			}
		}
	}
	return s
}
