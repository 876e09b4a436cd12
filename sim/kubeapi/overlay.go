package kubeapi

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// overlayNode adds a manifest's labels, annotations, taints, cordon, conditions and resources to a machine's node.
func (c *Cluster) overlayNode(overlay *corev1.Node) error {
	c.addOutsideNode(overlay)
	n, err := c.findNode(overlay.Name)
	if err != nil {
		return err
	}
	n.takeFaults(overlay.Status.Conditions)
	n.overlay = overlay
	if c.restoring() {
		c.restoreNode(n)
		return nil
	}
	c.refreshNode(n, func(obj *corev1.Node) { mergeNode(obj, overlay) })
	return nil
}

// overlayResources takes extended resources, such as GPUs, from the manifest. A node outside the pools takes all.
func (n *node) overlayResources(own *corev1.Node) {
	if n.overlay == nil {
		return
	}
	for name, amount := range n.overlay.Status.Allocatable {
		if n.outside || strings.Contains(string(name), "/") {
			own.Status.Capacity[name], own.Status.Allocatable[name] = amount, amount
		}
	}
}

func mergeNode(obj, overlay *corev1.Node) {
	obj.Labels = labels.Merge(obj.Labels, overlay.Labels)
	obj.Annotations = labels.Merge(obj.Annotations, overlay.Annotations)
	obj.Spec.Unschedulable = obj.Spec.Unschedulable || overlay.Spec.Unschedulable
	if overlay.Spec.Unschedulable && !hasTaint(obj.Spec.Taints, cordonTaint) {
		obj.Spec.Taints = append(obj.Spec.Taints, cordonSince(overlay, obj.CreationTimestamp))
	}
	for _, taint := range overlay.Spec.Taints {
		if !hasTaint(obj.Spec.Taints, taint) {
			obj.Spec.Taints = append(obj.Spec.Taints, taint)
		}
	}
}

// The second form lets a dump of a real cluster, whose scale sets have other numbers, load unchanged.
var nodeByPosition = regexp.MustCompile(`^(?:([a-z0-9]+)/(\d+)|aks-([a-z0-9]+)-\d+-vmss([0-9a-z]{6}))$`)

// findNode takes a node's name, or POOL/INDEX.
func (c *Cluster) findNode(name string) (*node, error) {
	if n := c.nodes[name]; n != nil {
		return n, nil
	}
	if m := nodeByPosition.FindStringSubmatch(name); m != nil {
		index, err := strconv.ParseInt(m[2], 10, 32)
		if m[2] == "" {
			index, err = strconv.ParseInt(m[4], 36, 32)
		}
		for _, p := range c.pools {
			if err == nil && p.Name == m[1]+m[3] && int(index) < len(p.nodes) {
				return p.nodes[index], nil
			}
		}
	}
	return nil, fmt.Errorf("no machine is named %q; name one as POOL/INDEX, counting from 0", name)
}
