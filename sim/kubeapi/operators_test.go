package kubeapi_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	appsclient "k8s.io/client-go/kubernetes/typed/apps/v1"
	policyclient "k8s.io/client-go/kubernetes/typed/policy/v1"

	m "akspool/sim/kubeapi/manifest"
	"akspool/sim/link"
)

var eachNode = []string{"apps/0", "apps/1", "apps/2"}

func (r *rig) labelsOf(app, label string) (values []string) {
	for _, p := range r.podsOf(app) {
		values = append(values, p.Labels[label])
	}
	return values
}

func TestAnOperatorMakesACustomKindsPodAgain(t *testing.T) {
	story(t, m.Operated("db", m.Recreate, eachNode)+m.MaxUnavailable("db", 1)+m.Operated("alone", m.Absent, eachNode[:1]), three, func(r *rig) {
		old := r.podsOf("db")[0]
		r.must(r.Cordon("apps0", true))
		r.must(r.evict(old, nil))
		r.evictAll("alone")
		same(r, "second refused", apierrors.IsTooManyRequests(r.evict(r.podsOf("db")[1], nil)), true)
		wait(time.Minute)
		made := r.podsOf("db")[0]
		same(r, "new pod", []any{made.Name, made.UID != old.UID, made.Spec.NodeName != "apps0"}, []any{"db-0", true, true})
		same(r, "pods", []int{r.Ready("db"), len(r.podsOf("alone"))}, []int{3, 0})
		r.harmed()
	})
	story(t, m.Operated("db", m.Recreate, eachNode, m.OnePerNode()), three, func(r *rig) {
		r.must(r.Cordon("apps0", true))
		r.must(r.evict(r.podsOf("db")[0], nil))
		wait(time.Minute)
		r.harmed(link.NowhereToGo)
	})
}

func TestWithoutAnOperatorAPodComesBackUnlessAClientReplacesIt(t *testing.T) {
	one := eachNode[:1]
	objects := m.Operated("left", m.Absent, one) + m.Operated("played", m.Absent, one) + m.Operated("lost", m.Never, one) +
		m.Operated("step", m.Absent, one, m.Restarts(corev1.RestartPolicyNever))
	story(t, objects, three, func(r *rig) {
		names := func() (names []string) {
			for _, p := range r.Pods() {
				names = append(names, p.Name)
			}
			return names
		}
		r.must(r.Cordon("apps0", true))
		for _, app := range []string{"left", "played", "lost", "step"} {
			r.evictAll(app)
		}
		wait(2 * time.Minute)
		same(r, "pods", names(), nil)
		r.must(r.Apply(m.Pod("played-1", m.OwnedBy("Database", "played"))))
		wait(time.Hour)
		same(r, "pods", names(), []string{"left-0", "played-1"})
		same(r, "ready", r.Ready("left"), 1)
	})
}

func TestASwitchoverNeedsACordonAndAReadyReplicaOnAnOpenNode(t *testing.T) {
	story(t, m.Operated("db", m.Switchover, eachNode)+m.RoleBudgets("db", 3), []link.Pool{pool("apps", 4)}, func(r *rig) {
		for _, n := range eachNode {
			r.must(r.Cordon(n, true))
		}
		wait(time.Hour)
		same(r, "primary held", apierrors.IsTooManyRequests(r.evict(r.podsOf("db")[0], nil)), true)
		r.must(r.evict(r.podsOf("db")[2], nil))
		wait(24 * time.Second)
		same(r, "roles", r.labelsOf("db", m.RoleLabel), []string{"primary", "replica", "replica"})
		wait(time.Second)
		same(r, "roles", r.labelsOf("db", m.RoleLabel), []string{"replica", "replica", "primary"})
		r.must(r.evict(r.podsOf("db")[0], nil))
		wait(time.Minute)
		same(r, "nodes", r.nodesOf("db"), []string{"apps1", "apps3", "apps3"})
		same(r, "new primary held", apierrors.IsTooManyRequests(r.evict(r.podsOf("db")[2], nil)), true)
		r.harmed()
	})
	renamed := strings.NewReplacer(m.RoleLabel, "part", `"primary"`, `"leader"`)
	story(t, renamed.Replace(m.Operated("db", m.Switchover, eachNode[:2], m.Annotated(m.Roles, "part=leader,replica"))), three, func(r *rig) {
		r.must(r.Cordon("apps0", true))
		wait(time.Minute)
		same(r, "roles", r.labelsOf("db", "part"), []string{"replica", "leader"})
	})
}

