package kube

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	resourcehelper "k8s.io/component-helpers/resource"
	"k8s.io/utils/ptr"

	"akspool/ops"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

// pod is a stored pod. Its Owner follows its ReplicaSet's, which may arrive later.
type pod struct {
	*ops.Pod
	replicaSet string
}

func (c *converter) pod(p *corev1.Pod) *pod {
	_, mirror := p.Annotations[corev1.MirrorPodAnnotationKey]
	out := &pod{Pod: &ops.Pod{
		Namespace: p.Namespace, Name: p.Name, UID: string(p.UID), Node: p.Spec.NodeName, Owner: controllerOf(p),
		Created: p.CreationTimestamp.Time, Running: p.Status.Phase == corev1.PodRunning, Terminating: p.DeletionTimestamp != nil,
		Mirror: mirror, Labels: c.shareLabels(p.Labels), Claims: claimsOf(&p.Spec),
	}}
	for _, condition := range p.Status.Conditions {
		switch {
		case condition.Type == corev1.PodReady:
			out.Ready = condition.Status == corev1.ConditionTrue
		case condition.Type == corev1.PodScheduled && condition.Reason == corev1.PodReasonUnschedulable && out.Node == "":
			out.Unschedulable = txt.Clean(condition.Message)
		}
	}
	if p.Status.Phase == corev1.PodPending {
		out.Wait = waitOf(p)
	}
	out.Failing = !out.Ready && ops.HasFailingContainer(p)
	if out.Owner.Custom() && out.Node != "" {
		out.PerNode, out.NodeBound = len(out.Claims) == 0 && namesItsNode(p.Spec.Affinity), belongsToNode(out.Pod)
	}
	if out.Owner.Kind == "Job" && ops.ScheduledRun.MatchString(out.Owner.Name) {
		out.Owner.Kind, out.Owner.Name = cronJob, ops.ScheduledRun.ReplaceAllString(out.Owner.Name, "")
	}
	if out.Owner.Kind == replicaSet {
		out.replicaSet = out.Owner.Name
	}
	if (out.Owner.Kind == daemonSet || out.PerNode) && out.Node != "" && p.Spec.Affinity != nil {
		p.Spec.Affinity.NodeAffinity = nil // it only names the node, and would give each pod a shape of its own
	}
	out.PodShape = c.shape(p)
	return out
}

func waitOf(p *corev1.Pod) *ops.Wait {
	wait := &ops.Wait{Since: p.CreationTimestamp.Time}
	for _, condition := range p.Status.Conditions {
		switch {
		case condition.Type != corev1.PodScheduled:
		case p.Spec.NodeName == "":
			wait.Reason, wait.Message = condition.Reason, condition.Message
		case condition.LastTransitionTime.After(wait.Since):
			wait.Since = condition.LastTransitionTime.Time
		}
	}
	if gates := p.Spec.SchedulingGates; len(gates) > 0 {
		names := seq.Map(gates, func(g corev1.PodSchedulingGate) string { return g.Name })
		wait.Reason, wait.Message = corev1.PodReasonSchedulingGated, "it waits for "+strings.Join(names, ", ")
	}
	for _, c := range slices.Concat(p.Status.InitContainerStatuses, p.Status.ContainerStatuses) {
		switch waiting := c.State.Waiting; {
		case waiting == nil:
		case waiting.Reason == "PodInitializing":
			wait.Reason = cmp.Or(wait.Reason, waiting.Reason)
		case wait.Message == "":
			wait.Reason, wait.Message = waiting.Reason, waiting.Message
		}
	}
	if wait.Reason == "PodInitializing" && slices.ContainsFunc(p.Status.InitContainerStatuses, func(c corev1.ContainerStatus) bool { return c.State.Running != nil }) {
		wait.Reason = ops.InitRunning
	}
	wait.Reason, wait.Message = txt.Clean(wait.Reason), txt.Readable(wait.Message)
	return wait
}

// namesItsNode recognises the affinity by which a DaemonSet's controller, and any that imitates it, places a pod.
// https://kubernetes.io/docs/concepts/workloads/controllers/daemonset/#how-daemon-pods-are-scheduled
func namesItsNode(affinity *corev1.Affinity) bool {
	if affinity == nil || affinity.NodeAffinity == nil || affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution == nil {
		return false
	}
	return slices.ContainsFunc(affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution.NodeSelectorTerms, func(t corev1.NodeSelectorTerm) bool {
		return slices.ContainsFunc(t.MatchFields, func(f corev1.NodeSelectorRequirement) bool { return f.Operator == corev1.NodeSelectorOpIn })
	})
}

