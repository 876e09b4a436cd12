package check

import (
	"fmt"
	"slices"

	"akspool/ops"
	"akspool/ops/facts"
	"akspool/ops/rotate"
	"akspool/ops/seq"
)

const (
	checkStranded     ops.Check = "stranded-pods"
	checkIdleSelector ops.Check = "idle-selector"
	checkSetByHand    ops.Check = "set-by-hand"
)

// workloadChecks are the checks that look at pods. None is run under --no-drain.
var workloadChecks = []check{
	{
		name: ops.CheckPodFit, needs: sources(facts.Kubernetes), alsoReads: sources(facts.Sizes), applies: (*Subject).drains, judge: withAutoProvisioning(podFit),
		about: "Every evicted pod fits on another node in each move, including the move to the temporary pool. The check considers allocatable resources minus DaemonSets, " +
			"extended resources, selectors, affinity and anti-affinity, topology spread, taints, host ports, volume zones, data disk slots and a template's `nodeName`. " +
			"It warns if the pods fit only when they are scheduled in certain orders.",
		figures: fitFigures,
		cannotKnow: "Pods that appear later, images that do not run on the new nodes, preemption (except of pods with a negative priority), and the batches of `--surge`. " +
			"The result is unknown for a pod with a constraint that akspool does not model, such as another scheduler, a resource claim or a selector on a label whose new value Azure does not document.",
	},
	{
		name: checkStranded, needs: sources(facts.Kubernetes), alsoReads: sources(facts.Sizes), judge: withAutoProvisioning(strandedPods),
		applies: func(s *Subject) bool {
			return s.shrinks() || s.relabels() || s.reimagesLabels() || s.reimagesWithoutSurge()
		},
		about:      "After a scale-in, a stop, a new taint, a removed label or a reimage that changes the OS labels, every pod still has a node that it can run on. A scale-in is blocked if the pods do not fit whichever nodes are removed. It gets a warning if that depends on which nodes Azure picks. So does an upgrade without surge nodes, if the pods do not fit while nodes are being reimaged.",
		passed:     "Every pod still has a node that it can run on.",
		cannotKnow: "Which nodes Azure will remove. The check tries the nodes that are easiest to drain and the busiest ones, and in a pool of up to 12 nodes each node together with the next busiest.",
	},
	{
		name: ops.CheckBudget, needs: sources(facts.Kubernetes), applies: (*Subject).evicts, judge: blockingBudgets,
		about:      "No pod that has to move is covered by a disruption budget that allows no eviction, or by two budgets. With consent, the drain starts and waits. If a Kubernetes operator owns the budget, that signals it to move the pods.",
		figures:    budgetFigures,
		cannotKnow: "Budgets that appear or tighten later, and admission webhooks that refuse evictions.",
	},
	{
		name: ops.CheckBarePod, needs: sources(facts.Kubernetes), applies: (*Subject).evicts, judge: barePods,
		about:      "Every pod that has to move has a controller that recreates it.",
		cannotKnow: "Whether a controller of a kind unknown to akspool really recreates its pods.",
	},
	{
		name: ops.CheckLocalData, needs: sources(facts.Kubernetes), applies: (*Subject).evicts, judge: localData,
		about:      "No pod that has to move keeps data in a generic ephemeral volume, or in an emptyDir that is not scratch.",
		cannotKnow: "Whether the data matters, and what pods have written to hostPath volumes or to their containers.",
	},
	{
		name: ops.CheckScratch, needs: sources(facts.Kubernetes), applies: (*Subject).evicts, judge: scratchVolumes,
		about:      "Warns once, with a list of the emptyDir volumes that akspool treats as scratch space. These need no consent.",
		passed:     "No pod that has to move has an emptyDir volume for scratch data.",
		cannotKnow: "What the volumes really contain. The check uses their mount paths, names and medium, and the autoscaler's `safe-to-evict` annotations.",
	},
	{
		name: ops.CheckDoNotEvict, needs: sources(facts.Kubernetes), applies: (*Subject).evicts, judge: protectedPods,
		about:      "No pod that has to move has `cluster-autoscaler.kubernetes.io/safe-to-evict: \"false\"`, `karpenter.sh/do-not-disrupt` or `karpenter.sh/do-not-evict`.",
		passed:     "No pod that has to move has an annotation that forbids its eviction.",
		cannotKnow: "Why the pod has the annotation.",
	},
	{
		name: "running-job", needs: sources(facts.Kubernetes), applies: (*Subject).evicts, judge: runningJobs,
		about:      "Warns if the change would interrupt a pod that runs only once, such as a Job's.",
		passed:     "No Job or other pod that runs only once is interrupted.",
		cannotKnow: "Whether the pod finishes before its node is drained, and whether its work can be resumed.",
	},
	{
		name: ops.CheckHealthGate, needs: sources(facts.Kubernetes), applies: (*Subject).drains, judge: lastReadyPods,
		about:      "Warns if a workload with several replicas is already unhealthy and its only Ready pod has to move. Without consent, the run pauses at that pod.",
		passed:     "No unhealthy workload loses its last Ready pod.",
		cannotKnow: "Whether the workload recovers before its node is drained.",
	},
	{
		name: ops.CheckReturningPod, needs: sources(facts.Kubernetes), applies: (*Subject).drains, judge: returningPods,
		about:      "Warns of pods that tolerate both the cordon and the soft taint `" + ops.AvoidTaint.Key + "`, and so may come back to a drained node. The run pauses if one does.",
		passed:     "No evicted pod can return to a drained node.",
		cannotKnow: "Where the scheduler really puts them.",
	},
	{
		name: ops.CheckDeadNode, needs: sources(facts.Kubernetes), applies: (*Subject).drains, judge: deadNodes,
		about:      "Warns of a node that is not Ready and has pods, because they cannot finish terminating. A deallocated node is known to run nothing, and is left out. Without consent, the run pauses at that node.",
		passed:     "No pod that has to move is on a node that is not Ready.",
		cannotKnow: "Whether the pods are still running, or the node recovers first.",
	},
	{
		name: "node-health", needs: sources(facts.Kubernetes), judge: unreadyNodes,
		applies:    func(s *Subject) bool { return s.startsRotation() || s.Plan.Upgrades() || s.azurePicks() || s.picks() },
		about:      "Warns of the pool's NotReady nodes before a rotation, an upgrade or a scale-in. It leaves out a node that has just joined, one that the change picks for removal, and one that `dead-node` reports.",
		passed:     "The pool has no NotReady node that this plan does not already name.",
		cannotKnow: "Whether the cause affects new nodes too.",
	},
	{
		name: "node-condition", needs: sources(facts.Kubernetes), judge: faultyNodes,
		applies:    func(s *Subject) bool { return s.Effects.OpensNodes },
		about:      "A node that is uncordoned is Ready, and has no condition that reports a problem or a scheduled event.",
		cannotKnow: "Why the node was cordoned, and scheduled events for which AKS has set no condition.",
	},
	{
		name: "downtime", needs: sources(facts.Kubernetes), applies: func(s *Subject) bool { return s.evicts() && !s.Effects.StopsNodes }, judge: downtime,
		about:      "Every workload keeps a Ready pod while it moves. Warns of those with one replica, and of those whose pods Azure may evict all at once.",
		cannotKnow: "How long a new pod takes to become Ready.",
	},
	{
		name: "daemonset", needs: sources(facts.Kubernetes), alsoReads: sources(facts.Sizes), judge: missingDaemons,
		applies: func(s *Subject) bool { return s.drains() || s.shrinks() && !s.azurePicks() },
		about: "When a pool is emptied, each DaemonSet that runs on it also runs on the pools that receive its pods, including the temporary pool. " +
			"A DaemonSet that does not is a warning. It is a blocker if it backs a Service of type LoadBalancer and would have no node left.",
		cannotKnow: "Whether the pods need the DaemonSet, which labels your own tools add to new nodes, and Services that the login may not list.",
	},
	{
		name: checkIdleSelector, needs: sources(facts.Kubernetes), alsoReads: sources(facts.Sizes), judge: idleSelectors,
		applies: func(s *Subject) bool {
			return s.Intent != nil && len(s.Moves) > 0 || s.relabels() || s.reimagesLabels()
		},
		about:      "CronJobs, DaemonSets and workloads that currently have no pods still match a node after the change, if they select the pool's name, size or labels.",
		cannotKnow: "Pods that a Kubernetes operator or a pipeline creates from other kinds of template.",
	},
	{
		name: checkSetByHand, needs: sources(facts.Kubernetes), judge: setByHand,
		applies:    func(s *Subject) bool { return s.startsRotation() },
		about:      "The old nodes have no label or taint that was set on the node and not on the pool. The new nodes would not get it.",
		cannotKnow: "Whether one of your own tools sets it on new nodes.",
	},
}

