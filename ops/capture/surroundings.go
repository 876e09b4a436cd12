package capture

import (
	"cmp"
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/facts"
	"akspool/ops/props"
	"akspool/ops/seq"
	"akspool/ops/window"
)

// copySurroundings is for what limits a change in Azure, outside the cluster itself.
func (c *copier) copySurroundings() {
	c.scenario.Subscriptions = []subscription{{c.copy.Cluster.Subscription, c.whole(c.cluster.SubscriptionName)}}
	c.scenario.Usage = []usage{{NoHistory: true, NoMetricsServer: true}} // or the simulator would make some up
	c.copySizes()
	c.copyQuotas()
	c.copySubnets()
	c.copyLocks()
	if c.opts.Rehearsed == nil {
		c.copyRoles()
	}
	c.copyVersions()
	c.copyPoolSnapshots()
	c.copyMaintenance()
}

// reach renames a resource's ID, and gives the copy its subscription.
func (c *copier) reach(resource string) string {
	id := c.resource(resource)
	if parts := strings.Split(id, "/"); len(parts) > 2 && !slices.ContainsFunc(c.scenario.Subscriptions, func(s subscription) bool { return strings.EqualFold(s.ID, parts[2]) }) {
		c.scenario.Subscriptions = append(c.scenario.Subscriptions, subscription{ID: parts[2]})
	}
	return id
}

func (c *copier) copySizes() {
	sizes := facts.Sizes.Get(c.set)
	if c.missed(sizes.Err, "the VM sizes", "the copy runs on the simulator's own, and the checks of sizes are unknown on it", fault{PathEnd: "/Microsoft.Compute/skus"}) {
		return
	}
	for _, s := range sizes.Value {
		kept := size{
			Name: s.Name, Family: s.Family, VCPUs: s.VCPUs, MemoryGiB: s.MemoryGiB, GPUs: s.GPUs, Arm64: s.Arm64, DataDisks: s.MaxDataDisks,
			TempGiB: s.LocalGiB, EphemeralGiB: s.EphemeralGiB, Zones: slices.Concat(s.Zones, s.RestrictedZones), Generation1: s.Generation1, Generation2: s.Generation2,
			NoSpot: s.NoSpot, NoPremiumDisks: s.NoPremiumDisks, UltraDisks: s.UltraDisks, NoHostEncryption: !s.EncryptionAtHost,
		}
		if s.UsableVCPUs != s.VCPUs {
			kept.UsableVCPUs = s.UsableVCPUs
		}
		c.scenario.Catalogue = append(c.scenario.Catalogue, kept)
		if s.Restricted {
			c.scenario.Restrictions = append(c.scenario.Restrictions, restriction{Size: s.Name})
		}
		if len(s.RestrictedZones) > 0 {
			c.scenario.Restrictions = append(c.scenario.Restrictions, restriction{s.Name, s.RestrictedZones})
		}
	}
}

func (c *copier) copyQuotas() {
	quotas := facts.Quotas.Get(c.set)
	if c.missed(quotas.Err, "the quota", "the copy has no limit, and the quota check is unknown on it", fault{Path: "/Microsoft.Compute/locations/", PathEnd: "/usages"}) {
		return
	}
	// The simulator lists a quota for each family, unless it is told not to. Of several entries, the last counts.
	const ample = 100_000
	for _, name := range []string{"", ops.RegionalQuota, ops.SpotQuota} {
		if _, listed := quotas.Value.Find(name); !listed {
			c.scenario.Quotas = append(c.scenario.Quotas, quota{Name: name, Limit: ample, Unlisted: true})
		}
	}
	for _, q := range seq.Filter(quotas.Value, ops.Quota.OfVCPUs) {
		c.scenario.Quotas = append(c.scenario.Quotas, quota{Name: q.Name, Label: q.Title(), Limit: max(0, q.Limit), Used: max(0, q.Used)})
	}
}

// copySubnets takes all of each virtual network, so that a pool can move to another of its subnets.
func (c *copier) copySubnets() {
	const instead = "the subnet check is unknown on the copy"
	for _, key := range networksOf(c.cluster) {
		network, id := facts.Networks.At(c.set, key), c.reach(key)
		refuse := fault{PathEnd: id + "/usages"}
		if key == "" {
			refuse = fault{PathEnd: "/Microsoft.Network/virtualNetworks"}
		}
		if c.missed(network.Err, facts.Networks.Phrase(id), instead, refuse) {
			continue
		}
		for _, id := range seq.Filter(subnetKeys(c.cluster), func(id string) bool { return facts.NetworkOf(id) == key }) {
			_, err := network.Value.Subnet(id)
			c.missed(errs.From(err), facts.Subnets.Phrase(c.resource(id)), instead, refuse)
		}
		for _, s := range network.Value.Subnets {
			switch name := path.Base(s.ID); {
			case s.Limit <= 0 || s.Used < 0:
			case key != "":
				c.scenario.Subnets = append(c.scenario.Subnets, subnet{c.resource(s.ID), s.Limit, s.Used})
			case strings.EqualFold(name, "aks-subnet"): // the simulator names the network that AKS makes
				c.scenario.Subnets = append(c.scenario.Subnets, subnet{name, s.Limit, s.Used})
			}
		}
	}
}

