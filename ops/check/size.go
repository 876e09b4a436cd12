package check

import (
	"fmt"
	"slices"
	"strings"

	"akspool/ops"
	"akspool/ops/facts"
	"akspool/ops/props"
	"akspool/ops/seq"
	"akspool/ops/sizing"
)

// withSize passes the new pool and its VM size to a judge.
func withSize(judge func(*Subject, ops.Pool, ops.Size) []ops.Finding) func(*Subject) []ops.Finding {
	return func(s *Subject) []ops.Finding {
		size, listed := s.Size(*s.created)
		if !listed {
			return []ops.Finding{unknown("", "not checked, because %s is not listed in %s", s.created.Size, s.Cluster.Location)}
		}
		return judge(s, *s.created, size)
	}
}

// unknownSizeFix is the advice for a check that lacks the figures of a VM size.
func (s *Subject) unknownSizeFix() string {
	if !facts.Sizes.Get(s.Facts).Known() {
		return "Plan again when the VM sizes can be read."
	}
	return "Choose a size that Azure lists in " + s.Cluster.Location + ", or check this for yourself."
}

// newSizes returns the pool once for each VM size that it does not have yet.
func (s *Subject) newSizes() (pools []ops.Pool) {
	if !creates(s) && (s.To == nil || s.To.Type != ops.VirtualMachines) {
		return nil
	}
	for _, part := range s.newNodes().Sizes() {
		if pool := s.newNodes(); creates(s) || s.From.SizeIndex(part.Size) < 0 {
			pool.Size = part.Size
			pools = append(pools, pool)
		}
	}
	return pools
}

func judgeSizes(s *Subject) []ops.Finding {
	findings := slices.Concat(seq.Map(s.newSizes(), s.judgeSize)...)
	var architectures []string
	for _, part := range s.newNodes().Sizes() {
		if size, listed := s.Sizes().Find(part.Size); listed {
			architectures = append(architectures, architecture(size))
		}
	}
	if len(seq.Distinct(architectures)) > 1 { // https://learn.microsoft.com/azure/aks/virtual-machines-node-pools
		findings = append(findings, OverridableBlocker("Put them in separate pools.", "pool %s cannot have both amd64 and Arm64 sizes", s.newNodes().Name))
	}
	return findings
}

func (s *Subject) judgeSize(pool ops.Pool) []ops.Finding {
	region := s.Cluster.Location
	size, listed := s.Size(pool)
	switch {
	case len(s.Sizes()) == 0:
		return []ops.Finding{unknown("", "not checked, because Azure lists no VM sizes in %s", region)}
	case !listed:
		f := OverridableBlocker("Choose another size.", "%s is not offered in %s", pool.Size, region)
		if nearest := sizing.Nearest(pool.Size, s.Sizes()); nearest != "" {
			f.Fix = "Did you mean " + nearest + "?"
			if pool.Type == ops.ScaleSet {
				f = s.withOffer(f, "Use "+nearest, props.Set(props.VMSize, nearest))
			}
		}
		return []ops.Finding{f}
	case size.Restricted:
		return []ops.Finding{OverridableBlocker("Choose another size.", "%s is not offered to this subscription in %s", size.Name, region)}
	}
	missing := size.MissingZones(pool.Zones())
	if len(missing) == 0 {
		return nil
	}
	f := OverridableBlocker("Choose another size, or no zones.", "%s is not offered to this subscription in zone %s of %s", size.Name, strings.Join(missing, ", "), region)
	if usable := slices.DeleteFunc(pool.Zones(), func(zone string) bool { return slices.Contains(missing, zone) }); len(usable) > 0 {
		zones := strings.Join(usable, ",")
		f.Fix = "Use --zones " + zones + ", or another size."
		f = s.withOffer(f, "Use zones "+zones, props.Set(props.Zones, usable))
	} else if len(size.Zones) > 0 {
		f.Fix = "It is offered in zone " + strings.Join(size.Zones, ", ") + "."
	}
	return []ops.Finding{f}
}

// https://learn.microsoft.com/azure/aks/concepts-storage#ephemeral-os-disk
func judgeDisk(s *Subject, pool ops.Pool, size ops.Size) []ops.Finding {
	const smallest = 30
	asked := max(pool.Spec.Int(props.DiskSize), smallest)
	if asked <= size.EphemeralGiB {
		return nil
	}
	f := OverridableBlocker("Use --node-osdisk-type Managed.", "%s has no local disk for an ephemeral OS disk of %d GiB", size.Name, asked)
	if size.EphemeralGiB >= smallest {
		f = OverridableBlocker(fmt.Sprintf("Use --node-osdisk-size %d, or --node-osdisk-type Managed.", size.EphemeralGiB),
			"an ephemeral OS disk of %d GiB does not fit the %d GiB of %s", asked, size.EphemeralGiB, size.Name)
		f = s.withOffer(f, fmt.Sprintf("Use an ephemeral disk of %d GiB", size.EphemeralGiB), props.Set(props.DiskSize, size.EphemeralGiB))
	}
	return []ops.Finding{s.withOffer(f, "Use a managed disk", props.Set(props.DiskType, "Managed"))}
}

