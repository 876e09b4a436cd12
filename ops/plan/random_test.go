package plan_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"akspool/ops"
	"akspool/ops/approval"
	"akspool/ops/errs"
	"akspool/ops/export"
	"akspool/ops/facts"
	"akspool/ops/plan"
	"akspool/ops/planfile"
	"akspool/ops/props"
	"akspool/ops/rollout"
	"akspool/sim/arm"
	"akspool/sim/estate"
)

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

// tightSpot is a cluster near its limits, and a change that may or may not fit.
func tightSpot(r *rand.Rand) (arm.Settings, estate.Cluster, ops.Change) {
	count := 1 + r.IntN(4)
	apps := estate.Pool("apps", "D4ds_v5", count, estate.Props{"maxPods": 30}, pick(r, nil, nil, estate.Spot, estate.Zonal, estate.Ephemeral(120)))
	cluster := pools(otherSystem.With(estate.Props{"maxPods": 30}), apps)
	addresses := 3 + count + r.IntN(16)
	if r.IntN(2) == 0 {
		cluster, addresses = cluster.With(estate.FlatNetwork), addresses*31+r.IntN(2)
	}
	azure := arm.Settings{
		Quotas: []arm.Quota{
			{Limit: 4*count + 12 + r.IntN(40)}, {Name: arm.RegionalQuota, Limit: 4*count + 12 + r.IntN(80)}, {Name: arm.SpotQuota, Limit: 4*count + r.IntN(50)},
		},
		Subnets:      []arm.Subnet{{Name: "aks-subnet", Addresses: addresses}},
		Restrictions: []arm.Restriction{{Size: "Standard_E4ds_v5", Zones: []string{"2"}}},
	}
	size, nodes := "node-vm-size="+pick(r, "D2ds_v5", "D8ds_v5", "E4ds_v5", "D4s_v5"), fmt.Sprint("node-count=", 1+r.IntN(6))
	surging := ask(ops.Rotate, "apps", size)
	surging.Drain.Surge = 1
	return azure, cluster, pick(r, ask(ops.Scale, "apps", fmt.Sprint("node-count=", count+1+r.IntN(8))), ask(ops.Add, "more", "like=apps", size, nodes),
		ask(ops.Rotate, "apps", size, nodes), ask(ops.Rotate, "apps", size, "new-name=more"), surging)
}

// The simulator enforces its limits by rules of its own, so each change is tried whatever its plan says.
func TestAPlanIsBlockedExactlyWhenAzureWouldRefuse(t *testing.T) {
	outcomes := map[bool]int{}
	for seed := range uint64(seeds) {
		azure, cluster, change := tightSpot(rand.New(rand.NewPCG(seed, 0)))
		story(t, fmt.Sprint(seed), azure, cluster, func(o operator) {
			change.Accept = ops.Consents{"quota", "subnet", "size", "os-disk"}
			p := o.plan(change)
			blocked := slices.ContainsFunc(p.Findings, func(f ops.Finding) bool { return f.Accepted })
			if run := o.follow(o.start(p)); blocked != (run.Err != nil) {
				o.Errorf("%s with %+v: found %+v, and the run ended with %v", change.Command(), azure, p.Findings, run.Err)
			}
			outcomes[blocked]++
		})
	}
	t.Logf("%d blocked, %d passed", outcomes[true], outcomes[false])
}

const seeds = 150

func someReading[T any](r *rand.Rand, value T) ops.Reading[T] {
	known := ops.Reading[T]{Value: value, At: time.Unix(1, 0)}
	return pick(r, known, known, known, ops.Reading[T]{}, ops.Reading[T]{Err: errs.Errorf(errs.Forbidden, "no")})
}

