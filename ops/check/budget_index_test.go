package check

import (
	"slices"
	"testing"

	"k8s.io/apimachinery/pkg/labels"

	"akspool/ops"
	"akspool/ops/facts"
)

func TestTheIndexFindsEveryBudgetOfAPod(t *testing.T) {
	kube := &ops.Kube{Budgets: []*ops.Budget{{Namespace: "shop", Selector: labels.Nothing()}}}
	for _, text := range []string{"", "!role", "app", "app in (db,web)", "app in (web)", "app!=db", "app=db,role=primary", "app=db,role=replica", "app=web", "role="} {
		selector, err := labels.Parse(text)
		if err != nil {
			t.Fatal(err)
		}
		kube.Budgets = append(kube.Budgets, &ops.Budget{Namespace: "shop", Name: text, Selector: selector}, &ops.Budget{Namespace: "other", Name: text, Selector: selector})
	}
	s := &Subject{Facts: &facts.Set{}}
	facts.Kubernetes.Put(s.Facts, "", ops.ReadingOf(kube, nil))
	for _, set := range []labels.Set{nil, {"app": "web"}, {"app": "db", "role": "primary"}, {"app": "db", "role": "replica"}, {"role": ""}} {
		p := &ops.Pod{Namespace: "shop", Labels: set}
		if got, want := s.budgetsOf(p), kube.BudgetsOf(p); !slices.Equal(got, want) {
			t.Errorf("a pod with %v has %v, want %v", set, got, want)
		}
	}
}
