package kubeapi

import (
	"cmp"
	"encoding/json"
	"slices"

	corev1 "k8s.io/api/core/v1"
	corev1helper "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"k8s.io/klog/v2"
)

// class is a choice of nodes. Most pods make the same few, so the nodes that suit each are remembered.
type class struct {
	affinity    nodeaffinity.RequiredNodeAffinity
	tolerations []corev1.Toleration

	read                int                    // of the journal of edited nodes
	selected            map[*node]*corev1.Node // as they were then, whatever their taints
	domains             map[string]set[string] // of those, by topology key
	preferred, fallback []*node                // by rank; the latter have a PreferNoSchedule taint
	cursor              int
}

// refreshed brings a class up to date with the nodes.
func (c *Cluster) refreshed(cl *class) *class {
	edited, ok := c.edited.since(cl.read)
	if !ok {
		cl.selected, cl.domains, cl.preferred, cl.fallback = map[*node]*corev1.Node{}, map[string]set[string]{}, nil, nil
		edited = c.allNodes()
	}
	for _, n := range edited {
		cl.review(n)
	}
	cl.read = c.edited.end()
	return cl
}

func (cl *class) review(n *node) {
	was, selected := cl.selected[n], n.obj != nil && cl.selects(n.obj)
	for key := range cl.domains {
		if selected != (was != nil) || selected && !sameLabel(was, n.obj, key) {
			delete(cl.domains, key)
		}
	}
	if delete(cl.selected, n); selected {
		cl.selected[n] = n.obj
	}
	open := selected && cl.refusal(n.obj) == ""
	reluctant := open && cl.repelledBy(n.obj, corev1.TaintEffectPreferNoSchedule)
	cl.preferred, cl.fallback = setMember(cl.preferred, n, open && !reluctant), setMember(cl.fallback, n, reluctant)
}

func sameLabel(a, b *corev1.Node, key string) bool {
	first, inA := a.Labels[key]
	second, inB := b.Labels[key]
	return first == second && inA == inB
}

// setMember puts a node into a list that is sorted by rank, or takes it out.
func setMember(list []*node, n *node, wanted bool) []*node {
	switch i, there := slices.BinarySearchFunc(list, n, func(a, b *node) int { return cmp.Compare(a.rank, b.rank) }); {
	case wanted && !there:
		return slices.Insert(list, i, n)
	case there && !wanted:
		return slices.Delete(list, i, i+1)
	}
	return list
}

// domainsOf gives the values of a label on the nodes that a surveyed class selects.
func (cl *class) domainsOf(key string) set[string] {
	if cl.domains[key] == nil {
		for _, obj := range cl.selected {
			if domain, ok := obj.Labels[key]; ok {
				join(cl.domains, key, domain)
			}
		}
	}
	return cl.domains[key]
}

func (c *Cluster) classOf(spec *corev1.PodSpec) *class {
	choice := corev1.PodSpec{NodeSelector: spec.NodeSelector, Tolerations: spec.Tolerations}
	if spec.Affinity != nil {
		choice.Affinity = &corev1.Affinity{NodeAffinity: spec.Affinity.NodeAffinity}
	}
	id := fingerprint(choice)
	if c.classes[id] == nil {
		c.classes[id] = &class{
			affinity:    nodeaffinity.NewRequiredNodeAffinity(choice.NodeSelector, choice.Affinity),
			tolerations: choice.Tolerations,
		}
	}
	return c.classes[id]
}

func fingerprint[T corev1.PodSpec | corev1.PodTemplateSpec](value T) string {
	text, _ := json.Marshal(value) // API types always encode.
	return string(text)
}

func tolerates(tolerations []corev1.Toleration, taint corev1.Taint) bool {
	return corev1helper.TolerationsTolerateTaint(klog.Background(), tolerations, &taint, false)
}

// repelledBy reports whether the node has a taint of one of the effects that the class does not tolerate.
func (cl *class) repelledBy(obj *corev1.Node, effects ...corev1.TaintEffect) bool {
	return slices.ContainsFunc(obj.Spec.Taints, func(t corev1.Taint) bool {
		return slices.Contains(effects, t.Effect) && !tolerates(cl.tolerations, t)
	})
}

func (cl *class) selects(obj *corev1.Node) bool {
	ok, _ := cl.affinity.Match(obj) // The scheduler, too, takes a malformed term as matching nothing.
	return ok
}

// refusal gives the scheduler's words for why the class avoids a node, or nothing.
func (cl *class) refusal(obj *corev1.Node) string {
	switch {
	case obj.Spec.Unschedulable && !tolerates(cl.tolerations, cordonTaint):
		return "node(s) were unschedulable"
	case cl.repelledBy(obj, corev1.TaintEffectNoSchedule, corev1.TaintEffectNoExecute):
		return "node(s) had untolerated taint(s)"
	case !cl.selects(obj):
		return "node(s) didn't match Pod's node affinity/selector"
	}
	return ""
}
