// Package snapshot compares the plans for a cluster with those for its snapshot.
package snapshot

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"akspool/ops"
	"akspool/ops/capture"
	"akspool/ops/engine"
	"akspool/ops/errs"
	"akspool/ops/props"
	"akspool/ops/seq"
	"akspool/sim"
	"akspool/sim/simtest"
	"akspool/test/operator"
)

// Twin is a snapshot that runs in a simulator of its own.
type Twin struct {
	capture.Copy
	*operator.Operator
	World *simtest.World
}

// Take copies a cluster, and starts the copy.
func Take(t testing.TB, e *engine.Engine, id ops.ClusterID, opts capture.Options) Twin {
	t.Helper()
	taken, err := e.Capture(t.Context(), id, opts)
	if err != nil {
		t.Fatal(err)
	}
	world := simtest.Run(t, Load(t, taken))
	return Twin{taken, operator.New(t, world), world}
}

func Load(t testing.TB, taken capture.Copy) *sim.Scenario {
	t.Helper()
	files := fstest.MapFS{}
	for _, f := range taken.Files {
		files[f.Name] = &fstest.MapFile{Data: f.Content}
	}
	scenario, err := sim.LoadFS(files, "the snapshot")
	if err != nil {
		t.Fatal(err)
	}
	scenario.Settings.Unlimited = true // or time would pass while the plans wait
	return scenario
}

// PublicManifests are the add-ons in a folder beside the repository. It skips the test without them.
func PublicManifests(t testing.TB, folder string) (objects string) {
	files, _ := filepath.Glob(folder + "/*.yaml")
	more, _ := filepath.Glob(folder + "/k*/*.yaml")
	if len(files) == 0 {
		t.Skip("the public manifests are not beside the repository")
	}
	for _, file := range append(files, more...) {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		objects += "\n---\n" + string(text)
	}
	return objects
}

// Changes are of every kind, for each pool of a cluster. Those of a copy are the same in the same order, under its own names.
func Changes(t *testing.T, e *engine.Engine, id ops.ClusterID) (changes []ops.Change) {
	cluster, err := e.Read(t.Context(), id)
	if err != nil {
		t.Fatal(err)
	}
	kube, err := e.Kube(t.Context(), cluster)
	if err != nil {
		kube = &ops.Kube{}
	}
	size := func(name string) props.Edits { return props.Edits{props.Set(props.VMSize, "Standard_"+name)} }
	count := func(n int) props.Edits { return props.Edits{props.Set(props.Count, n)} }
	for _, p := range cluster.Pools {
		all := []ops.Change{
			{Kind: ops.Rotate, Edits: size("D16s_v5")}, {Kind: ops.Rotate, Edits: size("D2s_v5")}, {Kind: ops.Rotate, Edits: size("D8ps_v5")},
			{Kind: ops.Rotate, Edits: size("D8s_v9")}, {Kind: ops.Rotate, Edits: size("E8ds_v5"), NewName: "next", Drain: ops.DrainOptions{Surge: 1}},
			{Kind: ops.Rotate, Edits: props.Edits{props.Set(props.Zones, []string{"1"})}},
			{Kind: ops.Scale, Edits: count(p.Count + 2)}, {Kind: ops.Scale, Edits: count(400), Route: ops.AutoscalerOff},
			{Kind: ops.Scale, Edits: count(1), Route: ops.AutoscalerOff}, {Kind: ops.Scale, Edits: count(max(1, p.Count-1)), DrainFirst: true},
			{Kind: ops.SetAutoscaler, Edits: ops.Autoscaler{On: true, Min: 1, Max: 300}.Edits()},
			{Kind: ops.Update, Edits: props.Edits{props.Set(props.Taints, []string{"only=new:NoExecute"})}},
			{Kind: ops.Update, Edits: props.Edits{props.Set(props.Labels, map[string]string{})}},
			{Kind: ops.Upgrade}, {Kind: ops.Upgrade, Edits: props.Edits{props.Set(props.Version, cluster.Version)}}, {Kind: ops.RollbackUpgrade},
			{Kind: ops.Delete}, {Kind: ops.Stop}, {Kind: ops.Start}, {Kind: ops.Reconcile}, {Kind: ops.Resume}, {Kind: ops.Rollback},
		}
		if nodes := ops.NodeNames(kube.NodesOf(p.Name)); len(nodes) > 0 {
			all = append(all, ops.Change{Kind: ops.DrainNodes, Nodes: nodes[:1]}, ops.Change{Kind: ops.RemoveNodes, Nodes: nodes[len(nodes)-1:]},
				ops.Change{Kind: ops.RemoveNodes, Nodes: nodes[:1], Replace: true})
		}
		if p.System() && len(cluster.Pools) > 1 && operator.SoakRuns(t) == 0 { // it has few pods, and would double the time
			all = all[:1]
		}
		for _, change := range all {
			change.Cluster, change.Pool = id, p.Name
			changes = append(changes, change)
		}
		changes = append(changes, ops.Change{Kind: ops.Add, Cluster: id, Pool: "extra", Like: p.Name})
	}
	return changes
}

