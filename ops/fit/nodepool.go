package fit

import (
	"fmt"
	"maps"
	"regexp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"akspool/ops"
	"akspool/ops/txt"
)

// chosenLabel matches the labels that Karpenter sets to suit the pod, such as those of the VM size and the zone.
var chosenLabel = regexp.MustCompile(`(kubernetes\.io|karpenter\.sh|azure\.com)/`)

// WhyNotNodePool says what rules out every node that a NodePool could make for the pod. It is empty if there may be one.
func WhyNotNodePool(np ops.NodePool, p *ops.PodShape) string {
	if taint, repelled := Untolerated(p, np.Taints); repelled {
		return "the pod does not tolerate its taint " + txt.Clean(taint.ToString())
	}
	for _, key := range slices.Sorted(maps.Keys(p.NodeSelector)) {
		value, fixed := np.Labels[key]
		if key == ops.NodePoolLabel {
			value, fixed = np.Name, true
		}
		if fixed && value != p.NodeSelector[key] || !fixed && !chosenLabel.MatchString(key) && !slices.Contains(np.Requirements, key) {
			return txt.Clean(fmt.Sprintf("its nodes lack the label %s=%s", key, p.NodeSelector[key]))
		}
	}
	required := requiredNodes(p)
	if required != nil && !slices.ContainsFunc(required.NodeSelectorTerms, func(term corev1.NodeSelectorTerm) bool {
		return !slices.ContainsFunc(term.MatchExpressions, func(r corev1.NodeSelectorRequirement) bool {
			named := slices.Contains(r.Values, np.Name)
			return r.Key == ops.NodePoolLabel && (r.Operator == corev1.NodeSelectorOpIn && !named || r.Operator == corev1.NodeSelectorOpNotIn && named)
		})
	}) {
		return "the pod's node affinity rules it out"
	}
	return ""
}

// LimitReached describes a limit of the NodePool that leaves no room for a node with these requests, or is empty.
func LimitReached(np ops.NodePool, r ops.Resources) string {
	needs := map[corev1.ResourceName]int64{corev1.ResourceCPU: max(r.MilliCPU, 1), corev1.ResourceMemory: max(r.Memory, 1) * 1000, "nodes": 1000}
	for name, amount := range r.Extended {
		needs[name] = amount * 1000
	}
	for _, name := range slices.Sorted(maps.Keys(needs)) {
		limit, limited := np.Limits[name]
		if used := np.Used[name]; limited && float64(needs[name])/1000 > limit.AsApproximateFloat64()-used.AsApproximateFloat64() {
			return fmt.Sprintf("uses %s of its %s limit of %s", &used, name, &limit)
		}
	}
	return ""
}

// OnlyNode is the node to which a pod's affinity ties it by name, as a DaemonSet's does, or empty.
func OnlyNode(p *ops.PodShape) string {
	if required := requiredNodes(p); required != nil && len(required.NodeSelectorTerms) == 1 {
		for _, field := range required.NodeSelectorTerms[0].MatchFields {
			if field.Operator == corev1.NodeSelectorOpIn && len(field.Values) == 1 {
				return field.Values[0]
			}
		}
	}
	return ""
}
