package plan

import (
	"maps"
	"slices"
	"strings"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/facts"
	"akspool/ops/props"
)

// poolRules are Azure's requirements for any pool.
var poolRules = []func(ops.Pool, ops.Cluster) *errs.Error{
	sized, bounds, systemCount, systemPool, someSystemPool, windowsPool, virtualMachinesPool, gatewayPool, upgradeSettings,
	podRoom, disks, oneNetwork, ownLabels, ownTags,
}

// brokenRule returns the first rule that a change breaks. It ignores a rule that the pool already broke: Azure accepted
// that.
func brokenRule(before *ops.Pool, after ops.Pool, cluster ops.Cluster) *errs.Error {
	for _, rule := range poolRules {
		err := rule(after, cluster)
		if err == nil {
			continue
		}
		if before == nil {
			return err
		}
		if old := rule(*before, cluster); old == nil || old.Message != err.Message {
			return err
		}
	}
	return nil
}

func sized(p ops.Pool, _ ops.Cluster) *errs.Error {
	if p.Size == "" && p.Type != ops.VirtualMachines {
		return errs.Invalidf("Give --node-vm-size.", "the pool needs a VM size")
	}
	return nil
}

func bounds(p ops.Pool, _ ops.Cluster) *errs.Error {
	switch a := p.Autoscaler; {
	case p.Type == ops.VirtualMachines && p.Spec.Has(props.MaxCount):
		return errs.Invalidf("Use `akspool scale-profiles`.", "the autoscaler of a VirtualMachines pool is set for each size")
	case a.On && (!p.Spec.Has(props.MinCount) || !p.Spec.Has(props.MaxCount)):
		return errs.Invalidf("Give --min-count and --max-count.", "the autoscaler needs both a minimum and a maximum")
	case a.On && a.Min > a.Max:
		return errs.Invalidf("", "the minimum of %d is above the maximum of %d", a.Min, a.Max)
	case a.On && p.Type != ops.ScaleSet:
		return errs.Invalidf("", "the autoscaler needs a scale set pool, and %s is of type %s", p.Name, p.Type)
	case !a.On && (a.Min > 0 || a.Max > 0):
		return errs.Invalidf("Leave them out.", "a pool whose autoscaler is off has no minimum or maximum")
	}
	return nil
}

// https://learn.microsoft.com/azure/aks/use-system-pools#system-and-user-node-pools
func systemCount(p ops.Pool, _ ops.Cluster) *errs.Error {
	if p.System() && (p.Count < 1 || p.Range().On && p.Range().Min < 1) {
		return errs.Invalidf("Only a User pool can scale to zero.", "a System pool needs at least 1 node")
	}
	return nil
}

func systemPool(p ops.Pool, _ ops.Cluster) *errs.Error {
	switch {
	case !p.System():
		return nil
	case p.Windows():
		return errs.Invalidf("Use --mode User.", "a System pool must run Linux")
	case p.Spot:
		return errs.Invalidf("Use --mode User.", "a System pool cannot be a spot pool")
	}
	for _, taint := range p.Spec.List(props.Taints) {
		key := taint[:max(0, strings.IndexAny(taint, "=:"))]
		if key != "CriticalAddonsOnly" && !strings.HasSuffix(taint, ":PreferNoSchedule") {
			return errs.Invalidf("It allows only CriticalAddonsOnly, and taints whose effect is PreferNoSchedule.", "a System pool cannot have the taint %s", taint)
		}
	}
	return nil
}

func someSystemPool(p ops.Pool, c ops.Cluster) *errs.Error {
	if was, exists := c.Pool(p.Name); exists && !p.System() && c.LastSystemPool(was) {
		return errs.Invalidf("Make another pool a System pool first.", "pool %s is the last System pool, and a cluster needs one", p.Name)
	}
	return nil
}

// https://learn.microsoft.com/azure/aks/create-node-pools#windows-server-node-pools
func windowsPool(p ops.Pool, c ops.Cluster) *errs.Error {
	switch sku := p.Spec.Text(props.OSSKU); {
	case sku != "" && strings.HasPrefix(sku, "Windows") != p.Windows():
		return errs.Invalidf("Change --os-type or --os-sku.", "the OS SKU %s is not compatible with %s", sku, p.OS)
	case !p.Windows() && p.Spec.Bool(props.NoOutboundNAT):
		return errs.Invalidf("Add --os-type Windows.", "only a Windows pool can have its outbound NAT off")
	case !p.Windows():
		return nil
	case p.Spec.Has(props.Greeting):
		return errs.Invalidf("", "a Windows pool cannot have a message of the day")
	case !c.WindowsProfile:
		return errs.Invalidf("It can be given only when a cluster is created.", "cluster %s has no Windows profile, which a Windows pool needs", c.ID.Name)
	case sku == "Windows2025" && !p.Spec.Bool(props.FIPS):
		return errs.Invalidf("Add --enable-fips-image.", "Windows2025 needs the FIPS image")
	case p.Spec.Has(props.LinuxConfig):
		return errs.Invalidf("", "a Windows pool cannot have a Linux OS config")
	}
	return nil
}

