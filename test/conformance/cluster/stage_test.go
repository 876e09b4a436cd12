//go:build conformance && unix

// Package cluster runs the built binary against a real Kubernetes control plane behind the simulator's Azure side.
package cluster

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/tidwall/gjson"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"akspool/ops"
	"akspool/sim"
	"akspool/sim/arm"
	"akspool/sim/estate"
	"akspool/sim/kubeapi/manifest"
	"akspool/sim/link"
	"akspool/test/controlplane"
	"akspool/test/sandbox"
)

var binary string

func TestMain(m *testing.M) { sandbox.Main(m, &binary) }

// speed makes a simulated minute a second.
const speed = 60

// slowly gives a drain that does not wait the time to do harm.
var slowly = manifest.StartsIn(time.Minute)

// shop has a budget of each kind, disks tied to zones, and a workload that only akspool's own care keeps up.
var shop = manifest.Deployment("shop/web", 4, slowly) + manifest.MinAvailable("shop/web", 3) +
	manifest.StatefulSet("shop/db", []string{"westeurope-1", "westeurope-2", "westeurope-3"}, slowly) + manifest.MaxUnavailable("shop/db", 1) +
	manifest.Deployment("shop/api", 2, slowly) + manifest.DaemonSet("kube-system/agent")

// shopNeeds is the fewest Ready pods that each workload may ever have.
var shopNeeds = map[string]int{"web": 3, "db": 2, "api": 1}

var apps = estate.Pool("apps", "D4s_v5", 3, estate.Zonal)

const rotate = "rotate aks-main apps --node-vm-size Standard_D8s_v5 --yes"

// stage is cluster aks-main, with the shop running and an observer on it.
type stage struct {
	*controlplane.Plane
	t        *testing.T
	azure    arm.Handle
	env      []string
	observer *observer
}

// newStage hands out the credential of controlplane.Operator, who has the given roles of docs/rbac.yaml.
func newStage(t *testing.T, roles []string, pools ...estate.Props) *stage {
	s := &stage{Plane: controlplane.Start(t), t: t}
	s.publishRoles(roles...)

	dir := t.TempDir()
	// The request limits refill in real time.
	scenario := estate.Scenario(sim.Settings{Settings: arm.Settings{Unlimited: true}}, estate.Of(shop, pools...))
	server, err := sim.Start(scenario, sim.Options{Speed: speed, Dir: dir, Kubernetes: s.Factory(s.OperatorToken)})
	s.must(err)
	t.Cleanup(server.Close)
	for _, v := range server.Environment(filepath.Join(dir, "ca.pem")) {
		s.env = append(s.env, v[0]+"="+v[1])
	}
	s.azure, _ = server.Azure.Cluster(estate.Name)
	_, err = s.azure.Kubernetes()
	s.must(err)
	s.Settle()
	s.observer = observe(s.Plane)
	return s
}

var allRoles = []string{"akspool-look", "akspool-drain", "akspool-lease"}

func (s *stage) publishRoles(granted ...string) {
	published, err := os.ReadFile("../../../docs/rbac.yaml")
	s.must(err)
	s.Apply(string(published))
	s.grant(granted...)
}

// grant binds roles as the comment in docs/rbac.yaml says.
func (s *stage) grant(roles ...string) {
	for _, role := range roles {
		kind, namespace := "ClusterRole", ""
		if role == "akspool-lease" {
			kind, namespace = "Role", "kube-system"
		}
		s.Apply(fmt.Sprintf(`{apiVersion: rbac.authorization.k8s.io/v1, kind: %[1]sBinding, metadata: {name: %[2]s, namespace: %[3]q},
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: %[1]s, name: %[2]s}, subjects: [{kind: User, name: %[4]s}]}`, kind, role, namespace, controlplane.Operator))
	}
}

