package ops

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
)

// The keys that akspool writes on nodes.
const (
	DrainAnnotationKey = "akspool/drain"
	// ExcludeLabel takes a node out of the load balancer.
	// https://kubernetes.io/docs/reference/labels-annotations-taints/
	ExcludeLabel = "node.kubernetes.io/exclude-from-external-load-balancers"
)

// AvoidTaint discourages pods that tolerate a cordon. The scheduler gives it more weight than free resources.
// https://kubernetes.io/docs/reference/scheduling/config/#scheduling-plugins
var AvoidTaint = corev1.Taint{Key: DrainAnnotationKey, Effect: corev1.TaintEffectPreferNoSchedule}

func (n *Node) Avoided() bool {
	return slices.ContainsFunc(n.Taints, func(t corev1.Taint) bool { return t.Key == AvoidTaint.Key })
}

func (n *Node) Excluded() bool {
	_, has := n.Labels[ExcludeLabel]
	return has
}

// DrainAnnotationVersion is the format of a DrainAnnotation. Version 1 has no Found.
const DrainAnnotationVersion = 2

// DrainAnnotation is the JSON in a node's annotation: what akspool did to the node, so that anyone can continue or undo it.
type DrainAnnotation struct {
	Version  int    `json:"v"`
	Owner    string `json:"owner"`              // a rotation's ID, or "drain"
	Cordoned bool   `json:"cordoned,omitempty"` // by akspool, not before it
	Excluded bool   `json:"excluded,omitempty"` // likewise
	// Began is when the node's drain began, and Workloads how available its workloads were then.
	Began     time.Time      `json:"began,omitzero"`
	Workloads []Availability `json:"workloads,omitempty"`
	// Found are the UIDs of the pods that were on the node then and that tolerate a cordon. Any other such pod has come
	// back. Again means that the drain has been restarted to evict those.
	Found []string `json:"found,omitempty"`
	Again bool     `json:"again,omitempty"`
	// Restore is the size at which the pool is to end once this node has been replaced.
	Restore *PoolSize `json:"restore,omitempty"`
}

type PoolSize struct {
	Count      int        `json:"count"`
	Autoscaler Autoscaler `json:"autoscaler"`
}

type Availability struct {
	WorkloadID
	Available int `json:"available"`
	// Broken means that some of its pods were failing or had no node.
	Broken bool `json:"broken,omitempty"`
}

// NodeChange is one write to a node. It fails with Conflict if the node has changed since it was read.
type NodeChange struct {
	Node            *Node
	Cordoned        bool
	Excluded        bool             // whether the node has ExcludeLabel afterwards; an existing value is kept
	Avoided         bool             // whether it has AvoidTaint afterwards
	DrainAnnotation *DrainAnnotation // nil removes the annotation
}
