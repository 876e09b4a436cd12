package check

import (
	"fmt"
	"slices"
	"strings"

	"akspool/ops"
	"akspool/ops/facts"
	"akspool/ops/fit"
	"akspool/ops/props"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

// outcomeChecks warn of lasting effects that the operator may not have meant to ask for.
var outcomeChecks = []check{
	{
		name: LostEntries, applies: func(s *Subject) bool { return len(s.replacedSets()) > 0 && s.Change.Undoes == nil }, judge: judgeLostEntries,
		about:      "A list that replaces the pool's labels, taints, tags, sizes, host ports or security groups leaves none of them out. Warns of each entry that is lost, and offers to keep them.",
		cannotKnow: "What depends on the entry, other than pods.",
	},
	{
		name: "zones", applies: (*Subject).mayLoseZones, judge: judgeZones,
		about:      "The pool keeps a node in each zone that it has one in. Warns if its count, its autoscaler's maximum, its zones or the nodes that are removed leave a zone empty.",
		cannotKnow: "Which zones Azure takes nodes from, and whether other pools serve the same workloads.",
	},
	{
		name: growth, needs: sources(facts.Sizes), alsoReads: sources(facts.Kubernetes, facts.Prices), judge: judgeGrowth,
		applies: func(s *Subject) bool {
			return s.startsRotation() && !s.Change.Edits.Has(props.Count) && !props.VMSize.Same(s.From.Spec, s.To.Spec)
		},
		about:      "The pool ends with no more vCPUs than it has. The check runs if a rotation changes the VM size and you give no count. Its warning gives the cost, and offers a lower count that holds the pods.",
		cannotKnow: "How many nodes the autoscaler removes later.",
	},
	{
		name: "cost", alsoReads: sources(facts.Prices), applies: (*Subject).changesPrice, judge: judgeCost,
		about:      "New nodes do not raise the pool's bill by a quarter or more, beyond any extra nodes that you ask for. The check runs if a rotation changes the bill, the prices are known, and `growth` has not warned.",
		cannotKnow: "Your reservations, savings plans and negotiated rates.",
	},
}

const growth ops.Check = "growth"

// replacedSets are the lists that the operator gives whole. One that is amended loses only the entries that are named.
func (s *Subject) replacedSets() []*props.Field {
	return seq.Filter(props.Fields, func(f *props.Field) bool {
		return f.Itemized() && s.From != nil && s.To != nil && s.Plan.Change.Edits.Has(f)
	})
}

func judgeLostEntries(s *Subject) (findings []ops.Finding) {
	for _, field := range s.replacedSets() {
		lost := field.Lost(s.From.Spec, s.To.Spec)
		if field == props.VMScale || field == props.VMAutoscale { // a size may move to the other kind of profile
			lost = seq.Filter(lost, func(profile string) bool { return s.To.SizeIndex(strings.Split(profile, "=")[0]) < 0 })
		}
		if len(lost) > 0 {
			findings = append(findings, s.LosesEntries(s.From.Name, field, lost))
		}
	}
	return findings
}

// LosesEntries is the warning that a list which the change gives whole leaves these entries of its owner out.
func (s *Subject) LosesEntries(owner string, field *props.Field, lost []string) ops.Finding {
	f := warning("List every entry that should stay.", "the new list replaces all %s of %s, so it loses %s", strings.ToLower(field.Label), owner, strings.Join(lost, ", "))
	f.Check = LostEntries
	given := field.Items(s.Plan.Change.Edits.Spec())
	if len(given) == 0 {
		return f
	}
	keep := ops.Offer{Label: "Keep the other " + strings.ToLower(field.Label), Change: s.Plan.Change}
	if keep.Change.Edits = keep.Change.Edits.Without(field); s.Effects.Amends && field.Amendable {
		keep.Change.Amendments = append(slices.Clone(keep.Change.Amendments), props.Amendment{Path: field.Path, Add: given})
	} else {
		keep.Change.Edits = append(keep.Change.Edits, field.SetItems(slices.Concat(lost, given)))
	}
	f.Offers = []ops.Offer{keep}
	return f
}

// mayLoseZones leaves out a pool that ends without nodes, which is what the operator asked for.
func (s *Subject) mayLoseZones() bool {
	if s.From == nil || s.To == nil || s.To.Count == 0 || len(s.From.Zones()) < 2 || s.Intent != nil && !s.startsRotation() {
		return false
	}
	return s.To.Count < s.From.Count || s.To.Autoscaler.Max != s.From.Autoscaler.Max || !props.Zones.Same(s.From.Spec, s.To.Spec)
}

func judgeZones(s *Subject) []ops.Finding {
	pool, had := s.To, min(s.From.Count, len(s.From.Zones()))
	const risk = "a zone's outage then takes more of its pods, and a pod whose disk is in an empty zone cannot start"
	var f ops.Finding
	switch emptied := s.emptiedZones(); {
	case len(emptied) > 0:
		f = warning("Keep a node in each zone.", "%s loses its last node in zone %s: %s", pool.Name, strings.Join(emptied, ", "), risk)
	case len(pool.Zones()) < had:
		f = warning("Keep the zones "+strings.Join(s.From.Zones(), ",")+".", "%s has nodes in %d zones, and would be in %s: %s", s.From.Name, had, txt.Plural(len(pool.Zones()), "zone"), risk)
	case pool.Count < had:
		f = warning(fmt.Sprintf("Keep %d nodes, one for each zone.", had), "%s spans %d zones, and with %s it loses %d of them: %s", s.From.Name, had, txt.Plural(pool.Count, "node"), had-pool.Count, risk)
	case pool.Autoscaler.On && pool.Autoscaler.Max < had:
		f = warning(fmt.Sprintf("Keep a maximum of %d, one node for each zone.", had), "%s spans %d zones, and a maximum of %d cannot keep a node in each: %s", s.From.Name, had, pool.Autoscaler.Max, risk)
	default:
		return nil
	}
	return []ops.Finding{f}
}

// emptiedZones are those whose last nodes the change names for removal.
func (s *Subject) emptiedZones() []string {
	if len(s.Change.Nodes) == 0 || len(s.Nodes) == 0 {
		return nil
	}
	staying := seq.Filter(ops.Running(s.Kube().NodesOf(s.From.Name)), func(n *ops.Node) bool { return !slices.Contains(s.Nodes, n) })
	zoneOf := func(n *ops.Node) string { return n.Zone }
	served := seq.Map(staying, zoneOf)
	return seq.Filter(seq.Distinct(seq.Map(ops.Running(s.Nodes), zoneOf)), func(zone string) bool { return zone != "" && !slices.Contains(served, zone) })
}

func judgeGrowth(s *Subject) []ops.Finding {
	was, wasListed := s.Size(*s.From)
	will, willListed := s.Size(*s.To)
	if !wasListed || !willListed {
		return []ops.Finding{unknown("", "not checked, because %s and %s are not both listed in %s", s.From.Size, s.To.Size, s.Cluster.Location)}
	}
	before, after := s.From.Count*was.VCPUs, s.To.Count*will.VCPUs
	if after <= before || before == 0 {
		return nil
	}
	f := warning("Set --node-count to choose another number of nodes.", "%s grows from %d to %d vCPUs, and stays that large after the rotation: %s replace %s",
		s.From.Name, before, after, s.To.DescribeSizes(), s.From.DescribeSizes())
	if scaler := s.To.Autoscaler; scaler.On {
		f.Message += fmt.Sprintf("; its autoscaler may shrink it later, to no less than %d vCPUs", scaler.Min*will.VCPUs)
	}
	if r := s.rise(); r != (rise{}) {
		f.Message += "; " + r.String()
	}
	var count int
	s.Facts.Track(func() { count = s.sufficientCount(ceilDiv(before, will.VCPUs), will) }) // the growth holds without Kubernetes too
	if count < s.To.Count {
		f = s.withOffer(f, fmt.Sprintf("Use %s, with %d vCPUs", txt.Plural(count, "node"), count*will.VCPUs), props.Set(props.Count, count))
	}
	return []ops.Finding{f}
}

// sufficientCount is the lowest count, from least, that holds the pods and keeps the zones. If that is unknown, it is the planned one.
func (s *Subject) sufficientCount(least int, size ops.Size) int {
	if s.Kube() == nil {
		return s.To.Count
	}
	needed := fit.DemandOf(s.Kube(), s.Cluster, s.From.Name).Nodes(*s.To, size)
	if needed == 0 {
		return s.To.Count
	}
	// A second node keeps a replica running when the first fails.
	return max(least, needed, s.To.Autoscaler.Min, len(s.To.Zones()), 2)
}
