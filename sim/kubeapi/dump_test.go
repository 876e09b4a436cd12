package kubeapi_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	m "akspool/sim/kubeapi/manifest"
	"akspool/sim/link"
)

func dumpedNode(name, labels string) string {
	return fmt.Sprintf("\n---\n{apiVersion: v1, kind: Node, metadata: {name: %s, uid: x, labels: {was: %[1]s, %s}}}\n", name, labels)
}

func (r *rig) formerNames() (names []string) {
	for _, n := range r.Nodes() {
		names = append(names, n.Labels["was"])
	}
	return names
}

func TestDumpedNodesTakeTheMachinesOfTheirPoolInOrder(t *testing.T) {
	const first, second, third, extra = "aks-apps-1-vmss000002", "aks-apps-1-vmss00000k", "aks-apps-1-vmss00001c", "aks-apps-1-vmss00001d"
	objects := dumpedNode(third, "") + dumpedNode(first, "") + dumpedNode(extra, "") + dumpedNode(second, "") +
		dumpedNode("akswin000007", "agentpool: win") + dumpedNode("aks-default-x7k2p", "") +
		m.Pod("a", m.OnNode(first)) + m.Deployment("b", 1, m.Selects(corev1.LabelHostname, second)) + m.Deployment("c", 1, m.OnNode(third)) +
		m.Pod("stray", m.OnNode(extra)) + m.Pod("static", m.OnNode(extra), m.OwnedBy("Node", extra))
	story(t, objects, []link.Pool{pool("apps", 3), pool("win", 1)}, func(r *rig) {
		same(r, "nodes", r.formerNames(), []string{first, second, third, "akswin000007"})
		same(r, "pods", [][]string{r.nodesOf("a"), r.nodesOf("b"), r.nodesOf("c"), r.nodesOf("static")},
			[][]string{{"apps0"}, {"apps1"}, {"apps2"}, nil})
		same(r, "stray pod", r.podsOf("stray")[0].Status.Phase, corev1.PodRunning)
		same(r, "noted", len(r.notes) == 1 && strings.HasSuffix(r.notes[0], ": "+extra+", aks-default-x7k2p"), true)
	})
	story(t, dumpedNode(first, ""), three, func(r *rig) {
		same(r, "a number within the pool", r.formerNames(), []string{"", "", first})
		same(r, "notes", r.notes, nil)
	})
}

func TestRawListsAndGeneratedNamesLoad(t *testing.T) {
	const spec = `"spec": {"containers": [{"name": "a"}]}`
	pods := `{"apiVersion": "v1", "kind": "PodList", "items": [{"metadata": {"name": "a"}, ` + spec + `}]}`
	job := `{"apiVersion": "batch/v1", "kind": "Job", "metadata": {"generateName": "hook-"}, "spec": {"template": {` + spec + `}}}`
	for _, between := range []string{"\n---\n", "\n"} {
		story(t, strings.Join([]string{pods, job, job}, between), three, func(r *rig) {
			var names []string
			for _, p := range r.Pods() {
				name, _, _ := strings.Cut(p.Name, "-")
				names = append(names, name)
			}
			same(r, "pods", names, []string{"a", "hook", "hook"})
		})
	}
}

func TestPublicManifestsAndDumpsLoad(t *testing.T) {
	files, _ := filepath.Glob("../../../shared/workloads/*.yaml")
	nested, _ := filepath.Glob("../../../shared/workloads/*/*")
	if len(files) == 0 {
		t.Skip("the public manifests are not beside the repository")
	}
	for _, file := range append(files, nested...) {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		t.Run(filepath.Base(file), func(t *testing.T) {
			story(t, string(text), three, func(r *rig) {
				same(r, "nodes", len(r.Nodes()), 3)
				same(r, "nodes skipped", len(r.notes) > 0, filepath.Base(file) == "nodes.json")
			})
		})
	}
}
