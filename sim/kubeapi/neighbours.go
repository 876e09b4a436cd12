package kubeapi

import (
	"maps"
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

// tally counts a term's pods in each topology domain.
type tally struct {
	term
	counted func(*pod) bool
	domain  map[*pod]string
	counts  map[string]int
	self    bool // the pod being placed counts too
	least   int
}

func newTally(t term, counted func(*pod) bool) *tally {
	return &tally{term: t, counted: counted, domain: map[*pod]string{}, counts: map[string]int{}}
}

func (t *tally) recount(p *pod) {
	if was, ok := t.domain[p]; ok {
		adjust(t.counts, was, -1)
		delete(t.domain, p)
	}
	if !p.holding || !t.counted(p) {
		return
	}
	if domain, ok := p.node.obj.Labels[t.topologyKey]; ok {
		t.domain[p] = domain
		t.counts[domain]++
	}
}

func (t *tally) at(n *node) (count int, labelled bool) {
	domain, ok := n.obj.Labels[t.topologyKey]
	if !ok {
		return 0, false
	}
	return t.counts[domain], true
}

// findLeast takes the domains that count even when they are empty.
func (t *tally) findLeast(domains set[string]) {
	t.least = 0
	for domain := range domains {
		if t.counts[domain] == 0 {
			return
		}
	}
	if len(t.counts) >= int(max(1, ptr.Deref(t.spread.MinDomains, 1))) {
		t.least = math.MaxInt
		for _, count := range t.counts {
			t.least = min(t.least, count)
		}
	}
}

// neighbours is where the pods are that matter to a shape.
type neighbours struct {
	shape                                   *shape
	attracted, repelled, spread, excludedBy []*tally
	podsRead, nodesRead                     int // of the journals
}

func (near *neighbours) tallies() []*tally {
	return slices.Concat(near.attracted, near.repelled, near.spread, near.excludedBy)
}

// neighboursOf counts anew, unless it is less work to go through what has changed since the last time.
func (c *Cluster) neighboursOf(s *shape) *neighbours {
	if s.near == nil || !c.catchUp(s.near) {
		s.near = c.countNeighbours(s)
	}
	s.near.podsRead, s.near.nodesRead = c.moved.end(), c.edited.end()
	for _, t := range s.near.spread {
		t.findLeast(c.spreadDomains(t.term, s))
	}
	return s.near
}

func (c *Cluster) catchUp(near *neighbours) bool {
	worth := 16 + len(c.repellers)
	for _, t := range near.tallies() {
		worth += len(t.domain)
	}
	moved, podsKnown := c.moved.since(near.podsRead)
	edited, nodesKnown := c.edited.since(near.nodesRead)
	if !podsKnown || !nodesKnown || len(moved)+len(edited) > worth {
		return false
	}
	moved = slices.Clip(moved)
	for _, n := range edited {
		moved = slices.AppendSeq(moved, maps.Keys(n.pods))
	}
	for _, p := range moved {
		c.noteAntiAffinity(near, p.shape)
	}
	for _, t := range near.tallies() {
		for _, p := range moved {
			t.recount(p)
		}
	}
	return true
}

func (c *Cluster) countNeighbours(s *shape) *neighbours {
	near, all := &neighbours{shape: s}, func(*pod) bool { return true }
	for _, t := range s.attracted {
		near.attracted = append(near.attracted, c.count(t, s, all))
	}
	for _, t := range s.repelled {
		near.repelled = append(near.repelled, c.count(t, s, all))
	}
	for _, t := range s.spread {
		near.spread = append(near.spread, c.count(t, s, func(p *pod) bool { return p.active() && t.spreadsOver(p.node, s) }))
	}
	for other, placed := range c.repellers {
		if !c.noteAntiAffinity(near, other) {
			continue
		}
		for _, t := range near.excludedBy {
			for p := range placed {
				t.recount(p)
			}
		}
	}
	return near
}

func (c *Cluster) count(t term, s *shape, counted func(*pod) bool) *tally {
	result := newTally(t, func(p *pod) bool { return c.selects(t, p.shape) && counted(p) })
	result.self = c.selects(t, s)
	spaces := t.namespaces
	if t.inSpaces != nil {
		spaces = slices.Collect(maps.Keys(c.tables[namespaces].objects))
	}
	for _, namespace := range spaces {
		for p := range c.matching(namespace, t.selector) {
			result.recount(p)
		}
	}
	return result
}

// noteAntiAffinity reports whether another shape's anti-affinity keeps this one away, and makes a tally for each topology in which it does.
func (c *Cluster) noteAntiAffinity(near *neighbours, other *shape) (repels bool) {
	for _, t := range other.repelled {
		if !c.selects(t, near.shape) {
			continue
		}
		repels = true
		if key := t.topologyKey; !slices.ContainsFunc(near.excludedBy, func(known *tally) bool { return known.topologyKey == key }) {
			near.excludedBy = append(near.excludedBy, newTally(t, func(p *pod) bool {
				return slices.ContainsFunc(p.shape.repelled, func(t term) bool { return t.topologyKey == key && c.selects(t, near.shape) })
			}))
		}
	}
	return repels
}

func (t term) ignoresAffinity() bool {
	return ptr.Deref(t.spread.NodeAffinityPolicy, "") == corev1.NodeInclusionPolicyIgnore
}

func (t term) honoursTaints() bool {
	return ptr.Deref(t.spread.NodeTaintsPolicy, "") == corev1.NodeInclusionPolicyHonor
}

// spreadsOver counts cordoned and tainted nodes too, as the scheduler does by default.
func (t term) spreadsOver(n *node, s *shape) bool {
	return n.obj != nil && (t.ignoresAffinity() || s.class.selects(n.obj)) &&
		(!t.honoursTaints() || !s.class.repelledBy(n.obj, corev1.TaintEffectNoSchedule, corev1.TaintEffectNoExecute))
}

func (c *Cluster) spreadDomains(t term, s *shape) set[string] {
	if !t.ignoresAffinity() && !t.honoursTaints() {
		return c.refreshed(s.class).domainsOf(t.topologyKey)
	}
	domains := set[string]{}
	for _, n := range c.nodes {
		if !t.spreadsOver(n, s) {
			continue
		}
		if domain, ok := n.obj.Labels[t.topologyKey]; ok {
			domains[domain] = struct{}{}
		}
	}
	return domains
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
	case slices.ContainsFunc(near.excludedBy, occupied):
		return "node(s) didn't satisfy existing pods anti-affinity rules"
	}
	return ""
}
