package arm

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"akspool/sim/link"
)

// Exact has a cluster start as it was recorded: with these machines, and with its Kubernetes objects as they are.
type Exact struct {
	Cluster  string      `yaml:"cluster"`
	Pools    []ExactPool `yaml:"pools"`
	Versions []string    `yaml:"versions"` // that Azure lists for new pools
	Denied   []string    `yaml:"denied"`   // Kubernetes rights that the caller lacks, such as "patch nodes"
}

// ExactPool is what a pool's properties do not say about it.
type ExactPool struct {
	Name     string    `yaml:"name"`
	Machines []Machine `yaml:"machines"`
	// With LatestImage, these are the pool's upgrade profile.
	LatestImage string      `yaml:"latestImage"`
	Upgrades    []string    `yaml:"upgrades"`
	Earlier     UsedVersion `yaml:"earlier"`
}

// UsedVersion is what a rollback of an upgrade returns to.
type UsedVersion struct {
	Version string        `yaml:"version"`
	Image   string        `yaml:"image"`
	Ago     time.Duration `yaml:"ago"`
}

// Machine is a VM that exists at the start. What it leaves out is as the pool has it.
type Machine struct {
	Name        string `yaml:"name"`
	Zone        string `yaml:"zone"`
	Size        string `yaml:"size"`
	Version     string `yaml:"version"`
	Image       string `yaml:"image"`
	Unjoined    bool   `yaml:"unjoined"`
	Deallocated bool   `yaml:"deallocated"`
}

// exact is zero for a cluster that has no entry.
func (c *cluster) exact() (Exact, bool) {
	all := c.azure.settings.Exact
	if at := slices.IndexFunc(all, func(e Exact) bool { return c.named(e.Cluster) }); at >= 0 {
		return all[at], true
	}
	return Exact{}, false
}

// restore gives a pool of the scenario its recorded machines and upgrade profile.
func (p *pool) restore(exact Exact) {
	at := slices.IndexFunc(exact.Pools, func(e ExactPool) bool { return strings.EqualFold(e.Name, p.name) })
	if at < 0 {
		return
	}
	a, given := p.cluster.azure, &exact.Pools[at]
	p.given = given
	if e := given.Earlier; e.Version != "" {
		p.earlier = &usedVersion{e.Version, e.Image, time.Now().UTC().Add(-a.realTime(e.Ago))}
	}
	if given.LatestImage != "" {
		for _, key := range a.imageKeys(p.spec) {
			a.givenImages[key] = given.LatestImage
		}
	}
	next := 0
	for _, m := range given.Machines {
		size := cmp.Or(m.Size, p.spec.groups()[0].Size)
		a.learnSize(size)
		p.follow(m.Name)
		machine := p.newMachine(size, m.Zone)
		machine.Name, machine.NeverJoins, machine.Deallocated = m.Name, m.Unjoined, m.Deallocated
		machine.Version, machine.Image = cmp.Or(m.Version, machine.Version), cmp.Or(m.Image, machine.Image)
		p.machines, next = append(p.machines, machine), max(next, p.serial)
	}
	p.serial = next
}

var machineName = regexp.MustCompile(`^(aks-[a-z0-9]+-\d+-)(?:vmss([0-9a-z]{6})|(?:vms)?(\d+))$|^aks[a-z0-9]+([0-9a-z]{6})$`)

// follow takes the scale set and the number of the next machine from a name, so that later machines continue the series.
func (p *pool) follow(name string) {
	parts := machineName.FindStringSubmatch(name)
	if parts == nil {
		return
	}
	if parts[1] != "" {
		p.scaleSet = parts[1] + "vmss"
	}
	serial, _ := strconv.ParseInt(parts[2]+parts[3]+parts[4], either(parts[3] == "", 36, 10), 64) // the pattern has checked it
	p.serial = int(serial)
}

// imageKeys stand for the pools that share a node image, from the most alike.
func (a *Azure) imageKeys(s poolSpec) []string {
	name, size := s.nodeImage(a.images.latest), a.size(s.groups()[0].Size)
	return []string{name + " " + size.Name, name + " " + strconv.FormatBool(size.Arm64)}
}

// latestImage is the recorded one of a pool with such nodes, or else the simulator's own.
func (a *Azure) latestImage(s poolSpec) string {
	keys := a.imageKeys(s)
	return cmp.Or(a.givenImages[keys[0]], a.givenImages[keys[1]], s.nodeImage(a.images.latest))
}

func (p *pool) offeredUpgrades() []string {
	if p.given != nil && p.given.LatestImage != "" {
		return p.given.Upgrades
	}
	return p.cluster.offeredVersions()
}

// patchFor resolves an alias of an older minor version among the recorded versions, if there are any.
func (c *cluster) patchFor(version string) (patch string) {
	exact, _ := c.exact()
	for _, v := range exact.Versions {
		if strings.HasPrefix(v, version+".") && !strings.HasPrefix(c.spec.CurrentKubernetesVersion, version+".") && newer(v, patch) {
			patch = v
		}
	}
	return cmp.Or(patch, latestPatch(version, c.spec.CurrentKubernetesVersion))
}

func (c *cluster) linkedExact() *link.Exact {
	if exact, found := c.exact(); found {
		return &link.Exact{Denied: exact.Denied}
	}
	return nil
}

// splitUse works out what is used elsewhere, for the quotas and subnets that give their whole use.
func (a *Azure) splitUse() {
	for i, q := range a.settings.Quotas {
		if q.Used > 0 {
			a.settings.Quotas[i].UsedElsewhere = q.Used - a.vCPUsInUse(q.Subscription, q.Region)[a.quotaName(q.Name)]
		}
	}
	var taken map[string]int
	for i, s := range a.settings.Subnets {
		if s.Used == 0 {
			continue
		}
		if taken == nil {
			taken = a.addressesInUse(func(*cluster, *pool) bool { return true })
		}
		a.settings.Subnets[i].UsedElsewhere = s.Used
		for id, addresses := range taken {
			if a.subnet(id).Name == s.Name {
				a.settings.Subnets[i].UsedElsewhere -= addresses
			}
		}
	}
}
