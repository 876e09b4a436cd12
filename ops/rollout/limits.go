package rollout

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"sort"

	"akspool/ops"
	"akspool/ops/check"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

// share is one member's claim.
type share struct {
	ops.LimitClaim
	member *Member
}

// shared is all claims on one quota or subnet, in the order of the members.
type shared []share

// judgeLimits adds a finding for each quota and subnet that is too small for the pools together.
func (p *Plan) judgeLimits(accept ops.Consents) {
	var shares []share
	for i, m := range p.Members {
		shares = append(shares, seq.Map(m.Shown.Claims, func(c ops.LimitClaim) share { return share{c, &p.Members[i]} })...)
	}
	limits := seq.Map(seq.Group(shares, func(s share) string { return s.Key }), func(s []share) shared { return s })
	// A pool that exceeds a limit by itself has its own finding.
	short := seq.Filter(limits, func(s shared) bool { return len(s.takers()) > 1 && !s.allows(p.Strategy.MaxParallel) })
	fitting := sort.Search(min(p.Strategy.MaxParallel, len(p.Members)), func(i int) bool {
		return slices.ContainsFunc(short, func(s shared) bool { return !s.allows(i + 1) })
	})
	for _, s := range short {
		f := check.Answer(s.finding(p, fitting), accept)
		p.Findings = append(p.Findings, f)
		for _, taker := range s.takers() {
			if pool := taker.member.Target().Pool; slices.Contains(f.Objects, pool) {
				keepConsents(&taker.member.Shown, f, pool)
			}
		}
	}
}

func (s shared) takers() []share { return seq.Filter(s, func(one share) bool { return one.Peak > 0 }) }

// tightest is the reading with the least room, since the members may have read the limit at different times.
func (s shared) tightest() share {
	return slices.MinFunc(s, func(a, b share) int { return cmp.Compare(a.free(), b.free()) })
}

func (s share) free() int {
	if !s.Known {
		return math.MaxInt // the member's own plan says that the check is unknown
	}
	return max(0, s.Limit-s.Used)
}

func (s shared) allows(parallel int) bool {
	needed, _ := s.needed(parallel)
	return needed <= s.tightest().free()
}

// needed is the most that the rollout can use beyond what is in use now, and the wave in which it does. The clusters of a
// wave may start in any order, so what one of them frees counts only from the next wave on.
func (s shared) needed(parallel int) (most, inWave int) {
	settled := 0
	for _, wave := range seq.Group(s, func(one share) int { return one.member.Wave }) {
		use := settled
		var extras []int
		for _, turns := range seq.Group(wave, func(one share) string { return one.member.Target().Cluster.Key() }) {
			peak, end := 0, 0
			for _, turn := range turns {
				peak, end = max(peak, end+turn.Peak), end+turn.End
			}
			kept := max(end, 0)
			settled, use, extras = settled+end, use+kept, append(extras, peak-kept)
		}
		slices.Sort(extras)
		if use += seq.Sum(extras[max(0, len(extras)-parallel):], func(extra int) int { return extra }); use > most {
			most, inWave = use, wave[0].member.Wave
		}
	}
	return most, inWave
}

// finding suggests fitting as the number of clusters at a time, unless it is zero.
func (s shared) finding(p *Plan, fitting int) ops.Finding {
	limit, targets := s.tightest(), p.Targets()
	needed, wave := s.needed(p.Strategy.MaxParallel)
	takers := seq.Map(seq.Filter(s.takers(), func(one share) bool { return one.member.Wave <= wave }), func(one share) Target { return one.member.Target() })
	fix := fmt.Sprintf("Raise the limit to %d, or leave pools out with --exclude.", limit.Used+needed)
	if fitting > 0 {
		fix = fmt.Sprintf("Use --max-parallel %d, at which they fit. Or raise the limit to %d.", fitting, limit.Used+needed)
	}
	when := ""
	if p.Waves() > 1 {
		when = fmt.Sprintf(" by wave %d", wave)
	}
	f := check.OverridableBlocker(fix, "%s is too small for %s together: %d %s needed%s with up to %s at a time, %d free (%d of %d in use)",
		limit.Name, txt.Enumerate(seq.Map(takers, targets.Name), 6), needed, limit.Unit, when, txt.Plural(p.Strategy.MaxParallel, "cluster"), limit.free(), limit.Used, limit.Limit)
	f.Check, f.Objects = limit.Check, seq.Distinct(seq.Map(takers, func(t Target) string { return t.Pool }))
	return f
}
