package rollout_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/props"
	"akspool/ops/rollout"
	"akspool/ops/seq"
	"akspool/ops/wire"
	"akspool/sim"
	"akspool/sim/arm"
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

func (p planner) refuses(request rollout.Request, kind errs.Kind, texts ...string) {
	p.t.Helper()
	_, err := p.PlanRollout(p.t.Context(), request, nil)
	if !errs.Is(err, kind) {
		p.t.Errorf("%+v: got %v, want an error of kind %d", request, err, kind)
	}
	p.says(err, texts...)
}

// passes plans a request that must not be blocked.
func (p planner) passes(request rollout.Request) rollout.Plan {
	p.t.Helper()
	made := p.plans(request)
	if err := made.Refusal(); err != nil {
		p.t.Fatal(err)
	}
	return made
}

// carriesOut returns the board of a rollout that has ended.
func (p planner) carriesOut(made rollout.Plan) rollout.Board {
	p.t.Helper()
	id, err := p.StartRollout(p.t.Context(), made, rollout.Options{})
	if err != nil {
		p.t.Fatal(err)
	}
	return p.FollowRollout(id, func(rollout.Event) {})
}

func (p planner) completes(made rollout.Plan) {
	p.t.Helper()
	if board := p.carriesOut(made); board.State != ops.RunDone {
		p.t.Fatalf("the rollout is %s: %v", board.State, board.Err)
	}
	p.world.AssertNoHarm()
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
		made := p.passes(request)
		p.lists(made, "1 canary/apps", "2 test/apps", "3 prod-a/apps", "3 prod-a/work", "- prod-b/apps")
		p.says(made.Title, "Rotate 4 pools in 3 clusters to Dsv5")
		p.says(made.Command, "akspool rollout rotate --select size:Dv3 --exclude prod-b/apps --to-series Dsv5 --wave 'can*' --wave 'rg-test/*'")
		p.says(made.Members[3].ChangeWords(), "Standard_D8s_v3 -> Standard_D8s_v5")
		p.says(made.ImpactWords(), "reduced")
		p.world.AssertNoWrites()
	})
}

func scaleTo(count int, filter string) rollout.Request {
	return rollout.Request{Change: ops.Change{Kind: ops.Scale, Edits: props.Edits{props.Set(props.Count, count)}}, Select: filter}
}

func TestARequestThatCouldMisleadIsRefused(t *testing.T) {
	twin := shop("prod").Named("rg-other", "prod")
	planning(t, sim.Settings{}, []estate.Cluster{shop("canary"), shop("prod"), twin}, func(p planner) {
		for want, alter := range map[string]func(*rollout.Request){
			"no pool is selected":                                func(r *rollout.Request) { r.Select = " " },
			`"sise:Dv3" is no filter`:                            func(r *rollout.Request) { r.Select = "sise:Dv3" },
			`"size:Ev3" selects no pool in 3 clusters`:           func(r *rollout.Request) { r.Select = "size:Ev3" },
			`"prod/aps" is no pool`:                              func(r *rollout.Request) { r.Select = "pool:canary/apps,prod/aps" },
			"with a selected pool. Did you mean canary?":         func(r *rollout.Request) { r.Waves = []string{"canery"} },
			`"canary" matches only clusters of earlier waves`:    func(r *rollout.Request) { r.Waves = []string{"*", "canary"} },
			`"can[" is not a pattern`:                            func(r *rollout.Request) { r.Waves = []string{"can["} },
			`--wave "" is not a pattern`:                         func(r *rollout.Request) { r.Waves = []string{""} },
			"Did you mean canary/apps?":                          func(r *rollout.Request) { r.Exclude = []string{"canary/app"} },
			"Choose from rg-other/prod/apps, rg-prod/prod/apps.": func(r *rollout.Request) { r.Exclude = []string{"prod/apps"} },
			`no VM series "Dsv55". Did you mean Dsv5?`:           func(r *rollout.Request) { r.ToSeries = "Dsv55" },
			"That is a size, and its series is Dsv5":             func(r *rollout.Request) { r.ToSeries = "Standard_D8s_v5" },
			"cannot be used with --node-vm-size":                 func(r *rollout.Request) { r.Change.Edits = props.Edits{props.Set(props.VMSize, "D8s_v5")} },
			"scale does not take --to-series":                    func(r *rollout.Request) { r.Change.Kind = ops.Scale },
			`"delete" cannot be rolled out`:                      func(r *rollout.Request) { r.Change.Kind = ops.Delete },
			"Leave out --no-wait":                                func(r *rollout.Request) { r.Change.NoWait = true },
			"--max-parallel cannot be -1":                        func(r *rollout.Request) { r.Strategy.MaxParallel = -1 },
			`there is no check "qouta"`:                          func(r *rollout.Request) { r.Change.Accept = ops.Consents{"qouta"} },
		} {
			request := toDsv5
			alter(&request)
			p.refuses(request, errs.Invalid, want)
		}
		request := toDsv5
		request.Exclude = []string{"CANARY", twin.ID() + "/agentPools/apps"}
		p.lists(p.passes(request), "1 rg-prod/prod/apps", "- canary/apps", "- rg-other/prod/apps")
	})
}

