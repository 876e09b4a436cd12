//go:build conformance && unix

package cluster

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"
	admissionv1 "k8s.io/api/admission/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	coreclient "k8s.io/client-go/kubernetes/typed/core/v1"

	"akspool/sim/kubeapi/manifest"
	"akspool/test/controlplane"
)

// mayDelete makes it akspool's own choice that it deletes no pod.
const mayDelete = `
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: delete-pods}
rules: [{apiGroups: [""], resources: [pods], verbs: [delete]}]
`

func TestAWebhookRefusesEvictionsAndMovesThePodsItself(t *testing.T) {
	s := newStage(t, allRoles, apps)
	s.Apply(mayDelete)
	s.grant("delete-pods")
	anywhere := make([]string, 3)
	s.Apply(manifest.Operated("kafka/denied", manifest.Absent, anywhere, slowly) + manifest.OperatorBudget("kafka/denied", 2) +
		manifest.Operated("kafka/legacy", manifest.Absent, anywhere, slowly) + manifest.OperatorBudget("kafka/legacy", 3))
	c := startCleaner(s)
	c.awaitBrokers(s, "-apps-")

	s.start(rotate + " --new-name next --accept budget").exits(0)
	s.endsWith("next D8s_v5 3")
	c.awaitBrokers(s, "-next-")
	c.mu.Lock()
	defer c.mu.Unlock()
	same(t, "each broker is restarted once", slices.Sorted(slices.Values(c.restarted)),
		[]string{"denied-0", "denied-1", "denied-2", "legacy-0", "legacy-1", "legacy-2"})
	same(t, "pods that akspool deleted", c.deleted, nil)
}

// cleaner plays Strimzi's Drain Cleaner and its operator: https://github.com/strimzi/drain-cleaner#how-does-it-work
// It denies the eviction of the pods of "denied", and leaves those of "legacy" to their closed budget.
type cleaner struct {
	pods coreclient.PodInterface
	t    *testing.T

	mu                 sync.Mutex
	restarted, deleted []string
}

const restartMark = "strimzi.io/manual-rolling-update"

func startCleaner(s *stage) *cleaner {
	c := &cleaner{pods: s.Core.Pods("kafka"), t: s.t}
	s.Guard("kafka", c.judge)
	s.Await("the webhook to be asked", func() error {
		err := c.pods.EvictV1(s.t.Context(), &policyv1.Eviction{
			ObjectMeta: metav1.ObjectMeta{Name: "denied-0", Namespace: "kafka"}, DeleteOptions: &metav1.DeleteOptions{DryRun: []string{metav1.DryRunAll}},
		})
		if err == nil || !strings.Contains(err.Error(), "denied the request") {
			return errors.Join(errors.New("it has denied nothing"), err)
		}
		return nil
	})
	var operators sync.WaitGroup
	operators.Go(func() { c.operate("denied") })
	operators.Go(func() { c.operate("legacy") })
	s.t.Cleanup(operators.Wait)
	return c
}

func (c *cleaner) judge(r *admissionv1.AdmissionRequest) *metav1.Status {
	switch {
	case r.UserInfo.Username != controlplane.Operator || *r.DryRun:
	case r.Operation == admissionv1.Delete:
		c.record(&c.deleted, r.Name)
	default:
		// The UID keeps a late request from marking the next pod of that name.
		uid := gjson.GetBytes(r.Object.Raw, "deleteOptions.preconditions.uid").Str
		mark := fmt.Appendf(nil, `{"metadata":{"uid":%q,"annotations":{%q:"true"}}}`, uid, restartMark)
		_, _ = c.pods.Patch(c.t.Context(), r.Name, types.MergePatchType, mark, metav1.PatchOptions{}) // The pod may be restarting.
	}
	if r.SubResource == "eviction" && strings.HasPrefix(r.Name, "denied") {
		return &metav1.Status{Code: http.StatusInternalServerError, Message: "the operator will restart the pod"}
	}
	return nil
}

func (c *cleaner) record(list *[]string, name string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	*list = append(*list, name)
}

// operate restarts the marked pods of a cluster one at a time, while all are Ready.
func (c *cleaner) operate(app string) {
	var missing *corev1.Pod
	for ctx := c.t.Context(); ctx.Err() == nil; time.Sleep(200 * time.Millisecond) {
		if missing != nil {
			// The name is taken until the old pod has shut down.
			if _, err := c.pods.Create(ctx, missing, metav1.CreateOptions{}); err == nil {
				missing = nil
			}
			continue
		}
		list, err := c.pods.List(ctx, metav1.ListOptions{LabelSelector: "app=" + app})
		if err != nil || slices.ContainsFunc(list.Items, func(p corev1.Pod) bool { return !controlplane.PodReady(&p) }) {
			continue
		}
		at := slices.IndexFunc(list.Items, func(p corev1.Pod) bool { return metav1.HasAnnotation(p.ObjectMeta, restartMark) })
		if at < 0 || c.pods.Delete(ctx, list.Items[at].Name, metav1.DeleteOptions{}) != nil {
			continue
		}
		old := list.Items[at]
		c.record(&c.restarted, old.Name)
		delete(old.Annotations, restartMark)
		old.Spec.NodeName = ""
		missing = &corev1.Pod{Spec: old.Spec, ObjectMeta: metav1.ObjectMeta{
			Name: old.Name, Labels: old.Labels, Annotations: old.Annotations, OwnerReferences: old.OwnerReferences,
		}}
	}
}

func (c *cleaner) awaitBrokers(s *stage, pool string) {
	s.t.Helper()
	s.Await("six Ready brokers on "+pool, func() error {
		list, err := c.pods.List(s.t.Context(), metav1.ListOptions{})
		if err != nil {
			return err
		}
		there := slices.DeleteFunc(list.Items, func(p corev1.Pod) bool { return !controlplane.PodReady(&p) || !strings.Contains(p.Spec.NodeName, pool) })
		if len(there) != 6 {
			return fmt.Errorf("there are %d", len(there))
		}
		return nil
	})
}
