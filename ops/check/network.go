package check

import (
	"cmp"
	"fmt"
	"net/netip"
	"sort"
	"strings"

	"akspool/ops"
	"akspool/ops/facts"
	"akspool/ops/props"
	"akspool/ops/rotate"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

// addressBlock is how many addresses a node takes from a pod subnet at a time.
// https://learn.microsoft.com/azure/aks/concepts-network-azure-cni-pod-subnet
const addressBlock = 16

// Addresses are what a new node takes from one subnet.
type Addresses struct {
	Subnet string // a key of facts.Subnets
	Count  int
}

// AddressesOf a pool's node are those in its own subnet, and those in the pod subnet if it has one.
// https://learn.microsoft.com/azure/aks/concepts-network-ip-address-planning
func AddressesOf(p ops.Pool, network ops.Network) []Addresses {
	node := Addresses{facts.NodeSubnet(p), 1}
	pods := Addresses{strings.ToLower(p.Spec.Text(props.PodSubnet)), addressBlock}
	switch {
	case pods.Subnet == "" && network.Plugin == "azure" && !network.Overlay:
		return []Addresses{{node.Subnet, 1 + cmp.Or(p.Spec.Int(props.MaxPods), 30)}}
	case pods.Subnet == "":
		return []Addresses{node}
	case p.Spec.Text(props.PodIPMode) == "StaticBlock":
		pods.Count = ceilDiv(cmp.Or(p.Spec.Int(props.MaxPods), 110)+1, addressBlock) * addressBlock
	}
	if pods.Subnet == node.Subnet {
		return []Addresses{{node.Subnet, node.Count + pods.Count}}
	}
	return []Addresses{node, pods}
}

// subnets returns the limits of the subnets that get new machines. It skips a subnet that could not be read.
func (s *Subject) subnets() []resourceLimit {
	var ids []string
	for _, p := range append(seq.Map(s.Moves, func(m rotate.Move) *ops.Pool { return m.To }), s.To, s.created) {
		if p != nil {
			ids = append(ids, seq.Map(AddressesOf(*p, s.Cluster.Network), func(a Addresses) string { return a.Subnet })...)
		}
	}
	var all []resourceLimit
	for _, id := range seq.Distinct(ids) {
		if usage := facts.Subnets.At(s.Facts, id); usage.Known() {
			all = append(all, s.subnet(usage.Value, id))
		}
	}
	return all
}

func (s *Subject) subnet(usage ops.SubnetUsage, id string) resourceLimit {
	return resourceLimit{name: facts.Subnets.Phrase(id), used: usage.Used, limit: usage.Limit, usedBy: func(p ops.Pool) int {
		taken, _ := seq.Find(AddressesOf(p, s.Cluster.Network), func(a Addresses) bool { return a.Subnet == id })
		return p.Count * taken.Count
	}}
}

func judgeSubnets(s *Subject) []ops.Finding {
	const fix = "Enlarge the subnet, or put a new pool in another subnet."
	var findings []ops.Finding
	for _, a := range s.subnets() {
		if a.allows(s.States) {
			findings = append(findings, s.unreachableMaximum(a, fix)...)
			continue
		}
		pool := cmp.Or(s.created, s.To, s.From)
		perNode := a.usedBy(*pool) / max(1, pool.Count)
		findings = append(findings, s.shortfall(a, OverridableBlocker(fix, "%s is too small: %d addresses needed at %d per node, %d free (%d of %d in use)",
			a.name, a.needed(s.States), perNode, a.free(), a.used, a.limit)))
	}
	return findings
}

func usesPodRange(network ops.Network) bool { return network.Overlay || network.Plugin == "kubenet" }

func (s *Subject) hasPodRange() bool { return usesPodRange(s.Cluster.Network) }

// PodRangeNodes is the number of nodes that the pod range has a block of /24 for, or 0 if no such range is known.
// https://learn.microsoft.com/azure/aks/concepts-network-azure-cni-overlay#ip-address-planning
func PodRangeNodes(network ops.Network) int {
	prefix, err := netip.ParsePrefix(network.PodCIDR)
	if !usesPodRange(network) || err != nil || !prefix.Addr().Is4() || prefix.Bits() > 24 {
		return 0
	}
	return 1 << (24 - prefix.Bits())
}

// podRange counts an autoscaled pool at its maximum if the network is an overlay, as Azure does.
func (s *Subject) podRange() []resourceLimit {
	nodes := PodRangeNodes(s.Cluster.Network)
	if nodes == 0 {
		return nil
	}
	a := s.counted("the pod range "+s.Cluster.Network.PodCIDR, nodes, 1, func(p ops.Pool) int {
		if s.Cluster.Network.Overlay {
			return p.MostNodes()
		}
		return p.Count
	})
	if s.Cluster.Network.Overlay {
		a.basis = "with each autoscaled pool at its maximum"
	}
	return []resourceLimit{a}
}

func judgePodRange(s *Subject) []ops.Finding {
	ranges := s.podRange()
	if len(ranges) == 0 {
		return []ops.Finding{unknown("", "not checked, because the cluster reports no IPv4 pod range")}
	}
	a := ranges[0]
	if a.allows(s.States) {
		return nil
	}
	var shares []string
	for _, p := range a.peak(s.States) {
		share := fmt.Sprintf("%s %d", p.Name, a.usedBy(p))
		if a.usedBy(p) > p.Count {
			share += " (its maximum)"
		}
		shares = append(shares, share)
	}
	if outside := s.autoProvisioned(); outside > 0 {
		shares = append(shares, fmt.Sprint("auto-provisioned nodes ", outside))
	}
	needed := a.used + a.needed(s.States)
	f := OverridableBlocker("Lower a pool's maximum or count, or expand the pod range.", "%s is too small: at least %d blocks of /24 needed of %d, with %d in use. Each pool's share: %s",
		a.name, needed, a.limit, s.Cluster.Nodes()+s.autoProvisioned(), txt.Enumerate(shares, 12))
	if s.startsRotation() {
		f.Offers = s.smallerRotations()
	} else if s.Intent == nil && s.To.Autoscaler.On {
		f.Offers = s.lowerMaximum(a)
	}
	return []ops.Finding{f}
}

// https://learn.microsoft.com/azure/aks/configure-load-balancer-standard#configure-the-allocated-outbound-ports
const portsPerAddress = 64_000

func (s *Subject) usesOutboundRules() bool {
	return strings.EqualFold(cmp.Or(s.Cluster.Network.OutboundType, "loadBalancer"), "loadBalancer")
}

func (s *Subject) raisesSurge() bool {
	return s.From != nil && s.To != nil && s.To.SurgeAt(s.To.MostNodes()) > s.From.SurgeAt(s.From.MostNodes())
}

// outboundPorts counts each pool as Azure validates it: at its maximum, and with its surge.
func (s *Subject) outboundPorts() []resourceLimit {
	network := s.Cluster.Network
	if !s.usesOutboundRules() || network.PortsPerNode == 0 || network.OutboundIPs == 0 {
		return nil
	}
	a := s.counted("the load balancer", network.OutboundIPs*portsPerAddress, network.PortsPerNode, func(p ops.Pool) int {
		most := p.MostNodes()
		if s.Plan.Upgrades() && p.Name == s.To.Name && p.Count > s.To.Count {
			most = s.To.MostNodes() // its extra nodes are the surge
		}
		return most + p.SurgeAt(most)
	})
	a.basis = "with every pool at its maximum and with its upgrade surge"
	return []resourceLimit{a}
}

func judgePorts(s *Subject) []ops.Finding {
	perNode, all := s.Cluster.Network.PortsPerNode, s.outboundPorts()
	switch {
	case perNode == 0:
		return nil
	case len(all) == 0:
		return []ops.Finding{unknown("", "not checked, because the number of the cluster's outbound addresses is not known")}
	}
	a := all[0]
	needed := a.used + a.needed(s.States)
	if s.Plan.Upgrades() { // an upgrade uses the surge, so it cannot keep a shortage that the cluster already has
		needed = a.used + a.total(s.States[len(s.States)-1]) - a.total(s.States[0])
	}
	if needed <= a.limit || !s.Plan.Upgrades() && a.allows(s.States) {
		return nil
	}
	nodes := needed / perNode
	f := OverridableBlocker(
		fmt.Sprintf("Lower a pool's maximum or surge. Or, with `az aks update`, raise the outbound addresses to %d or lower --load-balancer-outbound-ports to %d.",
			ceilDiv(needed, portsPerAddress), a.limit/nodes/8*8),
		"the load balancer has %d outbound ports, and %d are needed: %d for each of %d nodes, which is every pool at its maximum and with its upgrade surge",
		a.limit, needed, perNode, nodes)
	if s.Intent == nil && s.To.Autoscaler.On && !s.Plan.Upgrades() {
		f.Offers = s.lowerMaximum(a)
		return []ops.Finding{f}
	}
	return []ops.Finding{s.shortfall(a, f)}
}

// lowerMaximum offers the highest maximum that the limit allows, if the change sets one.
func (s *Subject) lowerMaximum(a resourceLimit) []ops.Offer {
	if s.Change.Route != "" || s.From != nil && !s.Change.Edits.Has(props.MaxCount) {
		return nil
	}
	most := sort.Search(s.To.Autoscaler.Max, func(i int) bool {
		return !a.allows([][]ops.Pool{s.States[0], ops.WithPool(s.States[0], s.To.With(props.Set(props.MaxCount, i+1)))})
	})
	if most < max(s.To.Count, s.To.Autoscaler.Min, 1) {
		return nil
	}
	return []ops.Offer{s.OfferWith(fmt.Sprintf("Lower the maximum to %d", most), props.Set(props.MaxCount, most))}
}