func TestAWaveThatIsDoneKeepsItsNumber(t *testing.T) {
	planning(t, sim.Settings{}, []estate.Cluster{shop("canary", estate.Pool("apps", "D4s_v5", 2)), shop("prod")}, func(p planner) {
		request := toDsv5
		request.Waves = []string{"canary"}
		p.lists(p.passes(request), "2 prod/apps")
		request.Select = "mode:user"
		p.lists(p.passes(request), "2 prod/apps", "- canary/apps")
		request.Select = "mode:user prod"
		p.refuses(request, errs.Invalid, `--wave "canary" matches no cluster with a selected pool`)
	})
}

func TestAHalfRotatedPoolStaysSelected(t *testing.T) {
	canary := shop("canary", estate.Pool("apps", "D4s_v3", 2), estate.Pool("work", "D4s_v3", 2))
	planning(t, sim.Settings{}, []estate.Cluster{canary, shop("prod")}, func(p planner) {
		request := toDsv5
		request.Waves = []string{"canary"}
		p.Start(p.passes(request).Members[0].Shown.Change)
		for _, exists := range []bool{false, true} { // the original goes, and the final pool comes
			for p.world.Main().Pool("apps").Exists() != exists {
				time.Sleep(time.Second)
			}
			for _, request.Select = range []string{"size:Dv3", "d4s_v3", "size:Dv3 pool:apps,work"} {
				made := p.plans(request)
				p.lists(made, "1 canary/apps", "1 canary/work", "2 prod/apps")
				p.says(made.Refusal(), "canary/apps: pool apps is part of an unfinished rotation")
			}
			request.Select = "size:Dv3 work"
			p.lists(p.plans(request), "1 canary/work")
		}
	})
}

func TestAPoolThatIsAsWantedIsSkippedUnlessItIsBusyOrBroken(t *testing.T) {
	apps := func(traits ...estate.Props) estate.Props {
		return estate.Pool("apps", "D4s_v5", 2, append(traits, estate.Labelled("tier", "web"))...)
	}
	clusters := []estate.Cluster{
		shop("busy", apps()).With(estate.InState("Upgrading")), shop("stopped", apps()).With(estate.Stopped), shop("stoppedpool", apps(estate.Stopped)),
		shop("behind").With(estate.Stopped), shop("changing", apps(estate.InState("Updating"))), shop("failed", apps(estate.InState("Failed"))),
	}
	planning(t, sim.Settings{}, clusters, func(p planner) {
		for _, change := range []ops.Change{labelling.change, rotating.change} {
			made := p.plans(rollout.Request{Change: change, Select: "mode:user"})
			p.lists(made, "1 behind/apps", "1 changing/apps", "1 failed/apps", "- busy/apps", "- stopped/apps", "- stoppedpool/apps")
			p.says(made.Refusal(), "--exclude behind/apps --exclude changing/apps")
		}
		p.lists(p.plans(scaleTo(0, "mode:user stopped")), "1 stopped/apps", "1 stoppedpool/apps")
		p.lists(p.plans(scaleTo(2, "mode:user failed")), "1 failed/apps")
	})
}

func TestTheCommandDoesNotWidenAConsentForOnePool(t *testing.T) {
	a, b := shop("a"), shop("b")
	a.Objects += manifest.Pod("shop/debug")
	planning(t, sim.Settings{}, []estate.Cluster{a, b}, func(p planner) {
		request := toDsv5
		request.Consents = map[rollout.Target]ops.Consents{p.plans(request).Members[0].Target(): {"bare-pod=shop/debug"}}
		if made := p.passes(request); strings.Contains(made.Command, "--accept") {
			t.Errorf("the command gives the consent in every cluster: %s", made.Command)
		}
	})
}

func TestASubscriptionThatCannotBeListedStopsASelection(t *testing.T) {
	const hidden = "99999999-2222-4333-8444-555555555555"
	settings := sim.Settings{Settings: arm.Settings{Subscriptions: []arm.Subscription{{ID: hidden, Name: "Hidden", Forbidden: true}}}}
	planning(t, settings, []estate.Cluster{shop("prod")}, func(p planner) {
		p.refuses(toDsv5, errs.Forbidden, "subscription Hidden could not be listed", "--subscription")
		marked := toDsv5
		marked.Select, marked.Pools = "", []rollout.Target{{Cluster: p.Cluster().ID, Pool: "apps"}}
		p.lists(p.passes(marked), "1 prod/apps")
	})
	planning(t, settings, []estate.Cluster{shop("prod")}, func(p planner) {
		p.says(p.passes(toDsv5).Command, "--subscription "+estate.Subscription)
	}, func(s *wire.Settings) { s.Engine.Subscriptions = []string{estate.Subscription} })
}

