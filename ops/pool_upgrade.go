package ops

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"akspool/ops/props"
)

// Upgrades are what Azure offers for a pool.
type Upgrades struct {
	Versions    []string
	LatestImage string
	// Earlier is what a rollback can return to, newest first.
	Earlier []UsedVersion
}

// UsedVersion is a Kubernetes version and a node image that a pool has run.
type UsedVersion struct {
	Version string    `json:"orchestratorVersion"`
	Image   string    `json:"nodeImageVersion"`
	Until   time.Time `json:"timestamp"`
}

// NewestPatch returns the highest of the versions that has the minor version of another, and is not above the limit.
// It returns "" if there is none.
func NewestPatch(versions []string, of, limit string) (newest string) {
	for _, v := range versions {
		if Minor(v) == Minor(of) && !OlderThan(limit, v) && (newest == "" || OlderThan(newest, v)) {
			newest = v
		}
	}
	return newest
}

// SameVersion compares as far as both versions go.
func SameVersion(a, b string) bool { return a == b || !OlderThan(a, b) && !OlderThan(b, a) }

// Minor is 1.33 for both 1.33 and 1.33.5.
func Minor(version string) string {
	parts := strings.SplitN(version, ".", 3)
	return strings.Join(parts[:min(2, len(parts))], ".")
}

// UpgradeSurge is the number of nodes that an upgrade adds for its duration.
func (p Pool) UpgradeSurge() int { return p.SurgeAt(p.Count) }

// SurgeAt is UpgradeSurge for a pool of so many nodes.
// https://learn.microsoft.com/azure/aks/upgrade-aks-node-pools-rolling
func (p Pool) SurgeAt(count int) int {
	if p.Spot || !p.Spec.Has(props.MaxSurge) && p.Positive(props.MaxUnavailable) {
		return 0
	}
	return nodesIn(cmp.Or(p.Spec.Text(props.MaxSurge), "10%"), count)
}

// SurgeNodes are the newest of the pool's nodes that are beyond its count.
func (p Pool) SurgeNodes(nodes []*Node) []*Node {
	byAge := slices.SortedStableFunc(slices.Values(Running(nodes)), func(a, b *Node) int { return a.Created.Compare(b.Created) })
	return byAge[min(p.Count, len(byAge)):]
}

// UpgradeBatch is the number of nodes that an upgrade drains at a time.
func (p Pool) UpgradeBatch() int {
	return cmp.Or(p.UpgradeSurge(), nodesIn(p.Spec.Text(props.MaxUnavailable), p.Count), 1)
}

// Positive reports whether the max surge or the max unavailable is set, and above zero.
func (p Pool) Positive(share *props.Field) bool { return nodesIn(p.Spec.Text(share), 1) > 0 }

// nodesIn reads a number of nodes or a percentage, which is rounded up.
func nodesIn(share string, count int) int {
	number, percent := strings.CutSuffix(share, "%")
	n, _ := strconv.Atoi(number) // Azure has validated it
	if percent {
		n = (count*n + 99) / 100
	}
	return min(n, count)
}

// IsCurrent reports whether a node runs the version and the image that Azure gives for the pool.
func (p Pool) IsCurrent(n *Node) bool {
	return SameVersion(n.Kubelet(), p.TargetVersion()) && (n.Image == "" || p.NodeImage() == "" || strings.EqualFold(n.Image, p.NodeImage()))
}

// WithUpgradeDefaults gives each absent upgrade setting the value that Azure then uses. No write removes one that has been
// set, so its default is the nearest that a pool can return to.
// https://learn.microsoft.com/rest/api/aks/agent-pools/create-or-update#agentpoolupgradesettings
func WithUpgradeDefaults(spec props.Spec) props.Spec {
	surge := "10%"
	if (Pool{Spec: spec}).Positive(props.MaxUnavailable) {
		surge = "0"
	}
	defaults := props.Edits{
		props.Set(props.MaxSurge, surge), props.Set(props.MaxUnavailable, "0"), props.Set(props.UpgradeDrainTimeout, 30),
		props.Set(props.UpgradeSoak, 0), props.Set(props.Undrainable, "Schedule"),
	}
	return spec.With(slices.DeleteFunc(defaults, func(e props.Edit) bool { return spec.Has(props.FieldAt(e.Path)) })...)
}
