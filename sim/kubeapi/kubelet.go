package kubeapi

import (
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// start runs a pod that has a node, after its start-up time.
func (c *Cluster) start(p *pod) {
	if c.booting {
		c.run(p)
		return
	}
	p.starts++
	attempt := p.starts
	c.after(p.shape.startup, func() {
		if p.starts == attempt {
			c.run(p)
		}
	})
}

func (c *Cluster) run(p *pod) {
	if !p.active() || !p.node.ready {
		return
	}
	if p.shape.waits != "" {
		c.setPhase(p, corev1.PodPending, false)
		return
	}
	crashes := p.shape.crashesOn != nil && p.shape.crashesOn.Matches(labels.Set(p.node.obj.Labels))
	c.setPhase(p, corev1.PodRunning, !crashes)
	if crashes || p.shape.runsFor == 0 {
		return
	}
	c.after(p.shape.runsFor, func() {
		if p.ready() {
			c.complete(p)
		}
	})
}

func (c *Cluster) complete(p *pod) {
	c.setPhase(p, corev1.PodSucceeded, false)
	c.release(p)
	if p.owner != nil {
		p.owner.succeeded++
	}
}

func (c *Cluster) setPhase(p *pod, phase corev1.PodPhase, ready bool) {
	now, status := c.stamp(runningAge), corev1.ConditionFalse
	if ready {
		status = corev1.ConditionTrue
	}
	c.editPod(p, func(obj *corev1.Pod) {
		obj.Status.Phase = phase
		obj.Status.Conditions = []corev1.PodCondition{
			{Type: corev1.PodReady, Status: status, LastTransitionTime: now},
			{Type: corev1.PodScheduled, Status: corev1.ConditionTrue, LastTransitionTime: *obj.Status.StartTime},
		}
		obj.Status.ContainerStatuses = make([]corev1.ContainerStatus, len(obj.Spec.Containers))
		for i, container := range obj.Spec.Containers {
			obj.Status.ContainerStatuses[i] = corev1.ContainerStatus{
				Name: container.Name, Image: container.Image, Ready: ready,
				State: containerState(phase, ready || !p.node.ready, now),
			}
			if phase == corev1.PodPending && p.shape.waits != "" {
				obj.Status.ContainerStatuses[i].State.Waiting = waitingFor(p.shape.waits, container.Image)
			}
			if status := &obj.Status.ContainerStatuses[i]; phase == corev1.PodRunning && status.State.Waiting != nil {
				status.RestartCount = 1
				status.LastTerminationState.Terminated = &corev1.ContainerStateTerminated{Reason: "Error", ExitCode: 1, FinishedAt: now}
			}
		}
	})
}

// waitingFor has the kubelet's words: https://kubernetes.io/docs/concepts/containers/images/#imagepullbackoff
func waitingFor(reason, image string) *corev1.ContainerStateWaiting {
	waiting := &corev1.ContainerStateWaiting{Reason: reason}
	if reason == "ImagePullBackOff" {
		waiting.Message = fmt.Sprintf("Back-off pulling image %q", image)
	}
	return waiting
}

// lastingWait is the reason for which the pod of a manifest cannot start, if waiting would not end it.
func lastingWait(status corev1.PodStatus) string {
	for _, c := range slices.Concat(status.InitContainerStatuses, status.ContainerStatuses) {
		if w := c.State.Waiting; w != nil && status.Phase == corev1.PodPending &&
			slices.Contains([]string{"ImagePullBackOff", "ErrImagePull", "InvalidImageName", "CreateContainerConfigError"}, w.Reason) {
			return w.Reason
		}
	}
	return ""
}

func containerState(phase corev1.PodPhase, healthy bool, now metav1.Time) corev1.ContainerState {
	switch {
	case phase == corev1.PodPending:
		return corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: "ContainerCreating"}}
	case phase == corev1.PodSucceeded:
		return corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{Reason: "Completed", FinishedAt: now}}
	case healthy:
		return corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: now}}
	default:
		return corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: "CrashLoopBackOff"}}
	}
}

// terminate deletes a pod gracefully. Only its kubelet can finish that, so on a dead node it stays:
// https://kubernetes.io/docs/concepts/workloads/pods/pod-lifecycle/#pod-termination
func (c *Cluster) terminate(p *pod) {
	switch {
	case p.gone, p.node == nil, p.finished():
		c.removePod(p)
	case p.obj.DeletionTimestamp == nil:
		c.editPod(p, func(obj *corev1.Pod) {
			obj.DeletionTimestamp = new(metav1.NewTime(time.Now().Add(c.cfg.Scale(p.shape.grace))))
			obj.DeletionGracePeriodSeconds = new(int64(p.shape.grace / time.Second))
		})
		c.moved.add(p)
		c.after(min(p.shape.shutdown, p.shape.grace), func() {
			if p.node.ready {
				c.removePod(p)
			}
		})
	}
}

func (c *Cluster) nodeWentDown(n *node) {
	n.downSince = time.Now()
	for _, p := range inOrder(n.pods) {
		if !n.killed {
			c.accountStop(p, killed, "node "+n.machine.Name+" was stopped")
		}
		if !p.finished() {
			c.setPhase(p, p.obj.Status.Phase, false)
		}
	}
	c.after(evictionDelay, func() { c.enforceTaints(n) })
}

func (c *Cluster) nodeCameUp(n *node) {
	for _, p := range inOrder(n.pods) {
		if p.obj.DeletionTimestamp != nil {
			c.removePod(p)
		} else {
			c.start(p)
		}
	}
}

// enforceTaints deletes the pods that do not tolerate a NoExecute taint, whatever their budgets say.
func (c *Cluster) enforceTaints(n *node) {
	if n.obj == nil {
		return
	}
	for _, taint := range n.obj.Spec.Taints {
		down := taint.Key == corev1.TaintNodeNotReady || taint.Key == corev1.TaintNodeUnreachable
		if taint.Effect != corev1.TaintEffectNoExecute || down && !c.elapsed(n.downSince, evictionDelay) {
			continue
		}
		for _, p := range inOrder(n.pods) {
			if !p.active() || toleratesForever(p, taint) || down && p.daemon() {
				continue
			}
			if n.ready {
				c.accountStop(p, killed, "it does not tolerate the taint "+taint.ToString())
			}
			c.terminate(p)
		}
	}
}

// toleratesForever reports whether a pod tolerates a taint with no time limit.
func toleratesForever(p *pod, taint corev1.Taint) bool {
	return slices.ContainsFunc(p.obj.Spec.Tolerations, func(t corev1.Toleration) bool {
		return t.TolerationSeconds == nil && tolerates([]corev1.Toleration{t}, taint)
	})
}
