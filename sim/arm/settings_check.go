package arm

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// Check finds the entries that would do nothing, or not what was meant. The clusters' pools have sizesInUse.
func (s Settings) Check(sizesInUse []string) error {
	offer := &Azure{sizes: s.offer()}
	for _, name := range sizesInUse {
		offer.learnSize(name)
	}
	var errs []error
	demand := func(holds bool, format string, args ...any) {
		if !holds {
			errs = append(errs, fmt.Errorf(format, args...))
		}
	}
	offered := func(key, size string) {
		demand(size == "" || offer.size(size).Name != "", "%s: the size %q is not on offer; spell it like Standard_D4s_v5, or add it under sizes", key, size)
	}
	counts := func(key string, numbers ...int) { demand(slices.Min(numbers) >= 0, "%s: a number is negative", key) }
	zone := func(key, name string) {
		demand(name == "" || slices.Contains(zones(""), name), "%s: the zone %q is none of 1, 2, 3", key, name)
	}

	counts("pageSize", s.PageSize)
	for _, sub := range s.Subscriptions {
		demand(sub.ID != "", "subscriptions: each needs an id")
	}
	for _, size := range slices.Concat(s.Sizes, s.Catalogue) {
		demand(size.Name != "", "sizes: each needs a name")
		counts("sizes", size.VCPUs, int(size.MemoryGiB), size.GPUs, size.DataDisks, size.TempGiB, size.CacheGiB)
	}
	for _, q := range s.Quotas {
		demand(q.Label != "" || offer.hasQuota(q.Name), "quotas: %q is not %s, %s, a size such as Standard_D4s_v5 or a family such as standardDSv5Family", q.Name, RegionalQuota, SpotQuota)
		counts("quotas", q.Limit, q.UsedElsewhere, q.Used)
	}
	for _, r := range s.Restrictions {
		offered("restrictions", r.Size)
		for _, name := range r.Zones {
			if !slices.Contains(offer.size(r.Size).Zones, name) {
				zone("restrictions", name)
			}
		}
	}
	for _, c := range s.Capacity {
		offered("capacity", c.Size)
		zone("capacity", c.Zone)
		counts("capacity", c.Left)
	}
	for _, subnet := range s.Subnets {
		demand(subnet.Addresses > 0, "subnets: each needs its number of addresses, such as 251 for a /24")
		counts("subnets", subnet.UsedElsewhere, subnet.Used)
	}
	for _, e := range s.Exact {
		for _, p := range e.Pools {
			demand(!slices.ContainsFunc(p.Machines, func(m Machine) bool { return m.Name == "" }), "exact: each machine of pool %s needs a name", p.Name)
		}
	}
	for _, u := range s.Unjoined {
		demand(u.Machines > 0 || u.New && u.Machines == 0, "unjoined: each needs a number of machines, or new: true")
	}
	for _, f := range s.Failures {
		kinds := []Work{Create, Scale, Update, Upgrade, Delete}
		demand(f.Work == "" || slices.Contains(kinds, Work(strings.ToLower(string(f.Work)))), "failures: the operation %q is none of %v", f.Work, kinds)
		counts("failures", f.Times)
	}
	for _, u := range s.Usage {
		demand(min(u.CPU, u.Memory, u.PeakCPU, u.PeakMemory) >= 0 && max(u.CPU, u.Memory, u.PeakCPU, u.PeakMemory) <= 1000, "usage: a share is not from 0 to 1000")
		demand(u.PeakNodes >= 0 && u.PeakNodes <= 1000, "usage: peakNodes is not from 0 to 1000")
		demand(u.PeakAgo >= 0 && u.PeakAgo <= 24*time.Hour && u.History >= 0 && u.History <= metricsKept, "usage: peakAgo can be up to 24h, and history up to 93 days")
		demand(u.Workload == "" || u.PeakNodes == 0 && u.History == 0 && !u.NoHistory, "usage: peakNodes, history and noHistory cannot be set for a workload")
		demand(!u.NoMetricsServer || u.Pool+u.Workload == "", "usage: noMetricsServer can be set only for a whole cluster")
	}
	for _, role := range s.Roles {
		demand(strings.HasPrefix(role.Scope, "/subscriptions/") && len(role.Actions) > 0, "roles: each needs actions, and a resource ID as its scope")
	}
	for _, l := range s.Locks {
		demand(l.Name != "" && strings.HasPrefix(l.Scope, "/subscriptions/"), "locks: each needs a name, and a resource ID as its scope")
		demand(l.Level == CanNotDelete || l.Level == ReadOnly, "locks: the level %q is neither %s nor %s", l.Level, CanNotDelete, ReadOnly)
	}
	for _, m := range s.Maintenance {
		demand(m.problem() == "", "maintenance: %s", m.problem())
	}
	for _, p := range s.Policies {
		demand(p.Name != "" && len(p.Sizes) > 0, "policies: each needs a name, and the sizes that it denies")
		for _, size := range p.Sizes {
			offered("policies", size)
		}
	}
	return errors.Join(errs...)
}

func (a *Azure) hasQuota(name string) bool {
	for _, size := range a.sizes {
		if matches(name, size.Name) || matches(name, size.Family) {
			return true
		}
	}
	return matches(name, RegionalQuota) || matches(name, SpotQuota)
}
