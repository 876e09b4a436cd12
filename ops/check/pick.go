package check

import (
	"cmp"
	"slices"

	"akspool/ops"
	"akspool/ops/fit"
	"akspool/ops/seq"
)

// choice is a set of nodes to remove, and the result of placing their pods elsewhere.
type choice struct {
	Nodes []*ops.Node
	fit.Result
}

// without places the pods of the given nodes on all other nodes.
func (s *Subject) without(nodes []*ops.Node) choice {
	going := map[string]bool{}
	for _, n := range nodes {
		going[n.Name] = true
	}
	staying := seq.Filter(s.nodesWithDiskLimits(), func(n *ops.Node) bool { return !going[n.Name] })
	pods, pinned := s.leaving(nodes)
	result := fit.Place(s.kubeWith(staying), pods, nil, nil)
	result.Unplaced = append(result.Unplaced, pinned...)
	return choice{nodes, result}
}

const (
	// retries is how often PickNodes tries again, each time avoiding the nodes whose pods did not fit elsewhere.
	retries = 6
	// mostChoices limits the exhaustive search. There are 210 ways to pick 4 of 10 nodes.
	mostChoices = 256
)

// PickNodes picks count nodes of the pool, in addition to those already settled on, so that all their pods fit elsewhere. If
// there is no such choice, it returns the best that it found.
func (s *Subject) PickNodes(settled, pool []*ops.Node, count int) choice {
	costs := map[string]disruption{}
	for _, n := range pool {
		costs[n.Name] = s.costOf(n)
	}
	cheapestFirst := slices.SortedStableFunc(slices.Values(pool), func(a, b *ops.Node) int { return costs[a.Name].compare(costs[b.Name]) })
	best := s.without(slices.Concat(settled, cheapest(pool, costs, count)))
	try := func(nodes []*ops.Node) choice {
		c := s.without(slices.Concat(settled, nodes))
		if cmp.Or(len(c.Unplaced)-len(best.Unplaced), len(c.Tight)-len(best.Tight)) < 0 {
			best = c
		}
		return c
	}
	for i, last := 0, best; i < retries && !best.Fits() && count > 0 && count < len(pool); i++ {
		for _, v := range slices.Concat(last.Unplaced, last.Tight) {
			spared := costs[v.Pod.Node]
			spared.stranding = i + 1
			costs[v.Pod.Node] = spared
		}
		last = try(cheapest(pool, costs, count))
	}
	if !best.Fits() {
		for _, nodes := range everyChoice(cheapestFirst, count) {
			if try(nodes).Fits() {
				break
			}
		}
	}
	return best
}

// disruption holds the reasons not to remove a node, the most important first.
type disruption struct {
	stranding int // the last try at which one of its pods had nowhere to go
	service   int // 1 if it is Ready and not cordoned
	consents  int // 1 if one of its pods needs a consent that is not given
	zone      int // less for a zone with more nodes
	pods      int
	milliCPU  int64
	name      string // breaks ties, so that a repeated pick chooses the same nodes
}

func (c disruption) compare(o disruption) int {
	return cmp.Or(c.stranding-o.stranding, c.service-o.service, c.consents-o.consents, c.zone-o.zone, c.pods-o.pods,
		cmp.Compare(c.milliCPU, o.milliCPU), cmp.Compare(c.name, o.name))
}

func (s *Subject) costOf(n *ops.Node) disruption {
	pods := podsToEvictOn([]*ops.Node{n})
	c := disruption{pods: len(pods), milliCPU: n.Requested.MilliCPU, name: n.Name}
	if n.Ready && !n.Cordoned {
		c.service = 1
	}
	if slices.ContainsFunc(pods, s.needsConsent) {
		c.consents = 1
	}
	return c
}

func (s *Subject) needsConsent(p *ops.Pod) bool {
	lacks := func(check ops.Check) bool { return !s.given(check.For(p.Workload().String())) }
	return p.Bare() && lacks(ops.CheckBarePod) || len(p.LocalData) > 0 && lacks(ops.CheckLocalData) || p.DoNotEvict != "" && lacks(ops.CheckDoNotEvict) ||
		slices.ContainsFunc(s.budgetsOf(p), (*ops.Budget).Shut) && lacks(ops.CheckBudget) || s.isLastReadyPod(p) && lacks(ops.CheckHealthGate)
}

// cheapest picks one node at a time, because each pick changes the balance of the zones.
func cheapest(pool []*ops.Node, costs map[string]disruption, count int) []*ops.Node {
	zones := seq.Group(pool, func(n *ops.Node) string { return n.Zone })
	for _, nodes := range zones {
		slices.SortStableFunc(nodes, func(a, b *ops.Node) int { return costs[a.Name].compare(costs[b.Name]) })
	}
	next := func(zone []*ops.Node) disruption {
		c := costs[zone[0].Name]
		c.zone = -len(zone)
		return c
	}
	var picked []*ops.Node
	for range min(count, len(pool)) {
		slices.SortStableFunc(zones, func(a, b []*ops.Node) int { return next(a).compare(next(b)) })
		picked = append(picked, zones[0][0])
		if zones[0] = zones[0][1:]; len(zones[0]) == 0 {
			zones = zones[1:]
		}
	}
	return picked
}

// everyChoice lists the ways to pick count nodes, or none if they are too many to try.
func everyChoice(pool []*ops.Node, count int) [][]*ops.Node {
	const largestPool = 32 // beyond it, each try is slow too
	if len(pool) > largestPool {
		return nil
	}
	choices := [][]*ops.Node{nil}
	for i, n := range pool {
		var next [][]*ops.Node
		for _, c := range choices {
			if len(c) < count {
				next = append(next, append(slices.Clone(c), n))
			}
			if len(c)+len(pool)-i-1 >= count {
				next = append(next, c)
			}
		}
		if choices = next; len(choices) > mostChoices {
			return nil
		}
	}
	return choices
}
