package plan

import (
	"cmp"
	"slices"
	"strings"

	"akspool/ops"
	"akspool/ops/props"
	"akspool/ops/seq"
)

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
	// Both above zero is a preview feature, so it is sent only if both are asked for.
	if edits.Has(props.MaxSurge) && after.Positive(props.MaxSurge) && after.Positive(props.MaxUnavailable) {
		imply(props.Set(props.MaxUnavailable, "0"))
	} else if edits.Has(props.MaxUnavailable) && after.Positive(props.MaxUnavailable) && !after.Spot {
		imply(props.Set(props.MaxSurge, "0"))
	}
	// https://learn.microsoft.com/azure/aks/migrate-nodes-azure-container-linux
	if edits.Has(props.OSSKU) && after.Spec.Text(props.OSSKU) == "AzureContainerLinux" {
		imply(props.Set(props.SecureBoot, true), props.Set(props.VTPM, true))
	}
	if pool.Autoscaler.On && !after.Autoscaler.On {
		imply(ops.Autoscaler{}.Edits()...)
	}
	if pool.Windows() != after.Windows() {
		imply(props.Unset(props.OSSKU), props.Unset(props.LinuxConfig), props.Unset(props.KubeletConfig), props.Unset(props.Greeting), props.Unset(props.NoOutboundNAT))
	}
	if edits.Has(props.GPUDriver) && after.Spec.Text(props.GPUDriver) != "Install" { // the managed components need AKS's driver
		imply(props.Unset(props.Nvidia))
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

// withCatalogueSpelling spells the VM size as the region's catalogue does, because Terraform compares it case-sensitively.
func (d *draft) withCatalogueSpelling(pool ops.Pool) ops.Pool {
	if size, listed := d.Size(pool); listed && d.Change.Edits.Has(props.VMSize) && pool.Type != ops.VirtualMachines {
		return pool.With(props.Set(props.VMSize, size.Name))
	}
	for _, f := range seq.Filter(profileFields, pool.Spec.Has) {
		pool = pool.With(f.SetItems(seq.Map(pool.Spec.List(f), func(profile string) string {
			name, amount, _ := strings.Cut(profile, "=")
			size, _ := d.Sizes().Find(name)
			return cmp.Or(size.Name, name) + "=" + amount
		})))
	}
	return pool
}
