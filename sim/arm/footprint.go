package arm

import (
	"maps"
	"slices"
)

// Footprint is what a cluster takes from Azure at one moment.
type Footprint struct {
	Machines int
	Quotas   []QuotaUse // that the simulated clusters draw on, by name
}

// QuotaUse is in vCPUs, and includes the use outside the simulated clusters.
type QuotaUse struct {
	Name  string
	Used  int
	Limit *int // nil if the scenario does not give one
	Own   int  // the part of Used that is the simulated clusters'
}

func (h Handle) Footprint() (f Footprint) {
	defer h.lock()()
	c := h.c
	for _, p := range c.pools {
		f.Machines += p.live("")
	}
	used := c.azure.vCPUsInUse(c.subscription, c.region)
	for _, name := range slices.Sorted(maps.Keys(used)) {
		q := c.azure.quota(c.subscription, c.region, name)
		f.Quotas = append(f.Quotas, QuotaUse{name, used[name] + q.UsedElsewhere, either(q == Quota{Limit: ampleQuota}, nil, &q.Limit), used[name]})
	}
	return f
}