func TestTheCommandOfMarkedPoolsSelectsJustThose(t *testing.T) {
	pools := []estate.Props{estate.Pool("apps", "D4s_v3", 2), estate.Pool("apps2", "D4s_v3", 2)}
	planning(t, sim.Settings{}, []estate.Cluster{shop("prod", pools...), shop("prod2", pools...)}, func(p planner) {
		request, prod := scaleTo(3, ""), p.Cluster().ID
		request.Pools = []rollout.Target{{Cluster: prod, Pool: "apps"}}
		filter := strings.Fields(p.passes(request).Command)[4]
		p.lists(p.passes(scaleTo(3, filter)), "1 prod/apps")

		request.Pools = []rollout.Target{{Cluster: prod, Pool: "gone"}, {Cluster: ops.ClusterID{Subscription: prod.Subscription, Group: "rg", Name: "zapped"}, Pool: "apps"}}
		p.says(p.plans(request).Refusal(), `prod/gone: cluster prod has no pool "gone"`, "--exclude prod/gone --exclude zapped/apps")
	})
}

func TestAPoolThatCannotChangeBlocksThePlanUntilItIsLeftOut(t *testing.T) {
	clusters := []estate.Cluster{shop("fine"), shop("frozen"), shop("huge", estate.Pool("apps", "D96s_v5", 1)), shop("stopped").With(estate.Stopped)}
	planning(t, sim.Settings{}, clusters, func(p planner) {
		request := rollout.Request{Change: toDsv5.Change, Select: "mode:user", ToSeries: "fs_v2"}
		made := p.plans(request)
		for i, want := range []string{"", "cluster frozen is read-only", "the series Fsv2 has no size with 96 vCPUs", "stopped"} {
			verdict, reason := made.Members[i].Verdict()
			if p.says(reason, want); (verdict == rollout.Blocked) != (want != "") {
				t.Errorf("%s is %s: %s", made.Members[i].Target(), verdict, reason)
			}
		}
		p.says(made.Refusal(), "--exclude frozen/apps --exclude huge/apps --exclude stopped/apps")
		request.Exclude, request.Saving = []string{"huge/apps", "stopped"}, true
		p.lists(p.passes(request), "1 fine/apps", "1 frozen/apps", "- huge/apps", "- stopped/apps")
	}, func(s *wire.Settings) { s.Engine.ReadOnlyClusters = []string{"frozen"} })
}

func TestATemporaryPoolIsNoMember(t *testing.T) {
	planning(t, sim.Settings{}, []estate.Cluster{shop("prod")}, func(p planner) {
		held := ops.Change{Kind: ops.Rotate, Pool: "apps", Edits: props.Edits{props.Set(props.VMSize, "Standard_D4s_v5")}, Drain: ops.DrainOptions{Hold: true}}
		p.Start(held).Ends(ops.RunPaused)
		made := p.plans(scaleTo(3, "mode:user"))
		p.lists(made, "1 prod/apps")
		p.says(made.Refusal(), "rotat")
	})
}

func TestEachMemberKeepsOnlyTheConsentsThatItNeeds(t *testing.T) {
	a, b := shop("a"), shop("b")
	a.Objects += manifest.Pod("shop/debug")
	b.Objects += manifest.Pod("ops/shell")
	planning(t, sim.Settings{}, []estate.Cluster{a, b, shop("c")}, func(p planner) {
		request := toDsv5
		p.says(p.plans(request).Refusal(), "--accept bare-pod=ops/shell --accept bare-pod=shop/debug")
		for _, given := range []ops.Consents{{"bare-pod", "local-data"}, {"bare-pod=ops/shell", "bare-pod=shop/debug", "local-data=shop/typo"}} {
			request.Change.Accept = given
			made := p.passes(request)
			p.says(seq.Map(made.Members, func(m rollout.Member) ops.Consents { return m.Shown.Change.Accept }), "[[bare-pod=shop/debug] [bare-pod=ops/shell] []]")
			if verdict, reason := made.Members[2].Verdict(); verdict != rollout.Ready || len(made.Findings) != 1 {
				t.Errorf("c is %s (%s), and the plan has %v", verdict, reason, made.Findings)
			}
			p.says(made.Findings, "the consent local-data", "matches nothing")
		}
	})
}
