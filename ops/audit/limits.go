package audit

import (
	"cmp"
	"fmt"
	"slices"
	"sort"
	"strconv"
	"strings"

	"akspool/ops"
	"akspool/ops/check"
	"akspool/ops/facts"
	"akspool/ops/lifecycle"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

// claim is what one size of a pool would still take of a limit, if it grew to its maximum.
type claim struct {
	cluster *ops.Cluster
	amount  int
	fixed   bool // AKS manages the pool, so it cannot be lowered
}

// limit is a quota, a subnet or a pod range, with the claims on it.
type limit struct {
	name, unit string
	used, size int
	claimed    int
	pools      int
	clusters   int
	// share is what each pool may still take, so that all of them fit. The pools that claim more are reported. A pool that is
	// lowered to its share stays within it, whatever is then done about the others.
	share int
	// raise says how to get more, or why there is none to get.
	raise string
}

func (l limit) free() int { return max(0, l.size-l.used) }

func (l limit) sharedBy(claims []claim) limit {
	l.claimed, l.pools = seq.Sum(claims, func(c claim) int { return c.amount }), len(claims)
	if l.share = l.free(); l.claimed <= l.free() {
		return l
	}
	l.clusters = len(seq.Group(claims, func(c claim) *ops.Cluster { return c.cluster }))
	l.share = sort.Search(l.free(), func(share int) bool {
		return seq.Sum(claims, func(c claim) int {
			if c.fixed {
				return c.amount
			}
			return min(c.amount, share+1)
		}) > l.free()
	})
	return l
}

// growth is one size of a pool that the autoscaler may add nodes of.
type growth struct {
	pool *ops.Pool
	ops.SizeCount
	addresses []check.Addresses
	audited   bool
}

func (g growth) claim(c *ops.Cluster, perNode int) claim {
	return claim{c, g.more() * perNode, !g.audited}
}

func (g growth) more() int { return g.Autoscaler.Max - g.Count }

func (r *Region) growthOf(c *ops.Cluster) []growth {
	return r.growths.get(reading{c.ID, c.Partial}, func() (all []growth) {
		for i, p := range c.Pools {
			if c.Stopped || p.Stopped || p.State == ops.Deleting || !p.Range().On {
				continue
			}
			for _, part := range p.ScaledSizes() {
				if part.Autoscaler.Max > part.Count {
					all = append(all, growth{&c.Pools[i], part, check.AddressesOf(p, c.Network), audited(c, p)})
				}
			}
		}
		return all
	})
}

// growing is the cluster's growth in the pools that are audited.
func (s *subject) growing() []growth {
	return seq.Filter(s.region.growthOf(&s.Cluster), func(g growth) bool { return g.audited })
}

// claimsOf lists the claims of some clusters by limit. takes says what one node takes of each limit.
func (r *Region) claimsOf(clusters []*ops.Cluster, takes func(g growth, take func(of string, amount int))) map[string][]claim {
	all := map[string][]claim{}
	for _, c := range clusters {
		for _, g := range r.growthOf(c) {
			takes(g, func(of string, amount int) { all[of] = append(all[of], g.claim(c, amount)) })
		}
	}
	return all
}

// shortage is a limit of which a pool claims more than its share.
type shortage struct {
	limit
	perNode int
}

func (sh shortage) nodes() int { return sh.share / sh.perNode }

// unreachable reports the tightest of the limits that keep a pool below its maximum, if any does.
func (s *subject) unreachable(g growth, limits []shortage) []Finding {
	p, part, more := *g.pool, g.SizeCount, g.more()
	limits = seq.Filter(limits, func(sh shortage) bool { return sh.nodes() < more })
	if len(limits) == 0 {
		return nil
	}
	tightest := slices.MinFunc(limits, func(a, b shortage) int { return cmp.Or(a.nodes()-b.nodes(), a.free()/a.perNode-b.free()/b.perNode) })
	alone := slices.Min(seq.Map(limits, func(sh shortage) int { return sh.free() / sh.perNode }))
	f := Finding{Severity: Low, Pool: p.Name, Brief: fmt.Sprintf("maximum of %d is not assured", part.Autoscaler.Max)}
	f.Message = fmt.Sprintf("Pool %s may grow from %d to %s of %s, which takes %d more %s, and %s has %d free (%d of %d in use).",
		p.Name, part.Count, txt.Plural(part.Autoscaler.Max, "node"), part.Size, more*tightest.perNode, tightest.unit, tightest.name, tightest.free(), tightest.used, tightest.size)
	if tightest.pools > 1 {
		f.Message += fmt.Sprintf(" It is shared by %d autoscaled pools in %s, which would take %d more in all.", tightest.pools, txt.Plural(tightest.clusters, "cluster"), tightest.claimed)
	}
	switch {
	case alone == 0:
		f.Severity, f.Brief, f.Message = High, "cannot add a node", f.Message+" The autoscaler cannot add a single node."
	case alone < more:
		f.Severity, f.Brief = Medium, fmt.Sprintf("can reach %d of %d nodes", part.Count+alone, part.Autoscaler.Max)
		f.Message += fmt.Sprintf(" Pods will stay Pending once the pool has %s.", txt.Plural(part.Count+alone, "node"))
	default:
		f.Message += " Pods will stay Pending if they grow at the same time."
	}
	f.Fix = strings.Join(slices.Compact(seq.Map(limits, func(sh shortage) string { return sh.raise })), " ")
	if part.Autoscaler.Max = part.Count + tightest.nodes(); part.Autoscaler.Max >= max(1, part.Autoscaler.Min) {
		f.Fix += " Or lower the maximum."
		f.Offers = []ops.Offer{s.resize(p, part, fmt.Sprintf("Lower the maximum of %s to %d", p.Name, part.Autoscaler.Max))}
	}
	return []Finding{f}
}

func quotaLimits(s *subject) (findings []Finding) {
	growing := s.growing()
	if len(growing) == 0 {
		return nil
	}
	sizes, known := s.anyCatalogue()
	quotas := facts.Quotas.Get(s.Set)
	if !known || !quotas.Known() {
		return nil
	}
	const checkQuota = "Compare the pool's maximum with its quota in the Azure portal."
	for _, g := range growing {
		size, listed := sizes.find(g.Size)
		if !listed {
			s.doubt("the vCPUs of "+g.Size, checkQuota, "Azure does not list that size in %s", s.Cluster.Location)
			continue
		}
		var limits []shortage
		for _, name := range size.QuotaNames(g.pool.Spot) {
			l := s.region.quotas.get(name, func() limit { return s.quota(name, sizes, quotas.Value) })
			if l.name == "" {
				s.doubt("the quota "+name, checkQuota, "Azure does not list it in %s", s.Cluster.Location)
				continue
			}
			limits = append(limits, shortage{l, max(1, size.VCPUs)})
		}
		for _, f := range s.unreachable(g, limits) {
			if !g.pool.Spot && lifecycle.OfSize(g.Size).NoMoreQuota(s.Now) != "" {
				_, moves := s.otherSize(*g.pool, g.SizeCount)
				f.Offers = append(f.Offers, moves...)
			}
			findings = append(findings, f)
		}
	}
	return findings
}

// quota is zero if Azure does not list it.
func (s *subject) quota(name string, sizes catalogue, quotas ops.Quotas) limit {
	q, listed := quotas.Find(name)
	if !listed {
		return limit{}
	}
	claims := s.region.quotaClaims.get(struct{}{}, func() map[string][]claim {
		return s.region.claimsOf(s.region.Clusters, func(g growth, take func(string, int)) {
			size, _ := sizes.find(g.Size)
			for _, name := range size.QuotaNames(g.pool.Spot) {
				take(name, size.VCPUs)
			}
		})
	})
	c := s.Cluster
	l := limit{name: fmt.Sprintf("the quota %s in %s", q.Title(), c.Location), unit: "vCPUs", used: q.Used, size: q.Limit}.sharedBy(claims[name])
	ofFamily, _ := seq.Find(sizes.all, func(size ops.Size) bool { return strings.EqualFold(size.Family, name) })
	if closed := lifecycle.OfSize(ofFamily.Name).NoMoreQuota(s.Now); closed != "" {
		l.raise = closed + " Move the pool to another size."
		return l
	}
	kind := "dedicated"
	if name == ops.SpotQuota {
		kind = "lowPriority"
	}
	// https://learn.microsoft.com/cli/azure/quota#az-quota-update
	l.raise = "Request more quota with " + command("az", "quota", "update", "--resource-name", q.Name, "--resource-type", kind,
		"--scope", "/subscriptions/"+c.ID.Subscription+"/providers/Microsoft.Compute/locations/"+c.Location,
		"--limit-object", "value="+strconv.Itoa(l.used+l.claimed)) + "."
	return l
}

// assumedAddresses are what a Quick audit takes for granted in the subnet that AKS made, which is usually a /16.
const assumedAddresses = 1 << 14

func takeAddresses(g growth, take func(string, int)) {
	for _, a := range g.addresses {
		take(a.Subnet, a.Count)
	}
}

func subnetLimits(s *subject) (findings []Finding) {
	growing := s.growing()
	if len(growing) == 0 {
		return nil
	}
	podRange, subnets := s.podRange(), map[string]limit{}
	for _, g := range growing {
		var limits []shortage
		if podRange.size > 0 {
			limits = append(limits, shortage{podRange, 1})
		}
		for _, a := range g.addresses {
			if _, seen := subnets[a.Subnet]; !seen {
				subnets[a.Subnet] = s.subnet(a.Subnet)
			}
			if l := subnets[a.Subnet]; l.name != "" {
				limits = append(limits, shortage{l, a.Count})
			}
		}
		findings = append(findings, s.unreachable(g, limits)...)
	}
	return findings
}

func (s *subject) podRange() limit {
	c := &s.Cluster
	claims := seq.Map(s.region.growthOf(c), func(g growth) claim { return g.claim(c, 1) })
	return limit{
		name: "the pod range " + c.Network.PodCIDR, unit: "blocks of /24", used: c.Nodes(), size: check.PodRangeNodes(c.Network),
		raise: "Expand the pod range, or move workloads to another cluster.",
	}.sharedBy(claims)
}

// subnet is zero if it is not known, or is taken to be large enough. The one that AKS made has the empty ID, and is not shared.
func (s *subject) subnet(id string) limit {
	r := s.region
	var own []claim
	if id == "" {
		own = r.claimsOf([]*ops.Cluster{&s.Cluster}, takeAddresses)[id]
		perNode := 1
		if network := s.Cluster.Network; network.Plugin == "azure" && !network.Overlay {
			perNode += 250 // the most pods that a node can have
		}
		if r.Quick && s.Cluster.Nodes()*perNode+seq.Sum(own, func(c claim) int { return c.amount }) <= assumedAddresses {
			s.assumedSubnet = true
			return limit{}
		}
	}
	network := facts.Networks.At(s.Set, facts.NetworkOf(id))
	if !network.Known() {
		return limit{}
	}
	usage, err := network.Value.Subnet(id)
	if err != nil {
		s.doubt("the size of "+facts.Subnets.Phrase(id), "Compare the pool's maximum with the subnet's free addresses in the Azure portal.", "%s", err)
		return limit{}
	}
	l := limit{name: facts.Subnets.Phrase(id), unit: "addresses", used: usage.Used, size: usage.Limit, raise: "Rotate the pool into a larger subnet."}
	if id == "" {
		return l.sharedBy(own)
	}
	return r.subnets.get(id, func() limit {
		return l.sharedBy(r.netClaims.get(struct{}{}, func() map[string][]claim { return r.claimsOf(r.Clusters, takeAddresses) })[id])
	})
}
