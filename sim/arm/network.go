package arm

import (
	"encoding/json"
	"fmt"
	"hash/crc32"
	"maps"
	"net/netip"
	"path"
	"slices"
	"strings"
)

func (c *cluster) overlay() bool {
	return strings.EqualFold(c.spec.NetworkProfile.NetworkPluginMode, "overlay")
}

func (c *cluster) flatNetwork() bool {
	return strings.EqualFold(c.spec.NetworkProfile.NetworkPlugin, "azure") && !c.overlay()
}

// ownNetwork is the virtual network that AKS makes when no subnet is given.
func (c *cluster) ownNetwork() string {
	return fmt.Sprintf("/subscriptions/%s/resourceGroups/%s/providers/Microsoft.Network/virtualNetworks/aks-vnet-%d",
		c.subscription, c.spec.NodeResourceGroup, 10_000_000+crc32.ChecksumIEEE([]byte(c.id))%90_000_000)
}

func networkOf(subnet string) string { return path.Dir(path.Dir(subnet)) }

// addresses are what so many nodes of a pool take, by subnet ID in lower case:
// https://learn.microsoft.com/azure/aks/concepts-network-ip-address-planning
func (c *cluster) addresses(s poolSpec, nodes int) map[string]int {
	subnet := strings.ToLower(s.VnetSubnetID)
	if subnet == "" {
		subnet = strings.ToLower(c.ownNetwork() + "/subnets/aks-subnet")
	}
	taken := map[string]int{subnet: nodes}
	switch {
	case s.PodSubnetID != "":
		const batch = 16 // pod addresses are handed to a node so many at a time
		taken[strings.ToLower(s.PodSubnetID)] += nodes * batch
	case c.flatNetwork():
		taken[subnet] += nodes * s.MaxPods
	}
	return taken
}

func (a *Azure) addressesInUse(counted func(*cluster, *pool) bool) map[string]int {
	used := map[string]int{}
	for _, c := range a.clusters {
		for _, p := range c.pools {
			if counted(c, p) {
				for subnet, n := range c.addresses(p.spec, countOf(p.reserved())) {
					used[subnet] += n
				}
			}
		}
	}
	return used
}

func (a *Azure) subnet(id string) Subnet {
	found := Subnet{Addresses: 1<<16 - 5}
	for _, s := range a.settings.Subnets {
		if matches(s.Name, id) || matches(s.Name, path.Base(id)) {
			found = s
		}
	}
	return found
}

// https://learn.microsoft.com/troubleshoot/azure/azure-kubernetes/connectivity/insufficientsubnetsize-error-advanced-networking
func (c *cluster) checkAddresses(p *pool, after poolSpec) *refusal {
	used := c.azure.addressesInUse(func(other *cluster, _ *pool) bool { return matches(c.subscription, other.subscription) })
	for id, needed := range c.addresses(after, after.nodes()-p.live("")) {
		s := c.azure.subnet(id)
		if free := s.Addresses - s.UsedElsewhere - used[id]; needed > 0 && needed > free {
			return badRequest("InsufficientSubnetSize", "Pre-allocated IPs %d exceeds IPs available %d in Subnet %s.", needed, max(0, free), path.Base(id))
		}
	}
	return nil
}

// total sums a measure over the pools, with one of them as it would be.
func (c *cluster) total(changed *pool, after poolSpec, measure func(poolSpec) int) int {
	sum := measure(after)
	for _, p := range c.pools {
		if p != changed {
			sum += measure(p.spec)
		}
	}
	return sum
}

// checkOverlay gives each node a /24, and counts an autoscaled pool at its maximum:
// https://learn.microsoft.com/azure/aks/azure-cni-overlay#ip-address-planning
func (c *cluster) checkOverlay(p *pool, after poolSpec) *refusal {
	pods, err := netip.ParsePrefix(c.spec.NetworkProfile.PodCIDR)
	if err != nil || !c.overlay() || pods.Bits() > 24 {
		return nil
	}
	blocks := poolSpec.mostNodes
	if needed := c.total(p, after, blocks); blocks(after) > blocks(p.spec) && needed > 1<<(24-pods.Bits()) {
		return badRequest("InsufficientSubnetSize", "Pre-allocated IPs %d exceeds IPs available %d in Pod Cidr %s.", needed*256, 1<<(32-pods.Bits()), pods)
	}
	return nil
}

