package kube

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"akspool/ops"
)

// https://github.com/kubernetes/autoscaler/blob/master/cluster-autoscaler/FAQ.md#what-types-of-pods-can-prevent-ca-from-removing-a-node
const (
	safeToEvict        = "cluster-autoscaler.kubernetes.io/safe-to-evict"
	safeToEvictVolumes = safeToEvict + "-local-volumes"
)

// doNotEvict is the annotation by which a pod's owner asks that nothing move it, if it has one.
// https://learn.microsoft.com/azure/aks/node-auto-provisioning-disruption
func doNotEvict(annotations map[string]string) string {
	for _, asked := range [][2]string{{safeToEvict, "false"}, {"karpenter.sh/do-not-disrupt", "true"}, {"karpenter.sh/do-not-evict", "true"}} {
		if strings.EqualFold(annotations[asked[0]], asked[1]) {
			return asked[0] + "=" + asked[1]
		}
	}
	return ""
}

// isScratch guesses from a pod's specification that an emptyDir holds nothing of value. In doubt it is data.
func isScratch(p *corev1.Pod, v *corev1.Volume) bool {
	declared := slices.ContainsFunc(strings.Split(p.Annotations[safeToEvictVolumes], ","), func(name string) bool { return strings.TrimSpace(name) == v.Name })
	if declared || p.Annotations[safeToEvict] == "true" || v.EmptyDir.Medium == corev1.StorageMediumMemory {
		return true
	}
	mounted := false
	for i, containers := range [][]corev1.Container{p.Spec.Containers, p.Spec.InitContainers} {
		for c := range containers {
			// What only an init container writes, it writes again at the next start.
			lasting := i == 0 || isSidecar(&containers[c])
			for _, mount := range containers[c].VolumeMounts {
				if mount.Name != v.Name {
					continue
				}
				if mounted = true; lasting && !mount.ReadOnly && ops.HoldsData(v.Name, mount.MountPath) {
					return false
				}
			}
		}
	}
	return mounted
}

func isSidecar(initContainer *corev1.Container) bool {
	return ptr.Deref(initContainer.RestartPolicy, "") == corev1.ContainerRestartPolicyAlways
}