func architecture(size ops.Size) string {
	if size.Arm64 {
		return "Arm64"
	}
	return "amd64"
}

// https://learn.microsoft.com/azure/aks/use-arm64-vms
func judgeArchitecture(s *Subject, pool ops.Pool, size ops.Size) []ops.Finding {
	if size.Arm64 && pool.Windows() {
		return []ops.Finding{OverridableBlocker("Choose another size.", "%s is an Arm64 size, and AKS does not run Windows on Arm64", size.Name)}
	}
	model := s.From
	if like, exists := s.Cluster.Pool(s.Change.Like); exists {
		model = &like
	}
	if model == nil {
		return nil
	}
	was, listed := s.Size(*model)
	if !listed {
		return []ops.Finding{unknown("", "not checked, because the old size %s is not listed in %s; %s is %s", model.Size, s.Cluster.Location, size.Name, architecture(size))}
	}
	if was.Arm64 == size.Arm64 {
		return nil
	}
	return []ops.Finding{OverridableBlocker(fmt.Sprintf("Make sure that every image is built for %s too.", architecture(size)),
		"the architecture changes from %s (%s) to %s (%s)", architecture(was), was.Name, architecture(size), size.Name)}
}

func hasGPUProfile(p ops.Pool) bool {
	return p.Spec.Has(props.GPUInstance) || p.Spec.Has(props.Nvidia) || p.Spec.Text(props.GPUDriver) == "Install"
}

// https://learn.microsoft.com/azure/aks/gpu-multi-instance
func judgeGPU(s *Subject, pool ops.Pool, size ops.Size) []ops.Finding {
	splits := slices.ContainsFunc([]string{"A100", "ND96asr", "H100", "H200", "B200"}, func(model string) bool { return strings.Contains(size.Name, model) })
	switch {
	case size.GPUs == 0:
		f := OverridableBlocker(`Drop it with --gpu-instance-profile "" --gpu-driver "", or choose a GPU size.`, "the pool has a GPU profile, and %s has no GPU", size.Name)
		return []ops.Finding{s.withOffer(f, "Drop the GPU profile", props.Unset(props.GPUInstance), props.Unset(props.GPUDriver))}
	case pool.Spec.Has(props.GPUInstance) && !splits:
		f := OverridableBlocker(`Drop it with --gpu-instance-profile "".`, "the GPUs of %s cannot be split into %s instances", size.Name, pool.Spec.Text(props.GPUInstance))
		return []ops.Finding{s.withOffer(f, "Use whole GPUs", props.Unset(props.GPUInstance))}
	}
	return nil
}

func judgeEncryption(_ *Subject, _ ops.Pool, size ops.Size) []ops.Finding {
	if size.EncryptionAtHost {
		return nil
	}
	return []ops.Finding{OverridableBlocker("Choose another size, or give --enable-encryption-at-host=false.", "%s does not support encryption at host", size.Name)}
}

// judgeSystemSize only warns, because the documentation is inconsistent and Azure has accepted smaller pools.
// https://learn.microsoft.com/azure/aks/use-system-pools#system-and-user-node-pools
func judgeSystemSize(s *Subject) []ops.Finding {
	var findings []ops.Finding
	pool, becomes := *s.To, creates(s) || !s.From.System()
	switch {
	case !becomes:
	case strings.HasPrefix(strings.ToLower(pool.Size), "standard_b"):
		findings = append(findings, warning("Choose a size of the D series.", "Azure does not support B-series sizes such as %s for a System pool", pool.Size))
	case facts.Sizes.Get(s.Facts).Known():
		findings = judgeSystemNode(s, pool)
	}
	if pool.Count < 2 && (becomes || pool.Count < s.From.Count) {
		findings = append(findings, warning("Give it two or more.", "System pool %s would have a single node, and Azure's documentation requires two", pool.Name))
	}
	return findings
}

func judgeSystemNode(s *Subject, pool ops.Pool) []ops.Finding {
	switch size, listed := s.Size(pool); {
	case !listed:
		return []ops.Finding{unknown("", "not checked, because %s is not listed in %s", pool.Size, s.Cluster.Location)}
	case size.UsableVCPUs < 4 || size.MemoryGiB < 4:
		return []ops.Finding{warning("Choose a larger size.", "Azure's documentation requires 4 vCPUs and 4 GiB for a System pool's nodes, and %s has %d and %g", size.Name, size.UsableVCPUs, size.MemoryGiB)}
	}
	return nil
}
