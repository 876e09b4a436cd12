package saved

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"testing"
	"time"

	"akspool/ops"
	"akspool/ops/plan"
	"akspool/ops/props"
	"akspool/ops/rollout"
	"akspool/sim/estate"
)

// saving is a change of the pool apps, from a state that it needs.
type saving struct {
	name   string
	pool   estate.Props // default apps()
	before func(*story)
	change ops.Change
	nodes  int // how many of the pool's nodes the change names
}

func drainFirst(c *ops.Change)    { c.DrainFirst = true }
func autoscalerOff(c *ops.Change) { c.Route = ops.AutoscalerOff }
func noDrain(c *ops.Change)       { c.Drain.None = true }
func rotating(s *story)           { s.pauses(rotate, "evicted") }
func snapshotted(s *story)        { s.does(takeSnapshot) }

var (
	takeSnapshot = with(of(ops.CreateSnapshot), func(c *ops.Change) { c.Snapshot = "today" })
	scaleIn      = of(ops.Scale, props.Set(props.Count, 1))
	replace      = with(of(ops.RemoveNodes), func(c *ops.Change) { c.Replace = true })
	upgrade      = of(ops.Upgrade, props.Set(props.Version, "1.33"))
	label        = props.Set(props.Labels, map[string]string{"tier": "web"})
	add          = ops.Change{Kind: ops.Add, Pool: "extra", Like: "apps", Edits: props.Edits{label, props.Set(props.Count, 1)}}
)

