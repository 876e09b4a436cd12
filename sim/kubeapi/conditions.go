package kubeapi

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// soundConditions are those of a healthy node besides Ready: the kubelet's, then some of the node problem detector's.
// https://learn.microsoft.com/azure/aks/node-problem-detector
var soundConditions = []corev1.NodeCondition{
	{Type: corev1.NodeMemoryPressure, Reason: "KubeletHasSufficientMemory", Message: "kubelet has sufficient memory available"},
	{Type: corev1.NodeDiskPressure, Reason: "KubeletHasNoDiskPressure", Message: "kubelet has no disk pressure"},
	{Type: corev1.NodePIDPressure, Reason: "KubeletHasSufficientPID", Message: "kubelet has sufficient PID available"},
	{Type: "KernelDeadlock", Reason: "KernelHasNoDeadlock", Message: "kernel has no deadlock"},
	{Type: "ReadonlyFilesystem", Reason: "FilesystemIsNotReadOnly", Message: "Filesystem is not read-only"},
	{Type: "VMEventScheduled", Reason: "NoVMEventScheduled", Message: "VM has no scheduled event"},
}

const kubeletConditions = 3 // the first of soundConditions

// pressureTaints keep new pods off a node while a condition is True:
// https://kubernetes.io/docs/concepts/scheduling-eviction/taint-and-toleration/#taint-nodes-by-condition
var pressureTaints = map[corev1.NodeConditionType]string{
	corev1.NodeMemoryPressure: corev1.TaintNodeMemoryPressure, corev1.NodeDiskPressure: corev1.TaintNodeDiskPressure,
	corev1.NodePIDPressure: corev1.TaintNodePIDPressure, corev1.NodeNetworkUnavailable: corev1.TaintNodeNetworkUnavailable,
}

func faulty(c corev1.NodeCondition) bool {
	return (c.Status == corev1.ConditionTrue) != (c.Type == corev1.NodeReady)
}

func conditionIndex(conditions []corev1.NodeCondition, of corev1.NodeConditionType) int {
	return slices.IndexFunc(conditions, func(c corev1.NodeCondition) bool { return c.Type == of })
}

// takeFaults keeps a manifest's faulty conditions, each until another manifest says otherwise or the machine is reimaged.
func (n *node) takeFaults(given []corev1.NodeCondition) {
	for _, condition := range given {
		n.faults = slices.DeleteFunc(n.faults, func(c corev1.NodeCondition) bool { return c.Type == condition.Type })
		if faulty(condition) {
			n.faults = append(n.faults, condition)
		}
		if condition.Type == corev1.NodeReady {
			n.killed = faulty(condition)
		}
	}
}

// conditionsOf gives all of a node's conditions, with Ready first.
func (c *Cluster) conditionsOf(n *node, ready corev1.NodeCondition, registered *corev1.Node) []corev1.NodeCondition {
	all := []corev1.NodeCondition{ready}
	for i, sound := range soundConditions {
		sound.Status = corev1.ConditionFalse
		if i < kubeletConditions || !n.pool.Windows {
			all = append(all, sound)
		}
	}
	for _, fault := range n.faults {
		switch at := conditionIndex(all, fault.Type); {
		case at < 0:
			all = append(all, fault)
		case at == 0 && fault.Status == corev1.ConditionFalse:
			fault.Reason = cmp.Or(fault.Reason, "KubeletNotReady")
			all[0] = fault
		case at == 0:
			all[0].Reason, all[0].Message = cmp.Or(fault.Reason, ready.Reason), cmp.Or(fault.Message, ready.Message)
		default:
			all[at] = fault
		}
	}
	for i := range all {
		if i <= kubeletConditions && all[0].Status == corev1.ConditionUnknown && (i == 0 || !faulty(all[i])) {
			all[i].Status, all[i].Reason, all[i].Message = all[0].Status, all[0].Reason, all[0].Message
		}
		c.dateCondition(n, &all[i], registered)
	}
	return all
}

func (c *Cluster) dateCondition(n *node, condition *corev1.NodeCondition, registered *corev1.Node) {
	given, was := conditionIndex(n.faults, condition.Type), conditionIndex(registered.Status.Conditions, condition.Type)
	switch {
	case given >= 0 && !n.faults[given].LastTransitionTime.IsZero():
		condition.LastTransitionTime = n.faults[given].LastTransitionTime
	case n.obj == nil && !faulty(*condition):
		condition.LastTransitionTime = registered.CreationTimestamp
	case n.obj != nil && was >= 0 && registered.Status.Conditions[was].Status == condition.Status:
		condition.LastTransitionTime = registered.Status.Conditions[was].LastTransitionTime
	default:
		condition.LastTransitionTime = c.stamp(pendingAge)
	}
}

// reportConditions emits the events of the node controller, the kubelet and the node problem detector.
func (c *Cluster) reportConditions(old, next *corev1.Node) {
	for _, now := range next.Status.Conditions {
		if at := conditionIndex(old.Status.Conditions, now.Type); faulty(now) == (at >= 0 && faulty(old.Status.Conditions[at])) {
			continue
		}
		event := &corev1.Event{Type: corev1.EventTypeNormal, Count: 1, FirstTimestamp: now.LastTransitionTime, LastTimestamp: now.LastTransitionTime}
		if event.Source.Component, event.Reason = "kubelet", "NodeReady"; now.Type == corev1.NodeReady && faulty(now) {
			event.Source.Component, event.Reason = "node-controller", "NodeNotReady"
		}
		event.Message = fmt.Sprintf("Node %s status is now: %s", next.Name, event.Reason)
		if now.Type != corev1.NodeReady {
			event.Source.Component, event.Reason = "node-problem-detector", cmp.Or(now.Reason, string(now.Type))
			event.Message = fmt.Sprintf("Node condition %s is now: %s, reason: %s, message: %q", now.Type, now.Status, event.Reason, now.Message)
			if faulty(now) {
				event.Type = corev1.EventTypeWarning
			}
		}
		c.emit(next, event)
	}
}
