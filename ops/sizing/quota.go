package sizing

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/lifecycle"
	"akspool/ops/seq"
)

// Region is the vCPU quotas of one subscription in one region, which all its clusters there share.
type Region struct {
	Subscription, SubscriptionName, Name string

	Uses []QuotaUse
	At   time.Time
	Err  *errs.Error // why there are no Uses
	// Doubt says why a use at the maximum is not known.
	Doubt *errs.Error
}

// QuotaUse is a quota with the pools that count against it.
type QuotaUse struct {
	ops.Quota
	Subscription, SubscriptionName, Region string
	// AtMaximum is the use if every autoscaled pool grew to its maximum, or -1 if that is not known.
	AtMaximum int
	Pools     []PoolUse
	Series    lifecycle.Series
}

// PoolUse is the vCPUs that the nodes of one size in a pool take.
type PoolUse struct {
	Cluster   ops.ClusterID `json:"cluster"`
	Pool      string        `json:"pool"`
	Size      string        `json:"vmSize"`
	Used      int           `json:"used"`
	AtMaximum int           `json:"atMaximum"`
}

// Count fills in the Uses, from all the subscription's clusters in the region. It leaves out the limits that are not of vCPUs.
func (r *Region) Count(quotas ops.Quotas, sizes ops.Sizes, clusters []*ops.Cluster) {
	pools := map[string][]PoolUse{}
	for _, c := range clusters {
		if c.Partial {
			r.Doubt = cmp.Or(r.Doubt, errs.Errorf(errs.Remote, "Azure's reply about cluster %s is incomplete", c.ID.Short()))
		}
		for _, p := range seq.Filter(c.Pools, func(p ops.Pool) bool { return !p.Stopped && !c.Stopped }) {
			for _, part := range p.Sizes() {
				most := max(part.Count, part.Autoscaler.Max)
				if p.Autoscaler.On {
					most = p.MostNodes()
				}
				size, listed := sizes.Find(part.Size)
				if !listed {
					if most > part.Count {
						r.Doubt = cmp.Or(r.Doubt, errs.Errorf(errs.Remote, "Azure does not list %s, the size of pool %s of cluster %s", part.Size, p.Name, c.ID.Short()))
					}
					continue
				}
				for _, name := range size.QuotaNames(p.Spot) {
					pools[name] = append(pools[name], PoolUse{c.ID, p.Name, size.Name, part.Count * size.VCPUs, most * size.VCPUs})
				}
			}
		}
	}
	for _, q := range seq.Filter(quotas, ops.Quota.OfVCPUs) {
		use := QuotaUse{Quota: q, Subscription: r.Subscription, SubscriptionName: r.SubscriptionName, Region: r.Name,
			Pools: pools[strings.ToLower(q.Name)], Series: lifecycle.OfFamily(q.Name), AtMaximum: -1}
		if r.Doubt == nil {
			use.AtMaximum = q.Used + seq.Sum(use.Pools, func(p PoolUse) int { return p.AtMaximum - p.Used })
		}
		r.Uses = append(r.Uses, use)
	}
}

// InUse reports whether the quota bears on the pools that exist. The region's total always does.
func (u QuotaUse) InUse() bool {
	return u.Used > 0 || len(u.Pools) > 0 || strings.EqualFold(u.Name, ops.RegionalQuota)
}

// Problem is a few words, and empty if the quota has room for what its pools may do.
func (u QuotaUse) Problem() string {
	switch {
	case u.InUse() && u.Free() == 0:
		return "used up"
	case u.AtMaximum > u.Limit:
		return "limits autoscaling"
	}
	return ""
}

// Remarks are the quota's problem and its series' status, as far as it has them.
func (u QuotaUse) Remarks(now time.Time) string {
	return strings.Join(slices.DeleteFunc([]string{u.Problem(), u.Series.Status(now)}, func(s string) bool { return s == "" }), ", ")
}

// Share is the part of the limit that is used, or would be at the maximum.
func (u QuotaUse) Share() float64 {
	return float64(max(u.Used, u.AtMaximum)) / float64(max(u.Limit, 1))
}

// Uses are the quotas of all regions: first those with a problem, then the others in use, and each group the fullest first.
func Uses(regions []Region) []QuotaUse {
	rank := func(u QuotaUse) int {
		return slices.Index([]bool{u.InUse() && u.Free() == 0, u.Problem() != "", u.InUse(), true}, true)
	}
	uses := slices.Concat(seq.Map(regions, func(r Region) []QuotaUse { return r.Uses })...)
	slices.SortFunc(uses, func(a, b QuotaUse) int {
		return cmp.Or(rank(a)-rank(b), cmp.Compare(b.Share(), a.Share()),
			cmp.Compare(a.SubscriptionName, b.SubscriptionName), cmp.Compare(a.Subscription, b.Subscription), cmp.Compare(a.Region, b.Region), cmp.Compare(a.Name, b.Name))
	})
	return uses
}

// Gaps says in sentences what could not be read.
func Gaps(regions []Region) (gaps []string) {
	for _, r := range regions {
		place := "subscription " + cmp.Or(r.SubscriptionName, r.Subscription) + " in " + r.Name
		if r.Err != nil {
			gaps = append(gaps, "the quota of "+place+" could not be read: "+r.Err.Error())
		} else if r.Doubt != nil {
			gaps = append(gaps, "the use at the maximum is unknown for "+place+": "+r.Doubt.Error())
		}
	}
	return gaps
}
