package check

import (
	"fmt"
	"slices"
	"sort"
	"strconv"

	"akspool/ops"
	"akspool/ops/props"
	"akspool/ops/rotate"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

// resourceLimit is something finite that pools take a share of: vCPUs, addresses, ports.
type resourceLimit struct {
	name        string
	used, limit int
	usedBy      func(ops.Pool) int
	// basis says how the pools are counted, if that is not by the nodes that they have. used is then not what is in use.
	basis string
}

func (a resourceLimit) total(pools []ops.Pool) int {
	return seq.Sum(pools, a.usedBy)
}

func (a resourceLimit) free() int { return max(0, a.limit-a.used) }

// peak returns the state that uses the most.
func (a resourceLimit) peak(states [][]ops.Pool) []ops.Pool {
	return slices.MaxFunc(states, func(x, y []ops.Pool) int { return a.total(x) - a.total(y) })
}

// needed returns how much more the peak uses than the current state.
func (a resourceLimit) needed(states [][]ops.Pool) int {
	return a.total(a.peak(states)) - a.total(states[0])
}

// peakAndEnd are the use at its highest, and after the last state.
func (a resourceLimit) peakAndEnd(states [][]ops.Pool) (peak, end int) {
	return a.used + a.needed(states), a.used + a.total(states[len(states)-1]) - a.total(states[0])
}

func (a resourceLimit) allows(states [][]ops.Pool) bool { return a.needed(states) <= a.free() }

// grows reports whether the change asks for machines, now or through an autoscaler.
func grows(s *Subject) bool {
	if s.CountsMachines && !s.Machines().Known() {
		return true // the current count is not known
	}
	now := ops.Cluster{Pools: s.States[0]}
	for _, p := range slices.Concat(s.States[1:]...) {
		if was, _ := now.Pool(p.Name); p.Count > was.Count || p.MostNodes() > was.MostNodes() {
			return true
		}
	}
	return false
}

// statesWithoutSurge are the states without the extra nodes of an upgrade.
func (s *Subject) statesWithoutSurge() [][]ops.Pool {
	if s.Plan.Upgrades() {
		return [][]ops.Pool{s.States[0], s.States[len(s.States)-1]}
	}
	return s.States
}

// fits reports whether the states stay within every known limit, so that an offer does not lead to another blocker.
func (s *Subject) fits(states [][]ops.Pool) bool {
	var all []resourceLimit
	// The check that makes the offer does not depend on the other limits.
	s.Facts.Track(func() { all = s.limits() })
	return !slices.ContainsFunc(all, func(a resourceLimit) bool { return !a.allows(states) })
}

// largestCount returns the largest count of the changed pool, up to most, that allows accepts, or -1 if there is none.
func (s *Subject) largestCount(most int, allows func([][]ops.Pool) bool) int {
	return sort.Search(most+1, func(count int) bool {
		return !allows([][]ops.Pool{s.States[0], ops.WithPool(s.States[len(s.States)-1], s.To.Grown(count-s.To.Count))})
	}) - 1
}

// shortfall adds the largest alternative that fits to the blocker for an exceeded limit.
func (s *Subject) shortfall(a resourceLimit, f ops.Finding) ops.Finding {
	switch {
	case s.startsRotation():
		what := "usage"
		if a.basis != "" {
			what = "the need"
		}
		peak, end := a.peakAndEnd(s.States)
		f.Message += fmt.Sprintf("; %s peaks at %d and ends at %d", what, peak, end)
		f.Offers = s.smallerRotations()
	case s.Plan.Upgrades():
		if f.Offers = s.smallerSurge(); len(f.Offers) == 0 {
			f.Fix = txt.Sentences(f.Fix, "Or lower the pool's --max-surge.")
		}
	case s.Change.Replace:
		f.Offers = []ops.Offer{s.Replacing(false)}
	case s.Effects.Retries:
		f.Offers = []ops.Offer{s.OfferOther(ops.Settle, "Settle at the node count that it reached")}
	case s.Intent == nil:
		f.Message += fmt.Sprintf("; the pool can reach %s", txt.Plural(max(0, s.largestCount(s.To.Count, a.allows)), "node"))
		f.Offers = s.smallerCount()
	}
	for _, offer := range f.Offers {
		f.Fix = txt.Sentences(f.Fix, "Or: "+offer.Label+".")
	}
	return f
}

func (s *Subject) smallerCount() []ops.Offer {
	count := s.largestCount(s.To.Count, s.fits)
	if count < 1 || s.From != nil && count <= s.From.Count || len(s.To.Sizes()) > 1 || s.Change.Edits.HasAny(props.VMScale, props.VMAutoscale) {
		return nil
	}
	var edits props.Edits
	if s.Effects.SetsCount {
		edits = append(edits, props.Set(props.Count, count))
	}
	if s.Change.Route == "" && s.To.Autoscaler.Min > count {
		edits = append(edits, props.Set(props.MinCount, count))
	}
	return []ops.Offer{s.OfferWith("Ask for "+txt.Plural(count, "node"), edits...)}
}

// smallerSurge offers the largest surge with which an upgrade fits, or else to upgrade without extra nodes.
func (s *Subject) smallerSurge() []ops.Offer {
	if s.Plan.Reimage != ops.ReimageAll || s.Change.Kind == ops.RollbackUpgrade {
		return nil // the change takes no settings
	}
	first, last := s.States[0], s.States[len(s.States)-1]
	surge := sort.Search(s.To.UpgradeSurge(), func(i int) bool {
		pool := s.To.With(props.Set(props.MaxSurge, strconv.Itoa(i+1)))
		return !s.fits([][]ops.Pool{first, ops.WithPool(last, pool.Grown(i+1)), ops.WithPool(last, pool)})
	})
	switch {
	case surge > 0:
		return []ops.Offer{s.OfferWith(fmt.Sprintf("Use a max surge of %d", surge), props.Set(props.MaxSurge, strconv.Itoa(surge)))}
	case s.To.System() || s.To.Spot:
		return nil
	}
	return []ops.Offer{s.OfferWith("Add no node, and take one out of service at a time", props.Set(props.MaxSurge, "0"), props.Set(props.MaxUnavailable, "1"))}
}

// smallerRotations offers the largest surge that fits.
func (s *Subject) smallerRotations() []ops.Offer {
	if s.Change.Drain.None {
		return nil
	}
	if s.largestSurge == nil {
		in := *s.Intent
		var kube *ops.Kube
		s.Facts.Track(func() { kube = s.Kube() }) // the shortfall holds whether or not Kubernetes can be read
		s.largestSurge = new(sort.Search(in.To, func(i int) bool {
			in.Drain.Surge = i + 1
			return !s.fits(rotate.Preview(in, s.Cluster, kube, s.Facts.Now).States)
		}))
	}
	if *s.largestSurge == 0 {
		return nil
	}
	offer := s.OfferWith(fmt.Sprintf("Rotate a few nodes at a time, with --surge %d", *s.largestSurge))
	offer.Change.Drain.Surge = *s.largestSurge
	return []ops.Offer{offer}
}

// unreachableMaximum warns if the change gives an autoscaler a maximum that the limit does not let it reach.
func (s *Subject) unreachableMaximum(a resourceLimit, fix string) []ops.Finding {
	if s.To == nil || !s.To.Range().On || s.From != nil && s.Intent == nil && s.To.Range().Max <= s.From.Range().Max {
		return nil
	}
	most := s.To.Range().Max
	if count := s.largestCount(most, a.allows); count < most {
		return []ops.Finding{warning(fix, "%s lets %s grow to %s, below its maximum of %d", a.name, s.To.Name, txt.Plural(max(count, 0), "node"), most)}
	}
	return nil
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }
