package arm

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"akspool/sim/link"
)

// createMachines makes the machines that the scenario implies. It is put off because a large estate is mostly only listed.
func (c *cluster) createMachines() {
	if c.machinesCreated {
		return
	}
	c.machinesCreated = true
	for _, p := range c.pools {
		if p.given != nil || c.stopped() || p.spec.PowerState.Code == stopped {
			continue
		}
		for _, g := range p.spec.groups() {
			for range g.Count {
				p.machines = append(p.machines, p.newMachine(g.Size, p.zonesByNeed()[0]))
			}
		}
		for _, u := range c.azure.settings.Unjoined {
			if c.named(u.Cluster) && matches(u.Pool, p.name) {
				for i := max(0, len(p.machines)-u.Machines); i < len(p.machines); i++ {
					p.machines[i].NeverJoins, p.machines[i].Created = true, time.Now().Add(-25*time.Minute)
				}
			}
		}
	}
}

// newMachine is named as in https://learn.microsoft.com/azure/aks/node-access
func (p *pool) newMachine(size, zone string) link.Machine {
	c, n := p.cluster, p.serial
	p.serial++
	instance := fmt.Sprintf("%06s", strconv.FormatInt(int64(n), 36))
	name, resource := p.scaleSet+instance, fmt.Sprintf("virtualMachineScaleSets/%s/virtualMachines/%d", p.scaleSet, n)
	switch {
	case p.spec.Type != scaleSetType:
		name = strings.TrimSuffix(p.scaleSet, "vmss") + either(p.spec.Type == virtualMachinesType, "vms", "") + strconv.Itoa(n)
		resource = "virtualMachines/" + name
	case p.spec.windows():
		name = "aks" + p.name + instance
	}
	return link.Machine{
		Name: name, Zone: zone, Size: c.azure.size(size).linked(),
		Version: p.spec.CurrentOrchestratorVersion, Image: p.spec.NodeImageVersion, OSSKU: p.spec.OSSKU, FIPS: p.spec.EnableFIPS,
		// The cloud provider writes the group in lower case, which the list of machines does not.
		ProviderID: "azure://" + c.computeID(strings.ToLower(c.spec.NodeResourceGroup), resource),
	}
}

func (c *cluster) computeID(group, resource string) string {
	return fmt.Sprintf("/subscriptions/%s/resourceGroups/%s/providers/Microsoft.Compute/%s", c.subscription, group, resource)
}

// zonesByNeed lists the pool's zones, the emptiest first, or one empty name.
func (p *pool) zonesByNeed() []string {
	if len(p.spec.AvailabilityZones) == 0 {
		return []string{""}
	}
	held := map[string]int{}
	for _, m := range p.machines {
		if !m.Deallocated {
			held[m.Zone]++
		}
	}
	return slices.SortedFunc(slices.Values(p.spec.AvailabilityZones), func(a, b string) int {
		return cmp.Or(held[a]-held[b], strings.Compare(a, b))
	})
}

// live counts the machines of a size, or of all sizes, that are not deallocated.
func (p *pool) live(size string) (n int) {
	for _, m := range p.machines {
		if !m.Deallocated && matches(size, m.Size.Name) {
			n++
		}
	}
	return n
}

// present is what the pool has, by size.
func (p *pool) present() []group {
	if !p.cluster.machinesCreated && p.given == nil {
		return p.spec.groups()
	}
	groups := []group{}
	for _, m := range p.machines {
		if !slices.ContainsFunc(groups, func(g group) bool { return g.Size == m.Size.Name }) {
			groups = append(groups, group{m.Size.Name, p.live(m.Size.Name)})
		}
	}
	return groups
}

