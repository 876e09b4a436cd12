package diagnose

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"akspool/ops"
	"akspool/ops/props"
)

// Each fix in this file is a new pool, and is offered only if the Pending pods would run on it.

func (c *inquiry) addLike(model ops.Pool, demands []demand, what string, edits ...props.Edit) []ops.Offer {
	pool := ops.NewPool(c.Cluster.ID, c.Cluster.FreeName(model, ""), model.Clone().With(edits...))
	for _, d := range demands {
		if c.whyNot(pool, d.pods[0]) != "" {
			return nil
		}
	}
	count := c.nodesNeeded(pool, demands)
	if size, known := c.Sizes.Value.Find(pool.Size); known {
		if tight, counted := c.Quotas.Value.Tightest(size, pool.Spot); counted && tight.Free() < count*size.VCPUs {
			return nil
		}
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

// resized offers a new pool with the smallest size that could replace the model's.
func (c *inquiry) resized(model ops.Pool, demands []demand, suits func(size, current ops.Size) bool) []ops.Offer {
	current, known := c.Sizes.Value.Find(model.Size)
	if !known || model.Type != ops.ScaleSet {
		return nil
	}
	sizes := slices.DeleteFunc(slices.Clone(c.Sizes.Value), func(s ops.Size) bool {
		return s.Restricted || s.Arm64 != current.Arm64 || s.UsableVCPUs < current.UsableVCPUs || s.MemoryGiB < current.MemoryGiB ||
			s.GPUs < current.GPUs || strings.HasPrefix(strings.ToLower(s.Name), "standard_b") || !suits(s, current) ||
			slices.ContainsFunc(model.Zones(), func(zone string) bool { return !slices.Contains(s.Zones, zone) }) ||
			model.Spec.Text(props.DiskType) == "Ephemeral" && s.EphemeralGiB < model.Spec.Int(props.DiskSize)
	})
	slices.SortFunc(sizes, func(a, b ops.Size) int {
		return cmp.Or(a.GPUs-b.GPUs, a.VCPUs-b.VCPUs, cmp.Compare(a.MemoryGiB, b.MemoryGiB), generation(b)-generation(a), cmp.Compare(a.Name, b.Name))
	})
	for _, size := range sizes {
		if offers := c.addLike(model, demands, "of "+size.Name, props.Set(props.VMSize, size.Name)); offers != nil {
			return offers
		}
	}
	return nil
}

func generation(s ops.Size) int {
	_, suffix, _ := strings.Cut(s.Name, "_v")
	n, _ := strconv.Atoi(suffix) // the first generation has no suffix
	return n
}

func (s poolInquiry) otherFamily() []ops.Offer {
	if !s.needsNodes() && !s.pool.State.Broken() {
		return nil // a backoff can continue after the nodes are no longer needed
	}
	return s.resized(s.pool, s.demands, func(size, current ops.Size) bool { return !strings.EqualFold(size.Family, current.Family) })
}

func (c *inquiry) larger(d demand, pool string) []ops.Offer {
	model, _ := c.Cluster.Pool(pool)
	return c.resized(model, []demand{d}, func(size, current ops.Size) bool { return size.Name != current.Name })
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
		return err != nil || key == "agentpool"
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
