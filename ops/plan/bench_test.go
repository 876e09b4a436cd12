package plan_test

import (
	"fmt"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/labels"

	"akspool/ops"
	"akspool/ops/plan"
	"akspool/sim/estate"
)

// busyPool has 30 pods on each of 1,000 nodes. They belong to 1,000 Deployments in 50 namespaces, each with a budget.
func busyPool() ops.Facts {
	const nodes, replicas = 1000, 30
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
		id := ops.WorkloadID{Kind: "Deployment", Namespace: fmt.Sprint("team", i%50), Name: fmt.Sprint("app", i)}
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
	now := time.Now()
	return ops.Facts{
		Now: now, Cluster: ops.Cluster{ID: mainID, Pools: []ops.Pool{ops.NewPool(mainID, "apps", ops.Spec(estate.Pool("apps", "D4s_v5", nodes).JSON()))}},
		Machines: map[string]ops.Reading[[]ops.Machine]{"apps": {At: now, Value: machines}},
		Kube:     ops.Reading[*ops.Kube]{At: now, Value: k},
		Sizes:    ops.Reading[ops.Sizes]{At: now, Value: ops.Sizes{{Name: "Standard_D4s_v5", Family: "D", VCPUs: 4, UsableVCPUs: 4, MemoryGiB: 16}}},
	}
}

func BenchmarkPlanFor30000Pods(b *testing.B) {
	facts := busyPool()
	draining := ask(ops.Scale, "apps", "node-count=900")
	draining.DrainFirst = true
	for name, change := range map[string]ops.Change{
		"rotation":           ask(ops.Rotate, "apps", "max-pods=50"),
		"scale-in":           ask(ops.Scale, "apps", "node-count=900"),
		"scale-in, drained":  draining,
		"scale-in, too deep": ask(ops.Scale, "apps", "node-count=500"),
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if p, err := plan.Make(change, facts); err != nil || len(p.Impact) < 100 {
					b.Fatal(err, len(p.Impact))
				}
			}
		})
	}
}
