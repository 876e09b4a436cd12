package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"akspool/ops"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

func operated(b *ops.Budget) bool { return b.Operated }

func blockingBudgets(s *Subject) []ops.Finding {
	if s.Effects.StopsNodes {
		return nil // nothing is evicted: the machines just stop
	}
	held := map[*ops.Budget][]*ops.Pod{}
	var twice []*ops.Pod
	// The API server lets a pod that has not started go, whatever its budgets say.
	for _, p := range seq.Filter(s.podsToEvict(), func(p *ops.Pod) bool { return p.Running }) {
		switch budgets := s.budgetsOf(p); {
		case len(budgets) > 1:
			twice = append(twice, p)
		case len(budgets) == 1 && budgets[0].Allowed == 0:
			held[budgets[0]] = append(held[budgets[0]], p)
		}
	}
	var findings []ops.Finding
	for _, b := range s.Kube().Budgets {
		if len(held[b]) > 0 {
			findings = append(findings, s.budgetFinding(b, held[b]))
		}
	}
	for _, pods := range byWorkload(twice) {
		findings = append(findings, s.overlapFinding(s.budgetsOf(pods[0]), pods))
	}
	return findings
}

func (s *Subject) budgetFinding(b *ops.Budget, pods []*ops.Pod) ops.Finding {
	names := seq.Map(pods, (*ops.Pod).String)
	held := txt.Enumerate(names, 3)
	shut := b.Required >= b.Expected && slices.ContainsFunc(pods, func(p *ops.Pod) bool { return p.Ready })
	switch {
	case shut && b.Operated:
		return s.refusedEviction(pods, true, "Leave the budget as it is. The drain signals the operator with a cordon and an eviction request, and gives it time to move the pods.",
			"disruption budget %s (%s) belongs to an operator, and allows no eviction until that has acted; it holds %s", b, b.Rule, held)
	case shut:
		return s.refusedEviction(pods, false, "Add a replica, or relax the budget to maxUnavailable 1.",
			"disruption budget %s (%s) can never allow an eviction: it requires %d healthy of %s, and holds %s",
			b, b.Rule, b.Required, txt.Plural(b.Expected, "pod"), held)
	}
	fix := "Repair its unhealthy pods, or the drain waits for them."
	if b.Operated {
		fix = "Its operator opens it once the pods are healthy, and the drain gives it time to."
	}
	f := about(pods, warning(fix, "disruption budget %s (%s) allows no eviction now: %d of %s healthy, %d required; it covers %s",
		b, b.Rule, b.Healthy, txt.Plural(b.Expected, "pod"), b.Required, held))
	if s.drains() && !b.Operated && b.Healthy == 0 {
		f.Fix += fmt.Sprintf(" None of them serves: to delete them instead, give %s.", asking(f, ops.CheckBypassBudget).Accept.Flags())
	}
	return f
}

func (s *Subject) overlapFinding(budgets []*ops.Budget, pods []*ops.Pod) ops.Finding {
	var names, own []string
	for _, b := range budgets {
		if names = append(names, b.String()); !b.Operated {
			own = append(own, b.String())
		}
	}
	fix := "Delete one of the budgets, or narrow its selector."
	if len(own) == 0 {
		fix = "Operators own these budgets: see in their settings why they overlap."
	} else if len(own) < len(names) {
		fix = fmt.Sprintf("An operator looks after these pods, so delete %s or narrow its selector.", own[0])
	}
	return s.refusedEviction(pods, slices.ContainsFunc(budgets, operated), fix,
		"Kubernetes evicts no pod that is under more than one disruption budget: %s cover %s", strings.Join(names, " and "), podsOf(pods))
}

// refusedEviction blocks, unless Azure may pick other nodes.
func (s *Subject) refusedEviction(pods []*ops.Pod, byOperator bool, fix, format string, args ...any) ops.Finding {
	f := about(pods, OverridableBlocker(fix, format, args...))
	switch bypassed := seq.Filter(f.Objects, s.bypasses); {
	case s.azurePicks():
		return about(pods, warning(fix, "%s; the scale-in can fail if Azure picks such a node", f.Message))
	case len(bypassed) > 0:
		f.Message += fmt.Sprintf("; the pods of %s will be deleted without an eviction", strings.Join(bypassed, ", "))
	case s.drains() && !byOperator:
		f.Fix += fmt.Sprintf(" With consent the drain starts and waits for that. To delete the pods instead, give %s.", asking(f, ops.CheckBypassBudget).Accept.Flags())
	}
	return f
}

// budgetIndex files each budget under a label that it requires, as one namespace can have a thousand of them.
type budgetIndex map[podLabel][]*ops.Budget

// podLabel has no key for the budgets that require no particular value.
type podLabel struct{ namespace, key, value string }

func indexBudgets(budgets []*ops.Budget) budgetIndex {
	index := budgetIndex{}
	for _, b := range budgets {
		at := podLabel{namespace: b.Namespace}
		requirements, _ := b.Selector.Requirements()
		for _, r := range requirements {
			// Of several labels the rarest is taken: many budgets may share one such as part-of.
			value, exact := b.Selector.RequiresExactMatch(r.Key())
			if label := (podLabel{b.Namespace, r.Key(), value}); exact && (at.key == "" || len(index[label]) < len(index[at])) {
				at = label
			}
		}
		index[at] = append(index[at], b)
	}
	return index
}

// budgetsOf are the budgets that cover a pod, by name.
func (s *Subject) budgetsOf(p *ops.Pod) []*ops.Budget {
	if s.budgets == nil {
		s.budgets = indexBudgets(s.Kube().Budgets)
	}
	covers := func(b *ops.Budget) bool { return b.Covers(p) }
	covering := seq.Filter(s.budgets[podLabel{namespace: p.Namespace}], covers)
	for key, value := range p.Labels {
		covering = append(covering, seq.Filter(s.budgets[podLabel{p.Namespace, key, value}], covers)...)
	}
	slices.SortFunc(covering, func(a, b *ops.Budget) int { return cmp.Compare(a.Name, b.Name) })
	return covering
}
