package audit

import (
	"fmt"
	"slices"
	"strings"

	"akspool/ops"
	"akspool/ops/facts"
	"akspool/ops/lifecycle"
	"akspool/ops/props"
	"akspool/ops/seq"
	"akspool/ops/sizing"
	"akspool/ops/txt"
)

// catalogue is the region's sizes, indexed because a fleet looks up thousands.
type catalogue struct {
	all        ops.Sizes
	byName     map[string]ops.Size
	zones      int // that the region has
	comparable *memo[string, []ops.Size]
}

// catalogueID has no subscription if the catalogue is that of AnySubscription.
type catalogueID struct{ subscription, location string }

func (c catalogue) find(name string) (ops.Size, bool) {
	size, listed := c.byName[strings.ToLower(name)]
	return size, listed
}

// AnySubscription is a key of facts.Sizes. It asks for the region's catalogue as any one subscription sees it.
const AnySubscription = "any"

// anyCatalogue is for what all subscriptions have in common, such as a size's vCPUs. It saves a fleet megabytes for each of them.
// It is the subscription's own if the shared one is unreadable, or lacks a size that is needed.
func (s *subject) anyCatalogue() (sizes catalogue, known bool) {
	if s.Optional(func() { sizes, known = s.catalogueAt(AnySubscription) }) {
		return sizes, false
	}
	if known && s.region.allListed.get(struct{}{}, func() bool {
		return !slices.ContainsFunc(s.region.Clusters, func(c *ops.Cluster) bool {
			return slices.ContainsFunc(s.region.growthOf(c), func(g growth) bool { _, listed := sizes.find(g.Size); return !listed })
		})
	}) {
		return sizes, true
	}
	return s.catalogueAt("")
}

// catalogueFor is the subscription's own catalogue. A Quick audit makes do with any in which the size has no restriction.
func (s *subject) catalogueFor(name string) (sizes catalogue, known bool) {
	if s.region.Quick {
		if s.Optional(func() { sizes, _ = s.catalogueAt(AnySubscription) }) {
			return sizes, false
		}
		if size, listed := sizes.find(name); listed && !size.Restricted && len(size.RestrictedZones) == 0 {
			return sizes, true
		}
	}
	return s.catalogueAt("")
}

func (s *subject) catalogueAt(key string) (_ catalogue, known bool) {
	sizes := facts.Sizes.At(s.Set, key)
	if !sizes.Known() {
		return catalogue{}, false
	}
	id := catalogueID{location: strings.ToLower(s.Cluster.Location)}
	if key != AnySubscription {
		id.subscription = s.Cluster.ID.Subscription
	}
	return s.region.catalogues.get(id, func() catalogue {
		c := catalogue{all: sizes.Value, byName: map[string]ops.Size{}, comparable: &memo[string, []ops.Size]{}}
		for _, size := range c.all {
			c.byName[strings.ToLower(size.Name)], c.zones = size, max(c.zones, len(size.Zones)+len(size.RestrictedZones))
		}
		return c
	}), true
}

func retiringSizes(s *subject) (findings []Finding) {
	for _, p := range s.pools {
		for _, part := range p.ScaledSizes() {
			series := s.region.series.get(part.Size, func() lifecycle.Series { return lifecycle.OfSize(part.Size) })
			if !series.Retiring() {
				continue
			}
			f := Finding{
				Severity: s.urgency(series.Retires), Pool: p.Name, Deadline: series.Retires, Source: lifecycle.SeriesSource(), Brief: part.Size + " is retiring",
				Message: fmt.Sprintf("Pool %s has the size %s. Azure retires the %s series on %s, and then deallocates its machines.", p.Name, part.Size, series.Name, series.Retires),
			}
			if series.Retired(s.Now) {
				f.Severity, f.Brief = High, part.Size+" is retired"
				f.Message = fmt.Sprintf("Pool %s has the size %s. Azure retired the %s series on %s, and deallocates its machines.", p.Name, part.Size, series.Name, series.Retires)
			} else if series.Limited {
				f.Message += " It already grants no more quota for the series."
			}
			var recommended string
			if series.Successors != "" && (!p.System() || !strings.Contains(series.Successors, "Bsv2")) { // no System pool should be burstable
				recommended = "Azure recommends " + series.Successors + "."
			}
			f.Fix, f.Offers = s.otherSize(p, part)
			f.Fix = txt.Sentences(f.Fix, recommended)
			findings = append(findings, f)
		}
	}
	return findings
}

// otherSize is the fix for a size that a pool should leave.
func (s *subject) otherSize(p ops.Pool, part ops.SizeCount) (fix string, offers []ops.Offer) {
	from, to, found := s.successor(p, part)
	if !found {
		return "Move the pool to another size. akspool has found no comparable one with enough quota, and " +
			command("akspool", "sizes", s.Cluster.ID.Short(), "--like", p.Name) + " shows them all.", nil
	}
	what := fmt.Sprintf("%s (%s)", to.Name, sizing.Difference(from, to))
	if p.Type != ops.VirtualMachines {
		return "Rotate the pool to another size.", []ops.Offer{s.offer(ops.Rotate, p, "Rotate "+p.Name+" to "+what, props.Set(props.VMSize, to.Name))}
	}
	// Azure does not promise that new nodes are Ready before old ones are drained, so this takes two changes.
	if at := p.SizeIndex(to.Name); at >= 0 && p.Sizes()[at].Count >= part.Count {
		remove, field := s.offer(ops.ScaleProfiles, p, "Remove "+part.Size+" from "+p.Name), props.VMScale
		if part.Autoscaler.On {
			field = props.VMAutoscale
		}
		remove.Change.Amendments = props.Amendments{{Path: field.Path, Remove: []string{part.Size}}}
		return "Remove the size from the pool, which has " + to.Name + " too.", []ops.Offer{remove}
	}
	part.Size = to.Name
	return "Add another size to the pool, and then remove this one.", []ops.Offer{s.resize(p, part, "Add "+what+" to "+p.Name)}
}

// successor is the closest comparable size that has quota for the pool's nodes, or that the pool has already.
func (s *subject) successor(p ops.Pool, part ops.SizeCount) (from, to ops.Size, found bool) {
	var sizes catalogue
	var quotas ops.Reading[ops.Quotas]
	// Only an offer depends on these two, so it is no gap if they are unreadable.
	if s.Optional(func() { sizes, _ = s.catalogueFor(part.Size); quotas = facts.Quotas.Get(s.Set) }) {
		return from, to, false
	}
	if from, found = sizes.find(part.Size); !found {
		return from, to, false
	}
	// All pools of this size share a first selection, for which only the kind of OS disk matters.
	disk := props.Set(props.DiskType, p.Spec.Text(props.DiskType))
	candidates := sizes.comparable.get(from.Name+disk.JSON, func() []ops.Size {
		return sizing.Need{Pool: ops.Pool{Spec: props.Edits{disk}.Spec()}, Size: from}.Comparable(sizes.all, nil)
	})
	need := sizing.Need{Pool: p, Size: from}
	to, found = seq.Find(candidates, func(size ops.Size) bool {
		room := quotas.Value.Room(size, p.Spot)
		return (room < 0 || room >= max(1, part.Count)*size.VCPUs || p.SizeIndex(size.Name) >= 0) && need.Objection(size) == ""
	})
	return from, to, found
}