func (s poolSpec) nodesWithPorts() int { return s.mostNodes() + s.surge(s.mostNodes()) }

// checkPorts lets a cluster keep a shortage that it has, until its nodes use up the ports.
func (c *cluster) checkPorts(p *pool, after poolSpec) *refusal {
	switch {
	case after.nodesWithPorts() > p.spec.nodesWithPorts():
		return c.portShortage(c.total(p, after, poolSpec.nodesWithPorts))
	case after.nodes() > p.live(""):
		return c.portShortage(c.total(p, after, poolSpec.nodes))
	}
	return nil
}

// portShortage follows
// https://learn.microsoft.com/azure/aks/configure-load-balancer-standard#configure-the-allocated-outbound-ports
func (c *cluster) portShortage(nodes int) *refusal {
	const portsPerAddress = 64_000
	balancer := c.spec.NetworkProfile.LoadBalancerProfile
	addresses := max(len(balancer.EffectiveOutboundIPs), balancer.ManagedOutboundIPs.Count, 1)
	if nodes*balancer.AllocatedOutboundPorts > addresses*portsPerAddress {
		return badRequest("InvalidLoadBalancerProfileAllocatedOutboundPorts",
			"Load balancer profile allocated ports %d is not in an allowable range given the number of nodes and IPs provisioned. Total node count %d requires %d ports but only %d ports are available given %d outbound public IPs.",
			balancer.AllocatedOutboundPorts, nodes, nodes*balancer.AllocatedOutboundPorts, addresses*portsPerAddress, addresses)
	}
	return nil
}

// listNetworks lists the network that AKS made in a node resource group.
func (a *Azure) listNetworks(r *request) (reply, *refusal) {
	var networks []json.RawMessage
	for _, c := range a.clusters {
		made := slices.ContainsFunc(c.pools, func(p *pool) bool { return p.spec.VnetSubnetID == "" })
		if id := c.ownNetwork(); made && matches(r.subscription(), c.subscription) && matches(r.PathValue("group"), c.spec.NodeResourceGroup) {
			networks = append(networks, fmt.Appendf(nil,
				`{"id":%q,"name":%q,"location":%q,"properties":{"subnets":[{"id":%q,"name":"aks-subnet","properties":{"addressPrefix":"10.224.0.0/16"}}]}}`,
				id, path.Base(id), c.region, id+"/subnets/aks-subnet"))
		}
	}
	return listReply(networks), nil
}

// https://learn.microsoft.com/rest/api/virtualnetwork/virtual-networks/list-usage
func (a *Azure) listSubnetUsages(r *request) (reply, *refusal) {
	network := path.Dir(r.URL.Path)
	inNetwork := func(subnet string) bool { return strings.EqualFold(subnet[:min(len(subnet), len(network))], network) }
	used := a.addressesInUse(func(c *cluster, p *pool) bool {
		return inNetwork(p.spec.VnetSubnetID) || inNetwork(p.spec.PodSubnetID) || p.spec.VnetSubnetID == "" && matches(r.PathValue("group"), c.spec.NodeResourceGroup)
	})
	for _, s := range a.settings.Subnets {
		id := strings.ToLower(s.Name)
		if !strings.Contains(id, "/") {
			id = network + "/subnets/" + id
		}
		used[id] += 0
	}
	var usages []json.RawMessage
	for _, id := range slices.Sorted(maps.Keys(used)) {
		if s := a.subnet(id); networkOf(id) == network {
			usages = append(usages, fmt.Appendf(nil,
				`{"id":%q,"currentValue":%d.0,"limit":%d.0,"unit":"Count","name":{"value":"SubnetSpace","localizedValue":"Subnet size and usage"}}`,
				id, used[id]+s.UsedElsewhere, s.Addresses))
		}
	}
	if usages == nil {
		return reply{}, resourceNotFound("Microsoft.Network/virtualNetworks/"+r.PathValue("network"), r.PathValue("group"))
	}
	return listReply(usages), nil
}
