package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"akspool/ops"
	"akspool/ops/facts"
	"akspool/ops/lifecycle"
	"akspool/ops/props"
	"akspool/ops/txt"
)

// The rules in this file find shortages in Azure: of vCPU quota, machines and addresses.

func (s poolInquiry) quota() *Cause {
	found := s.errors(NoQuota)
	size, known := s.Sizes.Value.Find(s.pool.Size)
	tight, counted := s.Quotas.Value.Tightest(size, s.pool.Spot)
	if known && counted && s.errorsMatter() {
		nodes, needs := 1, "one more "+size.Name+" needs"
		// A pool that someone has to grow gets all its nodes or none, whereas the autoscaler's failures show by themselves.
		if s.limited() && !s.canAutoscale() && s.pool.State == ops.Succeeded && tight.Free() >= size.VCPUs {
			if nodes = s.nodesNeeded(s.pool, s.demands); nodes > 1 {
				needs = fmt.Sprintf("the %d more %s for the Pending pods need", nodes, size.Name)
			}
		}
		if len(found) > 0 || tight.Free() < nodes*size.VCPUs && s.needsNodes() {
			found = append(found, evidence(facts.Quotas.Name, s.Quotas.At, "%s: %d of %d used, and %s %d", tight.Label, tight.Used, tight.Limit, needs, nodes*size.VCPUs))
		}
	}
	if len(found) == 0 {
		return nil
	}
	offers, none := s.otherFamily()
	closed := lifecycle.OfSize(s.pool.Size).NoMoreQuota(s.Now)
	if family, listed := s.Quotas.Value.Find(size.Family); s.pool.Spot || listed && family.Free() > tight.Free() && family.Free() >= size.VCPUs {
		closed = "" // it is the region's total or the Spot quota that is short
	}
	fix := "Request more quota, or add a pool of a comparable size that has quota."
	switch {
	case closed != "":
		fix = txt.Sentences(closed, cmp.Or(none, "Add a pool of a comparable size that has quota."))
	case none != "":
		fix = none + " Request more quota."
	}
	return &Cause{
		ID: NoQuota, Summary: fmt.Sprintf("The subscription has no vCPU quota for more %s in %s", s.pool.Size, s.Cluster.Location),
		Evidence: found, Fix: fix, Offers: offers,
	}
}

func (s poolInquiry) capacity() *Cause {
	found := s.errors(NoCapacity)
	if size, known := s.Sizes.Value.Find(s.pool.Size); known && s.needsNodes() {
		zones := s.pool.Zones()
		barred := len(zones) > 0 && !slices.ContainsFunc(zones, func(z string) bool { return !slices.Contains(size.RestrictedZones, z) })
		if size.Restricted || barred {
			found = append(found, evidence(facts.Sizes.Name, s.Sizes.At, "%s is restricted for this subscription where the pool runs", size.Name))
		}
	}
	if len(found) == 0 {
		return nil
	}
	what := s.pool.Size
	if s.pool.Spot {
		what = "spot " + what
	}
	offers, none := s.otherFamily()
	return &Cause{
		ID: NoCapacity, Summary: fmt.Sprintf("Azure cannot allocate more %s for pool %s", what, s.pool.Name), Evidence: found,
		Fix: txt.Sentences("Add a pool of another size, zone or priority. More quota would not help.", none), Offers: offers,
	}
}

func (s poolInquiry) addresses() *Cause {
	found := s.errors(NoAddresses)
	if subnet := s.subnet(); subnet.Known() && subnet.Value.Limit > 0 && s.needsNodes() {
		need := 1
		if net := s.Cluster.Network; net.Plugin == "azure" && !net.Overlay && !s.pool.Spec.Has(props.PodSubnet) {
			need += s.pool.Spec.Int(props.MaxPods)
		}
		if free := subnet.Value.Limit - subnet.Value.Used; free < need {
			found = append(found, evidence("subnet", subnet.At, "%d of %d addresses are free, and one more node needs %d", free, subnet.Value.Limit, need))
		}
	}
	if len(found) == 0 {
		return nil
	}
	fix := "Add a pool in another subnet; on an overlay network, lower another pool's maximum."
	if slices.ContainsFunc(found, func(e Evidence) bool { return strings.Contains(e.Text, "OutboundPorts") }) {
		fix = "Give the load balancer another outbound address, or fewer ports for each node."
	}
	return &Cause{ID: NoAddresses, Summary: fmt.Sprintf("The network has no room for another node of pool %s", s.pool.Name), Evidence: found, Fix: fix}
}

func (s poolInquiry) throttled() *Cause {
	found := s.errors(Throttled)
	if len(found) == 0 {
		return nil
	}
	return &Cause{
		ID: Throttled, Summary: fmt.Sprintf("Azure is throttling the requests that would grow pool %s", s.pool.Name), Evidence: found,
		Fix: "Wait, and slow down whatever else calls Azure in this subscription.",
	}
}

// subnet is not read for a pool that the operator did not ask about.
func (s poolInquiry) subnet() (usage ops.Reading[ops.SubnetUsage]) {
	if s.asked == "" || s.asked == s.pool.Name {
		usage = facts.Subnets.At(s.Set, facts.NodeSubnet(s.pool))
	}
	return usage
}