// outgoing are the live nodes that the change empties, or from which Azure picks.
func (s *Subject) outgoing() []*ops.Node {
	if len(s.Change.Nodes) > 0 || s.Nodes != nil {
		return s.Nodes
	}
	if len(s.Moves) == 0 {
		return s.Kube().NodesOf(s.From.Name)
	}
	return slices.Concat(seq.Map(s.Moves, func(m rotate.Move) []*ops.Node { return s.Kube().NodesOf(m.From.Name) })...)
}

// podsToEvict are the pods on the outgoing nodes that would be evicted.
func (s *Subject) podsToEvict() []*ops.Pod { return podsToEvictOn(s.outgoing()) }

func podsToEvictOn(nodes []*ops.Node) []*ops.Pod {
	var pods []*ops.Pod
	for _, n := range nodes {
		for _, p := range n.Pods {
			if p.Moves() && !p.Terminating {
				pods = append(pods, p)
			}
		}
	}
	return pods
}

func byWorkload(pods []*ops.Pod) [][]*ops.Pod { return seq.Group(pods, (*ops.Pod).Workload) }

// about makes the pods' workloads the objects of a finding.
func about(pods []*ops.Pod, f ops.Finding) ops.Finding {
	for _, alike := range byWorkload(pods) {
		f.Objects = append(f.Objects, alike[0].Workload().String())
	}
	return f
}

// ownerOf names a pod's workload, or the pod if it has none.
func ownerOf(p *ops.Pod) string {
	if p.Bare() {
		return "pod " + p.String()
	}
	return p.Owner.Kind + " " + p.Owner.String()
}

// podsOf names some pods of one workload.
func podsOf(pods []*ops.Pod) string {
	switch p := pods[0]; {
	case p.Bare():
		return ownerOf(p)
	case len(pods) == 1:
		return fmt.Sprintf("pod %s of %s", p.Name, ownerOf(p))
	default:
		return fmt.Sprintf("%d pods of %s", len(pods), ownerOf(p))
	}
}
