package capture

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/google/uuid"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"akspool/ops"
	"akspool/ops/fit"
	"akspool/ops/seq"
)

const aksDomain = "kubernetes.azure.com/"

func within(domain string, names string) []string {
	return seq.Map(strings.Fields(names), func(name string) string { return domain + name })
}

// platformKeys are the labels and taints that Kubernetes, AKS or a well-known add-on sets. People can set them too.
var platformKeys = slices.Concat(
	strings.Fields(`accelerator storageprofile storagetier CriticalAddonsOnly ToBeDeletedByClusterAutoscaler DeletionCandidateOfClusterAutoscaler
		kubernetes.io/role node-role.kubernetes.io/agent topology.disk.csi.azure.com/zone nvidia.com/gpu amd.com/gpu node.cilium.io/agent-not-ready`),
	within("kubernetes.io/", "os arch"), within("beta.kubernetes.io/", "os arch instance-type"),
	within("topology.kubernetes.io/", "region zone"), within("failure-domain.beta.kubernetes.io/", "region zone"),
	within("node.kubernetes.io/", "instance-type windows-build not-ready unreachable unschedulable memory-pressure disk-pressure pid-pressure network-unavailable out-of-service"),
	within("node.cloudprovider.kubernetes.io/", "shutdown uninitialized"),
	within(aksDomain, `accelerator fips_enabled managedby mode node-image-version nodepool-type os-sku os-sku-effective os-sku-requested priority role
		scalesetpriority sku-cpu sku-memory storageprofile storagetier upgrade-status`),
	within("karpenter.sh/", "capacity-type disrupted"), within("karpenter.azure.com/", "sku-cpu sku-family sku-memory sku-name sku-version"),
)

// platformValue matches what the platform puts in those, apart from the region and its zones.
var platformValue = regexp.MustCompile(`^(` + strings.Join(strings.Fields(`
	agent aks linux windows amd64 arm64 system user regular spot on-demand managed ephemeral nvidia amd present Quarantined
	VirtualMachineScaleSets VirtualMachines AvailabilitySet (Standard|StandardSSD|Premium)_[LZ]RS Standard_[A-Z]+\d[\w-]* [A-Z]{1,2}
	(Ubuntu|AzureLinux|AzureContainerLinux|CBLMariner|Mariner|Flatcar|Windows)(\d*|Annual) AKS[A-Z]\w+-[\w.-]+ \d+ 10\.0\.\d{5}`), "|") + `)$`)

// platformResource matches the extended resources of the GPU vendors' device plugins, without a name that someone has chosen.
var platformResource = regexp.MustCompile(`^((nvidia|amd)\.com/(gpu|mig-\d+g\.\d+gb)(\.shared)?|microsoft\.com/directx)$`)

// platformKeysOfNames have values that someone has chosen.
var platformKeysOfNames = slices.Concat(fit.NameLabels, within(aksDomain, "cluster network-name network-subnet"), []string{
	corev1.LabelHostname, corev1.LabelMetadataName, ops.NodePoolLabel, ops.ExcludeLabel, ops.AvoidTaint.Key,
	appsv1.DefaultDeploymentUniqueLabelKey, appsv1.ControllerRevisionHashLabelKey, appsv1.StatefulSetPodNameLabel, batchv1.JobNameLabel,
})

// platformDomains decide whether a new node is expected to have a label or a taint. A longer one comes first.
var platformDomains = strings.Fields(`node-role.kubernetes.io node-restriction.kubernetes.io node.kubernetes.io kubelet.kubernetes.io kubernetes.io
	k8s.io kubernetes.azure.com azure.com nvidia.com amd.com node.cilium.io`)

// key is for the key of a label or a taint.
func (r *renamer) key(key string) string {
	if !r.on || slices.Contains(platformKeys, key) || slices.Contains(platformKeysOfNames, key) {
		return key
	}
	if domain, name, prefixed := strings.Cut(key, "/"); prefixed {
		for _, known := range platformDomains {
			if own, found := strings.CutSuffix(domain, known); found && (own == "" || strings.HasSuffix(own, ".")) {
				return r.name(own) + known + "/" + r.name(name)
			}
		}
	}
	return r.name(key)
}

