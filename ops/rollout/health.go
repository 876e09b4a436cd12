package rollout

import (
	"cmp"
	"fmt"
	"slices"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

// Lacking are a cluster's workloads that have fewer available pods than they ask for, by name. Jobs ask for none.
func Lacking(id ops.ClusterID, kube *ops.Kube) []Unhealthy {
	starting, failing := map[ops.WorkloadID]bool{}, map[ops.WorkloadID]bool{}
	ready := map[ops.WorkloadID]int{}
	for p := range kube.Pods {
		switch {
		case p.Failing:
			failing[p.Owner] = true
		case p.Ready && !p.Terminating:
			ready[p.Owner]++
		default:
			starting[p.Owner] = true
		}
	}
	var lacking []Unhealthy
	for _, w := range kube.Workloads {
		if w.Available < w.Wanted {
			// A pod that is Ready is not available until its minReadySeconds have passed.
			recovering := !failing[w.ID] && (starting[w.ID] || ready[w.ID] > w.Available)
			lacking = append(lacking, Unhealthy{Cluster: id, Workload: w.ID.String(), Ready: w.Available, Replicas: w.Wanted, Starting: recovering})
		}
	}
	slices.SortFunc(lacking, func(a, b Unhealthy) int { return cmp.Compare(a.Workload, b.Workload) })
	return lacking
}

// BaselineOf is empty for a cluster of which the plan records nothing.
func (p Plan) BaselineOf(id ops.ClusterID) Baseline {
	found, _ := seq.Find(p.Baselines, func(b Baseline) bool { return b.Cluster.Is(id) })
	return found
}

// Excuses reports whether a workload is no worse off than it was. One that asks for fewer pods now may lack as many, short of all.
func (b Baseline) Excuses(u Unhealthy) bool {
	return slices.ContainsFunc(b.NotReady, func(was Shortfall) bool {
		return was.Workload == u.Workload && (u.Ready >= was.Ready || u.Ready > 0 && u.Replicas-u.Ready <= was.Replicas-was.Ready)
	})
}

// LackingNodes is a pool whose change ends with a wait for its nodes, while they are not Ready. Azure reports success before that,
// so such a pool counts as done for every process but the one that waits.
func (m Member) LackingNodes(cluster ops.Cluster, kube *ops.Kube) (_ Unhealthy, lacks bool) {
	pool, _ := cluster.Pool(m.Target().Pool)
	u := Unhealthy{Cluster: cluster.ID, Workload: m.Target().String(), Ready: ops.UsageOf(kube.NodesOf(pool.Name)).Ready, Replicas: pool.Count, IsPool: true}
	if pool.Autoscaler.On { // its count comes and goes
		u.Replicas = pool.Autoscaler.Min
	}
	return u, m.Shown.Intent == nil && m.Shown.Has(ops.AwaitNodes) && !pool.Stopped && u.Ready < u.Replicas
}

func (u Unhealthy) String() string {
	if u.IsPool {
		return fmt.Sprintf("pool %s has %d of %s Ready", u.Workload, u.Ready, txt.Plural(u.Replicas, "node"))
	}
	return fmt.Sprintf("%s in %s has %d of %s ready", u.Workload, u.Cluster.Name, u.Ready, txt.Plural(u.Replicas, "pod"))
}

// GateConsents pass the health gate in spite of these workloads.
func GateConsents(unhealthy []Unhealthy) ops.Consents {
	return ops.Consents{}.With(seq.Map(unhealthy, func(u Unhealthy) ops.Consent { return ops.CheckHealthGate.For(u.Workload) })...)
}

// GateError says which workloads have failed the health gate.
func GateError(unhealthy []Unhealthy) *errs.Error {
	noun := "workload"
	if unhealthy[0].IsPool {
		noun = "pool"
	}
	return errs.Errorf(errs.Paused, "the health gate has failed: %s", txt.Enumerate(seq.Map(unhealthy, Unhealthy.String), mostNamed)).
		WithFix("Repair the %s and apply the plan again, or go on in spite of it with %s.", noun, GateConsents(unhealthy).Flags())
}
