package capture

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"akspool/ops"
	"akspool/ops/seq"
)

// podSpec has what decides where a pod can run, and what is lost when it moves.
func (r *renamer) podSpec(s *corev1.PodSpec) corev1.PodSpec {
	container := func(c corev1.Container) corev1.Container { return r.container(&c, s) }
	kept := corev1.PodSpec{
		NodeName: r.name(s.NodeName), NodeSelector: r.labels(s.NodeSelector), Affinity: optional(s.Affinity, r.affinity),
		Tolerations: seq.Map(s.Tolerations, r.toleration), TopologySpreadConstraints: seq.Map(s.TopologySpreadConstraints, r.spread),
		Priority: s.Priority, Overhead: r.resources(s.Overhead), Resources: optional(s.Resources, r.requirements),
		Containers: seq.Map(s.Containers, container), InitContainers: seq.Map(s.InitContainers, container),
		HostNetwork: s.HostNetwork, RestartPolicy: s.RestartPolicy, TerminationGracePeriodSeconds: s.TerminationGracePeriodSeconds,
		SchedulerName: unless([]string{corev1.DefaultSchedulerName}, s.SchedulerName, r.name),
	}
	for _, gate := range s.SchedulingGates {
		kept.SchedulingGates = append(kept.SchedulingGates, corev1.PodSchedulingGate{Name: r.name(gate.Name)})
	}
	for _, claim := range s.ResourceClaims {
		kept.ResourceClaims = append(kept.ResourceClaims, corev1.PodResourceClaim{Name: r.name(claim.Name)})
	}
	for _, v := range s.Volumes {
		if source := r.volumeSource(&v.VolumeSource); source != (corev1.VolumeSource{}) {
			kept.Volumes = append(kept.Volumes, corev1.Volume{Name: r.name(v.Name), VolumeSource: source})
		}
	}
	return kept
}

// optional converts a value that may be missing.
func optional[T any](value *T, convert func(T) T) *T {
	if value == nil {
		return nil
	}
	return new(convert(*value))
}

func (r *renamer) container(c *corev1.Container, of *corev1.PodSpec) corev1.Container {
	kept := corev1.Container{Name: r.name(c.Name), Resources: r.requirements(c.Resources), RestartPolicy: c.RestartPolicy}
	for _, port := range c.Ports {
		if port.HostPort > 0 || of.HostNetwork {
			kept.Ports = append(kept.Ports, corev1.ContainerPort{
				HostPort: port.HostPort, ContainerPort: port.ContainerPort, Protocol: port.Protocol, HostIP: unless([]string{"0.0.0.0", "::"}, port.HostIP, r.whole),
			})
		}
	}
	for _, mount := range c.VolumeMounts {
		if slices.ContainsFunc(of.Volumes, func(v corev1.Volume) bool { return v.Name == mount.Name && v.EmptyDir != nil }) {
			kept.VolumeMounts = append(kept.VolumeMounts, corev1.VolumeMount{Name: r.name(mount.Name), ReadOnly: mount.ReadOnly, MountPath: r.mountPath(mount)})
		}
	}
	return kept
}

// mountPath leads to the same guess about what an emptyDir holds.
func (r *renamer) mountPath(mount corev1.VolumeMount) string {
	switch {
	case !r.on:
		return mount.MountPath
	case ops.HoldsData(mount.Name, mount.MountPath):
		return "/var/lib/" + r.name(mount.Name)
	}
	return "/var/tmp/" + r.name(mount.Name)
}

func (r *renamer) requirements(needs corev1.ResourceRequirements) corev1.ResourceRequirements {
	return corev1.ResourceRequirements{Requests: r.resources(needs.Requests), Limits: r.resources(needs.Limits)}
}

// volumeSource is zero for a volume that has no bearing on a move.
func (r *renamer) volumeSource(v *corev1.VolumeSource) (kept corev1.VolumeSource) {
	switch {
	case v.EmptyDir != nil:
		kept.EmptyDir = &corev1.EmptyDirVolumeSource{}
		if v.EmptyDir.Medium == corev1.StorageMediumMemory {
			kept.EmptyDir.Medium = v.EmptyDir.Medium
		}
	case v.PersistentVolumeClaim != nil:
		kept.PersistentVolumeClaim = &corev1.PersistentVolumeClaimVolumeSource{ClaimName: r.name(v.PersistentVolumeClaim.ClaimName)}
	case v.Ephemeral != nil:
		kept.Ephemeral = &corev1.EphemeralVolumeSource{}
	case v.AzureDisk != nil:
		kept.AzureDisk = &corev1.AzureDiskVolumeSource{}
	}
	return kept
}

func (r *renamer) toleration(t corev1.Toleration) corev1.Toleration {
	r.noteComparison(t.Key, string(t.Operator))
	return corev1.Toleration{Key: r.key(t.Key), Operator: t.Operator, Value: r.labelValue(t.Key, t.Value), Effect: t.Effect, TolerationSeconds: t.TolerationSeconds}
}

