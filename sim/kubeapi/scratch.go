package kubeapi

import (
	"path"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"akspool/sim/kubeapi/manifest"
)

// With these a pod's owner declares that local data may go:
// https://github.com/kubernetes/autoscaler/blob/master/cluster-autoscaler/FAQ.md#what-types-of-pods-can-prevent-ca-from-removing-a-node
const (
	safeToEvict = "cluster-autoscaler.kubernetes.io/safe-to-evict"
	safeVolumes = safeToEvict + "-local-volumes"
)

// scratchDirectories are for temporary files, run-time state, caches and configuration:
// https://refspecs.linuxfoundation.org/FHS_3.0/fhs/index.html. Istio and Argo CD fill the last two anew at each start.
var scratchDirectories = []string{"/tmp", "/var/tmp", "/run", "/var/run", "/dev/shm", "/var/cache", "/etc", "/usr/local/etc", "/var/lib/istio", "/home/argocd"}

// stateDirectories hold data, whatever their volume is called.
var stateDirectories = []string{"/data", "/var/lib"}

var scratchWord = regexp.MustCompile(`(^|[-_./])(cache|config|plugins|scratch|static|temp|tmp|working)($|[-_./])`)

func isScratch(mount corev1.VolumeMount) bool {
	at := path.Join("/", mount.MountPath)
	within := func(dir string) bool { return strings.HasPrefix(at+"/", dir+"/") }
	return mount.ReadOnly || slices.ContainsFunc(scratchDirectories, within) ||
		!slices.ContainsFunc(stateDirectories, within) && scratchWord.MatchString(mount.Name+at)
}

func (p *pod) hasEmptyDir() bool {
	return slices.ContainsFunc(p.obj.Spec.Volumes, func(v corev1.Volume) bool { return v.EmptyDir != nil })
}

// hasLocalData takes an emptyDir for data unless it plainly holds none. One in memory does not outlive a reboot:
// https://kubernetes.io/docs/concepts/storage/volumes/#emptydir
func (p *pod) hasLocalData() bool {
	notes := p.obj.Annotations
	return notes[safeToEvict] != "true" && slices.ContainsFunc(p.obj.Spec.Volumes, func(v corev1.Volume) bool {
		return v.EmptyDir != nil && v.EmptyDir.Medium != corev1.StorageMediumMemory &&
			!lists(notes[safeVolumes], v.Name) && !lists(notes[manifest.Scratch], v.Name) && !mountedAsScratch(&p.obj.Spec, v.Name)
	})
}

func lists(commaSeparated, name string) bool {
	return slices.ContainsFunc(strings.Split(commaSeparated, ","), func(item string) bool { return strings.TrimSpace(item) == name })
}

// mountedAsScratch disregards what an init container writes, since the next pod's writes it again.
func mountedAsScratch(spec *corev1.PodSpec, volume string) (mounted bool) {
	for i, container := range slices.Concat(spec.InitContainers, spec.Containers) {
		lasts := i >= len(spec.InitContainers) || container.RestartPolicy != nil && *container.RestartPolicy == corev1.ContainerRestartPolicyAlways
		for _, mount := range container.VolumeMounts {
			if mount.Name != volume {
				continue
			}
			if lasts && !isScratch(mount) {
				return false
			}
			mounted = true
		}
	}
	return mounted
}
