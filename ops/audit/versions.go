package audit

import (
	"cmp"
	"fmt"
	"slices"

	"akspool/ops"
	"akspool/ops/check"
	"akspool/ops/facts"
	"akspool/ops/lifecycle"
	"akspool/ops/props"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

// supportWarningDays is short because a version is supported for only a year, so a well-kept cluster is never far from an end.
const supportWarningDays = 60

// standing is how a minor version stands under one support plan.
type standing struct {
	ended  bool
	listed bool   // Azure says that it is supported
	ends   string // by the calendar, unless Azure has ended it sooner
}

// standingOf takes Azure's word for whether a version is supported now, and the calendar's if Azure says nothing. releases is
// empty if they could not be read.
func (s *subject) standingOf(minor string, longTerm bool, releases []ops.Release) standing {
	st := standing{ended: lifecycle.Ended(minor, longTerm, s.Now), ends: lifecycle.SupportEnds(minor, longTerm)}
	if len(releases) == 0 || ops.OlderThan(releases[len(releases)-1].Minor, minor) {
		return st
	}
	st.listed = slices.ContainsFunc(releases, func(r ops.Release) bool { return r.Minor == minor && (r.Covers(longTerm) || r.Preview) })
	if !st.listed && !st.ended {
		st.ends = ""
	}
	st.ended = !st.listed
	return st
}

func (s *subject) due(st standing) bool {
	return st.ended || st.ends != "" && lifecycle.DaysUntil(st.ends, s.Now) <= supportWarningDays
}

func kubernetesSupport(s *subject) []Finding {
	c := s.Cluster
	if len(ops.VersionParts(c.Version)) < 2 {
		s.doubt("the cluster's Kubernetes version", "Look it up with "+s.azAKS("show")+".", "Azure reports it as %q", c.Version)
		return nil
	}
	releases := facts.Releases.Get(s.Set)
	if releases.Loading() {
		return nil
	}
	plane := ops.Minor(c.Version)
	if f := s.supportOf("The control plane", plane, releases.Value); f != nil {
		f.Fix = s.clusterUpgrade(plane, releases.Value) // which upgrades the pools too
		return []Finding{*f}
	}
	return s.eachPool(func(p ops.Pool) *Finding {
		if minorsBehind(p, c) <= 0 {
			return nil
		}
		f := s.supportOf("Pool "+p.Name, ops.Minor(p.TargetVersion()), releases.Value)
		if f != nil {
			f.Fix, f.Offers = s.poolUpgrade(p)
		}
		return f
	})
}

// supportOf is nil if the version is supported for long enough. The finding has no fix yet.
func (s *subject) supportOf(who, minor string, releases []ops.Release) *Finding {
	st, plan := s.standingOf(minor, s.Cluster.LongTerm, releases), "standard support"
	if s.Cluster.LongTerm {
		plan = "long-term support"
	}
	if !s.due(st) {
		// The end of a version that Azure lists after others is months away, even if the calendar lacks it.
		oldest, _ := seq.Find(releases, func(r ops.Release) bool { return r.Covers(s.Cluster.LongTerm) })
		if st.ends == "" && (!st.listed || oldest.Minor == minor) {
			s.doubt("the end of support of Kubernetes "+minor, "Update akspool.", "that version is newer than its release calendar")
		}
		return nil
	}
	f := &Finding{Severity: High, Deadline: st.ends, Brief: minor + " is out of support"}
	var state string
	switch {
	case st.ended && st.ends == "":
		state = "which is no longer under " + plan + " in " + s.Cluster.Location + ", so it gets no security patches."
	case st.ended:
		state = "whose " + plan + " ended on " + st.ends + ", so it gets no security patches."
	case lifecycle.DaysUntil(st.ends, s.Now) < 0:
		f.Brief = "support of " + minor + " is ending"
		state = "whose " + plan + " was due to end on " + st.ends + ". Azure still lists it in " + s.Cluster.Location + ", and may withdraw it any day."
	default:
		f.Brief, f.Severity = "support of "+minor+" is ending", s.urgency(st.ends)
		state = "whose " + plan + " ends on " + st.ends + "."
	}
	f.Message = fmt.Sprintf("%s runs Kubernetes %s, %s", who, minor, state)
	if minor == ops.Minor(s.Cluster.Version) {
		f.Message += " " + s.forcedUpgrade(minor, st)
	}
	return f
}

func (s *subject) forcedUpgrade(minor string, st standing) string {
	const forced = "AKS may upgrade the cluster by itself, regardless of maintenance windows and disruption budgets."
	if st.ends == "" && !lifecycle.Ended(minor, s.Cluster.LongTerm, s.Now) {
		return "After a grace period, and not before " + lifecycle.ForcedUpgrade("") + ", " + forced
	}
	return "From " + lifecycle.ForcedUpgrade(st.ends) + ", " + forced
}

// clusterUpgrade names the oldest later version that is supported, because AKS allows no longer step.
// https://learn.microsoft.com/azure/aks/supported-kubernetes-versions#can-i-skip-multiple-aks-versions-during-a-cluster-upgrade
func (s *subject) clusterUpgrade(minor string, releases []ops.Release) string {
	c, candidates := s.Cluster, releases
	if len(candidates) == 0 {
		candidates = seq.Map(lifecycle.Minors(), func(m string) ops.Release { return ops.Release{Minor: m} })
	}
	fix := "Upgrade the cluster to one of the versions that " + s.azAKS("get-upgrades") + " lists."
	next, found := seq.Find(candidates, func(r ops.Release) bool {
		return ops.OlderThan(minor, r.Minor) && !r.Preview && !s.standingOf(r.Minor, c.LongTerm, releases).ended
	})
	if found {
		fix = "Upgrade the control plane and the pools with " + s.azAKS("upgrade", "--kubernetes-version", cmp.Or(next.Patch, next.Minor)) + "."
		if st := s.standingOf(next.Minor, c.LongTerm, releases); s.due(st) {
			fix += " Then upgrade again, because the support of " + next.Minor + " is ending too."
		} else if st.ends != "" {
			fix += " Kubernetes " + next.Minor + " is supported until " + st.ends + "."
		}
	}
	if c.Stopped {
		fix = "Start the cluster with " + s.azAKS("start") + ". " + fix
	}
	if longer := s.standingOf(minor, true, releases); !c.LongTerm && !c.Automatic && !s.due(longer) {
		fix += " Or keep " + minor + " under long-term support, which needs the Premium tier: " +
			s.azAKS("update", "--tier", "premium", "--k8s-support-plan", "AKSLongTermSupport") + "."
	}
	return fix
}

func (s *subject) poolUpgrade(p ops.Pool) (fix string, offers []ops.Offer) {
	plane := s.Cluster.Version
	if check.HasImage(p, plane) {
		return "Upgrade the pool to " + plane + ", the version of the control plane.", []ops.Offer{s.upgrade(p)}
	}
	fix = fmt.Sprintf("%s has no image for %s, so change the pool's OS SKU, and then upgrade it.", p.OSSKU(p.Version), plane)
	return fix, seq.Filter(s.systemMoves(p), func(o ops.Offer) bool { return o.Change.Kind != ops.Upgrade })
}

func (s *subject) upgrade(p ops.Pool) ops.Offer {
	return s.offer(ops.Upgrade, p, "Upgrade "+p.Name+" to "+s.Cluster.Version, props.Set(props.Version, s.Cluster.Version))
}

// minorsBehind is 0 if either version is unknown.
func minorsBehind(p ops.Pool, c ops.Cluster) int {
	if p.Version == c.Version {
		return 0
	}
	pool, plane := ops.VersionParts(p.TargetVersion()), ops.VersionParts(c.Version)
	if len(pool) < 2 || len(plane) < 2 {
		return 0
	}
	return plane[1] - pool[1]
}

func versionSkew(s *subject) []Finding {
	return s.eachPool(func(p ops.Pool) *Finding {
		behind := minorsBehind(p, s.Cluster)
		if behind < check.MaxSkew-1 {
			return nil
		}
		f := &Finding{Severity: High, Brief: txt.Plural(behind, "minor version") + " behind"}
		effect := "so the control plane cannot be upgraded until the pool is"
		if behind < check.MaxSkew {
			f.Severity, effect = Low, "so the pool will block the control plane's upgrade after the next"
		}
		f.Message = fmt.Sprintf("Pool %s runs Kubernetes %s, which is %d minor versions behind the control plane's %s. AKS allows %d, %s.",
			p.Name, p.TargetVersion(), behind, s.Cluster.Version, check.MaxSkew, effect)
		f.Fix, f.Offers = s.poolUpgrade(p)
		return f
	})
}
