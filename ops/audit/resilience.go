package audit

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"akspool/ops"
	"akspool/ops/props"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

func fewestNodes(p ops.Pool) int {
	if r := p.Range(); r.On {
		return r.Min
	}
	return p.Count
}

func singleSystemNode(s *subject) []Finding {
	c, system := s.Cluster, seq.Filter(s.pools, ops.Pool.System)
	managed := c.HostedSystem || slices.ContainsFunc(c.Pools, func(p ops.Pool) bool { return p.Mode == "ManagedSystem" })
	// A rotation changes counts and switches autoscalers off, and a stopped cluster may report a count of 0.
	if managed || c.Partial || seq.Sum(system, fewestNodes) != 1 || slices.ContainsFunc(system, func(p ops.Pool) bool { return p.Claimed }) {
		return nil
	}
	p, _ := seq.Find(system, func(p ops.Pool) bool { return fewestNodes(p) == 1 })
	const risk = "While that node is down, so are the cluster's DNS and metrics. AKS requires two."
	f := Finding{
		Severity: High, Pool: p.Name, Brief: "one System node", Fix: "Give the pool at least two nodes.",
		Message: fmt.Sprintf("Pool %s has the cluster's only System node. %s", p.Name, risk),
	}
	if p.Count > 1 {
		f.Severity, f.Brief = Medium, "may shrink to one System node"
		f.Message = fmt.Sprintf("The autoscaler may shrink pool %s until the cluster has one System node. %s", p.Name, risk)
	}
	part, label := p.ScaledSizes()[0], "Scale "+p.Name+" to 2 nodes"
	if a := &part.Autoscaler; a.On {
		a.Min, a.Max, label = a.Min+1, max(a.Min+1, a.Max), "Raise the minimum of "+p.Name+" to 2"
	} else {
		part.Count++
	}
	f.Offers = []ops.Offer{s.resize(p, part, label)}
	return []Finding{f}
}

func burstableSystemPools(s *subject) (findings []Finding) {
	for _, p := range seq.Filter(s.pools, ops.Pool.System) {
		for _, part := range seq.Filter(p.ScaledSizes(), func(part ops.SizeCount) bool { return ops.SizeFamily(part.Size) == "B" }) {
			f := Finding{
				Severity: Medium, Pool: p.Name, Brief: "burstable System nodes",
				Message: fmt.Sprintf("Pool %s has the burstable size %s, which AKS does not support in a System pool. When a node runs out of CPU credits, the cluster's DNS slows down with it.", p.Name, part.Size),
			}
			f.Fix, f.Offers = s.otherSize(p, part)
			findings = append(findings, f)
		}
	}
	return findings
}

const regionZones = 3

func singleZones(s *subject) []Finding {
	return s.eachPool(func(p ops.Pool) *Finding {
		// akspool can give zones only to a scale set. The two kinds of group keep a pool in one place on purpose.
		zones := p.Zones()
		if spansZones(zones) || p.Type != ops.ScaleSet || p.MostNodes() == 0 && !s.Cluster.Stopped && !p.Stopped ||
			p.Spec.Has(props.PlacementGroup) || p.Spec.Has(props.HostGroup) || spansZones(s.zonesOfPeers(p)) {
			return nil
		}
		sizes, known := s.catalogueFor(p.Size)
		size, listed := sizes.find(p.Size)
		if !known || sizes.zones < regionZones || listed && len(size.Zones) < 2 {
			return nil
		}
		f := &Finding{Severity: Low, Brief: "no availability zone", Fix: "Rotate the pool into several zones. A pod with a zonal disk can run only in its disk's zone."}
		where, loss := "in no availability zone", "the whole pool"
		if len(zones) == 1 {
			f.Brief, where = "one availability zone", "only in zone "+txt.Clean(zones[0])
		}
		if p.System() {
			f.Severity, loss = Medium, "the whole pool, and the cluster's DNS with it"
		}
		f.Message = fmt.Sprintf("Pool %s is %s, although %s has %d. The outage of one zone can take down %s.", p.Name, where, s.Cluster.Location, sizes.zones, loss)
		if listed {
			f.Offers = []ops.Offer{s.offer(ops.Rotate, p, "Rotate "+p.Name+" into zones "+strings.Join(size.Zones, ", "), props.Set(props.Zones, size.Zones))}
		}
		return f
	})
}

// https://learn.microsoft.com/azure/aks/configure-automatic-zone-placement
func spansZones(zones []string) bool {
	return len(zones) > 1 || len(zones) == 1 && strings.EqualFold(zones[0], "auto")
}

// zonesOfPeers are the zones of all the pools that can run a pool's pods, since a pool for each zone is a usual design.
// https://learn.microsoft.com/azure/aks/cluster-autoscaler-overview#best-practices-and-considerations
func (s *subject) zonesOfPeers(p ops.Pool) (zones []string) {
	if !p.System() && len(p.Zones()) == 0 {
		return nil
	}
	for _, other := range s.Cluster.Pools {
		if other.Mode == p.Mode && (p.System() || other.OS == p.OS && other.Spot == p.Spot && strings.EqualFold(other.Size, p.Size) &&
			props.Taints.Same(other.Spec, p.Spec) && maps.Equal(commonLabels(other), commonLabels(p))) {
			zones = append(zones, other.Zones()...)
		}
	}
	return seq.Distinct(zones)
}

// commonLabels leave out those that only name the pool or its zone.
func commonLabels(p ops.Pool) map[string]string {
	labels, zones := p.Spec.Pairs(props.Labels), p.Zones()
	maps.DeleteFunc(labels, func(_, value string) bool {
		return value == p.Name || len(zones) == 1 && strings.HasSuffix(value, zones[0])
	})
	return labels
}
