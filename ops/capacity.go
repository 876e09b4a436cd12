package ops

import (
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
	MaxDataDisks     int      `json:"maxDataDisks"`
	EphemeralGiB     int      `json:"ephemeralGiB,omitempty"` // the largest ephemeral OS disk
	EncryptionAtHost bool     `json:"encryptionAtHost,omitempty"`
	Zones            []string `json:"zones,omitempty"`           // offered to this subscription, sorted
	RestrictedZones  []string `json:"restrictedZones,omitempty"` // listed, but not for this subscription
	Restricted       bool     `json:"restricted,omitempty"`      // in the whole region
}

// Sizes is a region's catalogue.
type Sizes []Size

// Find looks a size up in any letter case.
func (ss Sizes) Find(name string) (Size, bool) {
	return seq.Find(ss, func(s Size) bool { return strings.EqualFold(s.Name, name) })
}

// Quota is one vCPU limit of a region.
type Quota struct {
	Name, Label string
	Used, Limit int
}

func (q Quota) Free() int { return max(0, q.Limit-q.Used) }

// Quotas are a subscription's limits in one region.
type Quotas []Quota

// Find looks a quota up by its name, which for a family is the size's Family.
func (qs Quotas) Find(name string) (Quota, bool) {
	return seq.Find(qs, func(q Quota) bool { return strings.EqualFold(q.Name, name) })
}

// SizeOption is one row of the size picker.
type SizeOption struct {
	Size
	QuotaLeft   int // vCPUs, under the tightest quota that applies; -1 if unknown
	NodesNeeded int // for the pool's pods; -1 if unknown, 0 if some pod fits no node of this size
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
		return []string{"lowprioritycores"}
	}
	return []string{strings.ToLower(s.Family), "cores"}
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
