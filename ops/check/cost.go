package check

import (
	"fmt"
	"slices"

	"akspool/ops"
	"akspool/ops/cost"
	"akspool/ops/facts"
	"akspool/ops/props"
	"akspool/ops/seq"
)

// steepRise is above the step to the next generation of a series, or to its variant with a local disk.
const steepRise = 1.25

// Touched are those of the pools that the change is about: its own, and the other pool of a rotation.
func (s *Subject) Touched(pools []ops.Pool) []ops.Pool {
	in := s.Plan.Intent
	return seq.Filter(pools, func(p ops.Pool) bool {
		return p.Name == s.Change.Pool || in != nil && (p.Name == in.Pool || p.Name == in.Via)
	})
}

// Prices are those of the touched pools. They never count as a miss, because a missing price is no finding.
func (s *Subject) Prices() (prices ops.Reading[ops.Prices]) {
	pools := s.Touched(slices.Concat(s.States[0], s.States[len(s.States)-1]))
	if s.To != nil {
		pools = append(pools, *s.To)
	}
	if key := facts.PricesKey(pools...); s.Priced && key != "" {
		s.Facts.Track(func() { prices = facts.Prices.At(s.Facts, key) })
	}
	return prices
}

// Pricer uses the catalogue only if the change reads it anyway.
func (s *Subject) Pricer() cost.Pricer {
	return cost.For(s.Cluster, s.Prices().Value, facts.Sizes.Peek(s.Facts).Value)
}

// rise compares a pool's bill before and after its nodes are replaced by others.
type rise struct {
	from, to ops.Money
	of       string
	// asked is the factor by which the operator has asked for more nodes.
	asked float64
	terms ops.PriceTerms
}

// rise is zero unless a rotation changes the bill, and both figures are known. It names the disks only if they cost more.
func (s *Subject) rise() rise {
	if !s.startsRotation() || s.From == nil || s.To == nil {
		return rise{}
	}
	pricer := s.Pricer()
	before, after := pricer.Pool(*s.From), pricer.Pool(*s.To)
	r := rise{before.Total(), after.Total(), "its VMs and disks", 1, s.Prices().Value.PriceTerms}
	was, will := s.From.Count, s.To.Count
	switch {
	case was == 0:
		r.from, r.to, r.of, was, will = before.Max, after.Max, "its VMs at the autoscaler's maximum", s.From.MostNodes(), s.To.MostNodes()
	case !r.from.Known || !r.to.Known || r.to.Minus(r.from).Amount < after.Monthly.Minus(before.Monthly).Amount+0.01:
		r.from, r.to, r.of = before.Monthly, after.Monthly, "its VMs"
	}
	if !r.from.Known || !r.to.Known || r.from.Amount == 0 || r.from == r.to {
		return rise{}
	}
	if will > was && s.Change.Edits.HasAny(props.Count, props.MinCount, props.MaxCount) {
		r.asked = float64(will) / float64(was)
	}
	return r
}

func (r rise) String() string {
	return fmt.Sprintf("%s would cost %s a month instead of %s (%+.0f%%), at %s", r.of,
		cost.Whole(r.to, r.terms.Currency), cost.Whole(r.from, r.terms.Currency), (r.to.Amount/r.from.Amount-1)*100, cost.Basis(r.terms))
}

// changesPrice leaves out a rise that the growth check has reported.
func (s *Subject) changesPrice() bool {
	reported := slices.ContainsFunc(s.Plan.Findings, func(f ops.Finding) bool { return f.Check == growth && f.Severity == ops.Warning })
	return !reported && s.rise() != rise{}
}

func judgeCost(s *Subject) []ops.Finding {
	r := s.rise()
	if r.to.Amount < r.from.Amount*r.asked*steepRise {
		return nil
	}
	return []ops.Finding{warning("If that is not intended, choose cheaper nodes or fewer of them.", "%s becomes more expensive: %s", s.From.Name, r)}
}
