package kubeapi_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	"akspool/sim/kubeapi"
	m "akspool/sim/kubeapi/manifest"
	"akspool/sim/link"
)

// mixedWorkloads is ten pods a node in workloads of one size, with two DaemonSets and a pod that fits nowhere.
func mixedWorkloads(nodes, replicas int) []byte {
	var objects strings.Builder
	objects.WriteString(m.DaemonSet("agent") + m.DaemonSet("proxy") + m.Deployment("huge", 1, m.Requests("64", "1Gi")))
	for i := range 10 * nodes / replicas {
		name := fmt.Sprint("app", i)
		switch i % 10 {
		case 0:
			objects.WriteString(m.Deployment(name, replicas, m.OnePerNode()))
		case 1:
			objects.WriteString(m.Deployment(name, replicas, m.SpreadOverZones()) + m.LoadBalancer(name, local))
		case 2:
			objects.WriteString(m.StatefulSet(name, make([]string, replicas)))
		default:
			objects.WriteString(m.Deployment(name, replicas))
		}
		objects.WriteString(m.MaxUnavailable(name, 1))
	}
	return []byte(objects.String())
}

// BenchmarkDrain moves a pool's pods to a new pool under three watches. Ten times the nodes should cost ten times as much.
func BenchmarkDrain(b *testing.B) {
	for _, workloads := range []string{"small", "large"} {
		for _, nodes := range []int{100, 1000} {
			objects := mixedWorkloads(nodes, map[string]int{"small": 10, "large": nodes}[workloads])
			b.Run(fmt.Sprintf("workloads=%s/nodes=%d", workloads, nodes), func(b *testing.B) {
				for b.Loop() {
					drainPool(b, nodes, objects)
				}
			})
		}
	}
}

func drainPool(b *testing.B, nodes int, objects []byte) {
	old, next := pool("old", nodes), pool("next", nodes)
	// At this speed, whatever is on the agenda is due by the next request.
	c, err := kubeapi.New(link.Cluster{Region: "westeurope", Pools: []link.Pool{old}, Objects: objects, Speed: 1e9})
	if err != nil {
		b.Fatal(err)
	}
	var watches sync.WaitGroup
	defer watches.Wait()
	defer c.Close()
	for _, path := range []string{"/api/v1/pods", "/api/v1/nodes", "/apis/policy/v1/poddisruptionbudgets"} {
		watch := httptest.NewRequest(http.MethodGet, path+"?watch=true", nil)
		watch.Header.Set("Accept", runtime.ContentTypeProtobuf)
		watches.Go(func() { c.ServeHTTP(&httptest.ResponseRecorder{}, watch) })
	}
	ask := func(method, path, body string) []byte {
		for range 100 {
			answer, request := httptest.NewRecorder(), httptest.NewRequest(method, "/api/v1/"+path, strings.NewReader(body))
			request.Header.Set("Content-Type", string(types.MergePatchType))
			if c.ServeHTTP(answer, request); answer.Code < 300 {
				return answer.Body.Bytes()
			}
		}
		b.Fatalf("%s %s was refused", method, path)
		return nil
	}
	c.Sync([]link.Pool{old, next})
	for _, n := range old.Machines {
		ask(http.MethodPatch, "nodes/"+n.Name, `{"spec":{"taints":[{"key":"old","effect":"PreferNoSchedule"}]}}`)
	}
	for _, n := range old.Machines {
		ask(http.MethodPatch, "nodes/"+n.Name, `{"spec":{"unschedulable":true}}`)
		var list metav1.PartialObjectMetadataList
		if err := json.Unmarshal(ask(http.MethodGet, "pods?labelSelector=app+notin+(agent,proxy)&fieldSelector=spec.nodeName="+n.Name, ""), &list); err != nil {
			b.Fatal(err)
		}
		for _, p := range list.Items {
			ask(http.MethodPost, "namespaces/default/pods/"+p.Name+"/eviction", fmt.Sprintf(`{"metadata":{"name":%q}}`, p.Name))
		}
	}
	c.Sync([]link.Pool{next})
	if harms, moves := c.Harms(), len(c.Moves()); len(harms) > 0 || moves != 2*10*nodes {
		b.Fatalf("%d evictions and placements, with harm %v", moves, harms)
	}
}
