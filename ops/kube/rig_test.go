package kube_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"akspool/ops"
	"akspool/ops/connect"
	"akspool/ops/errs"
	"akspool/ops/kube"
	"akspool/sim/inmemory"
	"akspool/sim/kubeapi"
	"akspool/sim/link"
)

var _ connect.Kube = (*kube.Conn)(nil)

var target = ops.Cluster{ID: ops.ClusterID{Subscription: "sub", Group: "rg-test", Name: "aks-main"}, NodeGroup: "MC_rg-test"}

func pool(name string, count int) link.Pool {
	p := link.Pool{Name: name, System: name == "system", MaxPods: 30, Size: link.Size{Name: "Standard_D4s_v5", VCPUs: 4, MemoryMiB: 16 << 10, MaxDataDisks: 8}}
	for i := range count {
		p.Machines = append(p.Machines, link.Machine{
			Name: fmt.Sprint(name, i), Zone: fmt.Sprint(i%3 + 1),
			ProviderID: fmt.Sprintf("azure:///subscriptions/sub/resourceGroups/mc_rg-test/providers/Microsoft.Compute/virtualMachineScaleSets/%s/virtualMachines/%d", name, i),
		})
	}
	return p
}

func kubeconfig(server, user string) string {
	return fmt.Sprintf(`{"current-context": "main", "contexts": [{"name": "main", "context": {"cluster": "c", "user": "u"}}],
		"clusters": [{"name": "c", "cluster": {"server": %q}}], "users": [{"name": "u", "user": %s}]}`, server, user)
}

// rig is a simulated cluster with three nodes in pool apps, behind a front that a test can meddle with.
type rig struct {
	*kubeapi.Cluster
	t    testing.TB
	opts kube.Options

	mu       sync.Mutex
	meddle   func(http.ResponseWriter, *http.Request) (answered bool)
	requests []string
}

func story(t *testing.T, objects string, tell func(*testing.T, *rig)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, objects, []link.Pool{pool("apps", 3)})
		r.opts.Transport = inmemory.Serve(t, r)
		tell(t, r)
	})
}

func newRig(t testing.TB, objects string, pools []link.Pool) *rig {
	r := &rig{t: t, opts: kube.Options{Cluster: target}}
	r.useCredential(kubeconfig("https://127.0.0.1", `{"token": "local"}`))
	var err error
	r.Cluster, err = kubeapi.New(link.Cluster{Name: "test", Region: "westeurope", Version: "1.33.5", Pools: pools, Objects: []byte(objects)})
	r.must(err)
	t.Cleanup(r.Close)
	return r
}

func (r *rig) useCredential(text string) {
	r.opts.Credential = func(context.Context) ([]byte, error) { return []byte(text), nil }
}

func (r *rig) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	r.mu.Lock()
	r.requests = append(r.requests, request.Method+" "+request.URL.Path)
	meddle := r.meddle
	r.mu.Unlock()
	if meddle == nil || !meddle(w, request) {
		r.Cluster.ServeHTTP(w, request)
	}
}

func (r *rig) intercept(meddle func(http.ResponseWriter, *http.Request) bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.meddle = meddle
}

// fail answers with a status every request whose path has the text.
func (r *rig) fail(path string, code int) {
	r.intercept(func(w http.ResponseWriter, request *http.Request) bool {
		if strings.Contains(request.URL.Path, path) {
			http.Error(w, "no", code)
		}
		return strings.Contains(request.URL.Path, path)
	})
}

func (r *rig) count(text string) (n int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, request := range r.requests {
		if strings.Contains(request, text) {
			n++
		}
	}
	return n
}

func (r *rig) connect() *kube.Conn {
	conn := kube.Connect(r.opts)
	r.t.Cleanup(conn.Close)
	return conn
}

// view is the complete view a moment from now.
func (r *rig) view(conn *kube.Conn) *ops.Kube {
	r.t.Helper()
	reading := after(time.Second, conn)
	if !reading.Known() || !reading.Value.Complete {
		r.t.Fatalf("no complete view: %+v", reading)
	}
	return reading.Value
}

func after(d time.Duration, conn *kube.Conn) ops.Reading[*ops.Kube] {
	time.Sleep(d)
	synctest.Wait()
	reading, _ := conn.View()
	return reading
}

func podsOf(k *ops.Kube, app string) (pods []*ops.Pod) {
	for p := range k.Pods {
		if p.Labels["app"] == app {
			pods = append(pods, p)
		}
	}
	return pods
}

func (r *rig) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func same[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Fatalf("%s (-want +got):\n%s", what, diff)
	}
}

func failed(t *testing.T, err error, kind errs.Kind, text string) {
	t.Helper()
	e := errs.From(err)
	if e == nil {
		t.Fatalf("no error; want one with %q", text)
	}
	if e.Kind != kind || !strings.Contains(e.Error(), text) {
		t.Fatalf("got kind %d, %q; want kind %d with %q", e.Kind, e, kind, text)
	}
}
