package ops

import (
	"cmp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"akspool/ops/props"
	"akspool/ops/seq"
)

// NodePoolLabel names the Karpenter NodePool for which node auto-provisioning made a node.
// https://learn.microsoft.com/azure/aks/node-auto-provisioning
const NodePoolLabel = "karpenter.sh/nodepool"

type Node struct {
	Name, Pool, Zone string
	NodePool         string // of an auto-provisioned node, which usually has no Pool
	ProviderID       string
	ResourceVersion  string
	Version, Image   string
	Created          time.Time
	Ready, Cordoned  bool
	Deallocated      bool      // its VM is switched off, so nothing runs on it
	UnreadySince     time.Time // since when its kubelet has reported NotReady; zero if it is Ready or silent
	Conditions       []Condition
	Labels           map[string]string
	UnknownLabels    []string // of a predicted node: the labels whose values are only a guess
	Taints           []corev1.Taint
	Allocatable      Resources
	MaxPods          int
	MaxDisks         int              // attached Azure disks; 0 if unknown
	DrainAnnotation  *DrainAnnotation // akspool's annotation, if any

	Pods      []*Pod // by namespace and name
	Requested Resources
}

// Condition is one of a node's conditions, such as Ready or DiskPressure.
type Condition struct {
	Type    string    `json:"type"`
	Status  string    `json:"status"` // True, False or Unknown
	Reason  string    `json:"reason,omitempty"`
	Message string    `json:"message,omitempty"`
	Since   time.Time `json:"since,omitzero"`
}

// Bad reports whether the condition describes a problem. Most types name one, but an add-on's may name a virtue, as Ready does.
func (c Condition) Bad() bool {
	switch {
	case c.Type == "Ready":
		return c.Status != "True"
	case strings.HasSuffix(c.Type, "Ready") && !strings.HasSuffix(c.Type, "NotReady"), strings.HasSuffix(c.Type, "Healthy"), strings.HasSuffix(c.Type, "Available"):
		return c.Status == "False"
	}
	return c.Status == "True"
}

// Faults are the conditions that describe a problem.
func (n *Node) Faults() []Condition { return seq.Filter(n.Conditions, Condition.Bad) }

// Readiness is the Ready condition, which a node lacks until its kubelet first reports.
func (n *Node) Readiness() Condition {
	ready, _ := seq.Find(n.Conditions, func(c Condition) bool { return c.Type == "Ready" })
	if ready.Since.IsZero() {
		ready.Since = n.Created
	}
	ready.Type, ready.Status = "Ready", cmp.Or(ready.Status, "Unknown")
	return ready
}

// Group is the name that the node is listed under: its NodePool, or else its pool.
func (n *Node) Group() string { return cmp.Or(n.NodePool, n.Pool) }

// Status is the node's state in a word or two.
func (n *Node) Status() string {
	status := "NotReady"
	switch {
	case n.Ready:
		status = "Ready"
	case n.Deallocated:
		status = "Deallocated"
	}
	if n.Cordoned {
		status += ", cordoned"
	}
	return status
}

func NodeNames(nodes []*Node) []string { return seq.Map(nodes, func(n *Node) string { return n.Name }) }

// Running leaves out the deallocated nodes. Those that a scale-in leaves behind are not in their pool's count.
func Running(nodes []*Node) []*Node {
	return seq.Filter(nodes, func(n *Node) bool { return !n.Deallocated })
}

// Uncounted is how many of the named nodes are deallocated and beyond the pool's count, which deleting them does not lower.
func (k *Kube) Uncounted(p Pool, names []string) int {
	nodes := k.NodesOf(p.Name)
	parked := seq.Count(nodes, func(n *Node) bool { return n.Deallocated && slices.Contains(names, n.Name) })
	return min(parked, max(0, len(nodes)-p.Count))
}

// Deallocates reports whether the pool keeps the VMs that a scale-in or a spot eviction takes out of service.
// https://learn.microsoft.com/azure/aks/scale-down-mode
func (p Pool) Deallocates() bool {
	return strings.EqualFold(p.Spec.Text(props.ScaleDownMode), "Deallocate") || p.Spot && strings.EqualFold(p.Spec.Text(props.EvictionPolicy), "Deallocate")
}

// AutoProvisioned are the nodes that node auto-provisioning has made, and that no pool counts.
func (k *Kube) AutoProvisioned() []*Node {
	return seq.Filter(k.Nodes, func(n *Node) bool { return n.NodePool != "" && n.Pool == "" })
}

// OutsidePools are the auto-provisioned nodes and all others of no pool that Azure lists, such as those of the system pool
// that AKS Automatic hosts.
func (k *Kube) OutsidePools(c Cluster) []*Node {
	return seq.Filter(k.Nodes, func(n *Node) bool {
		_, listed := c.Pool(n.Pool)
		return n.NodePool != "" || !listed
	})
}

// Usage adds up some nodes. A deallocated node counts only as Deallocated.
type Usage struct {
	Nodes, Ready, Cordoned, Pods int
	Deallocated                  int
	Requested, Allocatable       Resources // CPU and memory only
}

// UsageOf adds up a pool's nodes.
func (k *Kube) UsageOf(pool string) Usage { return UsageOf(k.NodesOf(pool)) }

func UsageOf(nodes []*Node) Usage {
	var u Usage
	for _, n := range nodes {
		if n.Deallocated {
			u.Deallocated++
			continue
		}
		u.Nodes++
		u.Pods += len(n.Pods)
		if n.Ready {
			u.Ready++
		}
		if n.Cordoned {
			u.Cordoned++
		}
		u.Requested.AddCPUAndMemory(n.Requested)
		u.Allocatable.AddCPUAndMemory(n.Allocatable)
	}
	return u
}

// HostedPool is AKS Automatic's system pool, whose machines are in a subscription of AKS's own.
// https://learn.microsoft.com/azure/aks/automatic/aks-automatic-managed-system-node-pools-about
const HostedPool = "hostedpool"
