package plan_test

import (
	"fmt"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/labels"

	"akspool/ops"
	"akspool/ops/facts"
	"akspool/ops/plan"
	"akspool/ops/props"
	"akspool/sim/estate"
)

// busyPool has 30 pods on each node. There are as many Deployments as nodes, all in one namespace and each with a budget.
func busyPool(nodes int) *facts.Set {
	const replicas = 30
	k := &ops.Kube{Complete: true, Workloads: map[ops.WorkloadID]*ops.Workload{}}
	var machines []ops.Machine
	for i := range nodes {
		machines = append(machines, ops.Machine{Name: fmt.Sprintf("node-%04d", i)})
		k.Nodes = append(k.Nodes, &ops.Node{
			Name: machines[i].Name, Pool: "apps", Zone: fmt.Sprint(i % 3), Ready: true, MaxPods: 110,
			Allocatable: ops.Resources{MilliCPU: 3860, Memory: 12 << 30}, Requested: ops.Resources{MilliCPU: 100 * replicas},
		})
	}
	for i := range nodes {
		id := ops.WorkloadID{Kind: "Deployment", Namespace: "shop", Name: fmt.Sprint("app", i)}
		template := ops.Pod{
			Namespace: id.Namespace, Owner: id, Running: true, Ready: true, Labels: map[string]string{"app": id.Name},
			PodShape: &ops.PodShape{Requests: ops.Resources{MilliCPU: 100}, Scratch: []string{"tmp"}},
		}
		k.Workloads[id] = &ops.Workload{ID: id, Wanted: replicas, Available: replicas, Template: &template}
		k.Budgets = append(k.Budgets, &ops.Budget{Namespace: id.Namespace, Name: id.Name, Selector: labels.SelectorFromSet(template.Labels), Allowed: 3})
		for j := range replicas {
			p, n := template, k.Nodes[(i+j)%nodes]
			p.Name, p.Node = fmt.Sprint(id.Name, "-", j), n.Name
			n.Pods = append(n.Pods, &p)
		}
	}
	set := onePool(nodes)
	facts.Machines.Put(set, "apps", ops.ReadingOf(machines, nil))
	facts.Kubernetes.Put(set, "", ops.ReadingOf(k, nil))
	return set
}

func onePool(nodes int) *facts.Set {
	set := &facts.Set{Now: time.Now(), Cluster: ops.Cluster{ID: mainID, Pools: []ops.Pool{ops.NewPool(mainID, "apps", props.Spec(estate.Pool("apps", "D4s_v5", nodes).JSON()))}}}
	facts.Sizes.Put(set, "", ops.ReadingOf(ops.Sizes{{Name: "Standard_D4s_v5", Family: "D", VCPUs: 4, UsableVCPUs: 4, MemoryGiB: 16}}, nil))
	return set
}

// BenchmarkPlan shows how the time grows with ten times the nodes and pods.
func BenchmarkPlan(b *testing.B) {
	scale := func(nodes int, drain bool) ops.Change {
		change := ask(ops.Scale, "apps", fmt.Sprint("node-count=", nodes))
		change.DrainFirst = drain
		return change
	}
	for _, c := range []struct {
		name   string
		change func(nodes int) ops.Change
	}{
		{"rotation", func(int) ops.Change { return ask(ops.Rotate, "apps", "max-pods=50") }},
		{"scale-in", func(nodes int) ops.Change { return scale(nodes*9/10, false) }},
		{"drained scale-in", func(nodes int) ops.Change { return scale(nodes*9/10, true) }},
		{"too deep a scale-in", func(nodes int) ops.Change { return scale(nodes/2, false) }},
		{"replacement", func(nodes int) ops.Change {
			change := ops.Change{Kind: ops.RemoveNodes, Cluster: mainID, Pool: "apps", Replace: true}
			for i := range nodes / 10 {
				change.Nodes = append(change.Nodes, fmt.Sprintf("node-%04d", i*10))
			}
			return change
		}},
	} {
		for _, nodes := range []int{100, 1000} {
			b.Run(fmt.Sprintf("%s/%d", c.name, nodes), func(b *testing.B) {
				set, change := busyPool(nodes), c.change(nodes)
				for b.Loop() {
					if p, err := plan.Make(change, set); err != nil || len(p.Impact) < nodes/10 {
						b.Fatal(err, len(p.Impact))
					}
				}
			})
		}
	}
}

// shortOfQuota returns a rotation of a pool that has quota for a tenth more nodes, so that the largest surge is searched for.
func shortOfQuota(nodes int) (ops.Change, *facts.Set) {
	set := onePool(nodes)
	facts.Quotas.Put(set, "", ops.ReadingOf(ops.Quotas{{Name: "D", Used: 4 * nodes, Limit: 4 * (nodes + nodes/10)}}, nil))
	return ask(ops.Rotate, "apps", "max-pods=50", fmt.Sprint("node-count=", nodes)), set
}

// Azure allows no larger pool.
func BenchmarkPlanARotationOf1000Nodes(b *testing.B) {
	change, set := shortOfQuota(1000)
	for b.Loop() {
		p, err := plan.Make(change, set)
		if err != nil || p.Blockers()[0].Offers[0].Change.Drain.Surge != 100 {
			b.Fatal(err, p.Findings)
		}
	}
}
