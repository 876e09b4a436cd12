package kubeapi

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"akspool/sim/link"
)

// hostedPool is the system pool that AKS Automatic runs in a subscription of its own, and that ARM does not list:
// https://learn.microsoft.com/azure/aks/automatic/aks-automatic-managed-system-node-pools-about
const hostedPool = "hostedpool"

// isOutside reports whether a node with these labels is auto-provisioned or hosted, and so has no machine in a pool.
func (c *Cluster) isOutside(labels map[string]string) bool {
	name := labels[link.PoolLabel]
	return (labels[link.NodePoolLabel] != "" || name == hostedPool) && !slices.ContainsFunc(c.pools, func(p *pool) bool { return p.Name == name })
}

// addOutsideNode gives the manifest of such a node a machine of its own. Nothing else provisions or removes these.
func (c *Cluster) addOutsideNode(given *corev1.Node) {
	if known, _ := c.findNode(given.Name); c.nodes[given.Name] != nil || !c.restoring() && (known != nil || !c.isOutside(given.Labels)) {
		return
	}
	p := &pool{Pool: link.Pool{
		NodePool: given.Labels[link.NodePoolLabel], OSSKU: "Ubuntu", Labels: maps.Clone(given.Labels),
		Size: link.Size{Name: "Standard_D4s_v5", VCPUs: 4, MemoryMiB: 16 << 10, MaxDataDisks: 8},
	}}
	group := c.cfg.NodeResourceGroup
	if p.NodePool == "" && given.Labels[link.PoolLabel] == hostedPool {
		p.Name, p.Type, p.System, group = hostedPool, "VirtualMachines", true, "hosted-by-aks"
	}
	_, zone, _ := strings.Cut(given.Labels[corev1.LabelTopologyZone], "-")
	id := fmt.Sprintf("azure:///subscriptions/%s/resourceGroups/%s/providers/Microsoft.Compute/virtualMachines/%s", c.subscriptionOf(p), strings.ToLower(group), given.Name)
	n := newNode(p, link.Machine{Name: given.Name, Zone: zone, ProviderID: cmp.Or(given.Spec.ProviderID, id)})
	n.outside, n.rank = true, len(c.nodes)
	c.nodes[given.Name], c.outside = n, append(c.outside, n)
}

func (c *Cluster) subscriptionOf(p *pool) string {
	if p.Name == hostedPool || c.cfg.Subscription == "" {
		return "00000000-0000-4000-8000-000000000000"
	}
	return c.cfg.Subscription
}
