package diagnose

import (
	"cmp"
	"fmt"

	"akspool/ops"
	"akspool/ops/facts"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

// The rules in this file explain an unfinished rotation.

// rotation is the unfinished rotation that is moving pods off this pool.
func (s poolInquiry) rotation() (ops.Rotation, bool) {
	r, found := s.Cluster.RotationOf(s.pool.Name)
	in, _ := s.pool.Intent()
	return r, found && in != nil && in.Role == r.Role
}

func (s poolInquiry) rotationOffer(r ops.Rotation, kind ops.ChangeKind, label string) ops.Offer {
	offer := s.offer(kind, "%s", label)
	offer.Change.Pool = r.Pool
	return offer
}

// withRunner adds who is running the rotation. If someone is, it removes the offers, because they would be refused.
func (s poolInquiry) withRunner(r ops.Rotation, cause *Cause) *Cause {
	switch runner := facts.Lease.At(s.Set, r.Pool); {
	case runner.Value.Live():
		cause.Runner, cause.Offers = runner.Value.Holder, nil
		cause.Evidence = append(cause.Evidence, evidence(facts.Lease.Name, runner.Value.Renewed, "%s", runner.Value.Describe(s.Now)))
	case runner.Known():
		cause.Evidence = append(cause.Evidence, evidence(facts.Lease.Name, runner.At, "%s", runner.Value.Describe(s.Now)))
	case runner.Err != nil:
		cause.Evidence = append(cause.Evidence, evidence(facts.Lease.Name, s.Now, "whether anybody is running it is unknown: %s", runner.Err.Summary()))
	default:
		cause.Offers = nil // not before the Lease has been read
	}
	return cause
}

func (s poolInquiry) unfinished() *Cause {
	r, found := s.rotation()
	if !found && (s.asked == "" || !s.pool.Claimed || r.Pool == "") { // a question about the rotation's other pool gets it too
		return nil
	}
	cause := &Cause{
		ID: Unfinished, Summary: fmt.Sprintf("The %s of pool %s is unfinished", r.Goal.Noun(), r.Pool),
		Evidence: []Evidence{s.fromAzure("the tags of %s say that %s began it %s ago", s.pool.Name, cmp.Or(r.By, "someone"), txt.Brief(s.Now.Sub(r.Started)))},
		Fix:      "If nobody is running it, resume it or roll it back.", Offers: r.Offers(s.Cluster.ID),
	}
	if runner := facts.Lease.At(s.Set, r.Pool); runner.Value.Live() {
		cause.Summary = fmt.Sprintf("The %s of pool %s is being run by %s", r.Goal.Noun(), r.Pool, runner.Value.Holder)
		cause.Fix = "Wait for it to end, or pause it where it is running."
	} else if runner.Known() {
		cause.Fix = "Resume it or roll it back."
	}
	if r.Was.Autoscaler.On && !s.pool.Autoscaler.On {
		cause.Effects = append(cause.Effects, fmt.Sprintf("the autoscaler of %s is off until it ends", s.pool.Name))
	}
	if closed := ops.NodeNames(seq.Filter(s.nodes(), func(n *ops.Node) bool { return n.Cordoned })); len(closed) > 0 {
		cause.Effects = append(cause.Effects, txt.Plural(len(closed), "node")+" cordoned")
	}
	return s.withRunner(r, cause)
}

// budget finds a budget that refuses evictions although all its pods are healthy, so that waiting cannot help.
func (s poolInquiry) budget() *Cause {
	r, found := s.rotation()
	if !found || r.Direction == ops.Back {
		return nil
	}
	var operated *Cause
	for _, n := range s.nodes() {
		for _, p := range n.Pods {
			if !p.Moves() || p.Terminating {
				continue
			}
			for _, b := range s.Kube.Value.BudgetsOf(p) {
				switch {
				case b.Allowed > 0 || b.Healthy < b.Expected:
				case !b.Operated:
					return s.blockedBy(r, b, p)
				case operated == nil && n.Cordoned: // until the cordon, its operator has had no reason to act
					operated = s.blockedBy(r, b, p)
				}
			}
		}
	}
	return operated
}

func (s poolInquiry) blockedBy(r ops.Rotation, b *ops.Budget, p *ops.Pod) *Cause {
	cause := &Cause{
		ID: BudgetBlocks, Summary: fmt.Sprintf("Disruption budget %s blocks the %s of pool %s", b, r.Goal.Noun(), r.Pool),
		Evidence: []Evidence{s.fromKube("it has %s and %d healthy, so pod %s cannot be evicted from %s", b.Rule, b.Healthy, p, p.Node)},
		Offers:   r.Offers(s.Cluster.ID),
	}
	remedy, risk := "An operator owns this budget, and would undo an edit. Find out why it has not moved the pod, or move it with the operator's own tools", ""
	if !b.Operated {
		remedy, risk = "Add a replica or relax the budget", " Bypassing it takes the pod down until it has restarted."
		bypass := s.rotationOffer(r, ops.Resume, fmt.Sprintf("Resume, deleting the pods of %s that the budget refuses to evict", p.Workload()))
		bypass.Change.Accept = ops.Consents{ops.CheckBypassBudget.For(p.Workload().String())}
		cause.Offers = append(cause.Offers[1:], bypass)
	}
	if cause.Fix = remedy + ", then resume." + risk; facts.Lease.At(s.Set, r.Pool).Value.Live() {
		cause.Fix = remedy + ", and the run will continue. To do anything else, first pause it where it is running."
	}
	return s.withRunner(r, cause)
}
