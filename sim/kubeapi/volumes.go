package kubeapi

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	volumehelper "k8s.io/component-helpers/storage/volume"

	"akspool/sim/kubeapi/manifest"
	"akspool/sim/link"
)

func claimsOf(namespace string, spec *corev1.PodSpec) []string {
	var keys []string
	for _, v := range spec.Volumes {
		if v.PersistentVolumeClaim != nil {
			keys = append(keys, key(namespace, v.PersistentVolumeClaim.ClaimName))
		}
	}
	return keys
}

// storage is what a pod's claims ask of a node.
type storage struct {
	volumes []*corev1.PersistentVolume
	disks   int
	missing string // the scheduler's words for a claim that does not exist or gets no volume
}

func (c *Cluster) storageOf(p *pod) (needs storage) {
	for _, id := range p.shape.claims {
		claim, ok := c.get(claims, id).(*corev1.PersistentVolumeClaim)
		if !ok {
			_, name, _ := strings.Cut(id, "/")
			return storage{missing: fmt.Sprintf("persistentvolumeclaim %q not found", name)}
		}
		v, bound := c.get(volumes, claim.Spec.VolumeName).(*corev1.PersistentVolume)
		switch {
		case bound:
			needs.volumes = append(needs.volumes, v)
		case claim.Annotations[manifest.Unbound] == "true":
			return storage{missing: "pod has unbound immediate PersistentVolumeClaims"}
		default:
			v = volumeFor(claim, "")
		}
		if v.Spec.AzureDisk != nil || v.Spec.CSI != nil && v.Spec.CSI.Driver == manifest.DiskDriver {
			needs.disks++
		}
	}
	return needs
}

func (needs storage) refusal(n *node) string {
	if limit := cmp.Or(n.machine.Size, n.pool.Size).MaxDataDisks; needs.disks > 0 && limit > 0 && n.disks+needs.disks > limit {
		return "node(s) exceed max volume count"
	}
	for _, v := range needs.volumes {
		if volumehelper.CheckNodeAffinity(v, n.obj.Labels) != nil {
			return "node(s) had volume node affinity conflict"
		}
		if zones, ok := v.Labels[corev1.LabelTopologyZone]; ok && !slices.Contains(strings.Split(zones, "__"), n.obj.Labels[corev1.LabelTopologyZone]) {
			return "node(s) had no available volume zone"
		}
	}
	return ""
}

// provision makes the volumes of unbound claims in the zone of their first consumer, as AKS's
// storage classes do: https://learn.microsoft.com/azure/aks/concepts-storage#storage-classes
func (c *Cluster) provision(p *pod, n *node) {
	for _, id := range p.shape.claims {
		if claim, ok := c.get(claims, id).(*corev1.PersistentVolumeClaim); ok && c.get(volumes, claim.Spec.VolumeName) == nil {
			c.applyVolume(volumeFor(claim, n.obj.Labels[link.DiskZoneLabel]))
		}
	}
}

// volumeFor goes by the name of the storage class: zone-redundant disks and file shares have no zone.
func volumeFor(claim *corev1.PersistentVolumeClaim, zone string) *corev1.PersistentVolume {
	class := volumehelper.GetPersistentVolumeClaimClass(claim)
	shared := strings.Contains(class, "azurefile")
	if shared || strings.Contains(class, "zrs") {
		zone = ""
	}
	v := manifest.Disk(cmp.Or(claim.Spec.VolumeName, "pvc-"+string(claim.UID)), claim, zone)
	if shared {
		v.Spec.CSI.Driver = "file.csi.azure.com"
	}
	return v
}

func (c *Cluster) applyVolume(v *corev1.PersistentVolume) {
	v.Status.Phase = corev1.VolumeAvailable
	if ref := v.Spec.ClaimRef; ref != nil {
		v.Status.Phase = corev1.VolumeBound
		if claim, ok := c.get(claims, key(ref.Namespace, ref.Name)).(*corev1.PersistentVolumeClaim); ok && claim.Spec.VolumeName == "" {
			claim = claim.DeepCopy()
			claim.Spec.VolumeName = v.Name
			c.applyClaim(claim)
		}
	}
	c.put(volumes, v)
	c.retry = true
}

// waitsForConsumer knows AKS's own classes for disks, which bind only once a pod is scheduled:
// https://learn.microsoft.com/azure/aks/concepts-storage#storage-classes
func waitsForConsumer(claim *corev1.PersistentVolumeClaim) bool {
	class := claim.Spec.StorageClassName
	return class == nil || *class == "default" || strings.HasPrefix(*class, "managed")
}

func (c *Cluster) applyClaim(claim *corev1.PersistentVolumeClaim) {
	if claim.Status.Phase == corev1.ClaimPending && !waitsForConsumer(claim) && claim.Annotations[manifest.Unbound] == "" {
		metav1.SetMetaDataAnnotation(&claim.ObjectMeta, manifest.Unbound, "true")
	}
	claim.Status.Phase = corev1.ClaimPending
	if claim.Spec.VolumeName != "" {
		claim.Status.Phase = corev1.ClaimBound
	}
	c.put(claims, claim)
	c.retry = true
}
