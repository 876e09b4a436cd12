package plan

import (
	"fmt"
	"slices"
	"strings"

	"akspool/ops"
)

func blockingBudgets(s *subject) []ops.Finding {
	if s.is(ops.Stop) {
		return nil // nothing is evicted: the machines just stop
	}
	inNamespace := map[string]*ops.Kube{}
	for _, budgets := range grouped(s.kube.Budgets, func(b *ops.Budget) string { return b.Namespace }) {
		inNamespace[budgets[0].Namespace] = &ops.Kube{Budgets: budgets}
	}
	held := map[*ops.Budget][]*ops.Pod{}
	var twice []*ops.Pod
	for _, p := range s.evictees() {
		// The API server lets a pod that has not started go, whatever its budgets say.
		if !p.Running || inNamespace[p.Namespace] == nil {
			continue
		}
		switch budgets := inNamespace[p.Namespace].BudgetsOf(p); {
		case len(budgets) > 1:
			twice = append(twice, p)
		case len(budgets) == 1 && budgets[0].Allowed == 0:
			held[budgets[0]] = append(held[budgets[0]], p)
		}
	}
	var findings []ops.Finding
	for _, b := range s.kube.Budgets {
		if len(held[b]) > 0 {
			findings = append(findings, s.budgetFinding(b, held[b]))
		}
	}
	for _, pods := range grouped(twice, ownerOf) {
		var names []string
		for _, b := range s.kube.BudgetsOf(pods[0]) {
			names = append(names, b.String())
		}
		findings = append(findings, s.refusedEviction("Delete one of the budgets, or narrow its selector.",
			"Kubernetes evicts no pod that is under more than one disruption budget: %s cover %s", strings.Join(names, " and "), podsOf(pods)))
	}
	return abridged(findings)
}

func (s *subject) budgetFinding(b *ops.Budget, pods []*ops.Pod) ops.Finding {
	var names []string
	for _, p := range pods {
		names = append(names, p.String())
	}
	held := ops.Enumerate(names, 3)
	if b.Required >= b.Expected && slices.ContainsFunc(pods, func(p *ops.Pod) bool { return p.Ready }) {
		return s.refusedEviction("Add a replica, or relax the budget to maxUnavailable 1.",
			"disruption budget %s (%s) can never allow an eviction: it requires %d healthy of %s, and holds %s",
			b, b.Rule, b.Required, ops.Plural(b.Expected, "pod"), held)
	}
	return warning("Repair its unhealthy pods, or the drain waits for them.",
		"disruption budget %s (%s) allows no eviction now: %d of %s healthy, %d required; it covers %s",
		b, b.Rule, b.Healthy, ops.Plural(b.Expected, "pod"), b.Required, held)
}

// refusedEviction blocks, unless Azure may pick other nodes or the operator has agreed to go around budgets.
func (s *subject) refusedEviction(fix, format string, args ...any) ops.Finding {
	f := predicted(fix, format, args...)
	switch {
	case s.shrinks() && s.to.Count > 0:
		return warning(fix, "%s; the scale-in can fail if Azure picks such a node", f.Message)
	case s.drains() && s.change.Accept.CoversAll(ops.CheckBypassBudget):
		f.Severity, f.Accepted = ops.Warning, true
		f.Message += "; such pods will be deleted without an eviction"
	case s.drains():
		f.Fix += fmt.Sprintf(" --accept %s starts and waits for that; --accept %s deletes the pods.", ops.CheckBudget, ops.CheckBypassBudget)
	}
	return f
}

func barePods(s *subject) []ops.Finding {
	var findings []ops.Finding
	for _, p := range s.evictees() {
		if p.Bare() {
			findings = append(findings, s.loss("Give it a controller, or move it yourself.", "pod %s on %s has no controller, so nothing would make it again", p, p.Node))
		}
	}
	return abridged(findings)
}

func localData(s *subject) []ops.Finding {
	var findings []ops.Finding
	for _, pods := range grouped(slices.DeleteFunc(s.evictees(), func(p *ops.Pod) bool { return len(p.LocalData) == 0 }), ownerOf) {
		findings = append(findings, s.loss("Save the data first, unless it is only a cache.",
			"%s would lose the data in %s", podsOf(pods), strings.Join(pods[0].LocalData, ", ")))
	}
	return abridged(findings)
}

func runningJobs(s *subject) []ops.Finding {
	var findings []ops.Finding
	for _, pods := range grouped(slices.DeleteFunc(s.evictees(), func(p *ops.Pod) bool { return p.Owner.Kind != "Job" || !p.Running }), ownerOf) {
		findings = append(findings, warning("Let it finish first, if its work is long or must not be repeated.",
			"%s would be interrupted, which may count against its backoff limit", podsOf(pods)))
	}
	return abridged(findings)
}

// loss needs consent where akspool evicts. Where Azure does, it is a warning.
func (s *subject) loss(fix, format string, args ...any) ops.Finding {
	switch {
	case s.drains():
		return predicted(fix, format, args...)
	case s.is(ops.Scale) && s.to.Count > 0:
		return warning(fix, "if Azure picks its node, "+format, args...)
	}
	return warning(fix, format, args...)
}

// judgeOccupied guards a stop, as Azure's documentation does not say that it drains.
func judgeOccupied(s *subject) []ops.Finding {
	anyway := s.another(ops.Stop, "Stop without draining")
	anyway.Change.Drain.None = true
	if s.kube == nil {
		f := refusal("--no-drain stops it all the same.", "Kubernetes cannot be read, so it is not known which pods stopping %s would kill", s.from.Name)
		f.Offers = []ops.Offer{anyway}
		return []ops.Finding{f}
	}
	pods := s.evictees()
	if len(pods) == 0 {
		return nil
	}
	drain := s.another(ops.DrainNodes, "Drain its nodes first")
	drain.Change.Nodes = nodeNames(s.outgoing())
	f := refusal("Drain its nodes, then stop it. --no-drain stops it all the same.", "stopping %s would kill %s", s.from.Name, ops.Plural(len(pods), "pod"))
	f.Offers = []ops.Offer{drain, anyway}
	return []ops.Finding{f}
}
