package manifest

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/labels"

	"akspool/sim/link"
)

// Option changes a workload's pods. Any function of this type will do.
type Option func(*corev1.PodTemplateSpec)

// Requests sets CPU and memory, such as "500m" and "1Gi".
func Requests(cpu, memory string) Option {
	return func(t *corev1.PodTemplateSpec) {
		t.Spec.Containers[0].Resources.Requests = corev1.ResourceList{
			corev1.ResourceCPU: resource.MustParse(cpu), corev1.ResourceMemory: resource.MustParse(memory),
		}
	}
}

func GPUs(count int64) Option {
	return func(t *corev1.PodTemplateSpec) {
		t.Spec.Containers[0].Resources.Limits = corev1.ResourceList{link.GPU: *resource.NewQuantity(count, resource.DecimalSI)}
	}
}

// Selects adds to the node selector.
func Selects(label, value string) Option {
	return func(t *corev1.PodTemplateSpec) {
		t.Spec.NodeSelector = labels.Merge(t.Spec.NodeSelector, labels.Set{label: value})
	}
}

// OnNode puts a pod on a node, or ties a template to one, named as POOL/INDEX or in full.
func OnNode(name string) Option {
	return func(t *corev1.PodTemplateSpec) { t.Spec.NodeName = name }
}

// Tolerates tolerates the taints with a key, or all if it is empty.
func Tolerates(key string) Option {
	return func(t *corev1.PodTemplateSpec) {
		t.Spec.Tolerations = append(t.Spec.Tolerations, corev1.Toleration{Key: key, Operator: corev1.TolerationOpExists})
	}
}

// OnePerNode requires anti-affinity between the workload's pods.
func OnePerNode() Option {
	return func(t *corev1.PodTemplateSpec) {
		t.Spec.Affinity = &corev1.Affinity{PodAntiAffinity: &corev1.PodAntiAffinity{
			RequiredDuringSchedulingIgnoredDuringExecution: []corev1.PodAffinityTerm{
				{TopologyKey: corev1.LabelHostname, LabelSelector: selector(t.Labels["app"])},
			},
		}}
	}
}

// SpreadOverZones requires a skew of at most one between zones.
func SpreadOverZones() Option {
	return func(t *corev1.PodTemplateSpec) {
		t.Spec.TopologySpreadConstraints = append(t.Spec.TopologySpreadConstraints, corev1.TopologySpreadConstraint{
			MaxSkew: 1, TopologyKey: corev1.LabelTopologyZone, WhenUnsatisfiable: corev1.DoNotSchedule,
			LabelSelector: selector(t.Labels["app"]),
		})
	}
}

// HostPort takes a port of the node.
func HostPort(port int32) Option {
	return func(t *corev1.PodTemplateSpec) {
		t.Spec.Containers[0].Ports = append(t.Spec.Containers[0].Ports, corev1.ContainerPort{ContainerPort: port, HostPort: port})
	}
}

// EmptyDir gives the pods local data.
func EmptyDir() Option {
	return func(t *corev1.PodTemplateSpec) {
		t.Spec.Volumes = append(t.Spec.Volumes, corev1.Volume{Name: "scratch", VolumeSource: corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}}})
	}
}

// EmptyDirAt mounts an emptyDir, whose path says whether it is scratch or data.
func EmptyDirAt(name, path string) Option {
	return func(t *corev1.PodTemplateSpec) {
		t.Spec.Volumes = append(t.Spec.Volumes, corev1.Volume{Name: name, VolumeSource: corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}}})
		t.Spec.Containers[0].VolumeMounts = append(t.Spec.Containers[0].VolumeMounts, corev1.VolumeMount{Name: name, MountPath: path})
	}
}

// Restarts sets the restart policy.
func Restarts(policy corev1.RestartPolicy) Option {
	return func(t *corev1.PodTemplateSpec) { t.Spec.RestartPolicy = policy }
}

func Labelled(name, value string) Option {
	return func(t *corev1.PodTemplateSpec) { t.Labels[name] = value }
}

func Annotated(name, value string) Option {
	return func(t *corev1.PodTemplateSpec) { t.Annotations[name] = value }
}

// StartsIn sets the time from placement to Ready.
func StartsIn(d time.Duration) Option { return Annotated(Startup, d.String()) }

// CrashesOn keeps the pods from turning Ready on the nodes that a label selector picks.
func CrashesOn(nodes string) Option { return Annotated(Crashes, nodes) }