func (s *stage) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func same[T any](t *testing.T, what string, got, want T, options ...cmp.Option) {
	t.Helper()
	if diff := cmp.Diff(want, got, append(options, cmpopts.EquateEmpty())...); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// run is akspool on a machine of its own, which knows nothing of earlier runs.
type run struct {
	t   *testing.T
	cmd *exec.Cmd
	log string
}

func (s *stage) start(line string) *run {
	home := s.t.TempDir()
	ctx, cancel := context.WithTimeout(s.t.Context(), 5*time.Minute)
	r := &run{s.t, exec.CommandContext(ctx, binary, strings.Fields(line)...), filepath.Join(home, "output")}
	output, err := os.Create(r.log)
	s.must(err)
	defer output.Close()
	r.cmd.Env, r.cmd.Stdout, r.cmd.Stderr = append([]string{"HOME=" + home, "PATH=" + home}, s.env...), output, output
	s.must(r.cmd.Start())
	s.t.Cleanup(func() {
		cancel()
		_ = r.cmd.Wait() // it has usually ended
		if s.t.Failed() {
			s.t.Logf("akspool %s\n%s", line, r.output())
		}
	})
	return r
}

func (r *run) output() string {
	text, _ := os.ReadFile(r.log) // made a moment ago
	return string(text)
}

func (r *run) exits(code int, saying ...string) {
	r.t.Helper()
	_ = r.cmd.Wait() // the code tells
	if got := r.cmd.ProcessState.ExitCode(); got != code {
		r.t.Fatalf("exit %d, want %d", got, code)
	}
	for _, text := range saying {
		if !strings.Contains(r.output(), text) {
			r.t.Errorf("the output lacks %q", text)
		}
	}
}

func (s *stage) reaches(r *run, text string) {
	s.t.Helper()
	s.Await("akspool to say "+text, func() error {
		if !strings.Contains(r.output(), text) {
			return fmt.Errorf("it said:\n%s", r.output())
		}
		return nil
	})
}

func (s *stage) nodes() []corev1.Node {
	list, err := s.Core.Nodes().List(s.t.Context(), metav1.ListOptions{LabelSelector: link.ModeLabel + "=user"})
	s.must(err)
	return list.Items
}

// endsWith checks the user pools, written as "name size count", that nothing of akspool's is left, and that no harm was done.
func (s *stage) endsWith(want ...string) {
	s.t.Helper()
	var pools, machines, nodes, left []string
	for _, name := range slices.DeleteFunc(s.azure.Pools(), func(name string) bool { return name == "system" }) {
		p := gjson.Parse(s.azure.Properties(name))
		pools = append(pools, fmt.Sprint(name, " ", strings.TrimPrefix(p.Get("vmSize").Str, "Standard_"), " ", p.Get("count").Int()))
		if strings.Contains(p.Get("tags").Raw, "akspool") || p.Get("provisioningState").Str != "Succeeded" {
			left = append(left, "a tag or a state on "+name)
		}
		for _, m := range s.azure.Machines(name) {
			machines = append(machines, m.Name)
		}
	}
	same(s.t, "pools", pools, want)
	s.Await("the nodes to be the machines", func() error {
		nodes = nil
		for _, n := range s.nodes() {
			nodes = append(nodes, n.Name)
		}
		if slices.Sort(machines); !slices.Equal(nodes, machines) {
			return fmt.Errorf("nodes %v, machines %v", nodes, machines)
		}
		return nil
	})
	for _, n := range s.nodes() {
		if n.Spec.Unschedulable || metav1.HasAnnotation(n.ObjectMeta, ops.DrainAnnotationKey) || metav1.HasLabel(n.ObjectMeta, ops.ExcludeLabel) {
			left = append(left, "a mark on "+n.Name)
		}
	}
	leases, err := s.Core.RESTClient().Get().AbsPath("/apis/coordination.k8s.io/v1/leases").SetHeader("Accept", "application/json").DoRaw(s.t.Context())
	s.must(err)
	for _, name := range gjson.GetBytes(leases, `items.#(metadata.name%"akspool*")#.metadata.name`).Array() {
		left = append(left, "the Lease "+name.Str)
	}
	same(s.t, "left behind", left, nil)
	s.Settle()
	same(s.t, "harm", s.observer.harm(), nil)
}
