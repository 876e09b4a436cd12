package rotate

import (
	"fmt"
	"slices"

	"akspool/ops"
)

// evict takes from the current batch every pod that can go now.
func (d drain) evict() *Decision {
	var pods []*ops.Pod
	var dead *ops.Node
	for _, n := range d.nodes {
		if !d.begun(n) {
			continue
		}
		left := occupants(n, d.accept)
		if len(left) > 0 && !n.Ready {
			dead = n
		}
		pods = append(pods, left...)
	}
	if len(pods) == 0 {
		return nil
	}
	living := slices.DeleteFunc(slices.Clone(pods), func(p *ops.Pod) bool { return p.Terminating })
	if len(living) == 0 {
		wait := Decision{Verb: Wait, Reason: fmt.Sprintf("pod %s to terminate", pods[0]), Remedy: "Look at its finalizers and its grace period."}
		if dead != nil {
			wait.Reason = fmt.Sprintf("the pods of %s to terminate, which they cannot while it is not Ready", dead.Name)
			wait.Remedy = orAccept("Repair the node", ops.CheckDeadNode)
		}
		return d.decide("drain", wait)
	}
	if obstacle := d.needsConsent(living); obstacle != nil {
		return obstacle
	}
	decision := d.choose(living, len(living) == len(pods))
	if decision.Verb == Evict {
		// Asked again for each eviction: a budget can hold a batch up for long enough to fill the room.
		if obstacle := d.needsRoom(pods); obstacle != nil {
			return obstacle
		}
	}
	return d.decide("drain", decision)
}

// choose spends what the budgets allow. It also keeps one Ready pod of each replicated workload, budget or not.
func (d drain) choose(pods []*ops.Pod, noneTerminating bool) Decision {
	available := availability(d.seen.Kube)
	spent := map[*ops.Budget]int{}
	var chosen []*ops.Pod
	var held Decision
	for _, p := range pods {
		budgets := d.seen.Kube.BudgetsOf(p)
		refusal := budgetRefusal(p, budgets, spent)
		// Whether a budget lets a crashing pod go is for the server to say, and a bypass asks it first.
		guarded := refusal != "" || len(budgets) > 0 && p.Running && !p.Ready
		switch {
		case p.Ready && available[p.Owner] <= 1 && d.replicated(p.Owner):
			held = Decision{
				Verb: Wait, Reason: fmt.Sprintf("a second Ready pod of %s %s before its last one goes", p.Owner.Kind, p.Owner),
				Remedy: orAccept("Repair the workload", ops.CheckHealthGate),
			}
		case guarded && d.accept.CoversAll(ops.CheckBypassBudget) && noneTerminating && len(chosen) == 0 && d.gate() == nil:
			return Decision{Verb: Evict, Pods: []*ops.Pod{p}, Bypass: true, Reason: fmt.Sprintf("the removal of pod %s", p)}
		case refusal != "":
			held = Decision{Verb: Wait, Reason: refusal, Remedy: budgetRemedy}
		default:
			chosen = append(chosen, p)
			if p.Ready {
				available[p.Owner]--
				for _, b := range budgets {
					spent[b]++
				}
			}
		}
	}
	if len(chosen) == 0 {
		return held
	}
	return Decision{Verb: Evict, Pods: chosen, Reason: fmt.Sprintf("the eviction of pod %s", chosen[0]), Remedy: budgetRemedy}
}

var budgetRemedy = orAccept("Add a replica or relax the budget", ops.CheckBypassBudget)

// budgetRefusal predicts the API server's answer, to spare it requests that it would refuse. The server still
// judges every eviction, and alone those of pods that are not Ready.
func budgetRefusal(p *ops.Pod, budgets []*ops.Budget, spent map[*ops.Budget]int) string {
	switch {
	case len(budgets) > 1 && p.Running:
		return fmt.Sprintf("pod %s to be under one disruption budget only: Kubernetes evicts none under both %s and %s", p, budgets[0], budgets[1])
	case len(budgets) == 1 && p.Ready && spent[budgets[0]] >= budgets[0].Allowed:
		b := budgets[0]
		return fmt.Sprintf("disruption budget %s (%s, %d healthy) to let pod %s go", b, b.Rule, b.Healthy, p)
	}
	return ""
}

// replicated goes by the marks for an operator's own kind, whose wish akspool cannot read.
func (d drain) replicated(id ops.WorkloadID) bool {
	switch w := d.seen.Kube.Workloads[id]; {
	case d.accept.CoversAll(ops.CheckHealthGate):
		return false
	case w != nil || slices.Contains(watchedKinds, id.Kind):
		return w != nil && w.Wanted > 1
	}
	return slices.ContainsFunc(d.nodes, func(n *ops.Node) bool {
		return d.begun(n) && slices.ContainsFunc(n.Mark.Workloads, func(was ops.Availability) bool { return was.WorkloadID == id && was.Available > 1 })
	})
}
