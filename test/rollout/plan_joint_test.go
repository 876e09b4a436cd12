package rollout_test

import (
	"slices"
	"testing"

	"akspool/ops"
	"akspool/ops/props"
	"akspool/ops/rollout"
	"akspool/sim"
	"akspool/sim/arm"
	"akspool/sim/estate"
	"akspool/sim/kubeapi/manifest"
)

func withQuota(name string, limit int) sim.Settings {
	return sim.Settings{Settings: arm.Settings{Quotas: []arm.Quota{{Name: name, Limit: limit}}}}
}

// failsWhenForced shows that a blocker is no false alarm.
func (p planner) failsWhenForced(made rollout.Plan) {
	p.t.Helper()
	made.Findings = nil
	if board := p.carriesOut(made); board.State == ops.RunDone {
		p.t.Error("the rollout succeeds in spite of its blocker")
	}
}

func TestQuotaIsJudgedForTheClustersThatRunTogether(t *testing.T) {
	// The System pools use 36 vCPUs and the others 24. Each rotation takes 8 more for a while.
	clusters, settings := []estate.Cluster{shop("a"), shop("b"), shop("c")}, withQuota(arm.RegionalQuota, 76)
	planning(t, settings, clusters, func(p planner) {
		made := p.plans(toDsv5)
		p.says(made.Refusal(), "too small for a/apps, b/apps, c/apps together: 24 vCPUs needed", "16 free (60 of 76 in use)", "--max-parallel 2,", "--accept quota=apps")
		request := toDsv5
		request.Change.Accept = ops.Consents{"quota=apps"}
		p.says(p.passes(request).Members[2].Shown.Change.Accept, "quota=apps")
		request = toDsv5
		request.Waves = []string{"a"}
		p.passes(request)
		p.failsWhenForced(made)
	})
	planning(t, settings, clusters, func(p planner) {
		request := toDsv5
		request.Strategy.MaxParallel = 2
		p.completes(p.passes(request))
	})
}

func TestOneClustersPoolsDoNotAddTheirPeaks(t *testing.T) {
	cluster := shop("a", estate.Pool("apps", "D4s_v3", 2), estate.Pool("work", "D4s_v3", 2))
	planning(t, withQuota(arm.RegionalQuota, 36), []estate.Cluster{cluster}, func(p planner) { p.completes(p.passes(toDsv5)) })
}

func TestQuotaCountsWhatEarlierWavesKeepAndFree(t *testing.T) {
	// Each small pool grows by 8 vCPUs, and the large one shrinks by as many. 8 are free.
	large := shop("large", estate.Pool("apps", "D4s_v3", 6))
	clusters, settings := []estate.Cluster{shop("a"), shop("b"), large}, withQuota("Standard_D4s_v3", 48)
	request := scaleTo(4, "size:Dv3")
	planning(t, settings, clusters, func(p planner) {
		request.Waves = []string{"a", "b"}
		made := p.plans(request)
		p.says(made.Refusal(), "16 vCPUs needed by wave 2", "Raise the limit to 56")
		p.failsWhenForced(made)
	})
	planning(t, settings, clusters, func(p planner) {
		request.Waves = []string{"large"}
		p.completes(p.passes(request))
	})
}

func TestQuotaIsNotSharedAcrossRegions(t *testing.T) {
	far := shop("far")
	far.Region = "northeurope"
	planning(t, withQuota(arm.RegionalQuota, 28), []estate.Cluster{shop("near"), far}, func(p planner) { p.completes(p.passes(toDsv5)) })
}

func TestASharedSubnetIsJudgedForAllItsPools(t *testing.T) {
	pool := estate.Pool("apps", "D4s_v3", 2, estate.InSubnet("nodes"))
	settings := sim.Settings{Settings: arm.Settings{Subnets: []arm.Subnet{{Name: "nodes", Addresses: 8}}}}
	clusters := []estate.Cluster{shop("a", pool), shop("b", pool)}
	planning(t, settings, clusters, func(p planner) {
		made := p.plans(scaleTo(5, "size:Dv3"))
		p.says(made.Refusal(), "subnet nodes is too small for a/apps, b/apps together: 6 addresses needed", "4 free", "--accept subnet=apps")
		p.failsWhenForced(made)
	})
	planning(t, settings, clusters, func(p planner) { p.completes(p.passes(scaleTo(4, "size:Dv3"))) })
}