// belongsToNode recognises an operator's helper for one node by the node's name in its owner's name, or in its labels
// if it has an owner to itself. Longhorn's instance managers are the best known.
func belongsToNode(p *ops.Pod) bool {
	return p.Owner.Kind == "InstanceManager" || p.Owner.Kind == "Node" ||
		len(p.Claims) == 0 && (strings.Contains(p.Owner.Name, p.Node) || p.Name == p.Owner.Name && slices.Contains(slices.Collect(maps.Values(p.Labels)), p.Node))
}

func claimsOf(spec *corev1.PodSpec) (names []string) {
	for _, v := range spec.Volumes {
		if v.PersistentVolumeClaim != nil {
			names = append(names, v.PersistentVolumeClaim.ClaimName)
		}
	}
	return names
}

func (c *converter) shape(p *corev1.Pod) *ops.PodShape {
	// Reading the status triples the cost, and only matters while a pod is being resized.
	resizing := slices.ContainsFunc(p.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodResizePending || c.Type == corev1.PodResizeInProgress
	})
	spec, requests := &p.Spec, resourcehelper.PodRequests(p, resourcehelper.PodResourcesOptions{UseStatusResources: resizing})
	shape := &ops.PodShape{
		Requests: resources(requests), NodeSelector: spec.NodeSelector, Affinity: spec.Affinity, Tolerations: spec.Tolerations,
		Spread: spec.TopologySpreadConstraints, HostPorts: hostPorts(spec), Priority: ptr.Deref(spec.Priority, 0), Unmodelled: unmodelled(spec),
		RunOnce: spec.RestartPolicy == corev1.RestartPolicyNever || spec.RestartPolicy == corev1.RestartPolicyOnFailure, DoNotEvict: doNotEvict(p.Annotations),
	}
	for i := range spec.Volumes {
		switch v := &spec.Volumes[i]; {
		case v.EmptyDir != nil && isScratch(p, v):
			shape.Scratch = append(shape.Scratch, v.Name)
		case v.EmptyDir != nil:
			shape.LocalData = append(shape.LocalData, "emptyDir "+v.Name)
		case v.Ephemeral != nil:
			shape.LocalData = append(shape.LocalData, "ephemeral volume "+v.Name)
		}
	}
	// Protobuf is a fast and canonical encoding of these fields, used as a key. It cannot fail.
	spelling, _ := (&corev1.PodSpec{
		Overhead: requests, NodeSelector: shape.NodeSelector, Affinity: shape.Affinity, Tolerations: shape.Tolerations,
		TopologySpreadConstraints: shape.Spread, Priority: spec.Priority, SchedulerName: shape.Unmodelled,
		Containers: []corev1.Container{{Ports: shape.HostPorts, Args: shape.LocalData, Command: shape.Scratch}}, RestartPolicy: spec.RestartPolicy, Hostname: shape.DoNotEvict,
	}).Marshal()
	return c.shapes.share(string(spelling), shape)
}

// hostPorts are those of the containers and the sidecars, as the scheduler counts them.
func hostPorts(spec *corev1.PodSpec) (ports []corev1.ContainerPort) {
	add := func(c *corev1.Container) {
		for _, port := range c.Ports {
			if spec.HostNetwork {
				port.HostPort = port.ContainerPort // a pod gets this default, and a template does not
			}
			if port.HostPort > 0 {
				ports = append(ports, port)
			}
		}
	}
	for i := range spec.InitContainers {
		if c := &spec.InitContainers[i]; isSidecar(c) {
			add(c)
		}
	}
	for i := range spec.Containers {
		add(&spec.Containers[i])
	}
	return ports
}

func unmodelled(spec *corev1.PodSpec) string {
	switch {
	case spec.SchedulerName != "" && spec.SchedulerName != corev1.DefaultSchedulerName:
		return "the scheduler " + txt.Clean(spec.SchedulerName)
	case len(spec.ResourceClaims) > 0:
		return "a resource claim"
	case len(spec.SchedulingGates) > 0:
		return "a scheduling gate"
	case slices.ContainsFunc(spec.Volumes, func(v corev1.Volume) bool { return v.AzureDisk != nil }):
		return "an inline Azure disk"
	}
	return ""
}

func (c *converter) shareLabels(set labels.Set) map[string]string {
	return c.labels.share(set.String(), set)
}

// sharedLimit bounds a table that would otherwise grow with every rollout. Emptying it loses little, because a list
// returns replicas next to each other.
const sharedLimit = 8192

// shared gives replicas one copy of what they have in common.
type shared[T any] struct {
	mu    sync.Mutex
	known map[string]T
}

func (s *shared[T]) share(spelling string, value T) T {
	s.mu.Lock()
	defer s.mu.Unlock()
	if first, ok := s.known[spelling]; ok {
		return first
	}
	if s.known == nil || len(s.known) >= sharedLimit {
		s.known = map[string]T{}
	}
	s.known[spelling] = value
	return value
}