func (r *renamer) labelValue(key, value string) string {
	switch {
	case strings.HasPrefix(key, aksDomain) && uuid.Validate(value) == nil: // such as the client ID of the kubelet's identity
		return r.hide(value)
	case !r.on, value == "true", value == "false":
		return value
	case slices.Contains(platformKeys, key) && (platformValue.MatchString(value) || strings.TrimRight(value, "-0123456789") == strings.TrimRight(r.region, "0123456789")):
		return value
	case slices.Contains(fit.NameLabels, key):
		return r.pool(value)
	case key == corev1.LabelMetadataName:
		return r.namespace(value)
	case key == aksDomain+"cluster":
		return r.azure(value)
	}
	if _, err := strconv.ParseInt(value, 10, 64); err == nil && r.comparedKeys[key] { // some pod asks for more or less than a number
		return value
	}
	if strings.ContainsAny(value, ".-_") && !strings.ContainsFunc(value, unicode.IsLetter) { // an address, a version or a date
		return r.whole(value)
	}
	return r.name(value)
}

func (r *renamer) labelValues(key string, values []string) []string {
	return seq.Map(values, func(value string) string { return r.labelValue(key, value) })
}

func (r *renamer) labels(labels map[string]string) map[string]string {
	renamed := make(map[string]string, len(labels))
	for key, value := range labels {
		renamed[r.key(key)] = r.labelValue(key, value)
	}
	return renamed
}

func (r *renamer) taint(t corev1.Taint) corev1.Taint {
	return corev1.Taint{Key: r.key(t.Key), Value: r.labelValue(t.Key, t.Value), Effect: t.Effect, TimeAdded: t.TimeAdded}
}

func (r *renamer) namespace(name string) string {
	return unless([]string{"default", "kube-system", "kube-public", "kube-node-lease"}, name, r.name)
}

// kind keeps those that akspool or the simulator treats in a way of its own.
func (r *renamer) kind(kind string) string {
	builtIn, group, _ := strings.Cut(kind, ".")
	switch {
	case !r.on, !(ops.WorkloadID{Kind: kind}).Custom(), kind == "Node", kind == "InstanceManager", kind == "ReplicationController":
		return kind
	case !(ops.WorkloadID{Kind: builtIn}).Custom():
		return builtIn + "." + r.name(group)
	}
	return "Kind" + r.whole(kind)
}

func (r *renamer) apiVersion(apiVersion string) string {
	if group, _, found := strings.Cut(apiVersion, "/"); r.on && found && group != appsv1.GroupName && group != batchv1.GroupName {
		return r.name(group) + "/v1"
	}
	return apiVersion
}

func (r *renamer) resources(list corev1.ResourceList) corev1.ResourceList {
	if !r.on || list == nil {
		return list
	}
	renamed := corev1.ResourceList{}
	for name, amount := range list {
		if text := string(name); strings.Contains(text, "/") && !platformResource.MatchString(text) {
			name = corev1.ResourceName(r.key(text))
		}
		renamed[name] = amount
	}
	return renamed
}

// storageClass keeps the words from which the simulator tells what kind of volume a class makes.
func (r *renamer) storageClass(name string) string {
	if !r.on || name == "" || name == "default" {
		return name
	}
	words := seq.Filter([]string{"azurefile", "zrs"}, func(word string) bool { return strings.Contains(name, word) })
	if words = append(words, r.whole(name)); strings.HasPrefix(name, "managed") {
		return "managed-" + strings.Join(words, "-")
	}
	return strings.Join(words, "-")
}

// https://learn.microsoft.com/azure/aks/node-problem-detector
var platformConditions = strings.Fields(`Ready MemoryPressure DiskPressure PIDPressure NetworkUnavailable KernelDeadlock ReadonlyFilesystem
	VMEventScheduled FilesystemCorruptionProblem KubeletProblem ContainerRuntimeProblem FrequentKubeletRestart FrequentContainerdRestart
	FrequentDockerRestart FrequentUnregisterNetDevice`)

// condition keeps the ending that tells a virtue from a problem.
func (r *renamer) condition(c corev1.NodeCondition) corev1.NodeCondition {
	kept := corev1.NodeCondition{Type: c.Type, Status: c.Status, Reason: keptIdentifier(c.Reason), LastTransitionTime: c.LastTransitionTime}
	if name := string(c.Type); r.on && !slices.Contains(platformConditions, name) {
		ending, _ := seq.Find([]string{"NotReady", "Ready", "Healthy", "Available"}, func(ending string) bool { return strings.HasSuffix(name, ending) })
		kept.Type, kept.Reason = corev1.NodeConditionType("Condition"+r.whole(name)+ending), ""
	}
	return kept
}
