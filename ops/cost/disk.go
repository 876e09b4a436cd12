package cost

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"

	"akspool/ops"
	"akspool/ops/props"
)

// A managed disk is billed as the smallest tier that holds it.
// https://learn.microsoft.com/azure/virtual-machines/disks-types#billing
var tiers = []tier{{32, 4}, {64, 6}, {128, 10}, {256, 15}, {512, 20}, {1024, 30}, {2048, 40}, {4096, 50}}

type tier struct{ gib, number int }

// DiskTiers are the names of all the tiers that an OS disk can have: P for Premium SSD, E for Standard SSD.
func DiskTiers() (names []string) {
	for _, t := range tiers {
		names = append(names, t.name(true), t.name(false))
	}
	return names
}

func (t tier) name(premium bool) string {
	if premium {
		return "P" + strconv.Itoa(t.number)
	}
	return "E" + strconv.Itoa(t.number)
}

// Disk is the OS disk of one node of the pool for a month, if the node had this size. An ephemeral disk costs nothing.
// https://learn.microsoft.com/azure/aks/concepts-storage#default-os-disk-sizing
func (p Pricer) Disk(pool ops.Pool, sizeName string) ops.Money {
	kind, gib := pool.Spec.Text(props.DiskType), pool.Spec.Int(props.DiskSize)
	if kind == "Ephemeral" {
		return p.Nothing().Disks
	}
	size, listed := p.sizes.Find(sizeName)
	switch {
	case !listed && (kind == "" || gib == 0):
		return ops.Money{}
	case kind == "" && size.EphemeralGiB >= cmp.Or(gib, defaultGiB(1)) && !KeepsDisks(pool): // Azure prefers an ephemeral disk
		return p.Nothing().Disks
	}
	at := slices.IndexFunc(tiers, func(t tier) bool { return t.gib >= cmp.Or(gib, defaultGiB(size.VCPUs)) })
	if at < 0 {
		return ops.Money{}
	}
	return p.prices.DiskMonthly(tiers[at].name(listed && !size.NoPremiumDisks || !listed && premiumName.MatchString(sizeName)))
}

// premiumName matches the sizes that take Premium SSDs, which have an s before or after their number.
// https://learn.microsoft.com/azure/virtual-machines/vm-naming-conventions
var premiumName = regexp.MustCompile(`(?i)^standard_[a-z]+(s\d|[\d-]+[a-z]*s)`)

func defaultGiB(vcpus int) int {
	switch {
	case vcpus >= 64:
		return 1024
	case vcpus >= 16:
		return 512
	case vcpus >= 8:
		return 256
	}
	return 128
}
