package rotate

import (
	"fmt"
	"slices"

	"akspool/ops"
)

// availability counts each workload's available pods. A controller's status lags behind an eviction, and the pods
// know nothing of minReadySeconds, so the lower of the two counts.
func availability(k *ops.Kube) map[ops.WorkloadID]int {
	available := map[ops.WorkloadID]int{}
	for p := range k.Pods {
		if p.Ready && !p.Terminating {
			available[p.Owner]++
		}
	}
	for id, ready := range available {
		if w := k.Workloads[id]; w != nil {
			available[id] = min(ready, w.Available)
		}
	}
	return available
}

// baseline lists the workloads that must recover from a node's drain. A Job's pods need not: they may be done.
func baseline(n *ops.Node, available map[ops.WorkloadID]int) []ops.Availability {
	var workloads []ops.Availability
	for _, p := range n.Pods {
		entry := ops.Availability{WorkloadID: p.Owner, Available: available[p.Owner]}
		if p.Moves() && !p.Bare() && p.Owner.Kind != "Job" && !slices.Contains(workloads, entry) {
			workloads = append(workloads, entry)
		}
	}
	return workloads
}

// watchedKinds are the controllers whose absence from Kube.Workloads means that they were deleted.
var watchedKinds = []string{"Deployment", "StatefulSet", "ReplicaSet"}

// gate waits until each drained workload is as available as it was, or as it now wants to be if that is less.
// It covers every batch so far, and so also guards the soak and the deletion.
func (d drain) gate() *Decision {
	if d.accept.CoversAll(ops.CheckHealthGate) {
		return nil
	}
	available := availability(d.seen.Kube)
	for _, n := range d.nodes {
		if !d.begun(n) {
			continue
		}
		for _, was := range n.Mark.Workloads {
			need := was.Available
			if w := d.seen.Kube.Workloads[was.WorkloadID]; w != nil {
				need = min(need, w.Wanted)
			} else if slices.Contains(watchedKinds, was.Kind) {
				need = 0
			}
			if have := available[was.WorkloadID]; have < need {
				return d.decide("gate", Decision{
					Verb: Wait, Reason: fmt.Sprintf("%s %s to recover: %d of %d available", was.Kind, was.WorkloadID, have, need),
					Remedy: orAccept("Repair the workload", ops.CheckHealthGate),
				})
			}
		}
	}
	return nil
}