var savings = []saving{
	{name: "scale out", change: scale},
	{name: "scale in", change: of(ops.Scale, props.Set(props.Count, 2))},
	{name: "raise the minimum", pool: apps(scaling), change: with(scale, func(c *ops.Change) { c.Route = ops.RaiseMinimum })},
	{name: "autoscaler off, then scale", pool: apps(scaling), change: with(scale, autoscalerOff)},
	{name: "drain, then scale in", change: with(scaleIn, drainFirst)},
	{name: "autoscaler off, drain, then scale in", pool: apps(scaling), change: with(with(scaleIn, drainFirst), autoscalerOff)},
	{name: "autoscaler on", change: of(ops.SetAutoscaler, props.Set(props.MinCount, 4), props.Set(props.MaxCount, 6))},
	{name: "autoscaler off", pool: apps(scaling), change: of(ops.SetAutoscaler, ops.Autoscaler{}.Edits()...)},
	{name: "scale profiles", pool: estate.MixedPool("apps"), change: of(ops.ScaleProfiles, props.VMScale.SetItems([]string{"Standard_D2s_v5=3", "Standard_D4s_v5=1"}))},
	{name: "add", change: add},
	{name: "add a spot pool", change: ops.Change{Kind: ops.Add, Pool: "extra", Edits: props.Edits{props.Set(props.Priority, "Spot"), props.Set(props.MinCount, 0), props.Set(props.MaxCount, 2)}}},
	{name: "update", change: of(ops.Update, label, props.Set(props.Tags, map[string]string{"team": "shop", "note": `a, "b"`}), props.Set(props.MaxSurge, "33%"))},
	{name: "update and reimage", change: of(ops.Update, props.Set(props.OSSKU, "AzureLinux"))},
	{name: "rotate", pool: apps(scaling), change: rotate},
	{name: "rotate to a new name", change: with(rotate, func(c *ops.Change) { c.NewName, c.Drain.Surge = "next", 1 })},
	{name: "rotate and keep the temporary pool", change: with(rotate, func(c *ops.Change) { c.KeepTemp = true })},
	{name: "rotate without a field", change: of(ops.Rotate)},
	{name: "rotate without a drain", change: with(rotate, noDrain)},
	{name: "rotate to smaller nodes", change: of(ops.Rotate, props.Set(props.VMSize, "Standard_D2s_v5"), props.Edit{Path: props.KubeletConfig.Path, JSON: `{"podMaxPids":99,"cpuManagerPolicy":"static"}`})},
	{name: "resume", before: rotating, change: of(ops.Resume)},
	{name: "roll back", before: rotating, change: of(ops.Rollback)},
	{name: "keep", before: rotating, change: of(ops.Keep)},
	{name: "delete", pool: apps(scaling), change: of(ops.Delete)},
	{name: "delete without a drain", change: with(of(ops.Delete), noDrain)},
	{name: "resume a deletion", before: func(s *story) { s.pauses(of(ops.Delete), "evicted") }, change: of(ops.Resume)},
	{name: "upgrade", pool: apps(outdated), change: upgrade},
	{name: "upgrade the image", pool: apps(outdated), change: of(ops.Upgrade, props.Set(props.MaxSurge, "2"))},
	{name: "roll an upgrade back", pool: apps(outdated), before: func(s *story) { s.does(upgrade) }, change: of(ops.RollbackUpgrade)},
	{name: "stop", change: with(of(ops.Stop), noDrain)},
	{name: "start", before: func(s *story) { s.does(with(of(ops.Stop), noDrain)) }, change: of(ops.Start)},
	{name: "reconcile", before: func(s *story) { s.breaks(estate.Props{"count": 5}) }, change: of(ops.Reconcile)},
	{name: "settle", before: func(s *story) { s.breaks(estate.Props{"count": 5}) }, change: of(ops.Settle)},
	{name: "settle an autoscaled pool", pool: apps(scaling, estate.FailedWith("AllocationFailed", "No capacity.")), change: of(ops.Settle)},
	{name: "abort", pool: apps(outdated), before: func(s *story) { s.cluster.Change("apps", estate.Props{"orchestratorVersion": "1.33.5"}) }, change: of(ops.Abort)},
	{name: "clear the backoff", pool: apps(scaling), change: of(ops.ClearBackoff)},
	{name: "cordon", change: of(ops.Cordon), nodes: 2},
	{name: "uncordon", before: func(s *story) { s.does(ops.Change{Kind: ops.Cordon, Nodes: s.nodes(2)}) }, change: of(ops.Uncordon), nodes: 2},
	{name: "drain", change: of(ops.DrainNodes), nodes: 3},
	{name: "remove nodes", change: of(ops.RemoveNodes), nodes: 2},
	{name: "remove an autoscaled node", pool: apps(scaling), change: of(ops.RemoveNodes), nodes: 1},
	{name: "replace nodes", change: replace, nodes: 2},
	{name: "replace an autoscaled node", pool: apps(scaling), change: replace, nodes: 1},
	{name: "take a snapshot", change: takeSnapshot},
	{name: "tag a snapshot", before: snapshotted, change: ops.Change{Kind: ops.TagSnapshot, Snapshot: "today", Edits: props.Edits{props.Set(props.Tags, map[string]string{"stage": "good"})}}},
	{name: "delete a snapshot", before: snapshotted, change: ops.Change{Kind: ops.DeleteSnapshot, Snapshot: "today"}},
}

// tell saves the change, and goes on from there.
func (c saving) tell(t *testing.T, told func(*story, rollout.Plan)) {
	t.Helper()
	if c.pool == nil {
		c.pool = apps()
	}
	tell(t, estate.Of(web, c.pool, spare), func(s *story) {
		if c.before != nil {
			c.before(s)
		}
		if c.nodes > 0 {
			c.change.Nodes = s.nodes(c.nodes)
		}
		file := s.save(c.change)
		if len(file.Members[0].Steps) == 0 {
			s.Fatal("the plan has no steps")
		}
		s.ForgetRequests()
		told(s, file)
	})
}

// harmless reports whether the change and its prelude promise to harm no pod.
func (c saving) harmless() bool { return !c.change.Drain.None && c.change.Kind != ops.Start }

func TestEveryOperationHasAStory(t *testing.T) {
	for _, op := range plan.Operations {
		if !slices.ContainsFunc(savings, func(c saving) bool { return c.change.Kind == op.Kind }) {
			t.Errorf("no story saves %s", op.Kind)
		}
	}
}

