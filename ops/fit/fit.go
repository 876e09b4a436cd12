// Package fit predicts where the Kubernetes scheduler would put pods. It does no I/O.
//
// The scheduler takes pods one at a time, in no set order, and never moves one to make room for the next. So a
// placement is tried in several orders: pods fit if every trial places them all, and do not if none does.
package fit

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"akspool/ops"
)

// Cause is the kind of rule that keeps a pod off a node.
type Cause int

// The causes, in the order in which a node is tested.
const (
	NoNode Cause = iota
	Selector
	Taint
	Volume
	Room
	Disks
	HostPort
	Affinity
	AntiAffinity
	Spread
	Unmodelled
	none
)

// Verdict says why a pod has, or may have, nowhere to go.
type Verdict struct {
	Pod    *ops.Pod
	Cause  Cause
	Reason string
	Lacks  corev1.ResourceName // if the cause is Room
}

// Result lists the pods that are not sure of a node.
type Result struct {
	Unplaced []Verdict // left over in the best trial
	Tight    []Verdict // left over in some trial, although another placed every pod
	Unknown  []Verdict // have a constraint that is not modelled
}

// Fits reports whether every pod that can be judged is sure of a node.
func (r Result) Fits() bool { return len(r.Unplaced)+len(r.Tight) == 0 }

// Place takes pods off their nodes and places them. Closed nodes take no pod but, like any cordoned node, still
// count as domains of a spread constraint. Added nodes are empty, and get their DaemonSets' pods first.
func Place(k *ops.Kube, pods []*ops.Pod, closed []string, added []*ops.Node) Result {
	return Drain(k, pods, closed, added, 0)
}

// Drain is Place for pods that leave batch nodes at a time, the least busy nodes first. Until its turn a pod stays
// where other pods' rules see it, and by the end of its turn it must have a node. A batch of 0 takes all at once.
func Drain(k *ops.Kube, pods []*ops.Pod, closed []string, added []*ops.Node, batch int) Result {
	result := newModel(k, pods, closed, added, everyPod).inBatches(batch).judge(thorough)
	if len(result.Unplaced) == 0 || !hasPlaceholders(k) {
		return result
	}
	// The scheduler preempts placeholders, which is what they are for.
	preempting := newModel(k, pods, closed, added, func(p *ops.Pod) bool { return !placeholder(p) }).inBatches(batch).judge(thorough)
	if len(preempting.Unplaced) < len(result.Unplaced) {
		return preempting
	}
	return result
}

func everyPod(*ops.Pod) bool { return true }

// placeholder reports whether a pod only holds spare room: any ordinary pod outranks it.
// https://kubernetes.io/docs/tasks/administer-cluster/node-overprovisioning/
func placeholder(p *ops.Pod) bool { return p.Priority < 0 }

func hasPlaceholders(k *ops.Kube) bool {
	return slices.ContainsFunc(k.Nodes, func(n *ops.Node) bool { return slices.ContainsFunc(n.Pods, placeholder) })
}

// WhyNot says why the pod cannot run on a new node of the pool, or is empty if it can.
func WhyNot(k *ops.Kube, c ops.Cluster, pool ops.Pool, size ops.Size, pod *ops.Pod) string {
	added := Nodes(k, c, pool, size, max(1, len(pool.Zones())))
	if !dependsOnPods(pod) {
		k = withNodes(k, nil)
	}
	m := newModel(k, []*ops.Pod{pod}, nil, added, everyPod)
	for i := range m.firstAdded {
		m.nodes[i].open = false
	}
	if unplaced := m.judge(quick).Unplaced; len(unplaced) > 0 {
		return unplaced[0].Reason
	}
	return ""
}

func dependsOnPods(p *ops.Pod) bool {
	return len(p.Spread)+len(affinityTerms(p))+len(antiAffinityTerms(p)) > 0
}

func withNodes(k *ops.Kube, nodes []*ops.Node) *ops.Kube {
	other := *k
	other.Nodes = nodes
	return &other
}
