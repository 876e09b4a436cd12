package fit

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"akspool/ops"
	"akspool/ops/txt"
)

// explain gives the obstacle on the node that comes closest to taking the pod. If nodes were added it looks at
// those only, as they were meant for it.
func (m *model) explain(mv *movingPod) Verdict {
	first := 0
	if m.firstAdded < len(m.nodes) {
		first = m.firstAdded
	}
	cause, closest := NoNode, -1
	for i := first; i < len(m.nodes); i++ {
		here := NoNode
		switch {
		case !m.nodes[i].open:
		case !mv.filter.selects[i]:
			here = Selector
		case !mv.filter.tolerates[i]:
			here = Taint
		default:
			here = m.obstacle(mv, i)
		}
		if here > cause || here == Room && cause == Room && m.nodes[i].share(&mv.Requests) > m.nodes[closest].share(&mv.Requests) {
			cause, closest = here, i
		}
	}
	if cause == NoNode {
		return Verdict{Cause: NoNode, Reason: "no other node is Ready and schedulable"}
	}
	v := Verdict{Cause: cause, Reason: m.reason(mv, cause, closest)}
	if cause == Room {
		v.Lacks = m.nodes[closest].lacks(&mv.Requests)
	}
	return v
}

func (m *model) reason(mv *movingPod, cause Cause, i int) string {
	n := &m.nodes[i]
	switch cause {
	case Selector:
		return "no node matches its selector " + DescribeSelector(mv.PodShape, n.Node)
	case Taint:
		taint, _ := Untolerated(mv.PodShape, n.taints)
		return fmt.Sprintf("it does not tolerate the taint %s of pool %s", taint.ToString(), n.Group())
	case Volume:
		v := mv.volumes[slices.IndexFunc(mv.volumes, func(v volume) bool { return !v.filter.selects[i] })]
		return fmt.Sprintf("its volume %s needs a node %s, and no such node can take the pod", v.claim, describeVolume(v.affinity))
	case Room:
		return n.shortage(&mv.Requests)
	case Disks:
		return fmt.Sprintf("it attaches %s, and a node of pool %s has %d of its %d data disk slots left", txt.Plural(mv.disks, "disk"), n.Group(), max(0, n.disks), n.MaxDisks)
	case HostPort:
		port, _ := n.takenPort(mv.HostPorts)
		return fmt.Sprintf("its host port %d/%s is taken on every node with room for it", port.HostPort, protocol(port))
	}
	_, rule := mv.brokenRule(i)
	pods := "pods " + cmp.Or(rule.about, "of any label")
	switch {
	case rule.of[i] < 0:
		return fmt.Sprintf("its rule on %s needs the node label %s, which pool %s lacks", pods, rule.key, n.Group())
	case cause == Affinity:
		return fmt.Sprintf("its affinity needs %s in the same %s, and no node with room for it has them", pods, rule.key)
	case cause == AntiAffinity:
		return fmt.Sprintf("anti-affinity of %s by %s rules out every node with room for it", pods, rule.key)
	}
	spread := mv.spread[slices.IndexFunc(mv.spread, func(s spreadRule) bool { return s.of[i] < 0 || mv.skew(s, i) > s.maxSkew })]
	return fmt.Sprintf("its spread over %s would have a skew of %d, above maxSkew %d, as cordoned and full nodes count too", rule.key, mv.skew(spread, i), spread.maxSkew)
}

// amounts are a resource as it is asked for, left on the node, and allocatable there.
func (n *node) amounts(r *ops.Resources, name corev1.ResourceName) (asked, left, all int64) {
	switch name {
	case corev1.ResourceCPU:
		return r.MilliCPU, n.cpu, n.Allocatable.MilliCPU
	case corev1.ResourceMemory:
		return r.Memory, n.memory, n.Allocatable.Memory
	case corev1.ResourceEphemeralStorage:
		return r.Storage, n.storage, n.Allocatable.Storage
	case corev1.ResourcePods:
		return 1, int64(n.pods), int64(n.MaxPods)
	}
	return r.Extended[name], n.Allocatable.Extended[name] - n.extended[name], n.Allocatable.Extended[name]
}

// share is how much of the request that it fails the node could meet.
func (n *node) share(r *ops.Resources) float64 {
	asked, left, _ := n.amounts(r, n.lacks(r))
	return float64(left) / float64(asked)
}

func (n *node) shortage(r *ops.Resources) string {
	name := n.lacks(r)
	asked, left, all := n.amounts(r, name)
	switch {
	case name == corev1.ResourcePods:
		return fmt.Sprintf("the nodes of pool %s are at their limit of %d pods", n.Group(), all)
	case isGPU(name) && WithholdsGPU(n.Node):
		return fmt.Sprintf("it requests %s %s, and node %s offers no GPU", quantity(name, asked), name, n.Name)
	case all == 0:
		return fmt.Sprintf("it requests %s %s, and pool %s has none", quantity(name, asked), name, n.Group())
	}
	return fmt.Sprintf("it requests %s %s, and the best node of pool %s has %s left of %s",
		quantity(name, asked), name, n.Group(), quantity(name, max(0, left)), quantity(name, all))
}

func quantity(name corev1.ResourceName, amount int64) string {
	switch {
	case name == corev1.ResourceCPU:
		return fmt.Sprintf("%dm", amount)
	case name == corev1.ResourceMemory, name == corev1.ResourceEphemeralStorage, strings.HasPrefix(string(name), corev1.ResourceHugePagesPrefix):
		return fmt.Sprintf("%dMi", amount>>20)
	}
	return strconv.FormatInt(amount, 10)
}

// DescribeSelector is the part of a pod's node selector and node affinity that the node does not match.
func DescribeSelector(p *ops.PodShape, n *ops.Node) string {
	unmet := maps.Clone(p.NodeSelector)
	maps.DeleteFunc(unmet, func(key, value string) bool {
		has, labelled := n.Labels[key]
		return labelled && has == value
	})
	if len(unmet) > 0 || requiredNodes(p) == nil {
		return labels.Set(unmet).String()
	}
	return describeTerms(requiredNodes(p))
}

func describeTerms(s *corev1.NodeSelector) string {
	var terms []string
	for _, term := range s.NodeSelectorTerms {
		var parts []string
		for _, r := range slices.Concat(term.MatchExpressions, term.MatchFields) {
			part := r.Key + " " + strings.ToLower(string(r.Operator))
			if len(r.Values) > 0 {
				part += " (" + strings.Join(r.Values, ", ") + ")"
			}
			parts = append(parts, part)
		}
		terms = append(terms, strings.Join(parts, " and "))
	}
	return strings.Join(terms, " or ")
}

// describeVolume gives a zone as Azure numbers it, with its label.
func describeVolume(s *corev1.NodeSelector) string {
	if len(s.NodeSelectorTerms) == 1 && len(s.NodeSelectorTerms[0].MatchExpressions) == 1 {
		r := s.NodeSelectorTerms[0].MatchExpressions[0]
		if slices.Contains(zoneLabels, r.Key) && r.Operator == corev1.NodeSelectorOpIn && len(r.Values) == 1 {
			if _, zone, numbered := strings.Cut(r.Values[0], "-"); numbered {
				return fmt.Sprintf("in zone %s (%s)", zone, r.Values[0])
			}
		}
	}
	return "with " + describeTerms(s)
}
