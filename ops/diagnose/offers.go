package diagnose

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"akspool/ops"
	"akspool/ops/fit"
	"akspool/ops/props"
	"akspool/ops/seq"
	"akspool/ops/sizing"
	"akspool/ops/txt"
)

// Each fix in this file is a new pool, and is offered only if the Pending pods would run on it.

// mostSizes is how many sizes are offered for one cause. Vet keeps the first whose plan passes, since a policy may deny some.
const mostSizes = 3

func (c *inquiry) addLike(model ops.Pool, demands []demand, what string, edits ...props.Edit) []ops.Offer {
	pool := ops.NewPool(c.Cluster.ID, c.Cluster.FreeName(model, ""), model.Clone().With(edits...))
	size, known := c.Sizes.Value.Find(pool.Size)
	if !meantFor(model, demands) || slices.ContainsFunc(demands, func(d demand) bool { return c.whyNot(pool, d.pods[0]) != "" }) {
		return nil
	}
	count := c.nodesNeeded(pool, demands)
	if room := c.Quotas.Value.Room(size, pool.Spot); known && room >= 0 && room < count*size.VCPUs {
		return nil
	} else if room < 0 && !c.Quotas.Loading() {
		what += "; its quota is not known"
	}
	edits = append(edits, props.Set(props.Count, count))
	if model.Autoscaler.On {
		edits = append(edits, ops.Autoscaler{On: true, Min: count, Max: 2 * count}.Edits()...)
	}
	if model.System() {
		edits = append(edits, props.Set(props.Mode, "User"))
	}
	return []ops.Offer{{
		Label:  fmt.Sprintf("Add pool %s like %s, %s", pool.Name, model.Name, what),
		Change: ops.Change{Kind: ops.Add, Cluster: c.Cluster.ID, Pool: pool.Name, Like: model.Name, Edits: edits},
	}}
}

// meantFor is false if the pods could run on a pool of GPUs or other special machines, but none of them asks for it.
func meantFor(pool ops.Pool, demands []demand) bool {
	labels := slices.Concat(slices.Collect(maps.Keys(pool.Spec.Pairs(props.Labels))), fit.NameLabels, fit.SizeLabels)
	return !sizing.Special(pool.Size) || len(demands) == 0 || slices.ContainsFunc(demands, func(d demand) bool {
		return len(d.pods[0].Requests.Extended) > 0 || fit.SelectsOn(d.pods[0].PodShape, labels...)
	})
}

// resized offers new pools of the sizes that are closest to the model's.
func (c *inquiry) resized(model ops.Pool, demands []demand, largest ops.Resources, suits func(size, current ops.Size) bool) (offers []ops.Offer) {
	current, known := c.Sizes.Value.Find(model.Size)
	if !known || model.Type != ops.ScaleSet {
		return nil
	}
	for _, size := range (sizing.Need{Pool: model, Size: current, Pod: largest}).Comparable(c.Sizes.Value, c.Quotas.Value) {
		if len(offers) < mostSizes && suits(size, current) && !c.failsToAllocate(size) {
			what := fmt.Sprintf("of %s (%s)", size.Name, sizing.Difference(current, size))
			offers = append(offers, c.addLike(model, demands, what, props.Set(props.VMSize, size.Name))...)
		}
	}
	return offers
}

// failsToAllocate reports whether Azure has recently had no machine of this size for some pool of the cluster.
func (c *inquiry) failsToAllocate(size ops.Size) bool {
	return slices.ContainsFunc(c.Cluster.Pools, func(p ops.Pool) bool {
		return p.SizeIndex(size.Name) >= 0 && len(about(NoCapacity, c.examine(p).failures)) > 0
	})
}

// otherFamily offers a pool of another VM family. If the catalogue has none that would do, it says so instead.
func (s poolInquiry) otherFamily() (offers []ops.Offer, none string) {
	if !s.needsNodes() && !s.pool.State.Broken() {
		return nil, "" // a backoff can continue after the nodes are no longer needed
	}
	offers = s.resized(s.pool, s.demands, ops.Resources{}, ofAnotherFamily)
	if current, listed := s.Sizes.Value.Find(s.pool.Size); len(offers) == 0 && listed && s.pool.Type == ops.ScaleSet && meantFor(s.pool, s.demands) {
		none = s.whyNoOtherFamily(current)
	}
	return offers, none
}

