package kubeapi_test

import (
	"fmt"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	coreclient "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"

	"akspool/sim/inmemory"
	"akspool/sim/kubeapi"
	"akspool/sim/link"
)

var d4 = link.Size{Name: "Standard_D4s_v5", VCPUs: 4, MemoryMiB: 16 << 10, MaxDataDisks: 8}

func pool(name string, count int) link.Pool {
	p := link.Pool{Name: name, ScaleSet: "aks-" + name + "-1-vmss", System: name == "system", Size: d4, MaxPods: 30, Zones: []string{"1", "2", "3"}}
	for i := range count {
		p.Machines = append(p.Machines, link.Machine{Name: fmt.Sprint(name, i), Zone: p.Zones[i%3]})
	}
	return p
}

func autoscaled(p link.Pool, least, most int) link.Pool {
	p.Autoscale, p.Min, p.Max = true, least, most
	return p
}

// rig is a cluster with a stand-in for Azure, reached by client-go over in-memory connections.
type rig struct {
	*kubeapi.Cluster
	t      *testing.T
	config *rest.Config
	notes  []string
	core   *coreclient.CoreV1Client

	mu      sync.Mutex
	pools   []link.Pool
	refusal error
	asked   int
}

func story(t *testing.T, objects string, pools []link.Pool, tell func(*rig)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		r := &rig{t: t, pools: pools}
		var err error
		r.mu.Lock() // the autoscaler calls back from a timer that New starts
		r.Cluster, err = kubeapi.New(link.Cluster{
			Name: "test", Region: "westeurope", Version: "1.33.5", Pools: pools, Objects: []byte(objects), Azure: r,
			Note: func(text string) { r.notes = append(r.notes, text) },
		})
		r.mu.Unlock()
		r.must(err)
		defer r.Close()
		r.config = &rest.Config{Host: "https://127.0.0.1", Transport: inmemory.Serve(t, r.Cluster), QPS: -1}
		r.core = coreclient.NewForConfigOrDie(r.config)
		tell(r)
	})
}

func (r *rig) change(name string, edit func(*link.Pool)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.pools = slices.Clone(r.pools)
	p := &r.pools[slices.IndexFunc(r.pools, func(p link.Pool) bool { return p.Name == name })]
	p.Machines = slices.Clone(p.Machines)
	edit(p)
	r.Sync(r.pools)
}

func (r *rig) Grow(name string, by int) (err error) {
	r.change(name, func(p *link.Pool) {
		r.asked++
		if err = r.refusal; err != nil {
			return
		}
		for now := time.Now(); by > 0; by-- {
			p.Machines = append(p.Machines, link.Machine{
				Name: fmt.Sprint(name, len(p.Machines)), Zone: p.Zones[len(p.Machines)%3],
				Created: now, JoinsAt: now.Add(time.Minute), ReadyAt: now.Add(2 * time.Minute),
			})
		}
	})
	return err
}

func (r *rig) Remove(name, machine string) error {
	r.change(name, func(p *link.Pool) {
		p.Machines = slices.DeleteFunc(p.Machines, func(m link.Machine) bool { return m.Name == machine })
	})
	return nil
}

func (r *rig) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func same[T any](r *rig, what string, got, want T) {
	r.t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		r.t.Fatalf("%s (-want +got):\n%s", what, diff)
	}
}

func (r *rig) harmed(want ...link.HarmKind) {
	r.t.Helper()
	var got []link.HarmKind
	for _, h := range r.Harms() {
		got = append(got, h.Kind)
	}
	same(r, "harm", got, want)
}

func wait(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

func (r *rig) podsOf(app string) []corev1.Pod {
	r.t.Helper()
	list, err := r.core.Pods("").List(r.t.Context(), metav1.ListOptions{LabelSelector: "app=" + app})
	r.must(err)
	return list.Items
}

func (r *rig) nodesOf(app string) (names []string) {
	for _, p := range r.podsOf(app) {
		names = append(names, p.Spec.NodeName)
	}
	slices.Sort(names)
	return names
}

func (r *rig) evict(p corev1.Pod, options *metav1.DeleteOptions) error {
	eviction := &policyv1.Eviction{ObjectMeta: metav1.ObjectMeta{Namespace: p.Namespace, Name: p.Name}, DeleteOptions: options}
	return r.core.RESTClient().Post().Namespace(p.Namespace).Resource("pods").Name(p.Name).SubResource("eviction").
		MaxRetries(0).Body(eviction).Do(r.t.Context()).Error()
}

func (r *rig) event(reason string) string {
	list, err := r.core.Events("").List(r.t.Context(), metav1.ListOptions{FieldSelector: "reason=" + reason})
	r.must(err)
	if len(list.Items) == 0 {
		return ""
	}
	return list.Items[0].Message
}
