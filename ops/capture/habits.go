package capture

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"akspool/ops"
	"akspool/ops/seq"
)

const (
	// longestStart is the most that counts as a start-up. A pod that became Ready later than that has become Ready again.
	longestStart = 30 * time.Minute
	// longestPull is how long a pod may wait for its containers, before it counts as stuck.
	longestPull = 2 * time.Minute
)

// habits are what a workload's pods show about how its next pod will start.
type habits struct {
	startup time.Duration // zero if no pod shows it
	// If every pod fails, the next one crashes too, or waits for the same reason.
	crashes bool
	waits   string
}

// observe also drops the pods of nodes that are gone, which Kubernetes is about to delete.
func (c *copier) observe() {
	ready := map[string]bool{"": false}
	for _, n := range c.real.nodes {
		ready[n.Name] = slices.ContainsFunc(n.Status.Conditions, func(c corev1.NodeCondition) bool {
			return c.Type == corev1.NodeReady && c.Status == corev1.ConditionTrue
		})
	}
	c.real.pods = seq.Filter(c.real.pods, func(p *corev1.Pod) bool { _, exists := ready[p.Spec.NodeName]; return exists })
	c.real.habits = map[ops.WorkloadID]*habits{}
	for _, pods := range seq.Group(c.real.pods, c.workloadOf) {
		h := &habits{startup: startupOf(pods)}
		fails := func(p *corev1.Pod) bool {
			unanswered := p.Status.Phase == corev1.PodRunning && ready[p.Spec.NodeName] && p.DeletionTimestamp == nil && ageOf(p, c.set.Now) > longestStart
			return !isReady(p) && (ops.HasFailingContainer(p) || unanswered)
		}
		if seq.Count(pods, fails) == len(pods) {
			if h.crashes = pods[0].Status.Phase == corev1.PodRunning; !h.crashes {
				h.waits = waitingReason(pods[0])
			}
		}
		c.real.habits[c.workloadOf(pods[0])] = h
	}
}

// annotate leaves what the owner has declared as it is. A workload without pods has no habits.
func (h *habits) annotate(annotations map[string]string) {
	if h == nil {
		return
	}
	if h.startup > 0 {
		annotations[startup] = cmp.Or(annotations[startup], h.startup.String())
	}
	if _, declared := annotations[crashesOn]; h.crashes && !declared {
		annotations[crashesOn] = ""
	}
	if h.waits != "" {
		annotations[waits] = h.waits
	}
}

// isStarting reports whether a pod that is not Ready is only too young. In doubt it is stuck, which can only make a run wait.
func (h *habits) isStarting(p *corev1.Pod, now time.Time) bool {
	declared, _ := time.ParseDuration(p.Annotations[startup])
	usual := 2 * max(h.startup, declared)
	if slices.Contains([]string{"ContainerCreating", "PodInitializing"}, waitingReason(p)) {
		usual += longestPull
	}
	_, crashes := p.Annotations[crashesOn]
	return !crashes && !ops.HasFailingContainer(p) && ageOf(p, now) < usual
}

// ageOf counts from when the pod got its node.
func ageOf(p *corev1.Pod, now time.Time) time.Duration {
	return now.Sub(cmp.Or(conditionOf(p, corev1.PodScheduled).LastTransitionTime, p.CreationTimestamp).Time)
}

// startupOf is the median over the pods that show their first start. Of two it takes the shorter, because a probe that
// has failed for a moment makes a start look longer, and nothing makes one look shorter.
func startupOf(pods []*corev1.Pod) time.Duration {
	var times []time.Duration
	for _, p := range seq.Filter(pods, isReady) {
		began, ready := conditionOf(p, corev1.PodScheduled).LastTransitionTime, conditionOf(p, corev1.PodReady).LastTransitionTime
		if len(p.Spec.ReadinessGates) == 0 { // unlike Ready, this does not change when the node is out of touch
			ready = cmp.Or(conditionOf(p, corev1.ContainersReady).LastTransitionTime, ready)
		}
		restarted := slices.ContainsFunc(containersOf(p), func(c corev1.ContainerStatus) bool { return c.RestartCount > 0 })
		if took := ready.Sub(began.Time); !restarted && took > 0 && took <= longestStart {
			times = append(times, took)
		}
	}
	if slices.Sort(times); len(times) == 0 {
		return 0
	}
	return times[(len(times)-1)/2]
}

func conditionOf(p *corev1.Pod, kind corev1.PodConditionType) corev1.PodCondition {
	found, _ := seq.Find(p.Status.Conditions, func(c corev1.PodCondition) bool { return c.Type == kind })
	return found
}

func isReady(p *corev1.Pod) bool {
	return conditionOf(p, corev1.PodReady).Status == corev1.ConditionTrue
}

func containersOf(p *corev1.Pod) []corev1.ContainerStatus {
	return slices.Concat(p.Status.InitContainerStatuses, p.Status.ContainerStatuses)
}

// waitingReason is that of the first container that waits. Those after it wait for that one.
func waitingReason(p *corev1.Pod) string {
	for _, c := range containersOf(p) {
		if w := c.State.Waiting; w != nil {
			return keptIdentifier(w.Reason)
		}
	}
	return ""
}
