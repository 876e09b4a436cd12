package link

import (
	"maps"
	"regexp"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/version"
)

// Labels that AKS sets: https://learn.microsoft.com/azure/aks/use-labels
const (
	aksPrefix = "kubernetes.azure.com/"
	PoolLabel = aksPrefix + "agentpool"
	ModeLabel = aksPrefix + "mode"
	spotLabel = aksPrefix + "scalesetpriority"
	// DiskZoneLabel is the topology key of the Azure Disk CSI driver.
	DiskZoneLabel = "topology.disk.csi.azure.com/zone"
	// NodePoolLabel is on auto-provisioned nodes: https://learn.microsoft.com/azure/aks/node-auto-provisioning
	NodePoolLabel = "karpenter.sh/nodepool"
)

// nodeLabels takes a pool that has the machine's own size, version and image.
func (c Cluster) nodeLabels(p Pool, m Machine) map[string]string {
	zone, diskZone := "0", ""
	if m.Zone != "" {
		zone = c.Region + "-" + m.Zone
		diskZone = zone
	}
	family, release := p.operatingSystem()
	labels := map[string]string{
		ModeLabel:                        either(p.System, "system", "user"),
		DiskZoneLabel:                    diskZone,
		aksPrefix + "cluster":            c.NodeResourceGroup[:min(len(c.NodeResourceGroup), 63)],
		aksPrefix + "role":               "agent",
		aksPrefix + "node-image-version": p.Image,
		aksPrefix + "os-sku":             family,
		aksPrefix + "os-sku-requested":   p.OSSKU,
		aksPrefix + "os-sku-effective":   release,
		aksPrefix + "priority":           either(p.Spot, "spot", "regular"),
		aksPrefix + "sku-cpu":            strconv.Itoa(p.Size.VCPUs),
		aksPrefix + "sku-memory":         strconv.Itoa(p.Size.MemoryMiB), // the page says GB, but real nodes show MiB
		aksPrefix + "storageprofile":     either(p.EphemeralDisk, "ephemeral", "managed"),
		corev1.LabelHostname:             m.Name,
		corev1.LabelOSStable:             either(p.Windows, "windows", "linux"),
		corev1.LabelArchStable:           either(p.Size.Arm64, "arm64", "amd64"),
		corev1.LabelInstanceTypeStable:   p.Size.Name,
		corev1.LabelTopologyRegion:       c.Region,
		corev1.LabelTopologyZone:         zone,
	}
	if p.NodePool != "" {
		labels[NodePoolLabel] = p.NodePool
	} else {
		labels["agentpool"], labels[PoolLabel], labels[aksPrefix+"nodepool-type"] = p.Name, p.Name, p.Type
	}
	if p.Spot {
		labels[spotLabel] = "spot"
	}
	if p.FIPS {
		labels[aksPrefix+"fips_enabled"] = "true"
	}
	if p.Size.GPUs > 0 {
		labels[aksPrefix+"accelerator"] = p.Size.gpuVendor()
	}
	maps.Copy(labels, p.Labels)
	return labels
}

// operatingSystem resolves the OS SKU as in https://learn.microsoft.com/azure/aks/upgrade-os-version
func (p Pool) operatingSystem() (family, release string) {
	switch {
	case p.OSSKU == "Ubuntu":
		return p.OSSKU, either(p.before(35), "Ubuntu2204", "Ubuntu2404")
	case p.OSSKU == "AzureLinux":
		return p.OSSKU, either(p.before(32), "AzureLinux2", "AzureLinux3")
	case p.Windows:
		return p.OSSKU, p.OSSKU
	}
	return strings.TrimRight(p.OSSKU, "0123456789"), p.OSSKU
}

// before reports whether the pool's Kubernetes is older than 1.minor.
func (p Pool) before(minor uint) bool {
	v, err := version.ParseGeneric(p.Version)
	return err == nil && v.Minor() < minor
}

// https://learn.microsoft.com/azure/aks/use-amd-gpus
var amdGPU = regexp.MustCompile(`(?i)MI300X|V620|V710`)

func (s Size) gpuVendor() string { return either(amdGPU.MatchString(s.Name), "amd", "nvidia") }

func either(condition bool, yes, no string) string {
	if condition {
		return yes
	}
	return no
}