// copyLocks leaves out the locks on the subscription's other resources.
func (c *copier) copyLocks() {
	const list = "/providers/Microsoft.Authorization/locks"
	locks, id := facts.Locks.Get(c.set), c.cluster.ID
	if c.missed(locks.Err, "the resource locks", "the copy has none, and the lock check is unknown on it", fault{PathEnd: list}) {
		return
	}
	c.missed(locks.Value.Unread, "some of the resource locks", "the lock check is unknown on the copy", fault{PathEnd: "/resourceGroups/" + c.copy.Cluster.Group + list})
	scopes := []ops.Scope{ops.Scope(id.String()), id.GroupScope(c.cluster.NodeGroup)}
	for _, s := range facts.PoolSnapshots.Get(c.set).Value {
		scopes = append(scopes, ops.Scope(s.ID))
	}
	for _, l := range locks.Value.Found {
		if slices.ContainsFunc(scopes, func(s ops.Scope) bool { return s.Contains(l.Scope) || l.Scope.Contains(s) }) {
			c.scenario.Locks = append(c.scenario.Locks, lock{c.azure(l.Name), c.resource(string(l.Scope)), cmp.Or(word(l.ReadOnly, "ReadOnly"), "CanNotDelete")})
		}
	}
}

// checkedActions are those that a plan looks for in the login's roles.
var checkedActions = seq.Distinct(append(slices.Collect(maps.Values(facts.StepActions)), facts.ReadMachines, facts.JoinSubnet))

// copyRoles keeps only which of akspool's actions the roles allow. The copy allows every read, as a failed one is a fault there.
func (c *copier) copyRoles() {
	var roles []role
	limited := false
	for _, scope := range roleScopes(c.set) {
		read, id, allowed := facts.Roles.At(c.set, scope), c.reach(scope), checkedActions
		if !c.missed(read.Err, facts.Roles.Phrase(id), "the copy allows everything there, and the check of rights is unknown on it", fault{PathEnd: id + "/providers/Microsoft.Authorization/permissions"}) {
			allowed = seq.Filter(checkedActions, read.Value.Allow)
		}
		if limited = limited || len(allowed) < len(checkedActions); len(allowed) > 0 {
			roles = append(roles, role{id, allowed})
		}
	}
	if limited {
		c.scenario.Roles, c.scenario.NotActions = roles, []string{facts.ReadMachines}
		c.scenario.Actions = []string{"*/read", "Microsoft.ContainerService/managedClusters/listClusterUserCredential/action"}
	}
}

func (c *copier) copyVersions() {
	offered := facts.PoolVersions.Get(c.set)
	if !c.missed(offered.Err, "the versions for new pools", "they are unknown on the copy", fault{PathEnd: "/availableAgentPoolVersions"}) && len(offered.Value) > 0 {
		running := seq.Distinct(seq.Map(c.cluster.Pools, func(p ops.Pool) string { return p.Version }))
		c.scenario.Exact[0].Versions = offered.Value
		c.scenario.RemovedVersions = seq.Filter(running, func(version string) bool { return !slices.Contains(offered.Value, version) })
	}
	releases := facts.Releases.Get(c.set)
	c.missed(releases.Err, "the supported versions", "they are unknown on the copy", fault{PathEnd: "/kubernetesVersions"})
	for _, r := range releases.Value {
		c.scenario.SupportedVersions = append(c.scenario.SupportedVersions, supportedVersion{r.Minor, !r.Official, r.Preview})
	}
}

func (c *copier) copyPoolSnapshots() {
	listed := facts.PoolSnapshots.Get(c.set)
	snapshots := slices.Clone(listed.Value)
	if c.missed(listed.Err, "the pool snapshots", "the copy assumes those that its pools were made from, and refuses to show any", fault{Method: "GET", Path: "/Microsoft.ContainerService/snapshots"}) {
		snapshots = nil
	}
	for _, p := range c.cluster.Pools {
		id := p.Spec.Text(props.SourceSnapshot)
		foreign := facts.PoolSnapshot.PeekAt(c.set, id)
		switch assumed := p.Snapshot(); {
		case id == "" || slices.ContainsFunc(snapshots, func(s ops.PoolSnapshot) bool { return strings.EqualFold(s.ID, id) }):
		case foreign.Value != nil:
			snapshots = append(snapshots, *foreign.Value)
		case c.missed(foreign.Err, facts.PoolSnapshot.Phrase(c.resource(id)), "the copy assumes that it is like its pool, and refuses to show it", fault{Method: "GET", PathEnd: c.resource(id)}), listed.Err != nil:
			assumed.ID, assumed.Location = id, c.cluster.Location
			snapshots = append(snapshots, assumed)
		default:
			c.reach(id)
		}
	}
	for _, s := range snapshots {
		c.scenario.Snapshots = append(c.scenario.Snapshots, poolSnapshot{c.reach(s.ID), c.resource(s.Source), s.Location, s.Version, s.Image, s.OSSKU, s.Size, s.FIPS, c.tags(s.Tags)})
	}
}

func (c *copier) copyMaintenance() {
	read := facts.Maintenance.Get(c.set)
	c.missed(read.Err, "the maintenance windows", "they are unknown on the copy", fault{PathEnd: "/maintenanceConfigurations"})
	for _, name := range window.Names {
		if m, has := window.Choose(read.Value, name); has {
			c.scenario.Maintenance = append(c.scenario.Maintenance, json.RawMessage(props.Spec(compact(m.Properties)).With(setting("name", name))))
		}
	}
}
