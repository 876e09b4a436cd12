package capture

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

var scheduled = time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)

func podWith(restarts int32, after map[corev1.PodConditionType]time.Duration) *corev1.Pod {
	p := &corev1.Pod{Status: corev1.PodStatus{Phase: corev1.PodRunning, ContainerStatuses: []corev1.ContainerStatus{{RestartCount: restarts}}}}
	after[corev1.PodScheduled] = 0
	for kind, d := range after {
		p.Status.Conditions = append(p.Status.Conditions, corev1.PodCondition{Type: kind, Status: corev1.ConditionTrue, LastTransitionTime: metav1.NewTime(scheduled.Add(d))})
	}
	return p
}

func TestTheStartupTimeIsThatOfAFirstStart(t *testing.T) {
	type times = map[corev1.PodConditionType]time.Duration
	ready := func(d time.Duration) *corev1.Pod { return podWith(0, times{corev1.PodReady: d}) }
	gated := podWith(0, times{corev1.ContainersReady: 20 * time.Second, corev1.PodReady: time.Minute})
	gated.Spec.ReadinessGates = make([]corev1.PodReadinessGate, 1)
	for name, c := range map[string]struct {
		pods []*corev1.Pod
		want time.Duration
	}{
		"the median":                {[]*corev1.Pod{ready(time.Minute), ready(30 * time.Second), ready(40 * time.Second)}, 40 * time.Second},
		"a probe failed soon after": {[]*corev1.Pod{ready(10 * time.Minute), ready(time.Minute)}, time.Minute},
		"Ready again days later":    {[]*corev1.Pod{ready(72 * time.Hour), ready(50 * time.Hour), ready(time.Minute)}, time.Minute},
		"only such a pod":           {[]*corev1.Pod{ready(72 * time.Hour)}, 0},
		"a restart":                 {[]*corev1.Pod{podWith(1, times{corev1.PodReady: 5 * time.Minute})}, 0},
		"its node was out of touch": {[]*corev1.Pod{podWith(0, times{corev1.ContainersReady: time.Minute, corev1.PodReady: 72 * time.Hour})}, time.Minute},
		"a readiness gate":          {[]*corev1.Pod{gated}, time.Minute},
		"not Ready":                 {[]*corev1.Pod{podWith(0, times{corev1.ContainersReady: time.Minute})}, 0},
	} {
		if got := startupOf(c.pods); got != c.want {
			t.Errorf("%s: %s, want %s", name, got, c.want)
		}
	}
}

func TestAPodIsStartingUntilItHasTakenTwiceTheUsualTime(t *testing.T) {
	h, p := &habits{startup: time.Minute}, podWith(0, map[corev1.PodConditionType]time.Duration{})
	if !h.isStarting(p, scheduled.Add(90*time.Second)) || h.isStarting(p, scheduled.Add(3*time.Minute)) {
		t.Error("the pod should be starting after 90 seconds, and stuck after 3 minutes")
	}
}