// https://learn.microsoft.com/azure/aks/upgrade-aks-node-pools-rolling
func upgradeSettings(p ops.Pool, c ops.Cluster) *errs.Error {
	was, exists := c.Pool(p.Name)
	switch stays := exists && was.Spot; {
	case p.Spot && stays && !props.MaxSurge.Same(was.Spec, p.Spec):
		return errs.Invalidf("", "a spot pool cannot have a max surge")
	case p.Spot && stays && !props.MaxUnavailable.Same(was.Spec, p.Spec):
		return errs.Invalidf("", "a spot pool cannot have a max unavailable")
	case p.Spot:
		return nil
	case p.System() && p.Positive(props.MaxUnavailable):
		return errs.Invalidf("Use --max-surge instead.", "a System pool cannot have a max unavailable above 0")
	case p.Spec.Has(props.MaxSurge) && !p.Positive(props.MaxSurge) && !p.Positive(props.MaxUnavailable):
		return errs.Invalidf("Raise --max-surge or --max-unavailable.", "the max surge and the max unavailable cannot both be 0, because an upgrade could not proceed")
	}
	return nil
}

// https://learn.microsoft.com/azure/aks/concepts-network-ip-address-planning#maximum-pods-per-node
func podRoom(p ops.Pool, _ ops.Cluster) *errs.Error {
	const least = 30
	if perNode := p.Spec.Int(props.MaxPods); p.System() && perNode > 0 && perNode*p.Count < least {
		return errs.Invalidf("Raise --max-pods or --node-count.", "a System pool needs room for %d pods, and %d x %d is %d", least, p.Count, perNode, perNode*p.Count)
	}
	return nil
}

// https://learn.microsoft.com/azure/aks/scale-down-mode
func disks(p ops.Pool, _ ops.Cluster) *errs.Error {
	if p.Spec.Text(props.DiskType) == "Ephemeral" && (p.Spec.Text(props.ScaleDownMode) == "Deallocate" || p.Spot && p.Spec.Text(props.EvictionPolicy) == "Deallocate") {
		return errs.Invalidf("Use --node-osdisk-type Managed.", "a node with an ephemeral OS disk cannot be deallocated")
	}
	return nil
}

// https://learn.microsoft.com/azure/aks/node-pool-unique-subnet#limitations
func oneNetwork(p ops.Pool, c ops.Cluster) *errs.Error {
	network := func(subnet string) string {
		id, _, _ := strings.Cut(strings.ToLower(subnet), "/subnets/")
		return id
	}
	for _, f := range []*props.Field{props.Subnet, props.PodSubnet} {
		for _, other := range c.Pools {
			if ours, theirs := network(p.Spec.Text(f)), network(other.Spec.Text(props.Subnet)); ours != "" && theirs != "" && ours != theirs {
				return errs.Invalidf("Choose a subnet of "+theirs+".", "all pools must share one virtual network, and %s is in another", facts.Subnets.Phrase(p.Spec.Text(f)))
			}
		}
	}
	return nil
}

// https://learn.microsoft.com/azure/aks/use-labels#unavailable-labels
func ownLabels(p ops.Pool, c ops.Cluster) *errs.Error {
	was, _ := c.Pool(p.Name)
	labels, had := p.Spec.Pairs(props.Labels), was.Spec.Pairs(props.Labels)
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		if _, old := had[key]; !old && props.ReservedLabel(key) && (key != ops.SpotLabel || !p.Spot) {
			return errs.Invalidf("Use a key of your own, such as example.com/role.", "the label %s is reserved for AKS and Kubernetes", key)
		}
	}
	return nil
}

// https://learn.microsoft.com/azure/aks/use-tags
func ownTags(p ops.Pool, c ops.Cluster) *errs.Error {
	was, _ := c.Pool(p.Name)
	had := was.Spec.Pairs(props.Tags)
	if n := len(p.Spec.Pairs(props.Tags)); n > props.MaxTags {
		return errs.Invalidf("Remove some with --remove-tags.", "the pool would have %d tags, and Azure allows %d", n, props.MaxTags)
	}
	for _, key := range slices.Sorted(maps.Keys(p.Spec.Pairs(props.Tags))) {
		for _, prefix := range []string{"aks-managed", ops.IntentTagPrefix} {
			if _, old := had[key]; !old && strings.HasPrefix(strings.ToLower(key), prefix) {
				return errs.Invalidf("Choose another key.", "the tag %q has the reserved prefix %s", key, prefix)
			}
		}
	}
	return nil
}
