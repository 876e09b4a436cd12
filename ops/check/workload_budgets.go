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
	// The API server evicts a pod that has not started, regardless of its budgets.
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
		return s.refusedEviction(pods, true, "Do not edit the budget. The drain signals the operator with a cordon and an eviction request, and waits for it to move the pods.",
			"disruption budget %s (%s) belongs to an operator, and allows no eviction until the operator acts; it covers %s", b, b.Rule, held)
	case shut:
		return s.refusedEviction(pods, false, "Add a replica, or relax the budget to maxUnavailable 1.",
			"disruption budget %s (%s) can never allow an eviction: it requires %d healthy of %s, and covers %s",
			b, b.Rule, b.Required, txt.Plural(b.Expected, "pod"), held)
	}
	fix := "Repair its unhealthy pods, or the drain waits for them."
	if b.Operated {
		fix = "Its operator allows evictions once the pods are healthy, and the drain waits for that."
	}
	f := about(pods, warning(fix, "disruption budget %s (%s) allows no eviction now: %d of %s healthy, %d required; it covers %s",
		b, b.Rule, b.Healthy, txt.Plural(b.Expected, "pod"), b.Required, held))
	if s.drains() && !b.Operated && b.Healthy == 0 {
		f.Instead = askingConsent(f, ops.CheckBypassBudget).Accept
		f.Fix += fmt.Sprintf(" None of them is healthy. To delete them instead, give %s.", f.Instead.Flags())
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
		fix = "Operators own these budgets. Check their settings to see why they overlap."
	} else if len(own) < len(names) {
		fix = fmt.Sprintf("An operator manages these pods, so delete %s or narrow its selector.", own[0])
	}
	return s.refusedEviction(pods, slices.ContainsFunc(budgets, operated), fix,
		"Kubernetes cannot evict a pod that has more than one disruption budget: %s cover %s", strings.Join(names, " and "), podsOf(pods))
}

// refusedEviction returns a blocker, or a warning if Azure may pick other nodes.
func (s *Subject) refusedEviction(pods []*ops.Pod, byOperator bool, fix, format string, args ...any) ops.Finding {
	f := about(pods, OverridableBlocker(fix, format, args...))
	switch bypassed := seq.Filter(f.Objects, s.bypasses); {
	case s.azurePicks():
		return about(pods, warning(fix, "%s; the scale-in can fail if Azure picks such a node", f.Message))
	case len(bypassed) > 0:
		f.Message += fmt.Sprintf("; the pods of %s will be deleted without an eviction", strings.Join(bypassed, ", "))
	case s.drains() && !byOperator:
		f.Instead = askingConsent(f, ops.CheckBypassBudget).Accept
		f.Fix += fmt.Sprintf(" With consent, the drain starts and waits for the fix. To delete the pods instead, give %s.", f.Instead.Flags())
	}
	return f
}

// BudgetIndex indexes each budget by a label that it requires, because one namespace can have a thousand budgets.
type BudgetIndex map[podLabel][]*ops.Budget

// podLabel has no key for the budgets that require no particular value.
type podLabel struct{ namespace, key, value string }

func IndexBudgets(budgets []*ops.Budget) BudgetIndex {
	index := BudgetIndex{}
	for _, b := range budgets {
		at := podLabel{namespace: b.Namespace}
		requirements, _ := b.Selector.Requirements()
		for _, r := range requirements {
			// Use the rarest label, because many budgets may share one such as part-of.
			value, exact := b.Selector.RequiresExactMatch(r.Key())
			if label := (podLabel{b.Namespace, r.Key(), value}); exact && (at.key == "" || len(index[label]) < len(index[at])) {
				at = label
			}
		}
		index[at] = append(index[at], b)
	}
	return index
}

func (s *Subject) budgetsOf(p *ops.Pod) []*ops.Budget {
	if s.budgets == nil {
		s.budgets = IndexBudgets(s.Kube().Budgets)
	}
	return s.budgets.Of(p)
}

// Of returns the budgets that cover a pod, sorted by name.
func (index BudgetIndex) Of(p *ops.Pod) []*ops.Budget {
	covers := func(b *ops.Budget) bool { return b.Covers(p) }
	covering := seq.Filter(index[podLabel{namespace: p.Namespace}], covers)
	for key, value := range p.Labels {
		covering = append(covering, seq.Filter(index[podLabel{p.Namespace, key, value}], covers)...)
	}
	slices.SortFunc(covering, func(a, b *ops.Budget) int { return cmp.Compare(a.Name, b.Name) })
	return covering
}