// Verdict is what a plan says, line by line.
type Verdict struct {
	Change string
	// Full has the names and the messages, and Shape only what an anonymized copy has too.
	Full, Shape []string
}

const refused = "an error of kind "

// Verdicts plans each of the Changes.
func Verdicts(t *testing.T, e *engine.Engine, id ops.ClusterID) []Verdict {
	return seq.Map(Changes(t, e, id), func(change ops.Change) Verdict {
		v := Verdict{Change: change.Command()}
		plan, err := e.Plan(t.Context(), change, nil)
		if err != nil {
			v.Full, v.Shape = []string{err.Error()}, []string{fmt.Sprint(refused, errs.From(err).Kind)}
			return v
		}
		for _, f := range plan.Findings {
			shape := fmt.Sprint(f.Severity, " ", f.Check, ": ", len(f.Objects), " objects, ", len(f.Accept), " consents, ", len(f.Offers), " offers")
			// The copy gives its own reason for what it cannot read.
			message, _, _ := strings.Cut(f.Message, "could not be read")
			v.Full, v.Shape = append(v.Full, fmt.Sprint(shape, " ", message, f.Objects, f.Accept)), append(v.Shape, shape)
		}
		for _, i := range plan.Impact {
			shape := fmt.Sprint(i.Effect, ": ", i.ReadyBefore, " of ", i.Replicas, " ready, ", i.Moves, " moves, budget ", i.Budget != "")
			v.Full, v.Shape = append(v.Full, fmt.Sprint(i)), append(v.Shape, shape)
		}
		v.Full = slices.Concat(v.Full, seq.Map(plan.Steps, func(s ops.Step) string { return s.Title }), []string{fmt.Sprint(plan.Passed, plan.Figures)})
		v.Shape = append(v.Shape, fmt.Sprint(seq.Map(plan.Steps, func(s ops.Step) ops.StepKind { return s.Kind }), plan.Passed))
		return v
	})
}

// Compare takes a plain and an anonymized snapshot, and checks that each plan is the same on them as on the cluster.
func Compare(t *testing.T, e *engine.Engine, id ops.ClusterID) (plain, anonymized Twin) {
	t.Helper()
	plain, anonymized = Take(t, e, id, capture.Options{}), Take(t, e, id, capture.Options{Anonymize: true})
	want := Verdicts(t, e, id)
	same := func(name string, twin Twin, lines func(Verdict) []string) {
		got := Verdicts(t, twin.Engine, twin.Copy.Cluster)
		if len(got) != len(want) {
			t.Fatalf("the %s copy has %d changes to plan, and the cluster %d", name, len(got), len(want))
		}
		for i := range want {
			if diff := cmp.Diff(lines(want[i]), lines(got[i])); diff != "" {
				t.Errorf("%s (-cluster +%s copy):\n%s", want[i].Change, name, diff)
			}
		}
	}
	same("plain", plain, func(v Verdict) []string { return v.Full })
	same("anonymized", anonymized, func(v Verdict) []string { return v.Shape })
	planned := seq.Count(want, func(v Verdict) bool { return !strings.HasPrefix(v.Shape[0], refused) })
	if t.Logf("%d changes compared with each copy, of which %d have a plan", len(want), planned); planned < len(want)/4 {
		t.Error("too few changes could be planned to prove anything")
	}
	return plain, anonymized
}
