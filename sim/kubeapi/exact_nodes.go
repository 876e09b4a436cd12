package kubeapi

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"akspool/sim/link"
)

// restoreNode also keeps the conditions that describe no fault, and the node's age.
func (c *Cluster) restoreNode(n *node) {
	n.given, n.first = n.overlay, c.cfg.Node(n.pool.Pool, n.machine, c.started)
	if !n.outside && !n.killed {
		c.models = append(c.models, model{n.pool.Pool, n.machine.Size.Name, n.overlay})
	}
	n.faults = slices.DeleteFunc(slices.Clone(n.overlay.Status.Conditions), func(c corev1.NodeCondition) bool { return c.Type == corev1.NodeReady && !faulty(c) })
	c.refreshNode(n, func(obj *corev1.Node) {
		obj.Spec.Taints = nil
		mergeNode(obj, n.overlay)
		obj.CreationTimestamp = cmp.Or(n.overlay.CreationTimestamp, obj.CreationTimestamp)
	})
}

// keepGiven undoes what the simulator would do differently from a recorded node, as long as its pool has not changed that.
func (n *node) keepGiven(own *corev1.Node) {
	if n.first == nil {
		return
	}
	for key, value := range own.Labels {
		if first, had := n.first.Labels[key]; !had || first != value {
			continue
		}
		if given, recorded := n.given.Labels[key]; recorded {
			own.Labels[key] = given
		} else {
			delete(own.Labels, key)
		}
	}
	own.Spec.Taints = slices.DeleteFunc(own.Spec.Taints, func(t corev1.Taint) bool {
		return hasTaint(n.first.Spec.Taints, t) && !hasTaint(n.given.Spec.Taints, t)
	})
	if given := n.given.Status; len(given.Allocatable) > 0 {
		own.Status.Allocatable = given.Allocatable.DeepCopy()
		maps.Copy(own.Status.Capacity, given.Capacity)
	}
	if version := n.given.Status.NodeInfo.KubeletVersion; n.outside && version != "" {
		own.Status.NodeInfo.KubeletVersion = version
	}
}

// model is a recorded node of a pool, which shows what new nodes get beyond what the simulator knows of.
type model struct {
	pool link.Pool
	size string
	obj  *corev1.Node
}

// olderLabels repeat a node's other labels, on the clusters that still have them: https://learn.microsoft.com/azure/aks/use-labels
var olderLabels = map[string]string{
	"beta.kubernetes.io/os": corev1.LabelOSStable, "beta.kubernetes.io/arch": corev1.LabelArchStable, corev1.LabelInstanceType: corev1.LabelInstanceTypeStable,
	corev1.LabelFailureDomainBetaZone: corev1.LabelTopologyZone, corev1.LabelFailureDomainBetaRegion: corev1.LabelTopologyRegion,
	"accelerator": "kubernetes.azure.com/accelerator", "storageprofile": "kubernetes.azure.com/storageprofile",
}

// followModel gives a new node the labels that AKS and the GPU add-ons put on the recorded ones, and their resources if it is as large.
func (c *Cluster) followModel(n *node, own *corev1.Node, now time.Time) {
	if n.first != nil || n.outside {
		return
	}
	size := n.machine.Size.Name
	alike := func(m model) bool { return m.pool.Windows == n.pool.Windows }
	at := slices.IndexFunc(c.models, func(m model) bool { return alike(m) && m.size == size })
	sameSize := at >= 0
	if !sameSize {
		at = slices.IndexFunc(c.models, alike)
	}
	if at < 0 {
		return
	}
	m := c.models[at]
	for key, value := range m.obj.Labels {
		_, ofItsPool := m.pool.Labels[key]
		switch _, has := own.Labels[key]; {
		case has || ofItsPool:
		case olderLabels[key] != "":
			if value, has := own.Labels[olderLabels[key]]; has {
				own.Labels[key] = value
			}
		case commonLabel.MatchString(key), sameSize && strings.HasPrefix(key, "nvidia.com/"):
			own.Labels[key] = value
		}
	}
	for name, amount := range m.obj.Status.Allocatable {
		extended := strings.Contains(string(name), "/")
		if sameSize && !amount.IsZero() && (extended && !now.Before(n.machine.GPUsAt) || !extended && m.pool.MaxPods == n.pool.MaxPods && m.pool.DiskGiB == n.pool.DiskGiB) {
			own.Status.Allocatable[name] = amount
		}
	}
}

// commonLabel matches those that do not depend on a pool's settings.
var commonLabel = regexp.MustCompile(`^(kubernetes\.azure\.com/(network-|azure-cni|podnetwork|ebpf|kubelet-|consolidated-).*|kubernetes\.io/role|node-role\.kubernetes\.io/agent|node\.kubernetes\.io/windows-build|storagetier)$`)
