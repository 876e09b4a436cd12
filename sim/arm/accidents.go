package arm

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"akspool/sim/link"
)

// outages are what has befallen a cluster. They last until the simulator stops.
type outages struct {
	lostZone string
	noSpot   bool
}

// LoseZone silences every machine in a zone, by default the one that has the most. It returns the zone and their number.
func (h Handle) LoseZone(zone string) (string, int, error) {
	defer h.lock()()
	held := map[string]int{}
	for _, p := range h.c.pools {
		for _, m := range p.machines {
			if m.Zone != "" && !m.Deallocated {
				held[m.Zone]++
			}
		}
	}
	zones := slices.Sorted(maps.Keys(held))
	if len(zones) == 0 {
		return "", 0, fmt.Errorf("no node of cluster %s is in an availability zone", h.c.name)
	}
	zone = cmp.Or(zone, slices.MaxFunc(zones, func(a, b string) int { return held[a] - held[b] }))
	if held[zone] == 0 {
		return "", 0, fmt.Errorf("cluster %s has no node in zone %s, only in %s", h.c.name, zone, strings.Join(zones, ", "))
	}
	h.c.lostZone = zone
	for _, p := range h.c.pools {
		for i, m := range p.machines {
			p.machines[i].Silent = m.Silent || m.Zone == zone
		}
	}
	h.c.changed()
	return zone, held[zone], nil
}

// EvictSpot takes every Spot VM back, as its pool's eviction policy says, and returns their number.
// https://learn.microsoft.com/azure/aks/spot-node-pool
func (h Handle) EvictSpot() (evicted int, err error) {
	defer h.lock()()
	for _, p := range h.c.pools {
		if !p.spec.spot() {
			continue
		}
		evicted += p.live("")
		if strings.EqualFold(p.spec.ScaleSetEvictionPolicy, "Deallocate") {
			for i := range p.machines {
				p.machines[i].Deallocated = true
			}
		} else {
			p.machines = nil
			p.recount()
		}
	}
	if evicted == 0 {
		return 0, fmt.Errorf("cluster %s has no Spot node", h.c.name)
	}
	h.c.noSpot = true
	h.c.changed()
	return evicted, nil
}

// zoneToGrow is the zone of a pool's next machine. A scale set avoids a zone that is down, at the cost of its balance:
// https://learn.microsoft.com/azure/virtual-machine-scale-sets/virtual-machine-scale-sets-zone-balancing
func (p *pool) zoneToGrow() string {
	zones := p.zonesByNeed()
	if len(zones) > 1 && zones[0] == p.cluster.lostZone {
		return zones[1]
	}
	return zones[0]
}

// outageIn is why an outage keeps Azure from supplying a machine of the pool in a zone, or nil.
func (p *pool) outageIn(zone string) *link.Error {
	switch {
	case p.cluster.noSpot && p.spec.spot():
		return errNoCapacity
	case zone != "" && zone == p.cluster.lostZone:
		return errNoCapacityInZone
	}
	return nil
}
