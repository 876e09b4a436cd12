package kubeapi_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"akspool/sim/kubeapi"
	m "akspool/sim/kubeapi/manifest"
	"akspool/sim/link"
)

const dump = `# from kubectl get -o yaml
---
apiVersion: v1
kind: List
items:
- apiVersion: v1
  kind: Pod
  metadata:
    name: web-5d4f-abcde
    labels: {app: web}
    ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web-5d4f, uid: "1", controller: true}]
  spec: {nodeName: aks-apps-31415926-vmss000002, containers: [{name: web}]}
- {apiVersion: v1, kind: Service, metadata: {name: web}}
- apiVersion: apps/v1
  kind: ReplicaSet
  metadata:
    name: web-5d4f
    ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: web, uid: "2", controller: true}]
  spec: {template: {spec: {containers: [{name: web}]}}}
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: web, uid: "2"}
  spec: {replicas: 2, fromANewerVersion: true, template: {metadata: {labels: {app: web}}, spec: {containers: [{name: web}]}}}
---
`

func TestADumpLoadsHoweverItWasSaved(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(dump)
	if err != nil {
		t.Fatal(err)
	}
	for _, text := range []string{dump, "\ufeff" + strings.ReplaceAll(dump, "\n", "\r\n"), utf16} {
		story(t, text, three, func(r *rig) {
			same(r, "nodes", r.nodesOf("web"), []string{"apps0", "apps2"})
			same(r, "ready", r.Ready("web"), 2)
		})
	}
}

func TestBadObjectsAreNamed(t *testing.T) {
	for text, want := range map[string]string{
		"a: [":                                              "document 2: yaml",
		"kind: List\nitems: []\nkind: List":                 "put a line of --- between them",
		"just words":                                        "document 2 is not a Kubernetes object",
		"apiVersion: apps/v1\nkind: Deploymnt":              `document 2: apps/v1 has no kind "Deploymnt"`,
		"apiVersion: v1\nkind: Deployment":                  "document 2: a Deployment needs apiVersion apps/v1",
		"apiVersion: v1\nkind: Pod":                         "document 2 (Pod): metadata.name is missing",
		"apiVersion: v1\nkind: Pod\nspek: {}":               `unknown field "spek"`,
		"{apiVersion: v1, kind: Node, metadata: {name: x}}": `document 2 (Node x): no machine is named "x"`,
		m.Pod("a", m.OnNode("apps/3")):                      `no machine is named "apps/3"`,
		m.Deployment("a", 1_000_000):                        "give 0 to 150000",
		m.Pod("a", m.Annotated(m.Startup, "5")):             "needs a duration such as 30s",
		m.Operated("a", "restart", eachNode):                "write recreate, switchover, on-eviction, deny-eviction or never",
		m.Pod("a", m.Annotated(m.Operator, "recreate")):     "whose controller is a custom resource",
		m.Pod("a", m.Annotated(m.Roles, "role")):            `write it like "spilo-role=master,replica"`,
		m.Fluctuating("a", 1, "1,2"):                        `write it like "4,8,6 every 10m"`,
	} {
		_, err := kubeapi.New(link.Cluster{Pools: three, Objects: []byte("# first\n---\n" + text)})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func BenchmarkStartAndListPods(b *testing.B) {
	for _, size := range []struct{ nodes, pods int }{{1000, 30_000}, {5000, 100_000}} {
		var objects strings.Builder
		for i := range size.pods / 50 {
			name := fmt.Sprintf("team%d/app%d", i%40, i)
			objects.WriteString(m.Deployment(name, 50) + m.MaxUnavailable(name, 1))
		}
		cfg := link.Cluster{Pools: []link.Pool{pool("apps", size.nodes)}, Objects: []byte(objects.String())}
		b.Run(fmt.Sprint(size.pods), func(b *testing.B) {
			for b.Loop() {
				c, err := kubeapi.New(cfg)
				if err != nil {
					b.Fatal(err)
				}
				c.ServeHTTP(&httptest.ResponseRecorder{}, httptest.NewRequest(http.MethodGet, "/api/v1/pods", nil))
				c.Close()
			}
		})
	}
}

func TestEveryDocumentIsReadWhateverEndsItsLines(t *testing.T) {
	for _, end := range []string{"\r\n", "\r"} {
		story(t, strings.ReplaceAll(m.Pod("a")+m.Pod("b"), "\n", end), three, func(r *rig) {
			same(r, "pods", len(r.Pods()), 2)
		})
	}
}
