package kubeapi_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	appsclient "k8s.io/client-go/kubernetes/typed/apps/v1"

	m "akspool/sim/kubeapi/manifest"
	"akspool/sim/link"
)

func TestAPreferNoScheduleTaintOutweighsFreeRoom(t *testing.T) {
	story(t, m.Pod("big", m.OnNode("apps/59"), m.Requests("3", "1Gi")), []link.Pool{pool("apps", 60)}, func(r *rig) {
		for _, n := range r.Nodes() {
			if n.Name != "apps59" {
				tainted := r.patchNode(n.Name, `{"spec":{"taints":[{"key":"old","effect":"PreferNoSchedule"}]}}`)
				same(r, "taints", tainted.Spec.Taints, []corev1.Taint{{Key: "old", Effect: corev1.TaintEffectPreferNoSchedule}})
			}
		}
		r.must(r.Apply(m.Deployment("small", 2) + m.Deployment("tolerant", 1, m.Tolerates("old")) + m.Deployment("large", 1, m.Requests("2", "1Gi"))))
		same(r, "nodes", r.nodesOf("small"), []string{"apps59", "apps59"})
		others := slices.Concat(r.nodesOf("tolerant"), r.nodesOf("large"))
		same(r, "on tainted nodes", slices.Contains(others, "apps59") || slices.Contains(others, ""), false)

		_, err := r.core.Nodes().Patch(r.t.Context(), "apps30", types.MergePatchType, []byte(`{"metadata":{"resourceVersion":"1"},"spec":{"taints":null}}`), metav1.PatchOptions{})
		same(r, "stale patch conflicts", apierrors.IsConflict(err), true)
		same(r, "taints", r.patchNode("apps30", `{"spec":{"taints":null}}`).Spec.Taints, nil)
		r.must(r.Apply(m.Deployment("next", 1)))
		same(r, "nodes", r.nodesOf("next"), []string{"apps30"})
	})
}

func TestATerminatingPodKeepsItsHostPort(t *testing.T) {
	story(t, m.Deployment("a", 1, m.HostPort(80), m.Annotated(m.Shutdown, "20s")), []link.Pool{pool("apps", 1)}, func(r *rig) {
		r.evictAll("a")
		wait(19 * time.Second)
		same(r, "nodes", r.nodesOf("a"), []string{"", "apps0"})
		wait(time.Second)
		same(r, "nodes", r.nodesOf("a"), []string{"apps0"})
	})
}

func TestACrashingPodShowsItOnceItsStartUpTimeHasPassed(t *testing.T) {
	story(t, "", three, func(r *rig) {
		r.must(r.Apply(m.Deployment("a", 1, m.CrashesOn(""), m.StartsIn(time.Minute))))
		wait(59 * time.Second)
		same(r, "statuses", r.podsOf("a")[0].Status.ContainerStatuses, nil)
		wait(time.Second)
		status := r.podsOf("a")[0].Status.ContainerStatuses[0]
		same(r, "status", []any{status.State.Waiting.Reason, status.RestartCount > 0, status.Ready}, []any{"CrashLoopBackOff", true, false})
	})
}

func TestPodsAreServedAsWritten(t *testing.T) {
	options := []m.Option{m.Annotated("note", "kept"), m.Restarts(corev1.RestartPolicyOnFailure), m.EmptyDirAt("v", "/tmp")}
	story(t, m.Job("a", options...)+m.Operated("a", m.Recreate, eachNode[:1], options...), three, func(r *rig) {
		r.evictAll("a")
		wait(time.Minute)
		same(r, "pods", len(r.podsOf("a")), 2)
		for _, p := range r.podsOf("a") {
			same(r, p.Name, []string{p.Annotations["note"], string(p.Spec.RestartPolicy), p.Spec.Containers[0].VolumeMounts[0].MountPath},
				[]string{"kept", "OnFailure", "/tmp"})
		}
	})
}

