package diagnose

import (
	"fmt"

	"akspool/ops"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

// The rules in this file explain what Azure is doing to a pool's nodes, or has left undone.

// upgradeEvidence says how far a running upgrade has got.
func (s poolInquiry) upgradeEvidence() (found []Evidence) {
	if !s.Kube.Known() || !s.Kube.Value.Upgrading(s.pool) {
		return nil
	}
	if at := s.Kube.Value.UpgradeAt(s.pool.Name); len(at) > 0 {
		found = append(found, s.fromKube("the upgrade is at %s", at[0]))
	}
	if outdated := s.Kube.Value.Outdated(s.pool); outdated != "" {
		found = append(found, s.fromKube("%s", outdated))
	}
	return found
}

// heldUpgrade finds a budget that keeps Azure from draining a node, in an upgrade or a scale-in.
func (s poolInquiry) heldUpgrade() *Cause {
	if !s.Kube.Known() || s.pool.Claimed {
		return nil
	}
	operation := "upgrade"
	if s.pool.State == "Scaling" && len(s.nodes()) > s.pool.Count {
		operation = "scale-in"
	} else if !s.Kube.Value.Upgrading(s.pool) {
		return nil
	}
	stuck := seq.Filter(s.Kube.Value.UpgradeAt(s.pool.Name), func(u ops.NodeUpgrade) bool { return u.Stuck })
	if len(stuck) == 0 {
		return nil
	}
	cause := &Cause{
		ID: BudgetBlocks, Summary: fmt.Sprintf("Disruption budget %s blocks the %s of pool %s", stuck[0].Budget, operation, s.pool.Name),
		Brief: operation + " held by a budget", Nodes: seq.Map(stuck, func(u ops.NodeUpgrade) string { return u.Node.Name }), leads: true,
		Effects: []string{fmt.Sprintf("pool %s is %s, and accepts no other change until that ends", s.pool.Name, s.pool.State)},
		Fix:     s.budgetRemedy(stuck[0]) + ", and Azure will continue. Otherwise the operation fails when the pool's drain timeout ends.",
		Offers:  []ops.Offer{s.offer(ops.Abort, "Abort the operation (%s)", s.pool.State)},
	}
	for _, u := range stuck[:min(len(stuck), 6)] {
		cause.Evidence = append(cause.Evidence, s.refusal(u))
	}
	if outdated := s.Kube.Value.Outdated(s.pool); outdated != "" {
		cause.Evidence = append(cause.Evidence, s.fromKube("%s", outdated))
	}
	s.addDuration(cause, s.pool.Name, s.pool.State)
	return cause
}

func (s poolInquiry) refusal(u ops.NodeUpgrade) Evidence {
	if budgets := s.Kube.Value.BudgetsOf(u.Pod); len(budgets) > 1 {
		return s.fromKube("pod %s cannot be evicted from %s, because several budgets cover it: %s", u.Pod, u.Node.Name, txt.Enumerate(seq.Map(budgets, (*ops.Budget).String), 3))
	}
	b := u.Budget
	return s.fromKube("budget %s has %s and %d of %d pods healthy, so pod %s cannot be evicted from %s", b, b.Rule, b.Healthy, b.Expected, u.Pod, u.Node.Name)
}

func (s poolInquiry) budgetRemedy(u ops.NodeUpgrade) string {
	switch {
	case len(s.Kube.Value.BudgetsOf(u.Pod)) > 1:
		return "Leave the pod under one budget only"
	case !u.Budget.Shut():
		return "Repair the budget's pods that are failing or Pending"
	case u.Budget.Operated:
		return "An operator owns the budget, and would undo an edit. Move the pod with the operator's own tools"
	}
	return "Relax the budget so that it allows an eviction"
}

// addStoppedUpgrade tells a Failed or Canceled pool's cause what the nodes still run, and reports whether an upgrade was left undone.
func (s poolInquiry) addStoppedUpgrade(cause *Cause) bool {
	if !s.Kube.Known() {
		return false
	}
	k := s.Kube.Value
	outdated := k.Outdated(s.pool)
	if outdated == "" {
		return false
	}
	if cause.ID != Broken {
		cause.Effects = append(cause.Effects, outdated)
		return true
	}
	cause.Summary += ", with " + outdated
	cause.Fix = "Fix what made it stop, then retry. Azure then drains and reimages the remaining nodes."
	for _, n := range s.nodes() {
		if u := k.DrainOf(n); u.Stuck {
			cause.Evidence = append(cause.Evidence, s.refusal(u))
			cause.Fix = s.budgetRemedy(u) + ", then retry. Azure then drains and reimages the remaining nodes."
			break
		}
	}
	return true
}
