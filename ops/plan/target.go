package plan

import (
	"cmp"
	"slices"
	"strings"

	"akspool/ops"
	"akspool/ops/props"
)

// defaultCount is az's.
const defaultCount = 3

// modelOf is what an added pool starts from.
func modelOf(change ops.Change, cluster ops.Cluster) props.Spec {
	if like, exists := cluster.Pool(change.Like); exists {
		return like.Clone().With(props.Edit{Path: "virtualMachinesProfile"},
			props.Set(props.Backing, ops.ScaleSet), props.Set(props.VMSize, like.Size), props.Set(props.Count, like.Count))
	}
	spec := props.Edits{
		props.Set(props.Backing, ops.ScaleSet), props.Set(props.Mode, "User"), props.Set(props.OSType, "Linux"), props.Set(props.Count, defaultCount),
	}.Spec()
	systems := slices.DeleteFunc(slices.Clone(cluster.Pools), func(p ops.Pool) bool { return !p.System() })
	if len(systems) == 0 {
		return spec
	}
	// Left to itself Azure takes the subnets of whichever pool comes first.
	system := slices.MinFunc(systems, func(a, b ops.Pool) int { return cmp.Compare(a.Name, b.Name) })
	return spec.With(props.Set(props.VMSize, system.Size), system.Spec.Value(props.Subnet), system.Spec.Value(props.PodSubnet), system.Spec.Value(props.PodIPMode))
}

// added is the pool that an Add asks for.
func added(change ops.Change, cluster ops.Cluster) ops.Pool {
	model := ops.NewPool(cluster.ID, strings.ToLower(change.Pool), modelOf(change, cluster))
	pool := model.With(withImpliedEdits(model, change.Edits)...)
	if scaler := pool.Autoscaler; scaler.On && !change.Edits.Has(props.Count) {
		pool = pool.With(props.Set(props.Count, scaler.Min))
	}
	pool.Spec = pool.Clone()
	return pool
}

// withImpliedEdits adds the edits that follow from the operator's.
func withImpliedEdits(pool ops.Pool, edits props.Edits) props.Edits {
	edits = slices.Clone(edits)
	imply := func(implied ...props.Edit) {
		for _, e := range implied {
			if f := props.FieldAt(e.Path); !edits.Has(f) && (pool.Spec.Has(f) || !e.Unsets()) {
				edits = append(edits, e)
			}
		}
	}
	if asked := edits.Spec(); asked.Has(props.MinCount) || asked.Has(props.MaxCount) {
		imply(props.Set(props.Autoscale, true))
	}
	after := pool.With(edits...)
	if pool.Autoscaler.On && !after.Autoscaler.On {
		imply(ops.Autoscaler{}.Edits()...)
	}
	if pool.Windows() != after.Windows() {
		imply(props.Unset(props.OSSKU), props.Unset(props.LinuxConfig), props.Unset(props.KubeletConfig), props.Unset(props.Greeting), props.Unset(props.NoOutboundNAT))
	}
	switch {
	case pool.Spot && !after.Spot:
		imply(props.Unset(props.EvictionPolicy), props.Unset(props.SpotPrice))
	case after.Spot && !pool.Spot:
		imply(props.Set(props.EvictionPolicy, "Delete"), props.Set(props.SpotPrice, -1), props.Unset(props.MaxSurge), props.Unset(props.MaxUnavailable))
	}
	return edits
}

// effectiveEdits leaves out the edits that would change nothing.
func effectiveEdits(from, to props.Spec, edits props.Edits) props.Edits {
	var kept props.Edits
	for _, f := range props.Fields {
		if edits.Has(f) && !f.Same(from, to) {
			kept = append(kept, to.Value(f))
		}
	}
	return kept
}

// withSpotLabelAndTaint is the pool with the label and the taint of a spot pool if it is one, and without them if not.
func withSpotLabelAndTaint(pool ops.Pool) ops.Pool {
	labels, taints := pool.Spec.Pairs(props.Labels), pool.Spec.List(props.Taints)
	if _, has := labels[ops.SpotLabel]; has != pool.Spot {
		if delete(labels, ops.SpotLabel); pool.Spot {
			labels[ops.SpotLabel] = "spot"
		}
		pool = pool.With(props.Set(props.Labels, labels))
	}
	if slices.Contains(taints, ops.SpotTaint) != pool.Spot {
		if taints = slices.DeleteFunc(taints, func(t string) bool { return t == ops.SpotTaint }); pool.Spot {
			taints = append(taints, ops.SpotTaint)
		}
		pool = pool.With(props.Set(props.Taints, taints))
	}
	return pool
}

// withCatalogueSpelling writes the VM size as the region's catalogue does, as Terraform compares it letter by letter.
func (s *subject) withCatalogueSpelling(pool ops.Pool) ops.Pool {
	if size, listed := s.size(pool); listed && s.change.Edits.Has(props.VMSize) {
		return pool.With(props.Set(props.VMSize, size.Name))
	}
	return pool
}

// resized is the edit that gives a pool this many nodes. size picks among those of a VirtualMachines pool.
func resized(pool ops.Pool, size string, count int) props.Edit {
	if pool.Type != ops.VirtualMachines {
		return props.Set(props.Count, count)
	}
	return pool.Resize(max(0, sizeIndex(pool, size)), count)
}

func sizeIndex(pool ops.Pool, size string) int {
	return slices.IndexFunc(pool.Sizes(), func(part ops.SizeCount) bool { return strings.EqualFold(part.Size, size) })
}

// grown is the pool with so many more nodes of its first size, or fewer.
func grown(pool ops.Pool, more int) ops.Pool {
	return pool.With(resized(pool, pool.Size, max(0, pool.Sizes()[0].Count+more)))
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }
