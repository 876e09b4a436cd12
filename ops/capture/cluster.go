package capture

import (
	"cmp"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"akspool/ops"
	"akspool/ops/facts"
	"akspool/ops/props"
	"akspool/ops/seq"
)

// clusterBody is a cluster as ARM lists it.
type clusterBody struct {
	ID         string     `json:"id"`
	Location   string     `json:"location"`
	SKU        props.Spec `json:"sku"`
	Properties props.Spec `json:"properties"`
}

// setting is an edit that leaves a zero value out.
func setting[T comparable](path string, value T) props.Edit {
	if value == *new(T) {
		return props.Edit{Path: path}
	}
	return props.Edit{Path: path, JSON: compact(value)}
}

func word(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

// copyCluster writes back what akspool has read of the cluster, except how it is reached: the copy has to answer.
func (c *copier) copyCluster() {
	real, network := c.cluster, c.cluster.Network
	if prefix, err := netip.ParsePrefix(network.PodCIDR); c.on {
		network.PodCIDR = word(err == nil && prefix.Addr().Is4(), "10.0.0.0/"+strconv.Itoa(prefix.Bits()))
	}
	var profiles []props.Spec
	for i, p := range c.copyPools() {
		profiles = append(profiles, p.Spec.With(setting("name", p.Name)))
		c.copy.Pools = append(c.copy.Pools, Renamed{real.Pools[i].Name, p.Name})
	}
	c.body = clusterBody{
		ID: c.copy.Cluster.String(), Location: real.Location, SKU: props.Spec("{}").With(setting("name", word(real.Automatic, "Automatic")), setting("tier", real.Tier)),
		Properties: props.Spec("{}").With(
			setting("provisioningState", real.State), setting("kubernetesVersion", real.Version), setting("currentKubernetesVersion", real.Version),
			setting("supportPlan", word(real.LongTerm, "AKSLongTermSupport")), setting("nodeResourceGroup", c.azure(real.NodeGroup)), setting("maxAgentPools", real.MaxPools),
			setting("windowsProfile.licenseType", cmp.Or(word(real.HybridBenefit, "Windows_Server"), word(real.WindowsProfile, "None"))),
			setting("nodeProvisioningProfile.mode", word(real.AutoProvisioning, "Auto")), setting("hostedSystemProfile.enabled", real.HostedSystem),
			setting("autoUpgradeProfile.upgradeChannel", real.UpgradeChannel), setting("autoUpgradeProfile.nodeOSUpgradeChannel", real.NodeOSChannel),
			setting("addonProfiles.azurepolicy.enabled", real.PolicyAddon),
			setting("networkProfile.networkPlugin", network.Plugin), setting("networkProfile.networkPluginMode", word(network.Overlay, "overlay")),
			setting("networkProfile.podCidr", network.PodCIDR), setting("networkProfile.loadBalancerSku", word(network.BasicBalancer, "basic")),
			setting("networkProfile.outboundType", network.OutboundType),
			setting("networkProfile.loadBalancerProfile.allocatedOutboundPorts", network.PortsPerNode),
			setting("networkProfile.loadBalancerProfile.managedOutboundIPs.count", network.OutboundIPs),
			props.Edit{Path: "agentPoolProfiles", JSON: compact(append([]props.Spec{}, profiles...))},
		),
	}
	for _, p := range real.Pools {
		c.scenario.Exact[0].Pools = append(c.scenario.Exact[0].Pools, c.exactPool(p))
	}
}

func (c *copier) exactPool(p ops.Pool) exactPool {
	name := c.pool(p.Name)
	kept, at := exactPool{Name: name, Machines: c.machines(p)}, "/agentPools/"+name
	if unread := facts.Machines.At(c.set, p.Name).Err; c.opts.Rehearsed == nil {
		c.missed(unread, "the machines of "+name, "the copy has one for each node, and refuses to list them", fault{PathEnd: at + "/machines"})
	} else { // a refusal would pause the rehearsal for what was only a read that failed
		c.lacks(unread, "the machines of "+name, "the copy has one for each node")
	}
	upgrades := facts.Upgrades.At(c.set, p.Name)
	if !c.missed(upgrades.Err, "the upgrades of "+name, "they are unknown on the copy", fault{Path: at + "/upgradeProfiles/"}) {
		kept.LatestImage, kept.Upgrades = upgrades.Value.LatestImage, upgrades.Value.Versions
	}
	if earlier := upgrades.Value.Earlier; len(earlier) > 0 {
		kept.Earlier = usedVersion{earlier[0].Version, earlier[0].Image, max(0, c.set.Now.Sub(earlier[0].Until)).Truncate(time.Second).String()}
	}
	return kept
}

// machines are named after their nodes, because the simulator has one name for both.
func (c *copier) machines(p ops.Pool) (kept []machine) {
	nodes := seq.Filter(c.real.nodes, func(n *corev1.Node) bool { return n.Labels[aksDomain+"agentpool"] == p.Name })
	listed := facts.Machines.At(c.set, p.Name)
	machines := listed.Value
	if !listed.Known() {
		machines = seq.Map(nodes, func(n *corev1.Node) ops.Machine { return ops.Machine{Name: n.Name} })
	}
	nodesKnown := facts.Objects.At(c.set, "nodes").Known()
	if !listed.Known() && !nodesKnown && !p.Stopped {
		machines = make([]ops.Machine, p.Count)
	}
	parked := len(machines) - p.Count // an evicted spot VM is switched off too, but the pool still counts it
	for i, m := range machines {
		n, joined := seq.Find(nodes, func(n *corev1.Node) bool { return m.Is(&ops.Node{Name: n.Name, ProviderID: n.Spec.ProviderID}) })
		if !joined {
			zones := append(p.Zones(), "")
			kept = append(kept, machine{
				Name: c.name(cmp.Or(m.Name, "aks-"+p.Name+"-0-"+strconv.Itoa(i))), Zone: zones[i%max(1, len(zones)-1)], Size: sizeAt(p, i), Unjoined: nodesKnown && !p.Stopped,
				Deallocated: p.Stopped,
			})
			continue
		}
		_, zone, _ := strings.Cut(n.Labels[corev1.LabelTopologyZone], "-")
		off := parked > 0 && slices.ContainsFunc(n.Spec.Taints, func(t corev1.Taint) bool { return t.Key == ops.ShutdownTaint })
		if off {
			parked--
		}
		differing := func(own, pools string) string { return word(!strings.EqualFold(own, pools), own) }
		kept = append(kept, machine{
			Name: c.name(n.Name), Zone: zone, Size: differing(n.Labels[corev1.LabelInstanceTypeStable], p.Size),
			Version:     differing(strings.TrimPrefix(n.Status.NodeInfo.KubeletVersion, "v"), p.Version),
			Image:       differing(n.Labels[aksDomain+"node-image-version"], p.NodeImage()),
			Deallocated: off,
		})
	}
	return kept
}

// sizeAt guesses the size of a machine that has no node, from its place in the pool.
func sizeAt(p ops.Pool, place int) string {
	for _, part := range p.Sizes() {
		if place -= part.Count; place < 0 {
			return word(part.Size != p.Size, part.Size)
		}
	}
	return ""
}
