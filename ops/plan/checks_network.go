package plan

import (
	"cmp"
	"fmt"
	"net/netip"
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

// addressesPerNode is what a new node takes from one subnet.
// https://learn.microsoft.com/azure/aks/concepts-network-ip-address-planning
func addressesPerNode(p ops.Pool, network ops.Network, subnet string) int {
	taken, podSubnet := 0, p.Spec.Text(props.PodSubnet)
	if strings.EqualFold(p.Spec.Text(props.Subnet), subnet) {
		if taken++; network.Plugin == "azure" && !network.Overlay && podSubnet == "" {
			taken += cmp.Or(p.Spec.Int(props.MaxPods), 30)
		}
	}
	switch {
	case podSubnet == "" || !strings.EqualFold(podSubnet, subnet):
	case p.Spec.Text(props.PodIPMode) == "StaticBlock":
		taken += ceilDiv(cmp.Or(p.Spec.Int(props.MaxPods), 110)+1, addressBlock) * addressBlock
	default:
		taken += addressBlock
	}
	return taken
}

// subnets are those of the pools that get machines. One that could not be read does not hide what another says.
func (s *subject) subnets() []resourceLimit {
	var ids []string
	for _, p := range append(seq.Map(s.moves, func(m rotate.Move) *ops.Pool { return m.To }), s.to, s.created) {
		if p != nil {
			ids = append(ids, facts.NodeSubnet(*p), cmp.Or(strings.ToLower(p.Spec.Text(props.PodSubnet)), facts.NodeSubnet(*p)))
		}
	}
	var all []resourceLimit
	for _, id := range seq.Distinct(ids) {
		if usage := facts.Subnets.At(s.facts, id); usage.Known() {
			all = append(all, resourceLimit{name: facts.Subnets.Phrase(id), used: usage.Value.Used, limit: usage.Value.Limit, usedBy: func(p ops.Pool) int {
				return p.Count * addressesPerNode(p, s.cluster.Network, id)
			}})
		}
	}
	return all
}

func judgeSubnets(s *subject) []ops.Finding {
	const fix = "Enlarge the subnet, or put a new pool in another."
	var findings []ops.Finding
	s.dependOnCount()
	for _, a := range s.subnets() {
		if a.holds(s.states) {
			findings = append(findings, s.unreachableMaximum(a, fix)...)
			continue
		}
		pool := cmp.Or(s.created, s.to, s.from)
		perNode := a.usedBy(*pool) / max(1, pool.Count)
		findings = append(findings, s.shortfall(a, overridableBlocker(fix, "%s is too small: %d addresses needed at %d a node, %d free (%d of %d in use)",
			a.name, a.needed(s.states), perNode, a.free(), a.used, a.limit)))
	}
	return findings
}

func (s *subject) hasPodRange() bool {
	return s.cluster.Network.Overlay || s.cluster.Network.Plugin == "kubenet"
}

// podRange counts blocks of /24, one a node. With overlay, Azure counts an autoscaled pool at its maximum.
// https://learn.microsoft.com/azure/aks/concepts-network-azure-cni-overlay#ip-address-planning
func (s *subject) podRange() []resourceLimit {
	prefix, err := netip.ParsePrefix(s.cluster.Network.PodCIDR)
	if !s.hasPodRange() || err != nil || !prefix.Addr().Is4() || prefix.Bits() > 24 {
		return nil
	}
	return []resourceLimit{s.counted("the pod range "+prefix.String(), 1<<(24-prefix.Bits()), func(p ops.Pool) int {
		if s.cluster.Network.Overlay {
			return max(p.Count, p.Autoscaler.Max)
		}
		return p.Count
	})}
}

func judgePodRange(s *subject) []ops.Finding {
	ranges := s.podRange()
	if len(ranges) == 0 {
		return []ops.Finding{unknown("", "not checked, as the cluster reports no IPv4 pod range")}
	}
	a := ranges[0]
	if a.holds(s.states) {
		return nil
	}
	var shares []string
	for _, p := range a.peak(s.states) {
		share := fmt.Sprintf("%s %d", p.Name, a.usedBy(p))
		if a.usedBy(p) > p.Count {
			share += " (its maximum)"
		}
		shares = append(shares, share)
	}
	needed := a.used + a.needed(s.states)
	f := overridableBlocker("Lower a pool's maximum or count, or expand the pod range.", "%s is too small: at least %d blocks of /24 needed of %d, with %d in use. Each pool's share: %s",
		a.name, needed, a.limit, s.cluster.Nodes(), txt.Enumerate(shares, 12))
	if s.startsRotation() {
		f.Offers = s.smallerRotations()
	} else if s.intent == nil && s.to.Autoscaler.On && s.change.Route == "" {
		if most := s.to.Autoscaler.Max - (needed - a.limit); most >= max(s.to.Count, s.to.Autoscaler.Min, 1) {
			f.Offers = []ops.Offer{s.offerWith(fmt.Sprintf("Lower the maximum to %d", most), props.Set(props.MaxCount, most))}
		}
	}
	return []ops.Finding{f}
}

// https://learn.microsoft.com/azure/aks/configure-load-balancer-standard#configure-the-allocated-outbound-ports
const portsPerAddress = 64_000

func (s *subject) usesOutboundRules() bool {
	return strings.EqualFold(cmp.Or(s.cluster.Network.OutboundType, "loadBalancer"), "loadBalancer")
}

func (s *subject) outboundPorts() []resourceLimit {
	network := s.cluster.Network
	if !s.usesOutboundRules() || network.PortsPerNode == 0 || network.OutboundIPs == 0 {
		return nil
	}
	return []resourceLimit{s.counted("the number of outbound ports", network.OutboundIPs*portsPerAddress, func(p ops.Pool) int { return p.Count * network.PortsPerNode })}
}

func judgePorts(s *subject) []ops.Finding {
	perNode, all := s.cluster.Network.PortsPerNode, s.outboundPorts()
	switch {
	case perNode == 0:
		return nil
	case len(all) == 0:
		return []ops.Finding{unknown("", "not checked, as the number of the cluster's outbound addresses is not known")}
	}
	a, surge := all[0], 0
	for _, p := range a.peak(s.states) {
		surge += p.UpgradeSurge()
	}
	nodes := a.total(a.peak(s.states)) / perNode
	withSurge := (nodes + surge) * perNode
	fix := fmt.Sprintf("With `az aks update`, raise the outbound addresses to %d, or lower --load-balancer-outbound-ports to %d.",
		ceilDiv(withSurge, portsPerAddress), a.limit/max(1, nodes+surge)/8*8)
	arithmetic := fmt.Sprintf("a peak of %s needs %d outbound ports at %d a node, and upgrades' surge of %s %d on top; the load balancer has %d",
		txt.Plural(nodes, "node"), nodes*perNode, perNode, txt.Plural(surge, "node"), surge*perNode, a.limit)
	switch {
	case !a.holds(s.states):
		return []ops.Finding{s.shortfall(a, overridableBlocker(fix, "%s", arithmetic))}
	case withSurge > a.limit && !s.effects.ReimagesNodes:
		return []ops.Finding{warning(fix, "%s, so Azure may refuse this change or the next upgrade", arithmetic)}
	}
	return s.unreachableMaximum(a, "Add an outbound address, or lower the maximum.")
}