func TestSpotQuotaAndPodSubnetsAreJudgedJointly(t *testing.T) {
	for want, v := range map[string]struct {
		settings sim.Settings
		pool     estate.Props
		network  estate.Props
	}{
		"24 vCPUs needed": {withQuota("lowPriorityCores", 32), estate.Spot, nil},
		"subnet pods is too small": {
			sim.Settings{Settings: arm.Settings{Subnets: []arm.Subnet{{Name: "pods", Addresses: 128}}}},
			estate.InSubnet("nodes").With(estate.Props{"podSubnetID": estate.SubnetID("pods"), "maxPods": 30}), estate.FlatNetwork,
		},
	} {
		pool := estate.Pool("apps", "D4s_v3", 2, v.pool)
		clusters := []estate.Cluster{shop("a", pool).With(v.network), shop("b", pool).With(v.network)}
		planning(t, v.settings, clusters, func(p planner) {
			p.passes(scaleTo(5, "pool:a/apps"))
			made := p.plans(scaleTo(5, "size:Dv3"))
			p.says(made.Refusal(), "a/apps, b/apps together", want)
			p.failsWhenForced(made)
		})
		planning(t, v.settings, clusters, func(p planner) { p.completes(p.passes(scaleTo(4, "size:Dv3"))) })
	}
}

func TestPodsCannotCountOnAPoolThatChangesToo(t *testing.T) {
	twoPools := func(workload string) []estate.Cluster {
		return []estate.Cluster{estate.Of(workload, estate.Pool("blue", "D4s_v3", 2), estate.Pool("green", "D4s_v3", 2))}
	}
	planning(t, sim.Settings{}, twoPools(manifest.Deployment("shop/big", 3, manifest.Requests("3", "1Gi"))), func(p planner) {
		request := scaleTo(1, "size:Dv3")
		p.says(p.plans(request).Refusal(), "green: after the change of blue,", "shop/big would have no node", "--accept stranded-pods=shop/big")
		request.Change.Accept = ops.Consents{"stranded-pods=shop/big"}
		p.says(p.passes(request).Members[1].Shown.Change.Accept, "stranded-pods=shop/big")
		p.passes(scaleTo(1, "pool:green"))
		p.completes(p.passes(toDsv5))
	})
	planning(t, sim.Settings{}, twoPools(manifest.Deployment("shop/big", 2, manifest.Requests("3", "1Gi"))), func(p planner) {
		taint := ops.Change{Kind: ops.Update, Edits: props.Edits{props.Set(props.Taints, []string{"only=us:NoSchedule"})}}
		p.says(p.passes(rollout.Request{Change: taint, Select: "size:Dv3"}).Members[1].Shown.Findings, "after the change of blue,", "taint")
		p.completes(p.passes(scaleTo(1, "size:Dv3")))
	})
	planning(t, sim.Settings{}, twoPools(manifest.Deployment("shop/web", 2, manifest.Selects("node.kubernetes.io/instance-type", "Standard_D4s_v3"))), func(p planner) {
		p.says(p.plans(toDsv5).Refusal(), "green: after the change of blue,", "--accept pod-fit=shop/web")
	})
}

func TestAClusterKeepsASystemPool(t *testing.T) {
	planning(t, sim.Settings{}, []estate.Cluster{shop("a", estate.Pool("spare", "D4s_v5", 2, estate.System), estate.Pool("system", "D4s_v5", 2, estate.System))}, func(p planner) {
		made := p.plans(rollout.Request{Change: ops.Change{Kind: ops.Update, Edits: props.Edits{props.Set(props.Mode, "User")}}, Select: "mode:system"})
		if len(made.Members[0].Shown.Blockers()) > 0 {
			t.Errorf("the first pool is blocked: %v", made.Refusal())
		}
		p.says(made.Refusal(), "a/system: after the change of spare,", "System pool")
	})
}

func TestNewPoolsOfOneClusterGetDifferentNames(t *testing.T) {
	cluster := shop("a", estate.Pool("workerpool01", "D4s_v3", 2), estate.Pool("workerpool02", "D4s_v3", 2))
	planning(t, sim.Settings{}, []estate.Cluster{cluster}, func(p planner) {
		request := toDsv5
		request.Change.NewName = "next"
		p.says(p.plans(request).Refusal(), "a/workerpool02: after the change of workerpool01,", "next")
		request.Change.NewName, request.Change.KeepTemp = "", true
		p.completes(p.passes(request))
		if !slices.ContainsFunc(p.Cluster().Pools, func(pool ops.Pool) bool { return pool.Name == "workerpotmp2" }) {
			t.Errorf("the pools are %v", p.Cluster().Pools)
		}
	})
}
