package ops

import (
	"strings"
	"time"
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

// Broken reports whether the last operation stopped short of its target.
func (s State) Broken() bool { return s == Failed || s == Canceled }

// Cluster is a managed cluster with its pools.
type Cluster struct {
	ID               ClusterID
	SubscriptionName string
	Location         string
	Version          string // the control plane's exact version
	Tier             string
	State            State
	Stopped          bool
	NodeGroup        string // the resource group of the machines
	MaxPools         int
	Private          bool
	EntraID          bool
	WindowsProfile   bool
	AutoProvisioning bool // Karpenter creates nodes outside the pools
	Network          Network
	Tags             map[string]string
	Pools            []Pool
	Partial          bool // Azure's reply left out the pools, or some of them

	// BusySince is when the watcher first saw each busy pool so, by name; "" is the cluster itself.
	BusySince map[string]time.Time

	ReadAt  time.Time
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

// Pool finds a pool by name.
func (c Cluster) Pool(name string) (Pool, bool) {
	for _, p := range c.Pools {
		if strings.EqualFold(p.Name, name) {
			return p, true
		}
	}
	return Pool{}, false
}

// FindPool is Pool with an error that suggests the nearest name.
func (c Cluster) FindPool(name string) (Pool, error) {
	if p, ok := c.Pool(name); ok {
		return p, nil
	}
	names := make([]string, len(c.Pools))
	for i, p := range c.Pools {
		names[i] = p.Name
	}
	return Pool{}, Errorf(Invalid, "cluster %s has no pool %q", c.ID.Name, name).WithFix("%s", Suggest(name, names))
}

// Nodes is the number of nodes that the pools ask for.
func (c Cluster) Nodes() int {
	total := 0
	for _, p := range c.Pools {
		total += p.Count
	}
	return total
}
