package arm

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// The quotas that are not a family's: https://learn.microsoft.com/azure/virtual-machines/quotas
const (
	RegionalQuota = "cores"
	SpotQuota     = "lowPriorityCores"
)

const ampleQuota = 100_000

// demand is vCPUs by quota. Spot VMs count against their own quota alone:
// https://learn.microsoft.com/azure/quotas/spot-quota
type demand map[string]int

func (a *Azure) addDemand(d demand, spot bool, g group) {
	size := a.size(g.Size)
	for _, name := range either(spot, []string{SpotQuota}, []string{size.Family, RegionalQuota}) {
		d[name] += g.Count * size.VCPUs
	}
}

// reserved is the machines that a pool has, or has been promised by a running operation.
func (p *pool) reserved() []group {
	switch {
	case !p.cluster.machinesCreated && p.cluster.stopped():
		return nil
	case p.operation != nil && p.spec.nodes() > p.live(""):
		return p.spec.groups()
	}
	return p.present()
}

func (a *Azure) vCPUsInUse(subscription, region string) demand {
	used := demand{}
	for _, c := range a.clusters {
		if matches(subscription, c.subscription) && matches(region, c.region) {
			for _, p := range c.pools {
				for _, g := range p.reserved() {
					a.addDemand(used, p.spec.spot(), g)
				}
			}
		}
	}
	return used
}

func (a *Azure) quota(subscription, region, name string) Quota {
	found := Quota{Limit: ampleQuota}
	for _, q := range a.settings.Quotas {
		named := strings.EqualFold(q.Name, name) || a.size(q.Name).Family == name || q.Name == "" && name != RegionalQuota && name != SpotQuota
		if named && matches(q.Subscription, subscription) && matches(q.Region, region) {
			found = q
		}
	}
	return found
}

// quotaName spells a Quota's name as demand has it. Azure's lists of sizes and of quotas differ in letter case.
func (a *Azure) quotaName(name string) string {
	for _, size := range a.sizes {
		if strings.EqualFold(name, size.Name) || strings.EqualFold(name, size.Family) {
			return size.Family
		}
	}
	return either(strings.EqualFold(name, SpotQuota), SpotQuota, name)
}

type shortage struct {
	name                string
	limit, used, needed int
}

// quotaShortage is the first quota that the pool would exceed.
func (c *cluster) quotaShortage(p *pool, after poolSpec) *shortage {
	a, more := c.azure, demand{}
	for _, g := range after.groups() {
		a.addDemand(more, after.spot(), group{g.Size, max(0, g.Count-p.live(g.Size))})
	}
	used := a.vCPUsInUse(c.subscription, c.region)
	for _, name := range slices.Backward(slices.Sorted(maps.Keys(more))) {
		q := a.quota(c.subscription, c.region, name)
		if inUse := used[name] + q.UsedElsewhere; more[name] > 0 && inUse+more[name] > q.Limit {
			return &shortage{name, q.Limit, inUse, more[name]}
		}
	}
	return nil
}

func (s shortage) refusal(region string) *refusal {
	const code = "ErrCode_InsufficientVCPUQuota"
	left := max(0, s.limit-s.used)
	if s.name == RegionalQuota {
		return badRequest(code, "Insufficient regional vcpu quota left for location %s. left regional vcpu quota %d, requested quota %d.", region, left, s.needed)
	}
	return badRequest(code, "Insufficient vcpu quota requested %d, remaining %d for family %s for region %s.", s.needed, left, s.name, region)
}

func (s shortage) computeWording(region string) string {
	name := map[string]string{RegionalQuota: "Total Regional", SpotQuota: "LowPriority"}[s.name]
	return fmt.Sprintf("Operation could not be completed as it results in exceeding approved %s Cores quota. Location: %s, Current Limit: %d, Current Usage: %d, Additional Required: %d, (Minimum) New Limit Required: %d.",
		either(name != "", name, s.name), region, s.limit, s.used, s.needed, s.used+s.needed)
}
