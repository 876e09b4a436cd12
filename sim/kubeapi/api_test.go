package kubeapi_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	authorizationv1 "k8s.io/api/authorization/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	authorizationclient "k8s.io/client-go/kubernetes/typed/authorization/v1"
	coordinationclient "k8s.io/client-go/kubernetes/typed/coordination/v1"
	"k8s.io/client-go/tools/cache"

	m "akspool/sim/kubeapi/manifest"
	"akspool/sim/link"
)

var three = []link.Pool{pool("apps", 3)}

func TestAnInformerFollowsPodsThroughDroppedAndExpiredWatches(t *testing.T) {
	story(t, m.Deployment("web", 2), three, func(r *rig) {
		source := cache.NewListWatchFromClient(r.core.RESTClient(), "pods", "", fields.Everything())
		informer := cache.NewSharedInformer(source, &corev1.Pod{}, 0)
		ctx, stop := context.WithCancel(r.t.Context())
		defer stop()
		go informer.RunWithContext(ctx)
		wait(time.Second)
		same(r, "synced", informer.HasSynced(), true)
		for i, upset := range []func(){func() {}, r.DropWatches, r.ExpireWatches} {
			upset()
			r.must(r.Apply(m.Deployment("web", 3+i)))
			wait(time.Minute)
			same(r, "pods seen", len(informer.GetStore().List()), 3+i)
		}
	})
}

func TestDiscoveryHasTheShortNamesThatKubectlTakes(t *testing.T) {
	story(t, "", three, func(r *rig) {
		var policy metav1.APIResourceList
		r.must(r.core.RESTClient().Get().AbsPath("/apis/policy/v1").Do(r.t.Context()).Into(&policy))
		same(r, "short names", policy.APIResources[0].ShortNames, []string{"pdb"})
	})
}

func TestAWatchSeesObjectsLeaveItsSelectorAndThenExpires(t *testing.T) {
	story(t, "", three, func(r *rig) {
		options := metav1.ListOptions{FieldSelector: "spec.unschedulable=false", ResourceVersion: r.Nodes()[2].ResourceVersion}
		w, err := r.core.Nodes().Watch(r.t.Context(), options)
		r.must(err)
		r.must(r.Cordon("apps/1", true))
		same(r, "event", (<-w.ResultChan()).Type, watch.Deleted)
		w.Stop()
		r.ExpireWatches()
		w, err = r.core.Nodes().Watch(r.t.Context(), options)
		r.must(err)
		defer w.Stop()
		same(r, "expired", apierrors.IsResourceExpired(apierrors.FromObject((<-w.ResultChan()).Object)), true)
	})
}

func TestPagesShowOneMomentAndShareTheTimeOfASlowList(t *testing.T) {
	story(t, m.Deployment("web", 5), three, func(r *rig) {
		r.SlowLists("pods", 20*time.Second)
		began := time.Now()
		first, err := r.core.Pods("").List(r.t.Context(), metav1.ListOptions{Limit: 3})
		r.must(err)
		r.must(r.Apply(m.Deployment("web", 9)))
		second, err := r.core.Pods("").List(r.t.Context(), metav1.ListOptions{Limit: 3, Continue: first.Continue})
		r.must(err)
		same(r, "sizes", []int{len(first.Items), int(*first.RemainingItemCount), len(second.Items), len(second.Continue)}, []int{3, 2, 2, 0})
		same(r, "time", time.Since(began), 20*time.Second)
		_, err = r.core.Pods("").List(r.t.Context(), metav1.ListOptions{FieldSelector: "spec.colour=red"})
		same(r, "unknown field refused", apierrors.IsBadRequest(err), true)
	})
}

func TestNodePatchesHonourVersionsAndPoolLabels(t *testing.T) {
	apps := pool("apps", 1)
	apps.Labels = map[string]string{"team": "shop"}
	story(t, "", []link.Pool{apps}, func(r *rig) {
		patch := func(body string) (*corev1.Node, error) {
			return r.core.Nodes().Patch(r.t.Context(), "apps0", types.MergePatchType, []byte(body), metav1.PatchOptions{})
		}
		cordon := `{"metadata":{"resourceVersion":"` + r.Nodes()[0].ResourceVersion + `","labels":{"mine":"yes"}},"spec":{"unschedulable":true}}`
		node, err := patch(cordon)
		r.must(err)
		same(r, "taints", node.Spec.Taints, []corev1.Taint{{Key: corev1.TaintNodeUnschedulable, Effect: corev1.TaintEffectNoSchedule, TimeAdded: new(metav1.Now().Rfc3339Copy())}})
		_, err = patch(cordon)
		same(r, "stale patch conflicts", apierrors.IsConflict(err), true)
		_, err = patch(`{"metadata":{"labels":{"team":null}}}`)
		same(r, "pool label guarded", apierrors.IsBadRequest(err), true)

		r.change("apps", func(p *link.Pool) { p.Labels, p.Taints = map[string]string{"tier": "web"}, []string{"a=b:NoSchedule"} })
		node, err = patch(`{"spec":{"unschedulable":null}}`)
		r.must(err)
		same(r, "labels", []string{node.Labels["mine"], node.Labels["team"], node.Labels["tier"]}, []string{"yes", "", "web"})
		same(r, "taints", node.Spec.Taints, []corev1.Taint{{Key: "a", Value: "b", Effect: corev1.TaintEffectNoSchedule}})
	})
}

