package ops

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"akspool/ops/errs"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

// State is Azure's provisioning state. Azure adds new ones, so any but the three below means busy.
type State string

// The states that end an operation, and the busy ones that akspool tells apart.
const (
	Succeeded State = "Succeeded"
	Failed    State = "Failed"
	Canceled  State = "Canceled"
	Deleting  State = "Deleting"
)

// Busy reports whether an operation is running.
func (s State) Busy() bool { return s != "" && s != Succeeded && !s.Broken() }

// Broken reports whether the last operation failed or was canceled.
func (s State) Broken() bool { return s == Failed || s == Canceled }

type Cluster struct {
	ID               ClusterID
	SubscriptionName string
	Location         string
	Version          string // the control plane's exact version
	Tier             string
	LongTerm         bool // its support plan is long-term support
	State            State
	Stopped          bool
	NodeGroup        string // the resource group of the machines
	MaxPools         int
	Automatic        bool // AKS Automatic
	HostedSystem     bool // AKS runs the system pool, in a subscription of its own
	PolicyAddon      bool // the Azure Policy add-on, which enforces Deployment Safeguards
	Private          bool
	EntraID          bool
	WindowsProfile   bool
	HybridBenefit    bool   // the Windows nodes run on licences that the owner already has
	AutoProvisioning bool   // Karpenter creates nodes outside the pools
	UpgradeChannel   string // of the Kubernetes version; empty or "none" if it is off
	NodeOSChannel    string // of the node image
	Network          Network
	Tags             map[string]string
	Pools            []Pool
	Partial          bool // Azure's reply left out the pools, or some of them

	// BusySince is when the watcher first saw each pool busy, by name; "" is the cluster itself.
	BusySince map[string]time.Time

	ReadAt  time.Time
	Cached  bool // from the file of the last known fleet: good only until Azure answers
	Lagging bool // from Resource Graph: good for a list, never for a plan
}

// Network is what limits a cluster's growth in its network.
type Network struct {
	Plugin        string // azure, kubenet or none
	Overlay       bool
	PodCIDR       string
	BasicBalancer bool
	OutboundType  string
	OutboundIPs   int // 0 if unknown
	PortsPerNode  int // 0 means that Azure allocates them
}

func (c Cluster) Pool(name string) (Pool, bool) {
	return seq.Find(c.Pools, func(p Pool) bool { return strings.EqualFold(p.Name, name) })
}

// FindPool is Pool with an error that suggests the nearest name.
func (c Cluster) FindPool(name string) (Pool, error) {
	if p, ok := c.Pool(name); ok {
		return p, nil
	}
	names := seq.Map(c.Pools, func(p Pool) string { return p.Name })
	return Pool{}, errs.Errorf(errs.Invalid, "cluster %s has no pool %q", c.ID.Name, name).WithFix("%s", txt.Suggest(name, names))
}

// Nodes is the number of nodes that the pools ask for.
func (c Cluster) Nodes() int {
	return seq.Sum(c.Pools, func(p Pool) int { return p.Count })
}

// ClusterID is a cluster's identity in Azure. Azure varies the letter case of IDs, so compare with Is or Key.
type ClusterID struct {
	Subscription string `json:"subscription"`
	Group        string `json:"resourceGroup"`
	Name         string `json:"name"`
}

func ParseClusterID(resourceID string) (ClusterID, error) {
	if parts := strings.Split(strings.Trim(resourceID, "/"), "/"); len(parts) == 8 {
		id := ClusterID{Subscription: parts[1], Group: parts[3], Name: parts[7]}
		if strings.EqualFold(id.String(), "/"+strings.Join(parts, "/")) {
			return id, nil
		}
	}
	return ClusterID{}, errs.Errorf(errs.Invalid, "%q is not a cluster's resource ID", resourceID).
		WithFix("Write it as %s.", ClusterID{"SUBSCRIPTION", "GROUP", "NAME"})
}

// String is the ARM resource ID.
func (id ClusterID) String() string {
	return fmt.Sprintf("/subscriptions/%s/resourceGroups/%s/providers/Microsoft.ContainerService/managedClusters/%s",
		id.Subscription, id.Group, id.Name)
}

// Short is GROUP/NAME.
func (id ClusterID) Short() string { return id.Group + "/" + id.Name }

// Key is the same for every spelling of the ID.
func (id ClusterID) Key() string {
	return strings.ToLower(id.Subscription + "/" + id.Group + "/" + id.Name)
}

func (id ClusterID) Is(other ClusterID) bool {
	return strings.EqualFold(id.Name, other.Name) && strings.EqualFold(id.Group, other.Group) &&
		strings.EqualFold(id.Subscription, other.Subscription)
}

// IsCalled reports whether a reference is the cluster's name, GROUP/NAME, SUBSCRIPTION/GROUP/NAME or resource ID.
func (id ClusterID) IsCalled(reference string) bool {
	switch strings.Count(reference, "/") {
	case 0:
		return strings.EqualFold(reference, id.Name)
	case 1:
		return strings.EqualFold(reference, id.Short())
	}
	return strings.EqualFold(reference, id.Key()) || strings.EqualFold(reference, id.String())
}

// PoolIsCalled reports whether a reference is CLUSTER/POOL, or the resource ID, of one of the cluster's pools.
func (id ClusterID) PoolIsCalled(pool, reference string) bool {
	cluster, named := strings.CutSuffix(strings.ToLower(reference), "/"+strings.ToLower(pool))
	return named && id.IsCalled(strings.TrimSuffix(cluster, "/agentpools"))
}

func (id ClusterID) IsZero() bool { return id == ClusterID{} }

// LastSystemPool reports whether the cluster would have no working System pool without this one.
func (c Cluster) LastSystemPool(p Pool) bool {
	return p.System() && !slices.ContainsFunc(c.Pools, func(other Pool) bool {
		// A Failed or Canceled pool counts only if this one is Failed or Canceled too.
		working := other.State != Deleting && (!other.State.Broken() || p.State.Broken())
		return other.Name != p.Name && (other.System() || other.Mode == "ManagedSystem") && working
	})
}

// WithPool is the pools with one of them replaced or added.
func WithPool(pools []Pool, pool Pool) []Pool {
	return append(slices.DeleteFunc(slices.Clone(pools), func(p Pool) bool { return p.Name == pool.Name }), pool)
}

// FreeName is the first of NAMEword, NAMEword2 and so on that no pool has and no rotation needs, cut to fit Azure's limit.
func (c Cluster) FreeName(like Pool, word string) string {
	for n, suffix := 2, word; ; n, suffix = n+1, word+strconv.Itoa(n) {
		name := like.Name[:min(len(like.Name), max(0, like.LongestName()-len(suffix)))] + suffix
		_, taken := c.Pool(name)
		if _, reserved := c.RotationOf(name); !taken && !reserved {
			return name
		}
	}
}

// RegionLabel is the cluster's location as its nodes' labels spell it.
func (c Cluster) RegionLabel() string {
	return strings.ToLower(strings.ReplaceAll(c.Location, " ", ""))
}
