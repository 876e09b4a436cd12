package rotate

import (
	"fmt"
	"slices"
	"time"

	"akspool/ops"
)

// maxEvictions bounds one decision, so that the next ones rest on a fresh view.
const maxEvictions = 200

// evict picks every pod of the begun nodes that can be evicted now. stuck means that the other pods wait for something
// that the drain has not started, so that waiting alone will not help.
func (d drain) evict() (decision *Decision, stuck bool) {
	var living, ending []*pod
	for _, n := range d.active {
		for _, p := range n.toEvict {
			if !p.Terminating {
				living = append(living, p)
			} else if !knownToBeOff(n.Node, d.accept) {
				ending = append(ending, p)
			}
		}
	}
	if len(living) == 0 {
		return d.awaitTermination(ending), false
	}
	if obstacle := needsConsent(living, d.accept); obstacle != nil {
		return obstacle, false
	}
	c := d.choose(living, len(ending) == 0)
	if len(c.chosen) == 0 {
		return d.decide(c.stage(), d.explain(c.held, c.why)), c.stuck && len(ending) == 0
	}
	// Room is checked at each eviction, because other pods can fill it while a budget delays the batch.
	var obstacle *Decision
	if d.continuous() {
		c.chosen, obstacle = d.thoseThatFit(c.chosen, ending)
	} else {
		obstacle = d.needsRoom(d.shortage(slices.Concat(living, ending)))
	}
	if obstacle != nil {
		return obstacle, false
	}
	eviction := Decision{Reason: fmt.Sprintf("the eviction of pod %s", c.chosen[0])}
	if _, again := d.refusals[c.chosen[0].UID]; again {
		eviction = d.explain(c.chosen[0], byBudget)
	}
	eviction.Verb, eviction.Pods, eviction.Bypass = Evict, opsPods(c.chosen), c.bypass
	return d.decide("drain", eviction), false
}

// evictSiblings helps a stuck drain that has no room for another whole node. A database operator can promote only a
// replica that has moved, so this evicts the pods that share a held pod's workload but not its budget.
func (d drain) evictSiblings() *Decision {
	held := podsToEvict(d.active)
	if len(held) == 0 {
		return nil
	}
	siblings := slices.DeleteFunc(podsToEvict(d.notBegun()), func(p *pod) bool {
		at := slices.IndexFunc(held, func(h *pod) bool { return h.workload == p.workload })
		return at < 0 || p.Terminating || slices.Equal(d.budgetsOf(held[at]), d.budgetsOf(p))
	})
	if needsConsent(siblings, d.accept) != nil {
		return nil
	}
	chosen, _ := d.thoseThatFit(d.choose(siblings, false).chosen, nil)
	if len(chosen) == 0 {
		return nil
	}
	return d.decide("drain", Decision{Verb: Evict, Pods: opsPods(chosen), Reason: fmt.Sprintf("the eviction of pod %s", chosen[0])})
}

func (d drain) awaitTermination(ending []*pod) *Decision {
	if len(ending) == 0 {
		return nil
	}
	if at := slices.IndexFunc(ending, func(p *pod) bool { return !p.node.Ready }); at >= 0 {
		dead := ending[at].Node
		wait := Decision{Verb: Wait, Reason: fmt.Sprintf("the pods of %s to terminate, which they cannot while it is not Ready", dead)}
		return d.decide("drain", wait.withRemedy("Repair the node", ops.CheckDeadNode.For(dead)))
	}
	return d.decide("drain", Decision{Verb: Wait, Reason: fmt.Sprintf("pod %s to terminate", ending[0]), Remedy: "Look at its finalizers and its grace period."})
}

// holdReason is why a pod is not evicted yet. If several apply, the message reports the last in this order.
type holdReason int

const (
	notHeld    holdReason = iota
	byBalancer            // it is the last in the load balancer, and a pod outside it goes first
	byShare               // a quarter of its workload is down, and it has no budget to say that more may be
	byFailure             // its workload was broken, and has not recovered from the last eviction
	byLastPod             // it is its workload's last Ready pod
	byBudget              // or by a webhook
	byRecovery            // it may go although its workload is short of pods, but they are still starting
)