// allocate adds machines that will be provisioned at a given time, as far as Azure has capacity. Deallocated ones
// are started first: https://learn.microsoft.com/azure/aks/scale-down-mode
func (p *pool) allocate(size string, count int, provisioned time.Time) *link.Error {
	c, a := p.cluster, p.cluster.azure
	defer c.changed()
	for range count {
		asleep := slices.IndexFunc(p.machines, func(m link.Machine) bool { return m.Deallocated && matches(size, m.Size.Name) })
		zone := p.zoneToGrow()
		if asleep >= 0 {
			zone = p.machines[asleep].Zone
		}
		if err := p.outageIn(zone); err != nil {
			return err
		}
		if err := a.takeCapacity(size, c.region, zone); err != nil {
			return err
		}
		if asleep < 0 {
			m := p.newMachine(size, zone)
			m.Created, m.JoinsAt = time.Now(), provisioned.Add(-a.realTime(20*time.Second))
			m.NeverJoins = slices.ContainsFunc(a.settings.Unjoined, func(u Unjoined) bool {
				return u.New && c.named(u.Cluster) && matches(u.Pool, p.name)
			})
			p.machines, asleep = append(p.machines, m), len(p.machines)
		}
		p.boot(&p.machines[asleep], provisioned)
	}
	return nil
}

func (p *pool) boot(m *link.Machine, provisioned time.Time) {
	a := p.cluster.azure
	m.Deallocated, m.OSSKU, m.FIPS = false, p.spec.OSSKU, p.spec.EnableFIPS
	m.ReadyAt = provisioned.Add(a.realTime(cmp.Or(a.settings.NodesReady, 20*time.Second)))
	m.GPUsAt = m.ReadyAt.Add(a.realTime(cmp.Or(a.settings.GPUsReady, time.Minute)))
}

// https://learn.microsoft.com/troubleshoot/azure/azure-kubernetes/error-codes/zonalallocation-allocationfailed-error
var (
	errNoCapacityInZone = &link.Error{Code: "ZonalAllocationFailed", Message: "Allocation failed. We do not have sufficient capacity for the requested VM size in this zone."}
	errNoCapacity       = &link.Error{Code: "AllocationFailed", Message: "Allocation failed. We do not have sufficient capacity for the requested VM size in this region."}
)

func (a *Azure) takeCapacity(size, region, zone string) *link.Error {
	for i, c := range a.settings.Capacity {
		switch {
		case !matches(c.Size, size) || !matches(c.Region, region) || !matches(c.Zone, zone):
		case c.Left > 0:
			a.settings.Capacity[i].Left--
		case c.Zone != "":
			return errNoCapacityInZone
		default:
			return errNoCapacity
		}
	}
	return nil
}

// surplus names the machines beyond what the pool asks for. Azure does not say which it picks; here, the newest.
func (p *pool) surplus() (names []string) {
	wanted := map[string]int{}
	for _, g := range p.spec.groups() {
		wanted[strings.ToLower(g.Size)] += g.Count
	}
	for _, m := range p.machines {
		if size := strings.ToLower(m.Size.Name); !m.Deallocated {
			if wanted[size]--; wanted[size] < 0 {
				names = append(names, m.Name)
			}
		}
	}
	return names
}

func (p *pool) machineNames() (names []string) {
	for _, m := range p.machines {
		names = append(names, m.Name)
	}
	return names
}

func (p *pool) remove(names []string) {
	p.machines = slices.DeleteFunc(p.machines, func(m link.Machine) bool { return slices.Contains(names, m.Name) })
	p.cluster.changed()
}

// scaleIn is what scaling in does to a machine.
func (p *pool) scaleIn(names []string) {
	if p.spec.ScaleDownMode != "Deallocate" {
		p.remove(names)
		return
	}
	for i, m := range p.machines {
		p.machines[i].Deallocated = m.Deallocated || slices.Contains(names, m.Name)
	}
	p.cluster.changed()
}

// recount makes the pool ask for what it has.
func (p *pool) recount() {
	p.edit(func(o object) {
		if p.spec.Type == virtualMachinesType {
			p.recountProfiles(o)
		} else {
			set(o, "count", p.live(""))
		}
	})
}
