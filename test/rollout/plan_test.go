package rollout_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"akspool/ops"
	"akspool/ops/rollout"
	"akspool/ops/seq"
	"akspool/ops/wire"
	"akspool/sim"
	"akspool/sim/estate"
	"akspool/sim/kubeapi/manifest"
	"akspool/sim/simtest"
	"akspool/test/operator"
)

// planner is an operator who plans rollouts.
type planner struct {
	*operator.Operator
	t     *testing.T
	world *simtest.World
}

func planning(t *testing.T, settings sim.Settings, clusters []estate.Cluster, story func(p planner), tweaks ...func(*wire.Settings)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		world := simtest.Run(t, estate.Scenario(settings, clusters...))
		story(planner{operator.New(t, world, tweaks...), t, world})
	})
}

func (p planner) plans(request rollout.Request) rollout.Plan {
	p.t.Helper()
	made, err := p.PlanRollout(p.t.Context(), request, nil)
	if err != nil {
		p.t.Fatal(err)
	}
	return made
}

// lists compares the members, each as "WAVE CLUSTER/POOL", and then the skipped pools, each as "- CLUSTER/POOL".
func (p planner) lists(made rollout.Plan, want ...string) {
	p.t.Helper()
	name := made.Targets().Name
	got := slices.Concat(seq.Map(made.Members, func(m rollout.Member) string { return fmt.Sprint(m.Wave, " ", name(m.Target())) }),
		seq.Map(made.Skipped, func(s rollout.Skipped) string { return "- " + name(s.Target) }))
	if !slices.Equal(got, want) {
		p.t.Errorf("the plan has %q, want %q", got, want)
	}
}

func (p planner) says(got any, want ...string) {
	p.t.Helper()
	for _, text := range want {
		if !strings.Contains(fmt.Sprint(got), text) {
			p.t.Errorf("%q is missing from: %v", text, got)
		}
	}
}

// shop is a cluster with a workload, and a pool of two old nodes unless it has other pools.
func shop(name string, pools ...estate.Props) estate.Cluster {
	if len(pools) == 0 {
		pools = []estate.Props{estate.Pool("apps", "D4s_v3", 2)}
	}
	return estate.Of(manifest.Deployment("shop/web", 2), pools...).Named("rg-"+name, name)
}

var toDsv5 = rollout.Request{Change: ops.Change{Kind: ops.Rotate}, Select: "size:Dv3", ToSeries: "Dsv5"}

func TestAPlanSortsPoolsIntoWavesAndKeepsTheirVCPUs(t *testing.T) {
	clusters := []estate.Cluster{shop("prod-b"), shop("prod-a", estate.Pool("work", "D8s_v3", 2), estate.Pool("apps", "D4s_v3", 2)), shop("canary"), shop("test")}
	planning(t, sim.Settings{}, clusters, func(p planner) {
		request := toDsv5
		request.Waves, request.Exclude = []string{"can*", "rg-test/*"}, []string{"prod-b/apps"}
		made := p.plans(request)
		p.lists(made, "1 canary/apps", "2 test/apps", "3 prod-a/apps", "3 prod-a/work", "- prod-b/apps")
		if err := made.Refusal(); err != nil {
			t.Error(err)
		}
		p.says(made.Title, "Rotate 4 pools in 3 clusters to Dsv5")
		p.says(made.Command, "akspool rollout rotate --select size:Dv3 --exclude prod-b/apps --to-series Dsv5 --wave 'can*' --wave 'rg-test/*'")
		p.says(made.Members[3].ChangeWords(), "Standard_D8s_v3 -> Standard_D8s_v5")
		p.says(made.ImpactWords(), "reduced")
		p.world.AssertNoWrites()
	})
}
