package plan

import (
	"fmt"
	"slices"
	"sort"

	"akspool/ops"
	"akspool/ops/props"
	"akspool/ops/rotate"
	"akspool/ops/txt"
)

// resourceLimit is something finite that pools take a share of: vCPUs, addresses, ports.
type resourceLimit struct {
	name        string
	used, limit int
	usedBy      func(ops.Pool) int
}

func (a resourceLimit) total(pools []ops.Pool) int {
	sum := 0
	for _, p := range pools {
		sum += a.usedBy(p)
	}
	return sum
}

func (a resourceLimit) free() int { return max(0, a.limit-a.used) }

// peak is the state that takes the most.
func (a resourceLimit) peak(states [][]ops.Pool) []ops.Pool {
	return slices.MaxFunc(states, func(x, y []ops.Pool) int { return a.total(x) - a.total(y) })
}

// needed is what the peak takes beyond what is taken now.
func (a resourceLimit) needed(states [][]ops.Pool) int {
	return a.total(a.peak(states)) - a.total(states[0])
}

func (a resourceLimit) holds(states [][]ops.Pool) bool { return a.needed(states) <= a.free() }

// grows reports whether the change asks for machines, now or by way of an autoscaler.
func grows(s *subject) bool {
	now := ops.Cluster{Pools: s.states[0]}
	for _, p := range slices.Concat(s.states[1:]...) {
		if was, _ := now.Pool(p.Name); p.Count > was.Count || p.Autoscaler.Max > max(was.Autoscaler.Max, was.Count) {
			return true
		}
	}
	return false
}

// fits reports whether a course stays within all that is known, so that an offer does not lead to the next blocker.
func (s *subject) fits(states [][]ops.Pool) bool {
	var all []resourceLimit
	// The check that makes the offer does not depend on the other limits.
	s.facts.Track(func() { all = slices.Concat(s.quotas(), s.subnets(), s.podRange(), s.outboundPorts(), s.nodeLimits()) })
	return !slices.ContainsFunc(all, func(a resourceLimit) bool { return !a.holds(states) })
}

// largestCount is the largest count of the changed pool, up to most, that a test allows. It is -1 if none does.
func (s *subject) largestCount(most int, allows func([][]ops.Pool) bool) int {
	return sort.Search(most+1, func(count int) bool {
		return !allows([][]ops.Pool{s.states[0], withPool(s.states[len(s.states)-1], s.to.Grown(count-s.to.Count))})
	}) - 1
}

// shortfall completes the blocker of an allowance with the most that the operator can have instead.
func (s *subject) shortfall(a resourceLimit, f ops.Finding) ops.Finding {
	switch {
	case s.startsRotation():
		f.Message += fmt.Sprintf("; the peak is %d, the end %d", a.used+a.needed(s.states), a.used+a.total(s.states[len(s.states)-1])-a.total(s.states[0]))
		f.Offers = s.smallerRotations()
	case s.effects.ReimagesNodes:
		f.Fix = txt.Sentences(f.Fix, "A lower --max-surge on the pool needs less.")
	case s.change.Replace:
		f.Offers = []ops.Offer{s.replacing(false)}
	case s.effects.Retries:
		f.Offers = []ops.Offer{s.offerOther(ops.Settle, "Settle at the count that it reached")}
	case s.intent == nil:
		f.Message += fmt.Sprintf("; %s reachable", txt.Plural(max(0, s.largestCount(s.to.Count, a.holds)), "node"))
		f.Offers = s.smallerCount()
	}
	for _, offer := range f.Offers {
		f.Fix = txt.Sentences(f.Fix, "Or: "+offer.Label+".")
	}
	return f
}

func (s *subject) smallerCount() []ops.Offer {
	count := s.largestCount(s.to.Count, s.fits)
	if count < 1 || s.from != nil && count <= s.from.Count || len(s.to.Sizes()) > 1 {
		return nil
	}
	var edits props.Edits
	if s.effects.SetsCount {
		edits = append(edits, props.Set(props.Count, count))
	}
	if s.change.Route == "" && s.to.Autoscaler.Min > count {
		edits = append(edits, props.Set(props.MinCount, count))
	}
	return []ops.Offer{s.offerWith("Ask for "+txt.Plural(count, "node"), edits...)}
}

// smallerRotations offers the largest surge that fits.
func (s *subject) smallerRotations() []ops.Offer {
	if s.change.Drain.None {
		return nil
	}
	if s.largestSurge == nil {
		in := *s.intent
		s.largestSurge = new(sort.Search(in.To, func(i int) bool {
			in.Drain.Surge = i + 1
			return !s.fits(rotate.Preview(in, s.cluster, s.kube(), s.facts.Now).States)
		}))
	}
	if *s.largestSurge == 0 {
		return nil
	}
	offer := s.offerWith(fmt.Sprintf("Rotate a few nodes at a time, with --surge %d", *s.largestSurge))
	offer.Change.Drain.Surge = *s.largestSurge
	return []ops.Offer{offer}
}

// unreachableMaximum warns if the change gives an autoscaler a maximum that the allowance does not let it reach.
func (s *subject) unreachableMaximum(a resourceLimit, fix string) []ops.Finding {
	if s.to == nil || !s.to.Autoscaler.On || s.from != nil && s.intent == nil && s.to.Autoscaler.Max <= s.from.Autoscaler.Max {
		return nil
	}
	most := s.to.Autoscaler.Max
	if count := s.largestCount(most, a.holds); count < most {
		return []ops.Finding{warning(fix, "%s lets %s grow to %s, short of its maximum of %d", a.name, s.to.Name, txt.Plural(max(count, 0), "node"), most)}
	}
	return nil
}

// dependOnCount keeps a check from passing if the count that it starts from should have come from an unread list of machines.
func (s *subject) dependOnCount() {
	if s.countsMachines {
		s.machines()
	}
}

// withPool is the pools with one of them replaced or added.
func withPool(pools []ops.Pool, pool ops.Pool) []ops.Pool {
	return append(slices.DeleteFunc(slices.Clone(pools), func(p ops.Pool) bool { return p.Name == pool.Name }), pool)
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }
