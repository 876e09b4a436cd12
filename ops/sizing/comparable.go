// Package sizing decides which VM sizes can stand in for a pool's, and how far quota lets pools grow. It does no I/O.
package sizing

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"akspool/ops"
	"akspool/ops/lifecycle"
	"akspool/ops/props"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

// Need is what a VM size has to offer to stand in for a pool's. Whether certain pods fit on it is for package fit to say.
type Need struct {
	Pool ops.Pool
	Size ops.Size // the one to stand in for
	// Pod is what a pod requests that is too large for Size. It raises the limit on how large the other size may be.
	Pod ops.Resources
}

// Comparable returns the sizes that meet the need and have quota for a node, the closest first. Those whose quota is not
// known come last.
func (n Need) Comparable(sizes ops.Sizes, quotas ops.Quotas) []ops.Size {
	var known, unknown []ops.Size
	for _, s := range sizes {
		if n.Objection(s) != "" {
			continue
		}
		if room := quotas.Room(s, n.Pool.Spot); room < 0 {
			unknown = append(unknown, s)
		} else if room >= s.VCPUs {
			known = append(known, s)
		}
	}
	slices.SortFunc(known, n.closer)
	slices.SortFunc(unknown, n.closer)
	return append(known, unknown...)
}

// Rank marks the comparable options, and gives each of the others its objection.
func (n Need) Rank(options []ops.SizeOption, quotas ops.Quotas) {
	holding := seq.Filter(options, func(o ops.SizeOption) bool { return o.NodesNeeded != 0 })
	ranked := n.Comparable(seq.Map(holding, func(o ops.SizeOption) ops.Size { return o.Size }), quotas)
	for i := range options {
		o := &options[i]
		o.Rank = 1 + slices.IndexFunc(ranked, func(s ops.Size) bool { return s.Name == o.Name })
		switch {
		case o.Rank > 0:
			o.Difference = Difference(n.Size, o.Size)
		case o.NodesNeeded == 0:
			o.Objection = cmp.Or(n.Objection(o.Size), "a pod of the pool does not fit on it")
		default:
			o.Objection = cmp.Or(n.Objection(o.Size), "it has no quota left")
		}
	}
}

func (n Need) closer(a, b ops.Size) int {
	differs := func(s ops.Size) int {
		if (s.LocalGiB > 0) == (n.Size.LocalGiB > 0) {
			return 0
		}
		return 1
	}
	wanted := max(parse(n.Size.Name).generation, firstCurrent)
	nameA, nameB := parse(a.Name), parse(b.Name)
	return cmp.Or(a.GPUs-b.GPUs, a.VCPUs-b.VCPUs, cmp.Compare(a.MemoryGiB, b.MemoryGiB),
		distance(nameA.generation, wanted)-distance(nameB.generation, wanted), differs(a)-differs(b),
		n.otherFeatures(nameA)-n.otherFeatures(nameB), cmp.Compare(a.Name, b.Name))
}

// otherFeatures counts the letters, such as a for AMD, that only one of the two names has.
func (n Need) otherFeatures(other name) int {
	own := parse(n.Size.Name).features
	return seq.Count([]rune(own+other.features), func(r rune) bool { return strings.ContainsRune(own, r) != strings.ContainsRune(other.features, r) })
}

// Objection says why a size is not comparable, whatever its quota. It is empty if it is.
func (n Need) Objection(s ops.Size) string {
	switch most, kind := 2*n.growth(), n.kindObjection(s, Allow{}, n.Size.GPUs); {
	case kind != "":
		return kind
	case s.UsableVCPUs < n.Size.UsableVCPUs || s.MemoryGiB < n.Size.MemoryGiB:
		return "it has fewer vCPUs or less memory"
	case float64(s.VCPUs) > most*float64(n.Size.VCPUs) || s.MemoryGiB > most*n.Size.MemoryGiB:
		return "it is more than twice as large"
	}
	return cmp.Or(n.diskObjection(s, n.Size.LocalGiB), n.settingsObjection(s))
}

// kindObjection is about what a size is, and not how large it is, except that it needs so many GPUs.
func (n Need) kindObjection(s ops.Size, allow Allow, gpus int) string {
	was, is := parse(n.Size.Name), parse(s.Name)
	anyGPU := allow.OtherGPU && s.GPUs > 0
	switch {
	case s.Restricted:
		return "this subscription cannot use it here"
	case s.Arm64 != n.Size.Arm64 && !allow.OtherArchitecture:
		return "its architecture is " + s.Architecture()
	case s.GPUs > 0 && n.Size.GPUs == 0:
		return "it has a GPU"
	case s.GPUs < gpus:
		return "it has " + txt.Plural(s.GPUs, "GPU")
	case s.GPUs > 0 && is.gpuModel() != was.gpuModel() && !anyGPU:
		return "it has another model of GPU"
	case is.class == "b" && !allow.Burstable:
		return "it is burstable"
	case is.purpose() != was.purpose() && !anyGPU:
		return "it is built for another kind of workload"
	case lifecycle.OfSize(s.Name).Retiring() && !allow.Retiring:
		return "its series has a retirement date, " + lifecycle.OfSize(s.Name).Retires
	}
	return ""
}

// growth is how many times larger than Size a node has to be for the Pod, with a quarter more for what AKS reserves.
func (n Need) growth() float64 {
	cpu, memory := n.Pod.ShareOf(ops.Resources{MilliCPU: int64(1000 * n.Size.UsableVCPUs), Memory: int64(n.Size.MemoryGiB * (1 << 30))})
	var gpus float64
	if n.Size.GPUs > 0 {
		gpus = float64(n.Pod.Extended["nvidia.com/gpu"]+n.Pod.Extended["amd.com/gpu"]) / float64(n.Size.GPUs)
	}
	return max(1, 1.25*cpu, 1.25*memory, gpus)
}

func (n Need) diskObjection(s ops.Size, localGiB int) string {
	spec, was := n.Pool.Spec, parse(n.Size.Name)
	ephemeral, osDisk := spec.Text(props.DiskType) == "Ephemeral", max(spec.Int(props.DiskSize), 30)
	// akspool does not see what pods keep on a local disk. A size that is sold for its disk is taken to be chosen for the
	// pods, unless the OS disk explains it.
	needsLocal := spec.Text(props.KubeletDisk) == "Temporary" || was.class == "l" || strings.Contains(was.features, "d") && !ephemeral
	switch {
	case ephemeral && s.EphemeralGiB < osDisk:
		return fmt.Sprintf("it has no room for the ephemeral OS disk of %d GiB", osDisk)
	case needsLocal && s.LocalGiB < localGiB:
		return fmt.Sprintf("it lacks the local disk of %d GiB", n.Size.LocalGiB)
	case s.NoPremiumDisks && !n.Size.NoPremiumDisks:
		return "it cannot attach Premium SSDs"
	case spec.Bool(props.UltraSSD) && !s.UltraDisks:
		return "it cannot attach Ultra Disks"
	case spec.Bool(props.EncryptionAtHost) && !s.EncryptionAtHost:
		return "it does not support encryption at host"
	}
	return ""
}

// https://learn.microsoft.com/azure/aks/generation-2-vm
func (n Need) settingsObjection(s ops.Size) string {
	p := n.Pool
	absent := s.MissingZones(p.Zones())
	switch os := p.OSSKU(p.Version); {
	case len(absent) > 0:
		return "it is not offered in zone " + strings.Join(absent, ", ")
	case p.Spot && s.NoSpot:
		return "it is not offered as Spot"
	case s.Generation1 && (p.TrustedLaunch() || p.Kata() || os == "Windows2025"), s.Generation2 && os == "Windows2019":
		return "it cannot boot the pool's OS image"
	case !strings.EqualFold(s.Name, n.Size.Name) && (p.Spec.Has(props.Reservation) || p.Spec.Has(props.HostGroup)):
		return "the pool's capacity reservation or host group is for " + n.Size.Name
	case !strings.EqualFold(s.Family, n.Size.Family) && p.Spec.Has(props.SourceSnapshot):
		return "the pool's snapshot is of another VM family"
	}
	return ""
}

// Difference says how a node of one size differs from one of another, such as "8 vCPUs instead of 4, no local disk".
func Difference(from, to ops.Size) string {
	var parts []string
	if to.UsableVCPUs != from.UsableVCPUs {
		parts = append(parts, fmt.Sprintf("%s instead of %d", txt.Plural(to.UsableVCPUs, "vCPU"), from.UsableVCPUs))
	}
	if to.MemoryGiB != from.MemoryGiB {
		parts = append(parts, fmt.Sprintf("%g GiB instead of %g", to.MemoryGiB, from.MemoryGiB))
	}
	if len(parts) == 0 {
		parts = append(parts, "same vCPUs and memory")
	}
	if to.GPUs != from.GPUs {
		parts = append(parts, fmt.Sprintf("%s instead of %d", txt.Plural(to.GPUs, "GPU"), from.GPUs))
	}
	if was, is := vendor(from), vendor(to); was != is {
		parts = append(parts, is+" instead of "+was)
	}
	switch {
	case to.LocalGiB == 0 && from.LocalGiB > 0:
		parts = append(parts, "no local disk")
	case to.LocalGiB != from.LocalGiB:
		parts = append(parts, fmt.Sprintf("a local disk of %d GiB", to.LocalGiB))
	}
	if generation := parse(to.Name).generation; generation < parse(from.Name).generation {
		parts = append(parts, "an older generation")
	}
	return strings.Join(parts, ", ")
}

func vendor(s ops.Size) string {
	switch n := parse(s.Name); {
	case s.Arm64:
		return "Arm"
	case strings.Contains(n.features, "a") || n.class == "hb" || n.class == "hx":
		return "AMD"
	}
	return "Intel"
}
