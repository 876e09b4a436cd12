package fit

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"akspool/ops"
	"akspool/ops/props"
	"akspool/ops/seq"
)

const (
	aksPrefix     = "kubernetes.azure.com/"
	diskZoneLabel = "topology.disk.csi.azure.com/zone"
	priorityLabel = aksPrefix + "priority"
	cpuLabel      = aksPrefix + "sku-cpu"
	memoryLabel   = aksPrefix + "sku-memory"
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
	storageLabels     = []string{aksPrefix + "storageprofile", aksPrefix + "storagetier", "storageprofile", "storagetier"}
	networkLabels     = []string{aksPrefix + "network-subnet", aksPrefix + "network-name"}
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

// labels are those that all the new nodes have, and the keys of those that are only a guess. A label that was set by hand is
// not among them.
func (b Blueprint) labels(k *ops.Kube, c ops.Cluster, live *ops.Node) (labels map[string]string, unknown []string) {
	labels = map[string]string{aksPrefix + "cluster": c.NodeGroup, aksPrefix + "role": "agent"}
	if live == nil {
		live, _ = seq.Find(k.Nodes, b.resembles)
	}
	set := func(value string, keys ...string) {
		for _, key := range keys {
			labels[key] = value
		}
	}
	arch, gpu := "amd64", b.Size.GPUs > 0
	if b.Size.Arm64 {
		arch = "arm64"
	}
	var like ops.Pool
	if live != nil {
		if b.Size.Name == "" && b.sameSize(live) {
			arch, gpu = cmp.Or(live.Labels[corev1.LabelArchStable], arch), live.Labels[acceleratorLabels[0]] != ""
		}
		like, _ = c.Pool(live.Pool)
		ofItsPool := like.Spec.Pairs(props.Labels)
		for key, value := range live.Labels {
			_, own := ofItsPool[key]
			ofGPU := slices.Contains(acceleratorLabels, key) || strings.HasPrefix(key, "nvidia.com/")
			if AutomaticLabel(key) && !own && key != ops.SpotLabel && (gpu || !ofGPU) {
				labels[key] = value
			}
		}
		unknown = b.unknownLabels(live, like)
	}
	set(b.Pool.Name, NameLabels...)
	set(b.sizeName(), SizeLabels...)
	set(arch, corev1.LabelArchStable, "beta.kubernetes.io/arch")
	set(strings.ToLower(b.Pool.OS), corev1.LabelOSStable, "beta.kubernetes.io/os")
	set(c.RegionLabel(), corev1.LabelTopologyRegion, corev1.LabelFailureDomainBetaRegion)
	set(strings.ToLower(b.Pool.Mode), ModeLabel)
	set(string(b.Pool.Type), aksPrefix+"nodepool-type")
	if b.Size.Name != "" {
		set(strconv.Itoa(b.Size.VCPUs), cpuLabel)
		set(strconv.Itoa(int(b.Size.MemoryGiB*1024)), memoryLabel)
	}
	if b.Pool.Spot {
		set("spot", ops.SpotLabel, priorityLabel)
	} else if live == nil || labels[priorityLabel] != "" { // older regular nodes lack it
		set("regular", priorityLabel)
	}
	if gpu {
		set(gpuVendor(b.sizeName()), acceleratorLabels...)
	}
	unknown = append(unknown, setOSLabels(labels, c, like, b.Pool)...)
	maps.Copy(labels, b.Pool.Spec.Pairs(props.Labels))
	return labels, unknown
}

// unknownLabels are those of the live node that depend, in ways that Azure does not document, on a setting that differs.
func (b Blueprint) unknownLabels(live *ops.Node, like ops.Pool) (unknown []string) {
	differs := func(f *props.Field) bool { return !strings.EqualFold(like.Spec.Text(f), b.Pool.Spec.Text(f)) }
	if !b.sameSize(live) || differs(props.DiskType) || differs(props.DiskSize) {
		unknown = append(unknown, storageLabels...)
	}
	if differs(props.Subnet) {
		unknown = append(unknown, networkLabels...)
	}
	if !b.sameSize(live) && b.Size.Name == "" {
		unknown = append(unknown, cpuLabel, memoryLabel)
	}
	return unknown
}

// GuessedLabel is a label that the pod selects on, and whose value on the predicted node is not known. It is empty if there
// is none.
func GuessedLabel(p *ops.PodShape, n *ops.Node) string {
	key, _ := seq.Find(n.UnknownLabels, func(key string) bool { return SelectsOn(p, key) })
	return key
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