func (r *renamer) noteComparison(key, operator string) {
	if operator == string(corev1.NodeSelectorOpGt) || operator == string(corev1.NodeSelectorOpLt) {
		r.comparedKeys[key] = true
	}
}

func (r *renamer) spread(s corev1.TopologySpreadConstraint) corev1.TopologySpreadConstraint {
	return corev1.TopologySpreadConstraint{
		MaxSkew: s.MaxSkew, TopologyKey: r.key(s.TopologyKey), WhenUnsatisfiable: s.WhenUnsatisfiable, MinDomains: s.MinDomains,
		LabelSelector: optional(s.LabelSelector, r.selector), MatchLabelKeys: seq.Map(s.MatchLabelKeys, r.key),
		NodeAffinityPolicy: s.NodeAffinityPolicy, NodeTaintsPolicy: s.NodeTaintsPolicy,
	}
}

func (r *renamer) selector(s metav1.LabelSelector) metav1.LabelSelector {
	return metav1.LabelSelector{MatchLabels: r.labels(s.MatchLabels), MatchExpressions: seq.Map(s.MatchExpressions, func(e metav1.LabelSelectorRequirement) metav1.LabelSelectorRequirement {
		return metav1.LabelSelectorRequirement{Key: r.key(e.Key), Operator: e.Operator, Values: r.labelValues(e.Key, e.Values)}
	})}
}

func (r *renamer) affinity(a corev1.Affinity) corev1.Affinity {
	pods := func(a corev1.PodAffinity) corev1.PodAffinity {
		return corev1.PodAffinity{
			RequiredDuringSchedulingIgnoredDuringExecution: seq.Map(a.RequiredDuringSchedulingIgnoredDuringExecution, r.podTerm),
			PreferredDuringSchedulingIgnoredDuringExecution: seq.Map(a.PreferredDuringSchedulingIgnoredDuringExecution, func(t corev1.WeightedPodAffinityTerm) corev1.WeightedPodAffinityTerm {
				return corev1.WeightedPodAffinityTerm{Weight: t.Weight, PodAffinityTerm: r.podTerm(t.PodAffinityTerm)}
			}),
		}
	}
	return corev1.Affinity{
		NodeAffinity: optional(a.NodeAffinity, r.nodeAffinity), PodAffinity: optional(a.PodAffinity, pods),
		PodAntiAffinity: (*corev1.PodAntiAffinity)(optional((*corev1.PodAffinity)(a.PodAntiAffinity), pods)),
	}
}

func (r *renamer) podTerm(t corev1.PodAffinityTerm) corev1.PodAffinityTerm {
	return corev1.PodAffinityTerm{
		TopologyKey: r.key(t.TopologyKey), LabelSelector: optional(t.LabelSelector, r.selector),
		Namespaces: seq.Map(t.Namespaces, r.namespace), NamespaceSelector: optional(t.NamespaceSelector, r.selector),
		MatchLabelKeys: seq.Map(t.MatchLabelKeys, r.key), MismatchLabelKeys: seq.Map(t.MismatchLabelKeys, r.key),
	}
}

func (r *renamer) nodeAffinity(a corev1.NodeAffinity) corev1.NodeAffinity {
	return corev1.NodeAffinity{
		RequiredDuringSchedulingIgnoredDuringExecution: optional(a.RequiredDuringSchedulingIgnoredDuringExecution, r.nodeSelector),
		PreferredDuringSchedulingIgnoredDuringExecution: seq.Map(a.PreferredDuringSchedulingIgnoredDuringExecution, func(t corev1.PreferredSchedulingTerm) corev1.PreferredSchedulingTerm {
			return corev1.PreferredSchedulingTerm{Weight: t.Weight, Preference: r.nodeTerm(t.Preference)}
		}),
	}
}

func (r *renamer) nodeSelector(s corev1.NodeSelector) corev1.NodeSelector {
	return corev1.NodeSelector{NodeSelectorTerms: seq.Map(s.NodeSelectorTerms, r.nodeTerm)}
}

func (r *renamer) nodeTerm(t corev1.NodeSelectorTerm) corev1.NodeSelectorTerm {
	return corev1.NodeSelectorTerm{
		MatchExpressions: seq.Map(t.MatchExpressions, func(e corev1.NodeSelectorRequirement) corev1.NodeSelectorRequirement {
			r.noteComparison(e.Key, string(e.Operator))
			return corev1.NodeSelectorRequirement{Key: r.key(e.Key), Operator: e.Operator, Values: r.labelValues(e.Key, e.Values)}
		}),
		MatchFields: seq.Map(t.MatchFields, func(e corev1.NodeSelectorRequirement) corev1.NodeSelectorRequirement {
			return corev1.NodeSelectorRequirement{Key: metav1.ObjectNameField, Operator: e.Operator, Values: seq.Map(e.Values, r.name)}
		}),
	}
}
