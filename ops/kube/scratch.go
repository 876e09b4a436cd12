package kube

import (
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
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

var (
	// The Filesystem Hierarchy Standard's places for what a program can make again, and those of Istio and Argo CD.
	scratchDirectories = []string{
		"/tmp", "/var/tmp", "/run", "/var/run", "/var/cache", "/dev/shm", "/etc", "/usr/local/etc", "/var/lib/istio", "/home/argocd",
	}
	dataDirectories = []string{"/data", "/var/lib"}
	scratchWords    = []string{"cache", "config", "plugins", "scratch", "static", "temp", "tmp", "working"}
)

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
				if mounted = true; lasting && !mount.ReadOnly && holdsData(v.Name, path.Join("/", mount.MountPath)) {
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

func holdsData(volume, mountPath string) bool {
	contains := func(directory string) bool { return strings.HasPrefix(mountPath+"/", directory+"/") }
	switch {
	case slices.ContainsFunc(scratchDirectories, contains):
		return false
	case slices.ContainsFunc(dataDirectories, contains):
		return true
	}
	words := strings.FieldsFunc(strings.ToLower(volume+mountPath), func(r rune) bool { return strings.ContainsRune("-_./", r) })
	return !slices.ContainsFunc(words, func(word string) bool { return slices.Contains(scratchWords, word) })
}