func oddFacts(r *rand.Rand) *facts.Set {
	cluster := clusterAtHand()
	cluster.Network = pick(r, ops.Network{}, ops.Network{Overlay: true, PodCIDR: "10.0.0.0/21", PortsPerNode: 8000, OutboundIPs: 1})
	kube := &ops.Kube{Complete: true, Nodes: []*ops.Node{{Name: "loose", Ready: true}}}
	for i, p := range cluster.Pools {
		state := pick(r, nil, nil, nil, estate.InState("Failed"), estate.InState("Deleting"), estate.Stopped, estate.Autoscaled(1, 4), estate.Props{"count": 0})
		var edits props.Edits
		if err := edits.UnmarshalJSON([]byte(state.JSON())); err != nil {
			panic(err)
		}
		cluster.Pools[i] = p.With(edits...)
		kube.Nodes = append(kube.Nodes, &ops.Node{Name: p.Name + "0", Pool: p.Name, Ready: r.IntN(4) > 0})
	}
	if r.IntN(3) == 0 {
		in := ops.Intent{
			Version: ops.IntentVersion, ID: "x", Pool: "apps", Via: pick(r, "spot", "gone"), From: 3, To: r.IntN(9), Role: pick(r, ops.Original, ops.Final),
			Goal: pick(r, ops.KeepName, ops.NewName, ops.DeleteGoal, ops.RestartAutoscaler), Direction: pick(r, ops.Forward, ops.Back, ops.KeepTemp),
			Drain: ops.DrainOptions{None: r.IntN(3) == 0},
		}
		cluster.Pools[2] = cluster.Pools[2].With(in.TagEdit(cluster.Pools[2]))
	}
	set := &facts.Set{Now: time.Unix(1, 0), Cluster: cluster}
	facts.Kubernetes.Put(set, "", someReading(r, kube))
	facts.Sizes.Put(set, "", someReading(r, ops.Sizes{{Name: "Standard_D4s_v5", Family: "D", VCPUs: 4, UsableVCPUs: 4, MemoryGiB: 16}, {Name: "Standard_D2s_v5", VCPUs: 2, UsableVCPUs: 2}}))
	facts.Quotas.Put(set, "", someReading(r, ops.Quotas{{Name: "D", Limit: r.IntN(20)}}))
	facts.Subnets.Put(set, "", someReading(r, ops.SubnetUsage{Limit: r.IntN(5)}))
	for _, p := range cluster.Pools {
		facts.Upgrades.Put(set, p.Name, someReading(r, ops.Upgrades{}))
		facts.Machines.Put(set, p.Name, someReading(r, []ops.Machine{{Name: p.Name + "0"}, {Name: p.Name + "1"}}))
	}
	return set
}

func TestEveryChangeInEveryStateHasAnAnswer(t *testing.T) {
	file := filepath.Join(t.TempDir(), "plan.json")
	for seed := range uint64(3000) {
		r := rand.New(rand.NewPCG(seed, 1))
		set, pool := oddFacts(r), pick(r, "apps", "apps", "apps", "system", "mixed", "spot", "odd")
		size, count := "node-vm-size="+pick(r, "D2s_v5", "D4s_v5", "X1"), fmt.Sprint("node-count=", r.IntN(9))
		node := "node=" + pick(r, pool+"0", pool+"1", "loose")
		change := pick(r,
			ask(ops.Scale, pool, count), ask(ops.Scale, pool, count, size), ask(ops.SetAutoscaler, pool, "min-count=2", "max-count=9"),
			ask(ops.Add, "new", "like="+pool, size), ask(ops.Update, pool, "mode=System"), ask(ops.Update, pool, "node-taints=a:NoExecute"),
			ask(ops.Rotate, pool, size), ask(ops.Rotate, pool, count, "new-name=new", "no-drain"), ask(ops.Upgrade, pool, "kubernetes-version=1.33"),
			ask(pick(r, ops.Resume, ops.Rollback, ops.Keep), pool), ask(pick(r, ops.Resume, ops.Rollback, ops.Keep), pool, count),
			ask(pick(r, ops.Delete, ops.Reconcile, ops.Settle, ops.Abort, ops.ClearBackoff, ops.Stop, ops.Start, ops.Upgrade), pool),
			ask(pick(r, ops.Cordon, ops.Uncordon, ops.DrainNodes, ops.RemoveNodes), "", node), ask(ops.RemoveNodes, "", node, "no-drain"))
		change.Route = pick(r, "", ops.RaiseMinimum, ops.AutoscalerOff)
		change.DrainFirst, change.Replace = change.Kind == ops.Scale && r.IntN(2) == 0, change.Kind == ops.RemoveNodes && r.IntN(2) == 0
		p, err := plan.Make(change, set)
		if err != nil {
			if !errs.Is(err, errs.Invalid) {
				t.Errorf("seed %d: %v", seed, err)
			}
			continue
		}
		if len(p.Steps)+len(p.Blockers())+len(p.Pending)+len(p.Notes) == 0 || export.Az(p) == "" || export.Terraform(p) == "" {
			t.Errorf("seed %d: %s says nothing", seed, change.Command())
		}
		wellFormed(t, p)
		var saved approval.Approval
		encoded, _ := json.Marshal(approval.Of(p, ""))
		if err := json.Unmarshal(encoded, &saved); err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		if again, _ := plan.Make(saved.Shown.Change, set); saved.Covers(again) != nil {
			t.Errorf("seed %d: the saved approval of %s is stale at once: %v", seed, change.Command(), saved.Covers(again))
		}
		// Write reads what it writes, so it fails if a plan seems to contradict itself.
		if p.Findings, p.Pending = nil, nil; len(p.Steps) > 0 && seed%5 == 0 {
			if err := planfile.Write(file, rollout.Of(p)); err != nil {
				t.Errorf("seed %d: %s: %v", seed, change.Command(), err)
			}
		}
	}
}