func TestARefusedEvictionMakesTheOperatorRestartPodsOneAtATime(t *testing.T) {
	for conduct, want := range map[m.Conduct]string{
		m.OnEviction:   "429 Cannot evict pod",
		m.DenyEviction: `500 admission webhook "strimzi-drain-cleaner.strimzi.io" denied the request: `,
	} {
		story(t, m.Operated("log", conduct, eachNode)+m.OperatorBudget("log", 3), three, func(r *rig) {
			ask := func(options *metav1.DeleteOptions) {
				for _, p := range r.podsOf("log")[:2] {
					r.must(r.Cordon(p.Spec.NodeName, true))
					status, _ := errors.AsType[*apierrors.StatusError](r.evict(p, options))
					same(r, "answer", fmt.Sprint(status.Status().Code, " ", status)[:len(want)], want)
				}
				wait(time.Hour)
			}
			ask(&metav1.DeleteOptions{DryRun: []string{metav1.DryRunAll}})
			same(r, "nodes after a dry run", r.nodesOf("log"), []string{"apps0", "apps1", "apps2"})
			ask(nil)
			same(r, "nodes", r.nodesOf("log"), []string{"apps2", "apps2", "apps2"})
			same(r, "lowest, ready and moves", []int{r.LowestReady("log"), r.Ready("log"), len(r.Moves())}, []int{2, 3, 2})
			r.harmed()
		})
	}
}

func TestAUserCanPlayTheOperator(t *testing.T) {
	story(t, m.Operated("db", m.Absent, eachNode)+m.RoleBudgets("db", 3)+m.Deployment("web", 1), three, func(r *rig) {
		ctx, pods := r.t.Context(), r.core.Pods("default")
		patch := func(name, body string) error {
			_, err := pods.Patch(ctx, name, types.StrategicMergePatchType, []byte(body), metav1.PatchOptions{})
			return err
		}
		r.must(patch("db-1", `{"metadata":{"labels":{"`+m.RoleLabel+`":"primary"}}}`))
		r.must(patch("db-0", `{"metadata":{"labels":{"`+m.RoleLabel+`":"replica"}}}`))
		same(r, "a new node refused", apierrors.IsInvalid(patch("db-0", `{"spec":{"nodeName":"apps2"}}`)), true)
		old := r.podsOf("db")[0]
		r.must(r.evict(old, nil))
		wait(time.Minute)
		old.Spec.NodeName = ""
		_, err := pods.Create(ctx, &corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{Name: old.Name, Labels: old.Labels, OwnerReferences: old.OwnerReferences}, Spec: old.Spec,
		}, metav1.CreateOptions{})
		r.must(err)
		wait(time.Minute)
		same(r, "ready", r.Ready("db"), 3)

		same(r, "new primary held", apierrors.IsTooManyRequests(r.evict(r.podsOf("db")[1], nil)), true)
		_, err = policyclient.NewForConfigOrDie(r.config).PodDisruptionBudgets("default").
			Patch(ctx, "db-primary", types.MergePatchType, []byte(`{"spec":{"minAvailable":0}}`), metav1.PatchOptions{})
		r.must(err)
		r.must(r.evict(r.podsOf("db")[1], nil))
		r.must(pods.Delete(ctx, "db-2", metav1.DeleteOptions{}))
		wait(time.Minute)
		same(r, "pods", len(r.podsOf("db")), 1)

		deployments := appsclient.NewForConfigOrDie(r.config).Deployments("default")
		scale, err := deployments.GetScale(ctx, "web", metav1.GetOptions{})
		r.must(err)
		scale.Spec.Replicas = 2
		_, err = deployments.UpdateScale(ctx, "web", scale, metav1.UpdateOptions{})
		r.must(err)
		_, err = deployments.UpdateScale(ctx, "web", scale, metav1.UpdateOptions{})
		same(r, "stale scale conflicts", apierrors.IsConflict(err), true)
		same(r, "pods", len(r.podsOf("web")), 2)
		_, err = deployments.Patch(ctx, "web", types.MergePatchType, []byte(`{"spec":{"replicas":3}}`), metav1.PatchOptions{})
		r.must(err)
		same(r, "pods", len(r.podsOf("web")), 3)
	})
}
