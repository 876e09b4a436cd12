package kubeapi_test

import (
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	m "akspool/sim/kubeapi/manifest"
	"akspool/sim/link"
)

const local, anywhere = corev1.ServiceExternalTrafficPolicyLocal, corev1.ServiceExternalTrafficPolicyCluster

func (r *rig) patchNode(name, patch string) *corev1.Node {
	r.t.Helper()
	n, err := r.core.Nodes().Patch(r.t.Context(), name, types.MergePatchType, []byte(patch), metav1.PatchOptions{})
	r.must(err)
	return n
}

func (r *rig) exclude(nodes ...string) {
	r.t.Helper()
	for _, name := range nodes {
		r.patchNode(name, `{"metadata":{"labels":{"`+corev1.LabelNodeExcludeBalancers+`":"true"}}}`)
	}
}

func (r *rig) evictAll(app string) {
	r.t.Helper()
	for _, p := range r.podsOf(app) {
		r.must(r.evict(p, nil))
	}
}

func TestOnlyAReplicatedWorkloadIsHarmedByLosingItsLastReadyPod(t *testing.T) {
	two, outage := []string{"apps/0", "apps/1"}, []link.HarmKind{link.NoReadyPod}
	for name, c := range map[string]struct {
		objects string
		want    []link.HarmKind
	}{
		"Deployment":    {m.Deployment("a", 2), outage},
		"StatefulSet":   {m.StatefulSet("a", make([]string, 2)), outage},
		"custom kind":   {m.Operated("a", m.Absent, two), outage},
		"one replica":   {m.Deployment("a", 1), nil},
		"one instance":  {m.Operated("a", m.Recreate, two[:1]), nil},
		"never Ready":   {m.Deployment("a", 2, m.CrashesOn("")), nil},
		"DaemonSet":     {m.DaemonSet("a"), nil},
		"Job":           {strings.Replace(m.Job("a"), `"spec":{`, `"spec":{"parallelism":2,`, 1), nil},
		"run-once pods": {m.Operated("a", m.Absent, two, m.Restarts(corev1.RestartPolicyOnFailure)), nil},
	} {
		t.Run(name, func(t *testing.T) {
			story(t, c.objects, three, func(r *rig) {
				r.evictAll("a")
				r.harmed(c.want...)
				for _, h := range r.Harms() {
					same(r, "object", h.Object, "default/a")
				}
			})
		})
	}
}

func TestAnOutageCountsOnlyWhenSomebodyStoppedThePods(t *testing.T) {
	web := m.Deployment("web", 2) + m.LoadBalancer("web", local)
	story(t, web, three, func(r *rig) {
		for _, p := range r.podsOf("web") {
			r.must(r.evict(p, nil))
			wait(time.Minute)
		}
		for _, n := range r.nodesOf("web") {
			r.must(r.KillNode(n))
		}
		wait(time.Hour)
		r.must(r.Scale("web", 0))
		same(r, "ready", r.Ready("web"), 0)
		r.harmed()
	})
	story(t, web, three, func(r *rig) {
		for _, n := range r.nodesOf("web") {
			r.must(r.Remove("apps", n))
		}
		r.harmed(link.PodKilled, link.ServiceUnreachable, link.PodKilled, link.NoReadyPod)
	})
}

func TestALocalServiceNeedsAReadyPodOnANodeInTheLoadBalancer(t *testing.T) {
	ingress := func(replicas int) string { return m.Deployment("edge/in", replicas) + m.LoadBalancer("edge/in", local) }
	story(t, ingress(2), three, func(r *rig) {
		r.exclude("apps0", "apps2")
		r.harmed()
		r.exclude("apps1")
		r.harmed(link.ServiceUnreachable)
		same(r, "object", r.Harms()[0].Object, "edge/in")
	})
	story(t, ingress(2), three, func(r *rig) {
		pods := r.podsOf("in")
		r.exclude(pods[0].Spec.NodeName)
		r.must(r.evict(pods[1], nil))
		r.harmed(link.ServiceUnreachable)
	})
	story(t, ingress(1), three, func(r *rig) {
		r.evictAll("in")
		wait(time.Minute)
		r.harmed()
		r.exclude(r.nodesOf("in")...)
		r.harmed(link.ServiceUnreachable)
	})
	story(t, m.DaemonSet("in")+m.LoadBalancer("in", local), three, func(r *rig) {
		r.exclude("apps0", "apps1")
		r.must(r.Remove("apps", "apps2"))
		r.harmed(link.ServiceUnreachable)
	})
	story(t, ingress(2), three, func(r *rig) {
		r.must(r.Delete("Service", "edge/in"))
		r.exclude("apps0", "apps1", "apps2")
		r.harmed()
	})
}

