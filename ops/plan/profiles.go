package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"akspool/ops"
	"akspool/ops/check"
	"akspool/ops/errs"
	"akspool/ops/props"
	"akspool/ops/seq"
)

// https://learn.microsoft.com/azure/aks/virtual-machines-node-pools
var scaleProfiles = &Operation{
	Kind: ops.ScaleProfiles, Title: "Change the scale profiles of",
	Command: Command{
		Short:  "Add, change or remove the VM sizes of a VirtualMachines pool",
		Detail: "Each size has a fixed count or an autoscaler's range. To replace a size, add the new one, and then remove the old one.",
		Examples: []string{
			"ci-runners tools --add-vm-sizes D8s_v5=2", "ci-runners tools --add-autoscaled-vm-sizes D4s_v5=1-5", "ci-runners tools --remove-vm-sizes D2s_v5",
		},
	},
	Key:        Key{Key: "M", Form: "Profiles of", Help: "Add, change or remove the VM sizes of a VirtualMachines pool."},
	Parameters: slices.Concat(profileParameters, noWait), OneOf: profileParameters,
	Needs: podsAndSizes, Effects: check.Effects{SetsCount: true, AlsoRetries: true, Amends: true},
	requires: writable(isVirtualMachines), build: (*draft).scaleProfiles,
	validate: func(change ops.Change, pool ops.Pool, cluster ops.Cluster) *errs.Error {
		return brokenRule(&pool, pool.With(profileEdits(pool, change.Edits)...), cluster)
	},
	reverse: (*reversal).restore,
}

var (
	profileFields     = []*props.Field{props.VMScale, props.VMAutoscale}
	profileParameters = append(ops.FieldParameters(profileFields...), ops.AmendParameters(profileFields...)...)
)

func isVirtualMachines(p targetPool) *errs.Error {
	if p.Type != ops.VirtualMachines {
		return refused("Use `akspool scale` or `akspool autoscale`.", "pool %s is of type %s, and only a VirtualMachines pool has scale profiles", p.Name, p.Type)
	}
	return nil
}

func sizeOf(profile string) string { return strings.ToLower(strings.Split(profile, "=")[0]) }

// profileEdits moves a size from one kind of profile to the other, if only the other is edited.
func profileEdits(pool ops.Pool, edits props.Edits) props.Edits {
	for i, f := range profileFields {
		if edits.Has(f) {
			continue
		}
		moved := seq.Map(edits.Spec().List(profileFields[1-i]), sizeOf)
		edits = append(slices.Clone(edits), f.SetItems(slices.DeleteFunc(pool.Spec.List(f), func(p string) bool { return slices.Contains(moved, sizeOf(p)) })))
	}
	return effectiveEdits(pool.Spec, pool.Spec.With(edits...), edits)
}

func (d *draft) scaleProfiles() {
	pool := *d.From
	edits := profileEdits(pool, d.Change.Edits)
	if len(edits) == 0 {
		d.noteUnchanged("profiles")
		return
	}
	after := d.withCatalogueSpelling(pool.With(edits...))
	edits = effectiveEdits(pool.Spec, after.Spec, edits)
	d.setResultingPool(after)
	shrinks, grows := len(pool.SizesAbove(after)) > 0, len(after.SizesAbove(pool)) > 0
	if shrinks && grows {
		d.refuse("Add the new nodes first, and remove the old ones in a second change.",
			"one write would both add and remove nodes, and Azure does not promise that the new ones are Ready before the old ones are drained")
		return
	}
	step := ops.Step{Kind: ops.UpdatePool, Edits: edits, Estimate: ops.EstimateUpdate, Disrupts: shrinks}
	switch {
	case shrinks:
		step.Estimate = ops.EstimateShrink
		d.Note("Azure picks the nodes to remove, and drains them. To choose them yourself, use `akspool remove-node`.")
	case grows:
		step.Estimate = ops.EstimateGrow
	}
	d.step(step, "Set the sizes of %s to %s", pool.Name, after.DescribeSizes())
	if grows {
		d.awaitNodes()
		d.noteCapacity()
	}
	for _, part := range after.Sizes() {
		if part.Autoscaler.On && part.Autoscaler.Max < part.Count {
			d.Report(ops.Finding{Check: check.Autoscaler, Severity: ops.Warning, Fix: "To shrink it now, give the size a count first.",
				Message: fmt.Sprintf("%s has %d x %s, and a lower maximum of %d does not by itself make the autoscaler remove nodes", pool.Name, part.Count, part.Size, part.Autoscaler.Max)})
		}
	}
	d.noteAutoscaleProfiles()
}

func (d *draft) noteAutoscaleProfiles() {
	if d.To.Type == ops.VirtualMachines && d.To.Range().On && (d.From == nil || !d.From.Range().On) {
		d.Note("Azure may refuse autoscale profiles unless the subscription has registered the feature VMsAgentPoolAutoscalePreview.")
	}
}

// withProfiles moves the size, the count and the autoscaler of a new VirtualMachines pool into its scale profiles, as az does.
func withProfiles(pool ops.Pool, edits props.Edits) ops.Pool {
	spec := pool.Spec
	manual, autoscaled := spec.List(props.VMScale), spec.List(props.VMAutoscale)
	if !edits.HasAny(profileFields...) && (len(manual)+len(autoscaled) == 0 || edits.HasAny(props.VMSize, props.Count, props.MinCount, props.MaxCount)) {
		manual, autoscaled = strings.Fields(cmp.Or(spec.Text(props.VMSize), pool.Size)), nil
	}
	var counted []string
	for _, profile := range manual {
		switch {
		case strings.Contains(profile, "="):
			counted = append(counted, profile)
		case spec.Bool(props.Autoscale):
			autoscaled = append(autoscaled, fmt.Sprintf("%s=%d-%d", profile, spec.Int(props.MinCount), spec.Int(props.MaxCount)))
		default:
			counted = append(counted, fmt.Sprintf("%s=%d", profile, spec.Int(props.Count)))
		}
	}
	for i, profiles := range [][]string{counted, autoscaled} {
		if spec = spec.With(props.Unset(profileFields[i])); len(profiles) > 0 {
			spec = spec.With(profileFields[i].SetItems(profiles))
		}
	}
	pool.Spec = spec
	return pool.With(seq.Map(append([]*props.Field{props.VMSize, props.Count}, autoscalerFields...), props.Unset)...)
}

// notAutoscaledByProfile refuses a change that sets the count of a pool which has autoscale profiles.
func notAutoscaledByProfile(p targetPool) *errs.Error {
	if p.Type == ops.VirtualMachines && p.Range().On {
		return refused("Change its profiles with `akspool scale-profiles`.", "pool %s has autoscale profiles (%s), so the autoscaler sets its count", p.Name, p.DescribeSizes())
	}
	return nil
}
