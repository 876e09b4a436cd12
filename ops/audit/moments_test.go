package audit

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"akspool/ops"
	"akspool/ops/facts"
)

// These are states that the simulator does not reach. The other tests are in test/audit.

func findingsOf(t *testing.T, name string, k *ops.Kube) []Finding {
	rule, err := FindRule(name)
	if err != nil {
		t.Fatal(err)
	}
	set := &facts.Set{Now: time.Now()}
	facts.Kubernetes.Put(set, "", ops.ReadingOf(k, nil))
	return (&Region{Memory: &Memory{}}).Audit(set, []*Rule{rule}, nil, func([]facts.ID) {}).Findings
}

func TestACordonIsLeftOverAfterADayUnlessTheNodeIsSick(t *testing.T) {
	for _, c := range []struct {
		age   time.Duration
		ready bool
		want  int
	}{{23 * time.Hour, true, 0}, {25 * time.Hour, true, 1}, {25 * time.Hour, false, 0}} {
		taint := corev1.Taint{Key: corev1.TaintNodeUnschedulable, TimeAdded: new(metav1.NewTime(time.Now().Add(-c.age)))}
		node := &ops.Node{Name: "n", Cordoned: true, Ready: c.ready, Taints: []corev1.Taint{taint}}
		if found := findingsOf(t, "leftover-node", &ops.Kube{Nodes: []*ops.Node{node}}); len(found) != c.want || c.want > 0 && found[0].Offers[0].Change.Kind != ops.Uncordon {
			t.Errorf("%+v: %+v", c, found)
		}
	}
}

func TestABudgetIsJudgedByTheReplicasAndNotByThePodsOfTheMoment(t *testing.T) {
	for _, c := range []struct{ replicas, pods, want int }{{replicas: 3, pods: 2}, {replicas: 2, pods: 3, want: 1}} {
		pod, node := ops.Pod{Namespace: "shop", Owner: ops.WorkloadID{Kind: "Deployment", Namespace: "shop", Name: "web"}}, &ops.Node{}
		for range c.pods {
			node.Pods = append(node.Pods, new(pod))
		}
		k := &ops.Kube{
			Nodes: []*ops.Node{node}, Workloads: map[ops.WorkloadID]*ops.Workload{pod.Owner: {Wanted: c.replicas, Template: &pod}},
			Budgets: []*ops.Budget{{Namespace: "shop", Selector: labels.Everything(), Rule: "minAvailable 2", Required: 2, Expected: c.pods}},
		}
		if found := findingsOf(t, "blocking-budget", k); len(found) != c.want {
			t.Errorf("%+v: %+v", c, found)
		}
	}
}
