package kube_test

import (
	"net/http"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/sim/kubeapi/manifest"
	"akspool/sim/link"
)

var web = manifest.Deployment("web", 3, manifest.Requests("500m", "1Gi"), manifest.OnePerNode())

func TestViewHoldsWhatIsRead(t *testing.T) {
	objects := web + manifest.MinAvailable("web", 2) + manifest.StatefulSet("db", []string{"westeurope-2"}, manifest.Requests("0", "0")) +
		manifest.DaemonSet("agent", manifest.Requests("100m", "0"), manifest.HostPort(9100)) + manifest.CronJob("nightly") +
		manifest.Pod("tool", manifest.EmptyDir(), manifest.GPUs(1))
	story(t, objects, func(t *testing.T, r *rig) {
		k := r.view(r.connect())
		n := k.Nodes[1]
		same(t, "node", []any{len(k.Nodes), n.Name, n.Pool, n.Zone, n.Ready, n.MaxPods, n.Allocatable.MilliCPU, len(n.Pods)},
			[]any{3, "apps1", "apps", "westeurope-2", true, 30, int64(3860), 3})
		same(t, "requested", n.Requested, ops.Resources{MilliCPU: 600, Memory: 1 << 30})

		replicas, agents, id := podsOf(k, "web"), podsOf(k, "agent"), ops.WorkloadID{Kind: "Deployment", Namespace: "default", Name: "web"}
		same(t, "owner", replicas[0].Owner, id)
		same(t, "workloads", []int{len(k.Workloads), k.Workloads[id].Wanted, k.Workloads[id].Available}, []int{4, 3, 3})
		same(t, "replicas share a shape", replicas[0].PodShape == replicas[2].PodShape && agents[0].PodShape == agents[1].PodShape, true)
		same(t, "daemon", []any{agents[0].Moves(), agents[0].HostPorts[0].HostPort}, []any{false, int32(9100)})

		budget := k.BudgetsOf(replicas[0])[0]
		same(t, "budget", []any{budget.Rule, budget.Allowed, budget.Healthy, len(k.BudgetsOf(agents[0]))}, []any{"minAvailable 2", 1, 3, 0})
		claim := k.Claims["default/"+podsOf(k, "db")[0].Claims[0]]
		same(t, "claim", claim.Bound && claim.AzureDisk && claim.NodeAffinity != nil, true)

		tool := k.Unbound[0]
		same(t, "pending pod", []any{tool.Bare(), len(tool.LocalData), tool.Unschedulable != ""}, []any{true, 1, true})
		same(t, "GPUs", tool.Requests.Extended, map[corev1.ResourceName]int64{link.GPU: 1})
		same(t, "namespace", k.Namespaces["default"][corev1.LabelMetadataName], "default")
	})
}

func TestRequestsAreTheSchedulers(t *testing.T) {
	const pod = `
apiVersion: v1
kind: Pod
metadata:
  name: odd
  labels: {app: odd}
spec:
  schedulerName: volcano
  overhead: {cpu: 10m}
  initContainers:
    - {name: proxy, restartPolicy: Always, resources: {requests: {cpu: 100m, memory: 1Mi}}}
    - {name: migrate, resources: {requests: {cpu: "1"}}}
  containers:
    - {name: main, resources: {requests: {cpu: 200m, memory: 2Mi}}}
`
	story(t, pod, func(t *testing.T, r *rig) {
		p := podsOf(r.view(r.connect()), "odd")[0]
		same(t, "requests", p.Requests, ops.Resources{MilliCPU: 1110, Memory: 3 << 20})
		same(t, "unmodelled", p.Unmodelled, "the scheduler volcano")
	})
}

func TestNodesShowWhilePodsLoad(t *testing.T) {
	story(t, manifest.Deployment("many", 1200), func(t *testing.T, r *rig) {
		r.SlowLists("pods", 12*time.Second)
		r.SlowLists("replicasets", 8*time.Second)
		conn := r.connect()
		first := after(0, conn)
		same(t, "at once", []any{first.Known(), len(first.Value.Nodes), first.Value.Complete}, []any{true, 3, false})
		midway := after(6*time.Second, conn).Value
		same(t, "midway", []any{midway.PodsLoaded, midway.Complete}, []any{500, false})
		time.Sleep(6 * time.Second)
		for p := range r.view(conn).Pods {
			same(t, "owner of a pod that came before its ReplicaSet", p.Owner.Kind, "Deployment")
		}
		same(t, "an earlier view", podsOf(midway, "many")[0].Owner.Kind, "ReplicaSet")
	})
}

func TestViewsShareWhatIsUnchangedAndRestWhenIdle(t *testing.T) {
	story(t, web, func(t *testing.T, r *rig) {
		conn := r.connect()
		before := r.view(conn)
		r.must(r.Cordon("apps0", true))
		k := r.view(conn)
		same(t, "cordoned", []bool{before.Nodes[0].Cordoned, k.Nodes[0].Cordoned, before.Nodes[1] == k.Nodes[1]}, []bool{false, true, true})

		_, changed := conn.View()
		requests := r.count("")
		if reading := after(time.Hour, conn); reading.Value != k || time.Since(reading.At) > 0 {
			t.Fatalf("an idle hour made a new view, or aged it: %+v", reading)
		}
		select {
		case <-changed:
			t.Fatal("woken for nothing")
		default:
		}
		if n := r.count("") - requests; n > 25 {
			t.Fatalf("%d requests in an idle hour", n)
		}
	})
}

