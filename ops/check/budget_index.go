package check

import (
	"cmp"
	"slices"

	"akspool/ops"
	"akspool/ops/seq"
)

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
