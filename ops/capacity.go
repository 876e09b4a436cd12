package ops

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"akspool/ops/seq"
)

// Size is a VM size as one subscription sees it in one region.
type Size struct {
	Name             string   `json:"name"`
	Family           string   `json:"family"`
	VCPUs            int      `json:"vcpus"`       // counted against quota
	UsableVCPUs      int      `json:"usableVCPUs"` // fewer on constrained sizes
	MemoryGiB        float64  `json:"memoryGiB"`
	GPUs             int      `json:"gpus,omitempty"`
	Arm64            bool     `json:"arm64,omitempty"`
	Generation1      bool     `json:"generation1,omitempty"` // it cannot boot a generation 2 image
	Generation2      bool     `json:"generation2,omitempty"` // it cannot boot a generation 1 image
	NoSpot           bool     `json:"noSpot,omitempty"`
	NoPremiumDisks   bool     `json:"noPremiumDisks,omitempty"`
	UltraDisks       bool     `json:"ultraDisks,omitempty"`
	LocalGiB         int      `json:"localGiB,omitempty"` // its temporary and NVMe disks
	MaxDataDisks     int      `json:"maxDataDisks"`
	EphemeralGiB     int      `json:"ephemeralGiB,omitempty"` // the largest ephemeral OS disk
	EncryptionAtHost bool     `json:"encryptionAtHost,omitempty"`
	Zones            []string `json:"zones,omitempty"`           // offered to this subscription, sorted
	RestrictedZones  []string `json:"restrictedZones,omitempty"` // listed, but not for this subscription
	Restricted       bool     `json:"restricted,omitempty"`      // in the whole region
}

// Architecture is spelled as in the node label kubernetes.io/arch.
func (s Size) Architecture() string {
	if s.Arm64 {
		return "arm64"
	}
	return "amd64"
}

// MissingZones are those of the wanted zones in which the size is not offered.
func (s Size) MissingZones(wanted []string) []string {
	return seq.Filter(wanted, func(zone string) bool { return !slices.Contains(s.Zones, zone) })
}

// Sizes is a region's catalogue.
type Sizes []Size

// Find looks a size up in any letter case.
func (ss Sizes) Find(name string) (Size, bool) {
	for i := range ss { // without copying each size, because a search looks up every one of a region
		if len(ss[i].Name) == len(name) && strings.EqualFold(ss[i].Name, name) {
			return ss[i], true
		}
	}
	return Size{}, false
}

// Quota is one vCPU limit of a region.
type Quota struct {
	Name, Label string
	Used, Limit int
}

// Title is the label that the portal shows, or else the name.
func (q Quota) Title() string { return cmp.Or(q.Label, q.Name) }

func (q Quota) Free() int { return max(0, q.Limit-q.Used) }

// The quotas that are not a family's.
const (
	RegionalQuota = "cores"
	SpotQuota     = "lowprioritycores"
)

// OfVCPUs tells the limits that pools count against from those of disks and the like, which Azure lists with them.
func (q Quota) OfVCPUs() bool {
	name := strings.ToLower(q.Name)
	return name == RegionalQuota || name == SpotQuota || strings.HasSuffix(name, "family")
}

// Quotas are a subscription's limits in one region.
type Quotas []Quota

// Find looks a quota up by its name, which for a family is the size's Family.
func (qs Quotas) Find(name string) (Quota, bool) {
	return seq.Find(qs, func(q Quota) bool { return strings.EqualFold(q.Name, name) })
}

// SizeOption is a VM size with what it would mean for a pool.
type SizeOption struct {
	Size
	QuotaLeft   int // vCPUs, under the tightest quota that applies; -1 if unknown
	NodesNeeded int // for the pool's pods; -1 if unknown, 0 if some pod fits no node of this size
	// Rank is its place among the sizes that are comparable to the pool's, from 1. It is 0 for any other.
	Rank int
	// Difference says how a comparable size differs from the pool's, and Objection why another is not comparable.
	Difference, Objection string
}

// NodesLeft is how many more nodes the quota allows, or -1 if that is not known.
func (o SizeOption) NodesLeft() int {
	if o.QuotaLeft < 0 || o.VCPUs == 0 {
		return -1
	}
	return o.QuotaLeft / o.VCPUs
}

type SubnetUsage struct {
	ID          string
	Used, Limit int
}

// Machine is a VM of a pool, whether or not it has joined the cluster.
type Machine struct {
	Name       string
	ResourceID string
}

// Is reports whether the node runs on this machine.
func (m Machine) Is(n *Node) bool {
	if m.ResourceID != "" && n.ProviderID != "" {
		return strings.EqualFold("azure://"+m.ResourceID, n.ProviderID)
	}
	return strings.EqualFold(m.Name, n.Name)
}

type Activity struct {
	At            time.Time
	Operation     string
	Resource      string // its ID
	Status        string
	Code, Message string
}

// QuotaNames are the quotas that a machine of this size counts against, in lower case.
// https://learn.microsoft.com/azure/quotas/spot-quota
func (s Size) QuotaNames(spot bool) []string {
	if spot {
		return []string{SpotQuota}
	}
	return []string{strings.ToLower(s.Family), RegionalQuota}
}

// Tightest is the quota that leaves the least room for a size.
func (qs Quotas) Tightest(size Size, spot bool) (tightest Quota, found bool) {
	for _, name := range size.QuotaNames(spot) {
		if q, listed := qs.Find(name); listed && (!found || q.Free() < tightest.Free()) {
			tightest, found = q, true
		}
	}
	return tightest, found
}

// Room is the vCPUs that the quotas leave for a size. It is -1 if one of them is not listed, unless another leaves no node.
func (qs Quotas) Room(size Size, spot bool) int {
	tightest, found := qs.Tightest(size, spot)
	unlisted := slices.ContainsFunc(size.QuotaNames(spot), func(name string) bool { _, listed := qs.Find(name); return !listed })
	if !found || unlisted && tightest.Free() >= size.VCPUs {
		return -1
	}
	return tightest.Free()
}
