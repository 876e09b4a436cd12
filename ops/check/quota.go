package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"akspool/ops"
	"akspool/ops/facts"
	"akspool/ops/lifecycle"
	"akspool/ops/props"
	"akspool/ops/txt"
)

// quotaNames returns the quotas that the new machines count against, and the pool's sizes that the catalogue lacks.
func (s *Subject) quotaNames() (names, unlisted []string) {
	if s.To == nil {
		return nil, nil
	}
	for _, part := range s.To.Sizes() {
		if size, listed := s.Sizes().Find(part.Size); listed {
			names = append(names, size.QuotaNames(s.To.Spot)...)
		} else {
			unlisted = append(unlisted, part.Size)
		}
	}
	slices.Sort(names)
	slices.Reverse(names) // a family before the region
	return slices.Compact(names), unlisted
}

func (s *Subject) quotas() []resourceLimit {
	var all []resourceLimit
	names, _ := s.quotaNames()
	for _, name := range names {
		if a, listed := s.quota(facts.Quotas.Get(s.Facts).Value, name); listed {
			all = append(all, a)
		}
	}
	return all
}

func (s *Subject) quota(quotas ops.Quotas, name string) (a resourceLimit, listed bool) {
	quota, listed := quotas.Find(name)
	label := fmt.Sprintf("the quota %s in %s", quota.Title(), s.Cluster.Location)
	sizes := map[string]ops.Size{} // the catalogue is long, and a rotation has many states
	return resourceLimit{name: label, used: quota.Used, limit: quota.Limit, usedBy: func(p ops.Pool) int {
		vCPUs := 0
		for _, part := range p.Sizes() {
			if _, seen := sizes[part.Size]; !seen {
				sizes[part.Size], _ = s.Sizes().Find(part.Size)
			}
			if size := sizes[part.Size]; slices.Contains(size.QuotaNames(p.Spot), name) {
				vCPUs += part.Count * size.VCPUs
			}
		}
		return vCPUs
	}}, listed
}

func judgeQuota(s *Subject) []ops.Finding {
	var findings []ops.Finding
	names, unlisted := s.quotaNames()
	for _, size := range unlisted {
		findings = append(findings, unknown("", "not checked, because the vCPUs of %s are not known in %s", size, s.Cluster.Location))
	}
	offered := false
	for _, name := range names {
		a, listed := s.quota(facts.Quotas.Get(s.Facts).Value, name)
		closed := s.noMoreQuota(name)
		switch {
		case !listed:
			findings = append(findings, unknown("", "not checked, because Azure lists no quota %q in %s", name, s.Cluster.Location))
		case a.allows(s.States) && closed != "":
			findings = append(findings, s.unreachableMaximum(a, closed+" Lower the maximum, or use another size.")...)
		case a.allows(s.States):
			findings = append(findings, s.unreachableMaximum(a, "Request more quota, or lower the maximum.")...)
		default:
			needed := a.needed(s.States)
			f := s.shortfall(a, OverridableBlocker(cmp.Or(closed, fmt.Sprintf("Request a limit of %d.", a.used+needed)),
				"%s is too small: %d vCPUs needed, %d free (%d of %d in use)", a.name, needed, a.free(), a.used, a.limit))
			if !offered {
				f, offered = s.withOtherSizes(f), true
			}
			findings = append(findings, f)
		}
	}
	return findings
}

// noMoreQuota says why Azure would not raise a quota, or is empty.
func (s *Subject) noMoreQuota(name string) string {
	for _, part := range s.To.Sizes() {
		if size, _ := s.Sizes().Find(part.Size); strings.EqualFold(size.Family, name) {
			return lifecycle.OfSize(size.Name).NoMoreQuota(s.Facts.Now)
		}
	}
	return ""
}

// https://learn.microsoft.com/azure/aks/quotas-skus-regions#service-quotas-and-limits
func (s *Subject) nodeLimits() []resourceLimit {
	name, limit := "an AKS cluster", 5000
	switch {
	case s.Cluster.Network.Plugin == "kubenet":
		name, limit = "a kubenet cluster", 400
	case strings.EqualFold(s.Cluster.Tier, "Free"):
		name, limit = "a cluster of the Free tier", 1000
	}
	return []resourceLimit{s.counted(name, limit, 1, func(p ops.Pool) int { return p.Count })}
}

// counted returns a limit that only this cluster's nodes count against. nodes says how many a pool stands for.
func (s *Subject) counted(name string, limit, perNode int, nodes func(ops.Pool) int) resourceLimit {
	a := resourceLimit{name: name, limit: limit, usedBy: func(p ops.Pool) int { return nodes(p) * perNode }}
	a.used = a.total(s.States[0]) + s.autoProvisioned()*perNode
	return a
}

// autoProvisioned counts the nodes that node auto-provisioning has made, which are in no pool.
func (s *Subject) autoProvisioned() int {
	if !s.Cluster.AutoProvisioning || s.Kube() == nil {
		return 0
	}
	return len(s.Kube().AutoProvisioned())
}

func judgeLimits(s *Subject) []ops.Finding {
	var findings []ops.Finding
	if a := s.nodeLimits()[0]; !a.allows(s.States) {
		findings = append(findings, s.shortfall(a, OverridableBlocker("Make this or another pool smaller.",
			"%s may have %d nodes, and this one would have %d", a.name, a.limit, a.used+a.needed(s.States))))
	}
	if a := (resourceLimit{used: len(s.States[0]), limit: s.Cluster.MaxPools, usedBy: func(ops.Pool) int { return 1 }}); a.limit > 0 && !a.allows(s.States) {
		findings = append(findings, OverridableBlocker("Delete a pool first.",
			"cluster %s may have %s, and would have %d", s.Cluster.ID.Name, txt.Plural(a.limit, "pool"), a.used+a.needed(s.States)))
	}
	if s.To != nil && s.To.Count > props.MaxPoolNodes {
		findings = append(findings, Blocker("Spread the nodes over several pools.", "a pool may have %d nodes, and %s would have %d", props.MaxPoolNodes, s.To.Name, s.To.Count))
	} else if s.Plan.Upgrades() && s.To.Count+s.To.UpgradeSurge() > props.MaxPoolNodes {
		findings = append(findings, Blocker("Lower --max-surge, or use --max-unavailable.",
			"a pool may have %d nodes, and %s would have %d with its surge of %d", props.MaxPoolNodes, s.To.Name, s.To.Count+s.To.UpgradeSurge(), s.To.UpgradeSurge()))
	}
	return findings
}