func TestAnyNodeServesAServiceUnderTheClusterPolicy(t *testing.T) {
	internal := strings.Replace(m.LoadBalancer("internal", ""), `,"type":"LoadBalancer"`, "", 1)
	story(t, m.Deployment("web", 2)+m.LoadBalancer("web", "")+internal, three, func(r *rig) {
		list, err := r.core.Services("").List(r.t.Context(), metav1.ListOptions{FieldSelector: "spec.type=LoadBalancer"})
		r.must(err)
		same(r, "served", []any{len(list.Items), list.Items[0].Spec.ExternalTrafficPolicy}, []any{1, anywhere})
		r.exclude("apps0", "apps1")
		r.harmed()
		r.exclude("apps2")
		r.harmed(link.ServiceUnreachable)
	})
}

func TestAnEmptyDirIsDataUnlessItPlainlyHoldsNone(t *testing.T) {
	const safe = "cluster-autoscaler.kubernetes.io/safe-to-evict"
	data := m.EmptyDirAt("v", "/data")
	inInit := func(policy corev1.ContainerRestartPolicy) m.Option {
		return func(t *corev1.PodTemplateSpec) {
			t.Spec.InitContainers = []corev1.Container{{Name: "init", RestartPolicy: &policy, VolumeMounts: []corev1.VolumeMount{{Name: "v", MountPath: "/work"}}}}
		}
	}
	for name, c := range map[string]struct {
		options []m.Option
		lost    bool
	}{
		"unmounted":          {[]m.Option{m.EmptyDir()}, true},
		"at /data":           {[]m.Option{data}, true},
		"beside /tmp":        {[]m.Option{m.EmptyDirAt("v", "/tmpl")}, true},
		"out of /tmp":        {[]m.Option{m.EmptyDirAt("v", "/tmp/../srv")}, true},
		"one of two":         {[]m.Option{data, m.EmptyDirAt("w", "/srv"), m.Annotated(m.Scratch, "v")}, true},
		"a sidecar's":        {[]m.Option{m.EmptyDirAt("v", "/tmp"), inInit(corev1.ContainerRestartPolicyAlways)}, true},
		"an init's":          {[]m.Option{m.EmptyDirAt("v", "/tmp"), inInit(corev1.ContainerRestartPolicyNever)}, false},
		"below /var/cache":   {[]m.Option{m.EmptyDirAt("v", "/var/cache/web/")}, false},
		"named a cache":      {[]m.Option{m.EmptyDirAt("page-cache", "/srv")}, false},
		"misnamed a cache":   {[]m.Option{m.EmptyDirAt("cache", "/var/lib/db")}, true},
		"declared":           {[]m.Option{data, m.Annotated(m.Scratch, "u, v")}, false},
		"safe to evict":      {[]m.Option{data, m.Annotated(safe, "true")}, false},
		"a safe volume":      {[]m.Option{data, m.Annotated(safe+"-local-volumes", "v")}, false},
		"in memory":          {[]m.Option{data, func(t *corev1.PodTemplateSpec) { t.Spec.Volumes[0].EmptyDir.Medium = corev1.StorageMediumMemory }}, false},
		"mounted to be read": {[]m.Option{data, func(t *corev1.PodTemplateSpec) { t.Spec.Containers[0].VolumeMounts[0].ReadOnly = true }}, false},
	} {
		story(t, m.Deployment("a", 1, c.options...), three, func(r *rig) {
			r.evictAll("a")
			same(r, name, len(r.Harms()) == 1 && r.Harms()[0].Kind == link.LocalDataLost, c.lost)
		})
	}
}