// evictionRound is one round of evictions.
type evictionRound struct {
	drain
	chosen []*pod
	bypass bool
	held   *pod // the pod that the message names
	why    holdReason
	stuck  bool

	states           map[*workload]*workloadState
	spentNow         map[*ops.Budget]int
	awaitingOperator map[*workload][]*pod // the pods that their operator has just been asked to move
}

// workloadState is a workload's availability once the pods chosen in this round are gone.
type workloadState struct {
	have, need, inBalancer, pods int
	recovering, mayStayDown      bool
}

func (c *evictionRound) stage() string {
	if c.why == byRecovery {
		return untimedStage
	}
	return "drain"
}

// choose picks as many pods as the budgets allow. It keeps one Ready pod of each replicated workload, even without a
// budget.
func (d drain) choose(pods []*pod, noneEnding bool) *evictionRound {
	c := &evictionRound{drain: d, stuck: true, states: map[*workload]*workloadState{}, spentNow: map[*ops.Budget]int{}, awaitingOperator: map[*workload][]*pod{}}
	for _, p := range pods {
		if r, refused := d.refusals[p.UID]; refused && d.now.Sub(r.since) < min(2*time.Minute, timeout(d.opts)/4) {
			c.awaitingOperator[p.workload] = append(c.awaitingOperator[p.workload], p)
		}
	}
	for _, p := range pods {
		t := c.stateOf(p.workload)
		why := c.workloadHolds(p, t, d.automatic())
		if why == notHeld {
			if noneEnding && len(c.chosen) == 0 && c.mayBypass(p) {
				c.chosen, c.bypass = []*pod{p}, true
				return c
			}
			why = c.budgetHolds(p, t)
		}
		if why != notHeld {
			c.hold(p, why)
		} else if c.take(p, t); len(c.chosen) == maxEvictions && !d.seen.predicted {
			break
		}
	}
	return c
}

func (c *evictionRound) stateOf(w *workload) *workloadState {
	if c.states[w] == nil {
		t := &workloadState{inBalancer: w.inBalancer, mayStayDown: c.mayStayDown(w)}
		t.have, t.need = c.haveAndNeed(w)
		t.recovering = c.recovering(w, t.need, timeout(c.opts))
		c.states[w] = t
	}
	return c.states[w]
}

func (c *evictionRound) workloadHolds(p *pod, t *workloadState, byShares bool) holdReason {
	if !p.Ready || !p.Replaced() {
		return notHeld
	}
	w, short := p.workload, t.need-t.have
	last := t.have <= 1 && c.wanted(w, t.need) > 1
	overShare := byShares && short >= ceilDiv(t.need, 4) && short > 0 && len(c.budgetsOf(p)) == 0
	switch {
	case t.mayStayDown && (last || overShare) && (t.recovering || t.pods > 0):
		return byRecovery
	case t.mayStayDown:
		return notHeld
	case last:
		return byLastPod
	case w.broken > 0 && short > 0 && !t.recovering && t.pods == 0:
		return byFailure
	case overShare:
		return byShare
	case t.inBalancer <= 1 && w.outOfBalancer > 0 && !p.node.Excluded():
		return byBalancer
	}
	return notHeld
}

// budgetRefuses predicts the API server's answer, to avoid requests that it would refuse. The server still judges every
// eviction, and no prediction is made for a pod that is not Ready.
func (c *evictionRound) budgetRefuses(p *pod) bool {
	budgets := c.budgetsOf(p)
	if len(budgets) != 1 {
		return len(budgets) > 1 && p.Running
	}
	b := c.budgets[budgets[0]]
	return p.Ready && c.spent[b]+c.spentNow[b] >= b.Allowed
}

func (c *evictionRound) mayBypass(p *pod) bool {
	// Whether a budget lets a crashing pod go is for the server to say, and a bypass asks it first.
	guarded := c.budgetRefuses(p) || len(c.budgetsOf(p)) > 0 && p.Running && !p.Ready
	return guarded && c.accept.Covers(ops.CheckBypassBudget, p.workload.id.String()) && c.gate() == nil
}

