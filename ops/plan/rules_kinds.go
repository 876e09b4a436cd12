package plan

import (
	"slices"
	"strings"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/props"
	"akspool/ops/seq"
)

// https://learn.microsoft.com/azure/aks/virtual-machines-node-pools
func virtualMachinesPool(p ops.Pool, _ ops.Cluster) *errs.Error {
	const mostProfiles = 5
	manual := p.Spec.List(props.VMScale)
	profiles := slices.Concat(manual, p.Spec.List(props.VMAutoscale))
	sizes := seq.Map(profiles, sizeOf)
	withGPUs := seq.Count(sizes, func(size string) bool { return ops.SizeFamily(size) == "N" })
	switch {
	case p.Type != ops.VirtualMachines && len(profiles) > 0:
		return errs.Invalidf("Use --vm-set-type VirtualMachines, or --node-vm-size.", "only a VirtualMachines pool has scale profiles")
	case p.Type != ops.VirtualMachines:
		return nil
	case p.Windows() || p.Spot || len(p.Zones()) > 0 || p.Spec.Has(props.SourceSnapshot):
		return errs.Invalidf("Use a scale set.", "a VirtualMachines pool cannot be a Windows or a spot pool, and cannot have zones or a snapshot")
	case len(profiles) == 0 || len(profiles) > mostProfiles:
		return errs.Invalidf("", "a VirtualMachines pool has from 1 to %d sizes, and %s would have %d", mostProfiles, p.Name, len(profiles))
	case len(seq.Distinct(sizes)) < len(sizes):
		return errs.Invalidf("Give each size either a count or a range.", "a size cannot be in two scale profiles")
	case withGPUs > 0 && withGPUs < len(sizes):
		return errs.Invalidf("Put them in separate pools.", "a pool cannot mix sizes of the N family with others")
	case slices.ContainsFunc(manual, func(profile string) bool { return !strings.Contains(profile, "=") }):
		return errs.Invalidf("Write it as SIZE=COUNT.", "each size needs a count")
	case slices.ContainsFunc(p.Sizes(), func(part ops.SizeCount) bool { return part.Autoscaler.Min > part.Autoscaler.Max }):
		return errs.Invalidf("Give --min-count and --max-count.", "the autoscaler needs a minimum, and a maximum that is not below it")
	}
	return nil
}

// https://learn.microsoft.com/azure/aks/configure-static-egress-gateway
func gatewayPool(p ops.Pool, c ops.Cluster) *errs.Error {
	switch was, exists := c.Pool(p.Name); {
	case exists && was.Gateway() != p.Gateway():
		return errs.Invalidf("Add a new pool with the mode that you need.", "a pool cannot become a Gateway pool, or stop being one")
	case !p.Gateway() && p.Spec.Has(props.Gateway):
		return errs.Invalidf("Add --mode Gateway.", "only a Gateway pool has a gateway prefix size")
	case p.Gateway() && p.Range().On:
		return errs.Invalidf("Give it a fixed count.", "a Gateway pool cannot have an autoscaler")
	case p.Gateway() && (p.Windows() || p.Spec.Has(props.PodSubnet)):
		return errs.Invalidf("", "a Gateway pool cannot run Windows or have a pod subnet")
	}
	return nil
}