func TestATemplateStaysWithTheNodeThatItNamed(t *testing.T) {
	story(t, m.Deployment("a", 1, m.OnNode("apps/1")), three, func(r *rig) {
		d, err := appsclient.NewForConfigOrDie(r.config).Deployments("default").Get(r.t.Context(), "a", metav1.GetOptions{})
		r.must(err)
		same(r, "template and pod", append(r.nodesOf("a"), d.Spec.Template.Spec.NodeName), []string{"apps1", "apps1"})
		r.must(r.Remove("apps", "apps1"))
		r.must(r.Apply(m.Deployment("a", 2, m.OnNode("apps1"))))
		wait(time.Minute)
		same(r, "nodes", r.nodesOf("a"), []string{"", ""})
	})
}

func TestARunOncePodThatHasEndedIsNotMadeAgain(t *testing.T) {
	ended := func(phase, text string) string {
		return strings.Replace(text, `"status":{}`, `"status":{"phase":"`+phase+`"}`, 1)
	}
	ofJob := m.Pod("a", m.OwnedBy("Job", "a"), m.OnNode("apps/0"))
	step := func(options ...m.Option) string {
		return m.Operated("a", m.Recreate, eachNode[:1], append(options, m.Restarts(corev1.RestartPolicyNever))...)
	}
	for name, objects := range map[string]string{
		"done step":    step(m.Annotated(m.RunsFor, "1s")),
		"failed step":  ended("Failed", step()),
		"done Job":     m.Job("a") + ended("Succeeded", ofJob),
		"its last try": strings.Replace(m.Job("a"), `"spec":{`, `"spec":{"backoffLimit":0,`, 1) + ended("Failed", ofJob),
		"failed Job":   strings.Replace(m.Job("a"), `"status":{}`, `"status":{"conditions":[{"type":"Failed","status":"True"}]}`, 1),
	} {
		story(t, objects, three, func(r *rig) {
			wait(time.Minute)
			r.must(r.Remove("apps", "apps0"))
			wait(time.Minute)
			same(r, name, len(r.Pods()), 0)
			r.harmed()
		})
	}
}

func TestAPendingPodInALargePoolTakesRoomAsSoonAsItIsFree(t *testing.T) {
	big := m.Requests("3", "1Gi")
	story(t, m.Pod("last", m.OnNode("apps/7"), big)+m.Deployment("full", 99, big), []link.Pool{pool("apps", 100)}, func(r *rig) {
		r.must(r.Apply(m.Deployment("late", 2, big)))
		r.must(r.Cordon("apps7", true))
		r.must(r.Delete("Pod", "last"))
		wait(time.Minute)
		same(r, "nodes", r.nodesOf("late"), []string{"", ""})
		r.must(r.Cordon("apps7", false))
		same(r, "nodes", r.nodesOf("late"), []string{"", "apps7"})
		r.must(r.Scale("full", 98))
		wait(time.Minute)
		same(r, "ready", r.Ready("late"), 2)
	})
}

func TestAntiAffinityFollowsALabelThatChangesUnderAPod(t *testing.T) {
	byRack := func(t *corev1.PodTemplateSpec) {
		t.Spec.Affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution[0].TopologyKey = "rack"
	}
	story(t, "", []link.Pool{pool("apps", 2)}, func(r *rig) {
		r.patchNode("apps0", `{"metadata":{"labels":{"rack":"a"}}}`)
		r.patchNode("apps1", `{"metadata":{"labels":{"rack":"a"}}}`)
		r.must(r.Apply(m.Deployment("a", 2, m.OnePerNode(), byRack)))
		same(r, "nodes", r.nodesOf("a"), []string{"", "apps0"})
		r.patchNode("apps0", `{"metadata":{"labels":{"rack":"b"}}}`)
		same(r, "nodes", r.nodesOf("a"), []string{"apps0", "apps1"})
	})
}
