package check

import (
	"slices"
	"strings"

	"akspool/ops"
	"akspool/ops/cost"
	"akspool/ops/facts"
	"akspool/ops/seq"
)

// claims are what the change takes from the quotas and subnets that other pools may share, and what it gives back. They ask for no
// fact: the checks have read the limits of a change that takes any.
func (s *Subject) claims() (claims []ops.LimitClaim) {
	var quotas, subnets []string
	sizes := facts.Sizes.Peek(s.Facts).Value
	for _, p := range s.Touched(slices.Concat(s.States...)) {
		for _, part := range p.Sizes() {
			if size, listed := sizes.Find(part.Size); listed {
				quotas = append(quotas, size.QuotaNames(p.Spot)...)
			}
		}
		subnets = append(subnets, seq.Map(AddressesOf(p, s.Cluster.Network), func(a Addresses) string { return a.Subnet })...)
	}
	add := func(c ops.LimitClaim, a resourceLimit) {
		peak, end := a.peakAndEnd(s.States)
		c.Name, c.Used, c.Limit, c.Peak, c.End = a.name, a.used, a.limit, peak-a.used, end-a.used
		if s.Intent == nil && s.From != nil && cost.KeepsDisks(*s.From) {
			c.End = max(0, c.End) // deallocated machines keep their quota and their addresses
		}
		if c.Peak != 0 || c.End != 0 {
			claims = append(claims, c)
		}
	}
	for _, name := range seq.Distinct(quotas) {
		a, listed := s.quota(facts.Quotas.Peek(s.Facts).Value, name)
		add(ops.LimitClaim{Check: checkQuota, Key: strings.ToLower(s.Cluster.ID.Subscription + "/" + s.Cluster.Location + "/" + name), Unit: "vCPUs", Known: listed}, a)
	}
	for _, id := range seq.Distinct(subnets) {
		usage, key := facts.Subnets.PeekAt(s.Facts, id), id
		if id == "" {
			key = s.Cluster.ID.String()
		}
		add(ops.LimitClaim{Check: checkSubnet, Key: key, Unit: "addresses", Known: usage.Known()}, s.subnet(usage.Value, id))
	}
	return claims
}
