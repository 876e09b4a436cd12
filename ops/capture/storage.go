package capture

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"akspool/ops/facts"
)

func (c *copier) copyStorage() {
	claimed := map[string]*corev1.PersistentVolumeClaim{}
	for _, claim := range c.realClaims() {
		kept := c.claim(claim)
		kept.Annotations, kept.Status.Phase = c.annotations(claim.Annotations), claim.Status.Phase
		claimed[claim.Spec.VolumeName] = kept
		c.add(corev1.SchemeGroupVersion, "PersistentVolumeClaim", kept)
	}
	for _, v := range all[*corev1.PersistentVolume](c.set, "persistentvolumes") {
		if claim := claimed[v.Name]; claim != nil {
			c.add(corev1.SchemeGroupVersion, "PersistentVolume", c.volume(v, claim))
		}
	}
}

// realClaims makes up those that the pods name if the claims could not be read, or no such pod could be scheduled again.
func (c *copier) realClaims() (claims []*corev1.PersistentVolumeClaim) {
	if facts.Objects.At(c.set, "persistentvolumeclaims").Known() {
		return all[*corev1.PersistentVolumeClaim](c.set, "persistentvolumeclaims")
	}
	for _, p := range c.real.pods {
		for _, v := range p.Spec.Volumes {
			if v.PersistentVolumeClaim != nil {
				claims = append(claims, &corev1.PersistentVolumeClaim{ObjectMeta: metav1.ObjectMeta{Namespace: p.Namespace, Name: v.PersistentVolumeClaim.ClaimName}})
			}
		}
	}
	return claims
}

func (r *renamer) claim(claim *corev1.PersistentVolumeClaim) *corev1.PersistentVolumeClaim {
	return &corev1.PersistentVolumeClaim{ObjectMeta: r.meta(&claim.ObjectMeta), Spec: corev1.PersistentVolumeClaimSpec{
		VolumeName: r.name(claim.Spec.VolumeName), StorageClassName: optional(claim.Spec.StorageClassName, r.storageClass),
	}}
}

// volume says where it can be attached, and whether it is an Azure disk.
func (r *renamer) volume(v *corev1.PersistentVolume, claim *corev1.PersistentVolumeClaim) *corev1.PersistentVolume {
	kept := &corev1.PersistentVolume{ObjectMeta: r.meta(&v.ObjectMeta)}
	kept.Spec.ClaimRef = &corev1.ObjectReference{Namespace: claim.Namespace, Name: claim.Name}
	kept.Spec.NodeAffinity = optional(v.Spec.NodeAffinity, func(a corev1.VolumeNodeAffinity) corev1.VolumeNodeAffinity {
		return corev1.VolumeNodeAffinity{Required: optional(a.Required, r.nodeSelector)}
	})
	if zones, has := v.Labels[corev1.LabelTopologyZone]; has {
		const between = "__" // the zones of a volume that is in several
		kept.Labels = map[string]string{corev1.LabelTopologyZone: strings.Join(r.labelValues(corev1.LabelTopologyZone, strings.Split(zones, between)), between)}
	}
	switch csi := v.Spec.CSI; {
	case v.Spec.AzureDisk != nil:
		kept.Spec.AzureDisk = &corev1.AzureDiskVolumeSource{}
	case csi != nil:
		driver := unless(strings.Fields("disk.csi.azure.com file.csi.azure.com blob.csi.azure.com"), csi.Driver, r.name)
		kept.Spec.CSI = &corev1.CSIPersistentVolumeSource{Driver: driver, VolumeHandle: kept.Name}
	}
	return kept
}
