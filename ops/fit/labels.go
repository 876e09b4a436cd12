package fit

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"akspool/ops"
	"akspool/ops/props"
)

const (
	aksPrefix     = "kubernetes.azure.com/"
	diskZoneLabel = "topology.disk.csi.azure.com/zone"
)

// ModeLabel is "system" or "user".
const ModeLabel = aksPrefix + "mode"

// The labels that AKS sets: https://learn.microsoft.com/azure/aks/use-labels
var (
	// NameLabels hold the name of a node's pool.
	NameLabels = []string{aksPrefix + "agentpool", "agentpool"}
	// SizeLabels hold a node's VM size.
	SizeLabels = []string{corev1.LabelInstanceTypeStable, corev1.LabelInstanceType}

	zoneLabels        = []string{corev1.LabelTopologyZone, corev1.LabelFailureDomainBetaZone, diskZoneLabel}
	acceleratorLabels = []string{aksPrefix + "accelerator", "accelerator"}
	spotLabels        = []string{ops.SpotLabel, aksPrefix + "priority"}
)

// AutomaticLabel reports whether AKS, the kubelet or a well-known agent puts this label on new nodes by itself.
func AutomaticLabel(key string) bool {
	domain, _, prefixed := strings.Cut(key, "/")
	if !prefixed {
		return slices.Contains([]string{"agentpool", "accelerator", "storageprofile", "storagetier"}, key)
	}
	if domain == "node-role.kubernetes.io" {
		return key == "node-role.kubernetes.io/agent"
	}
	return domain != "node-restriction.kubernetes.io" &&
		slices.ContainsFunc([]string{"kubernetes.io", "k8s.io", "azure.com", "nvidia.com"}, func(owner string) bool {
			return domain == owner || strings.HasSuffix(domain, "."+owner)
		})
}

// labels are those that all the new nodes have. A label that was set by hand is not among them.
func (b Blueprint) labels(k *ops.Kube, c ops.Cluster, live *ops.Node) map[string]string {
	labels := map[string]string{aksPrefix + "cluster": c.NodeGroup, aksPrefix + "role": "agent"}
	if at := slices.IndexFunc(k.Nodes, func(n *ops.Node) bool { return n.Pool != "" && b.sameOS(n) }); live == nil && at >= 0 {
		live = k.Nodes[at]
	}
	arch, gpu := "amd64", b.Size.GPUs > 0
	if b.Size.Arm64 {
		arch = "arm64"
	}
	if live != nil {
		if b.Size.Name == "" && b.sameSize(live) {
			arch, gpu = cmp.Or(live.Labels[corev1.LabelArchStable], arch), live.Labels[acceleratorLabels[0]] != ""
		}
		like, _ := c.Pool(live.Pool)
		ofItsPool := like.Spec.Pairs(props.Labels)
		for key, value := range live.Labels {
			_, own := ofItsPool[key]
			ofGPU := slices.Contains(acceleratorLabels, key) || strings.HasPrefix(key, "nvidia.com/")
			if AutomaticLabel(key) && !own && !slices.Contains(spotLabels, key) && (gpu || !ofGPU) {
				labels[key] = value
			}
		}
	}
	set := func(value string, keys ...string) {
		for _, key := range keys {
			labels[key] = value
		}
	}
	set(b.Pool.Name, NameLabels...)
	set(b.sizeName(), SizeLabels...)
	set(arch, corev1.LabelArchStable, "beta.kubernetes.io/arch")
	set(strings.ToLower(b.Pool.OS), corev1.LabelOSStable, "beta.kubernetes.io/os")
	set(region(c), corev1.LabelTopologyRegion, corev1.LabelFailureDomainBetaRegion)
	set(strings.ToLower(b.Pool.Mode), ModeLabel)
	if sku := b.Pool.Spec.Text(props.OSSKU); sku != "" {
		set(sku, aksPrefix+"os-sku")
	}
	if b.Pool.Spot {
		set("spot", spotLabels...)
	}
	if gpu {
		set(cmp.Or(labels[acceleratorLabels[0]], "nvidia"), acceleratorLabels...)
	}
	maps.Copy(labels, b.Pool.Spec.Pairs(props.Labels))
	return labels
}

// SelectsOn reports whether the pod's node selector or required node affinity reads one of the labels.
func SelectsOn(p *ops.PodShape, keys ...string) bool {
	for key := range p.NodeSelector {
		if slices.Contains(keys, key) {
			return true
		}
	}
	required := requiredNodes(p)
	return required != nil && slices.ContainsFunc(required.NodeSelectorTerms, func(term corev1.NodeSelectorTerm) bool {
		return slices.ContainsFunc(term.MatchExpressions, func(r corev1.NodeSelectorRequirement) bool { return slices.Contains(keys, r.Key) })
	})
}