func TestASavedChangeIsMadeOnce(t *testing.T) {
	for _, c := range savings {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			c.tell(t, func(s *story, file rollout.Plan) {
				s.stands(file, rollout.Waiting)
				s.AssertNoWrites()
				s.applies(file)
				if len(s.Writes()) == 0 {
					s.Error("nothing was written")
				}
				s.isFinished(file)
				if c.harmless() {
					s.AssertNoHarm()
				}
			})
		})
	}
}

// ending is what a run leaves: its writes to Azure, and the pools' settings.
type ending struct {
	writes map[string]int
	pools  map[string]props.Spec
}

func (s *story) ending() ending {
	e := ending{s.azureWrites(), map[string]props.Spec{}}
	for _, name := range s.cluster.Pools() {
		e.pools[name] = props.Spec(s.cluster.Properties(name))
	}
	return e
}

// undisturbed also counts the writes to Kubernetes.
func (c saving) undisturbed(t *testing.T) (end ending, writes int) {
	t.Helper()
	c.tell(t, func(s *story, file rollout.Plan) {
		o := s.operator()
		o.Rolls(file, rollout.Options{}).Ends(ops.RunDone)
		end, writes = s.ending(), o.Machine.Writes()
	})
	return end, writes
}

func TestTwoAppliesAtOnceMakeAChangeOfSeveralStepsOnce(t *testing.T) {
	for _, c := range savings {
		if c.nodes == 0 && !c.change.DrainFirst && c.change.Route != ops.AutoscalerOff {
			continue // test/rollout races the others
		}
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			want, _ := c.undisturbed(t)
			for _, lead := range []time.Duration{0, 45 * time.Second} {
				c.tell(t, func(s *story, file rollout.Plan) {
					first := s.operator().Rolls(file, rollout.Options{})
					time.Sleep(lead)
					s.applies(file)
					first.Ends(ops.RunDone)
					c.endsAs(s, file, want)
				})
			}
		})
	}
}

func TestACrashAtAnyWriteOfASavedChangeIsCarriedOn(t *testing.T) {
	for i, c := range savings {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			want, writes := c.undisturbed(t)
			moments := 2 * writes
			stride := moments // make test takes a sample, and make proof every moment
			if os.Getenv("AKSPOOL_SOAK_RUNS") != "" {
				stride = 1
			}
			for moment := (1 + i) % stride; moment < moments; moment += stride {
				write, arrives := 1+moment/2, moment%2 == 1
				t.Run(fmt.Sprintf("write %d arrives %t", write, arrives), func(t *testing.T) {
					c.tell(t, func(s *story, file rollout.Plan) { c.crash(s, file, write, arrives, want) })
				})
			}
		})
	}
}

func (c saving) crash(s *story, file rollout.Plan, write int, arrives bool, want ending) {
	doomed := s.operator()
	doomed.Machine.DieAt(write, arrives)
	_, _ = doomed.TryRollout(file, rollout.Options{}) // a machine that has died reports to nobody
	doomed.Close()
	if found := s.status(file); found.State == rollout.Stale || found.State == rollout.Failed {
		s.Fatalf("after the crash the pool is %s: %s", found.State, found.Detail)
	}
	s.applies(file)
	c.endsAs(s, file, want)
}

func (c saving) endsAs(s *story, file rollout.Plan, want ending) {
	s.Helper()
	got := s.ending()
	// Under --surge, the number of batches depends on when the nodes turn empty.
	if c.change.Drain.Surge == 0 && !maps.Equal(got.writes, want.writes) {
		s.Errorf("Azure took %v, and undisturbed %v", got.writes, want.writes)
	}
	if !maps.EqualFunc(got.pools, want.pools, func(a, b props.Spec) bool { return len(props.Diffs(a, b)) == 0 }) {
		s.Errorf("the pools are\n%v\nand undisturbed\n%v", got.pools, want.pools)
	}
	time.Sleep(time.Minute)
	s.isFinished(file)
	if c.harmless() {
		s.AssertNoHarm()
	}
}