func TestBrokenWatchesAreRiddenOut(t *testing.T) {
	hangUp := func(http.ResponseWriter, *http.Request) bool { panic(http.ErrAbortHandler) }
	for name, outage := range map[string]func(*rig){
		"server errors": func(r *rig) { r.fail("", http.StatusServiceUnavailable) },
		"hang-ups":      func(r *rig) { r.intercept(hangUp) },
		"silence": func(r *rig) {
			r.intercept(func(_ http.ResponseWriter, request *http.Request) bool { <-request.Context().Done(); return true })
		},
	} {
		for _, expired := range []bool{false, true} {
			t.Run(name, func(t *testing.T) {
				story(t, web+manifest.Pod("tool"), func(t *testing.T, r *rig) {
					conn := r.connect()
					r.view(conn)
					outage(r)
					r.DropWatches()
					broken := after(5*time.Minute, conn)
					failed(t, broken.Err, errs.Transient, "")
					if len(broken.Value.Nodes) != 3 || time.Since(broken.At) < 4*time.Minute {
						t.Fatalf("the old view should stay, with its age: %+v", broken)
					}
					r.must(r.Delete("Pod", "tool"))
					r.must(r.Cordon("apps2", true))
					time.Sleep(time.Minute)
					if expired {
						r.ExpireWatches()
					}
					r.intercept(nil)
					time.Sleep(time.Minute)
					k := r.view(conn)
					same(t, "caught up", []any{k.Nodes[2].Cordoned, len(podsOf(k, "tool")), k.PodsLoaded}, []any{true, 0, 3})
				})
			})
		}
	}
}

func TestARestartedServerIsGivenTimeToLoadItsRoles(t *testing.T) {
	story(t, web, func(t *testing.T, r *rig) {
		conn := r.connect()
		r.view(conn)
		r.fail("", http.StatusForbidden)
		r.DropWatches()
		failed(t, after(15*time.Second, conn).Err, errs.Transient, "cannot watch")
		failed(t, after(time.Minute, conn).Err, errs.Forbidden, "cannot watch")
	})
}

func TestMissingRightsDegradeTheView(t *testing.T) {
	story(t, web, func(t *testing.T, r *rig) {
		r.Deny("*", "cronjobs")
		r.Deny("create", "pods/eviction")
		allow := r.Deny("list", "pods")
		conn := r.connect()
		reading := after(time.Second, conn)
		failed(t, reading.Err, errs.Forbidden, "cannot list pods")
		same(t, "nodes still show", len(reading.Value.Nodes), 3)

		look, drain, err := conn.MissingRights(t.Context())
		r.must(err)
		same(t, "missing", [][]string{look, drain}, [][]string{{"list pods"}, {"create pods/eviction"}})

		allow()
		time.Sleep(time.Minute)
		same(t, "unread", r.view(conn).Unread, []string{"cronjobs"})
	})
}

func TestReadNodesSeesPastTheWatch(t *testing.T) {
	for _, size := range []int{3, 60} {
		story(t, web, func(t *testing.T, r *rig) {
			r.Sync([]link.Pool{pool("apps", size), pool("other", 1)})
			conn := r.connect()
			r.view(conn)
			r.must(r.Apply(manifest.Pod("late", manifest.OnNode("apps/0"))))
			nodes, err := conn.ReadNodes(t.Context(), "apps")
			r.must(err)
			first := nodes[0].Pods
			same(t, "read", []any{len(nodes), len(first), first[0].Name, first[1].Owner.Kind}, []any{size, 2, "late", "Deployment"})
		})
	}
}

func TestEventsAndAutoscalerStatus(t *testing.T) {
	const event = `
apiVersion: v1
kind: Event
metadata: {name: e}
involvedObject: {kind: Pod, namespace: default, name: big}
source: {component: cluster-autoscaler}
reason: NotTriggerScaleUp
message: "max size\e[2J"
lastTimestamp: "1999-12-31T00:00:00Z"
---
`
	story(t, event+manifest.Pod("big", manifest.Requests("64", "1Gi")), func(t *testing.T, r *rig) {
		conn := r.connect()
		events, err := conn.Events(t.Context())
		r.must(err)
		same(t, "events", []any{len(events), events[0].Reason, events[0].Warning, events[0].At.IsZero(), events[1].Message},
			[]any{2, "FailedScheduling", true, false, "max size\uFFFD[2J"})

		for _, want := range []string{"", "two\nlines"} {
			status, err := conn.AutoscalerStatus(t.Context())
			r.must(err)
			same(t, "status", status, want)
			r.must(r.Apply(`{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "cluster-autoscaler-status", "namespace": "kube-system"}, "data": {"status": "two\nlines"}}`))
		}
	})
}