func ofAnotherFamily(size, current ops.Size) bool {
	return !strings.EqualFold(size.Family, current.Family)
}

// whyNoOtherFamily looks at the comparable size that has quota for the most nodes.
func (s poolInquiry) whyNoOtherFamily(current ops.Size) string {
	nodesLeft := func(size ops.Size) int { return s.Quotas.Value.Room(size, s.pool.Spot) / max(size.VCPUs, 1) }
	sizes := seq.Filter((sizing.Need{Pool: s.pool, Size: current}).Comparable(s.Sizes.Value, s.Quotas.Value), func(size ops.Size) bool {
		return ofAnotherFamily(size, current) && !s.failsToAllocate(size) && nodesLeft(size) > 0
	})
	if len(sizes) == 0 {
		return "No comparable size has quota for the pods."
	}
	best := slices.MaxFunc(sizes, func(a, b ops.Size) int { return nodesLeft(a) - nodesLeft(b) })
	other := ops.NewPool(s.Cluster.ID, s.Cluster.FreeName(s.pool, ""), s.pool.Clone().With(props.Set(props.VMSize, best.Name)))
	for _, d := range s.demands {
		if reason := s.whyNot(other, d.pods[0]); reason != "" {
			return fmt.Sprintf("A new pool of %s would not run the pods of %s (%s), so first make them select a label that both pools can have.", best.Name, d.name(), reason)
		}
	}
	return fmt.Sprintf("No comparable size has quota for all the pods, but a pool of %s would run some: it has quota for %s.", best.Name, txt.Plural(nodesLeft(best), "node"))
}

// larger starts with the named pool, and goes on to the others because its size may have no comparable larger one.
func (c *inquiry) larger(d demand, pool string) []ops.Offer {
	first, _ := c.Cluster.Pool(pool)
	for _, model := range append([]ops.Pool{first}, seq.Filter(c.Cluster.Pools, func(p ops.Pool) bool { return p.Name != pool && !p.System() })...) {
		if offers := c.resized(model, []demand{d}, d.pods[0].Requests, func(size, current ops.Size) bool { return size.Name != current.Name }); offers != nil {
			return offers
		}
	}
	return nil
}

func (c *inquiry) inZone(d demand, pool string) []ops.Offer {
	model, _ := c.Cluster.Pool(pool)
	size, _ := c.Sizes.Value.Find(model.Size)
	for _, zone := range size.Zones {
		if offers := c.addLike(model, []demand{d}, "in zone "+zone, props.Set(props.Zones, []string{zone})); offers != nil {
			return offers
		}
	}
	return nil
}

// labelled offers a new pool with the labels that the pod selects, unless those labels are reserved.
func (c *inquiry) labelled(d demand) []ops.Offer {
	selector := maps.Clone(d.pods[0].NodeSelector)
	maps.DeleteFunc(selector, func(key, _ string) bool {
		_, err := props.Labels.Parse(key + "=x")
		return err != nil || props.ReservedLabel(key)
	})
	if len(selector) == 0 {
		return nil
	}
	what := "labelled " + props.Labels.Format(props.Edits{props.Set(props.Labels, selector)}.Spec())
	for _, system := range []bool{false, true} {
		for _, model := range c.Cluster.Pools {
			labels := model.Clone().Pairs(props.Labels)
			maps.Copy(labels, selector)
			if model.System() != system || model.Type != ops.ScaleSet {
				continue
			}
			if offers := c.addLike(model, []demand{d}, what, props.Set(props.Labels, labels)); offers != nil {
				return offers
			}
		}
	}
	return nil
}

// matchingPool says what a pool needs for the labels that AKS sets itself, which no option of a pool can set directly.
func matchingPool(selector map[string]string) string {
	var needs []string
	if name := cmp.Or(selector[fit.NameLabels[0]], selector[fit.NameLabels[1]]); name != "" {
		needs = append(needs, "be named "+name)
	}
	if arch := selector[corev1.LabelArchStable]; arch != "" {
		needs = append(needs, "have a VM size of the architecture "+arch)
	}
	if system := selector[corev1.LabelOSStable]; system == "windows" {
		needs = append(needs, "run Windows")
	}
	if size := selector[corev1.LabelInstanceTypeStable]; size != "" {
		needs = append(needs, "have the VM size "+size)
	}
	if len(needs) == 0 {
		return ""
	}
	return "That pool has to " + strings.Join(needs, " and ") + "."
}