// budgetHolds does not hold a pod whose budget no recovery will open, because some operators take the refused request
// as their signal to move the pod:
// https://github.com/strimzi/drain-cleaner#how-does-it-work
func (c *evictionRound) budgetHolds(p *pod, t *workloadState) holdReason {
	budgets, closed := c.budgetsOf(p), c.budgetRefuses(p)
	r, refused := c.refusals[p.UID]
	sameBudgets := func(other *pod) bool { return slices.Equal(c.budgetsOf(other), budgets) }
	switch {
	case closed && (len(budgets) > 1 || t.have < t.need || !c.heldForLong(p)):
		return byBudget
	case refused && c.now.Before(r.next) && (closed || len(budgets) == 0 || r.budget == c.budgets[budgets[0]]):
		return byBudget
	case !refused && p.Ready && slices.ContainsFunc(c.awaitingOperator[p.workload], sameBudgets):
		return byBudget // one at a time, whatever the operator would do with more
	case closed:
		c.awaitingOperator[p.workload] = append(c.awaitingOperator[p.workload], p)
	}
	return notHeld
}

// heldForLong reports whether a pod is held for longer than a controller needs to recount its pods.
func (c *evictionRound) heldForLong(p *pod) bool {
	_, refused := c.refusals[p.UID]
	shut := slices.ContainsFunc(c.budgetsOf(p), func(at int) bool { return c.budgets[at].Shut() })
	return refused || shut || c.now.Sub(p.workload.changed) >= min(30*time.Second, timeout(c.opts)/4)
}

func (c *evictionRound) hold(p *pod, why holdReason) {
	_, refused := c.refusals[p.UID]
	if why > c.why || why == c.why && refused {
		c.held, c.why = p, why
	}
	c.stuck = c.stuck && why != byRecovery && (len(c.awaitingOperator[p.workload]) > 0 || c.heldForLong(p))
}

func (c *evictionRound) take(p *pod, t *workloadState) {
	c.chosen, t.pods = append(c.chosen, p), t.pods+1
	if !p.Ready {
		return
	}
	if t.have--; !p.node.Excluded() {
		t.inBalancer--
	}
	for _, at := range c.budgetsOf(p) {
		c.spentNow[c.budgets[at]]++
	}
}

// explain returns the wait for a held pod, with its reason and remedy.
func (d drain) explain(p *pod, why holdReason) Decision {
	w := p.workload
	wait := func(format string, args ...any) Decision {
		return Decision{Verb: Wait, Reason: fmt.Sprintf(format, args...)}
	}
	switch budgets := d.budgetsOf(p); {
	case why == byLastPod:
		return wait("a second Ready pod of %s %s before its last one is evicted", w.id.Kind, w.id).withRemedy("Repair the workload", ops.CheckHealthGate.For(w.id.String()))
	case why == byBalancer:
		return wait("another pod of %s %s to be Ready in the load balancer", w.id.Kind, w.id).withRemedy("Repair the workload", ops.CheckHealthGate.For(w.id.String()))
	case why != byBudget:
		return d.awaitRecovery(w)
	case len(budgets) > 1:
		return wait("pod %s to be under one disruption budget only: Kubernetes evicts none under both %s and %s", p, d.budgets[budgets[0]], d.budgets[budgets[1]]).
			withRemedy("Delete one of the budgets", ops.CheckBypassBudget.For(w.id.String()))
	case len(budgets) == 0 || p.Ready && d.budgets[budgets[0]].Allowed > 0 && d.refusals[p.UID].reason != "":
		decision := wait("an eviction to be allowed: %s", d.refusals[p.UID].reason)
		decision.Remedy = "Check the log of the admission webhook, or of the operator that runs the webhook."
		return decision
	}
	b := d.budgets[d.budgetsOf(p)[0]]
	decision := wait("disruption budget %s (%s, %d healthy) to let pod %s go", b, b.Rule, b.Healthy, p)
	if b.Operated {
		decision.Remedy = "An operator owns the budget, and has to move the pod itself: look at its status and its log."
		if d.opts.Surge > 0 && d.waiting > 0 {
			decision.Remedy += " It may need a replica on the new pool, which has little room under --surge."
		}
		return decision
	}
	if b.Healthy < b.Expected {
		return decision.withRemedy("Repair the workload or relax the budget", ops.CheckBypassBudget.For(w.id.String()))
	}
	return decision.withRemedy("Add a replica or relax the budget", ops.CheckBypassBudget.For(w.id.String()))
}