func TestLeasesConflict(t *testing.T) {
	story(t, "", three, func(r *rig) {
		leases, ctx := coordinationclient.NewForConfigOrDie(r.config).Leases("kube-system"), r.t.Context()
		lease := &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Name: "runner"}}
		first, err := leases.Create(ctx, lease, metav1.CreateOptions{})
		r.must(err)
		_, err = leases.Create(ctx, lease, metav1.CreateOptions{})
		same(r, "second create", apierrors.IsAlreadyExists(err), true)
		second, err := leases.Update(ctx, first, metav1.UpdateOptions{})
		r.must(err)
		_, err = leases.Update(ctx, first, metav1.UpdateOptions{})
		same(r, "stale update", apierrors.IsConflict(err), true)
		same(r, "stale delete", apierrors.IsConflict(leases.Delete(ctx, "runner", *metav1.NewRVDeletionPrecondition(first.ResourceVersion))), true)
		r.must(leases.Delete(ctx, "runner", *metav1.NewRVDeletionPrecondition(second.ResourceVersion)))
		same(r, "leases", len(r.Leases()), 0)
	})
}

func TestDeniedVerbsAreForbiddenAndReviewedSo(t *testing.T) {
	story(t, m.Deployment("web", 2), three, func(r *rig) {
		reviewed := func() bool {
			review, err := authorizationclient.NewForConfigOrDie(r.config).SelfSubjectAccessReviews().Create(r.t.Context(),
				&authorizationv1.SelfSubjectAccessReview{Spec: authorizationv1.SelfSubjectAccessReviewSpec{
					ResourceAttributes: &authorizationv1.ResourceAttributes{Verb: "create", Resource: "pods", Subresource: "eviction"},
				}}, metav1.CreateOptions{})
			r.must(err)
			return review.Status.Allowed
		}
		allow := r.Deny("create", "pods/eviction")
		same(r, "review", reviewed(), false)
		same(r, "forbidden", apierrors.IsForbidden(r.evict(r.podsOf("web")[0], nil)), true)
		allow()
		same(r, "review", reviewed(), true)
		r.must(r.core.Pods("default").EvictV1(r.t.Context(), &policyv1.Eviction{ObjectMeta: r.podsOf("web")[0].ObjectMeta}))
	})
}

func TestEvictionAnswers(t *testing.T) {
	story(t, m.Deployment("a", 3)+m.MinAvailable("a", 2), three, func(r *rig) {
		pods := r.podsOf("a")
		refusal := func(p corev1.Pod) (code int32, retryAfter int, why string) {
			r.t.Helper()
			err := r.evict(p, nil)
			status, ok := errors.AsType[*apierrors.StatusError](err)
			same(r, "refused", ok, true)
			retryAfter, _ = apierrors.SuggestsClientDelay(err)
			cause, _ := apierrors.StatusCause(err, policyv1.DisruptionBudgetCause)
			return status.Status().Code, retryAfter, cause.Message
		}
		r.must(r.evict(pods[0], &metav1.DeleteOptions{DryRun: []string{metav1.DryRunAll}}))
		same(r, "wrong UID", apierrors.IsConflict(r.evict(pods[0], metav1.NewPreconditionDeleteOptions("other"))), true)
		same(r, "ready", r.Ready("a"), 3)

		r.must(r.evict(pods[0], metav1.NewPreconditionDeleteOptions(string(pods[0].UID))))
		code, after, why := refusal(pods[1])
		same(r, "exhausted", []any{code, after, why}, []any{int32(429), 0, "The disruption budget a needs 2 healthy pods and has 2 currently"})
		wait(time.Minute)

		resume := r.PauseBudgets()
		r.must(r.Apply(m.MinAvailable("a", 1)))
		code, after, why = refusal(pods[1])
		same(r, "edited", []any{code, after, why}, []any{int32(429), 10, "The disruption budget a is still being processed by the server."})
		resume()

		r.must(r.Apply(strings.Replace(m.MaxUnavailable("a", 1), `"name":"a"`, `"name":"b"`, 1)))
		code, _, _ = refusal(pods[1])
		same(r, "two budgets", code, 500)
		same(r, "lowest", r.LowestReady("a"), 2)
		r.harmed()
	})
}

func TestUnhealthyPodsFollowTheBudgetsPolicy(t *testing.T) {
	story(t, m.Deployment("a", 2, m.CrashesOn(""))+m.MinAvailable("a", 1), three, func(r *rig) {
		same(r, "refused", apierrors.IsTooManyRequests(r.evict(r.podsOf("a")[0], nil)), true)
		r.must(r.Apply(strings.Replace(m.MinAvailable("a", 1), `"spec":{`, `"spec":{"unhealthyPodEvictionPolicy":"AlwaysAllow",`, 1)))
		r.must(r.evict(r.podsOf("a")[0], nil))
	})
}
