package fit

import (
	corev1 "k8s.io/api/core/v1"
	schedule "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"k8s.io/klog/v2"

	"akspool/ops"
)

// filter is the nodes that a selector and tolerations admit, whatever else runs on them.
type filter struct {
	selects, tolerates []bool // by node
	admitted           []int
}

// volume is a claim that can be attached to some nodes only.
type volume struct {
	claim    string
	affinity *corev1.NodeSelector
	filter   *filter
}

func (m *model) filterOf(p *ops.PodShape) *filter {
	// Protobuf is a fast and canonical encoding, used as a key. It cannot fail.
	spelling, _ := (&corev1.PodSpec{NodeSelector: p.NodeSelector, Affinity: pinnedTo(requiredNodes(p)).Affinity, Tolerations: p.Tolerations}).Marshal()
	key := string(spelling)
	if f := m.filters[key]; f != nil {
		return f
	}
	f := &filter{selects: make([]bool, len(m.nodes)), tolerates: make([]bool, len(m.nodes))}
	selects := selectorOf(p)
	for i := range m.nodes {
		_, repelled := Untolerated(p, m.nodes[i].taints)
		f.selects[i], f.tolerates[i] = selects(m.nodes[i].api), !repelled
		if f.selects[i] && f.tolerates[i] {
			f.admitted = append(f.admitted, i)
		}
	}
	m.filters[key] = f
	return f
}

func selectorOf(p *ops.PodShape) func(*corev1.Node) bool {
	required := nodeaffinity.NewRequiredNodeAffinity(p.NodeSelector, p.Affinity)
	return func(n *corev1.Node) bool {
		matches, _ := required.Match(n) // as in the scheduler, a term that does not parse matches nothing
		return matches
	}
}

// Selects reports whether the pod's node selector and required node affinity match the node.
func Selects(p *ops.PodShape, n *ops.Node) bool { return selectorOf(p)(apiNode(n)) }

// Admits reports whether the pod selects the node and tolerates its taints. It does not look at the room on it.
func Admits(n *ops.Node, p *ops.PodShape) bool {
	_, repelled := Untolerated(p, n.Taints)
	return !repelled && Selects(p, n)
}

// Untolerated is the first taint that keeps the pod from being scheduled.
func Untolerated(p *ops.PodShape, taints []corev1.Taint) (corev1.Taint, bool) {
	for i, t := range taints {
		// The zero logger discards: the helper logs only a comparison that does not parse.
		if t.Effect != corev1.TaintEffectPreferNoSchedule && !schedule.TolerationsTolerateTaint(klog.Logger{}, p.Tolerations, &taints[i], true) {
			return t, true
		}
	}
	return corev1.Taint{}, false
}

func apiNode(n *ops.Node) *corev1.Node {
	api := &corev1.Node{}
	api.Name, api.Labels = n.Name, n.Labels
	return api
}

func requiredNodes(p *ops.PodShape) *corev1.NodeSelector {
	if p.Affinity == nil || p.Affinity.NodeAffinity == nil {
		return nil
	}
	return p.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution
}

func pinnedTo(nodes *corev1.NodeSelector) *ops.PodShape {
	return &ops.PodShape{Affinity: &corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{RequiredDuringSchedulingIgnoredDuringExecution: nodes}}}
}
