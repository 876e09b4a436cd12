package audit

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"akspool/ops"
	"akspool/ops/check"
	"akspool/ops/facts"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

func blockingBudgets(s *subject) (findings []Finding) {
	kube := facts.Kubernetes.Get(s.Set)
	if !kube.Known() {
		return nil
	}
	k := kube.Value
	index, covered, replicas := check.IndexBudgets(k.Budgets), map[*ops.Budget][]*ops.Pod{}, map[ops.WorkloadID]int{}
	var twice []*ops.Pod
	for p := range k.Pods {
		// A drain leaves the pods of DaemonSets alone, and only has to wait for those of Jobs.
		if !p.Moves() || p.OfJob() || p.Terminating {
			continue
		}
		replicas[p.Workload()]++
		budgets := index.Of(p)
		if len(budgets) > 1 && slices.ContainsFunc(budgets, func(b *ops.Budget) bool { return !b.OfAKS }) {
			twice = append(twice, p)
		}
		for _, b := range budgets {
			covered[b] = append(covered[b], p)
		}
	}
	for _, b := range k.Budgets {
		pods := covered[b]
		// An operator moves its pods itself when their node is cordoned, as long as it has another to take over.
		if len(pods) == 0 || b.OfAKS || b.Operated && (len(pods) > 1 || replicas[pods[0].Workload()] > 1) {
			continue
		}
		if expected, shut := alwaysShut(k, b, pods); shut {
			findings = append(findings, s.shutBudget(k, b, pods, expected))
		}
	}
	for _, pods := range seq.Group(twice, func(p *ops.Pod) string { return fmt.Sprint(index.Of(p)) }) {
		findings = append(findings, s.overlap(index.Of(pods[0]), pods))
	}
	return findings
}

func workloadsOf(pods []*ops.Pod) []ops.WorkloadID {
	return seq.Map(seq.Group(pods, (*ops.Pod).Workload), func(same []*ops.Pod) ops.WorkloadID { return same[0].Workload() })
}

// alwaysShut reports whether a budget would allow no eviction if all its pods were there and healthy, and how many those are.
func alwaysShut(k *ops.Kube, b *ops.Budget, pods []*ops.Pod) (expected int, shut bool) {
	least, err := strconv.Atoi(strings.TrimPrefix(b.Rule, "minAvailable "))
	if err != nil {
		absolute := slices.Contains([]string{"maxUnavailable 0", "maxUnavailable 0%", "minAvailable 100%"}, b.Rule)
		return max(b.Expected, len(pods)), absolute || b.Expected > 0 && b.Required >= b.Expected
	}
	// The status of such a budget counts the pods that exist, which are too many during a rollout and too few during an outage.
	for _, same := range seq.Group(pods, (*ops.Pod).Workload) {
		if w := k.Workloads[same[0].Owner]; w != nil && b.Covers(w.Template) {
			expected += w.Wanted
		} else {
			expected += len(same)
		}
	}
	return expected, expected > 0 && least >= expected
}

// aboutBudget is High if the next upgrade may come at any time.
func (s *subject) aboutBudget(brief, reason string) Finding {
	f := Finding{Severity: Medium, Brief: brief, Message: reason + " An upgrade will fail at the first node that runs such a pod."}
	automatic := func(channel string) bool {
		return !slices.Contains([]string{"", "none", "unmanaged"}, strings.ToLower(channel))
	}
	if automatic(s.Cluster.UpgradeChannel) || automatic(s.Cluster.NodeOSChannel) {
		f.Severity, f.Message = High, f.Message+" This cluster is upgraded automatically."
	}
	return f
}

func named(workloads []ops.WorkloadID) string {
	return txt.Enumerate(seq.Map(workloads, func(w ops.WorkloadID) string { return w.Kind + " " + w.String() }), 3)
}

func (s *subject) shutBudget(k *ops.Kube, b *ops.Budget, pods []*ops.Pod, expected int) Finding {
	workloads := workloadsOf(pods)
	f := s.aboutBudget("no eviction: "+b.String(),
		fmt.Sprintf("Disruption budget %s has %s and covers %s of %s, so it never allows an eviction.", b, b.Rule, txt.Plural(expected, "pod"), named(workloads)))
	if b.Operated {
		f.Fix = "An operator owns the budget, and would undo an edit. Add a second instance, or turn the budget off, in the operator's own settings."
		return f
	}
	f.Fix = "Relax the budget with " + s.kubectl("patch", "pdb", b.Name, "--namespace", b.Namespace, "--type", "merge",
		"--patch", `{"spec":{"minAvailable":null,"maxUnavailable":1}}`) + "."
	if pods[0].Bare() { // Kubernetes can work out maxUnavailable only from a controller's replicas
		f.Fix = "Give the pods a controller, or delete the budget with " + s.kubectl("delete", "pdb", b.Name, "--namespace", b.Namespace) + "."
	}
	if w := workloads[0]; expected == 1 && k.Workloads[w] != nil {
		f.Fix += " The only pod is then down while it moves. If the workload can run twice, avoid that with " +
			s.kubectl("scale", strings.ToLower(w.Kind)+"/"+w.Name, "--namespace", w.Namespace, "--replicas", "2") + "."
	}
	return f
}

func (s *subject) overlap(budgets []*ops.Budget, pods []*ops.Pod) Finding {
	workloads := workloadsOf(pods)
	f := s.aboutBudget(fmt.Sprintf("%d budgets cover %s", len(budgets), workloads[0]),
		fmt.Sprintf("The disruption budgets %s cover the same pods of %s, and Kubernetes never evicts a pod that has more than one.",
			strings.Join(seq.Map(budgets, (*ops.Budget).String), " and "), named(workloads)))
	f.Source, f.Fix = "https://kubernetes.io/docs/concepts/scheduling-eviction/api-eviction/", "Operators own these budgets. Check their settings to see why they overlap."
	if own := seq.Filter(budgets, func(b *ops.Budget) bool { return !b.Operated && !b.OfAKS }); len(own) > 0 {
		// The one that covers the most pods is the likeliest to select too widely.
		widest := slices.MaxFunc(own, func(a, b *ops.Budget) int { return a.Expected - b.Expected })
		f.Fix = "Leave each pod under one budget. Narrow a selector, or delete a budget with " + s.kubectl("delete", "pdb", widest.Name, "--namespace", widest.Namespace) + "."
	}
	return f
}
