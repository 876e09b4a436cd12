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
	"akspool/ops/props"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

// claim is what one size of a pool would still take of a limit, if it grew to its maximum.
type claim struct {
	cluster *ops.Cluster
	amount  int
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
	l.clusters = len(seq.Group(claims, func(c claim) *ops.Cluster { return c.cluster }))
	l.share = sort.Search(l.free(), func(share int) bool {
		return seq.Sum(claims, func(c claim) int { return min(c.amount, share+1) }) > l.free()
	})
	return l
}

// growing are the sizes of a pool that the autoscaler may add nodes of.
func growing(c *ops.Cluster, p ops.Pool) []ops.SizeCount {
	if c.Stopped || p.Stopped || p.State == ops.Deleting || !p.Range().On {
		return nil
	}
	return seq.Filter(partsOf(p), func(part ops.SizeCount) bool { return part.Autoscaler.Max > part.Count })
}

// claims lists those of the whole region by limit. perNode says what a node takes of each.
func (r *Region) claims(perNode func(*ops.Cluster, ops.Pool, ops.SizeCount) []take) map[string][]claim {
	all := map[string][]claim{}
	for _, c := range r.Clusters {
		for _, p := range c.Pools {
			for _, part := range growing(c, p) {
				for _, t := range perNode(c, p, part) {
					all[t.of] = append(all[t.of], claim{c, (part.Autoscaler.Max - part.Count) * t.amount})
				}
			}
		}
	}
	return all
}

// take is what one node takes of a limit.
type take struct {
	of     string
	amount int
}

// shortage is a limit of which a pool claims more than its share.
type shortage struct {
	limit
	perNode int
}

func (sh shortage) nodes() int { return sh.share / sh.perNode }

// unreachable reports the tightest of the limits that keep a pool below its maximum, if any does.
func (s *subject) unreachable(p ops.Pool, part ops.SizeCount, limits []shortage) []Finding {
	more := part.Autoscaler.Max - part.Count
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
	for _, p := range s.pools {
		for _, part := range growing(&s.Cluster, p) {
			sizes, known := s.catalogue()
			quotas := facts.Quotas.Get(s.Set)
			if !known || !quotas.Known() {
				return nil
			}
			size, listed := sizes.find(part.Size)
			if !listed {
				s.doubt("the vCPUs of "+part.Size, "Azure does not list that size in %s", s.Cluster.Location)
				continue
			}
			var limits []shortage
			for _, name := range size.QuotaNames(p.Spot) {
				l := s.region.quotas.get(name, func() limit { return s.quota(name, sizes, quotas.Value) })
				if l.name == "" {
					s.doubt("the quota "+name, "Azure does not list it in %s", s.Cluster.Location)
					continue
				}
				limits = append(limits, shortage{l, max(1, size.VCPUs)})
			}
			for _, f := range s.unreachable(p, part, limits) {
				if !p.Spot && lifecycle.OfSize(part.Size).NoMoreQuota(s.Now) != "" {
					_, moves := s.otherSize(p, part)
					f.Offers = append(f.Offers, moves...)
				}
				findings = append(findings, f)
			}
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
		return s.region.claims(func(_ *ops.Cluster, p ops.Pool, part ops.SizeCount) []take {
			size, _ := sizes.find(part.Size)
			return seq.Map(size.QuotaNames(p.Spot), func(name string) take { return take{name, size.VCPUs} })
		})
	})
	c := s.Cluster
	l := limit{name: fmt.Sprintf("the quota %s in %s", cmp.Or(q.Label, q.Name), c.Location), unit: "vCPUs", used: q.Used, size: q.Limit}.sharedBy(claims[name])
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

// assumedAddresses is a quarter of the subnet that AKS makes for a cluster. A cluster that needs fewer is not worth two requests.
// https://learn.microsoft.com/azure/aks/configure-azure-cni
const assumedAddresses = 1 << 14

// subnetsOf are the lower-case IDs of a pool's subnets. The one that AKS made has the empty ID.
func subnetsOf(p ops.Pool) []string {
	nodes := facts.NodeSubnet(p)
	return slices.Compact([]string{nodes, cmp.Or(strings.ToLower(p.Spec.Text(props.PodSubnet)), nodes)})
}

func subnetLimits(s *subject) (findings []Finding) {
	c := &s.Cluster
	if !slices.ContainsFunc(s.pools, func(p ops.Pool) bool { return len(growing(c, p)) > 0 }) {
		return nil
	}
	// The pod range and the subnet that AKS made are the cluster's alone.
	own := &Region{Clusters: []*ops.Cluster{c}}
	podRange := limit{
		name: "the pod range " + c.Network.PodCIDR, unit: "blocks of /24", used: c.Nodes(), size: check.PodRangeNodes(c.Network),
		raise: "Expand the pod range, or move workloads to another cluster.",
	}.sharedBy(own.claims(func(*ops.Cluster, ops.Pool, ops.SizeCount) []take { return []take{{"", 1}} })[""])
	readsOwn := s.region.Thorough || seq.Sum(c.Pools, func(p ops.Pool) int { return p.MostNodes() * check.AddressesPerNode(p, c.Network, "") }) > assumedAddresses
	for _, p := range s.pools {
		for _, part := range growing(c, p) {
			var limits []shortage
			if podRange.size > 0 {
				limits = append(limits, shortage{podRange, 1})
			}
			for _, id := range seq.Filter(subnetsOf(p), func(id string) bool { return id != "" || readsOwn }) {
				users := s.region
				if id == "" {
					users = own
				}
				if l, known := s.subnet(id, users); known {
					limits = append(limits, shortage{l, check.AddressesPerNode(p, c.Network, id)})
				}
			}
			findings = append(findings, s.unreachable(p, part, limits)...)
		}
	}
	return findings
}

func (s *subject) subnet(id string, users *Region) (_ limit, known bool) {
	network := facts.Networks.At(s.Set, facts.NetworkOf(id))
	if !network.Known() {
		return limit{}, false
	}
	usage, err := network.Value.Subnet(id)
	if err != nil {
		s.doubt(facts.Subnets.Phrase(id), "%s", err)
		return limit{}, false
	}
	return users.subnets.get(id, func() limit {
		claims := users.netClaims.get(struct{}{}, func() map[string][]claim {
			return users.claims(func(c *ops.Cluster, p ops.Pool, _ ops.SizeCount) []take {
				return seq.Map(subnetsOf(p), func(id string) take { return take{id, check.AddressesPerNode(p, c.Network, id)} })
			})
		})
		return limit{
			name: facts.Subnets.Phrase(id), unit: "addresses", used: usage.Used, size: usage.Limit, raise: "Rotate the pool into a larger subnet.",
		}.sharedBy(claims[id])
	}), true
}
