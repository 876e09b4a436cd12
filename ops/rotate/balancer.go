package rotate

import "akspool/ops"

// A node leaves the load balancer before its machine is deleted, so that no connection through it breaks. But a Service
// with externalTrafficPolicy Local is served only by the nodes that have its pods, and any workload may have one.
// https://kubernetes.io/docs/reference/networking/virtual-ips/#external-traffic-policy

// canLeaveBalancer reports whether every Ready pod of a node has a replica on a node that stays in the load balancer.
// If so, it adds the node's pods to leaving.
func canLeaveBalancer(n *node, leaving map[*workload]int) bool {
	here := map[*workload]int{}
	for _, p := range n.pods {
		if !p.Ready || p.Terminating || p.Mirror || p.NodeBound {
			continue
		}
		// A broker or a database instance can have a Service to itself.
		alike := !p.Moves() || p.Owner.Kind == "Deployment" || p.Owner.Kind == "ReplicaSet"
		if here[p.workload]++; !alike || p.returned || p.workload.inBalancer-leaving[p.workload] <= here[p.workload] {
			return false
		}
	}
	for w, pods := range here {
		leaving[w] += pods
	}
	return true
}

// updateBalancer removes from the load balancer the drained nodes that had to stay in it until now. It puts a node back
// if a pod has returned to it.
func (d drain) updateBalancer() *Decision {
	var changes []ops.NodeChange
	leaving := map[*workload]int{}
	for _, n := range d.balancerPending {
		if n.DrainAnnotation.Excluded || !n.Excluded() && canLeaveBalancer(n, leaving) {
			change := d.cordonChange(n)
			change.Excluded, change.DrainAnnotation.Excluded = !n.DrainAnnotation.Excluded, !n.DrainAnnotation.Excluded
			changes = append(changes, change)
		}
	}
	if changes == nil {
		return nil
	}
	return d.decide("drain", Decision{Verb: ChangeNodes, Changes: changes, Reason: "the load balancer label to be updated on " + changes[0].Node.Name})
}
