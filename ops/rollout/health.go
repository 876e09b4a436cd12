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

func (u Unhealthy) String() string {
	return fmt.Sprintf("%s in %s has %d of %s ready", u.Workload, u.Cluster.Name, u.Ready, txt.Plural(u.Replicas, "pod"))
}

// GateConsents pass the health gate in spite of these workloads.
func GateConsents(unhealthy []Unhealthy) ops.Consents {
	return ops.Consents{}.With(seq.Map(unhealthy, func(u Unhealthy) ops.Consent { return ops.CheckHealthGate.For(u.Workload) })...)
}

// GateError says which workloads have failed the health gate.
func GateError(unhealthy []Unhealthy) *errs.Error {
	return errs.Errorf(errs.Paused, "the health gate has failed: %s", txt.Enumerate(seq.Map(unhealthy, Unhealthy.String), mostNamed)).
		WithFix("Repair the workload and apply the plan again, or go on in spite of it with %s.", GateConsents(unhealthy).Flags())
}
