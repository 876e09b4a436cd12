// Package rotation holds the proofs of docs/rotation.md: the engine, through the real SDK and client-go, against
// the simulator's own account of harm.
package rotation

import (
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/tidwall/gjson"

	"akspool/ops"
	"akspool/ops/props"
	"akspool/ops/wire"
	"akspool/sim"
	"akspool/sim/estate"
	"akspool/sim/kubeapi/manifest"
	"akspool/sim/simtest"
	"akspool/test/operator"
)

const newSize = "Standard_D8s_v5"

var (
	rotate   = ops.Change{Kind: ops.Rotate, Pool: "apps", Edits: props.Edits{props.Set(props.VMSize, newSize)}}
	resume   = ops.Change{Kind: ops.Resume, Pool: "apps"}
	rollback = ops.Change{Kind: ops.Rollback, Pool: "apps"}
	keep     = ops.Change{Kind: ops.Keep, Pool: "apps"}
	remove   = ops.Change{Kind: ops.Delete, Pool: "apps"}
)

func with(change ops.Change, tweak func(*ops.Change)) ops.Change {
	tweak(&change)
	return change
}

func accepting(change ops.Change, checks ...ops.Check) ops.Change {
	for _, check := range checks {
		change.Accept = change.Accept.With(check.ForAll())
	}
	return change
}

// web asks for enough that the autoscaler leaves a node with two of its pods alone.
func web(replicas int) string {
	return manifest.Deployment("web", replicas, manifest.Requests("1", "1Gi")) + manifest.MinAvailable("web", replicas-1) +
		manifest.DaemonSet("kube-system/agent")
}

func apps(count int, traits ...estate.Props) estate.Props {
	own := estate.Props{"tags": estate.Props{"team": "shop"}, "futureSetting": estate.Props{"kept": true}}
	return estate.Pool("apps", "D4s_v5", count, estate.Zonal, own).With(traits...)
}

type story struct {
	*testing.T
	*simtest.World
	cluster simtest.Cluster
	before  map[string]string // the pools' properties at the start
	poll    time.Duration     // of its operators; zero for the default
	cache   string            // of VM sizes, which they share to save time
}

func tell(t *testing.T, cluster estate.Cluster, told func(*story)) {
	t.Helper()
	tellUnder(t, sim.Settings{}, []estate.Cluster{cluster}, told)
}

func tellUnder(t *testing.T, settings sim.Settings, clusters []estate.Cluster, told func(*story)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		w := simtest.Run(t, estate.Scenario(settings, clusters...))
		s := &story{T: t, World: w, cluster: w.Main(), before: map[string]string{}, cache: t.TempDir()}
		for _, name := range s.cluster.Pools() {
			s.before[name] = s.cluster.Properties(name)
		}
		told(s)
	})
}

// leisurely is the poll interval of stories that are told hundreds of times.
const leisurely = 30 * time.Second

func (s *story) operator() *operator.Operator {
	return operator.New(s.T, s.World, func(w *wire.Settings) { w.Engine.Poll, w.Engine.CacheDir = s.poll, s.cache })
}

func (s *story) hasPools(want ...string) {
	s.Helper()
	if got := s.cluster.Pools(); !slices.Equal(got, slices.Sorted(slices.Values(want))) {
		s.Errorf("the pools are %v, not %v", got, want)
	}
}

// isLike compares a pool with another as it was at the start, but for its size and the properties named.
func (s *story) isLike(name, model, size string, except ...string) {
	s.Helper()
	settings := func(properties props.Spec) map[string]string {
		all := map[string]string{}
		for key, value := range gjson.Parse(string(properties)).ForEach {
			if !slices.Contains(append(except, "nodeImageVersion", "count"), key.Str) {
				all[key.Str] = value.Get("@pretty:{\"sortKeys\":true}").Raw
			}
		}
		return all
	}
	want := props.Spec(s.before[model]).With(props.Set(props.VMSize, size))
	if diff := cmp.Diff(settings(want), settings(props.Spec(s.cluster.Properties(name)))); diff != "" {
		s.Errorf("pool %s (-want +got):\n%s", name, diff)
	}
}

// isTidy fails if a node still bears anything of akspool's.
func (s *story) isTidy() {
	s.Helper()
	for _, n := range s.cluster.Kube().Nodes() {
		if _, excluded := n.Labels[ops.ExcludeLabel]; excluded || n.Spec.Unschedulable || slices.Contains(n.Spec.Taints, ops.AvoidTaint) || n.Annotations[ops.DrainAnnotationKey] != "" {
			s.Errorf("node %s is left with cordon %t, exclusion %t and mark %q", n.Name, n.Spec.Unschedulable, excluded, n.Annotations[ops.DrainAnnotationKey])
		}
	}
}

// rotated is the end of a rotation that keeps the name.
func (s *story) rotated() {
	s.Helper()
	s.hasPools("apps", "system")
	s.isLike("apps", "apps", newSize)
	s.isTidy()
	s.AssertNoHarm()
}

func (s *story) rolledBack() {
	s.Helper()
	s.hasPools("apps", "system")
	s.isLike("apps", "apps", "Standard_D4s_v5")
	s.isTidy()
	s.AssertNoHarm()
}

// accepted are the writes with this method and end of path that Azure or Kubernetes took.
func (s *story) accepted(method, suffix string) []sim.Request {
	return slices.DeleteFunc(s.Writes(), func(r sim.Request) bool {
		return r.Method != method || !strings.HasSuffix(r.Path, suffix) || r.Status >= 300
	})
}

func (s *story) offers(run ops.Run, want ...ops.ChangeKind) {
	s.Helper()
	var got []ops.ChangeKind
	for _, offer := range run.Offers {
		got = append(got, offer.Change.Kind)
	}
	if !slices.Equal(got, want) {
		s.Errorf("the offers are %v, not %v", got, want)
	}
}
