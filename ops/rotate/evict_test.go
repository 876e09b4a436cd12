package rotate_test

import (
	"fmt"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"akspool/ops"
	"akspool/ops/rotate"
)

// These are pods that the simulator does not make. All else is told as stories in test/rotation.

var (
	began = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	kafka = ops.WorkloadID{Kind: "StrimziPodSet", Namespace: "default", Name: "kafka"}
)

// draining is a node whose drain has begun, with so many Ready pods of kafka.
func draining(pods int, created time.Time, shape ops.PodShape) rotate.Observed {
	n := &ops.Node{Name: "n0", Pool: "apps", Ready: true, Cordoned: true, DrainAnnotation: &ops.DrainAnnotation{
		Owner: "drain", Began: began, Workloads: []ops.Availability{{WorkloadID: kafka, Available: pods}},
	}}
	for i := range pods {
		n.Pods = append(n.Pods, &ops.Pod{Name: fmt.Sprint("kafka-", i), Node: n.Name, Owner: kafka, Created: created, Running: true, Ready: true, PodShape: &shape})
	}
	return rotate.Observed{
		Cluster: ops.Cluster{Pools: []ops.Pool{{Name: "apps", Count: 1}}}, Kube: &ops.Kube{Nodes: []*ops.Node{n}},
		Proof: &rotate.Proof{Nodes: []*ops.Node{n}, Machines: []ops.Machine{{Name: n.Name}}},
	}
}

func removal(accept ops.Check) ops.Change {
	return ops.Change{Kind: ops.RemoveNodes, Pool: "apps", Nodes: []string{"n0"}, Accept: ops.Consents{accept.ForAll()}}
}

func TestAnOperatorsOwnKindKeepsItsLastReadyPod(t *testing.T) {
	for pods, want := range map[int]int{1: 1, 3: 2} {
		if d := rotate.NextForNodes(removal(ops.CheckPodFit), ops.DeleteMachines, draining(pods, began.Add(-time.Hour), ops.PodShape{})); len(d.Pods) != want {
			t.Errorf("of %d pods, %d are evicted at once, not %d", pods, len(d.Pods), want)
		}
	}
}

func TestAReturnedPodEndsWithItsMachineOnlyByConsent(t *testing.T) {
	immune := ops.PodShape{Tolerations: []corev1.Toleration{{Operator: corev1.TolerationOpExists}}}
	withData := immune
	withData.LocalData = []string{"scratch"}
	for name, c := range map[string]struct {
		shape  ops.PodShape
		accept ops.Check
		want   rotate.Verb
	}{
		"another consent": {immune, ops.CheckPodFit, rotate.Blocked},
		"its own consent": {immune, ops.CheckReturningPod, rotate.Write},
		"with local data": {withData, ops.CheckReturningPod, rotate.Blocked},
	} {
		if d := rotate.NextForNodes(removal(c.accept), ops.DeleteMachines, draining(1, began.Add(time.Minute), c.shape)); d.Verb != c.want {
			t.Errorf("%s: got verb %d (%s), want %d", name, d.Verb, d.Reason, c.want)
		}
	}
}

func TestALastingRefusalIsAskedForLessOftenThanAShortPoll(t *testing.T) {
	const poll = 10 * time.Millisecond
	seen, asked := draining(1, began.Add(-time.Hour), ops.PodShape{}), 0
	seen.Memory = &rotate.Memory{}
	for seen.Now = began; seen.Now.Before(began.Add(time.Minute)); seen.Now = seen.Now.Add(poll) {
		for _, p := range rotate.NextForNodes(removal(ops.CheckPodFit), ops.DeleteMachines, seen).Pods {
			seen.Memory.Refused(p, "denied by a webhook", seen.Now, poll)
			asked++
		}
	}
	if asked < 12 || asked > 60 {
		t.Errorf("the eviction was asked for %d times in a minute", asked)
	}
}
